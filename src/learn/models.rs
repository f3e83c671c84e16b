//! One account's learners behind one door, shared by the daemon and `replay`.

use std::mem::swap;

use serde::{Deserialize, Deserializer};

use super::Needs;
use super::filing::{Basis, Filer, FilingEstimate, FilingSettings, RuleChange};
use super::priority::{PriorityEstimate, Ranker};
use super::spam::{SpamEstimate, SpamFilter};
use crate::config::{AccountConfig, FolderMode, PrioritySettings, SpamSettings};
use crate::learn::filing::{RuleEdit, Tuning};
use crate::learn::usual::Usual;
use crate::lesson::{Attention, FolderId, Lesson};
use crate::message::{Identity, Kind, Message};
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
        let opted_in =
            folders.iter().filter(|name| config.folder_mode(name) == Some(FolderMode::File));
        let folder_precision = folders
            .iter()
            .copied()
            .map(|name| (name.to_owned(), config.folder_precision(name)))
            .filter(|&(_, precision)| precision != config.precision);
        let filing = FilingSettings {
            precision: config.precision,
            folder_precision: folder_precision.collect(),
            opted_in: opted_in.map(|&name| name.to_owned()).collect(),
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
    /// No folder will ever be named, so nothing could come of learning to file.
    pub(super) folderless: bool,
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
    /// For stored mail that has no folder to file in. An account may get one at any time.
    pub fn folderless() -> Self {
        Self { folderless: true, ..Self::default() }
    }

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

    pub fn name_folder(&mut self, folder: FolderId, name: &str) {
        self.filer.name_folder(&mut self.people, folder, name);
    }

    pub fn retire_folder(&mut self, folder: FolderId) {
        self.filer.retire_folder(&mut self.people, folder);
    }

    pub fn edit(&mut self, folder: FolderId, edit: &RuleEdit) {
        self.filer.edit(&mut self.people, folder, edit);
    }

    pub fn set_blocked(&mut self, address: &str, sorts: Sorts, on: bool) {
        self.people.set_blocked(address, sorts, on);
    }

    /// Scores received mail. Each learner remembers its prediction, to check it against a later lesson.
    pub fn assess(&mut self, message: &Message, now: Timestamp) -> Assessment {
        let spam = self.spam.assess(&self.people, message);
        self.assess_given(spam, message, now)
    }

    /// For `replay`, which runs the spam filter apart.
    pub fn assess_given(
        &mut self,
        spam: SpamEstimate,
        message: &Message,
        now: Timestamp,
    ) -> Assessment {
        let filing = match self.folderless {
            true => FilingEstimate::default(),
            false => self.filer.assess(&self.people, message, now),
        };
        let priority = self.ranker.assess(&mut self.people, message, filing.guess, now);
        let needs = self.needs(message, &filing, now);
        self.usual.note_arrival(
            message,
            self.filer.series_of(filing.guess),
            &needs.familiarity,
            now,
        );
        Assessment { filing, spam, priority, needs }
    }

    /// What speaks for the owner's seeing the message before it is filed.
    pub fn needs(&self, message: &Message, filing: &FilingEstimate, now: Timestamp) -> Needs {
        let folder = Some(self.filer.series_of(filing.guess)).filter(|_| filing.confident);
        let mut familiarity = self.usual.familiarity(message, folder);
        // A notice from a new source may be the first news of a failure.
        let is_plain = message.signals.plainly_routine
            && (message.kind != Kind::Notification || filing.basis == Basis::Accepted);
        familiarity.unusual |= familiarity.unprecedented
            && message.kind.is_routine()
            && message.is_automatic()
            && message.list_id.is_none()
            && !is_plain;
        // A starter folder rests on the kind alone, so wording that could be an alert's is not enough.
        // A forge's notices quote people, and its headers say when they are for the owner.
        let is_forge = message.kind == Kind::Notification && message.list_id.is_some();
        familiarity.unusual |= filing.basis == Basis::Accepted
            && message.kind.is_routine()
            && !(is_plain || is_forge)
            && !familiarity.commonplace;
        Needs::of(message, &self.people, familiarity, now)
    }

    /// mailroost has moved the message. Only such a guess counts as right for being let stand.
    pub fn note_moved(&mut self, id: Identity, folder: FolderId) {
        self.filer.note_moved(id, folder);
    }

    /// The owner has read a message that was held, and let it be filed.
    pub fn note_released(&mut self, message: &Message, folder: FolderId) {
        self.usual.note_released(message, self.filer.series_of(folder));
    }

    /// The owner has dragged the message to `folder` without opening it.
    pub fn note_dragged_unread(
        &mut self,
        message: &Message,
        folder: FolderId,
        now: Timestamp,
    ) -> Vec<RuleChange> {
        let needs = Needs::of(
            message,
            &self.people,
            self.usual.familiarity(message, Some(self.filer.series_of(folder))),
            now,
        );
        self.usual.note_dragged_unread(message, needs.addressed.is_some());
        self.filer.withdraw_corrections(&mut self.people, message, folder, true)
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
        if before.verdict != after.verdict {
            self.spam.teach(&self.people, message, before, after);
        }
        self.teach_all_but_spam(message, before, after, now)
    }

    pub fn teach_all_but_spam(
        &mut self,
        message: &Message,
        before: Lesson,
        after: Lesson,
        now: Timestamp,
    ) -> Vec<RuleChange> {
        self.people.teach(message, before, after);
        if after.is_spam() {
            self.ranker.disregard(&mut self.people, message.id);
            self.filer.disregard(message.id);
        }
        if self.folderless || before.filing == after.filing {
            return Vec::new();
        }
        self.usual.teach(message, after.filing.map(|filing| self.filer.series_of(filing.folder)));
        self.filer.teach(&mut self.people, message, before.filing, after.filing, now)
    }

    pub fn attend(&mut self, id: Identity, attention: Attention, now: Timestamp) {
        self.ranker.attend(&mut self.people, id, attention, now);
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
