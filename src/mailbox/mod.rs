//! What is on one account's server, and how far it has been read. No I/O, no clock.
//!
//! It recognises a message wherever it turns up, and reports each `Change`. What a change means is
//! for `policy` to say.

mod change;
mod cursor;
mod entry;
mod folder;
pub mod format_1;
mod index;
mod rename;
mod tracking;

use std::collections::BTreeSet;

pub use change::{Amendment, Change, FlagChange, Move, Mover, Timing};
pub use cursor::{Cursor, Look, Opened, Scan};
pub use entry::{Drag, Entry, History, Marks, Place, Todo, narrow};
pub use folder::{Description, Folder, Folders, View};
pub use index::{Index, PageKey};
pub use rename::{is_same_folder, moved_with_parent, uids_agree};

use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::message::Identity;
use crate::time::{DAY, HOUR, Timestamp};

#[derive(Default)]
pub struct Mailbox {
    index: Index,
    folders: Folders,
    /// Mail that arrived before this is backlog.
    first_start: Timestamp,
    /// How many old messages have lately been added to INBOX, and when the last was.
    imported: (u32, Timestamp),
}

impl Mailbox {
    pub fn restore(index: Index, folders: Folders, first_start: Timestamp) -> Self {
        Self { index, folders, first_start, imported: (0, 0) }
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    pub fn first_start(&self) -> Timestamp {
        self.first_start
    }

    pub fn set_first_start(&mut self, at: Timestamp) {
        self.first_start = at;
    }

    /// The time for a timer about a message that `arrived` then. A clock that is far behind the server's arrival times
    /// is slow, unless INBOX's newest mail bears it out.
    pub fn time_for(&self, arrived: Timestamp, clock: Timestamp) -> Timestamp {
        let newest = self.index.folder(FolderId::INBOX).next_back();
        let newest = newest.map_or(0, |(_, entry)| i64::from(entry.arrived));
        let latest = newest.max(arrived);
        let is_borne_out = (clock - DAY..=clock).contains(&newest);
        if latest > clock + HOUR && !is_borne_out { latest } else { clock }
    }

    /// Every message on the server.
    pub fn entries(&self) -> impl Iterator<Item = (Place, &Entry)> {
        self.folders.iter().flat_map(|(id, _)| self.index.folder(id))
    }

    /// Where the message is now, leaving out views such as All Mail.
    pub fn present_copies(&self, id: Identity) -> impl Iterator<Item = (Place, &Entry)> {
        let copies = self.index.copies(id);
        copies.filter(|(place, _)| {
            place.folder != Index::DEPARTED && !self.folders.is_mirror(place.folder)
        })
    }

    pub fn has_live_copy(&self, id: Identity, besides: Place) -> bool {
        self.present_copies(id)
            .any(|(place, entry)| place != besides && !entry.flags.contains(Flags::DELETED))
    }

    /// How many of the `exists` messages of a folder are not accounted for.
    pub fn unindexed(&self, folder: FolderId, exists: u32) -> i64 {
        self.folders.cursor(folder).unindexed(exists, self.index.count(folder))
    }

    /// Those of these UIDs that are not indexed. Unless `with_backlog`, it leaves out what awaits the backfill.
    pub fn unknown(
        &self,
        folder: FolderId,
        uids: impl Iterator<Item = u32>,
        with_backlog: bool,
    ) -> Vec<u32> {
        let cursor = self.folders.cursor(folder);
        let floor = if cursor.is_backfilling() && !with_backlog { cursor.top_uid() } else { 0 };
        uids.filter(|&uid| uid > floor && self.index.get(Place { folder, uid }).is_none()).collect()
    }

    /// The other folders that hold a message whose copy at `place` may be half of a move.
    pub fn awaited_originals(&self, place: Place) -> impl Iterator<Item = FolderId> {
        let copy =
            self.index.get(place).filter(|it| matches!(it.todo(), Some(Todo::AwaitMove { .. })));
        let all = copy.into_iter().flat_map(|copy| self.present_copies(copy.id));
        all.map(|(other, _)| other.folder).filter(move |&folder| folder != place.folder)
    }

    /// Messages in the index, and on the server as of the last listing.
    pub fn indexed_of_total(&self) -> (u32, u32) {
        let watched = self.folders.iter().filter(|(_, folder)| folder.is_watched());
        watched.fold((0, 0), |(indexed, total), (id, folder)| {
            let count = self.index.count(id);
            (indexed + count, total.saturating_add(folder.cursor.messages().max(count)))
        })
    }

    pub fn annotate(&mut self, place: Place, change: impl FnOnce(&mut Entry)) {
        self.index.update(place, change);
    }

    pub fn annotate_copies(&mut self, id: Identity, mut change: impl FnMut(&mut Entry)) {
        for place in self.index.copies(id).map(|(place, _)| place).collect::<Vec<_>>() {
            self.index.update(place, &mut change);
        }
    }

    pub fn annotate_folder(&mut self, folder: FolderId, mut change: impl FnMut(&mut Entry)) {
        for place in self.index.places(folder) {
            self.index.update(place, &mut change);
        }
    }

    pub fn advance(&mut self, folder: FolderId, step: impl FnOnce(&mut Cursor)) {
        self.folders.update(folder, |folder| step(&mut folder.cursor));
    }

    pub fn set_sampled(&mut self, folder: FolderId, sampled: bool) {
        self.folders.update(folder, |folder| folder.sampled = sampled);
    }

    pub fn set_aged_after(&mut self, folder: FolderId, age: Option<i64>) {
        self.folders.update(folder, |folder| folder.aged_after = age);
    }

    pub fn add_folder(&mut self, description: Description, cursor: Cursor) -> FolderId {
        self.folders.add(description, cursor)
    }

    pub fn describe_folder(&mut self, id: FolderId, description: Description) {
        if description.view == View::Unwatched && self.folders.view(id) != View::Unwatched {
            self.invalidate(id);
        }
        self.folders.update(id, |folder| {
            if folder.role != description.role {
                folder.role_changed = (folder.cursor.top_uid(), folder.cursor.validity());
            }
            folder.description = description;
        });
    }

    pub fn delete_folder(&mut self, id: FolderId) {
        self.invalidate(id);
        self.folders.update(id, |folder| folder.deleted = true);
    }

    /// It may have been deleted and made again, so what it holds may have yet to be learned.
    pub fn renumber(&mut self, folder: FolderId) {
        self.invalidate(folder);
        self.folders.update(folder, |it| it.sampled &= folder == FolderId::INBOX);
    }

    /// The folder's UIDs mean nothing any more. Its mail is recognised again by identity, quietly.
    pub fn invalidate(&mut self, folder: FolderId) {
        for place in self.index.places(folder) {
            self.index.depart(place, Marks::empty());
        }
        self.advance(folder, |cursor| *cursor = Cursor::default());
    }

    /// The messages whose entries have changed since the last call.
    pub fn take_touched(&mut self) -> BTreeSet<Identity> {
        self.index.take_touched()
    }

    /// Returns what follows from the flags among them.
    pub fn amend(&mut self, amendments: Vec<Amendment>) -> Vec<Change> {
        let mut changes = Vec::new();
        for amendment in amendments {
            match amendment {
                Amendment::Entry(place, entry) => self.annotate(place, |it| *it = entry),
                Amendment::Todo(place, todo) => {
                    self.annotate(place, |it| it.todo = todo.map(Box::new))
                }
                Amendment::Hasty(hasty) => {
                    self.folders.update(FolderId::INBOX, |inbox| inbox.hasty = hasty)
                }
                Amendment::Sampled(folder, sampled) => self.set_sampled(folder, sampled),
                Amendment::Flags(place, flags) => {
                    changes.extend(self.flags_are(place.folder, [(place.uid, flags)], |_| None))
                }
            }
        }
        changes
    }

    /// The folders that differ from the stored ones.
    pub fn take_changed_folders(&mut self) -> impl Iterator<Item = (FolderId, &Folder)> {
        self.folders.take_changed()
    }

    pub fn take_changed_pages(&mut self) -> impl Iterator<Item = (PageKey, Vec<(u32, &Entry)>)> {
        self.index.take_changed()
    }
}
