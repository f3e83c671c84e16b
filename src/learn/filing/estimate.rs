//! From the rules and the second opinion to a guess, and whether to act on it.

use super::examples::Standing;
use super::features::{Features, Kinship, key_of};
use super::folders::{FolderIndex, INBOX};
use super::gate::{self, Inputs};
use super::opinion::Candidate;
use super::predictions::{Ground, Outcome, Prediction};
use super::rules::Match;
use super::threshold::threshold;
use super::veto::Veto;
use super::{ClauseState, Filer, FilingEstimate, Predicate, Template};
use crate::learn::math::sigmoid;
use crate::message::Message;
use crate::time::Timestamp;

/// The cosine at which bodies look as if they came from one template.
const SAME_TEMPLATE: f32 = 0.5;

pub struct Judgement {
    pub estimate: FilingEstimate,
    pub place: FolderIndex,
    pub ground: Ground,
    pub veto: Option<Veto>,
    inputs: Inputs,
    candidates: Vec<Candidate>,
}

impl Filer {
    /// Scores without remembering anything.
    pub fn estimate(&self, message: &Message, now: Timestamp) -> FilingEstimate {
        self.judge(&self.features(message), now).estimate
    }

    /// Scores a new message, and remembers the prediction to check it against a later lesson.
    pub fn assess(&mut self, message: &Message, now: Timestamp) -> FilingEstimate {
        let features = self.features(message);
        let Judgement { estimate, place, ground, inputs, veto, candidates } =
            self.judge(&features, now);
        self.personal.await_lesson(message.id, &self.tuning.weights.network, &candidates);
        if place != INBOX && self.predictions.find(message.id).is_none() {
            self.predictions.add(Prediction {
                id: message.id,
                at: now,
                source: features.kin(Kinship::Source),
                place,
                ground: if veto.is_some() { Ground::Fixed } else { ground },
                inputs,
                confidence: estimate.confidence as f32,
                moved: estimate.confident,
                outcome: Outcome::Open,
            });
        }
        estimate
    }

    /// Discussion lists often break DMARC, so their `List-Id` still counts. That of a newsletter
    /// is only another name for its sender.
    pub(super) fn features<'a>(&self, message: &'a Message) -> Features<'a> {
        let has_other_senders = |list: &String| {
            let key = |template, text: &String| key_of(&Predicate { template, text: text.clone() });
            let sender = key(Template::FromIs, &message.from.email);
            let mut posts = self.examples.having(key(Template::ListIs, list), Standing::Kept);
            posts.any(|slot| !self.examples.has(slot, sender))
        };
        let forged = message.signals.sender_forged;
        Features::of(message, !forged || message.list_id.as_ref().is_some_and(has_other_senders))
    }

    pub(super) fn judge(&self, features: &Features, now: Timestamp) -> Judgement {
        let matches = self.rules.matches(features);
        let candidates = self.candidates(features, &matches, now);
        let ranked = self.rank(&candidates, &matches);
        let resemblance = |place| {
            candidates.iter().find(|one| one.place == place).map_or(0.0, |one| one.resemblance)
        };
        let precision = |place: FolderIndex| {
            let named = self.settings.folder_precision.get(&self.folders[place].name);
            *named.unwrap_or(&self.settings.precision) as f32
        };
        let pinned = matches.first().filter(|found| found.entry.state() == ClauseState::Pinned);
        let habit = self.habits.of(features).filter(|habit| habit.settled);
        let (place, ground) = match (pinned, habit) {
            (Some(found), _) => (found.place, Ground::Fixed),
            (None, Some(habit)) => (habit.place, Ground::Habit),
            _ => (ranked.first().map_or(INBOX, |best| best.0), self.usual_ground()),
        };

        let found = matches.iter().find(|found| found.place == place);
        let opinion = ranked.iter().find(|one| one.0 == place).map_or(0.0, |one| one.1);
        let mut inputs = gate::inputs(&self.folders[place], found);
        if !self.settings.rules_only {
            inputs = gate::with_opinion(inputs, opinion);
        }
        let (gate, shipped) = self.gate(self.usual_ground());
        let gated = if place == INBOX { opinion } else { gate.confidence(shipped, &inputs) };
        let measured =
            || threshold(self.predictions.on(self.usual_ground()), place, precision(place));
        let by_source = || self.predictions.precision(Ground::Habit);
        let is_young_list = found.is_some_and(|found| found.entry.is_promising_list());
        let ground = match ground {
            // One who drags is held to three drags, lest one thread take its whole list along.
            Ground::Gate if is_young_list && self.habits.of(features).is_none() => Ground::Habit,
            other => other,
        };
        let machine_made = features.message.signals.bulk || resemblance(place) >= SAME_TEMPLATE;
        let (confidence, threshold) = match ground {
            Ground::Fixed => (1.0, 0.0),
            Ground::Habit
                if (habit.is_some() && machine_made) || by_source() >= precision(place) =>
            {
                (gated.max(by_source()), 0.0)
            }
            _ => (gated, measured()),
        };
        let veto = (place != INBOX && ground != Ground::Fixed)
            .then(|| self.veto(features, place, found, resemblance(place)))
            .flatten();
        let has_footing = place != INBOX && (found.is_some() || !self.settings.rules_only);
        let runner_up = ranked.iter().find(|one| one.0 != place);
        let estimate = FilingEstimate {
            guess: self.folders[place].id,
            confidence: confidence.into(),
            threshold: if veto.is_some() { 1.0 } else { threshold.into() },
            confident: has_footing && veto.is_none() && confidence >= threshold,
            runner_up: runner_up.map(|&(place, opinion)| {
                (self.folders[place].id, opinion.min(1.0 - confidence).into())
            }),
            clause: found.map(|found| found.entry.clause().to_string()),
        };
        Judgement { estimate, place, ground, veto, inputs, candidates }
    }

    /// Folders and their probabilities, the likeliest first.
    fn rank(&self, candidates: &[Candidate], matches: &[Match]) -> Vec<(FolderIndex, f32)> {
        if self.settings.rules_only {
            let by_record = |found: &Match| (found.place, sigmoid(found.entry.trust()));
            return matches.iter().map(by_record).collect();
        }
        let scores = self.personal.probabilities(&self.tuning.weights.network, candidates);
        let mut ranked: Vec<_> = candidates.iter().map(|one| one.place).zip(scores).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    fn usual_ground(&self) -> Ground {
        if self.settings.rules_only { Ground::RulesGate } else { Ground::Gate }
    }

    fn gate(&self, ground: Ground) -> (&gate::Gate, &[f32]) {
        match ground {
            Ground::RulesGate => (&self.rules_gate, &self.tuning.weights.rules_gate),
            _ => (&self.gate, &self.tuning.weights.gate),
        }
    }
}
