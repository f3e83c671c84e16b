//! The smallest set of clauses that explains a folder. The learner keeps more, as evidence.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::super::examples::Examples;
use super::super::features::Features;
use super::super::folders::FolderIndex;
use super::super::{ClauseReport, ClauseState};
use super::rule_clause::PROOF;
use super::{Rule, RuleClause};
use crate::clause::Template;

impl RuleClause {
    /// Lower for the clause that a person would sooner write: their own, then by kind, source, recipient and words.
    fn obscurity(&self) -> u8 {
        let of = |template| match template {
            Template::KindIs => 1,
            Template::ListIs | Template::FromIs | Template::DomainIs | Template::DomainUnder => 2,
            Template::SubjectHas | Template::BodyHas => 4,
            _ => 3,
        };
        match self.state() {
            ClauseState::Proven => {
                self.clause().required().map(|it| of(it.template)).max().unwrap_or(0)
            }
            ClauseState::Trial | ClauseState::Disabled => u8::MAX,
            _ => 0,
        }
    }
}

impl Rule {
    /// A learned clause is proven only by mail that no better clause explains, and is otherwise shown as on trial.
    pub fn report(&self, place: FolderIndex, examples: &Examples) -> Vec<ClauseReport> {
        let with_mail = |entry| (entry, RuleClause::retained_mail(entry, place, examples));
        let mut entries = Vec::from_iter(self.entries.iter().map(with_mail));
        entries.sort_by_key(|(entry, mail)| {
            (
                entry.obscurity(),
                Reverse(mail.len()),
                entry.clause().required().next().map(|it| it.template),
            )
        });
        let mut explained = BTreeSet::new();
        let report = |(entry, mail): (&RuleClause, Vec<_>)| {
            let mut report = entry.report();
            let own = mail.iter().filter(|slot| !explained.contains(*slot)).count();
            if entry.is_learned() && own < mail.len().min(PROOF as usize) {
                report.state = ClauseState::Trial;
            }
            if report.state < ClauseState::Trial {
                explained.extend(mail);
            }
            report
        };
        entries.into_iter().map(report).collect()
    }

    /// Of the clauses that match, the one to give as the reason.
    pub fn plainest_match(&self, features: &Features) -> Option<&RuleClause> {
        let acting = self
            .entries
            .iter()
            .filter(|it| it.state() < ClauseState::Trial && it.matches(features));
        acting.min_by_key(|it| it.obscurity())
    }
}
