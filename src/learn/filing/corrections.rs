//! INBOX's learned rule: what the owner takes back stays, and so does its like from then on.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::features::{Features, key_of};
use super::folders::{FolderIndex, INBOX};
use super::{Clause, ClauseState, Filer, Predicate, RuleChange, Template};
use crate::lesson::FolderId;
use crate::message::{Kind, Message, Sort, Word, Words};
use crate::people::{People, Ruling};

/// Subjects that it takes to see a template, and the most that are read.
const SUBJECTS: RangeInclusive<usize> = 2..=30;
const MAX_CLAUSES: usize = 500;

impl Filer {
    /// What tells a message that was taken out of `from` from its source's other mail there.
    pub(super) fn distinction(
        &self,
        people: &People,
        features: &Features,
        from: FolderIndex,
    ) -> Option<Clause> {
        let (message, source) =
            (features.message, Clause::from(features.predicate(features.source()?)));
        let filed =
            || self.of_source(features).filter(|(_, it)| it.place == from && it.id != message.id);
        let own_sort = filed().filter(|(_, it)| it.sort == Sort::of(message.kind)).count();
        let owner =
            message.to.iter().chain(&message.cc).find(|to| people.owner().has_address(&to.email));
        // Some lists address every post to each member.
        let is_rare = |it: &Predicate| {
            let having = filed().filter(|&(slot, _)| self.examples.has(slot, key_of(it)));
            2 * having.count() <= filed().count()
        };
        let copied = (owner.filter(|_| message.kind == Kind::Discussion))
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
        Some(source.and(predicate))
    }

    /// A pin or a suggestion does not learn, so what is taken back from one needs a clause even if
    /// nothing sets it apart.
    pub(super) fn exception_to_fixed(
        &self,
        features: &Features,
        from: FolderIndex,
    ) -> Option<Clause> {
        let state = self.rules.get(from)?.best_match(features)?.state();
        let (message, source) =
            (features.message, Clause::from(features.predicate(features.source()?)));
        matches!(state, ClauseState::Pinned | ClauseState::Accepted).then(|| {
            match message.is_automatic() {
                true => source.and(Predicate::kind_is(message.kind)),
                false => source,
            }
        })
    }

    pub(super) fn keep_in_inbox(
        &mut self,
        people: &mut People,
        clause: Clause,
    ) -> Option<RuleChange> {
        let rule = self.rules.of(INBOX);
        if rule.position(&clause).is_some() || rule.entries.len() >= MAX_CLAUSES {
            return None;
        }
        let text = clause.to_string();
        rule.set(clause, Ruling::Correction);
        people.edits_mut().add(FolderId::INBOX, text.clone(), Ruling::Correction);
        Some(RuleChange { folder: "INBOX".into(), old: None, new: Some(text), widened: false })
    }

    /// The owner has dragged to `folder` a message that INBOX's learned rule keeps. That ends a clause only if
    /// they did so `unread`, or if it covers most of what they file from that source: filing an alert after
    /// reading it is no change of mind.
    pub fn withdraw_corrections(
        &mut self,
        people: &mut People,
        message: &Message,
        folder: FolderId,
        unread: bool,
    ) -> Vec<RuleChange> {
        let (Some(rule), Some(place)) = (self.rules.get(INBOX), self.folders.find(folder)) else {
            return Vec::new();
        };
        let features = self.features(message);
        let filed: Vec<_> = self
            .of_source(&features)
            .filter(|(_, it)| it.place == place)
            .map(|(slot, _)| slot)
            .collect();
        let ended = rule.entries.iter().filter(|it| {
            let is_broad = || {
                let covered = it.retained_mail(place, &self.examples);
                !message.kind.is_alert()
                    && 2 * filed.iter().filter(|slot| covered.contains(slot)).count() > filed.len()
            };
            place != INBOX
                && it.state() == ClauseState::Correction
                && it.matches(&features)
                && (unread || is_broad())
        });
        let ended: Vec<_> = ended.map(|it| it.clause().clone()).collect();
        let withdraw = |clause: Clause| {
            let text = clause.to_string();
            self.rules.of(INBOX).forget(&clause);
            people.edits_mut().remove(FolderId::INBOX, |kept| kept == text);
            RuleChange { folder: "INBOX".into(), old: Some(text), new: None, widened: false }
        };
        ended.into_iter().map(withdraw).collect()
    }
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
