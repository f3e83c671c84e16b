//! Which mail waits in INBOX until it has been read, and when the wait is over.

use serde::{Deserialize, Serialize};

use super::Obstacle;
use crate::flags::{Flags, Marker};
use crate::learn::{Addressed, Assessment, Needs};
use crate::lesson::FolderId;
use crate::mailbox::{Mailbox, Marks, Place};
use crate::message::{Identity, Kind};

/// Why the owner must see a message before it is filed. Stored by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hold {
    Kind(Kind),
    Addressed(Addressed),
    Important,
    Unusual,
    LeftByFilter,
}

/// The first that applies decides.
pub fn hold(needs: &Needs, important: bool) -> Option<Hold> {
    let seen = &needs.familiarity;
    let rows = [
        (needs.kind.is_alert() || needs.kind == Kind::Invitation).then_some(Hold::Kind(needs.kind)),
        needs.addressed.map(Hold::Addressed),
        important.then_some(Hold::Important),
        seen.unusual.then_some(Hold::Unusual),
        seen.left_by_filter.then_some(Hold::LeftByFilter),
    ];
    rows.into_iter().flatten().next().filter(|_| !needs.waived)
}

/// Why it is to be read first even if it ranks low, as all mail may while the ranking has little to go by.
pub fn claim_on_reader(Assessment { needs, spam, .. }: &Assessment) -> Option<Hold> {
    let is_good = !spam.suspect && spam.log_odds <= 0.0;
    hold(needs, false).filter(|hold| match hold {
        Hold::Kind(_) => is_good && needs.credible,
        Hold::Addressed(_) => is_good,
        Hold::Important | Hold::Unusual | Hold::LeftByFilter => false,
    })
}

/// What the owner has so far done with a held message.
#[derive(Debug, PartialEq)]
pub enum Progress {
    Unread,
    Read {
        place: Place,
        answered: bool,
    },
    /// Nothing can be told while INBOX is indexed anew, or while mailroost's own mark is a flag.
    Unknown,
    /// The message is theirs now.
    Over(Obstacle),
}

/// `marks_by_flag` means that the account's importance mark is `\Flagged`.
pub fn progress(mailbox: &Mailbox, id: Identity, marks_by_flag: bool) -> Progress {
    let mut copies = mailbox.present_copies(id);
    let Some((place, entry)) = copies.next() else {
        let cursor = mailbox.folders().cursor(FolderId::INBOX);
        let is_indexing = cursor.is_unopened() || cursor.is_backfilling();
        let is_sought =
            mailbox.index().copies(id).any(|(_, it)| it.history.marks.contains(Marks::UNEXPLAINED));
        return if is_indexing || is_sought {
            Progress::Unknown
        } else {
            Progress::Over(Obstacle::MessageGone)
        };
    };
    let flagged = entry.flags.contains(Flags::FLAGGED);
    if place.folder != FolderId::INBOX
        || copies.next().is_some()
        || !entry.history.marks.contains(Marks::HELD)
        || entry.flags.contains(Flags::DELETED)
        || entry.flags.junk_mark() == Some(Marker::Owner)
        || (flagged && !marks_by_flag)
    {
        Progress::Over(Obstacle::OwnerCameFirst)
    } else if flagged {
        Progress::Unknown
    } else if entry.flags.contains(Flags::SEEN) {
        Progress::Read { place, answered: entry.flags.contains(Flags::ANSWERED) }
    } else {
        Progress::Unread
    }
}
