//! The owner wins: when a message is theirs to deal with, and no longer mailroost's.

use serde::{Deserialize, Serialize};

use super::holds::Terms;
use super::roles::{Receives, meaning};
use crate::flags::{Flags, Marker};
use crate::lesson::{FolderId, Strength};
use crate::mailbox::{Entry, Folders, Mailbox, Marks, Place, Todo};
use crate::time::Timestamp;

/// Any of these means that the owner has dealt with the message.
const TOUCHED: Flags = Flags::SEEN
    .union(Flags::ANSWERED)
    .union(Flags::FLAGGED)
    .union(Flags::DELETED)
    .union(Flags::FORWARDED);

fn is_touched(flags: Flags) -> bool {
    flags.intersects(TOUCHED) || flags.junk_mark() == Some(Marker::Owner)
}

/// Why an action was not carried out. The journal stores these by position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Obstacle {
    /// The server's own words, or a sentence of format 1.
    Quoted(String),
    MessageGone,
    OwnerCameFirst,
    NoDestination,
    Cancelled,
    /// It was under way in a backup that has been restored.
    Restored,
    FolderClosed,
    CopyUnverified,
    /// The server said OK and did nothing.
    Ignored,
    /// By the time a held message was read, its folder was no longer certain.
    NoLongerSure,
    /// So much newer mail is held that this is waited for no longer.
    NeverRead,
    /// The config leaves held mail in INBOX.
    NeverFiled,
    /// Its move by copy was cut short, and the owner has touched the original since.
    LeftInBoth,
}

/// Why mail might move now.
#[derive(Clone, Copy, Debug)]
pub enum Occasion {
    /// It is new, and has these flags. An exported script and a replay see new mail too.
    Arrival(Flags),
    /// It was held and its time has come, or the owner is sweeping INBOX.
    Later(Handling),
}

/// What the owner has done with a message that has lain in INBOX.
#[derive(Clone, Copy, Debug)]
pub struct Handling {
    /// They have flagged it, put it there or told mailroost to keep it there.
    pub is_claimed: bool,
    pub read_at: Option<Timestamp>,
    pub is_answered: bool,
    pub now: Timestamp,
}

impl Handling {
    /// `read_at` is when it was seen to be read, where that is known.
    pub fn of(
        entry: &Entry,
        read_at: Option<Timestamp>,
        is_answered: bool,
        now: Timestamp,
    ) -> Self {
        Self {
            is_claimed: is_claimed(entry),
            read_at: entry
                .is_read()
                .then(|| read_at.unwrap_or(entry.arrived.max(entry.handled).into())),
            is_answered: is_answered
                || entry.flags.contains(Flags::ANSWERED)
                || entry.history.marks.contains(Marks::DISMISSED),
            now,
        }
    }
}

impl Occasion {
    pub(super) fn is_arrival(&self) -> bool {
        matches!(self, Self::Arrival(_))
    }

    pub(super) fn is_the_owners(&self, is_spam: bool) -> bool {
        match *self {
            // It may have been rescued from Junk before mailroost ever saw it there.
            Self::Arrival(flags) => {
                let is_rescued = flags & (Flags::STANDARD_NOT_JUNK | Flags::STANDARD_JUNK)
                    == Flags::STANDARD_NOT_JUNK;
                is_touched(flags) || (is_spam && is_rescued)
            }
            Self::Later(handling) => handling.is_claimed,
        }
    }

    /// A message that is held on these terms has waited long enough.
    pub(super) fn meets(&self, terms: Terms) -> bool {
        let Self::Later(Handling { read_at: Some(at), is_answered, now, .. }) = *self else {
            return false;
        };
        terms.due(at.min(now), is_answered, 0).is_some_and(|due| due <= now)
    }
}

/// On whose word a message is moved.
#[derive(Clone, Copy, PartialEq)]
pub enum Licence {
    /// The owner has not touched it.
    Untouched,
    /// It was held, and they have read it.
    Read,
    /// An order of theirs covers it, unless they flag it.
    Ordered,
    Asked,
}

/// The owner has got to a message between the decision to move it and the move. `ours` are the
/// flags that the action itself sets.
pub fn owner_came_first(
    mailbox: &Mailbox,
    place: Place,
    entry: &Entry,
    ours: Flags,
    licence: Licence,
) -> bool {
    let copied = || mailbox.present_copies(entry.id).any(|(other, _)| other != place);
    let theirs = entry.owners_flags() - ours;
    theirs.contains(Flags::DELETED)
        || match licence {
            Licence::Untouched => is_touched(theirs) || copied(),
            Licence::Read => is_claimed(entry) || !entry.is_read() || copied(),
            Licence::Ordered => theirs.contains(Flags::FLAGGED) || copied(),
            Licence::Asked => false,
        }
}

/// A move by copy was cut short. It is finished unless the owner has touched the original since.
pub fn may_finish_move(original: Flags, copy: Flags) -> bool {
    !(original - copy - Flags::DELETED).intersects(TOUCHED | Flags::JUNK)
}

/// `as_a` is the least that the folder must receive for a move of this sort.
pub fn may_move_to(folders: &Folders, id: FolderId, as_a: Receives) -> bool {
    folders.watched(id).is_some_and(|folder| {
        meaning(folder.role).receives >= as_a && (folder.accepts_mail || as_a < Receives::Automatic)
    })
}

/// The owner has flagged, junked or deleted mail in INBOX, or wants it there.
pub fn is_claimed(entry: &Entry) -> bool {
    entry.owners_flags().intersects(Flags::FLAGGED | Flags::DELETED)
        || entry.flags.junk_mark().is_some()
        || entry.history.marks.intersects(Marks::WOKEN | Marks::KEPT)
        || entry.lesson().filing.is_some_and(|filing| filing.strength == Strength::Strong)
}

/// What is left to do for another copy of a message that the owner has moved: it is not to be
/// judged any more, nor, once the move is `finished`, taught as before.
pub(super) fn overtaken_by_owner(todo: Todo, finished: bool) -> bool {
    match todo {
        Todo::Judge | Todo::Release | Todo::Follow | Todo::Age => true,
        Todo::FirstLook(_)
        | Todo::Teach(_)
        | Todo::Dragged(_)
        | Todo::Sample(_)
        | Todo::PutBack(_) => finished,
        Todo::Sent | Todo::Snooze | Todo::Enrol | Todo::AwaitMove { .. } => false,
    }
}
