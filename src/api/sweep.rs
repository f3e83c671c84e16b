//! `sweep`: old INBOX mail that belongs in existing folders.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::backlog::collect;
use super::find_folder;
use super::undo::{Outcome, move_for_owner};
use crate::account::Account;
use crate::actions::Record;
use crate::mailbox::Place;
use crate::policy::{self, is_backlog};
use crate::session::Handle;
use crate::time;

/// The most messages of one folder that a plan names.
const LISTED: usize = 500;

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
    fn apply(&self, account: &Account, moves: &mut Vec<(Place, Record)>) -> Result<()> {
        let folders = self.folders.iter().map(|name| find_folder(account, name).map(Some));
        let folders: HashSet<_> = folders.collect::<Result<_>>()?;
        let uids: HashSet<_> = self.messages.iter().collect();
        moves.retain(|(place, record)| {
            !folders.contains(&record.folder_id) && !uids.contains(&place.uid)
        });
        Ok(())
    }
}

pub fn plan(handle: &Handle, only: Option<&str>, except: &Exceptions) -> Result<SweepPlan> {
    let (collection, mut backlog) = collect(handle, true)?;
    let mut placements = collection.sweep();
    placements.sort_by(|a, b| a.confidence.total_cmp(&b.confidence));
    let account = handle.account()?;
    let only = only.map(|name| find_folder(&account, name)).transpose()?;
    let folders = account.folders();
    placements.retain(|it| {
        policy::accepts_filing(folders, it.folder) && only.is_none_or(|only| only == it.folder)
    });
    let moves = placements.into_iter().filter_map(|it| {
        let (place, record) = backlog.remove(&it.id)?;
        Some((
            place,
            Record { folder_id: Some(it.folder), confidence: Some(it.confidence.into()), ..record },
        ))
    });
    let mut moves = moves.collect();
    except.apply(&account, &mut moves)?;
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
    let mut moves =
        handle.take_offer(number).context("that plan is out of date; plan the sweep again")?;
    move_for_owner(handle, |account| {
        except.apply(account, &mut moves)?;
        let (batch, at) = (Some(account.actions().next_id()), time::now());
        let mut ids = Vec::new();
        for (place, record) in moves {
            let entry = account.mailbox().index().get(place);
            if entry.is_some_and(|entry| entry.id == record.message && is_backlog(entry)) {
                ids.push(account.intend(place, Record { batch, at, ..record })?.id);
            }
        }
        Ok(ids)
    })
}
