//! What one lesson does to every part of the filer.

use super::examples::{Example, Slot, Standing};
use super::features::{Features, Kinship, habit_key};
use super::folders::{FolderIndex, INBOX};
use super::opinion::Vector;
use super::predictions::{Ground, Outcome, Prediction};
use super::rules::Update;
use super::source::SourceMail;
use super::{Filer, RuleChange, corrections};
use crate::clause::{Clause, Predicate};
use crate::lesson::{Filing, Strength};
use crate::message::{Kind, Message, Sort};
use crate::people::{Drag, HabitChanges, Habits, Name, People};
use crate::time::{DAY, Timestamp};

const PICKED_OUT: i64 = 3 * DAY;

/// What a lesson has done to the rules, and what `people` is to keep of it.
#[derive(Default)]
pub struct Taught {
    pub changes: Vec<RuleChange>,
    pub habits: HabitChanges,
}

impl Filer {
    /// Takes back what the message taught `before`, and teaches `after`.
    pub fn teach(
        &mut self,
        people: &People,
        message: &Message,
        before: Option<Filing>,
        after: Option<Filing>,
        is_unread: bool,
        now: Timestamp,
    ) -> Taught {
        let mut habits = HabitChanges::default();
        let features = self.features(message);
        let vector = Vector::of(&features, &self.examples);
        let sort = SourceMail::of(&features, &self.examples).sort;
        let taught = self.take_back(&features, &vector, before);
        let dragged_to =
            taught.filter(|_| before.is_some_and(|it| it.strength == Strength::Strong));
        if let Some((source, place)) = features.habit_name(sort).zip(dragged_to) {
            habits.take_back_drag(people.habits(), source, self.folders[place].id);
        }
        let lesson =
            after.and_then(|after| Some((self.folders.admit(after.folder)?, after.strength)));
        let lesson = lesson.filter(|&(place, strength)| {
            let admit = |source| {
                habits.admit(people.habits(), source, self.folders[place].id, message.arrived)
            };
            strength == Strength::Strong || features.habit_name(sort).is_none_or(admit)
        });
        self.arrivals.note(&features, lesson.map(|(place, _)| place));
        self.personal.learn(message.id, lesson.map(|(place, _)| place));
        let Some((place, strength)) = lesson else {
            self.predictions.forget(|prediction| prediction.id == message.id);
            if let Some(place) = taught {
                self.rules.of(place).drop_baseless(&features, place, &self.examples);
            }
            return Taught { changes: Vec::new(), habits };
        };
        let was_moved_there =
            |it: &mut Prediction| it.moved && it.place == place && it.outcome != Outcome::Withheld;
        if !self.predictions.find(message.id).is_some_and(was_moved_there) {
            self.folders.note_use(place, message.arrived);
        }
        let moved_to =
            self.check_predictions((people.habits(), &mut habits), message, place, strength, now);
        let from = taught.or(moved_to).filter(|&from| from != INBOX);
        let (mut changes, mut settled) = (Vec::new(), None);
        if strength == Strength::Strong {
            after.into_iter().for_each(|it| {
                self.chosen_years.note(&self.folders, place, it.folder, message.arrived)
            });
            let taken_from = from.filter(|_| place == INBOX);
            let source = SourceMail::with_sort(&features, &self.examples, sort);
            let distinction =
                taken_from.and_then(|from| corrections::distinction(&source, people.owner(), from));
            // An exception says nothing against the rest of the source's mail.
            if distinction.is_none() {
                settled = self.note_drag(
                    (people.habits(), &mut habits),
                    &features,
                    sort,
                    from,
                    place,
                    now,
                );
            }
            let kept = distinction.or_else(|| {
                corrections::exception_to_order(&features, self.rules.get(taken_from?)?)
            });
            changes.extend(kept.and_then(|clause| corrections::keep(self.rules.of(INBOX), clause)));
        }
        self.folders.note_lesson(place);
        self.linear.learn(&vector, &self.folders, place);
        let mistaken =
            self.rules.score(&features, place, place == INBOX && strength == Strength::Weak);
        let slot =
            self.examples.add(&features, &vector.weights, place, sort, self.tuning.retention);
        changes.extend(self.name_kind(message));
        // What will decide the next such message is written down, so that the owner can read it.
        let by_precedent = || {
            SourceMail::with_sort(&features, &self.examples, sort)
                .has_precedents(place)
                .then(|| source_clause(&features, sort))?
        };
        let settled = settled.or_else(by_precedent);
        let update = Update {
            owner: people.owner(),
            features: &features,
            slot,
            place,
            strength,
            examples: &mut self.examples,
            folders: &self.folders,
            grammar: &self.settings.grammar,
            ranking_weights: &self.tuning.weights.ranking,
            changes,
        };
        let mut changes = update.apply(&mut self.rules, &mistaken, settled);
        if strength == Strength::Strong {
            let source = SourceMail::with_sort(&features, &self.examples, sort);
            changes.extend(corrections::withdraw(self.rules.of(INBOX), &source, place, is_unread));
        }
        if self.examples.trim() {
            self.linear.compact(&self.examples, &self.folders);
        }
        Taught { changes, habits }
    }

    /// Returns the folder that the message had been taught for.
    fn take_back(
        &mut self,
        features: &Features,
        vector: &Vector,
        before: Option<Filing>,
    ) -> Option<FolderIndex> {
        let before = before?;
        let place = self.folders.find(before.folder)?;
        if let Some(slot) = self.examples.find(features.message.id) {
            self.examples.remove(slot);
            self.folders.take_back_lesson(place);
            self.rules.unscore(features, place);
            self.linear.unlearn(vector, place);
        }

        Some(place)
    }

    /// Returns the folder that the message was to be moved to, if any.
    fn check_predictions(
        &mut self,
        (known, habits): (&Habits, &mut HabitChanges),
        message: &Message,
        truth: FolderIndex,
        strength: Strength,
        now: Timestamp,
    ) -> Option<FolderIndex> {
        let mut moved_to = None;
        let mut closed = Vec::new();
        // That it was read and left is what would have happened had it been held, too.
        if strength == Strength::Weak && truth == INBOX {
            self.predictions.forget(|it| {
                it.id == message.id && matches!(it.ground, Ground::Kind | Ground::Precedent)
            });
        }
        if let Some(prediction) = self.predictions.find(message.id) {
            let earlier = prediction.verdict().map(|(right, _)| right);
            prediction.outcome =
                if prediction.place == truth { Outcome::Right } else { Outcome::Wrong };
            moved_to = prediction.moved.then_some(prediction.place);
            if earlier != Some(prediction.place == truth) {
                closed.push(prediction.clone());
            }
        }
        closed.extend(self.predictions.close_unchallenged(now, strength != Strength::Weak));
        for prediction in &closed {
            self.adapt_gate(prediction);
            if prediction.moved
                && prediction.outcome == Outcome::Unchallenged
                && let Some(source) = prediction.source
            {
                let folder = self.folders[prediction.place].id;
                for sort in Sort::ALL {
                    let name = Name::hashed(habit_key(source, sort));
                    habits.note_move_stood(known, name, folder, prediction.at);
                }
            }
        }
        moved_to
    }

    fn adapt_gate(&mut self, prediction: &Prediction) {
        let Some((right, weight)) = prediction.verdict() else { return };
        let (inputs, shipped) = (&prediction.inputs, &self.tuning.weights);
        match prediction.ground {
            Ground::Gate => self.gate.learn(&shipped.gate, inputs, right, weight),
            Ground::RulesGate => self.rules_gate.learn(&shipped.rules_gate, inputs, right, weight),
            Ground::Habit | Ground::Fixed | Ground::Kind | Ground::Precedent => {}
        }
    }

    /// If this drag settles where all such mail from the message's source goes, returns a clause for that mail.
    fn note_drag(
        &mut self,
        (known, habits): (&Habits, &mut HabitChanges),
        features: &Features,
        sort: Sort,
        from: Option<FolderIndex>,
        place: FolderIndex,
        now: Timestamp,
    ) -> Option<Clause> {
        let (source, name) = features.kin(Kinship::Source).zip(features.habit_name(sort))?;
        // Picking some old mail out of INBOX does not move a source that has long had its folder.
        let is_later = |it: &Example| {
            it.place != place
                && it.place != INBOX
                && it.arrived > features.message.arrived + PICKED_OUT
        };
        if from.is_none()
            && SourceMail::with_sort(features, &self.examples, sort)
                .of_its_sort()
                .filter(|(_, it)| is_later(it))
                .count()
                >= 3
        {
            return None;
        }
        let drag = Drag {
            from: from.map(|from| self.folders[from].id),
            to: self.folders[place].id,
            topic: features.kin(Kinship::Topic),
            is_reply: features.message.is_reply(),
            at: now,
        };
        let habit = habits.note_drag(known, name, &drag);
        if !habit.is_ripe() {
            return None;
        }
        let examples = &self.examples;
        let elsewhere: Vec<Slot> = (examples.having(source, Standing::Kept))
            .filter(|&slot| examples[slot].place != place && examples[slot].sort == sort)
            .collect();
        // Mail that the owner spreads over folders is filed by topic, not by its source.
        let mut folders: Vec<_> = elsewhere.iter().map(|&slot| examples[slot].place).collect();
        folders.retain(|&one| one != INBOX);
        if features.message.kind == Kind::Personal && is_scattered(folders) {
            return None;
        }
        habit.settle();
        elsewhere.into_iter().for_each(|slot| self.examples.remove(slot));
        // The owner has changed their mind, which is no fault of the earlier guesses.
        let overtaken = |one: &Prediction| one.verdict().is_none() || one.place != place;
        self.predictions.forget(|one| one.source == Some(source) && overtaken(one));
        source_clause(features, sort)
    }

    /// Keeps the clause for the message's kind in the rule of the folder where the owner files that kind.
    fn name_kind(&mut self, message: &Message) -> Vec<RuleChange> {
        if !(message.kind.is_mailing()) || self.settings.rules_only {
            return Vec::new();
        }
        let (usual, clause) =
            (self.arrivals.folder(message), Clause::from(Predicate::kind_is(message.kind)));
        let mut changes = Vec::new();
        for (place, folder) in self.folders.iter().filter(|&(place, _)| place != INBOX) {
            let wanted = usual == Some(place);
            if self.rules.of(place).set_kind(&clause, place, &self.examples, wanted) {
                let [old, new] = [!wanted, wanted].map(|it| it.then(|| clause.to_string()));
                changes.push(RuleChange { folder: folder.name.clone(), old, new, widened: wanted });
            }
        }
        changes
    }
}

/// For all mail of this sort from the message's source.
fn source_clause(features: &Features, sort: Sort) -> Option<Clause> {
    let (message, clause) = (features.message, Clause::from(features.named_source()?));
    // One address sends adverts and receipts alike, while a list is seldom used for both.
    let is_mixed = message.telling_list().is_none()
        && sort == Sort::of(message.kind)
        && message.kind.is_mailing()
        && (message.signals.listed || message.kind != Kind::Newsletter);
    Some(if is_mixed { clause.and(Predicate::kind_is(message.kind)) } else { clause })
}

/// More than a fifth of them differ from the commonest.
fn is_scattered(mut folders: Vec<FolderIndex>) -> bool {
    folders.sort_unstable();
    let commonest = folders.chunk_by(FolderIndex::eq).map(<[_]>::len).max().unwrap_or(0);
    5 * commonest < 4 * folders.len()
}
