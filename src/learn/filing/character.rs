//! What a folder's own mail shows it to be.

use std::collections::BTreeSet;

use super::doubt::OPEN_FOLDER_SOURCES;
use super::examples::{Example, Examples};
use super::folders::{FolderIndex, Folders};
use crate::message::Sort;
use crate::time::DAY;

/// It is read from this many of the folder's newest examples, and needs a third as many.
const SAMPLE: usize = 45;
/// A store's newest mail is this much older than the account's.
const STORE_AGE: i64 = 60 * DAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Character {
    /// It holds mail of every sort, as INBOX does.
    CatchAll,
    /// It holds assorted mail, and none of it is recent.
    Store,
}

impl Character {
    pub(super) fn of(folders: &Folders, examples: &Examples, place: FolderIndex) -> Option<Self> {
        let newest =
            Vec::from_iter(examples.in_folder(place).rev().take(SAMPLE).map(|it| &examples[it]));
        if newest.len() < SAMPLE / 3 || examples.sources(place, SAMPLE) <= OPEN_FOLDER_SOURCES {
            return None;
        }
        // People's mail can read like any kind.
        let sort_of = |it: &Example| if it.automatic { it.sort } else { Sort::Human };
        let share = |sort| {
            newest.iter().filter(|it| sort_of(it) == sort).count() as f32 / newest.len() as f32
        };
        let sorts = Sort::ALL.into_iter().filter(|&sort| share(sort) >= 0.08).count();
        let by_people = newest.iter().filter(|it| it.sort == Sort::Human && !it.automatic);
        let people = BTreeSet::from_iter(by_people.map(|it| it.source));
        if sorts >= 4 && people.len() >= 3 && share(Sort::Human) < 0.6 {
            return Some(Self::CatchAll);
        }
        let latest = folders.iter().map(|(_, it)| it.last_used).max().unwrap_or_default();
        (latest.saturating_sub(folders[place].last_used) > STORE_AGE).then_some(Self::Store)
    }
}
