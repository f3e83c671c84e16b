//! The account's folders, and how much and how lately each has been used.

use serde::{Deserialize, Serialize};

use super::years::split_year;
use crate::lesson::FolderId;
use crate::message::Words;
use crate::time::Timestamp;

/// A folder's position in `Folders`. Unlike a `FolderId` it is small enough to index with.
pub type FolderIndex = u16;
pub const INBOX: FolderIndex = 0;

/// How much of its share a folder keeps at each lesson: a short memory and a long one.
const MEMORIES: [f32; 2] = [0.85, 0.985];

#[derive(Default, Serialize, Deserialize)]
pub struct Folder {
    pub id: FolderId,
    pub name: String,
    /// The words of the name's last level.
    pub words: Words,
    pub retired: bool,
    pub lessons: u32,
    /// When its newest message arrived.
    pub last_used: Timestamp,
    /// Its share of recent lessons and moves, by `MEMORIES`.
    pub shares: [f32; 2],
}

#[derive(Serialize, Deserialize)]
pub struct Folders {
    all: Vec<Folder>,
    /// The share of recent lessons that were a folder's first.
    pub novelty: f32,
}

impl Default for Folders {
    fn default() -> Self {
        Self { all: vec![Folder { name: "INBOX".into(), ..Folder::default() }], novelty: 0.3 }
    }
}

impl Folders {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// The folders that are not retired.
    pub fn iter(&self) -> impl Iterator<Item = (FolderIndex, &Folder)> {
        (0..FolderIndex::MAX).zip(&self.all).filter(|(_, folder)| !folder.retired)
    }

    /// For a folder of one year, the place of the first of its series.
    pub fn find(&self, id: FolderId) -> Option<FolderIndex> {
        let own = self.find_exactly(id)?;
        Some(self.series(own).next().map_or(own, |(first, ..)| first))
    }

    pub fn find_exactly(&self, id: FolderId) -> Option<FolderIndex> {
        self.all.iter().position(|folder| folder.id == id).map(|place| place as FolderIndex)
    }

    pub fn years(&self, place: FolderIndex) -> impl Iterator<Item = (i32, FolderId)> {
        self.series(place).map(|(_, year, id)| (year, id))
    }

    /// If the first of a series is to be retired, another year takes over its place.
    pub fn hand_over(&mut self, id: FolderId) {
        let first = self.find_exactly(id).filter(|&it| Some(it) == self.find(id));
        if let Some((first, (heir, ..))) = first.and_then(|it| Some((it, self.series(it).nth(1)?)))
        {
            let [old, new] = [first, heir].map(|it| (self[it].id, self[it].name.clone()));
            for (place, (id, name)) in [(first, new), (heir, old)] {
                self.all[usize::from(place)].id = id;
                self.rename(place, &name);
            }
        }
    }

    fn series(&self, place: FolderIndex) -> impl Iterator<Item = (FolderIndex, i32, FolderId)> {
        let members = move |(stem, _)| {
            self.iter().filter_map(move |(at, it)| {
                split_year(&it.name).filter(|it| it.0 == stem).map(|(_, year)| (at, year, it.id))
            })
        };
        split_year(&self[place].name).into_iter().flat_map(members)
    }

    /// Introduces the folder if it is new. Gives nothing for a retired one.
    pub fn admit(&mut self, id: FolderId) -> Option<FolderIndex> {
        if self.find(id).is_none() && self.all.len() < usize::from(FolderIndex::MAX) {
            self.all.push(Folder { id, ..Folder::default() });
        }
        self.find(id).filter(|&place| !self[place].retired)
    }

    pub fn rename(&mut self, place: FolderIndex, name: &str) {
        let folder = &mut self.all[usize::from(place)];
        (folder.name, folder.retired) = (name.to_owned(), false);
        folder.words = Words::of(name.rsplit('/').next().unwrap_or(name));
    }

    pub fn retire(&mut self, place: FolderIndex) {
        let folder = &mut self.all[usize::from(place)];
        *folder = Folder { id: folder.id, retired: true, ..Folder::default() };
    }

    pub fn note_lesson(&mut self, place: FolderIndex) {
        let folder = &mut self.all[usize::from(place)];
        self.novelty = (0.98 * self.novelty + 0.02 * f32::from(folder.lessons == 0)).max(1e-9);
        folder.lessons = folder.lessons.saturating_add(1);
    }

    /// A folder that only mailroost files in is no less in use.
    pub fn note_use(&mut self, place: FolderIndex, arrived: Timestamp) {
        for (other, folder) in self.all.iter_mut().enumerate() {
            let used = f32::from(other == usize::from(place));
            for (share, memory) in folder.shares.iter_mut().zip(MEMORIES) {
                // The floor keeps idle folders clear of subnormal numbers, which are slow.
                *share = (*share * memory + used * (1.0 - memory)).max(1e-9);
            }
        }
        let folder = &mut self.all[usize::from(place)];
        folder.last_used = folder.last_used.max(arrived);
    }

    pub fn take_back_lesson(&mut self, place: FolderIndex) {
        let lessons = &mut self.all[usize::from(place)].lessons;
        *lessons = lessons.saturating_sub(1);
    }
}

impl std::ops::Index<FolderIndex> for Folders {
    type Output = Folder;

    fn index(&self, place: FolderIndex) -> &Folder {
        &self.all[usize::from(place)]
    }
}
