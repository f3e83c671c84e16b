//! When mail is old enough for Archive.

use super::holds::Terms;
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Mailbox, Marks, Place};
use crate::role::Role;
use crate::time::{DAY, Timestamp};

/// Mail that the owner has just read or put there stays this long, unless `archive_after` itself is shorter.
const GRACE: i64 = 7 * DAY;

pub fn may_age(role: Role) -> bool {
    matches!(
        role,
        Role::Inbox | Role::Filed | Role::Later | Role::Workflow | Role::Screen | Role::Mute
    )
}

/// Nothing while it is not to go at any time. `age` is its folder's `archive_after`.
pub fn archive_time(mailbox: &Mailbox, place: Place, entry: &Entry, age: i64) -> Option<Timestamp> {
    let marks = entry.history.marks;
    let stays = entry.owners_flags().intersects(Flags::FLAGGED | Flags::DELETED)
        || marks.intersects(Marks::KEPT | Marks::WOKEN)
        || ((place.folder == FolderId::INBOX || marks.contains(Marks::ASKS)) && !entry.flags.contains(Flags::SEEN))
        // All marked as read at once, it need not have been seen.
        || (marks.contains(Marks::ASKS) && !entry.is_read())
        || mailbox.has_live_copy(entry.id, place);
    let (arrived, handled) = (i64::from(entry.arrived), i64::from(entry.handled));
    let terms = Terms { answer: false, action: marks.contains(Marks::ASKS) };
    let acted_on = terms.due(arrived.max(handled), entry.flags.contains(Flags::ANSWERED), 0)?;
    (!stays).then_some((arrived + age).max(handled + age.min(GRACE)).max(acted_on))
}
