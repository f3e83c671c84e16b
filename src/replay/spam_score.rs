//! How well a replay told spam from good mail.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::role::Role;

/// A score, and whether the thing scored belongs to the class that should score high.
pub type Scored = (f64, bool);

#[derive(Default)]
pub struct SpamScore {
    scores: Vec<Scored>,
    good_junked: usize,
    spam_caught: usize,
}

/// Rates are in percent. Precision, recall and F1 are those of junking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpamSummary {
    pub good: usize,
    pub spam: usize,
    pub good_junked: usize,
    pub spam_caught: usize,
    /// hm%: good mail junked.
    pub ham_misfiled: f64,
    /// sm%: spam not junked.
    pub spam_missed: f64,
    /// The area above the ROC curve. It needs good mail too.
    pub one_minus_roca: Option<f64>,
    /// It needs something junked.
    pub precision: Option<f64>,
    pub recall: f64,
    pub f1: f64,
    /// Precision at the threshold where it equals recall.
    pub break_even: f64,
}

impl SpamScore {
    pub fn record(&mut self, outcome: &Outcome) {
        let estimate = &outcome.assessment.spam;
        self.add(estimate.log_odds, outcome.folder.role == Role::Junk, estimate.confident);
    }

    /// Records one verdict of any filter.
    pub fn add(&mut self, score: f64, spam: bool, junked: bool) {
        self.scores.push((score, spam));
        self.good_junked += usize::from(junked && !spam);
        self.spam_caught += usize::from(junked && spam);
    }

    pub fn scores(&self) -> &[Scored] {
        &self.scores
    }

    /// Nothing when there was no spam.
    pub fn summary(&self) -> Option<SpamSummary> {
        let Self { good_junked, spam_caught, .. } = *self;
        let spam = self.scores.iter().filter(|&&(_, spam)| spam).count();
        let good = self.scores.len() - spam;
        let percent =
            |part: usize, whole: usize| (whole > 0).then(|| 100.0 * part as f64 / whole as f64);
        Some(SpamSummary {
            good,
            spam,
            good_junked,
            spam_caught,
            ham_misfiled: percent(good_junked, good).unwrap_or(0.0),
            spam_missed: percent(spam - spam_caught, spam)?,
            one_minus_roca: rank_auc(&self.scores).map(|area| 100.0 * (1.0 - area)),
            precision: percent(spam_caught, spam_caught + good_junked),
            recall: percent(spam_caught, spam)?,
            f1: percent(2 * spam_caught, spam + spam_caught + good_junked)?,
            break_even: 100.0 * positives_among_top(&self.scores, spam) / spam as f64,
        })
    }
}

/// How many negatives and positives reach each distinct score, from none to all of them.
pub fn roc_points(scores: &[Scored]) -> Vec<(usize, usize)> {
    let mut ranked = scores.to_vec();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut points = vec![(0, 0)];
    let (mut negatives, mut positives) = (0, 0);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let found = tied.iter().filter(|&&(_, positive)| positive).count();
        positives += found;
        negatives += tied.len() - found;
        points.push((negatives, positives));
    }
    points
}

/// The chance that a positive outscores a negative, ties counting half. It needs one of each.
pub fn rank_auc(scores: &[Scored]) -> Option<f64> {
    let points = roc_points(scores);
    let &(negatives, positives) = points.last()?;
    let doubled: usize =
        points.windows(2).map(|step| (step[1].0 - step[0].0) * (step[0].1 + step[1].1)).sum();
    (negatives > 0 && positives > 0).then(|| doubled as f64 / (2 * negatives * positives) as f64)
}

/// A tie across the cut counts in proportion.
fn positives_among_top(scores: &[Scored], top: usize) -> f64 {
    let size = |(negatives, positives): (usize, usize)| negatives + positives;
    let points = roc_points(scores);
    points.windows(2).find(|step| size(step[1]) >= top).map_or(0.0, |step| {
        let share = (top - size(step[0])) as f64 / (size(step[1]) - size(step[0])) as f64;
        step[0].1 as f64 + share * (step[1].1 - step[0].1) as f64
    })
}
