//! `explain`: why a message was moved, or why not.

use std::fmt;

use anyhow::{Result, bail};
use serde::Serialize;

use super::activity;
use crate::account::{Journal, Note, Notes, Record};
use crate::daemon::Account;
use crate::message::Identity;
use crate::text::printable;
use crate::time;

/// How far back in the journal a message's own records are looked for.
const RECENT_RECORDS: usize = 10_000;

#[derive(Serialize)]
pub struct Explanation {
    /// What the learners thought when it came. Only recent mail has one.
    pub judgement: Option<Note>,
    pub actions: Vec<Record>,
    pub now_in: Vec<String>,
}

/// `query` is a journal number, a Message-ID, or part of a sender or subject. The newest match is meant.
pub fn explain(account: &Account, query: &str) -> Result<Explanation> {
    let ledger = account.ledger()?;
    let numbered = query.trim_start_matches('#').parse().ok();
    let record = numbered.map(|id| ledger.journal.get(&ledger.store, id)).transpose()?.flatten();
    let text = query.trim_matches(['<', '>', ' ']).to_lowercase();
    let mut judgement = None;
    for note in Notes::newest_first(&ledger.store) {
        let note = note?;
        let exact = record.as_ref().map_or_else(
            || note.message_id.as_ref().is_some_and(|id| id.to_lowercase() == text),
            |record| record.message == note.message,
        );
        let partial = || {
            record.is_none()
                && [&note.from, &note.subject]
                    .iter()
                    .any(|field| field.to_lowercase().contains(&text))
        };
        if exact || partial() {
            judgement = Some(note);
            break;
        }
    }
    let message: Identity = match (&record, &judgement) {
        (Some(record), _) => record.message,
        (_, Some(note)) => note.message,
        _ => bail!(
            "no recent message matches {query:?}; give a number from `mailroost log`, a Message-ID, or part of a sender or subject"
        ),
    };
    let from = judgement.as_ref().map_or("", |note| crate::text::clip(&note.from, 32));
    let recent = Journal::newest_first(&ledger.store, None, from)
        .take(RECENT_RECORDS)
        .filter_map(Result::ok);
    let mut actions: Vec<_> =
        recent.filter(|other| other.message == message).chain(record).collect();
    actions.sort_by_key(|record| record.id);
    actions.dedup();
    let now_in = ledger
        .observer
        .present_copies(message)
        .map(|(place, _)| ledger.observer.folders.name(place.folder).to_owned());
    Ok(Explanation { judgement, actions, now_in: now_in.collect() })
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        if let Some(note) = &self.judgement {
            let indented = |evidence: &[String]| {
                evidence.iter().map(|line| format!("  {line}")).collect::<Vec<_>>()
            };
            let moved = self
                .actions
                .iter()
                .find(|record| record.kind.is_automatic() && record.folder.is_some());
            let outcome = moved
                .map_or("left in INBOX".into(), |record| record.deed() + &record.state.remark());
            lines.push(format!(
                "\"{}\" from {}, {}",
                note.subject,
                note.from,
                time::local(note.arrived)
            ));
            lines.push(format!("It was {outcome} because {}.", note.reason));
            lines.push(String::new());
            lines.push(format!(
                "Folder: {}, confidence {:.3}, threshold {:.3}",
                note.guess, note.confidence, note.threshold
            ));
            lines.extend(note.runner_up.iter().map(|(folder, confidence)| {
                format!("  runner-up: {folder}, confidence {confidence:.3}")
            }));
            lines.extend(indented(&note.filing_evidence));
            lines.push(format!("Spam: log-odds {:.2}", note.spam));
            lines.extend(indented(&note.spam_evidence));
            lines.push(format!("Priority: log-odds {:.2}", note.priority));
            lines.extend(indented(&note.priority_evidence));
            lines.push(String::new());
        }
        lines.extend(self.actions.iter().map(activity::line));
        lines.push(if self.now_in.is_empty() {
            "It is no longer on the server.".into()
        } else {
            format!("It is now in {}.", self.now_in.join(" and "))
        });
        lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
    }
}
