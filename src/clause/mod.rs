//! The rule language: a clause is an AND of possibly negated predicates.

mod meaning;
mod predicate;
mod syntax;

pub use predicate::{Predicate, Template, address_words};
use serde::{Deserialize, Serialize};
pub use syntax::SyntaxError;

use crate::message::Message;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Literal {
    pub negated: bool,
    pub predicate: Predicate,
}

/// Such as `from is "news@example.org" and not subject has "invoice"`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clause {
    /// All must hold. At least one is not negated.
    pub literals: Vec<Literal>,
}

impl Clause {
    /// Takes the headers at their word: see `rests_on_sender` for mail that may be forged.
    pub fn matches(&self, message: &Message) -> bool {
        self.literals.iter().all(|literal| literal.predicate.holds(message) != literal.negated)
    }

    /// It matches, and not by the word of a sender who may be forged.
    pub fn claims(&self, message: &Message) -> bool {
        !(message.signals.sender_forged && self.rests_on_sender()) && self.matches(message)
    }

    pub fn is_only_of_kind(&self) -> bool {
        self.required().all(|it| it.template == Template::KindIs)
    }

    /// Such a clause must not file a message that failed DMARC.
    pub fn rests_on_sender(&self) -> bool {
        self.required().any(|predicate| predicate.template.names_sender())
    }

    /// The predicates that are not negated.
    pub fn required(&self) -> impl Iterator<Item = &Predicate> {
        self.literals.iter().filter(|literal| !literal.negated).map(|literal| &literal.predicate)
    }

    pub fn and(mut self, predicate: Predicate) -> Self {
        self.literals.push(Literal { negated: false, predicate });
        self
    }

    pub fn and_not(mut self, predicate: Predicate) -> Self {
        self.literals.push(Literal { negated: true, predicate });
        self
    }

    /// Equality, whatever the order of the literals.
    pub fn same_as(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| a.literals.iter().all(|one| b.literals.contains(one));
        within(self, other) && within(other, self)
    }
}

impl From<Predicate> for Clause {
    fn from(predicate: Predicate) -> Self {
        Self { literals: vec![Literal { negated: false, predicate }] }
    }
}
