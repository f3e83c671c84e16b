//! Narrows a rule that claimed another folder's message.

use super::rule_clause::{Origin, holds};
use super::update::MAX_LITERALS;
use super::{Rule, Update};
use crate::clause::{Clause, Literal, Template};
use crate::config::Restriction;
use crate::learn::filing::ClauseState;
use crate::learn::filing::examples::Slot;
use crate::learn::filing::features::key_of;
use crate::learn::filing::folders::FolderIndex;
use crate::lesson::Strength;

impl Update<'_> {
    /// Returns whether the rule of `place` now leaves the message alone.
    pub(super) fn uncover(&mut self, place: FolderIndex, rule: &mut Rule) -> bool {
        let mut consistent = true;
        for at in (0..rule.entries.len()).rev() {
            let entry = &rule.entries[at];
            if !entry.matches(self.features) {
                continue;
            }
            let proven = entry.state() == ClauseState::Proven
                || (self.strength == Strength::Strong && entry.has_long_record());
            if entry.origin == Origin::Kind {
                continue;
            }
            // Mail that was merely left lying is no reason to touch a clause that works.
            if !entry.is_learned() || (proven && self.strength == Strength::Weak) {
                consistent = false;
                continue;
            }
            let old = entry.clause().clone();
            let mail = if proven {
                entry.retained_mail(place, self.examples)
            } else {
                self.mail(&old, place).0
            };
            let discredited = !proven && self.strength == Strength::Strong;
            if !mail.is_empty()
                && let Some(new) = self.narrowed(place, rule, at, &mail)
            {
                self.report(place, Some(&old), Some(&new));
                rule.entries[at].reword(new);
            } else if mail.is_empty() || discredited {
                self.report(place, Some(&old), None);
                rule.entries.remove(at);
                mail.into_iter().for_each(|slot| self.examples.release(slot));
            } else {
                consistent = false;
            }
        }
        consistent
    }

    /// A clause that holds for `mail` and not for the message: by replacing a predicate if
    /// possible, else by adding one.
    fn narrowed(
        &self,
        place: FolderIndex,
        rule: &Rule,
        at: usize,
        mail: &[Slot],
    ) -> Option<Clause> {
        let entry = &rule.entries[at];
        let old = entry.clause();
        let spares: Vec<_> = (entry.spares.iter())
            .filter(|spare| mail.iter().all(|&slot| self.examples.has(slot, key_of(spare))))
            .map(|spare| Literal { negated: false, predicate: spare.clone() })
            .filter(|literal| !holds(literal, self.features))
            .collect();
        let replaced = spares
            .iter()
            .filter(|it| it.predicate.template != Template::KindIs)
            .flat_map(|spare| replacements(old, spare));
        let admissible = |clause: &Clause| self.is_admissible(clause, place, rule);
        if let Some(clause) = replaced.into_iter().find(admissible) {
            return Some(clause);
        }
        if !self.allows(Restriction::NoConjunction) {
            return None;
        }
        let extended = |literal: &Literal| {
            let literals = old.literals.iter().chain([literal]).cloned().collect();
            Some(Clause { literals }).filter(|_| old.literals.len() < MAX_LITERALS)
        };
        if let Some(clause) = spares.iter().filter_map(extended).find(admissible) {
            return Some(clause);
        }
        let negation = self.negation(mail)?;
        let stale = replacements(old, &negation).filter(|new| new.required().eq(old.required()));
        stale.chain(extended(&negation)).find(admissible)
    }

    /// The best predicate of the message that none of `mail` has, negated.
    fn negation(&self, mail: &[Slot]) -> Option<Literal> {
        if !self.allows(Restriction::NoNegation) {
            return None;
        }
        let ranked = self.rank(self.place, &Rule::default());
        let absent = |key| !mail.iter().any(|&slot| self.examples.has(slot, key));
        let best = ranked.iter().find(|one| absent(one.term.key))?;
        Some(Literal { negated: true, predicate: self.features.predicate(best.term) })
    }
}

/// The clause with each literal in turn replaced by `literal`.
fn replacements(clause: &Clause, literal: &Literal) -> impl Iterator<Item = Clause> {
    (0..clause.literals.len()).map(move |at| {
        let mut replaced = clause.clone();
        replaced.literals[at] = literal.clone();
        replaced
    })
}
