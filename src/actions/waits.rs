//! Held mail, and the durable timers on which it is filed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::message::Identity;
use crate::store::{Batch, Result, Space, Store};
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    pub message: Identity,
    /// When it was first seen to be read.
    pub read_at: Option<Timestamp>,
    /// It asks the owner something, and a reply would name it by this key.
    pub question: Option<u64>,
}

impl Wait {
    pub fn due(&self, delay: i64) -> Option<Timestamp> {
        Some(self.read_at.filter(|_| self.question.is_none())? + delay)
    }
}

/// By the number of the record that says why.
pub struct Waits {
    all: BTreeMap<u32, Wait>,
    changed: BTreeSet<u32>,
}

impl Waits {
    pub(super) fn load(store: &Store) -> Result<Self> {
        let all = store.load(Space::Wait).map(|row| row.map(|((id, _), wait)| (id as u32, wait)));
        Ok(Self { all: all.collect::<Result<_>>()?, changed: BTreeSet::new() })
    }

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u32, Wait)> + ExactSizeIterator {
        self.all.iter().map(|(&id, &wait)| (id, wait))
    }

    pub fn get(&self, id: u32) -> Option<Wait> {
        self.all.get(&id).copied()
    }

    pub(super) fn set(&mut self, id: u32, wait: Wait) {
        if self.all.insert(id, wait) != Some(wait) {
            self.changed.insert(id);
        }
    }

    pub(super) fn remove(&mut self, id: u32) -> Option<Wait> {
        self.changed.insert(id);
        self.all.remove(&id)
    }

    pub(super) fn save(&mut self, batch: &mut Batch) -> Result<()> {
        for id in std::mem::take(&mut self.changed) {
            batch.put_or_remove(Space::Wait, (id.into(), 0), self.all.get(&id))?;
        }
        Ok(())
    }
}
