//! A lesson about spam, and how far it can be trusted.

use serde::{Deserialize, Serialize};

use crate::lesson::{Lesson, Verdict};
use crate::message::{Kind, Message};
use crate::people::Acquaintance;

/// Stored by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Trust {
    /// The owner said so, or knows the sender.
    Full,
    /// It was found in a folder, where the owner or their own filter put it.
    Filed,
    /// Nobody need have looked at it: it was left in INBOX, or found in Junk.
    Doubtful,
}

impl Trust {
    /// How likely such a lesson is to be wrong, against a doubtful one.
    pub fn doubt(self) -> f32 {
        match self {
            Self::Full => 0.0,
            Self::Filed => 0.1,
            Self::Doubtful => 1.0,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub verdict: Verdict,
    pub trust: Trust,
}

impl Label {
    /// The filter was wrong, and not the lesson. `margin` is the log-odds that it gave this class.
    pub fn corrects(self, margin: f32) -> bool {
        margin < 0.0 && self.trust == Trust::Full
    }

    pub fn of(message: &Message, lesson: Lesson, known: Acquaintance) -> Option<Self> {
        let verdict = lesson.verdict?;

        let trust = if lesson.is_deliberate() || (!verdict.spam && known != Acquaintance::Stranger)
        {
            Trust::Full
        // A filter files a list's spam along with its posts.
        } else if lesson.is_filed() && message.kind != Kind::Discussion {
            Trust::Filed
        } else {
            Trust::Doubtful
        };
        Some(Self { verdict, trust })
    }
}
