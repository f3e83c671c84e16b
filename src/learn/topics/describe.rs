//! Finds a short rule for a topic, and a name for its folder.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::collection::{Collection, TermId};
use crate::clause::{Predicate, Template};
use crate::text::clip;

const MAX_CLAUSES: usize = 3;
/// The terms that are tried, alone and in pairs.
const CANDIDATES: usize = 8;
/// The share of a clause's matches that must be in the topic.
const MIN_PRECISION: f32 = 0.85;
/// The share of the topic that each clause must add, and that the rule must reach.
const MIN_GAIN: f32 = 0.15;
const MIN_COVERAGE: f32 = 0.7;
const MAX_NAME_BYTES: usize = 40;

/// An OR of ANDs.
pub(super) struct Rule {
    pub clauses: Vec<Vec<TermId>>,
    pub matches: BTreeSet<usize>,
}

pub(super) struct Describer<'a> {
    collection: &'a Collection,
    /// For each term that a rule may use, the backlog messages that have it.
    holders: Vec<Vec<usize>>,
}

impl<'a> Describer<'a> {
    pub fn new(collection: &'a Collection, backlog: &[usize]) -> Self {
        let mut holders = vec![Vec::new(); collection.terms.len()];
        for &message in backlog {
            for &term in &collection.sketches[message].terms {
                if collection.predicate(term).template != Template::BodyHas {
                    holders[term as usize].push(message);
                }
            }
        }
        // The usual recipient outside lists is the owner. A rule on that would file all their mail.
        for template in [Template::RecipientIs, Template::DeliveredToIs] {
            let of_kind = |term: TermId, kind| collection.predicate(term).template == kind;
            let unlisted = |&&at: &&usize| {
                !collection.sketches[at].terms.iter().any(|&term| of_kind(term, Template::ListIs))
            };
            let addresses = (0..).zip(&mut holders).filter(|(term, _)| of_kind(*term, template));
            if let Some((_, own)) =
                addresses.max_by_key(|(_, all)| all.iter().filter(unlisted).count())
            {
                own.clear();
            }
        }
        Self { collection, holders }
    }

    /// Covers the topic greedily. Nothing if no short rule tells it from the other mail.
    pub fn rule(&self, topic: &[usize]) -> Option<Rule> {
        let members: BTreeSet<usize> = topic.iter().copied().collect();
        let share = |count: usize| count as f32 / topic.len() as f32;
        let mut rule = Rule { clauses: Vec::new(), matches: BTreeSet::new() };
        while rule.clauses.len() < MAX_CLAUSES {
            let uncovered: Vec<usize> = members.difference(&rule.matches).copied().collect();
            let scored = self.candidates(&uncovered).into_iter().filter_map(|clause| {
                let gain = share(uncovered.iter().filter(|&&at| self.holds(&clause, at)).count());
                (gain >= MIN_GAIN && self.is_precise(&clause, topic))
                    .then(|| (gain * self.durability(&clause), clause))
            });
            let Some((_, clause)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            rule.matches.extend(self.matches(&clause));
            rule.clauses.push(clause);
        }
        (share(members.intersection(&rule.matches).count()) >= MIN_COVERAGE).then_some(rule)
    }

    fn candidates(&self, messages: &[usize]) -> Vec<Vec<TermId>> {
        let mut counts = BTreeMap::<TermId, usize>::new();
        let terms = messages.iter().flat_map(|&at| &self.collection.sketches[at].terms);
        for &term in terms.filter(|&&term| !self.holders[term as usize].is_empty()) {
            *counts.entry(term).or_default() += 1;
        }
        // By recall times precision, and then in the order in which a clause reads best.
        let mut terms: Vec<TermId> = counts.keys().copied().collect();
        let merit = |term: TermId| counts[&term].pow(2) * 100 / self.holders[term as usize].len();
        terms.sort_by_cached_key(|&term| {
            (Reverse(merit(term)), self.collection.predicate(term).template)
        });
        terms.truncate(CANDIDATES);
        terms.sort_by_key(|&term| self.collection.predicate(term).template);
        let mut clauses = Vec::new();
        for (at, &first) in terms.iter().enumerate() {
            clauses.push(vec![first]);
            clauses.extend(terms[at + 1..].iter().map(|&second| vec![first, second]));
        }
        clauses
    }

    fn is_precise(&self, clause: &[TermId], topic: &[usize]) -> bool {
        let inside = topic.iter().filter(|&&at| self.holds(clause, at)).count();
        let allowed = (inside as f32 / MIN_PRECISION) as usize;
        self.matches(clause).nth(allowed).is_none()
    }

    /// A clause that is short and rests on a header is likelier to hold for mail yet to come.
    fn durability(&self, clause: &[TermId]) -> f32 {
        let of_term = |&term: &TermId| match self.collection.predicate(term).template {
            Template::ListIs => 0.99,
            Template::FromIs => 0.9,
            Template::DomainIs => 0.88,
            Template::SubjectHas => 0.7,
            _ => 0.85,
        };
        clause.iter().map(of_term).product()
    }

    fn matches(&self, clause: &[TermId]) -> impl Iterator<Item = usize> {
        let holders = clause.iter().map(|&term| &self.holders[term as usize]);
        let fewest = holders.min_by_key(|holders| holders.len());
        fewest.into_iter().flatten().copied().filter(|&at| self.holds(clause, at))
    }

    pub fn holds(&self, clause: &[TermId], message: usize) -> bool {
        clause.iter().all(|&term| self.collection.sketches[message].has(term))
    }
}

/// Strangers wrote the text, so only what is safe in a folder name on any server is kept.
/// `sender` is the name that all its mail bears, if any.
pub(super) fn folder_name(predicate: &Predicate, sender: Option<&str>) -> String {
    const ROLES: [&str; 10] =
        ["reply", "news", "info", "notif", "mail", "support", "hello", "update", "alert", "list"];
    let text = predicate.text.as_str();
    let organisation =
        |domain| str::rsplit(domain, '.').skip(1).find(|label| label.len() > 3).unwrap_or(domain);
    let name = match (predicate.template, text.rsplit_once('@')) {
        (Template::ListIs, _) => match text.split_once(['.', '@']) {
            // Mailing services identify a list by a long number.
            Some((list, domain)) if list.matches(char::is_numeric).count() > 4 => {
                organisation(domain)
            }
            Some((list, _)) => list,
            None => text,
        },
        (Template::DomainIs, _) => organisation(text),
        (_, Some((user, domain))) if ROLES.iter().any(|role| user.contains(role)) => {
            organisation(domain)
        }
        (_, Some((user, _))) => user,
        (_, None) => text,
    };
    let (name, joint) = sender
        .filter(|it| it.contains(char::is_alphabetic) && !it.contains('@'))
        .map_or((name, "-"), |it| (it, " "));
    let pieces = clip(name, MAX_NAME_BYTES).split(|c: char| !c.is_alphanumeric());
    let name = pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(joint);
    let mut letters = name.chars();
    match letters.next() {
        None => "Topic".into(),
        // A list is known by its own spelling.
        Some(_) if predicate.template == Template::ListIs => name,
        Some(first) => first.to_uppercase().chain(letters).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_telling_and_safe() {
        let name =
            |template, text: &str| folder_name(&Predicate { template, text: text.into() }, None);
        assert_eq!(name(Template::ListIs, "rust-users.lists.example.org"), "rust-users");
        assert_eq!(name(Template::ListIs, "80a1b2c3d4.news.example.org"), "example");
        assert_eq!(name(Template::FromIs, "no-reply@mail.example.co.uk"), "Example");
        assert_eq!(name(Template::FromIs, "../a/%*\r\n\"é@example.org"), "A-é");
        assert_eq!(name(Template::ListIs, "../"), "Topic");
    }
}
