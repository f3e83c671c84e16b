//! The latest so many values of one sort. They stay on disk, and so cost no memory.

use serde::Serialize;

use crate::store::{Batch, Result, Space, Store, Stored};

pub struct Recent<T> {
    space: Space,
    kept: u64,
    saved: u64,
    unsaved: Vec<T>,
}

impl<T: Clone + Serialize + Stored> Recent<T> {
    pub fn load(store: &Store, space: Space, kept: u64) -> Result<Self> {
        let last = store.scan(space).next_back().transpose()?;
        let saved = last.map_or(0, |((number, _), _)| number + 1);
        Ok(Self { space, kept, saved, unsaved: Vec::new() })
    }

    /// The number that the next value gets.
    pub fn next_number(&self) -> u64 {
        self.saved + self.unsaved.len() as u64
    }

    pub fn add(&mut self, value: T) {
        self.unsaved.push(value);
    }

    /// Each with its number.
    pub fn newest_first(&self, store: &Store) -> impl Iterator<Item = Result<(u64, T)>> + use<T> {
        let unsaved: Vec<_> = (self.saved..).zip(self.unsaved.iter().cloned()).map(Ok).collect();
        let saved = store.load(self.space).map(|row| row.map(|((number, _), it)| (number, it)));
        saved.chain(unsaved).rev()
    }

    pub fn save(&mut self, batch: &mut Batch) -> Result<()> {
        for value in self.unsaved.drain(..) {
            batch.put(self.space, (self.saved, 0), &value)?;
            if let Some(expired) = self.saved.checked_sub(self.kept) {
                batch.remove(self.space, (expired, 0));
            }
            self.saved += 1;
        }
        Ok(())
    }
}
