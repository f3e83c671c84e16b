//! What was said about recent messages and what they taught.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::panel::Receipt;
use crate::message::Identity;

const MAX_ENTRIES: usize = 4096;

#[derive(Serialize, Deserialize)]
pub(super) struct Scored {
    /// The first score that the message was given.
    pub log_odds: f32,
    pub receipt: Option<Receipt>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    /// Apart from the entries, so that a search touches little memory.
    ids: VecDeque<Identity>,
    entries: VecDeque<Scored>,
}

impl History {
    pub fn find(&mut self, id: Identity) -> Option<&mut Scored> {
        self.position(id).map(|at| &mut self.entries[at])
    }

    pub fn score(&self, id: Identity) -> Option<f32> {
        Some(self.entries[self.position(id)?].log_odds)
    }

    fn position(&self, id: Identity) -> Option<usize> {
        self.ids.iter().rposition(|&known| known == id)
    }

    pub fn scores(&self) -> impl DoubleEndedIterator<Item = f32> {
        self.entries.iter().map(|entry| entry.log_odds)
    }

    /// Keeps `log_odds` unless the message was scored before, and returns the score kept.
    pub fn note(&mut self, id: Identity, log_odds: f32) -> f32 {
        if let Some(entry) = self.find(id) {
            return entry.log_odds;
        }
        if self.ids.len() >= MAX_ENTRIES {
            self.ids.pop_front();
            self.entries.pop_front();
        }
        self.ids.push_back(id);
        self.entries.push_back(Scored { log_odds, receipt: None });
        log_odds
    }
}
