//! The true folders, held back until they are due as lessons.

use std::collections::VecDeque;

use super::{Letter, StoredFolder};
use crate::lesson::{FolderId, Lesson, Strength};
use crate::role::Role;
use crate::time::Timestamp;

pub struct Labels<'a> {
    folders: &'a [StoredFolder],
    delay: i64,
    untaught: VecDeque<Letter>,
}

impl<'a> Labels<'a> {
    pub fn new(folders: &'a [StoredFolder], delay: i64) -> Self {
        Self { folders, delay, untaught: VecDeque::new() }
    }

    pub fn hold_back(&mut self, letter: Letter) {
        self.untaught.push_back(letter);
    }

    pub fn newest(&self) -> Option<&Letter> {
        self.untaught.back()
    }

    /// The next lesson that is due by `now`, and when it fell due.
    pub fn due(&mut self, now: Timestamp) -> Option<(Letter, Lesson, Timestamp)> {
        let delay = self.delay;
        let due_at = |letter: &Letter| letter.message.arrived.saturating_add(delay);
        let letter = self.untaught.pop_front_if(|letter| due_at(letter) <= now)?;
        let lesson = match self.folders[letter.folder].role {
            Role::Junk => Lesson::spam(Strength::Ordinary),
            Role::Filed => Lesson::filed(FolderId(letter.folder as u32 + 1), Strength::Ordinary),
            _ => Lesson::filed(FolderId::INBOX, Strength::Ordinary),
        };

        let at = due_at(&letter);
        Some((letter, lesson, at))
    }
}
