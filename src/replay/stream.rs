//! The replay loop, fed one message at a time in arrival order.

use super::labels::Labels;
use super::{Letter, Scored, StoredFolder};
use crate::flags::Flags;
use crate::learn::{Assessment, Models, Settings};
use crate::lesson::{FolderId, Lesson};
use crate::policy::{Destinations, Hold, decide};
use crate::role::Role;
use crate::time::Timestamp;

const JUNK: FolderId = FolderId(u32::MAX);

/// What became of one received message.
#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    pub folder: &'a StoredFolder,
    pub index: usize,
    pub guess: &'a str,
    pub moved_to: Option<&'a str>,
    /// Why it would go only after reading.
    pub hold: Option<Hold>,
    pub assessment: Assessment,
}

pub struct Replayer<'a> {
    /// Their spam filter stays empty: a `SpamStage` stands in for it.
    pub models: Models,
    folders: &'a [StoredFolder],
    /// A folder is named to the learners only with its first lesson, so they cannot foresee it.
    introduced: Vec<bool>,
    labels: Labels<'a>,
}

impl<'a> Replayer<'a> {
    pub fn new(folders: &'a [StoredFolder], settings: &Settings, lesson_delay: i64) -> Self {
        let has_folders = folders.iter().any(|folder| folder.role == Role::Filed);
        let mut models = if has_folders { Models::default() } else { Models::folderless() };
        models.configure(settings);
        Self {
            models,
            folders,
            introduced: vec![false; folders.len()],
            labels: Labels::new(folders, lesson_delay),
        }
    }

    /// Returns nothing for the owner's own mail.
    pub fn step(&mut self, (letter, spam): Scored) -> Option<Outcome<'a>> {
        let now = letter.message.arrived;
        self.teach_due(now);
        let folder = &self.folders[letter.folder];
        let Some(spam) = spam else {
            self.models.learn_sent(&letter.message);
            return None;
        };
        let assessment = self.models.assess_given(spam, &letter.message, now);
        let destinations = Destinations {
            junk: Some(JUNK),
            later: None,
            accepts_filing: &|_| true,
            can_move: true,
        };
        let decision = decide(&assessment, Flags::empty(), &destinations);

        if let Some(folder) = decision.destination {
            self.models.note_moved(letter.message.id, folder);
        }
        let outcome = Outcome {
            hold: decision.hold(),
            folder,
            index: letter.index,
            guess: self.name(assessment.filing.guess),
            moved_to: decision.destination.map(|id| self.name(id)),
            assessment,
        };
        self.labels.hold_back(letter);
        Some(outcome)
    }

    /// The letter behind the outcome that `step` has just returned.
    pub fn newest(&self) -> Option<&Letter> {
        self.labels.newest()
    }

    /// Teaches the labels that are still held back, and returns the final models.
    pub fn finish(mut self) -> Models {
        self.teach_due(Timestamp::MAX);
        self.models
    }

    fn teach_due(&mut self, now: Timestamp) {
        while let Some((letter, lesson, at)) = self.labels.due(self.models.people(), now) {
            let folder = lesson.filing.map(|it| it.folder).filter(|&it| it != FolderId::INBOX);
            if let Some(id) = folder
                && !std::mem::replace(&mut self.introduced[letter.folder], true)
            {
                self.models.name_folder(id, &self.folders[letter.folder].name);
            }
            self.models.teach_all_but_spam(&letter.message, Lesson::default(), lesson, at);
        }
    }

    fn name(&self, id: FolderId) -> &'a str {
        match id {
            FolderId::INBOX => "INBOX",
            JUNK => "Junk",
            FolderId(number) => &self.folders[number as usize - 1].name,
        }
    }
}
