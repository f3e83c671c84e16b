//! Folders and index entries as format 1 stored them.

use serde::Deserialize;

use super::{Cursor, Description, Entry, Folder, History, Look, Opened, Todo, View};
use crate::flags::Flags;
use crate::imap::FolderStatus;
use crate::message::Identity;
use crate::role::Role;
use crate::time::Timestamp;

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum Phase {
    Unopened,
    Backfilling,
    Complete,
    Deleted,
}

#[derive(Deserialize)]
pub struct OldFolder {
    wire: String,
    name: String,
    delimiter: Option<char>,
    role: Role,
    accepts_mail: bool,
    phase: Phase,
    sampled: bool,
    validity: u32,
    top_uid: u32,
    modseq: u64,
    latest_delivery: Timestamp,
    hidden: u32,
    status: Option<FolderStatus>,
}

impl OldFolder {
    pub fn upgrade(self, view: fn(Role) -> View) -> Folder {
        let Self { wire, name, delimiter, role, accepts_mail, validity, modseq, status, .. } = self;
        let mut cursor = Cursor::default();
        if matches!(self.phase, Phase::Backfilling | Phase::Complete) {
            cursor.draw_baseline(validity, self.top_uid, self.phase == Phase::Complete);
            let open = Opened { validity, modseq, exists: 0, just_now: false };
            cursor.finish_scan(open, Look { status, ..Look::default() });
            cursor.note_hidden(self.hidden.into());
        }
        Folder {
            description: Description {
                wire,
                name,
                delimiter,
                role,
                view: view(role),
                accepts_mail,
            },
            cursor,
            deleted: self.phase == Phase::Deleted,
            sampled: self.sampled,
            latest_delivery: self.latest_delivery,
            has_had_mail: self.latest_delivery != 0,
            role_changed: (0, 0),
            hasty: (0, 0),
            aged_after: None,
        }
    }
}

#[derive(Deserialize)]
pub struct OldEntry {
    id: Identity,
    arrived: u32,
    left_since: u32,
    flags: Flags,
    history: History,
    todo: Option<Box<Todo>>,
}

impl OldEntry {
    pub fn upgrade(self) -> Entry {
        let Self { id, arrived, left_since, flags, history, todo } = self;
        Entry { id, arrived, left_since, flags, history, todo, drag: None, handled: 0 }
    }
}
