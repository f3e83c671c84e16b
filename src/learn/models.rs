//! One account's learners behind one door, shared by the daemon and `replay`.

use serde::{Deserialize, Serialize};

use super::Lesson;
use super::filing::{Filer, FilingEstimate, FilingSettings, RuleChange};
use super::priority::{PriorityEstimate, Ranker};
use super::spam::{SpamEstimate, SpamFilter};
use crate::config::{AccountConfig, PrioritySettings, SpamSettings};
use crate::message::Message;
use crate::time::Timestamp;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub filing: FilingSettings,
    pub spam: SpamSettings,
    pub priority: PrioritySettings,
}

impl Settings {
    /// For an account that has folders of these names.
    pub fn of<'a>(config: &AccountConfig, folders: impl Iterator<Item = &'a str>) -> Self {
        let folder_precision = folders
            .map(|name| (name.to_owned(), config.folder_precision(name)))
            .filter(|&(_, precision)| precision != config.precision);
        let filing = FilingSettings {
            precision: config.precision,
            folder_precision: folder_precision.collect(),
            rules_only: config.rules_only,
            grammar: config.grammar.clone(),
        };
        let mut priority = config.priority.clone();
        if config.username.contains('@') {
            priority.own_addresses.push(config.username.to_lowercase());
        }
        Self { filing, spam: config.spam.clone(), priority }
    }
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
