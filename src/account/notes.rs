//! Why each recent message was moved or left, written down when it was judged.

use serde::{Deserialize, Serialize};

use crate::message::Identity;
use crate::store::{Batch, Result, Space, Store};
use crate::time::Timestamp;

const KEPT_NOTES: u64 = 3000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Note {
    pub message: Identity,
    pub message_id: Option<String>,
    pub arrived: Timestamp,
    pub from: String,
    pub subject: String,
    pub reason: String,
    pub guess: String,
    pub confidence: f64,
    pub threshold: f64,
    pub runner_up: Option<(String, f64)>,
    pub clause: Option<String>,
    pub filing_evidence: Vec<String>,
    /// Log-odds.
    pub spam: f64,
    pub spam_evidence: Vec<String>,
    /// Log-odds.
    pub priority: f64,
    pub priority_evidence: Vec<String>,
}

pub struct Notes {
    next: u64,
    unsaved: Vec<Note>,
}

impl Notes {
    pub(super) fn load(store: &Store) -> Result<Self> {
        let last = store.scan(Space::Note).next_back().transpose()?;
        Ok(Self { next: last.map_or(0, |((number, _), _)| number + 1), unsaved: Vec::new() })
    }

    pub(super) fn add(&mut self, note: Note) {
        self.unsaved.push(note);
    }

    pub fn newest_first(store: &Store) -> impl Iterator<Item = Result<Note>> + use<> {
        store.load(Space::Note).rev().map(|item| item.map(|(_, note)| note))
    }

    pub(super) fn save(&mut self, batch: &mut Batch) -> Result<()> {
        for note in self.unsaved.drain(..) {
            batch.put(Space::Note, (self.next, 0), &note)?;
            if let Some(expired) = self.next.checked_sub(KEPT_NOTES) {
                batch.remove(Space::Note, (expired, 0));
            }
            self.next += 1;
        }
        Ok(())
    }
}
