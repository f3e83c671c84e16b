//! What the lessons about a sender's mail add up to.

use serde::{Deserialize, Serialize};

use crate::lesson::Lesson;
use crate::message::Message;

/// A regular sender has this many messages kept, and ten for each that was spam.
const REGULAR: u16 = 3;
const KEPT_PER_SPAM: u16 = 10;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Standing {
    kept: u16,
    spam: u16,
    /// The way in which its filed mail fails DMARC, and how many messages did.
    failure: (u32, u16),
}

impl Standing {
    pub fn is_regular(&self) -> bool {
        self.kept >= REGULAR.max(self.spam.saturating_mul(KEPT_PER_SPAM))
    }

    pub fn is_kept(&self) -> bool {
        self.kept > 0 && self.spam == 0
    }

    pub fn fails_like(&self, message: &Message) -> bool {
        self.failure.1 > 0 && Some(self.failure.0) == message.signals.dmarc_failure
    }

    /// `times` is -1 to take the lesson back.
    pub fn count(&mut self, message: &Message, lesson: Lesson, times: i16) {
        if let Some(verdict) = lesson.verdict.filter(|_| !message.failed_authentication()) {
            let count = if verdict.spam { &mut self.spam } else { &mut self.kept };
            *count = count.saturating_add_signed(times);
        }
        if let Some(way) = message.signals.dmarc_failure.filter(|_| lesson.is_filed()) {
            if times > 0 && self.failure.0 != way {
                self.failure = (way, 0);
            }
            if self.failure.0 == way {
                self.failure.1 = self.failure.1.saturating_add_signed(times);
            }
        }
    }
}
