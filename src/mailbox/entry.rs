//! What is remembered about each message on the server.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::flags::Flags;
use crate::imap::Sighting;
use crate::lesson::{FolderId, Lesson};
use crate::message::Identity;
use crate::time::Timestamp;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Marks: u16 {
        /// mailroost or its Sieve script put it where it is.
        const AUTO_PLACED = 1;
        /// The next change of the importance mark is mailroost's own.
        const MARKING = 1 << 1;
        const HAD_JUNK_KEYWORD = 1 << 2;
        /// It vanished and has not yet been looked for everywhere.
        const UNEXPLAINED = 1 << 3;
        /// It lies in INBOX because mailroost held it there.
        const HELD = 1 << 4;
        /// The owner's own filter delivered it where it is.
        const FILTERED = 1 << 5;
        /// A sweep put it where it is.
        const SWEPT = 1 << 6;
        /// It lies in INBOX because its snooze is over.
        const WOKEN = 1 << 7;
        /// The owner has told mailroost to leave it in INBOX.
        const KEPT = 1 << 8;
        /// It turned read with many others at once, so the owner need not have seen it.
        const SKIMMED = 1 << 9;
        /// Its flag is mailroost's mark of importance.
        const OWN_FLAG = 1 << 10;
        /// It was read for ageing, and asks the owner to do something.
        const ASKS = 1 << 11;
        /// The owner has said that its question needs no answer.
        const DISMISSED = 1 << 12;
        /// It is one of mailroost's own digests.
        const DIGEST = 1 << 13;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub folder: FolderId,
    pub uid: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: Identity,
    /// A `Timestamp`, narrowed because there is an entry for every message.
    pub arrived: u32,
    /// Since when it has been read and left where it is; 0 if that proves nothing.
    pub left_since: u32,
    pub flags: Flags,
    pub history: History,
    pub todo: Option<Box<Todo>>,
    pub drag: Option<Box<Drag>>,
    /// When it was last seen to be read or moved; 0 if it never was.
    #[serde(default)]
    pub handled: u32,
}

/// The owner's recent move of a message to where it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drag {
    pub from: FolderId,
    pub at: Timestamp,
    /// What the message had taught until then.
    pub before: Lesson,
    /// It was one of many, which have been weighed together.
    pub weighed: bool,
}

/// The part of an entry that follows the message from folder to folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub taught: Lesson,
    pub marks: Marks,
    /// The journal record of mailroost's latest action on it, or 0.
    pub action: u32,
    /// Where mailroost is moving it. Its appearance there is no lesson.
    pub bound_for: Option<FolderId>,
    /// Where it was last seen.
    pub home: FolderId,
}

/// What is to be done once the message has been fetched. Stored by position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Todo {
    /// New mail: decide what to do with it.
    Judge,
    /// Mail found in place: score it as of its arrival, then teach.
    FirstLook(Lesson),
    Teach(Lesson),
    /// A copy, which may yet turn out to be the first half of a move. If it does not, it teaches at
    /// `until` or, being `only_if_moved`, never.
    AwaitMove {
        lesson: Lesson,
        until: Timestamp,
        only_if_moved: bool,
    },
    Sent,
    /// The owner's move, until it is known among how many it was made.
    Dragged(Lesson),
    /// One of a few that show whether a move of many was a lesson.
    Sample(Lesson),
    /// A move is taken back, and the message teaches this again.
    PutBack(Lesson),
    /// It was held, and its wait is over.
    Release,
    /// It has been snoozed, which is yet to be journalled.
    Snooze,
    /// It lies in the folder for screening or muting, and has no appointment yet.
    Enrol,
    /// It lies in INBOX, and its thread has been muted.
    Follow,
    /// It is old enough for Archive.
    Age,
}

impl Todo {
    /// What it is to teach, unless that is still open.
    pub fn lesson(self) -> Option<Lesson> {
        match self {
            Self::FirstLook(lesson)
            | Self::Teach(lesson)
            | Self::Dragged(lesson)
            | Self::Sample(lesson)
            | Self::PutBack(lesson)
            | Self::AwaitMove { lesson, only_if_moved: false, .. } => Some(lesson),
            Self::AwaitMove { .. }
            | Self::Judge
            | Self::Sent
            | Self::Release
            | Self::Snooze
            | Self::Enrol
            | Self::Follow
            | Self::Age => None,
        }
    }
}

impl Entry {
    pub(super) fn new(sighting: &Sighting, history: History) -> Self {
        Self {
            id: sighting.id,
            arrived: narrow(sighting.arrived),
            left_since: 0,
            flags: sighting.flags,
            history,
            todo: None,
            drag: None,
            handled: 0,
        }
    }

    pub fn sighting(&self, place: Place) -> Sighting {
        Sighting { uid: place.uid, id: self.id, arrived: self.arrived.into(), flags: self.flags }
    }

    pub fn owners_flags(&self) -> Flags {
        if self.history.marks.contains(Marks::OWN_FLAG) {
            self.flags - Flags::FLAGGED
        } else {
            self.flags
        }
    }

    pub fn is_read(&self) -> bool {
        self.flags.contains(Flags::SEEN) && !self.history.marks.contains(Marks::SKIMMED)
    }

    pub fn todo(&self) -> Option<Todo> {
        self.todo.as_deref().copied()
    }

    pub fn set_todo(&mut self, todo: Todo) {
        self.todo = Some(Box::new(todo));
    }

    /// What it will have taught once its todo is run.
    pub fn lesson(&self) -> Lesson {
        self.todo().and_then(Todo::lesson).unwrap_or(self.history.taught)
    }

    pub fn teaches_spam(&self) -> bool {
        self.lesson().is_spam()
    }
}

/// A time as an entry holds it, where 0 stands for none.
pub fn narrow(at: Timestamp) -> u32 {
    at.clamp(1, u32::MAX.into()) as u32
}
