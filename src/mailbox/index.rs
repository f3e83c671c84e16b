//! Every known message by place and by identity.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{Entry, Marks, Place};
use crate::lesson::FolderId;
use crate::message::Identity;
use std::ops::RangeBounds;

/// Entries are stored 128 UIDs to a page, which stays near 4 KB.
const PAGE_BITS: u32 = 7;

/// Only this many are consulted, so that thousands of identical messages cost linear time.
const MAX_COPIES: usize = 64;

/// A folder and a page number within it.
pub type PageKey = (FolderId, u32);

#[derive(Default)]
pub struct Index {
    entries: BTreeMap<Place, Entry>,
    by_id: BTreeSet<(Identity, Place)>,
    counts: BTreeMap<FolderId, u32>,

    with_todo: BTreeSet<Place>,
    dragged: BTreeSet<Place>,
    unexplained: BTreeSet<Place>,
    changed: BTreeSet<PageKey>,
    /// The messages whose entries have changed since this was last taken.
    touched: BTreeSet<Identity>,
    revision: u64,
}

impl Index {
    /// Not a folder: messages that vanished wait here, in order, in case they turn up again.
    pub const DEPARTED: FolderId = FolderId(u32::MAX);

    pub fn restore(entries: Vec<(Place, Entry)>) -> Self {
        let mut index = Self {
            by_id: entries.iter().map(|(place, entry)| (entry.id, *place)).collect(),
            ..Self::default()
        };
        for run in entries.chunk_by(|a, b| a.0.folder == b.0.folder) {
            *index.counts.entry(run[0].0.folder).or_default() += run.len() as u32;
        }
        let having = |test: fn(&Entry) -> bool| {
            entries.iter().filter(|(_, entry)| test(entry)).map(|(place, _)| *place).collect()
        };
        index.with_todo = having(|entry| entry.todo.is_some());
        index.dragged = having(|entry| entry.drag.is_some());
        index.unexplained = having(|entry| entry.history.marks.contains(Marks::UNEXPLAINED));
        index.entries = entries.into_iter().collect();
        index
    }

    pub fn get(&self, place: Place) -> Option<&Entry> {
        self.entries.get(&place)
    }

    /// It grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn knows(&self, id: Identity) -> bool {
        let first = (id, Place { folder: FolderId::INBOX, uid: 0 });
        self.by_id.range(first..).next().is_some_and(|&(next, _)| next == id)
    }

    pub fn count(&self, folder: FolderId) -> u32 {
        self.counts.get(&folder).copied().unwrap_or(0)
    }

    pub fn folder(&self, folder: FolderId) -> impl DoubleEndedIterator<Item = (Place, &Entry)> {
        self.range(folder, 0..=u32::MAX)
    }

    pub fn range(
        &self,
        folder: FolderId,
        uids: RangeInclusive<u32>,
    ) -> impl DoubleEndedIterator<Item = (Place, &Entry)> {
        let (low, high) = (*uids.start().min(uids.end()), *uids.start().max(uids.end()));
        let places = Place { folder, uid: low }..=Place { folder, uid: high };
        self.entries.range(places).map(|(&place, entry)| (place, entry))
    }

    pub fn within(&self, places: impl RangeBounds<Place>) -> impl Iterator<Item = (Place, &Entry)> {
        self.entries.range(places).map(|(&place, entry)| (place, entry))
    }

    /// The entries of this message, departed ones first.
    pub fn copies(&self, id: Identity) -> impl Iterator<Item = (Place, &Entry)> {
        let (first, last) = (
            Place { folder: FolderId::INBOX, uid: 0 },
            Place { folder: Self::DEPARTED, uid: u32::MAX },
        );
        self.by_id
            .range((id, first)..=(id, last))
            .rev()
            .take(MAX_COPIES)
            .filter_map(|&(_, place)| Some((place, self.get(place)?)))
    }

    /// Todos of messages that are on the server.
    pub fn todos(&self) -> impl Iterator<Item = (Place, &Entry)> {
        let present = self.with_todo.range(..Place { folder: Self::DEPARTED, uid: 0 });
        present.filter_map(|&place| Some((place, self.get(place)?)))
    }

    /// What the owner has lately moved to the folder.
    pub fn dragged_to(&self, folder: FolderId) -> impl Iterator<Item = (Place, &Entry)> {
        let places = self.dragged.range(Place { folder, uid: 0 }..=Place { folder, uid: u32::MAX });
        places.filter_map(|&place| Some((place, self.get(place)?)))
    }

    pub fn unexplained(&self) -> &BTreeSet<Place> {
        &self.unexplained
    }

    pub(super) fn insert(&mut self, place: Place, entry: Entry) {
        self.remove(place);
        self.by_id.insert((entry.id, place));
        *self.counts.entry(place.folder).or_default() += 1;
        if entry.todo.is_some() {
            self.with_todo.insert(place);
        }
        if entry.drag.is_some() {
            self.dragged.insert(place);
        }
        if entry.history.marks.contains(Marks::UNEXPLAINED) {
            self.unexplained.insert(place);
        }
        self.note_change(place, entry.id);
        self.entries.insert(place, entry);
    }

    pub(super) fn remove(&mut self, place: Place) -> Option<Entry> {
        let entry = self.entries.remove(&place)?;
        self.by_id.remove(&(entry.id, place));
        self.counts.entry(place.folder).and_modify(|count| *count -= 1);
        self.with_todo.remove(&place);
        self.dragged.remove(&place);
        self.unexplained.remove(&place);
        self.note_change(place, entry.id);
        Some(entry)
    }

    fn note_change(&mut self, place: Place, id: Identity) {
        self.changed.insert((place.folder, place.uid >> PAGE_BITS));
        self.revision += 1;
        self.touched.insert(id);
    }

    pub(super) fn update(&mut self, place: Place, change: impl FnOnce(&mut Entry)) {
        let Some(before) = self.get(place) else { return };
        let mut entry = before.clone();
        change(&mut entry);
        if entry != *before {
            self.insert(place, entry);
        }
    }

    pub(super) fn depart(&mut self, place: Place, marks: Marks) {
        let Some(mut entry) = self.remove(place) else { return };
        entry.history.marks.insert(marks);
        let uid = self.folder(Self::DEPARTED).next_back().map_or(0, |(last, _)| last.uid + 1);
        self.insert(Place { folder: Self::DEPARTED, uid }, entry);
    }

    pub(super) fn take_touched(&mut self) -> BTreeSet<Identity> {
        std::mem::take(&mut self.touched)
    }

    pub(super) fn places(&self, folder: FolderId) -> Vec<Place> {
        self.folder(folder).map(|(place, _)| place).collect()
    }

    /// The pages that differ from the stored ones, each with its entries by UID.
    pub(super) fn take_changed(&mut self) -> impl Iterator<Item = (PageKey, Vec<(u32, &Entry)>)> {
        std::mem::take(&mut self.changed).into_iter().map(|(folder, page)| {
            let first = page << PAGE_BITS;
            let entries = self.range(folder, first..=first | ((1 << PAGE_BITS) - 1));
            ((folder, page), entries.map(|(place, entry)| (place.uid, entry)).collect())
        })
    }
}
