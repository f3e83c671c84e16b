//! Weekly counts for each folder, from which precision and coverage over time are drawn.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::lesson::FolderId;
use crate::store::{Batch, Result, Space, Store};
use crate::time::{DAY, Timestamp};

const WEEK: i64 = 7 * DAY;
/// Time is counted from a Thursday, and weeks begin on Monday.
const SINCE_MONDAY: i64 = 3 * DAY;
const KEPT_WEEKS: u64 = 104;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// Moved here by mailroost.
    pub moved: u32,
    /// Of those, undone or put elsewhere by the owner.
    pub wrong: u32,
    /// Moved here by the owner.
    pub dragged: u32,
}

#[derive(Default)]
pub struct Tallies {
    weeks: BTreeMap<u64, BTreeMap<FolderId, Tally>>,
    changed: BTreeSet<u64>,
}

impl Tallies {
    pub(super) fn load(store: &Store) -> Result<Self> {
        let weeks =
            store.load(Space::Tally).map(|item| item.map(|((week, _), folders)| (week, folders)));
        Ok(Self { weeks: weeks.collect::<Result<_>>()?, changed: BTreeSet::new() })
    }

    pub(super) fn at(&mut self, at: Timestamp, folder: FolderId) -> &mut Tally {
        let week = ((at.max(0) + SINCE_MONDAY) / WEEK) as u64;
        self.changed.insert(week);
        self.weeks.entry(week).or_default().entry(folder).or_default()
    }

    /// Each week's start, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (Timestamp, FolderId, Tally)> {
        self.weeks.iter().flat_map(|(&week, folders)| {
            folders.iter().map(move |(&id, &tally)| (week as i64 * WEEK - SINCE_MONDAY, id, tally))
        })
    }

    pub(super) fn save(&mut self, batch: &mut Batch) -> Result<()> {
        for week in std::mem::take(&mut self.changed) {
            batch.put(
                Space::Tally,
                (week, 0),
                &self.weeks.get(&week).cloned().unwrap_or_default(),
            )?;
        }
        while self.weeks.len() as u64 > KEPT_WEEKS
            && let Some((week, _)) = self.weeks.pop_first()
        {
            batch.remove(Space::Tally, (week, 0));
        }
        Ok(())
    }
}
