//! `explain`: why a message was moved, or why not.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::waiting::{Until, until_of};
use crate::account::Note;
use crate::actions::Record;
use crate::message::Identity;
use crate::session::Handle;

/// How far back in the journal a message's own records are looked for.
const RECENT_RECORDS: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Explanation {
    /// What the learners thought when it came. Only recent mail has one.
    pub judgement: Option<Note>,
    pub actions: Vec<Record>,
    pub now_in: Vec<String>,
    /// While it is held.
    pub waits_until: Option<Until>,
}

/// `query` is a journal number, a Message-ID, or part of a sender or subject. The newest match is meant.
pub fn explain(handle: &Handle, query: &str) -> Result<Explanation> {
    let account = handle.account()?;
    let numbered = query.trim_start_matches('#').parse().ok();
    let record = numbered.map(|id| account.record(id)).transpose()?.flatten();
    let text = query.trim_matches(['<', '>', ' ']).to_lowercase();
    let mut judgement = None;
    for note in account.notes() {
        let note = note?;
        let exact = record.as_ref().map_or_else(
            || note.message_id.as_ref().is_some_and(|id| id.to_lowercase() == text),
            |record| record.message == note.message,
        );
        let partial = || {
            record.is_none()
                && [&note.from, &note.name, &note.subject]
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
    let recent = account.records(None, from).take(RECENT_RECORDS).filter_map(Result::ok);
    let mut actions: Vec<_> =
        recent.filter(|other| other.message == message).chain(record).collect();
    actions.sort_by_key(|record| record.id);
    actions.dedup();
    let now_in = account
        .mailbox()
        .present_copies(message)
        .map(|(place, _)| account.folders().name(place.folder).to_owned());
    let waits_until = until_of(&account, &handle.config(), message);
    Ok(Explanation { judgement, actions, now_in: now_in.collect(), waits_until })
}
