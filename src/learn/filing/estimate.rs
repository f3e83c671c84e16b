//! From the rules and the second opinion to a guess, and whether to act on it.

use super::examples::Standing;
use super::features::{Features, Kinship, key_of};
use super::folders::{FolderIndex, INBOX};
use super::gate::{self, Inputs};
use super::opinion::Candidate;
use super::predictions::{Ground, Outcome, Prediction};
use super::rules::{Match, RuleClause};
use super::threshold::threshold;
use super::{Basis, ClauseState, Filer, FilingEstimate, Predicate, Template};
use crate::learn::math::sigmoid;
use crate::lesson::FolderId;
use crate::message::{Identity, Message, Sort};
use crate::people::{Habit, People};
use crate::time::Timestamp;

/// The cosine at which bodies look as if they came from one template.
const SAME_TEMPLATE: f32 = 0.5;

/// All that is known about a message before a folder is chosen.
pub struct Case<'a> {
    pub features: &'a Features<'a>,
    pub sort: Sort,
    pub habit: Option<&'a Habit>,
    pub matches: Vec<Match<'a>>,
    candidates: Vec<Candidate>,
    /// Folders and their probabilities, the likeliest first.
    ranked: Vec<(FolderIndex, f32)>,
}

pub struct Judgement {
    estimate: FilingEstimate,
    place: FolderIndex,
    inputs: Inputs,
    candidates: Vec<Candidate>,
}

impl Filer {
    /// Scores without remembering anything.
    pub fn estimate(&self, people: &People, message: &Message, now: Timestamp) -> FilingEstimate {
        self.judge(people, &self.features(message), now).estimate
    }

    /// Scores a new message, and remembers the prediction to check it against a later lesson.
    pub fn assess(&mut self, people: &People, message: &Message, now: Timestamp) -> FilingEstimate {
        let features = self.features(message);
        let Judgement { estimate, place, inputs, candidates } = self.judge(people, &features, now);
        self.personal.await_lesson(message.id, &self.tuning.weights.network, &candidates);
        if !estimate.confident {
            self.arrivals.note(&features, None);
        }
        if place != INBOX && self.predictions.find(message.id).is_none() {
            self.predictions.add(Prediction {
                id: message.id,
                at: now,
                source: features.kin(Kinship::Source),
                place,
                ground: match estimate.basis {
                    _ if estimate.veto.is_some() => Ground::Fixed,
                    Basis::PinnedToInbox | Basis::TakenBack | Basis::Pinned | Basis::Accepted => {
                        Ground::Fixed
                    }
                    Basis::Kind => Ground::Kind,
                    Basis::Precedent => Ground::Precedent,
                    Basis::Habit | Basis::YoungList => Ground::Habit,
                    Basis::Opinion => self.usual_ground(),
                },
                inputs,
                confidence: estimate.confidence as f32,
                moved: estimate.confident,
                outcome: if estimate.confident { Outcome::Withheld } else { Outcome::Open },
            });
        }
        estimate
    }

    pub fn note_moved(&mut self, id: Identity, folder: FolderId) {
        let place = self.folders.find(folder);

        if let Some(it) = self
            .predictions
            .find(id)
            .filter(|it| it.outcome == Outcome::Withheld && Some(it.place) == place)
        {
            it.outcome = Outcome::Open;
            self.folders.note_use(it.place, it.at);
        }
    }

    /// The message is spam, so a guess about it was neither right nor wrong.
    pub fn disregard(&mut self, id: Identity) {
        self.arrivals.forget(id);
        self.predictions.forget(|prediction| prediction.id == id);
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

    pub(super) fn judge(&self, people: &People, features: &Features, now: Timestamp) -> Judgement {
        let matches = self.rules.matches(features);
        let candidates = self.candidates(features, &matches, now);
        let sort = self.sort(features);
        let habit = self.habit(people, features, sort);
        let case = Case {
            features,
            sort,
            habit,
            ranked: self.rank(&candidates, &matches),
            matches,
            candidates,
        };
        let (place, basis) = self.choose(&case);
        let first = self.weigh(&case, place, basis);
        let by_likeness = || {
            let unsure = basis == Basis::Opinion && !first.0.confident && !self.settings.rules_only;
            let (place, basis) = unsure.then(|| self.by_likeness(features, sort))??;
            Some(self.weigh(&case, place, basis)).filter(|it| it.0.confident)
        };
        let (estimate, place, inputs) = by_likeness().unwrap_or(first);
        Judgement { estimate, place, inputs, candidates: case.candidates }
    }

    /// How sure a move to `place` is on this basis, and what the gate was told.
    fn weigh(
        &self,
        case: &Case,
        place: FolderIndex,
        basis: Basis,
    ) -> (FilingEstimate, FolderIndex, Inputs) {
        let Case { features, matches, candidates, ranked, .. } = case;
        let found = matches.iter().find(|found| found.place == place);
        let opinion = ranked.iter().find(|one| one.0 == place).map_or(0.0, |one| one.1);
        let resemblance =
            candidates.iter().find(|one| one.place == place).map_or(0.0, |one| one.resemblance);
        let (inputs, gated) = self.ask_gate(place, found, opinion);
        let machine_made = features.message.signals.bulk
            || features.message.is_automatic()
            || resemblance >= SAME_TEMPLATE;
        let by_source = || self.predictions.precision(Ground::Habit);
        let (confidence, threshold) = match basis {
            Basis::PinnedToInbox | Basis::TakenBack | Basis::Pinned | Basis::Accepted => (1.0, 0.0),
            Basis::Kind => (self.predictions.precision(Ground::Kind), self.precision(place)),
            Basis::Precedent if resemblance >= SAME_TEMPLATE && features.message.is_automatic() => {
                (gated.max(self.predictions.precision(Ground::Precedent)), 0.0)
            }
            Basis::Precedent => {
                (self.predictions.precision(Ground::Precedent), self.precision(place))
            }
            Basis::Habit if machine_made => (gated.max(by_source()), 0.0),
            Basis::Habit | Basis::YoungList if by_source() >= self.precision(place) => {
                (gated.max(by_source()), 0.0)
            }
            Basis::Habit | Basis::YoungList | Basis::Opinion => {
                let record = self.predictions.on(self.usual_ground());
                (gated, threshold(record, place, self.precision(place)))
            }
        };
        let veto = (place != INBOX && basis != Basis::Pinned)
            .then(|| self.veto(case, place, basis, resemblance))
            .flatten();

        let has_footing = place != INBOX && (found.is_some() || !self.settings.rules_only);
        let clause = if place == INBOX {
            self.inbox_match(features)
        } else {
            found.map(|found| found.entry)
        };
        let runner_up = ranked.iter().find(|one| one.0 != place);
        let estimate = FilingEstimate {
            guess: self.current(place, features.message.arrived),
            confidence: confidence.into(),
            threshold: if veto.is_some() { 1.0 } else { threshold.into() },
            confident: has_footing && veto.is_none() && confidence >= threshold,
            runner_up: runner_up.map(|&(place, opinion)| {
                (
                    self.current(place, features.message.arrived),
                    opinion.min(1.0 - confidence).into(),
                )
            }),
            clause: clause
                .filter(|it| {
                    it.state() != ClauseState::Trial
                        || self.settings.rules_only
                        || basis == Basis::YoungList
                })
                .map(|clause| clause.clause().to_string()),
            basis,
            veto,
        };
        (estimate, place, inputs)
    }

    fn inbox_match(&self, features: &Features) -> Option<&RuleClause> {
        self.rules.get(INBOX)?.best_match(features)
    }

    /// The first of these that applies names the folder.
    fn choose(&self, case: &Case) -> (FolderIndex, Basis) {
        let Case { matches, habit, .. } = case;
        let likeliest = case.ranked.first().map_or(INBOX, |best| best.0);
        match self.inbox_match(case.features).map(RuleClause::state) {
            Some(ClauseState::Pinned) => return (INBOX, Basis::PinnedToInbox),
            Some(_) => return (INBOX, Basis::TakenBack),
            None => {}
        }
        if let Some(found) = matches.first().filter(|it| it.entry.state() == ClauseState::Pinned) {
            return (found.place, Basis::Pinned);
        }
        if let Some(place) = habit.and_then(Habit::settled_in).and_then(|id| self.folders.find(id))
        {
            return (place, Basis::Habit);
        }
        if let Some(found) = matches.first().filter(|it| it.entry.state() == ClauseState::Accepted)
        {
            let refined =
                self.latest_precedent(case.features, case.sort).filter(|&it| it != found.place);
            let is_by_kind =
                found.entry.clause().required().all(|it| it.template == Template::KindIs);
            // The words of a person can read like a newsletter's.
            if !is_by_kind
                || case.features.message.is_routine()
                || !case.features.message.kind.is_routine()
            {
                return refined
                    .map_or((found.place, Basis::Accepted), |place| (place, Basis::Precedent));
            }
        }
        // One who drags is held to three drags, lest one thread take its whole list along.
        let is_young_list =
            |found: &Match| found.place == likeliest && found.entry.is_promising_list();
        if habit.is_none() && !self.settings.rules_only && matches.iter().any(is_young_list) {
            return (likeliest, Basis::YoungList);
        }
        (likeliest, Basis::Opinion)
    }

    /// The gate's inputs, and the probability that the folder is right.
    fn ask_gate(&self, place: FolderIndex, found: Option<&Match>, opinion: f32) -> (Inputs, f32) {
        let (mut inputs, shipped) =
            (gate::inputs(&self.folders[place], found), &self.tuning.weights);
        let confidence = if self.settings.rules_only {
            self.rules_gate.confidence(&shipped.rules_gate, &inputs)
        } else {
            inputs = gate::with_opinion(inputs, opinion);
            self.gate.confidence(&shipped.gate, &inputs)
        };
        (inputs, if place == INBOX { opinion } else { confidence })
    }

    fn precision(&self, place: FolderIndex) -> f32 {
        let named = self.settings.folder_precision.get(&self.folders[place].name);
        *named.unwrap_or(&self.settings.precision) as f32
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
}
