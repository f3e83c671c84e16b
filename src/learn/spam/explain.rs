//! The filter's reasons and its standing.

use serde::{Deserialize, Serialize};

use super::label::Trust;
use super::rules::{self, Finding, Findings};
use super::thresholds::NEEDED;
use super::votes::{self, Voter};
use super::{SpamEstimate, SpamFilter, features};
use crate::message::Message;
use crate::people::{Acquaintance, People};

/// A stall shows in this many of the latest scores of likely spam, and needs a tenth as many.
const LATEST: usize = 100;
const TELLING_WORDS: usize = 6;
const TELLING_EVIDENCE: f32 = 1.0;

/// Weights are above 0 for spam. Notes store these by position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SpamEvidence {
    /// Format 1 stored sentences.
    Quoted(String),
    /// The message's log-odds, and those at which junking starts.
    Score {
        log_odds: f32,
        threshold: Option<f32>,
    },
    Protected(Acquaintance),
    Votes(Vec<(Voter, f32)>),
    Finding(Finding, f32),
    Phrase(String, f32),
    Words {
        spam: bool,
        words: Vec<String>,
    },
    Blocked,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SpamStanding {
    /// Lessons about good mail and about spam, and how many of each it needs.
    pub lessons: [u64; 2],
    pub needed: [u64; 2],
    pub threshold: Option<f32>,
    pub move_to_junk: bool,
    /// The share of spam that seems to be left lying as good mail.
    pub left: f32,
}

/// Why most of the mail that scores as spam is not junked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stall {
    /// The owner rescued or filed this many messages that scored as spam.
    Mistakes(usize),
    /// More such mail is left as good than can be taken for untidiness.
    LeftAsGood,
}

impl SpamFilter {
    pub fn explain(
        &self,
        people: &People,
        message: &Message,
        estimate: &SpamEstimate,
    ) -> Vec<SpamEvidence> {
        let (known, opinion) = (people.acquaintance(message), &estimate.opinion);
        let (log_odds, threshold) = (estimate.log_odds as f32, self.junk_threshold());
        let mut all = vec![SpamEvidence::Score { log_odds, threshold }];

        all.extend((known != Acquaintance::Stranger).then_some(SpamEvidence::Protected(known)));
        let seats = votes::filled(&self.panel.members, opinion.stage);
        all.push(SpamEvidence::Votes(
            seats.map(|it| (it.voter, opinion.votes[it.voter])).collect(),
        ));
        let findings = self.panel.voters.rules.evidence(Findings::of(message, known));
        all.extend(findings.map(|(finding, weight)| SpamEvidence::Finding(finding, weight)));
        let phrases = rules::phrases(message, &self.settings).into_iter();
        all.extend(phrases.map(|(phrase, weight)| SpamEvidence::Phrase(phrase.into(), weight)));
        all.extend([true, false].into_iter().filter_map(|spam| self.telling_words(message, spam)));
        all
    }

    pub fn standing(&self) -> SpamStanding {
        let experience = &self.panel.experience;
        SpamStanding {
            lessons: self.thresholds.judged,
            needed: NEEDED,
            threshold: self.junk_threshold(),
            move_to_junk: self.settings.move_to_junk,
            left: if experience.is_untidy() { experience.spam_left() } else { 0.0 },
        }
    }

    pub fn stall(&self) -> Option<Stall> {
        let threshold = self.junk_threshold().filter(|_| self.settings.move_to_junk)?;
        let floor = self.thresholds.floor();
        let likely: Vec<_> =
            self.history.scores().rev().filter(|&it| it > floor).take(LATEST).collect();
        let junked = likely.iter().filter(|&&it| it > threshold).count();
        let alarms = self.thresholds.false_alarms.iter();
        let mistakes = alarms
            .filter(|it| it.trust != Trust::Doubtful && it.log_odds > threshold - 1.0)
            .count();
        (likely.len() >= LATEST / 10 && 3 * junked < likely.len()).then_some(if mistakes > 0 {
            Stall::Mistakes(mistakes)
        } else {
            Stall::LeftAsGood
        })
    }

    fn telling_words(&self, message: &Message, spam: bool) -> Option<SpamEvidence> {
        let [_, content] = &self.panel.voters.bayes;
        let mut words: Vec<_> = features::words(message)
            .map(|(token, word)| {
                (super::sign(spam) * content.evidence(token).unwrap_or(0.0), word.text)
            })
            .filter(|&(evidence, _)| evidence > TELLING_EVIDENCE)
            .collect();
        words.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        let mut told = Vec::new();
        for (_, word) in words {
            if told.len() < TELLING_WORDS && !told.contains(&word) {
                told.push(word);
            }
        }
        let words: Vec<_> = told.into_iter().map(str::to_owned).collect();
        (!words.is_empty()).then_some(SpamEvidence::Words { spam, words })
    }
}
