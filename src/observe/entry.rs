//! What is remembered about each message on the server.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::flags::Flags;
use crate::learn::{FolderId, Lesson};
use crate::message::Identity;
use crate::time::Timestamp;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Marks: u8 {
        /// mailroost or its Sieve script put it where it is.
        const AUTO_PLACED = 1;
        /// The next change of the importance mark is mailroost's own.
        const MARKING = 1 << 1;
        const HAD_JUNK_KEYWORD = 1 << 2;
        /// It vanished and has not yet been looked for everywhere.
        const UNEXPLAINED = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub folder: FolderId,
    pub uid: u32,
}

/// A message as the server shows it.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub uid: u32,
    pub id: Identity,
    pub arrived: Timestamp,
    pub flags: Flags,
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
    pub errand: Option<Box<Errand>>,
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

/// Work that needs the message's text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Errand {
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
}

impl Entry {
    pub fn new(sighting: &Sighting, history: History) -> Self {
        Self {
            id: sighting.id,
            arrived: narrow(sighting.arrived),
            left_since: 0,
            flags: sighting.flags,
            history,
            errand: None,
        }
    }

    pub fn errand(&self) -> Option<Errand> {
        self.errand.as_deref().copied()
    }

    pub fn set_errand(&mut self, errand: Errand) {
        self.errand = Some(Box::new(errand));
    }

    /// What it will have taught once its errand is run.
    pub fn lesson(&self) -> Lesson {
        match self.errand() {
            Some(Errand::FirstLook(lesson) | Errand::Teach(lesson)) => lesson,
            Some(Errand::AwaitMove { lesson, only_if_moved: false, .. }) => lesson,
            _ => self.history.taught,
        }
    }

    pub fn teaches_spam(&self) -> bool {
        self.lesson().verdict.is_some_and(|verdict| verdict.spam)
    }
}

pub(super) fn narrow(at: Timestamp) -> u32 {
    at.clamp(1, u32::MAX.into()) as u32
}
