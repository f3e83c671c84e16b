//! Folders whose names differ only in a final year are one folder to the learner.

use serde::{Deserialize, Serialize};

use super::folders::{FolderIndex, Folders};
use crate::learn::filing::BTreeMap;
use crate::lesson::FolderId;
use crate::time::Timestamp;

/// `Receipts/2026` gives `Receipts/` and 2026.
pub(super) fn split_year(name: &str) -> Option<(&str, i32)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let year = name[stem.len()..].parse().ok().filter(|year| (1990..2100).contains(year))?;
    Some((stem, year)).filter(|_| !stem.is_empty())
}

/// For a series of folders, the one that the owner last filed new mail in, and the year then.
#[derive(Default, Serialize, Deserialize)]
pub struct Years(BTreeMap<FolderIndex, (FolderId, i32)>);

impl Years {
    /// Which year's folder takes mail that arrives now: the latest that has begun, unless the owner
    /// has chosen another since it did.
    pub fn current(&self, folders: &Folders, place: FolderIndex, now: Timestamp) -> FolderId {
        let begun = folders.years(place).filter(|&(year, _)| year <= year_of(now)).max();
        let Some((latest, id)) = begun else { return folders[place].id };
        let chosen = self.0.get(&place).filter(|&&(_, against)| against == latest);
        chosen
            .map(|it| it.0)
            .filter(|&it| folders.years(place).any(|year| year.1 == it))
            .unwrap_or(id)
    }

    /// The owner has dragged to `folder` a message that arrived then.
    pub fn note(
        &mut self,
        folders: &Folders,
        place: FolderIndex,
        folder: FolderId,
        arrived: Timestamp,
    ) {
        let latest = folders.years(place).find(|&(year, _)| year == year_of(arrived));
        self.0.extend(latest.map(|(year, _)| (place, (folder, year))));
    }
}

fn year_of(at: Timestamp) -> i32 {
    crate::time::in_zone(at, jiff::tz::TimeZone::UTC).year().into()
}
