//! Which mail waits in INBOX until it has been read, and when the wait is over.

use serde::{Deserialize, Serialize};

use super::Obstacle;
use super::promises::is_claimed;
use super::route::{Reason, Route};
use crate::flags::Flags;
use crate::learn::routine::Concern;
use crate::learn::{Addressed, Assessment, Needs};
use crate::lesson::FolderId;
use crate::mailbox::{Mailbox, Marks, Place};
use crate::message::{Identity, Kind};
use crate::people::Orders;
use crate::time::{DAY, Timestamp};

/// Why the owner must see a message before it is filed. Stored by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hold {
    Kind(Kind),
    Addressed(Addressed),
    Important,
    /// Format 2 knew only these two concerns.
    Unusual,
    LeftByFilter,
    NotRoutine(Concern),
    Encrypted,
    NewSource,
    /// By the owner's clause.
    Marked,
}

/// What asks for action stays this long after reading, as design has it: most bills and deadlines fall within it.
const TIME_TO_ACT: i64 = 14 * DAY;

/// What must happen, beside reading, before held mail is filed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// It asks the owner something, and stays until they answer.
    pub answer: bool,
    /// It asks them to do something.
    pub action: bool,
}

impl Terms {
    pub(super) fn of(needs: &Needs) -> Self {
        Self { answer: needs.question, action: needs.action }
    }

    /// When mail that was read then may go, unless it waits for an answer. `delay` is the owner's own.
    pub fn due(self, read_at: Timestamp, is_answered: bool, delay: i64) -> Option<Timestamp> {
        (!self.answer || is_answered)
            .then(|| read_at + delay.max(if self.action && !is_answered { TIME_TO_ACT } else { 0 }))
    }
}

/// The first that applies decides.
pub fn hold(Assessment { needs, priority, .. }: &Assessment) -> Option<Hold> {
    let rows = [
        (needs.kind.is_alert() || needs.kind == Kind::Invitation).then_some(Hold::Kind(needs.kind)),
        needs.addressed.map(Hold::Addressed),
        (needs.kind == Kind::Discussion && priority.invites_answer).then_some(Hold::Important),
        needs.routine.concern.map(Hold::NotRoutine),
        needs.is_new_source.then_some(Hold::NewSource),
    ];
    let first = rows.into_iter().flatten().next().filter(|_| !needs.is_dismissed);
    first.or(needs.encrypted.then_some(Hold::Encrypted))
}

/// Whether new mail gets the mark of importance. A kind is only the sender's claim, and spam imitates alerts.
pub fn is_to_be_marked(facts: &Assessment, orders: &Orders, route: &Route) -> bool {
    let is_unwanted = orders.junked.is_some() || facts.spam.confident;
    if matches!(
        route.reason,
        Reason::OwnerGotThereFirst | Reason::Blocked | Reason::Screened | Reason::Muted
    ) || is_unwanted
    {
        return false;
    }
    let is_true_alert = matches!(claim_on_reader(facts), Some(Hold::Kind(kind)) if kind.is_alert());
    let is_wanted = facts.needs.routine.need > 0.5 || facts.needs.kind == Kind::Discussion;
    orders.marked.is_some()
        || (!facts.spam.suspect
            && is_wanted
            && (facts.needs.credible || facts.needs.kind == Kind::Discussion)
            && (facts.priority.important || (is_true_alert && !facts.priority.dismissed)))
}

/// Why it is to be read first even if it ranks low, as all mail may while the ranking has little to go by.
pub fn claim_on_reader(facts @ Assessment { needs, spam, .. }: &Assessment) -> Option<Hold> {
    let is_good = !spam.suspect && spam.log_odds <= 0.0;
    hold(facts).filter(|hold| match hold {
        Hold::Kind(_) => is_good && needs.credible,
        Hold::Addressed(_) => is_good,
        Hold::NotRoutine(_) => is_good && needs.credible && needs.routine.need > 0.5,
        Hold::Important
        | Hold::Unusual
        | Hold::LeftByFilter
        | Hold::Encrypted
        | Hold::NewSource
        | Hold::Marked => false,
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
    /// Nothing can be told while INBOX is indexed anew.
    Unknown,
    /// The message is theirs now.
    Over(Obstacle),
}

pub fn progress(mailbox: &Mailbox, id: Identity) -> Progress {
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

    if place.folder != FolderId::INBOX
        || copies.next().is_some()
        || !entry.history.marks.contains(Marks::HELD)
        || is_claimed(entry)
    {
        Progress::Over(Obstacle::OwnerCameFirst)
    } else if entry.is_read() {
        Progress::Read {
            place,
            answered: entry.flags.contains(Flags::ANSWERED)
                || entry.history.marks.contains(Marks::DISMISSED),
        }
    } else {
        Progress::Unread
    }
}
