//! INBOX's learned rule: what the owner takes back stays, and so does its like from then on.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::features::{Features, key_of};
use super::folders::{FolderIndex, INBOX};
use super::rules::{Rule, RuleClause};
use super::source::SourceMail;
use super::{ClauseState, RuleChange};
use crate::clause::{Clause, Predicate, Template};
use crate::message::{Kind, Message, Sort, Word, Words};
use crate::people::{Owner, Ruling};

/// Subjects that it takes to see a template, and the most that are read.
const SUBJECTS: RangeInclusive<usize> = 2..=30;
const MAX_CLAUSES: usize = 500;

/// What tells a message that was taken out of `from` from its source's other mail there.
pub fn distinction(source: &SourceMail, owner: &Owner, from: FolderIndex) -> Option<Clause> {
    let (features, message) = (source.features, source.features.message);
    let filed = || source.in_folder(from).filter(|(_, it)| it.id != message.id);
    let own_sort = filed().filter(|(_, it)| it.sort == Sort::of(message.kind)).count();
    let own_address = message.to.iter().chain(&message.cc).find(|to| owner.has_address(&to.email));
    // Some lists address every post to each member.
    let is_rare = |it: &Predicate| {
        let having = filed().filter(|&(slot, _)| source.examples().has(slot, key_of(it)));
        2 * having.count() <= filed().count()
    };
    let copied = (own_address.filter(|_| message.kind == Kind::Discussion))
        .map(|owner| Predicate { template: Template::RecipientIs, text: owner.email.clone() });
    let predicate = if let Some(copied) = copied.filter(is_rare) {
        copied
    } else if message.kind.is_alert() && 2 * own_sort <= filed().count() {
        Predicate::kind_is(message.kind)
    } else if let Some(word) = new_word(message, filed().map(|(_, it)| &*it.subject)) {
        Predicate { template: Template::SubjectHas, text: word }
    } else if own_sort == 0 && filed().next().is_some() && message.is_automatic() {
        Predicate::kind_is(message.kind)
    } else {
        return None;
    };
    Some(Clause::from(features.named_source()?).and(predicate))
}

/// The owner's own clauses do not learn, so what is taken back from one needs a clause even if nothing sets it apart.
pub fn exception_to_order(features: &Features, rule: &Rule) -> Option<Clause> {
    let is_ordered = |it: &RuleClause| {
        matches!(it.state(), ClauseState::Pinned | ClauseState::Chosen | ClauseState::Accepted)
    };
    rule.entries.iter().find(|it| is_ordered(it) && it.matches(features))?;
    let (message, source) = (features.message, Clause::from(features.named_source()?));
    Some(if message.is_automatic() { source.and(Predicate::kind_is(message.kind)) } else { source })
}

/// Adds the clause to INBOX's rule.
pub fn keep(inbox: &mut Rule, clause: Clause) -> Option<RuleChange> {
    if inbox.position(&clause).is_some() || inbox.entries.len() >= MAX_CLAUSES {
        return None;
    }
    let new = Some(clause.to_string());
    inbox.set(clause, Ruling::Correction);
    Some(RuleChange { folder: "INBOX".into(), old: None, new, widened: false })
}

/// The owner has dragged to `place` a message that INBOX's learned rule keeps. That ends a clause only if
/// they did so `unread`, or if it covers most of what they file from that source: filing an alert after
/// reading it is no change of mind.
pub fn withdraw(
    inbox: &mut Rule,
    source: &SourceMail,
    place: FolderIndex,
    unread: bool,
) -> Vec<RuleChange> {
    let filed = Vec::from_iter(source.in_folder(place).map(|(slot, _)| slot));
    let is_broad = |it: &RuleClause| {
        let covered = it.retained_mail(place, source.examples());
        !source.features.message.kind.is_alert()
            && 2 * filed.iter().filter(|slot| covered.contains(slot)).count() > filed.len()
    };
    let ended = inbox.entries.extract_if(.., |it| {
        place != INBOX
            && it.state() == ClauseState::Correction
            && it.matches(source.features)
            && (unread || is_broad(it))
    });
    let change = |it: RuleClause| RuleChange {
        folder: "INBOX".into(),
        old: Some(it.clause().to_string()),
        new: None,
        widened: false,
    };
    ended.map(change).collect()
}

/// The longest word of the message's subject that a template's `subjects` never have.
fn new_word<'a>(message: &Message, subjects: impl Iterator<Item = &'a str>) -> Option<String> {
    let is_lasting = |word: &Word| !word.text.contains(|c: char| c.is_ascii_digit());
    let subjects: Vec<_> = subjects.take(*SUBJECTS.end()).map(Words::of).collect();
    let all: Vec<_> =
        subjects.iter().flat_map(Words::iter).filter(is_lasting).map(|word| word.text).collect();
    let known: BTreeSet<_> = all.iter().copied().collect();
    // A template's subjects together have few more words than any one of them.
    let is_template = SUBJECTS.contains(&subjects.len())
        && 2 * known.len() * subjects.len()
            <= 3 * all.len() + subjects.len() * (subjects.len() - 2);
    let new =
        message.subject_words.iter().filter(|word| is_lasting(word) && !known.contains(word.text));
    new.min_by_key(|word| Reverse(word.text.len()))
        .filter(|_| is_template)
        .map(|word| word.text.to_owned())
}
