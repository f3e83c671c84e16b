//! `suggest` and `sweep`: help with the mail that has piled up in INBOX.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::find_folder;
use super::rules::{self, Rules};
use super::survey::with_survey;
use super::undo::{Outcome, move_for_owner};
use crate::account::{Kind, Record, examples};
use crate::daemon::{Account, Task};
use crate::learn::filing::{Clause, RuleEdit};
use crate::learn::topics::{Collection, Suggestion};
use crate::learn::{FolderId, Strength};
use crate::message::Identity;
use crate::observe::{Entry, Flags, Place, Sighting};
use crate::text::printable;
use crate::time;

/// The newest this many messages of INBOX are considered at a time.
const MAX_BACKLOG: usize = 100_000;
const SAMPLES: usize = 3;

/// Each backlog message's place, and the start of its journal record.
type Backlog = HashMap<Identity, (Place, Record)>;

/// Mail that the owner has put in INBOX on purpose, or flagged, is not backlog.
fn is_backlog(entry: &Entry) -> bool {
    !entry.flags.intersects(Flags::FLAGGED | Flags::DELETED | Flags::JUNK)
        && entry.lesson().filing.is_none_or(|filing| filing.strength < Strength::Strong)
}

fn collect(account: &Account, ask_gate: bool) -> Result<(Collection, Backlog)> {
    account.perform(Task::CatchUp)?;
    let mut collection = Collection::default();
    let ledger = account.ledger()?;
    let observer = &ledger.observer;
    let mut added = HashSet::new();
    for example in examples(&ledger.store) {
        let (message, _) = example?;
        let taught =
            observer.index.copies(message.id).find_map(|(_, entry)| entry.history.taught.filing);
        if let Some(filing) = taught.filter(|filing| {
            filing.folder != FolderId::INBOX && observer.folders.is_taught(filing.folder)
        }) && added.insert(message.id)
        {
            collection.add_filed(&message, filing.folder);
        }
    }
    let waiting = observer.index.folder(FolderId::INBOX).rev();
    let waiting = waiting
        .filter(|(_, entry)| is_backlog(entry) && observer.present_copies(entry.id).count() == 1)
        .take(MAX_BACKLOG);
    let sighting = |(place, entry): (Place, &Entry)| Sighting {
        uid: place.uid,
        id: entry.id,
        arrived: entry.arrived.into(),
        flags: entry.flags,
    };
    let mut wanted: Vec<_> = waiting.map(sighting).collect();
    wanted.reverse();
    let validity = observer.folders.get(FolderId::INBOX).map(|inbox| inbox.validity);
    let salt = ledger.meta.salt;
    drop(ledger);

    let mut backlog = Backlog::new();
    let now = time::now();
    with_survey(account, async |survey| {
        ensure!(
            Some(survey.connection.select("INBOX", false).await?.validity) == validity,
            "INBOX has just been renumbered; try again"
        );
        let take = |seen: &Sighting, message: crate::message::Message| {
            if crate::digest::is_digest(&message, salt) {
                return;
            }
            let Ok(ledger) = account.ledger() else { return };
            let models = ledger.memory.models();
            // Spam that was posted to a list would match the list's rule.
            if models.spam.estimate(&message).suspect {
                return;
            }
            let estimate = ask_gate.then(|| models.filer.estimate(&message, now));
            drop(ledger);
            collection.add_backlog(&message, estimate.as_ref());
            let record = Record::new(Kind::Swept, message.id, now)
                .about(&message.from.email, &message.subject);
            backlog.insert(message.id, (Place { folder: FolderId::INBOX, uid: seen.uid }, record));
        };
        survey.read("INBOX", &wanted, take).await
    })?;
    Ok((collection, backlog))
}

#[derive(Serialize)]
pub struct Suggestions(pub Vec<Suggestion>);

pub fn suggest(account: &Account) -> Result<Suggestions> {
    let (collection, _) = collect(account, false)?;
    let names: Vec<_> =
        account.ledger()?.observer.folders.iter().map(|(_, folder)| folder.name.clone()).collect();
    Ok(Suggestions(collection.suggestions(&names)))
}

impl fmt::Display for Suggestions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "INBOX has no large, steady topic without a folder.");
        }
        for suggestion in &self.0 {
            writeln!(out, "{}: {} messages", printable(&suggestion.name), suggestion.count)?;
            suggestion.clauses.iter().try_for_each(|clause| writeln!(out, "  rule: {clause}"))?;
            for sample in &suggestion.samples {
                writeln!(
                    out,
                    "  {}",
                    printable(&format!("\"{}\" from {}", sample.subject, sample.from))
                )?;
            }
            writeln!(out)?;
        }
        writeln!(out, "To create a folder and pin its rule: mailroost suggest --accept NAME")
    }
}

pub fn accept(account: &Account, folder: &str, clauses: Vec<String>) -> Result<Rules> {
    clauses.iter().try_for_each(|clause| clause.parse::<Clause>().map(drop))?;
    if account.ledger()?.observer.folders.named(folder).is_none() {
        account.perform(Task::CreateFolder(folder.to_owned()))?;
    }
    let pinned =
        clauses.into_iter().map(|clause| rules::edit(account, folder, RuleEdit::Pin(clause)));
    pinned.reduce(|earlier, later| earlier.and(later)).context("the suggestion has no rule")?
}

/// What `sweep` would move. It is kept with the account until the owner confirms it.
#[derive(Clone, Serialize)]
pub struct Plan {
    pub plan: u32,
    pub messages: usize,
    pub folders: BTreeMap<String, Share>,
    #[serde(skip)]
    moves: Vec<(Place, Record)>,
}

#[derive(Clone, Default, Serialize)]
pub struct Share {
    pub messages: usize,
    /// The least certain ones, as sender and subject.
    pub samples: Vec<(String, String)>,
}

pub fn plan_sweep(account: &Account, only: Option<&str>) -> Result<Plan> {
    let (collection, mut backlog) = collect(account, true)?;
    let mut placements = collection.sweep();
    placements.sort_by(|a, b| a.confidence.total_cmp(&b.confidence));
    let ledger = account.ledger()?;
    let only = only.map(|name| find_folder(&ledger, name)).transpose()?;
    let folders = &ledger.observer.folders;
    placements.retain(|placement| {
        folders.accepts_filing(placement.folder) && only.is_none_or(|only| only == placement.folder)
    });
    let mut plan =
        Plan { plan: fastrand::u32(..), messages: 0, folders: BTreeMap::new(), moves: Vec::new() };
    for placement in placements {
        let Some((place, record)) = backlog.remove(&placement.id) else { continue };
        let share = plan.folders.entry(folders.name(placement.folder).to_owned()).or_default();
        share.messages += 1;
        if share.samples.len() < SAMPLES {
            share.samples.push((record.from.clone(), record.subject.clone()));
        }
        let (folder_id, confidence) = (Some(placement.folder), Some(placement.confidence.into()));
        plan.moves.push((
            place,
            Record { folder_id, confidence, reason: "you confirmed the sweep".into(), ..record },
        ));
    }
    plan.messages = plan.moves.len();
    let moves = std::mem::take(&mut plan.moves);
    *account.sweep_plan.lock() = Some(Plan { moves, ..plan.clone() });
    Ok(plan)
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (folder, share) in &self.folders {
            writeln!(
                out,
                "{}: {} messages; the least certain are",
                printable(folder),
                share.messages
            )?;
            for (from, subject) in &share.samples {
                writeln!(out, "  {}", printable(&format!("\"{subject}\" from {from}")))?;
            }
        }
        writeln!(out, "{} messages in INBOX belong in existing folders.", self.messages)
    }
}

pub fn sweep(account: &Account, number: u32) -> Result<Outcome> {
    let plan = account
        .sweep_plan
        .lock()
        .take_if(|plan| plan.plan == number)
        .context("that plan is out of date; plan the sweep again")?;
    move_for_owner(account, |ledger| {
        let (batch, at) = (Some(ledger.journal.next_id()), time::now());
        let mut ids = Vec::new();
        for (place, record) in plan.moves {
            if ledger
                .observer
                .index
                .get(place)
                .is_some_and(|entry| entry.id == record.message && is_backlog(entry))
            {
                ids.push(ledger.intend(place, Record { batch, at, ..record }, false)?);
            }
        }
        Ok(ids)
    })
}
