//! The account's recent predictions, and how they turned out.
//!
//! Owners report some outcomes much sooner than others: a wrong move and a missed one are dragged
//! at once, while a right move and a right restraint may never be confirmed. So a prediction that
//! the owner has let stand for days counts as what was done about it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::features::Key;
use super::folders::FolderIndex;
use super::gate::Inputs;
use crate::message::Identity;
use crate::time::{DAY, Timestamp};

const REMEMBERED: usize = 1000;
/// The right guesses that a ground is credited with before it has any.
const TRUST: f32 = 40.0;
const GRACE: i64 = 4 * DAY;
/// What a prediction that was merely let stand counts for.
const UNCHALLENGED_WEIGHT: f32 = 0.7;

/// What a guess rested on.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ground {
    Gate,
    RulesGate,
    /// Where all mail from its sender or list goes.
    Habit,
    /// The owner's order, or a guess that no confidence could have moved.
    Fixed,
    /// Where all mail of its kind goes.
    Kind,
    /// Where the like of it from its source is.
    Precedent,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Open,
    Unchallenged,
    Right,
    Wrong,
    /// It was sure enough to act on, but no move has been made, so that silence proves nothing.
    Withheld,
}

/// A guess of a folder other than INBOX.
#[derive(Clone, Serialize, Deserialize)]
pub struct Prediction {
    pub id: Identity,
    pub at: Timestamp,
    pub source: Option<Key>,
    pub place: FolderIndex,
    pub ground: Ground,
    pub inputs: Inputs,
    pub confidence: f32,
    pub moved: bool,
    pub outcome: Outcome,
}

impl Prediction {
    pub fn ordered(id: Identity, place: FolderIndex, at: Timestamp) -> Self {
        let (ground, inputs, outcome) = (Ground::Fixed, Inputs::default(), Outcome::Open);
        Self { id, at, source: None, place, ground, inputs, confidence: 1.0, moved: true, outcome }
    }

    /// Whether it was right, and how much that counts.
    pub fn verdict(&self) -> Option<(bool, f32)> {
        match self.outcome {
            Outcome::Open | Outcome::Withheld => None,
            Outcome::Unchallenged => Some((self.moved, UNCHALLENGED_WEIGHT)),
            known => Some((known == Outcome::Right, 1.0)),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Predictions(VecDeque<Prediction>);

impl Predictions {
    pub fn add(&mut self, prediction: Prediction) {
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back(prediction);
    }

    pub fn find(&mut self, id: Identity) -> Option<&mut Prediction> {
        self.0.iter_mut().rev().find(|prediction| prediction.id == id)
    }

    pub fn forget(&mut self, unwanted: impl Fn(&Prediction) -> bool) {
        self.0.retain(|prediction| !unwanted(prediction));
    }

    /// Closes and returns the predictions that the owner, who is about at `now`, has let stand.
    /// What was left in INBOX shows something only if they are `filing`.
    pub fn close_unchallenged(&mut self, now: Timestamp, filing: bool) -> Vec<Prediction> {
        let old = self.0.iter_mut().take_while(|one| one.at.saturating_add(GRACE) < now);
        let close = |prediction: &mut Prediction| {
            prediction.outcome = Outcome::Unchallenged;
            prediction.clone()
        };
        old.filter(|prediction| prediction.outcome == Outcome::Open && (filing || prediction.moved))
            .map(close)
            .collect()
    }

    /// How often guesses on this ground were right, starting from trust.
    pub fn precision(&self, ground: Ground) -> f32 {
        let verdicts = self.on(ground).filter_map(Prediction::verdict);
        let (right, all) = verdicts.fold((TRUST, TRUST), |(right, all), (was_right, weight)| {
            (right + weight * f32::from(was_right), all + weight)
        });
        right / all
    }

    pub fn on(&self, ground: Ground) -> impl Iterator<Item = &Prediction> {
        self.0.iter().filter(move |prediction| prediction.ground == ground)
    }
}
