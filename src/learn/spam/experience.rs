//! What the lessons so far have been like, and so how far to trust the members and the next lesson.

use serde::{Deserialize, Serialize};

use super::bayes::ORDINARY_FORCE;
use super::counts::ByClass;
use super::label::{Label, Trust};
use super::voters::Dose;
use crate::learn::math::sigmoid;
use crate::lesson::Strength;

/// Maturity is `(n + FIRST) / (n + SETTLED)` after `n` lessons of the rarer class.
const FIRST: f32 = 9.0;
const SETTLED: f32 = 40.0;
const MATURE: f32 = 0.55;
const BASE_RATE_WEIGHT: f32 = 0.25;
/// Text coverage follows about this many lessons of each class.
const COVERAGE_SPAN: u32 = 50;
/// A lesson against these log-odds is counted as a slip.
const SLIP: f32 = 2.5;
/// A panel that has learned the wrong lessons too is less sure of anything.
const SLIP_IN_HINDSIGHT: f32 = 1.5;
/// The rate of slips follows about this many sure opinions.
const SLIP_SPAN: f32 = 300.0;
/// Up to this rate, slips are taken for the filter's own errors.
const OWN_SLIPS: f32 = 0.005;
/// Past this rate, slips are taken for a filter that cannot tell the classes apart.
const MAX_SLIPS: f32 = 0.35;
/// The filter's own errors thin out as the score rises, and spam that was left does not. So only scores
/// above this share of the typical one show how much is left.
const TELLING: f32 = 0.8;
/// A young record's rate counts as resting on this many opinions.
const MIN_SLIP_SPAN: f32 = 20.0;
/// The rate of slips is taken times this. One that is too low keeps all scores down, and good mail that
/// is learned as spam does the greater harm.
const DOUBT: ByClass<f32> = [1.2, 4.0];
const WEAK_TRUST: f32 = 0.5;
/// How many times over naive Bayes counts a message that the filter misjudged.
const EXTRA_FORCE: f32 = 8.0;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Experience {
    pub taught: ByClass<u32>,
    /// The share of recent lessons that came without running text.
    pub textless: ByClass<f32>,
    /// By the class taught, the share of recent sure opinions of the other class that it contradicted.
    pub slips: ByClass<f32>,
    /// The mean of recent sure opinions of spam.
    pub typical_spam: f32,
}

impl Experience {
    /// `margin` is the log-odds that the panel gave the class now taught.
    pub fn note(&mut self, label: Label, margin: f32, has_text: bool) {
        let spam = label.verdict.spam;
        let class = usize::from(spam);
        self.taught[class] = self.taught[class].saturating_add(1);
        let span = self.taught[class].min(COVERAGE_SPAN) as f32;
        self.textless[class] += (f32::from(!has_text) - self.textless[class]) / span;
        // Until both classes are known, a contradiction is the panel's own error.
        if margin.abs() > SLIP && self.maturity() > MATURE && !label.corrects(margin) {
            let class = usize::from(spam == (margin < 0.0));
            let span = (self.taught[1 - class] as f32 / 2.0).clamp(MIN_SLIP_SPAN, SLIP_SPAN);
            if class == 0 {
                self.typical_spam += (margin.abs() - self.typical_spam) / MIN_SLIP_SPAN;
            }
            if class == 1 || margin.abs() > TELLING * self.typical_spam {
                self.slips[class] += (f32::from(margin < 0.0) - self.slips[class]) / span;
            }
        }
    }

    /// From lessons and the log-odds that each got from a panel that had not been taught it.
    pub fn in_hindsight(lessons: impl Iterator<Item = (Label, f32)>) -> Self {
        let (mut sure, mut slips) = ([MIN_SLIP_SPAN; 2], [0.0; 2]);
        for (label, log_odds) in lessons.filter(|(_, log_odds)| log_odds.abs() > SLIP_IN_HINDSIGHT)
        {
            if label.corrects(super::sign(label.verdict.spam) * log_odds) {
                continue;
            }
            let class = usize::from(log_odds < 0.0);
            sure[class] += 1.0;
            slips[class] += f32::from(label.verdict.spam == (log_odds < 0.0));
        }
        Self { slips: [0, 1].map(|class| slips[class] / sure[class]), ..Self::default() }
    }

    pub fn adopt_slips(&mut self, other: &Self) {
        self.slips = other.slips;
    }

    /// Slips are too common to be the filter's own errors.
    pub fn is_untidy(&self) -> bool {
        self.slips.iter().any(|&slips| slips > 2.0 * OWN_SLIPS)
    }

    /// The share of spam that seems to be taught as good mail.
    pub fn spam_left(&self) -> f32 {
        self.slips[0]
    }

    pub fn retract(&mut self, spam: bool) {
        self.taught[usize::from(spam)] = self.taught[usize::from(spam)].saturating_sub(1);
    }

    /// Rises towards 1 as the rarer class becomes known.
    pub fn maturity(&self) -> f32 {
        let rarer = self.taught[0].min(self.taught[1]) as f32;
        (rarer + FIRST) / (rarer + SETTLED)
    }

    /// Members that barely know one class are sure of too much, so the base rate speaks with them.
    pub fn tempered(&self, log_odds: f32) -> f32 {
        let [good, spam] = self.taught.map(|taught| taught as f32 + 1.0);
        let maturity = self.maturity();
        maturity * log_odds + (1.0 - maturity) * BASE_RATE_WEIGHT * (spam / good).ln()
    }

    /// How much the members that read running text may count. Shown the text of one class only,
    /// they take all text for that class.
    pub fn text_coverage(&self) -> f32 {
        1.0 - self.textless[0].max(self.textless[1])
    }

    /// The chance that a lesson is right. Where slips are common, such as spam left lying in INBOX,
    /// a lesson against a sure panel is doubted, unless the owner gave it on purpose.
    pub fn plausibility(&self, spam: bool, trust: Trust, margin: f32) -> f32 {
        let slips = (self.slips[usize::from(spam)].min(MAX_SLIPS) - OWN_SLIPS) * trust.doubt();
        if slips > 0.0 {
            sigmoid(margin - (DOUBT[usize::from(spam)] * slips / (1.0 - slips)).ln())
        } else {
            1.0
        }
    }

    pub fn dose(&self, Label { verdict, trust }: Label, margin: f32) -> Dose {
        let plausible = self.plausibility(verdict.spam, trust, margin);
        let (trust, emphasis) = match verdict.strength {
            Strength::Weak => (WEAK_TRUST * plausible, 1.0),
            Strength::Ordinary => (plausible, 1.0),
            Strength::Strong => (plausible, 2.0),
        };
        let feedback = if margin < 0.0 { 1.0 + (EXTRA_FORCE - 1.0) * trust } else { 1.0 };

        let force = (f32::from(ORDINARY_FORCE) * trust * emphasis * feedback).round() as i16;
        Dose { spam: verdict.spam, trust, force }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lesson::Verdict;

    #[test]
    fn lessons_are_doubted_only_where_slips_are_common_and_never_the_owners_own() {
        let label =
            |spam, trust| Label { verdict: Verdict { spam, strength: Strength::Ordinary }, trust };
        let trust =
            |experience: &Experience, trust| experience.dose(label(false, trust), -8.0).trust;
        let mut experience = Experience::default();
        (0..400).for_each(|n| experience.note(label(n % 2 == 0, Trust::Doubtful), 8.0, true));
        assert_eq!(trust(&experience, Trust::Doubtful), 1.0);
        (0..10).for_each(|_| experience.note(label(false, Trust::Full), -8.0, true));
        assert!(!experience.is_untidy());
        (0..10).for_each(|_| experience.note(label(false, Trust::Doubtful), -8.0, true));
        assert!(trust(&experience, Trust::Doubtful) < 0.05);
        assert_eq!(trust(&experience, Trust::Full), 1.0);
    }
}
