//! The spam filter: a panel of learners, and a record that says when it may act.
//! `docs/spam.md` describes and measures it.

mod bayes;

mod counts;
mod experience;
mod explain;
mod features;
mod fusion;
mod history;
mod panel;
mod pls;
mod ppm;
mod rules;
mod samples;

mod svm;
mod thresholds;
mod voters;
mod votes;

pub use explain::{SpamEvidence, SpamStanding};
pub use rules::Finding;
pub use votes::Voter;

use serde::{Deserialize, Serialize};

use crate::config::{Member, SpamSettings};
use crate::lesson::{Strength, Verdict};
use crate::message::{Identity, Message};
use crate::people::{Acquaintance, People};
use features::Features;
use history::History;
use panel::{Opinion, Panel};
use rules::Findings;
use thresholds::Thresholds;

#[derive(Clone, Debug, Default)]
pub struct SpamEstimate {
    /// 0 where there is no opinion.
    pub log_odds: f64,
    /// The filter's record supports junking it, and nothing protects it.
    pub confident: bool,
    /// Too likely spam to be filed or marked as good mail.
    pub suspect: bool,
    pub opinion: Opinion,
}

#[derive(Serialize, Deserialize)]
pub struct SpamFilter {
    panel: Panel,
    thresholds: Thresholds,
    history: History,

    #[serde(skip)]
    settings: SpamSettings,
    /// The last assessment, while nothing has changed since: a lesson about it often comes next.
    #[serde(skip)]
    last: Option<Reading>,
}

struct Reading {
    id: Identity,
    known: Acquaintance,
    features: Features,
    findings: Findings,
    opinion: Opinion,
}

impl Default for SpamFilter {
    fn default() -> Self {
        let settings = SpamSettings::default();
        let mut panel = Panel::default();
        panel.seat(&settings.members);
        Self {
            panel,
            thresholds: Thresholds::default(),
            history: History::default(),

            settings,
            last: None,
        }
    }
}

impl SpamFilter {
    pub const VERSION: u32 = 1;

    pub fn configure(&mut self, settings: &SpamSettings) {
        if self.panel.seat(&settings.members) {
            self.thresholds = Thresholds::default();
        }
        self.settings = settings.clone();
        self.last = None;
    }

    /// Scores without remembering anything.
    pub fn estimate(&self, people: &People, message: &Message) -> SpamEstimate {
        self.conclude(people, message, self.read(people, message).opinion)
    }

    /// Scores, and remembers the score to check it against a later lesson.
    pub fn assess(&mut self, people: &People, message: &Message) -> SpamEstimate {
        let reading = self.read(people, message);
        let estimate = self.conclude(people, message, reading.opinion);
        self.history.note(message.id, estimate.log_odds as f32);
        self.last = Some(reading);
        estimate
    }

    /// Takes back `before` and teaches `after`. A message that has its excerpts teaches more.
    pub fn teach(
        &mut self,
        people: &People,
        message: &Message,
        before: Option<Verdict>,
        after: Option<Verdict>,
    ) {
        let id = message.id;
        let mut last = self.last.take();
        if let Some(verdict) = before {
            let receipt = self.history.find(id).and_then(|entry| entry.receipt.take());
            self.panel.unlearn(id, &Features::of(message), verdict, receipt);
            self.thresholds.retract(id, verdict.spam);
            last = None;
        }
        if let Some(verdict) = after {
            let reusable = |last: &Reading| {
                last.id == id
                    && last.known == people.acquaintance(message)
                    && last.features.has_running_text() == features::has_excerpts(message)
            };
            let Reading { features, findings, opinion, .. } =
                last.filter(reusable).unwrap_or_else(|| self.read(people, message));
            let first_score = self.history.note(id, opinion.log_odds);
            self.thresholds.note(
                id,
                verdict.spam,
                first_score,
                self.alarm_weight(people, message, verdict, first_score),
            );
            let receipt = self.panel.learn(id, &features, findings, &opinion, verdict);
            if let Some(entry) = self.history.find(id) {
                entry.receipt = Some(receipt);
            }
        }
    }

    /// The log-odds above which mail is junked, once the filter's record supports any.
    pub fn junk_threshold(&self) -> Option<f32> {
        self.thresholds.junk_threshold()
    }

    /// Batch work that is too slow for a lesson. Called between messages; returns at once if none is due.
    pub fn maintain(&mut self) {
        self.panel.maintain();
        self.last = None;
    }

    /// How much a high score counts against the filter when the message turns out to be good.
    fn alarm_weight(
        &self,
        people: &People,
        message: &Message,
        verdict: Verdict,
        log_odds: f32,
    ) -> f32 {
        if people.acquaintance(message) != Acquaintance::Stranger {
            // It could not have been junked.
            0.0
        } else if verdict.strength == Strength::Weak {
            // It may be spam that was opened and left. Doubting firmer lessons too would let a
            // poor filter explain away its errors.
            self.panel.experience.plausibility(verdict, -log_odds)
        } else {
            1.0
        }
    }

    fn read(&self, people: &People, message: &Message) -> Reading {
        let features = Features::of(message);
        let known = people.acquaintance(message);
        let findings = Findings::of(message, known);
        let opinion = self.panel.opinion(&features, findings);
        Reading { id: message.id, known, features, findings, opinion }
    }

    fn conclude(&self, people: &People, message: &Message, opinion: Opinion) -> SpamEstimate {
        let phrases: f32 =
            rules::phrases(message, &self.settings).iter().map(|(_, weight)| weight).sum();
        let log_odds =
            if self.thresholds.judged == [0, 0] { 0.0 } else { opinion.log_odds + phrases };
        let at_risk = log_odds > 0.0 && people.acquaintance(message) == Acquaintance::Stranger;
        let above =
            |threshold: Option<f32>| threshold.is_some_and(|threshold| log_odds > threshold);
        SpamEstimate {
            log_odds: log_odds.into(),
            confident: at_risk
                && self.settings.move_to_junk
                && above(self.thresholds.junk_threshold()),
            suspect: at_risk && above(self.thresholds.suspect_threshold()),
            opinion,
        }
    }
}

/// A class as the direction that votes take for it.
fn sign(spam: bool) -> f32 {
    if spam { 1.0 } else { -1.0 }
}
