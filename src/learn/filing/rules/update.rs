//! Brings the rules back into agreement with the binding examples after a lesson.

use super::ranking::{Ranked, Ranking};
use super::rule_clause::Origin;
use super::{Rule, RuleClause, Rules, mail_of};
use crate::clause::Clause;
use crate::config::Restriction;
use crate::learn::filing::examples::{Examples, Slot, Standing};
use crate::learn::filing::features::Features;
use crate::learn::filing::folders::{FolderIndex, Folders, INBOX};
use crate::learn::filing::{ClauseState, RuleChange};
use crate::lesson::Strength;
use crate::people::Owner;

pub(super) const MAX_LITERALS: usize = 4;
/// Clauses kept beyond those that a binding example needs.
const MAX_IDLE_CLAUSES: usize = 40;

/// One lesson's effect on the rules. The message is already among the examples.
pub struct Update<'a> {
    pub features: &'a Features<'a>,
    pub slot: Slot,
    pub place: FolderIndex,
    pub strength: Strength,
    pub examples: &'a mut Examples,
    pub folders: &'a Folders,
    pub grammar: &'a [Restriction],
    pub ranking_weights: &'a [f32],
    pub owner: &'a Owner,
    pub changes: Vec<RuleChange>,
}

impl<'a> Update<'a> {
    /// `mistaken` are the other folders whose rules match the message. `settled` is the mail
    /// that the owner's drags have just shown to belong here.
    pub fn apply(
        mut self,
        rules: &mut Rules,
        mistaken: &[FolderIndex],
        settled: Option<Clause>,
    ) -> Vec<RuleChange> {
        let mut consistent = true;
        for &other in mistaken {
            consistent &= self.uncover(other, rules.of(other));
        }
        if self.place != INBOX {
            let rule = rules.of(self.place);
            if let Some(clause) = settled {
                self.cover_source(rule, clause);
            }
            if !rule.entries.iter().any(|entry| entry.matches(self.features)) {
                consistent &= self.cover(rule);
                self.expire(rule);
            }
        }
        if !consistent {
            self.examples.release(self.slot);
        }
        self.changes
    }

    pub(super) fn allows(&self, restriction: Restriction) -> bool {
        !self.grammar.contains(&restriction)
    }

    pub(super) fn rank(&self, place: FolderIndex, rule: &Rule) -> Vec<Ranked<'a>> {
        let folder = &self.folders[place];
        Ranking {
            examples: self.examples,
            folder,
            place,
            weights: self.ranking_weights,
            owner: self.owner,
        }
        .rank(self.features, rule)
    }

    /// The binding examples that the clause matches: those in `place`, and the others.
    pub(super) fn mail(&self, clause: &Clause, place: FolderIndex) -> (Vec<Slot>, Vec<Slot>) {
        let mail = mail_of(clause, self.examples, Standing::Binding);
        mail.into_iter().partition(|&slot| self.examples[slot].place == place)
    }

    /// It is new to the rule, and matches no other folder's binding mail.
    pub(super) fn is_admissible(&self, clause: &Clause, place: FolderIndex, rule: &Rule) -> bool {
        !rule.entries.iter().any(|entry| entry.clause().same_as(clause))
            && self.mail(clause, place).1.is_empty()
    }

    /// For each clause, the folder's binding mail that it matches.
    pub(super) fn coverage(&self, rule: &Rule) -> Vec<Vec<Slot>> {
        rule.entries.iter().map(|entry| self.mail(entry.clause(), self.place).0).collect()
    }

    /// Drops the trial clauses that no binding example needs, and the stalest of too many others.
    pub(super) fn expire(&mut self, rule: &mut Rule) {
        let mut coverage = self.coverage(rule);
        let mut idle = 0;
        let mut freshest_first: Vec<_> = (0..rule.entries.len()).collect();
        freshest_first.sort_by_key(|&at| std::cmp::Reverse(rule.entries[at].last_right));
        let mut expired = Vec::new();
        for at in freshest_first {
            let entry = &rule.entries[at];
            if !entry.is_learned() || !sole_mail(&coverage, at).is_empty() {
                continue;
            }
            let promising = entry.right > entry.wrong && coverage[at].is_empty();
            if (promising || entry.state() == ClauseState::Proven) && idle < MAX_IDLE_CLAUSES {
                idle += 1;
            } else {
                coverage[at].clear();
                expired.push(at);
            }
        }
        expired.sort_unstable();
        for at in expired.into_iter().rev() {
            rule.entries.remove(at);
        }
    }

    pub(super) fn add(&mut self, rule: &mut Rule, clause: Clause, origin: Origin) {
        self.report(self.place, None, Some(&clause));
        let entry = RuleClause::new(clause, origin, self.features.message.arrived);
        rule.entries.push(if origin == Origin::Dragged {
            entry.with_record(self.place, self.examples)
        } else {
            entry
        });
    }

    pub(super) fn report(
        &mut self,
        place: FolderIndex,
        old: Option<&Clause>,
        new: Option<&Clause>,
    ) {
        self.changes.push(RuleChange {
            folder: self.folders[place].name.clone(),
            old: old.map(Clause::to_string),
            new: new.map(Clause::to_string),
            widened: place == self.place,
        });
    }
}

/// The mail that only the clause at `at` covers.
pub(super) fn sole_mail(coverage: &[Vec<Slot>], at: usize) -> Vec<Slot> {
    let shared =
        |slot| coverage.iter().enumerate().any(|(other, mail)| other != at && mail.contains(slot));
    coverage[at].iter().filter(|&slot| !shared(slot)).copied().collect()
}
