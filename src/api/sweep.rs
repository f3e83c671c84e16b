//! `sweep`: old INBOX mail that belongs in existing folders.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::backlog::{Lying, collect};
use super::find_folder;
use super::undo::{Outcome, move_for_owner};
use crate::actions::{Act, Record, State};
use crate::learn::topics::Ground;
use crate::mailbox::Place;
use crate::policy::{
    Occasion, {self},
};
use crate::session::Handle;
use crate::time::{self, Timestamp};

/// The most messages of one folder that a plan names.
const LISTED: usize = 500;
/// How far back in the journal the last sweep is looked for.
const RECENT_RECORDS: usize = 10_000;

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
    /// The least certain first: sender, subject, and the number by which it can be left out.
    pub samples: Vec<(String, String, u32)>,
}

/// What has become of a sweep's messages.
#[derive(Default, Serialize, Deserialize)]
pub struct PastSweep {
    pub batch: u32,
    pub at: Timestamp,
    pub moved: usize,
    pub pending: usize,
    pub undone: usize,
    /// Of those that were moved, how many are still where it put them.
    pub in_place: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct Exceptions {
    /// Leave out the mail for these folders
    #[arg(long = "except", value_name = "FOLDER", num_args = 1..)]
    pub folders: Vec<String>,
    /// Leave out these messages, by their numbers in the plan
    #[arg(long = "leave", value_name = "NUMBER", num_args = 1..)]
    pub messages: Vec<u32>,
}

impl Exceptions {
    /// A folder is meant by the name that it had in the plan, since it may be gone by now.
    fn apply(&self, moves: &mut Vec<(Place, Record)>) {
        let folders: HashSet<_> = self.folders.iter().map(|it| it.to_lowercase()).collect();
        let uids: HashSet<_> = self.messages.iter().collect();
        moves.retain(|(place, record)| {
            !record.folder.as_ref().is_some_and(|it| folders.contains(&it.to_lowercase()))
                && !uids.contains(&place.uid)
        });
    }
}

pub fn plan(handle: &Handle, only: Option<&str>, except: &Exceptions) -> Result<SweepPlan> {
    let (collection, mut backlog) = collect(handle, true)?;
    let mut placements = collection.sweep();
    placements.sort_by(|a, b| a.confidence.total_cmp(&b.confidence));
    let account = handle.account()?;
    let only = only.map(|name| find_folder(&account, name)).transpose()?;
    let folders = account.folders();
    placements.retain(|it| only.is_none_or(|only| only == it.folder));
    let (config, now) = (handle.config(), time::now());
    let moves = placements.into_iter().filter_map(|it| {
        let Lying { place, record, mut facts, orders } = backlog.remove(&it.id)?;
        if it.ground == Ground::Neighbours {
            facts.filing.guess_by_neighbours(it.folder, it.confidence.into());
        }
        let route = account.router(&config).route(
            &facts,
            &orders,
            Occasion::Later(account.handling(place, now)?),
        );
        let folder_id = Some(route.goes_now().filter(|&folder| folder == it.folder)?);
        Some((
            place,
            Record {
                folder_id,
                folder: Some(folders.name(it.folder).to_owned()),
                confidence: Some(it.confidence.into()),
                ..record
            },
        ))
    });
    let mut moves = moves.collect();
    except.folders.iter().try_for_each(|name| find_folder(&account, name).map(drop))?;
    except.apply(&mut moves);
    let mut plan =
        SweepPlan { plan: fastrand::u32(..), messages: moves.len(), folders: BTreeMap::new() };
    for (place, record) in &moves {
        let name = folders.name(record.folder_id.unwrap_or_default());
        let share = plan.folders.entry(name.to_owned()).or_default();
        share.messages += 1;
        if share.samples.len() < LISTED {
            share.samples.push((record.from.clone(), record.subject.clone(), place.uid));
        }
    }
    handle.make_offer((plan.plan, moves));
    Ok(plan)
}

pub fn sweep(handle: &Handle, number: u32, except: &Exceptions) -> Result<Outcome> {
    move_for_owner(handle, |account| {
        // Taken only now, so that the plan outlasts an attempt that could not reach the server.
        let mut moves =
            handle.take_offer(number).context("that plan is out of date; plan the sweep again")?;
        except.apply(&mut moves);
        let (batch, at) = (Some(account.actions().next_id()), time::now());
        let mut ids = Vec::new();
        for (place, record) in moves {
            let entry = account.mailbox().index().get(place);
            if entry.is_some_and(|entry| entry.id == record.message && !policy::is_claimed(entry)) {
                ids.push(account.intend(place, Record { batch, at, ..record })?.id);
            }
        }
        Ok(ids)
    })
}

pub fn last_sweep(handle: &Handle) -> Result<Option<PastSweep>> {
    let mut last: Option<PastSweep> = None;
    let account = handle.account()?;
    let journal = account.records(None, "");
    let mut others = 0;
    for record in journal {
        let Record { id, at, kind, batch, state, message, folder_id, .. } = record?;
        // Undoing a large sweep makes as many records as the sweep did.
        others += usize::from(kind != Act::Undo && batch.is_none());
        if last.as_ref().map_or(others > RECENT_RECORDS, |sweep| id < sweep.batch) {
            break;
        }
        let Some(batch) = batch else { continue };
        let sweep = last.get_or_insert(PastSweep { batch, at, ..PastSweep::default() });
        sweep.moved += usize::from(state == State::Done);
        let is_in_place = || {
            account
                .mailbox()
                .present_copies(message)
                .any(|(place, _)| Some(place.folder) == folder_id)
        };
        sweep.in_place += usize::from(state == State::Done && is_in_place());
        sweep.pending += usize::from(state == State::Pending);
        sweep.undone += usize::from(state == State::Undone);
    }
    Ok(last)
}
