//! Folders whose names differ only in a final year are one folder to the learner.

use chrono::Datelike;

use super::Filer;
use super::folders::FolderIndex;
use crate::lesson::FolderId;
use crate::time::Timestamp;

/// `Receipts/2026` gives `Receipts/` and 2026.
pub(super) fn split_year(name: &str) -> Option<(&str, i32)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let year = name[stem.len()..].parse().ok().filter(|year| (1990..2100).contains(year))?;
    Some((stem, year)).filter(|_| !stem.is_empty())
}

impl Filer {
    /// The folder that stands for all its years.
    pub fn series_of(&self, folder: FolderId) -> FolderId {
        self.folders.find(folder).map_or(folder, |place| self.folders[place].id)
    }

    /// Which year's folder takes mail that arrives now: the latest that has begun, unless the owner
    /// has chosen another since it did.
    pub(super) fn current(&self, place: FolderIndex, now: Timestamp) -> FolderId {
        let begun = self.folders.years(place).filter(|&(year, _)| year <= year_of(now)).max();
        let Some((latest, id)) = begun else { return self.folders[place].id };
        let chosen = self.chosen_years.get(&place).filter(|&&(_, against)| against == latest);
        chosen
            .map(|it| it.0)
            .filter(|&it| self.folders.years(place).any(|year| year.1 == it))
            .unwrap_or(id)
    }

    /// The owner has dragged to `folder` a message that arrived then.
    pub(super) fn note_year(&mut self, place: FolderIndex, folder: FolderId, arrived: Timestamp) {
        let latest = self.folders.years(place).find(|&(year, _)| year == year_of(arrived));
        self.chosen_years.extend(latest.map(|(year, _)| (place, (folder, year))));
    }
}

fn year_of(at: Timestamp) -> i32 {
    chrono::DateTime::from_timestamp(at, 0).unwrap_or_default().year()
}
