//! Other programs that work on the mailbox, such as document managers and chat apps. What they do is no lesson.

use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Amendment, Change, Mailbox, Marks, Move, Mover};
use crate::message::Message;
use crate::time::{MINUTE, Timestamp};

/// A person takes longer than this to hear of a message and deal with it, unless they are watching for it.
const MOMENT: i64 = 10;
/// Nobody is watching at so many deliveries that lie this far apart. It is no more than the drags that make a habit.
const TIMES: u8 = 3;
const APART: i64 = 5 * MINUTE;

/// A program that handles mail the moment it comes is known once it has done so time after time. Its move is then
/// marked as such, and its flags count like those of "select all".
pub(super) fn recognise(
    mailbox: &Mailbox,
    change: &mut Change,
    now: Timestamp,
) -> Option<Amendment> {
    let (folder, entry) = match &*change {
        Change::Moved(Move { origin, by: Mover::Owner, earlier, .. })
            if !earlier.flags.contains(Flags::SEEN) =>
        {
            (*origin, earlier)
        }
        Change::Flagged(it) if it.gained.intersects(Flags::SEEN | Flags::FLAGGED) => {
            (it.place.folder, mailbox.index().get(it.place)?)
        }
        Change::Moved(_)
        | Change::Flagged(_)
        | Change::Delivered { .. }
        | Change::OriginalLeft { .. }
        | Change::Gone { .. } => return None,
    };
    let (arrived, (times, last)) =
        (i64::from(entry.arrived), mailbox.folders().get(FolderId::INBOX)?.hasty);
    if folder != FolderId::INBOX
        || !(0..=MOMENT).contains(&(now - arrived))
        || entry.history.marks.contains(Marks::MARKING)
    {
        return None;
    }
    let times = times.saturating_add(u8::from(arrived - last >= APART));
    if times >= TIMES {
        if let Change::Moved(moved) = change {
            moved.by = Mover::Program;
        } else if let Change::Flagged(change) = change {
            change.in_bulk |= Flags::SEEN;
            change.gained -= Flags::FLAGGED | Flags::MARK;
        }
    }
    Some(Amendment::Hasty((times, arrived)))
}

/// A chat app moves its own messages out of the way, wherever it has been told to.
pub fn is_placed_by_a_program(message: &Message) -> bool {
    message.labels.has("chat-version")
}
