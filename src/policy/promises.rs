//! The owner wins: when a message is theirs to deal with, and no longer mailroost's.

use serde::{Deserialize, Serialize};

use super::holds::hold;
use super::roles::{Receives, meaning};
use crate::flags::{Flags, Marker};
use crate::learn::Needs;
use crate::learn::filing::{Basis, FilingEstimate};
use crate::lesson::{FolderId, Strength};
use crate::mailbox::{Entry, Folders, Mailbox, Marks, Place, Todo};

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

/// The owner has dealt with a new message before it was judged.
pub(super) fn is_dealt_with(flags: Flags, is_spam: bool) -> bool {
    // It may have been rescued from Junk before mailroost ever saw it there.
    let is_rescued =
        flags.contains(Flags::STANDARD_NOT_JUNK) && !flags.contains(Flags::STANDARD_JUNK);
    is_touched(flags) || (is_spam && is_rescued)
}

/// On whose word a message is moved.
#[derive(Clone, Copy, PartialEq)]
pub enum Licence {
    /// The owner has not touched it.
    Untouched,
    /// It was held, and they have read it.
    Read,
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
    let theirs = entry.flags - ours;
    theirs.contains(Flags::DELETED)
        || match licence {
            Licence::Untouched => is_touched(theirs) || copied(),
            Licence::Read => {
                theirs.contains(Flags::FLAGGED)
                    || theirs.junk_mark().is_some()
                    || !theirs.contains(Flags::SEEN)
                    || copied()
            }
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

/// Mail that the owner has put in INBOX on purpose, snoozed or flagged, is not for `sweep` to offer.
pub fn is_backlog(entry: &Entry) -> bool {
    !entry.flags.intersects(Flags::FLAGGED | Flags::DELETED | Flags::JUNK)
        && !entry.history.marks.contains(Marks::WOKEN)
        && entry.lesson().filing.is_none_or(|filing| filing.strength < Strength::Strong)
}

/// A sweep leaves what INBOX's rule keeps, and what the owner needs to see and has not.
pub fn may_sweep(filing: &FilingEstimate, needs: &Needs, flags: Flags) -> bool {
    match filing.basis {
        Basis::PinnedToInbox | Basis::TakenBack => false,
        Basis::Pinned => true,
        Basis::Habit
        | Basis::Accepted
        | Basis::YoungList
        | Basis::Opinion
        | Basis::Precedent
        | Basis::Kind => flags.contains(Flags::SEEN) || hold(needs, false).is_none(),
    }
}

/// What is left to do for another copy of a message that the owner has moved: it is not to be
/// judged any more, nor, once the move is `finished`, taught as before.
pub(super) fn overtaken_by_owner(todo: Todo, finished: bool) -> bool {
    match todo {
        Todo::Judge | Todo::Release => true,
        Todo::FirstLook(_)
        | Todo::Teach(_)
        | Todo::Dragged(_)
        | Todo::Sample(_)
        | Todo::PutBack(_) => finished,
        Todo::Sent | Todo::Snooze | Todo::AwaitMove { .. } => false,
    }
}
