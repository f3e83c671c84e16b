//! The mail that has piled up in INBOX, and the folders that `suggest` offers for it.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::rules::{self, Rules};
use crate::actions::{Act, Cause, Record};
use crate::clause::Clause;
use crate::imap::Sighting;
use crate::learn::Assessment;
use crate::learn::filing::RuleEdit;
use crate::learn::topics::{Collection, Suggestion};
use crate::lesson::{FolderId, Lesson};
use crate::mailbox::Place;
use crate::message::Identity;
use crate::people::Orders;
use crate::policy::{
    Occasion, {self},
};
use crate::session::{Handle, Task, with_survey};
use crate::time;

/// The newest this many messages of INBOX are considered at a time.
const MAX_BACKLOG: usize = 100_000;

/// One message of the backlog.
pub(super) struct Lying {
    pub place: Place,
    /// The start of its journal record.
    pub record: Record,
    pub facts: Assessment,
    pub orders: Orders,
}

pub(super) type Backlog = HashMap<Identity, Lying>;

/// Only with `to_sweep` is the backlog itself returned.
pub(super) fn collect(handle: &Handle, to_sweep: bool) -> Result<(Collection, Backlog)> {
    handle.perform(Task::CatchUp)?;
    let mut collection = Collection::default();
    let account = handle.account()?;
    let mailbox = account.mailbox();
    let mut added = HashSet::new();
    for example in account.examples() {
        let (message, _) = example?;
        let taught =
            mailbox.index().copies(message.id).find_map(|(_, entry)| entry.history.taught.filing);
        if let Some(filing) = taught.filter(|filing| {
            filing.folder != FolderId::INBOX && policy::is_taught(mailbox.folders(), filing.folder)
        }) && added.insert(message.id)
        {
            collection.add_filed(&message, filing.folder);
        }
    }
    let waiting = mailbox.index().folder(FolderId::INBOX).rev();
    let waiting = waiting
        .filter(|(_, entry)| {
            !policy::is_claimed(entry) && mailbox.present_copies(entry.id).count() == 1
        })
        .take(MAX_BACKLOG);

    let mut wanted: Vec<_> = waiting.map(|(place, entry)| entry.sighting(place)).collect();
    wanted.reverse();
    let validity = account.folders().cursor(FolderId::INBOX).validity();
    drop(account);

    let mut backlog = Backlog::new();
    let (now, config) = (time::now(), handle.config());
    with_survey(handle, async |survey| {
        ensure!(
            survey.connection.select("INBOX", false).await?.validity == validity,
            "INBOX has just been renumbered; try again"
        );
        let take = |seen: &Sighting, mut message: crate::message::Message| {
            let Ok(account) = handle.account() else { return };
            let models = account.models();
            models.prepare(&mut message, Lesson::default());
            let (facts, orders) = (models.estimate(&message, now), models.orders(&message));
            let place = Place { folder: FolderId::INBOX, uid: seen.uid };
            let Some(handling) = account.handling(place, now) else { return };
            let route = account.router(&config).route(&facts, &orders, Occasion::Later(handling));
            // Spam that was posted to a list would match the list's rule.
            if account.is_digest(&message) || facts.spam.suspect {
                return;
            }
            drop(account);
            collection.add_backlog(&message, route.allowed_move());
            let record = Record::new(Act::Swept, Cause::ConfirmedSweep, message.id, now)
                .about_message(&message);
            backlog
                .extend(to_sweep.then_some((message.id, Lying { place, record, facts, orders })));
        };
        survey.read("INBOX", &wanted, take).await
    })?;
    Ok((collection, backlog))
}

#[derive(Serialize, Deserialize)]
pub struct Suggestions(pub Vec<Suggestion>);

pub fn suggest(handle: &Handle) -> Result<Suggestions> {
    let (collection, _) = collect(handle, false)?;
    let account = handle.account()?;
    let names: Vec<_> = account.folders().iter().map(|(_, folder)| folder.name.clone()).collect();
    let rules = account.models().filer().rules(time::now());
    let clauses: Vec<_> =
        rules.iter().flat_map(|rule| &rule.clauses).map(|it| it.text.clone()).collect();
    drop(account);
    let mut all = collection.starters(&names);
    all.extend(collection.suggestions(&names, policy::is_ordinary_name));
    all.retain(|suggestion| !suggestion.clauses.iter().any(|it| clauses.contains(it)));
    Ok(Suggestions(all))
}

pub fn accept(handle: &Handle, folder: &str, clauses: Vec<String>) -> Result<Rules> {
    clauses.iter().try_for_each(|clause| clause.parse::<Clause>().map(drop))?;
    let folder = &folder
        .split('/')
        .map(str::trim)
        .filter(|level| !level.is_empty())
        .collect::<Vec<_>>()
        .join("/");
    ensure!(!folder.is_empty(), "the folder needs a name");
    handle.perform(Task::CatchUp)?;
    let account = handle.account()?;
    let known = account.folders().named(folder);
    ensure!(
        known.map_or_else(
            || policy::would_accept_filing(account.folders(), folder, &handle.config()),
            |id| policy::accepts_filing(account.folders(), id)
        ),
        "mailroost files nothing in a folder named {folder:?}; choose another name"
    );
    drop(account);
    if known.is_none() {
        // The error says already that the server would not create it.
        let briefly =
            |error| anyhow!(format!("{error}").replace("the server refused CREATE: ", ""));
        handle.perform(Task::CreateFolder(folder.to_owned())).map_err(briefly)?;
    }
    let pinned =
        clauses.into_iter().map(|clause| rules::edit(handle, folder, RuleEdit::Accept(clause)));
    pinned.reduce(|earlier, later| earlier.and(later)).context("the suggestion has no rule")?
}
