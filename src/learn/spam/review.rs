//! A second look at an account's first lessons, which were taken on trust for want of a model.

use super::experience::Experience;
use super::features::Features;
use super::label::Label;
use super::panel::Panel;
use super::rules::Findings;
use super::{SpamFilter, sign};
use crate::message::Identity;

/// The first lessons end with this many of each class, or this many in all.
const EACH: usize = 500;
const ALL: usize = 4500;

pub(super) struct Case {
    pub id: Identity,
    pub grace: Option<f32>,
    pub features: Features,
    pub findings: Findings,
    pub label: Label,
    /// What the panel said of it just before it was taught.
    pub log_odds: f32,
    /// It was scored on arrival, and not merely found.
    pub was_tried: bool,
}

/// Every lesson so far, oldest first. They hold running text, so they are never stored.
#[derive(Default)]
pub(super) struct FirstLessons {
    cases: Vec<Case>,
}

impl FirstLessons {
    /// Returns whether there are enough now.
    pub fn add(&mut self, mut case: Case) -> bool {
        case.features.fold();
        self.cases.push(case);
        let spam = self.cases.iter().filter(|case| case.label.verdict.spam).count();
        self.cases.len() >= ALL || spam.min(self.cases.len() - spam) >= EACH
    }

    pub fn remove(&mut self, id: Identity) {
        self.cases.retain(|case| case.id != id);
    }
}

impl SpamFilter {
    /// Ends the first lessons: learns what spam scores without its own lesson, and doubts the wrong ones.
    pub fn review(&mut self) {
        let Some(FirstLessons { cases }) = self.first_lessons.take() else { return };
        let is_found_spam = |case: &Case| {
            case.label.verdict.spam && !case.was_tried && case.grace.is_some_and(f32::is_finite)
        };
        let is_untidy = self.panel.experience.is_untidy();
        if !is_untidy && !cases.iter().any(is_found_spam) {
            return;
        }
        let opinions = self.opinions_of_the_others(&cases);
        let found = cases.iter().zip(&opinions).filter(|(case, _)| is_found_spam(case));
        let scores = found.map(|(_, &log_odds)| log_odds).collect();
        if is_untidy {
            self.learn_again(cases, opinions);
        }
        self.thresholds.set_typical_spam(scores);
    }

    /// Each panel's word counts by the lessons that it had had: the earlier ones, or the later.
    fn opinions_of_the_others(&self, cases: &[Case]) -> Vec<f32> {
        let mut backward = self.fresh_panel();
        let opine = |(earlier, case): (usize, &Case)| {
            let features = case.features.unfolded();
            let opinion = backward.opinion(&features, case.findings);
            backward.learn(case.id, &features, case.findings, &opinion, case.label);
            let weights = [earlier + 1, cases.len() - earlier].map(|lessons| lessons as f32);
            (case.log_odds * weights[0] + opinion.log_odds * weights[1]) / (weights[0] + weights[1])
        };
        let mut opinions: Vec<_> = cases.iter().enumerate().rev().map(opine).collect();
        opinions.reverse();
        opinions
    }

    /// Starts afresh, without the lessons that the others speak against.
    fn learn_again(&mut self, cases: Vec<Case>, opinions: Vec<f32>) {
        let labels = cases.iter().map(|case| case.label);
        let hindsight = Experience::in_hindsight(labels.zip(opinions.iter().copied()));
        self.panel = self.fresh_panel();
        self.thresholds = Default::default();
        self.history = Default::default();
        self.last = None;
        for (mut case, log_odds) in cases.into_iter().zip(opinions) {
            let margin = sign(case.label.verdict.spam) * log_odds;
            if hindsight.plausibility(case.label.verdict.spam, case.label.trust, margin) > 0.5 {
                case.features = case.features.unfolded();
                let opinion = self.panel.opinion(&case.features, case.findings);
                self.learn(&case, &opinion);
            }
        }
        self.panel.experience.adopt_slips(&hindsight);
    }

    fn fresh_panel(&self) -> Panel {
        let mut panel = Panel::default();
        panel.seat(&self.settings.members);
        panel
    }
}
