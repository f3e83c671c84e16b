//! The replay loop, fed one message at a time in arrival order.

use std::collections::VecDeque;

use super::{Letter, StoredFolder};
use crate::flags::Flags;
use crate::learn::{Assessment, Models, Settings};
use crate::lesson::{FolderId, Lesson, Strength};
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
    pub models: Models,
    folders: &'a [StoredFolder],
    lesson_delay: i64,
    /// A folder is named to the learners only with its first lesson, so they cannot foresee it.
    introduced: Vec<bool>,
    untaught: VecDeque<Letter>,
}

impl<'a> Replayer<'a> {
    pub fn new(folders: &'a [StoredFolder], settings: &Settings, lesson_delay: i64) -> Self {
        let mut models = Models::default();
        models.configure(settings);
        Self {
            models,
            folders,
            lesson_delay,
            introduced: vec![false; folders.len()],
            untaught: VecDeque::new(),
        }
    }

    /// Returns nothing for the owner's own mail.
    pub fn step(&mut self, mut letter: Letter) -> Option<Outcome<'a>> {
        let now = letter.message.arrived;
        self.teach_due(now);
        let folder = &self.folders[letter.folder];
        if folder.role == Role::Sent {
            self.models.learn_sent(&letter.message);
            return None;
        }
        self.models.people().excuse(&mut letter.message, Lesson::default());
        let assessment = self.models.assess(&letter.message, now);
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
        self.untaught.push_back(letter);
        Some(outcome)
    }

    /// The letter behind the outcome that `step` has just returned.
    pub fn newest(&self) -> Option<&Letter> {
        self.untaught.back()
    }

    /// Teaches the labels that are still held back, and returns the final models.
    pub fn finish(mut self) -> Models {
        self.teach_due(Timestamp::MAX);
        self.models
    }

    fn teach_due(&mut self, now: Timestamp) {
        let delay = self.lesson_delay;
        while let Some(mut letter) =
            self.untaught.pop_front_if(|letter| letter.message.arrived.saturating_add(delay) <= now)
        {
            let folder = &self.folders[letter.folder];
            let lesson = match folder.role {
                Role::Junk => Lesson::spam(Strength::Ordinary),

                Role::Filed => {
                    let id = FolderId(letter.folder as u32 + 1);
                    if !std::mem::replace(&mut self.introduced[letter.folder], true) {
                        self.models.name_folder(id, &folder.name);
                    }
                    Lesson::filed(id, Strength::Ordinary)
                }
                _ => Lesson::filed(FolderId::INBOX, Strength::Ordinary),
            };
            self.models.people().excuse(&mut letter.message, lesson);
            self.models.teach(
                &letter.message,
                Lesson::default(),
                lesson,
                letter.message.arrived.saturating_add(delay),
            );
            self.models.maintain();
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
