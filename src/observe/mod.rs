//! Mailbox changes to lessons. No I/O, no clock.
//!
//! A change never teaches directly. It leaves an `Errand` on the message's entry, which the daemon
//! runs once it has fetched the message; so a lesson is stored along with the change that caused it.

mod departure;
mod entry;
mod flag_change;
mod folder;
mod index;
mod placement;
mod rename;
mod sample;
#[cfg(test)]
mod tests;

pub use entry::{Entry, Errand, History, Marks, Place, Sighting};
pub use folder::{Folder, FolderStatus, Folders, Phase};
pub use index::{Index, PageKey};

pub use crate::flags::Flags;
use crate::learn::Attention;
use crate::message::Identity;
use crate::time::Timestamp;

/// What is known of one account's server.
#[derive(Default)]
pub struct Observer {
    pub index: Index,
    pub folders: Folders,
    pub first_start: Timestamp,
    /// For the priority learner, which needs no message text. The caller drains it.
    pub attention: Vec<(Identity, Attention)>,
}

impl Observer {
    /// Messages in the index, and on the server as of the last sweep.
    pub fn indexed_of_total(&self) -> (u32, u32) {
        self.folders.iter().filter(|(_, folder)| folder.is_watched()).fold(
            (0, 0),
            |(indexed, total), (id, folder)| {
                let count = self.index.count(id);
                (
                    indexed + count,
                    total.saturating_add(
                        folder.status.map_or(0, |status| status.messages).max(count),
                    ),
                )
            },
        )
    }
}
