//! Without LIST-STATUS a periodic listing costs a command for each folder, so quiet folders take turns.

use std::collections::HashMap;

use crate::lesson::FolderId;

/// Listings in which every folder has its turn, and for which one that has changed is asked about each time.
const LONGEST_CYCLE: u32 = 10;
/// So many folders are cheap to ask about.
const FOLDERS_PER_TURN: u32 = 50;

#[derive(Default)]
pub(super) struct Rota {
    listings: u32,
    /// The listing that last showed each folder as changed.
    changed: HashMap<FolderId, u32>,
}

impl Rota {
    pub fn advance(&mut self) {
        self.listings += 1;
    }

    pub fn note_change(&mut self, id: FolderId) {
        self.changed.insert(id, self.listings);
    }

    pub fn is_due(&self, id: FolderId, folders: usize) -> bool {
        let cycle = (folders as u32).div_ceil(FOLDERS_PER_TURN).clamp(1, LONGEST_CYCLE);
        id.0 % cycle == self.listings % cycle
            || self.changed.get(&id).is_some_and(|at| self.listings - at <= LONGEST_CYCLE)
    }
}
