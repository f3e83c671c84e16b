//! From the rules and the second opinion to guesses, each with how sure it is.

use std::collections::BTreeSet;

use super::examples::Standing;
use super::features::{Features, Kinship, key_of};
use super::folders::{FolderIndex, INBOX};
use super::gate::{self, Inputs};
use super::opinion::Candidate;
use super::predictions::{Ground, Outcome, Prediction};
use super::rules::{Match, RuleClause};
use super::source::SourceMail;
use super::threshold::threshold;
use super::{Basis, Character, ClauseState, Doubt, Filer, FilingEstimate, Guess};
use crate::clause::{Predicate, Template};
use crate::learn::math::sigmoid;
use crate::lesson::FolderId;
use crate::message::Kind;
use crate::message::{Identity, Message};
use crate::people::{Habit, People};
use crate::time::Timestamp;

/// The cosine at which bodies look as if they came from one template.
const SAME_TEMPLATE: f32 = 0.5;

/// This many examples outweigh one correction, and no number outweighs two in a row.
const ESTABLISHED: usize = 20;

/// All that is known about a message before a folder is guessed.
struct Case<'a> {
    source: SourceMail<'a>,
    matches: Vec<Match<'a>>,
    candidates: Vec<Candidate>,
    /// Folders and their probabilities, the likeliest first.
    ranked: Vec<(FolderIndex, f32)>,
}

struct Judgement {
    estimate: FilingEstimate,
    /// About the likeliest folder, unless that is INBOX.
    prediction: Option<Prediction>,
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
        let Judgement { estimate, prediction, candidates } = self.judge(people, &features, now);
        self.personal.await_lesson(message.id, &self.tuning.weights.network, &candidates);
        if !prediction.as_ref().is_some_and(|it| it.moved) {
            self.arrivals.note(&features, None);
        }
        if let Some(prediction) = prediction.filter(|_| self.predictions.find(message.id).is_none())
        {
            self.predictions.add(prediction);
        }
        estimate
    }

    /// Only a guess that was acted on counts as right for being let stand.
    pub fn note_moved(&mut self, id: Identity, folder: FolderId, now: Timestamp) {
        let Some(place) = self.folders.find(folder) else { return };
        self.arrivals.forget(id);
        match self.predictions.find(id).filter(|it| it.moved && it.place == place) {
            Some(it) if it.outcome == Outcome::Withheld => {
                it.outcome = Outcome::Open;
                self.folders.note_use(place, it.at);
            }
            Some(_) => {}
            // It went by the owner's order, which a later drag corrects all the same.
            None => {
                self.predictions.forget(|it| it.id == id);
                self.predictions.add(Prediction::ordered(id, place, now));
                self.folders.note_use(place, now);
            }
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

    fn judge(&self, people: &People, features: &Features, now: Timestamp) -> Judgement {
        let matches = self.rules.matches(features);
        let candidates = self.candidates(features, &matches, now);
        let source = SourceMail::of(features, &self.examples);
        let habit = source.habit(people.habits());
        let case = Case { source, ranked: self.rank(&candidates, &matches), matches, candidates };
        let id = |place| self.chosen_years.current(&self.folders, place, features.message.arrived);

        let grounds = self.grounds(&case, habit);
        let weighed =
            grounds.iter().filter_map(|&(place, basis)| self.weigh(&case, place, basis, now));
        let (guesses, mut predictions): (Vec<_>, Vec<_>) = weighed.unzip();
        let sure = guesses.iter().position(Guess::is_sure);
        let place = sure.map_or(grounds[0].0, |at| predictions[at].place);
        let prediction = sure
            .or(predictions.iter().position(|it| it.place == place))
            .map(|at| predictions.swap_remove(at));
        let confidence = prediction.as_ref().map_or(case.opinion_of(place), |it| it.confidence);

        let corrected = habit
            .and_then(|it| Some((self.folders.find(it.corrects()?)?, usize::from(it.drags()))));
        let stands = |&(from, drags): &(FolderIndex, usize)| {
            case.source.in_folder(from).take(ESTABLISHED).count() < ESTABLISHED * drags
        };
        let places = BTreeSet::from_iter(case.source.all().map(|(_, it)| it.place));
        let runner_up = case.ranked.iter().find(|one| one.0 != place);
        let estimate = FilingEstimate {
            likeliest: id(place),
            confidence: confidence.into(),
            guesses,
            runner_up: runner_up
                .map(|&(place, opinion)| (id(place), opinion.min(1.0 - confidence).into())),
            taken_out_of: corrected.filter(stands).map(|(from, _)| id(from)),
            other_sorts_in: places
                .into_iter()
                .filter(|&it| case.source.has_only_other_sorts_in(it))
                .map(id)
                .collect(),
        };
        Judgement { estimate, prediction, candidates: case.candidates }
    }

    /// The folders that there is some ground for, the strongest claim first. The first may be INBOX.
    fn grounds(&self, case: &Case, habit: Option<&Habit>) -> Vec<(FolderIndex, Basis)> {
        if let Some(place) = habit.and_then(Habit::settled_in).and_then(|id| self.folders.find(id))
        {
            return vec![(place, Basis::Habit)];
        }
        let likeliest = case.ranked.first().map_or(INBOX, |best| best.0);
        if self.settings.rules_only {
            return vec![(likeliest, Basis::Opinion)];
        }
        // One who drags is held to three drags, lest one thread take its whole list along.
        let is_young_list =
            |found: &Match| found.place == likeliest && found.entry.is_promising_list();
        if habit.is_none() && case.matches.iter().any(is_young_list) {
            return vec![(likeliest, Basis::YoungList)];
        }
        let corrected = habit.and_then(|it| self.folders.find(it.corrects()?));
        let alike = corrected.and_then(|from| case.source.refined_from(from)).or_else(|| {
            case.source.by_likeness(self.arrivals.folder(case.source.features.message))
        });
        [(likeliest, Basis::Opinion)]
            .into_iter()
            .chain(alike.filter(|it| !self.folders[it.0].retired))
            .collect()
    }

    /// How sure a move to `place` is on this basis.
    fn weigh(
        &self,
        case: &Case,
        place: FolderIndex,
        basis: Basis,
        now: Timestamp,
    ) -> Option<(Guess, Prediction)> {
        let (features, found) =
            (case.source.features, case.matches.iter().find(|found| found.place == place));
        if place == INBOX || (found.is_none() && self.settings.rules_only) {
            return None;
        }
        let message = features.message;
        let resemblance = case
            .candidates
            .iter()
            .find(|one| one.place == place)
            .map_or(0.0, |one| one.resemblance);
        let (inputs, gated) = self.ask_gate(place, found, case.opinion_of(place));
        let ground = match basis {
            Basis::Kind => Ground::Kind,
            Basis::Precedent => Ground::Precedent,
            Basis::Habit | Basis::YoungList => Ground::Habit,
            Basis::Opinion => self.usual_ground(),
        };
        let (record, precision) = (self.predictions.precision(ground), self.precision(place));
        let is_template = resemblance >= SAME_TEMPLATE;
        let (confidence, threshold) = match basis {
            Basis::Precedent if is_template && message.is_automatic() => (gated.max(record), 0.0),
            Basis::Kind | Basis::Precedent => (record, precision),
            Basis::Habit if message.kind != Kind::Personal || is_template => {
                (gated.max(record), 0.0)
            }
            Basis::Habit | Basis::YoungList if record >= precision => (gated.max(record), 0.0),
            Basis::Habit | Basis::YoungList | Basis::Opinion => {
                (gated, threshold(self.predictions.on(self.usual_ground()), place, precision))
            }
        };
        let entry = found.map(|it| it.entry);
        let doubt = match basis {
            Basis::Kind => message.signals.sender_forged.then_some(Doubt::Stranger),
            _ => Doubt::about(
                &case.source,
                (&self.folders, &self.examples),
                place,
                entry,
                resemblance,
            ),
        };
        let names_it = |it: &&RuleClause| {
            it.state() != ClauseState::Trial
                || self.settings.rules_only
                || basis == Basis::YoungList
        };
        let guess = Guess {
            folder: self.chosen_years.current(&self.folders, place, message.arrived),
            basis,
            confidence: confidence.into(),
            threshold: threshold.into(),
            clause: found.zip(entry.filter(names_it)).map(|(found, best)| {
                found.rule.plainest_match(features).unwrap_or(best).clause().to_string()
            }),
            doubt,
        };
        let is_barred =
            doubt.is_some() || Character::of(&self.folders, &self.examples, place).is_some();
        let moved = guess.is_sure() && !is_barred;
        let prediction = Prediction {
            id: message.id,
            at: now,
            source: features.kin(Kinship::Source),
            place,
            ground: if is_barred { Ground::Fixed } else { ground },
            inputs,
            confidence,
            moved,
            outcome: if moved { Outcome::Withheld } else { Outcome::Open },
        };
        Some((guess, prediction))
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
        (inputs, confidence)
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

impl Case<'_> {
    fn opinion_of(&self, place: FolderIndex) -> f32 {
        self.ranked.iter().find(|one| one.0 == place).map_or(0.0, |one| one.1)
    }
}
