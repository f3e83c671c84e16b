//! One line of the journal. The store holds its enums by position, so new variants go last.

use serde::{Deserialize, Serialize};

use crate::learn::filing::{RuleChange, RuleEdit};
use crate::learn::priority::PriorityEvidence;
use crate::lesson::FolderId;
use crate::message::{Identity, Kind, Message};
use crate::people::Admission;
use crate::people::Former;
use crate::policy::{Choice, Obstacle, Reason, Waking};
use crate::text::clip;
use crate::time::{Moment, Timestamp};

const SENDER_BYTES: usize = 120;
const SUBJECT_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Filed,
    Junked,
    /// Moved to Later.
    Deferred,
    /// Marked important and left in INBOX.
    Marked,
    /// Moved by `sweep`.
    Swept,
    Undo,
    /// Moved because the owner asked mailroost to.
    Correction,
    /// The owner's own drag or junk mark.
    Lesson,
    /// Kept in INBOX until it is read. The record's folder is where it is to go then.
    Held,
    /// The owner's move of many messages, which teaches nothing.
    Tidied,
    /// The owner's drag to a snooze folder.
    Snoozed,
    /// Brought from a snooze folder to INBOX, unread.
    Woken,
    /// The owner's own, returned from a snooze folder to Sent.
    PutAway,
    /// The owner's choice about a sender.
    Chosen,
    Unsubscribed,
    /// The owner's change to the rule of the record's folder.
    Edited,
    /// The owner's word on whether a message is important.
    Rated,
    /// Somebody else put the message in the folder as mailroost moved it there.
    Doubled,
    /// Moved on arrival to the folder for screening, or for muting.
    Screened,
    Muted,
    /// Moved because of what the owner did with another message, or with a switch.
    Followed,
    /// Moved to Archive.
    Aged,
    /// The owner's word on a sender or thread, given by a drag, or the first run of `archive_after`.
    Ordered,
}

impl Act {
    /// Nobody is waiting for it at a command.
    pub fn is_automatic(self) -> bool {
        self.is_on_arrival() || self.ends_snooze() || matches!(self, Self::Followed | Self::Aged)
    }

    /// It may be what `policy::route` makes of new mail.
    pub fn is_on_arrival(self) -> bool {
        self.is_judged() || matches!(self, Self::Screened | Self::Muted)
    }

    pub fn ends_snooze(self) -> bool {
        matches!(self, Self::Woken | Self::PutAway)
    }

    /// It rests on mailroost's own judgement, and so can be wrong.
    pub fn is_judged(self) -> bool {
        matches!(self, Self::Filed | Self::Junked | Self::Deferred | Self::Marked)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Done,
    DryRun,
    /// Given up, and why.
    Dropped(Obstacle),
    Undone,
    /// The owner has since put the message elsewhere.
    Corrected,
    /// It is held or snoozed, and not yet due.
    Waiting,
}
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    /// Format 1 stored sentences.
    Quoted(String),
    Judged(Reason),
    /// The clause that matched.
    Clause(String),
    Important(Vec<PriorityEvidence>),
    ConfirmedSweep,
    /// The owner undid or corrected the record of this number.
    Undid(u32),
    Corrected(u32),
    Taught {
        /// The owner said where it belongs, which is the record's folder.
        filed: bool,
        /// The owner said whether it is spam.
        spam: Option<bool>,
        changes: Vec<RuleChange>,
    },
    /// The owner has read the message that the record of this number held.
    Read(u32),
    /// The owner's last move of it is taken back.
    PutBack,
    /// Its kind makes it important.
    Alert(Kind),
    TidyUp {
        from: String,
        messages: u32,
    },
    Snoozed {
        /// Nothing if the folder's name is no time.
        until: Option<Moment>,
        is_reminder: bool,
    },
    Waking(Waking),
    Chose {
        sender: String,
        choice: Choice,
        before: Choice,
    },
    HandedAddress,
    Edited {
        edit: RuleEdit,
        former: Former,
    },
    Rated {
        important: bool,
    },
    /// It met the move of this number.
    MetMove(u32),
    /// About the sender of this key.
    Admission(u64, Admission),
    /// The owner has muted its thread, or ended that.
    Muting(bool),
    /// It was found in the folder for screening.
    Unadmitted,
    ScreenOff,
    /// Its folder's `archive_after`, in seconds.
    Age(i64),
    /// So many messages of the folder of this name are old enough at the first run.
    AgeingBegins {
        from: String,
        messages: u32,
    },
    /// A newer digest covers it.
    Superseded,
    /// The owner has ended the hold of this number.
    Kept(u32),
}

impl Cause {
    /// The clauses and other text in it, for a search.
    pub fn texts(&self) -> Vec<&String> {
        match self {
            Self::Quoted(text) | Self::Clause(text) => vec![text],
            Self::Taught { changes, .. } => {
                changes.iter().flat_map(|change| change.old.iter().chain(&change.new)).collect()
            }
            Self::Edited { former, .. } => former.clauses.iter().map(|(text, _)| text).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: u32,
    pub at: Timestamp,
    pub kind: Act,
    pub state: State,
    pub message: Identity,
    pub from: String,
    /// The sender's name, if the message gives one.
    pub name: String,
    pub subject: String,
    /// The destination, by its name at the time.
    pub folder: Option<String>,
    pub folder_id: Option<FolderId>,
    /// Where it was moved from, and where an undo returns it.
    pub origin: FolderId,
    /// The importance mark that was set, or by an undo removed.
    pub mark: Option<String>,
    pub reason: Cause,
    pub confidence: Option<f64>,
    /// The first record of the sweep that this one is part of.
    pub batch: Option<u32>,
    /// It only follows from an undo or a correction that has a record of its own.
    pub echo: bool,
}

impl Record {
    pub fn new(kind: Act, reason: Cause, message: Identity, at: Timestamp) -> Self {
        Self {
            id: 0,
            at,
            kind,
            state: State::Pending,
            message,
            from: String::new(),
            name: String::new(),
            subject: String::new(),
            folder: None,
            folder_id: None,
            origin: FolderId::INBOX,
            mark: None,
            reason,
            confidence: None,
            batch: None,
            echo: false,
        }
    }

    pub fn about(self, from: &str, name: &str, subject: &str) -> Self {
        Self {
            from: clip(from, SENDER_BYTES).to_owned(),
            name: clip(name, SENDER_BYTES).to_owned(),
            subject: clip(subject, SUBJECT_BYTES).to_owned(),
            ..self
        }
    }

    pub fn about_message(self, message: &Message) -> Self {
        self.about(&message.from.email, &message.from.name, &message.subject)
    }

    pub fn about_the_same(self, other: &Self) -> Self {
        self.about(&other.from, &other.name, &other.subject)
    }
}
