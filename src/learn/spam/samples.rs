//! The evolving sample set: it grows at first, and then turns over to follow the spam.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::message::Identity;

const MAX_SAMPLES: usize = 400;
/// A full set takes the messages that were scored with less margin than this.
pub(super) const HARD_MARGIN: f32 = 4.0;
/// It also takes one in so many others, or it would hold nothing typical.
const TYPICAL_EVERY: u64 = 8;
/// How many of the oldest samples are checked for one that no longer fits.
const CHECKED: usize = 8;

#[derive(Serialize, Deserialize)]
pub(super) struct Sample {
    pub id: Identity,
    pub spam: bool,
    /// Sorted, so that no text can be read back.
    pub tokens: Vec<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Samples {
    /// The oldest first.
    pub kept: VecDeque<Sample>,
    /// Counts additions and removals.
    pub changes: u64,
    offered: u64,
    rehearsed: usize,
}

impl Samples {
    /// `margin` is the log-odds that the filter gave the true class.
    pub fn wants(&mut self, margin: f32) -> bool {
        self.offered += 1;
        self.kept.len() < MAX_SAMPLES
            || margin < HARD_MARGIN
            || self.offered.is_multiple_of(TYPICAL_EVERY)
    }

    /// A full set drops from its larger class an old sample that `fits` no more, or else the oldest.
    pub fn add(&mut self, mut sample: Sample, fits: impl Fn(&Sample) -> bool) {
        if self.kept.len() >= MAX_SAMPLES {
            let mostly_spam =
                self.kept.iter().filter(|kept| kept.spam).count() * 2 > self.kept.len();
            let mut old = (0..self.kept.len())
                .filter(|&place| self.kept[place].spam == mostly_spam)
                .take(CHECKED);
            let oldest = old.clone().next();
            if let Some(place) = old.find(|&place| !fits(&self.kept[place])).or(oldest) {
                self.kept.remove(place);
            }
        }
        sample.tokens.sort_unstable();
        self.kept.push_back(sample);
        self.changes += 1;
    }

    /// Returns whether the message was among the samples.
    pub fn remove(&mut self, id: Identity) -> bool {
        let place = self.kept.iter().position(|sample| sample.id == id);
        self.changes += u64::from(place.is_some());
        place.and_then(|place| self.kept.remove(place)).is_some()
    }

    /// Goes round the set, one sample a call.
    pub fn next_to_rehearse(&mut self) -> Option<&Sample> {
        self.rehearsed = (self.rehearsed + 1).checked_rem(self.kept.len())?;
        self.kept.get(self.rehearsed)
    }
}
