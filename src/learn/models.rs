//! One account's learners behind one door, shared by the daemon and `replay`.

use serde::{Deserialize, Serialize};

use super::Lesson;
use super::filing::{Filer, FilingEstimate, FilingSettings, RuleChange};
use super::priority::{PriorityEstimate, PrioritySettings, Ranker};
use super::spam::{SpamEstimate, SpamFilter, SpamSettings};
use crate::message::Message;
use crate::time::Timestamp;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub filing: FilingSettings,
    pub spam: SpamSettings,
    pub priority: PrioritySettings,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Models {
    pub filer: Filer,
    pub spam: SpamFilter,
    pub ranker: Ranker,
}

/// Every learner's opinion of a new message.
#[derive(Clone, Debug)]
pub struct Assessment {
    pub filing: FilingEstimate,
    pub spam: SpamEstimate,
    pub priority: PriorityEstimate,
}

impl Models {
    /// Settings are not part of a checkpoint, so this follows every load.
    pub fn configure(&mut self, settings: &Settings) {
        self.filer.configure(&settings.filing);
        self.spam.configure(&settings.spam);
        self.ranker.configure(&settings.priority);
    }

    /// Scores received mail. Each learner remembers its prediction, to check it against a later lesson.
    pub fn assess(&mut self, message: &Message, now: Timestamp) -> Assessment {
        let spam = self.spam.assess(message, now);
        let filing = self.filer.assess(message, now);
        let priority = self.ranker.assess(message, filing.guess, now);
        Assessment { filing, spam, priority }
    }

    /// Takes back what the message taught `before`, and teaches `after`.
    pub fn teach(
        &mut self,
        message: &Message,
        before: Lesson,
        after: Lesson,
        now: Timestamp,
    ) -> Vec<RuleChange> {
        if before.verdict != after.verdict {
            self.spam.teach(message, before.verdict, after.verdict, now);
        }
        if after.verdict.is_some_and(|verdict| verdict.spam) {
            self.ranker.disregard(message.id);
        }
        if before.filing == after.filing {
            return Vec::new();
        }
        self.filer.teach(message, before.filing, after.filing, now)
    }

    /// Learns from mail that the owner wrote.
    pub fn learn_sent(&mut self, message: &Message) {
        self.spam.learn_sent(message);
        self.ranker.learn_sent(message);
    }
}
