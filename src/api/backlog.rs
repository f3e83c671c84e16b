//! `suggest` and `sweep`: help with the mail that has piled up in INBOX.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::find_folder;
use super::rules::{self, Rules};
use super::undo::{Outcome, move_for_owner};
use crate::actions::{Act, Cause, Record};
use crate::imap::Sighting;
use crate::learn::filing::{Clause, RuleEdit};
use crate::learn::topics::{Collection, Suggestion};
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Place};
use crate::message::Identity;
use crate::policy::{self, is_backlog};
use crate::session::{Handle, Task, with_survey};
use crate::time;

/// The newest this many messages of INBOX are considered at a time.
const MAX_BACKLOG: usize = 100_000;
const SAMPLES: usize = 3;

/// Each backlog message's place, and the start of its journal record.
type Backlog = HashMap<Identity, (Place, Record)>;

fn collect(handle: &Handle, ask_gate: bool) -> Result<(Collection, Backlog)> {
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
    let sighting = |(place, entry): (Place, &Entry)| Sighting {
        uid: place.uid,
        id: entry.id,
        arrived: entry.arrived.into(),
        flags: entry.flags,
    };
    let mut wanted: Vec<_> = waiting.map(sighting).collect();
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
        let take = |seen: &Sighting, message: crate::message::Message| {
            let Ok(account) = handle.account() else { return };
            let models = account.models();
            // Spam that was posted to a list would match the list's rule.
            if account.is_digest(&message)
                || models.spam().estimate(models.people(), &message).suspect
            {
                return;
            }
            let estimate =
                ask_gate.then(|| models.filer().estimate(models.people(), &message, now));
            if estimate.as_ref().is_some_and(|it| {
                !policy::may_sweep(it, &models.needs(&message, it, now), seen.flags)
            }) {
                return;
            }
            drop(account);
            collection.add_backlog(&message, estimate.as_ref());
            let record = Record::new(Act::Swept, Cause::ConfirmedSweep, message.id, now)
                .about(&message.from.email, &message.subject);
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
    let names: Vec<_> =
        handle.account()?.folders().iter().map(|(_, folder)| folder.name.clone()).collect();
    Ok(Suggestions(collection.suggestions(&names, policy::is_ordinary_name)))
}

pub fn accept(handle: &Handle, folder: &str, clauses: Vec<String>) -> Result<Rules> {
    clauses.iter().try_for_each(|clause| clause.parse::<Clause>().map(drop))?;
    if handle.account()?.folders().named(folder).is_none() {
        handle.perform(Task::CreateFolder(folder.to_owned()))?;
    }
    let pinned =
        clauses.into_iter().map(|clause| rules::edit(handle, folder, RuleEdit::Accept(clause)));
    pinned.reduce(|earlier, later| earlier.and(later)).context("the suggestion has no rule")?
}

/// What `sweep` would move. The owner confirms it by its number.
#[derive(Clone, Serialize, Deserialize)]
pub struct SweepPlan {
    pub plan: u32,
    pub messages: usize,
    pub folders: BTreeMap<String, Share>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Share {
    pub messages: usize,
    /// The least certain ones, as sender and subject.
    pub samples: Vec<(String, String)>,
}

pub fn plan_sweep(handle: &Handle, only: Option<&str>) -> Result<SweepPlan> {
    let (collection, mut backlog) = collect(handle, true)?;
    let mut placements = collection.sweep();
    placements.sort_by(|a, b| a.confidence.total_cmp(&b.confidence));
    let account = handle.account()?;
    let only = only.map(|name| find_folder(&account, name)).transpose()?;
    let folders = &account.folders();
    placements.retain(|placement| {
        policy::accepts_filing(folders, placement.folder)
            && only.is_none_or(|only| only == placement.folder)
    });
    let mut plan = SweepPlan { plan: fastrand::u32(..), messages: 0, folders: BTreeMap::new() };
    let mut moves = Vec::new();
    for placement in placements {
        let Some((place, record)) = backlog.remove(&placement.id) else { continue };
        let share = plan.folders.entry(folders.name(placement.folder).to_owned()).or_default();
        share.messages += 1;
        if share.samples.len() < SAMPLES {
            share.samples.push((record.from.clone(), record.subject.clone()));
        }
        let (folder_id, confidence) = (Some(placement.folder), Some(placement.confidence.into()));
        moves.push((place, Record { folder_id, confidence, ..record }));
    }
    plan.messages = moves.len();
    handle.make_offer((plan.plan, moves));
    Ok(plan)
}

pub fn sweep(handle: &Handle, number: u32) -> Result<Outcome> {
    let moves =
        handle.take_offer(number).context("that plan is out of date; plan the sweep again")?;
    move_for_owner(handle, |account| {
        let (batch, at) = (Some(account.actions().next_id()), time::now());
        let mut ids = Vec::new();
        for (place, record) in moves {
            if account
                .mailbox()
                .index()
                .get(place)
                .is_some_and(|entry| entry.id == record.message && is_backlog(entry))
            {
                ids.push(account.intend(place, Record { batch, at, ..record })?.id);
            }
        }
        Ok(ids)
    })
}
