//! The true folders, held back until they are due as lessons.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Letter, StoredFolder};
use crate::lesson::{FolderId, Lesson, Strength};
use crate::people::People;
use crate::role::Role;
use crate::time::Timestamp;

pub struct Labels<'a> {
    folders: &'a [StoredFolder],
    delay: i64,
    untaught: VecDeque<Arc<Letter>>,
}

impl<'a> Labels<'a> {
    pub fn new(folders: &'a [StoredFolder], delay: i64) -> Self {
        Self { folders, delay, untaught: VecDeque::new() }
    }

    pub fn hold_back(&mut self, letter: Arc<Letter>) {
        self.untaught.push_back(letter);
    }

    pub fn newest(&self) -> Option<&Letter> {
        self.untaught.back().map(Arc::as_ref)
    }

    /// The next lesson that is due by `now`, and when it fell due.
    pub fn due(
        &mut self,
        people: &People,
        now: Timestamp,
    ) -> Option<(Arc<Letter>, Lesson, Timestamp)> {
        let delay = self.delay;
        let due_at = |letter: &Letter| letter.message.arrived.saturating_add(delay);
        let mut letter = self.untaught.pop_front_if(|letter| due_at(letter) <= now)?;
        let lesson = match self.folders[letter.folder].role {
            Role::Junk => Lesson::spam(Strength::Ordinary),
            Role::Filed => Lesson::filed(FolderId(letter.folder as u32 + 1), Strength::Ordinary),
            _ => Lesson::filed(FolderId::INBOX, Strength::Ordinary),
        };
        excuse(people, &mut letter, lesson);
        let at = due_at(&letter);
        Some((letter, lesson, at))
    }
}

/// Only a letter that may change is copied.
pub fn excuse(people: &People, letter: &mut Arc<Letter>, lesson: Lesson) {
    if letter.message.signals.sender_forged {
        people.excuse(&mut Arc::make_mut(letter).message, lesson);
    }
}
