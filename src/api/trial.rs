//! `rules try`: the mail on the server that a clause matches.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::clause::{Clause, Predicate, Template};
use crate::learn::topics::Headline;
use crate::mailbox::Folder;
use crate::mailbox::Place;
use crate::message::VIA;
use crate::message::{Identity, Message};
use crate::policy;
use crate::session::{Handle, with_survey};

/// The most messages that are fetched for one clause.
const MAX_READ: usize = 2000;
const SAMPLES: usize = 5;

#[derive(Default, Serialize, Deserialize)]
pub struct Matches {
    /// As it was understood.
    pub clause: String,
    pub folders: BTreeMap<String, usize>,
    /// The newest.
    pub samples: Vec<Headline>,
    /// Some mail was not looked at.
    pub partial: bool,
}

/// Looks at the mail that mailroost retains, and then at the rest of INBOX and of the folders that it learns.
pub fn try_clause(handle: &Handle, text: &str) -> Result<Matches> {
    let clause = Clause::typed(text)?;
    let (mut tried, mut found) = (HashSet::new(), Vec::new());
    let examples = handle.account()?.examples();
    for example in examples {
        let (message, _) = example?;
        if tried.insert(message.id) && clause.matches(&message) {
            found.push(message);
        }
    }
    let complete = read_the_rest(handle, &clause, &tried, |mut message| {
        handle
            .account()
            .into_iter()
            .for_each(|it| it.models().prepare(&mut message, Default::default()));
        found.extend(clause.matches(&message).then_some(message));
    });
    let partial = !complete.unwrap_or(false);
    let mut matches = Matches { clause: clause.to_string(), partial, ..Matches::default() };
    let account = handle.account()?;
    found.sort_by_key(|message| std::cmp::Reverse(message.arrived));
    for message in found {
        let Some((place, _)) = account.mailbox().present_copies(message.id).next() else {
            continue;
        };
        *matches.folders.entry(account.folders().name(place.folder).to_owned()).or_default() += 1;
        if matches.samples.len() < SAMPLES {
            matches.samples.push(Headline {
                id: message.id,
                from: message.from.email,
                subject: message.subject,
            });
        }
    }
    Ok(matches)
}

/// Returns whether it read all that could match. The server narrows that down where it can.
fn read_the_rest(
    handle: &Handle,
    clause: &Clause,
    tried: &HashSet<Identity>,
    mut take: impl FnMut(Message),
) -> Result<bool> {
    let untried = |(place, entry): (Place, &crate::mailbox::Entry)| {
        (!tried.contains(&entry.id)).then(|| entry.sighting(place))
    };
    let account = handle.account()?;
    let folders =
        account.folders().iter().filter(|&(id, _)| policy::is_taught(account.folders(), id));
    let rest_of = |(id, folder): (_, &Folder)| {
        (folder.clone(), Vec::from_iter(account.mailbox().index().folder(id).filter_map(untried)))
    };
    let rests = Vec::from_iter(folders.map(rest_of).filter(|(_, rest)| !rest.is_empty()));
    let is_indexed = !account.folders().is_backfilling();
    drop(account);
    if rests.is_empty() {
        return Ok(is_indexed);
    }
    with_survey(handle, async |survey| {
        let mut room = MAX_READ;
        for (folder, mut rest) in rests {
            survey.connection.select(&folder.wire, false).await?;
            if let Some((header, text)) = clause.required().find_map(search_key) {
                let hits = survey.connection.search_header(header, text).await?;
                rest.retain(|it| hits.contains(&it.uid));
            }
            survey
                .read(&folder.name, &rest[rest.len().saturating_sub(room)..], |_, message| {
                    take(message)
                })
                .await?;
            let Some(left) = room.checked_sub(rest.len()) else { return Ok(false) };
            room = left;
        }
        Ok(is_indexed)
    })
}

/// A header that has this text whenever the predicate holds.
fn search_key(Predicate { template, text }: &Predicate) -> Option<(&'static str, &str)> {
    let header = match template {
        Template::ListIs => "List-Id",
        Template::FromIs | Template::DomainIs | Template::DomainUnder | Template::FromHas => "From",
        Template::ToIs | Template::ToHas => "To",
        Template::CcIs | Template::CcHas => "Cc",
        Template::SubjectHas | Template::SubjectContains => "Subject",
        _ => return None,
    };
    (text.is_ascii() && !text.contains('*') && !text.contains(VIA)).then_some((header, text))
}
