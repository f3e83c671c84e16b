//! One rule per folder in disjunctive normal form, learned incrementally by EmFore (Singh,
//! Cambronero, Gulwani, Le and Verbruggen, CIKM 2023).

mod cover;
mod plain;

pub mod ranking;
mod rule_clause;
mod uncover;
mod update;
mod wording;

use rule_clause::Origin;
pub use rule_clause::{RuleClause, mail_of};
use serde::{Deserialize, Serialize};
pub use update::Update;

use super::ClauseState;
use super::accuracy::Accuracy;
use super::examples::Examples;
use super::features::Features;
use super::folders::{FolderIndex, INBOX};
use crate::clause::Clause;
use crate::people::Ruling;

#[derive(Default, Serialize, Deserialize)]
pub struct Rule {
    pub entries: Vec<RuleClause>,
    /// Right predictions since the last wrong one.
    pub run: u32,
    pub accuracy: Accuracy,
}

impl Rule {
    pub fn position(&self, clause: &Clause) -> Option<usize> {
        self.entries.iter().position(|entry| entry.clause().same_as(clause))
    }

    /// A clause that is there already keeps its record.
    pub fn set(&mut self, clause: Clause, ruling: Ruling) {
        let origin = Origin::from(ruling);
        match self.position(&clause) {
            Some(at) => self.entries[at].origin = origin,
            None => self.entries.push(RuleClause::new(clause, origin, 0)),
        }
    }

    /// Adds or removes the clause that names a kind which the owner files here.
    pub fn set_kind(
        &mut self,
        clause: &Clause,
        place: FolderIndex,
        examples: &Examples,
        wanted: bool,
    ) -> bool {
        match self.position(clause) {
            Some(at) if !wanted && self.entries[at].origin == Origin::Kind => {
                drop(self.entries.remove(at))
            }
            None if wanted => {
                // Those for one sender's mail of that kind say nothing more.
                self.entries.retain(|it| {
                    !(it.is_learned() && it.clause().literals.contains(&clause.literals[0]))
                });
                self.entries.push(
                    RuleClause::new(clause.clone(), Origin::Kind, 0).with_record(place, examples),
                );
            }
            Some(at) if wanted && self.entries[at].is_learned() => {
                self.entries[at].origin = Origin::Kind
            }
            _ => return false,
        }
        true
    }

    pub fn forget(&mut self, clause: &Clause) {
        self.entries.retain(|entry| !entry.clause().same_as(clause));
    }

    /// The most trusted clause that matches and is not disabled.
    pub fn best_match(&self, features: &Features) -> Option<&RuleClause> {
        let acting = self.entries.iter().filter(|entry| entry.state() != ClauseState::Disabled);
        acting
            .filter(|entry| entry.matches(features))
            .max_by(|a, b| a.trust().total_cmp(&b.trust()))
    }

    /// Drops the learned clauses that match a withdrawn message and nothing else in the folder.
    pub fn drop_baseless(&mut self, features: &Features, place: FolderIndex, examples: &Examples) {
        let baseless = |entry: &RuleClause| entry.retained_mail(place, examples).is_empty();
        self.entries
            .retain(|entry| !(entry.is_learned() && entry.matches(features) && baseless(entry)));
    }
}

/// By place.
#[derive(Default, Serialize, Deserialize)]
pub struct Rules(Vec<Rule>);

/// A folder's best matching clause.
#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub place: FolderIndex,
    pub rule: &'a Rule,
    pub entry: &'a RuleClause,
}

impl Rules {
    pub fn get(&self, place: FolderIndex) -> Option<&Rule> {
        self.0.get(usize::from(place))
    }

    pub fn of(&mut self, place: FolderIndex) -> &mut Rule {
        if self.0.len() <= usize::from(place) {
            self.0.resize_with(usize::from(place) + 1, Rule::default);
        }
        &mut self.0[usize::from(place)]
    }

    /// The rules that match, INBOX's aside, in the order in which they apply: the most trusted first.
    pub fn matches(&self, features: &Features) -> Vec<Match<'_>> {
        let mut matches: Vec<_> = (0..FolderIndex::MAX)
            .zip(&self.0)
            .skip(1)
            .filter_map(|(place, rule)| {
                Some(Match { place, rule, entry: rule.best_match(features)? })
            })
            .collect();
        matches.sort_by(|a, b| b.entry.trust().total_cmp(&a.entry.trust()));
        matches
    }

    /// Enters the message in the record of every clause that matches it, and returns the other
    /// folders whose rules claimed it.
    /// That mail was merely `left` in INBOX counts only against learned clauses.
    pub fn score(
        &mut self,
        features: &Features,
        truth: FolderIndex,
        left: bool,
    ) -> Vec<FolderIndex> {
        let mut mistaken = Vec::new();
        for (place, rule) in (0..FolderIndex::MAX).zip(&mut self.0) {
            let right = place == truth;
            let mut matched = false;
            let counts = |entry: &&mut RuleClause| {
                entry.matches(features) && (right || !left || entry.is_learned())
            };
            for entry in rule.entries.iter_mut().filter(counts) {
                entry.note(right, features.message.arrived);
                matched = true;
            }
            if matched {
                rule.accuracy.note(right);
                rule.run = if right { rule.run.saturating_add(1) } else { 0 };
                mistaken.extend((!right && place != INBOX).then_some(place));
            }
        }
        mistaken
    }

    /// Takes a message out of the counts of the clauses that match it.
    pub fn unscore(&mut self, features: &Features, truth: FolderIndex) {
        for (place, rule) in (0..FolderIndex::MAX).zip(&mut self.0) {
            for entry in rule.entries.iter_mut().filter(|entry| entry.matches(features)) {
                let count = if place == truth { &mut entry.right } else { &mut entry.wrong };
                *count = count.saturating_sub(1);
            }
        }
    }
}
