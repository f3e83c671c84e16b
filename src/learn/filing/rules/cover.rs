//! Widens a folder's rule to take in a message that it missed.

use super::ranking::Ranked;
use super::rule_clause::{Origin, holds};
use super::update::{MAX_LITERALS, sole_mail};
use super::{Rule, RuleClause, Update};
use crate::clause::{Clause, Literal, Template};
use crate::config::Restriction;
use crate::learn::filing::ClauseState;
use crate::learn::filing::examples::Slot;
use crate::lesson::Strength;

/// How many predicates are tried in a clause, or as the start of a conjunction.
const CANDIDATES: usize = 16;
const SPARES: usize = 6;
/// A replacement may rank this far below the predicate that would make a new clause.
const REPLACEMENT_SLACK: f32 = 0.5;
/// With fewer examples in other folders, nearly any predicate looks exclusive.
const ENOUGH_RIVALS: usize = 10;

impl Update<'_> {
    /// Returns whether a consistent update was found.
    pub(super) fn cover(&mut self, rule: &mut Rule) -> bool {
        let mut ranked = self.rank(self.place, rule);
        let rivals = self.examples.count() - self.examples.in_folder(self.place).count();
        let is_source = |one: &Ranked| one.exclusive && one.term.template <= Template::FromIs;
        if rivals < ENOUGH_RIVALS && ranked.iter().any(is_source) {
            ranked.retain(is_source);
        }
        // A kind or a header alone would speak for every sender, which one message cannot show.
        for one in ranked.iter_mut().filter(|one| is_general(one)) {
            one.exclusive = false;
        }
        let may_add = self.allows(Restriction::NoDisjunction)
            || !rule.entries.iter().any(|entry| entry.origin != Origin::Disabled);
        let best_alone = ranked.iter().find(|one| one.exclusive).filter(|_| may_add);
        let least_rank = best_alone.map_or(f32::MIN, |one| one.rank - REPLACEMENT_SLACK);
        let worthy = ranked.partition_point(|one| one.rank >= least_rank);

        if let Some((at, clause)) = self.replacement(rule, &ranked[..worthy]) {
            let old = rule.entries.remove(at);
            self.report(self.place, Some(old.clause()), Some(&clause));
            rule.entries.push(RuleClause::new(
                clause,
                Origin::Learned,
                self.features.message.arrived,
            ));
        } else if may_add && let Some(clause) = self.new_clause(rule, &ranked) {
            self.add(rule, clause, Origin::Learned);
        } else {
            return false;
        }
        if let Some(entry) = rule.entries.last_mut() {
            let spares = ranked.iter().filter(|one| !is_general(one)).take(SPARES);
            let spares =
                ranked.iter().filter(|one| one.term.template == Template::KindIs).chain(spares);
            entry.spares = spares.map(|one| self.features.predicate(one.term)).collect();
        }
        true
    }

    /// Adds the clause that names the message's sender or list.
    pub(super) fn cover_source(&mut self, rule: &mut Rule, clause: Clause) {
        let is_implied = |entry: &RuleClause| {
            entry.state() <= ClauseState::Proven
                && entry.clause().literals.iter().all(|it| clause.literals.contains(it))
                && !entry.clause().same_as(&clause)
        };
        if rule.entries.iter().any(is_implied) {
            return;
        }
        if let Some(entry) = rule.entries.iter_mut().find(|entry| entry.clause().same_as(&clause)) {
            if entry.is_learned() {
                (entry.origin, entry.wrong) = (Origin::Dragged, 0);
                entry.right =
                    entry.right.max(entry.retained_mail(self.place, self.examples).len() as u32);
            }
        } else if self.allows(Restriction::NoDisjunction) || rule.entries.is_empty() {
            self.outrank(&clause);
            self.add(rule, clause, Origin::Dragged);
        }
        self.expire(rule);
    }

    /// Finds a clause that misses the message by one predicate, and another predicate that holds
    /// for the message and for the mail that only this clause covers.
    fn replacement(&self, rule: &Rule, ranked: &[Ranked]) -> Option<(usize, Clause)> {
        let coverage = self.coverage(rule);
        let may_change = |entry: &RuleClause| {
            entry.is_learned()
                && (entry.state() == ClauseState::Trial || !self.allows(Restriction::NoDisjunction))
        };
        let near_misses: Vec<_> = (rule.entries.iter().enumerate())
            .filter(|(_, entry)| may_change(entry))
            .filter_map(|(at, entry)| {
                let literals = entry.clause().literals.iter().enumerate();
                let mut failing = literals.filter(|(_, literal)| !holds(literal, self.features));
                let (failed, _) = failing.next().filter(|_| failing.next().is_none())?;
                Some((at, failed, sole_mail(&coverage, at)))
            })
            .collect();
        let shared = ranked.iter().filter(|one| self.examples.postings(one.term.key).len() > 1);
        shared.take(CANDIDATES).find_map(|one| {
            near_misses.iter().find_map(|(at, failed, sole)| {
                let mut clause = rule.entries[*at].clause().clone();
                let viable = (one.exclusive || clause.literals.len() > 1)
                    && (!sole.is_empty() || !self.allows(Restriction::NoDisjunction))
                    && sole.iter().all(|&slot| self.examples.has(slot, one.term.key));
                let literal = viable.then(|| self.literal(one))?;
                if clause.literals.contains(&literal) {
                    clause.literals.remove(*failed);
                } else {
                    clause.literals[*failed] = literal;
                }
                self.is_admissible(&clause, self.place, rule).then_some((*at, clause))
            })
        })
    }

    fn new_clause(&mut self, rule: &Rule, ranked: &[Ranked]) -> Option<Clause> {
        let alone = |one: &Ranked| Clause::from(self.features.predicate(one.term));
        let exclusive = ranked.iter().filter(|one| one.exclusive).map(alone);
        let pooled = ranked
            .iter()
            .filter(|one| !is_general(one))
            .take(CANDIDATES)
            .filter_map(|one| self.conjoin(alone(one), ranked));
        let found = exclusive.chain(pooled).find(|one| self.is_admissible(one, self.place, rule));
        if found.is_some() || self.strength < Strength::Strong {
            return found;
        }
        // Nothing tells this message from older mail elsewhere, and the owner has just spoken.
        let clause = alone(
            self.features
                .source()
                .and_then(|source| ranked.iter().find(|one| one.term.key == source.key))
                .or(ranked.iter().find(|one| !is_general(one)))?,
        );
        self.outrank(&clause);
        Some(clause)
    }

    /// Adds predicates from the common pool until no other folder's mail is left.
    fn conjoin(&self, mut clause: Clause, ranked: &[Ranked]) -> Option<Clause> {
        if !self.allows(Restriction::NoConjunction) {
            return None;
        }
        let mut foreign = self.mail(&clause, self.place).1;
        while !foreign.is_empty() && clause.literals.len() < MAX_LITERALS {
            let left_by = |one: &Ranked, slot: &Slot| self.examples.has(*slot, one.term.key);
            let next = ranked.iter().find(|one| !foreign.iter().all(|slot| left_by(one, slot)))?;
            foreign.retain(|slot| left_by(next, slot));
            clause.literals.push(self.literal(next));
        }
        foreign.is_empty().then_some(clause)
    }

    /// Frees the rules from the mail elsewhere that the clause matches.
    fn outrank(&mut self, clause: &Clause) {
        for slot in self.mail(clause, self.place).1 {
            self.examples.release(slot);
        }
    }

    fn literal(&self, ranked: &Ranked) -> Literal {
        Literal { negated: false, predicate: self.features.predicate(ranked.term) }
    }
}

fn is_general(ranked: &Ranked) -> bool {
    matches!(ranked.term.template, Template::KindIs | Template::HeaderHas)
}
