//! Naive Bayes with cumulative feedback (Zhang and Zhang 2008).

use serde::{Deserialize, Serialize};

use super::counts::{ByClass, Counts};
use crate::learn::math::sum_of_logs;

/// The count that an ordinary lesson adds.
pub(super) const ORDINARY_FORCE: i16 = 2;
/// How much made-up evidence says that a token is neutral.
const SMOOTHING: f32 = 0.2;
const CLASS_SMOOTHING: f32 = 200.0;
const NOVELTY_SMOOTHING: f32 = 0.02;
/// Novelty follows about this many lessons of each class.
const NOVELTY_SPAN: f32 = 33.0;
/// Unseen tokens come in crowds, so each says less than its rate suggests.
const NOVELTY_WEIGHT: f32 = 0.5;
/// Short messages count as having this many neutral tokens more.
const NEUTRAL_TOKENS: f32 = 5.0;
const VOTE_SCALE: f32 = 1.7;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Bayes {
    counts: Counts,
    /// The share of tokens in recent lessons that had not been seen before.
    novelty: ByClass<f32>,
}

impl Bayes {
    /// Tokens are far from independent, so their mean says more than their sum.
    pub fn vote(&self, tokens: &[u32]) -> f32 {
        let [good, spam] = self.novelty.map(|share| share + NOVELTY_SMOOTHING);
        let unseen = NOVELTY_WEIGHT * (spam / good).ln();
        let (counts, ratio) = (self.counts.get_all(tokens), self.ratio());
        let novel = counts.iter().filter(|&&counts| counts == [0, 0]).count();
        let sum = sum_of_logs(counts.into_iter().map(ratio)) + novel as f32 * unseen;
        (VOTE_SCALE * sum / (tokens.len() as f32 + NEUTRAL_TOKENS)).asinh()
    }

    /// The log of how much likelier a known token is in spam.
    pub fn evidence(&self, token: u32) -> Option<f32> {
        let counts = self.counts.get(token);
        (counts != [0, 0]).then(|| self.ratio()(counts).ln())
    }

    /// How much likelier a token with some counts is in spam. It is 1 for one without any.
    fn ratio(&self) -> impl Fn(ByClass<u16>) -> f32 {
        let totals = self.counts.totals().map(|total| total + CLASS_SMOOTHING);
        let (neutral, shares) = (SMOOTHING / (totals[0] + totals[1]), totals.map(f32::recip));
        move |[good, spam]| {
            (f32::from(spam) * shares[1] + neutral) / (f32::from(good) * shares[0] + neutral)
        }
    }

    /// A negative `force` takes a lesson back.
    pub fn learn(&mut self, tokens: &[u32], spam: bool, force: i16) {
        let new = self.counts.learn(tokens, spam, force, ORDINARY_FORCE.unsigned_abs());
        if force > 0 {
            let novelty = &mut self.novelty[usize::from(spam)];
            *novelty += (new as f32 / (tokens.len() as f32 + 1.0) - *novelty) / NOVELTY_SPAN;
        }
    }
}
