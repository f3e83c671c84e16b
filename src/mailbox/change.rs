//! What the mailbox reports.

use super::{Entry, Place, Todo};
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::message::Identity;
use crate::time::Timestamp;

#[derive(Debug)]
#[must_use = "`policy::react` says what it means"]
pub enum Change {
    /// A message that was not known before.
    Delivered {
        place: Place,
        timing: Timing,
    },
    Moved(Move),
    Flagged(FlagChange),
    /// One copy of a message went, and another is left. It may have `owed` a lesson.
    OriginalLeft {
        id: Identity,
        owed: Option<Todo>,
    },
    /// It is in no folder any more, but may still show in a view of all mail.
    Gone {
        entry: Entry,
        still_at: Option<Place>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    New,
    /// It bears an arrival time well before INBOX's latest delivery, as mail from elsewhere does.
    OutOfTurn,
    /// It arrived before the first start.
    Old,
    /// The same, while older mail is still being indexed. It can only have been moved out of that.
    FromBacklog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    Mailroost,
    Owner,
    /// Its folder was deleted, and is back.
    Restore,
    /// It has only a new UID.
    Nobody,
    /// `policy` finds that it was not the owner.
    Program,
}

/// The new entry still has the old flags.
#[derive(Debug)]
pub struct Move {
    pub place: Place,
    pub origin: FolderId,
    pub by: Mover,
    /// The original is gone. Otherwise this is a copy, or half of a move.
    pub finished: bool,
    pub earlier: Entry,
    pub flags: Flags,
}

#[derive(Debug)]
pub struct FlagChange {
    pub place: Place,
    pub gained: Flags,
    pub lost: Flags,
    /// The flags that changed on many messages at once, as by "select all".
    pub in_bulk: Flags,
}

/// What `policy` makes of a change.
#[derive(Debug)]
pub enum Amendment {
    Entry(Place, Entry),
    Todo(Place, Option<Todo>),
    /// Whether the folder's first lessons have been picked.
    Sampled(FolderId, bool),
    /// A message that has moved now has these.
    Flags(Place, Flags),
    /// See `Folder::hasty`.
    Hasty((u8, Timestamp)),
}

impl Amendment {
    pub fn of(place: Place, entry: &Entry, change: impl FnOnce(&mut Entry)) -> Self {
        let mut entry = entry.clone();
        change(&mut entry);
        Self::Entry(place, entry)
    }
}
