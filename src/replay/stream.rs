//! The replay loop, fed one message at a time in arrival order.

use super::labels::Labels;
use super::{Letter, StoredFolder};
use crate::flags::Flags;
use crate::learn::filing::RuleEdit;
use crate::learn::{Assessment, Models, Settings};
use crate::lesson::{FolderId, Lesson};
use crate::message::Message;
use crate::policy::{Destinations, Hold, Occasion, Route, role_by_character, route};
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
    /// It would go by the owner's own clause.
    pub is_ordered: bool,
    pub assessment: Assessment,
}

/// Scores and routes new mail as the daemon would, on an account whose folders all take mail.
pub fn receive(models: &mut Models, message: &Message, now: Timestamp) -> (Assessment, Route) {
    let facts = models.assess(message, now);
    let route = route_on_any_account(models, message, &facts, Occasion::Arrival(Flags::empty()));
    if let Some(folder) = route.destination() {
        models.note_moved(message.id, folder, now);
    }
    (facts, route)
}

pub fn route_on_any_account(
    models: &Models,
    message: &Message,
    facts: &Assessment,
    occasion: Occasion,
) -> Route {
    let destinations = Destinations {
        junk: Some(JUNK),
        later: None,
        screen: None,
        mute: None,
        filing_role: &|folder| Some(role_by_character(models.filer().character(folder))),
        can_move: true,
    };
    route(facts, &models.orders(message), &occasion, &destinations)
}

pub struct Replayer<'a> {
    pub models: Models,
    folders: &'a [StoredFolder],
    /// A folder is named to the learners only with its first lesson, so they cannot foresee it.
    introduced: Vec<bool>,
    labels: Labels<'a>,
}

impl<'a> Replayer<'a> {
    pub fn new(folders: &'a [StoredFolder], settings: &Settings, lesson_delay: i64) -> Self {
        let mut models = Models::default();
        models.configure(settings);
        Self {
            models,
            folders,
            introduced: vec![false; folders.len()],
            labels: Labels::new(folders, lesson_delay),
        }
    }

    /// Gives the folder of this name one of the owner's clauses.
    pub fn order(&mut self, name: &str, edit: &RuleEdit) {
        let Some(at) = self.folders.iter().position(|it| it.name == name) else { return };
        let id = if self.folders[at].role == Role::Inbox {
            FolderId::INBOX
        } else {
            FolderId(at as u32 + 1)
        };
        self.introduced[at] = true;
        self.models.name_folder(id, name);
        self.models.edit(id, edit);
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
        self.models.prepare(&mut letter.message, Lesson::default());
        let (assessment, decision) = receive(&mut self.models, &letter.message, now);
        let outcome = Outcome {
            hold: decision.hold(),
            is_ordered: decision.allowed_move().is_some_and(|it| it.pinned),
            folder,
            index: letter.index,
            guess: self.name(assessment.filing.likeliest),
            moved_to: decision.destination().map(|id| self.name(id)),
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
        while let Some((mut letter, lesson, at)) = self.labels.due(now) {
            let folder = lesson.filing.map(|it| it.folder).filter(|&it| it != FolderId::INBOX);
            if let Some(id) = folder
                && !std::mem::replace(&mut self.introduced[letter.folder], true)
            {
                self.models.name_folder(id, &self.folders[letter.folder].name);
            }
            self.models.people().excuse(&mut letter.message, lesson);
            self.models.teach(&letter.message, Lesson::default(), lesson, at);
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
