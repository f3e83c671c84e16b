//! The mail that has piled up in INBOX, and the folders that `suggest` offers for it.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::rules::{self, Rules};
use crate::actions::{Act, Cause, Record};
use crate::imap::Sighting;
use crate::learn::filing::{Clause, RuleEdit};
use crate::learn::topics::{Collection, Suggestion};
use crate::lesson::{FolderId, Lesson};
use crate::mailbox::Place;
use crate::message::Identity;
use crate::policy::{self, is_backlog};
use crate::session::{Handle, Task, with_survey};
use crate::time;

/// The newest this many messages of INBOX are considered at a time.
const MAX_BACKLOG: usize = 100_000;

/// Each backlog message's place, and the start of its journal record.
pub(super) type Backlog = HashMap<Identity, (Place, Record)>;

/// With `to_sweep`, mail that must stay is left out.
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
        .filter(|(_, entry)| is_backlog(entry) && mailbox.present_copies(entry.id).count() == 1)
        .take(MAX_BACKLOG);

    let mut wanted: Vec<_> = waiting.map(|(place, entry)| entry.sighting(place)).collect();
    wanted.reverse();
    let validity = account.folders().cursor(FolderId::INBOX).validity();
    drop(account);

    let mut backlog = Backlog::new();
    let now = time::now();
    with_survey(handle, async |survey| {
        ensure!(
            survey.connection.select("INBOX", false).await?.validity == validity,
            "INBOX has just been renumbered; try again"
        );
        let take = |seen: &Sighting, mut message: crate::message::Message| {
            let Ok(account) = handle.account() else { return };
            let models = account.models();
            models.people().excuse(&mut message, Lesson::default());
            // Spam that was posted to a list would match the list's rule.
            if account.is_digest(&message)
                || models.spam().estimate(models.people(), &message).suspect
            {
                return;
            }
            let estimate = models.filer().estimate(models.people(), &message, now);
            if to_sweep
                && !policy::may_sweep(
                    &estimate,
                    &models.needs(&message, &estimate, now),
                    seen.flags,
                )
            {
                return;
            }
            drop(account);
            collection.add_backlog(&message, Some(&estimate));
            let record = Record::new(Act::Swept, Cause::ConfirmedSweep, message.id, now)
                .about_message(&message);
            backlog.insert(message.id, (Place { folder: FolderId::INBOX, uid: seen.uid }, record));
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
