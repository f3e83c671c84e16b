//! One account's learners behind one door, shared by the daemon and `replay`.

use std::mem::swap;

use serde::{Deserialize, Deserializer};

use super::Needs;
use super::filing::{Filer, FilingEstimate, FilingSettings, RuleChange, Taught};
use super::needs::Addressed;
use super::priority::{PriorityEstimate, Ranker};
use super::routine::RoutineJudge;
use super::spam::{SpamEstimate, SpamFilter};
use crate::config::{AccountConfig, PrioritySettings, SpamSettings};
use crate::learn::filing::Tuning;
use crate::learn::usual::Usual;
use crate::lesson::{Attention, FolderId, Lesson};
use crate::message::{Identity, Message};
use crate::people::is_only_a_block;
use crate::people::{People, Sorts};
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
        let folders: Vec<_> = folders.collect();

        let folder_precision = folders
            .iter()
            .copied()
            .map(|name| (name.to_owned(), config.folder_precision(name)))
            .filter(|&(_, precision)| precision != config.precision);
        let filing = FilingSettings {
            precision: config.precision,
            folder_precision: folder_precision.collect(),

            rules_only: config.rules_only,
            grammar: config.grammar.clone(),
        };
        let mut priority = config.priority.clone();
        priority
            .own_addresses
            .extend(Some(config.username.to_lowercase()).filter(|it| !it.is_empty()));
        Self { filing, spam: config.spam.clone(), priority }
    }
}

#[derive(Default)]
pub struct Models {
    pub(super) people: People,
    pub(super) filer: Filer,
    pub(super) spam: SpamFilter,
    pub(super) ranker: Ranker,
    pub(super) usual: Usual,
    pub(super) routine: RoutineJudge,
}

/// What has a checkpoint and a version of its own. The numbers are part of the store's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    People = 0,
    Filing = 1,
    Spam = 2,
    Priority = 3,
    Usual = 4,
}

impl Part {
    pub const ALL: [Self; 5] =
        [Self::People, Self::Filing, Self::Spam, Self::Priority, Self::Usual];

    /// Its name in the store's layout files.
    pub fn name(self) -> &'static str {
        ["people", "filing", "spam", "priority", "usual"][self as usize]
    }

    pub fn version(self) -> u32 {
        match self {
            Self::People => People::VERSION,
            Self::Filing => Filer::VERSION,
            Self::Spam => SpamFilter::VERSION,
            Self::Priority => Ranker::VERSION,
            Self::Usual => Usual::VERSION,
        }
    }
}

/// Every learner's opinion of a new message.
#[derive(Clone, Debug, Default)]
pub struct Assessment {
    pub filing: FilingEstimate,
    pub spam: SpamEstimate,
    pub priority: PriorityEstimate,
    pub needs: Needs,
}

impl Models {
    pub fn people(&self) -> &People {
        &self.people
    }

    pub fn filer(&self) -> &Filer {
        &self.filer
    }

    pub fn spam(&self) -> &SpamFilter {
        &self.spam
    }

    pub fn ranker(&self) -> &Ranker {
        &self.ranker
    }

    /// Settings are not part of a checkpoint, so this follows every load.
    pub fn configure(&mut self, settings: &Settings) {
        self.people.configure(&settings.priority.own_addresses);
        self.filer.configure(&settings.filing);
        self.spam.configure(&settings.spam);
        self.ranker.configure(&settings.priority);
    }

    pub fn tune(&mut self, tuning: &Tuning) {
        self.filer.tune(tuning);
    }

    /// For trying out other weights than the shipped ones.
    pub fn judge_routine_by(&mut self, judge: RoutineJudge) {
        self.routine = judge;
    }

    pub fn encode(&self, part: Part) -> postcard::Result<Vec<u8>> {
        match part {
            Part::People => postcard::to_stdvec(&self.people),
            Part::Filing => postcard::to_stdvec(&self.filer),
            Part::Spam => postcard::to_stdvec(&self.spam),
            Part::Priority => postcard::to_stdvec(&self.ranker),
            Part::Usual => postcard::to_stdvec(&self.usual),
        }
    }

    /// Replaces one part, and changes nothing when it fails.
    pub fn decode<'de, D: Deserializer<'de>>(
        &mut self,
        part: Part,
        from: D,
    ) -> Result<(), D::Error> {
        match part {
            Part::People => self.people = Deserialize::deserialize(from)?,
            Part::Filing => self.filer = Deserialize::deserialize(from)?,
            Part::Spam => self.spam = Deserialize::deserialize(from)?,
            Part::Priority => self.ranker = Deserialize::deserialize(from)?,
            Part::Usual => self.usual = Deserialize::deserialize(from)?,
        }
        Ok(())
    }

    pub fn swap(&mut self, part: Part, other: &mut Self) {
        match part {
            Part::People => swap(&mut self.people, &mut other.people),
            Part::Filing => swap(&mut self.filer, &mut other.filer),
            Part::Spam => swap(&mut self.spam, &mut other.spam),
            Part::Priority => swap(&mut self.ranker, &mut other.ranker),
            Part::Usual => swap(&mut self.usual, &mut other.usual),
        }
    }

    pub fn set_blocked(&mut self, address: &str, sorts: Sorts, on: bool) {
        self.people.set_blocked(address, sorts, on);
    }

    pub fn people_mut(&mut self) -> &mut People {
        &mut self.people
    }

    /// Adds what parsing cannot know. It comes before any learner or clause sees the message.
    pub fn prepare(&self, message: &mut Message, lesson: Lesson) {
        self.people.excuse(message, lesson);
        message.signals.new_sender =
            self.people.is_new_sender(message, self.ranker.remembers(message.id));
    }

    /// Scores received mail. Each learner remembers its prediction, to check it against a later lesson.
    pub fn assess(&mut self, message: &Message, now: Timestamp) -> Assessment {
        let spam = self.spam.assess(&self.people, message);
        let filing = self.filer.assess(&self.people, message, now);
        let priority = self.ranker.assess(&mut self.people, message, filing.likeliest, now);
        let needs = self.needs(message, &priority, now);
        self.usual.note_arrival(
            message,
            needs.routine.concern.is_some() || needs.is_new_source,
            now,
        );
        self.people.note_arrival(message);
        Assessment { filing, spam, priority, needs }
    }

    /// Scores a message again, or one that came long ago, and remembers nothing.
    pub fn estimate(&self, message: &Message, now: Timestamp) -> Assessment {
        let filing = self.filer.estimate(&self.people, message, now);
        let priority = self.ranker.estimate(&self.people, message, filing.likeliest, now);
        Assessment {
            spam: self.spam.estimate(&self.people, message),
            needs: self.needs(message, &priority, now),
            priority,
            filing,
        }
    }

    fn needs(&self, message: &Message, priority: &PriorityEstimate, now: Timestamp) -> Needs {
        let addressed = Addressed::of(message, &self.people, now);
        let likeness = self.usual.likeness(message, addressed == Some(Addressed::ByName));
        let routine = self.routine.judge(
            message,
            &likeness,
            priority.log_odds as f32 - self.ranker.bounds().average,
        );
        Needs::of(message, &self.people, addressed, &likeness, routine)
    }

    /// mailroost has moved the message. Only such a guess counts as right for being let stand.
    pub fn note_moved(&mut self, id: Identity, folder: FolderId, now: Timestamp) {
        self.filer.note_moved(id, folder, now);
    }

    /// The owner's own filter delivered the message to a folder.
    pub fn note_filtered(&mut self, message: &Message, now: Timestamp) {
        self.usual.note_filtered(message, now);
    }

    /// Takes back what the message taught `before`, and teaches `after`.
    pub fn teach(
        &mut self,
        message: &Message,
        before: Lesson,
        after: Lesson,
        now: Timestamp,
    ) -> Vec<RuleChange> {
        self.teach_drag(message, before, after, false, now)
    }

    /// The same for a drag, which says more if the message `is_unread`.
    pub fn teach_drag(
        &mut self,
        message: &Message,
        before: Lesson,
        after: Lesson,
        is_unread: bool,
        now: Timestamp,
    ) -> Vec<RuleChange> {
        if before.verdict != after.verdict {
            self.spam.teach(&self.people, message, before, after);
        }
        self.people.teach(message, before, after);
        if after.is_spam() {
            self.ranker.disregard(&mut self.people, message.id);
            self.filer.disregard(message.id);
        }
        if before != after {
            let is_dismissed = (is_unread && after.is_filed()) || is_only_a_block(message, after);
            let is_addressed =
                || Addressed::of(message, &self.people, now) == Some(Addressed::ByName);
            self.usual.teach(message, after, is_dismissed.then(is_addressed));
        }
        if before.filing == after.filing {
            return Vec::new();
        }
        let Taught { changes, habits } =
            self.filer.teach(&self.people, message, before.filing, after.filing, is_unread, now);
        self.people.habits_mut().apply(habits);
        self.keep_corrections(&changes);
        changes
    }

    pub fn attend(&mut self, id: Identity, attention: Attention, now: Timestamp) {
        self.ranker.attend(&mut self.people, id, attention, now);
        self.usual.attend(id, attention);
    }

    /// Learns from mail in Sent.
    pub fn learn_sent(&mut self, message: &Message) {
        if self.people.learn_sent(message) {
            self.ranker.learn_sent(&mut self.people, message);
        }
    }

    /// The lessons of a first start have all been given.
    pub fn review(&mut self) {
        self.spam.review();
    }

    /// Slow upkeep that no lesson waits for.
    pub fn maintain(&mut self) {
        self.spam.maintain();
    }
}
