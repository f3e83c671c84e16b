//! How well a replay ranked the mail that was answered.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::spam_score::rank_auc;
use super::{Letter, Outcome};
use crate::message::Message;
use crate::role::Role;

#[derive(Default)]
pub struct PriorityScore {
    /// Each received message's score and thread key.
    scored: Vec<(f64, Option<u64>)>,
    /// The thread keys that Sent mail names as its direct parent.
    answered: HashSet<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PrioritySummary {
    pub received: usize,
    pub answered: usize,
    /// The area under the ROC curve for "will be answered".
    pub auc: f64,
    /// The share of the answered mail that is among the highest-scoring fifth of all mail.
    pub top_fifth: f64,
}

impl PriorityScore {
    /// `outcome` is what the replay returned for `letter`: nothing for the owner's own mail.
    pub fn record(&mut self, letter: &Letter, outcome: Option<&Outcome>) {
        match outcome {
            None => self.sent(&letter.message),
            Some(outcome) if outcome.folder.role == Role::Junk => {}
            Some(outcome) => self.received(&letter.message, outcome.assessment.priority.log_odds),
        }
    }

    pub fn sent(&mut self, message: &Message) {
        self.answered.extend(message.ancestors.first());
    }

    pub fn received(&mut self, message: &Message, log_odds: f64) {
        self.scored.push((log_odds, message.thread_key()));
    }

    /// Nothing unless some mail was answered and some was not.
    pub fn summary(&self) -> Option<PrioritySummary> {
        let was_answered = |key: Option<u64>| key.is_some_and(|key| self.answered.contains(&key));
        let mut ranked: Vec<_> =
            self.scored.iter().map(|&(score, key)| (score, was_answered(key))).collect();
        let auc = rank_auc(&ranked)?;
        // Among equals the unanswered come first, so that ties earn nothing.
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let answered_in = |part: &[(f64, bool)]| part.iter().filter(|entry| entry.1).count();
        let answered = answered_in(&ranked);
        let top_fifth = answered_in(&ranked[..ranked.len() / 5]) as f64 / answered as f64;
        Some(PrioritySummary { received: ranked.len(), answered, auc, top_fifth })
    }
}
