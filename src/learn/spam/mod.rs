//! The spam filter: a panel of learners, and a record that says when it may act.
//! `docs/learners.md` describes it.

mod bayes;
mod counts;
mod experience;
mod explain;
mod features;
pub mod format_1;
mod fusion;
mod history;
mod label;
mod panel;
mod pls;
mod ppm;
mod review;
mod rules;
mod samples;
mod svm;
mod thresholds;
mod voters;
mod votes;

pub use explain::{SpamEvidence, SpamStanding, Stall};
use features::Features;
use history::History;
use label::Label;
use panel::{Opinion, Panel};
use review::{Case, FirstLessons};
pub use rules::Finding;
use rules::Findings;
use serde::{Deserialize, Serialize};
use thresholds::Thresholds;
pub use votes::Voter;

use crate::config::{Member, SpamSettings};
use crate::lesson::Lesson;
use crate::message::{Identity, Kind, Message};
use crate::people::{self, Acquaintance, People};

/// Spam seldom comes twice from one address, so a sender of whom one message was kept has this grace.
const SECOND_MESSAGE: f32 = 5.0;
const ALERT_GRACE: f32 = 3.0;
const IMITATIONS: u32 = 2;
/// Messages from one sender that make it familiar.
const FAMILIAR: f32 = 4.0;
const PLAINLY_GOOD: f32 = -2.0;
/// A filter that knows less spam than this may have learned a heap of it as good mail.
const MUCH_SPAM: u64 = 150;
/// Fewer strangers' messages than this may be a new campaign that the filter has missed.
const CAMPAIGN: usize = 50;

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
    /// Spam lessons about mail that passed for a genuine code or alert.
    imitations: u32,
    #[serde(skip)]
    settings: SpamSettings,
    /// The last assessment, while nothing has changed since: a lesson about it often comes next.
    #[serde(skip)]
    last: Option<Reading>,
    /// Nothing once they are reviewed, or once the filter has been loaded from a checkpoint.
    #[serde(skip)]
    first_lessons: Option<FirstLessons>,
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
            imitations: 0,
            settings,
            last: None,
            first_lessons: Some(FirstLessons::default()),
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
        self.conclude(people, message, &self.read(people, message))
    }

    /// Scores, and remembers the score to check it against a later lesson.
    pub fn assess(&mut self, people: &People, message: &Message) -> SpamEstimate {
        let reading = self.read(people, message);
        let estimate = self.conclude(people, message, &reading);
        self.history.note(message.id, estimate.log_odds as f32);
        self.last = Some(reading);
        estimate
    }

    /// Takes back `before` and teaches `after`. A message that has its excerpts teaches more.
    pub fn teach(&mut self, people: &People, message: &Message, before: Lesson, after: Lesson) {
        let id = message.id;
        let mut last = self.last.take();
        // An advert that the owner does not want says nothing about what spam looks like.
        let [before, after] = [before, after].map(|lesson| {
            if people::is_only_a_block(message, lesson) { Lesson::default() } else { lesson }
        });
        if is_genuine_alert(message) {
            let change = i32::from(after.is_spam()) - i32::from(before.is_spam());
            self.imitations = self.imitations.saturating_add_signed(change);
        }
        if let Some(verdict) = before.verdict {
            let receipt = self.history.find(id).and_then(|entry| entry.receipt.take());
            self.panel.unlearn(id, &Features::of(message), verdict, receipt);
            self.thresholds.retract(id, verdict.spam);
            self.first_lessons.iter_mut().for_each(|first| first.remove(id));
            last = None;
        }
        let known = people.acquaintance(message);
        let Some(label) = Label::of(message, after, known) else { return };
        let reusable = |last: &Reading| {
            last.id == id
                && last.known == known
                && last.features.has_running_text() == features::has_excerpts(message)
        };
        let Reading { features, findings, opinion, .. } =
            last.filter(reusable).unwrap_or_else(|| self.read(people, message));
        let grace = self.grace(people, message, known);
        let was_tried = self.history.score(id).is_some();
        let case =
            Case { id, grace, features, findings, label, log_odds: opinion.log_odds, was_tried };
        self.learn(&case, &opinion);
        if self.first_lessons.as_mut().is_some_and(|first| first.add(case)) {
            self.review();
        }
    }

    fn learn(&mut self, case: &Case, opinion: &Opinion) {
        let Case { id, grace, ref features, findings, label, .. } = *case;
        let first_score = self.history.note(id, opinion.log_odds);
        let at_risk = grace.map(|grace| first_score - grace);
        self.thresholds.note(id, label.verdict.spam, at_risk, label.trust);
        self.thresholds.untried += u64::from(!label.verdict.spam && !case.was_tried);
        let receipt = self.panel.learn(id, features, findings, opinion, label);
        if let Some(entry) = self.history.find(id) {
            entry.receipt = Some(receipt);
        }
    }

    /// It is likelier good mail than spam, having been junked `among` this many at once.
    pub fn seems_good(&self, people: &People, message: &Message, among: usize) -> bool {
        let is_familiar = people.acquaintance(message) != Acquaintance::Stranger
            || !message.ancestors.is_empty()
            || message.kind == Kind::Discussion
            || people.reception(message).received >= FAMILIAR;
        if self.junk_threshold().is_none() {
            return is_familiar;
        }
        // What it was given on arrival, since spam that was left lying has been learned as good since.
        let log_odds = self
            .history
            .score(message.id)
            .unwrap_or_else(|| self.read(people, message).opinion.log_odds);
        if is_familiar {
            log_odds < 0.0
        } else {
            log_odds < PLAINLY_GOOD && self.thresholds.judged[1] >= MUCH_SPAM && among >= CAMPAIGN
        }
    }

    /// The log-odds above which mail is junked, once the filter's record supports any.
    pub fn junk_threshold(&self) -> Option<f32> {
        self.thresholds.junk_threshold(&self.panel.experience)
    }

    /// Batch work that is too slow for a lesson. Called between messages; returns at once if none is due.
    pub fn maintain(&mut self) {
        self.panel.maintain();
        self.last = None;
    }

    /// By how much the message must pass the junk threshold. Nothing, if it is not even to be suspected.
    fn grace(&self, people: &People, message: &Message, known: Acquaintance) -> Option<f32> {
        let grace = match is_genuine_alert(message) {
            // A lost code costs most, and so far this account's spam has not posed as one.
            true if self.imitations < IMITATIONS => f32::INFINITY,
            true => ALERT_GRACE,
            false if people.has_kept_from(message) => SECOND_MESSAGE,
            false => 0.0,
        };
        (known == Acquaintance::Stranger).then_some(grace)
    }

    fn read(&self, people: &People, message: &Message) -> Reading {
        let features = Features::of(message);
        let known = people.acquaintance(message);
        let findings = Findings::of(message, known);
        let opinion = self.panel.opinion(&features, findings);
        Reading { id: message.id, known, features, findings, opinion }
    }

    fn conclude(&self, people: &People, message: &Message, reading: &Reading) -> SpamEstimate {
        let Reading { known, opinion, .. } = *reading;
        let phrases: f32 =
            rules::phrases(message, &self.settings).iter().map(|(_, weight)| weight).sum();
        let log_odds =
            if self.thresholds.judged == [0, 0] { 0.0 } else { opinion.log_odds + phrases };
        let grace = self.grace(people, message, known).filter(|_| log_odds > 0.0);
        let above = |threshold: Option<f32>, grace: Option<f32>| {
            threshold.zip(grace).is_some_and(|(threshold, grace)| log_odds > threshold + grace)
        };
        SpamEstimate {
            log_odds: log_odds.into(),
            confident: self.settings.move_to_junk && above(self.junk_threshold(), grace),
            suspect: above(self.thresholds.suspect_threshold(), grace.map(|_| 0.0)),
            opinion,
        }
    }
}

fn is_genuine_alert(message: &Message) -> bool {
    let signals = &message.signals;
    message.kind.is_alert()
        && signals.authenticated
        && !signals.deceptive_link
        && !signals.server_says_spam
}

/// A class as the direction that votes take for it.
fn sign(spam: bool) -> f32 {
    if spam { 1.0 } else { -1.0 }
}
