//! What is remembered of recent mail for the owner to look up. No learner reads it.

use super::Note;
use super::recent::Recent;
use crate::policy::{Letter, Mailing};
use crate::store::{Batch, Result, Space, Store};
use crate::time::Timestamp;

pub(super) struct Diary {
    notes: Recent<Note>,
    letters: Recent<Letter>,
    mailings: Recent<Mailing>,
    /// Each sender, and when; 0 takes that back.
    unsubscribed: Recent<(String, Timestamp)>,
}

impl Diary {
    /// Each keeps a month or more of a busy account.
    pub fn load(store: &Store) -> Result<Self> {
        Ok(Self {
            notes: Recent::load(store, Space::Note, 3000)?,
            letters: Recent::load(store, Space::Letter, 3000)?,
            mailings: Recent::load(store, Space::Mailing, 10_000)?,
            unsubscribed: Recent::load(store, Space::Unsubscribed, 1000)?,
        })
    }

    pub fn save(&mut self, batch: &mut Batch) -> Result<()> {
        self.notes.save(batch)?;
        self.letters.save(batch)?;
        self.mailings.save(batch)?;
        self.unsubscribed.save(batch)
    }

    pub fn add_note(&mut self, note: Note) {
        self.notes.add(note);
    }

    pub fn add_letter(&mut self, letter: Letter) {
        self.letters.add(letter);
    }

    pub fn add_mailing(&mut self, mailing: Mailing) {
        self.mailings.add(mailing);
    }

    pub fn add_unsubscription(&mut self, sender: &str, now: Timestamp) {
        self.unsubscribed.add((sender.to_owned(), now));
    }

    /// The number that the next letter gets.
    pub fn next_letter(&self) -> u64 {
        self.letters.next_number()
    }

    /// Like the others, the newest first.
    pub fn notes(&self, store: &Store) -> impl Iterator<Item = Result<Note>> + use<> {
        self.notes.newest_first(store).map(|row| Ok(row?.1))
    }

    pub fn letters(&self, store: &Store) -> impl Iterator<Item = Result<(u64, Letter)>> + use<> {
        self.letters.newest_first(store)
    }

    pub fn mailings(&self, store: &Store) -> Result<Vec<Mailing>> {
        self.mailings.newest_first(store).map(|row| Ok(row?.1)).collect()
    }

    pub fn unsubscriptions(&self, store: &Store) -> Result<Vec<(String, Timestamp)>> {
        self.unsubscribed.newest_first(store).map(|row| Ok(row?.1)).collect()
    }
}
