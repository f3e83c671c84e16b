//! The filter's reasons and its standing, in words.

use super::contacts::Acquaintance;
use super::rules::{self, Findings};
use super::thresholds::NEEDED;
use super::{SpamEstimate, SpamFilter, features, votes};
use crate::message::Message;

const TELLING_WORDS: usize = 6;
const TELLING_EVIDENCE: f32 = 1.0;

impl SpamFilter {
    /// Each member's vote and the telling evidence, as short sentences.
    pub fn explain(&self, message: &Message, estimate: &SpamEstimate) -> Vec<String> {
        let threshold = match self.thresholds.junk_threshold() {
            Some(threshold) => format!("junking starts at {threshold:+.1}"),
            None => "the record is too short for junking".to_owned(),
        };
        let mut lines = vec![format!("spam log-odds {:+.1}; {threshold}", estimate.log_odds)];
        let known = self.contacts.acquaintance(message);
        lines.extend(protection(known).map(|reason| format!("never treated as spam: {reason}")));
        let opinion = &estimate.opinion;
        let votes: Vec<_> = votes::filled(self.panel.members(), opinion.stage)
            .map(|seat| format!("{} {:+.2}", seat.name, opinion.votes[seat.voter]))
            .collect();
        lines.push(format!("votes, above 0 for spam: {}", votes.join(", ")));
        let findings = self.panel.voters.rules.evidence(Findings::of(message, known));
        lines.extend(findings.map(|(finding, weight)| format!("{finding} ({weight:+.1})")));
        let phrases = rules::phrases(message, &self.settings).into_iter();
        lines.extend(
            phrases.map(|(phrase, weight)| format!("it has your phrase {phrase:?} ({weight:+.1})")),
        );
        lines.extend(
            self.telling_words(message, true).map(|words| format!("words of spam: {words}")),
        );
        lines.extend(
            self.telling_words(message, false).map(|words| format!("words of good mail: {words}")),
        );
        lines
    }

    /// One line for `status`: what it has learned, and whether it acts yet.
    pub fn standing(&self) -> String {
        let [good, spam] = self.thresholds.judged;
        let acts = match self.thresholds.junk_threshold() {
            None => format!("junks nothing before {} spam and {} good", NEEDED[1], NEEDED[0]),
            Some(_) if !self.settings.move_to_junk => {
                "scores only, as move_to_junk is off".to_owned()
            }
            Some(threshold) => format!("junks above log-odds {threshold:+.1}"),
        };
        format!("learned from {spam} spam and {good} good messages; {acts}")
    }

    fn telling_words(&self, message: &Message, spam: bool) -> Option<String> {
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
        (!told.is_empty()).then(|| told.join(", "))
    }
}

fn protection(known: Acquaintance) -> Option<&'static str> {
    match known {
        Acquaintance::Stranger => None,
        Acquaintance::Correspondent => Some("its sender is a correspondent"),
        Acquaintance::Reply => Some("it is in a thread of yours"),
        Acquaintance::Rescued => Some("you rescued its sender's mail from Junk"),
    }
}
