//! A clause within a rule, with its record.

use serde::{Deserialize, Serialize};

use crate::clause::{Clause, Literal, Predicate, Template};
use crate::learn::filing::accuracy::Accuracy;
use crate::learn::filing::examples::{Examples, Slot, Standing};
use crate::learn::filing::features::{Features, Key, key_of};
use crate::learn::filing::folders::FolderIndex;
use crate::learn::filing::{ClauseReport, ClauseState};
use crate::people::{FormerClause, Ruling};
use crate::time::Timestamp;

pub(super) const PROOF: u32 = 3;
/// A proven clause is right at least this many times for each time that it is wrong.
const PROVEN_ODDS: u32 = 9;
/// No single message discredits a clause that has been right this much more often than wrong.
const LONG_RECORD: u32 = 10;
/// As much of a record as counts towards its accuracy.
const RECENT: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Learned,
    /// Learned from repeated drags, which are proof enough until it errs.
    Dragged,
    Pinned,
    Disabled,
    Accepted,
    Correction,
    /// The owner files all mail of a kind here. It goes when they stop, and learning does not narrow it.
    Kind,
    Chosen,
}

impl From<Ruling> for Origin {
    fn from(ruling: Ruling) -> Self {
        match ruling {
            Ruling::Pinned => Self::Pinned,
            Ruling::Disabled => Self::Disabled,
            Ruling::Accepted => Self::Accepted,
            Ruling::Correction => Self::Correction,
            Ruling::Chosen => Self::Chosen,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct RuleClause {
    clause: Clause,
    /// The key of the first predicate, which spares most messages a full test.
    first: Key,
    pub origin: Origin,
    pub right: u32,
    pub wrong: u32,
    pub accuracy: Accuracy,
    pub last_right: Timestamp,
    /// Well-ranked predicates of the message that last shaped it, to narrow it with.
    pub spares: Vec<Predicate>,
}

impl RuleClause {
    pub fn new(clause: Clause, origin: Origin, now: Timestamp) -> Self {
        Self {
            first: first_key(&clause),
            clause,
            origin,
            right: 0,
            wrong: 0,
            accuracy: Accuracy::default(),
            last_right: now,
            spares: Vec::new(),
        }
    }

    /// Counts the folder's examples that have shown it to be right.
    pub fn with_record(self, place: FolderIndex, examples: &Examples) -> Self {
        Self { right: self.retained_mail(place, examples).len() as u32, ..self }
    }

    pub fn former(&self) -> FormerClause {
        let Self { origin, right, wrong, last_right, .. } = *self;
        let rulings = [
            Ruling::Pinned,
            Ruling::Disabled,
            Ruling::Accepted,
            Ruling::Correction,
            Ruling::Chosen,
        ];
        let ruling = rulings.into_iter().find(|&ruling| origin == ruling.into());
        let proven = self.state() == ClauseState::Proven;
        FormerClause { ruling, proven, right, wrong, last_right }
    }

    pub fn restored(clause: Clause, former: FormerClause) -> Self {
        let FormerClause { ruling, proven, right, wrong, last_right } = former;
        let learned = if proven && wrong == 0 { Origin::Dragged } else { Origin::Learned };
        let mut entry = Self::new(clause, ruling.map_or(learned, Origin::from), last_right);
        // The mistakes are spread evenly, since their order is not known.
        let all = u64::from(right) + u64::from(wrong);
        for step in 0..all.min(RECENT.into()) {
            entry
                .accuracy
                .note(step * u64::from(wrong) / all == (step + 1) * u64::from(wrong) / all);
        }
        Self { right, wrong, ..entry }
    }

    pub fn has_long_record(&self) -> bool {
        self.right >= LONG_RECORD.saturating_add(self.wrong.saturating_mul(2))
    }

    pub fn clause(&self) -> &Clause {
        &self.clause
    }

    /// Keeps the record.
    pub fn reword(&mut self, clause: Clause) {
        self.first = first_key(&clause);
        self.clause = clause;
    }

    /// Learning may change it.
    pub fn is_learned(&self) -> bool {
        matches!(self.origin, Origin::Learned | Origin::Dragged)
    }

    pub fn state(&self) -> ClauseState {
        match self.origin {
            Origin::Pinned => ClauseState::Pinned,
            Origin::Disabled => ClauseState::Disabled,
            Origin::Accepted => ClauseState::Accepted,
            Origin::Correction => ClauseState::Correction,
            Origin::Chosen => ClauseState::Chosen,
            Origin::Kind => ClauseState::Proven,
            Origin::Dragged if self.wrong == 0 => ClauseState::Proven,
            _ if self.right >= PROOF.max(self.wrong.saturating_mul(PROVEN_ODDS)) => {
                ClauseState::Proven
            }
            _ => ClauseState::Trial,
        }
    }

    pub fn report(&self) -> ClauseReport {
        let Self { right, wrong, .. } = *self;
        ClauseReport { text: self.clause.to_string(), state: self.state(), right, wrong }
    }

    /// It names a list alone and is still on trial, but has been right and never wrong.
    pub fn is_promising_list(&self) -> bool {
        matches!(&self.clause.literals[..], [only] if only.predicate.template == Template::ListIs)
            && self.state() == ClauseState::Trial
            && self.right > 0
            && self.wrong == 0
    }

    /// The owner's clauses come first; the others go by their record.
    pub fn trust(&self) -> f32 {
        match self.origin {
            Origin::Pinned | Origin::Chosen | Origin::Correction => {
                50.0 + self.clause.literals.len() as f32
            }
            // Any other clause that is proven says more.
            Origin::Kind => self.accuracy.log_odds().clamp(0.8, 1.0),
            _ => self.accuracy.log_odds(),
        }
    }

    pub fn matches(&self, features: &Features) -> bool {
        let message = features.message;
        (features.has(self.first) || !self.is_learned())
            && !(message.signals.sender_forged && self.clause.rests_on_sender())
            && self.clause.literals.iter().all(|literal| holds(literal, features))
    }

    /// The examples in `place` that it matches, binding or not.
    pub fn retained_mail(&self, place: FolderIndex, examples: &Examples) -> Vec<Slot> {
        let mut mail = mail_of(&self.clause, examples, Standing::Kept);
        mail.retain(|&slot| examples[slot].place == place);
        mail
    }

    pub fn note(&mut self, right: bool, arrived: Timestamp) {
        self.accuracy.note(right);
        if right {
            self.right = self.right.saturating_add(1);
            self.last_right = self.last_right.max(arrived);
        } else {
            self.wrong = self.wrong.saturating_add(1);
        }
    }
}

fn first_key(clause: &Clause) -> Key {
    clause.required().next().map(key_of).unwrap_or_default()
}

pub fn holds(Literal { negated, predicate }: &Literal, features: &Features) -> bool {
    // Keys can collide, and a forged sender has none, so the message has the last word.
    let likely = *negated
        || features.has(key_of(predicate))
        || !predicate.is_indexed()
        || predicate.template == Template::DomainUnder;
    (likely && predicate.holds(features.message)) != *negated
}

/// The examples that the clause matches, of those that stand at least this high.
pub fn mail_of(clause: &Clause, examples: &Examples, standing: Standing) -> Vec<Slot> {
    let indexed = |predicate: &&Predicate| predicate.is_indexed();
    let keys = clause.required().filter(indexed).map(key_of);
    let rarest = keys.min_by_key(|&key| examples.postings(key).len());
    let mut mail: Vec<Slot> = match rarest {
        Some(key) => examples.having(key, standing).collect(),
        None => {
            (0..examples.slots() as Slot).filter(|&s| examples[s].standing >= standing).collect()
        }
    };
    for Literal { negated, predicate } in &clause.literals {
        let key = key_of(predicate);
        if !indexed(&predicate) {
            let contains = |slot: Slot| {
                predicate.template == Template::SubjectContains
                    && examples[slot].subject.to_lowercase().contains(&predicate.text)
            };
            mail.retain(|&slot| contains(slot) != *negated);
        } else if *negated || Some(key) != rarest {
            mail.retain(|&slot| examples.has(slot, key) != *negated);
        }
    }
    mail
}
