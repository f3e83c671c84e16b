//! `status` and `health`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::learn::priority::PriorityStanding;
use crate::learn::spam::SpamStanding;
use crate::policy;
use crate::policy::Shortcoming;
use crate::role::Role;
use crate::session::{Condition, Handle, Mode};
use crate::text::printable;
use crate::time::Timestamp;

#[derive(Serialize, Deserialize)]
pub struct Health {
    pub healthy: bool,
    /// What is wrong for all of the site's users.
    pub site_problem: Option<String>,
    /// Why some of them are not served.
    pub clashes: Vec<String>,
    pub accounts: BTreeMap<String, Condition>,
}

/// A site is well while any of its users is. Never touches a store.
pub fn health<'a>(
    handles: impl IntoIterator<Item = &'a Handle>,
    list_problem: Option<String>,
    clashes: Vec<String>,
) -> Health {
    let (mut accounts, mut refusal) = (BTreeMap::new(), None);
    let (mut tables_are_well, mut site_is_well) = (true, None);
    for handle in handles {
        let condition = handle.condition();
        if handle.configured.is_listed {
            *site_is_well.get_or_insert(false) |= condition.connected && condition.is_healthy();
            refusal = refusal.or_else(|| handle.login.master_refusal());
        } else {
            tables_are_well &= condition.is_healthy();
        }
        accounts.insert(handle.name.clone(), condition);
    }
    let site_problem = list_problem.or(refusal.map(|it| printable(&it.to_string())));
    let is_well = tables_are_well && site_is_well != Some(false) && site_problem.is_none();
    Health { healthy: is_well && !accounts.is_empty(), site_problem, clashes, accounts }
}

pub fn own_health(handle: &Handle) -> Health {
    let condition = handle.condition();
    let healthy = condition.is_healthy();
    Health {
        healthy,
        site_problem: None,
        clashes: Vec::new(),
        accounts: [(handle.name.clone(), condition)].into(),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub account: String,
    pub daemon: bool,
    pub dry_run: bool,
    /// The server is set up to tell of deliveries.
    pub is_woken: bool,
    /// It moves and marks mail by itself.
    pub on: bool,
    pub digest_at: Option<String>,
    /// That of important mail.
    pub mark: String,
    pub condition: Condition,
    /// Nothing before the first connection.
    pub first_start: Option<Timestamp>,
    pub messages: u32,
    pub pending_actions: usize,
    /// Messages that are held in INBOX until they are read.
    pub waiting: usize,
    pub snooze_on: bool,
    pub snoozed: usize,
    /// The folders that get screened and muted mail.
    pub screen: Option<String>,
    pub mute: Option<String>,
    pub time_zone: String,
    /// Otherwise it is the machine's.
    pub has_own_zone: bool,
    pub spam: SpamStanding,
    pub priority: PriorityStanding,
    pub folders: Vec<FolderLine>,
}

#[derive(Serialize, Deserialize)]
pub struct FolderLine {
    pub id: u32,
    pub name: String,
    /// In seconds.
    pub archive_after: Option<i64>,
    pub role: Role,
    pub accepts_mail: bool,

    pub messages: u32,
    /// Messages that the folder learner has been taught belong here.
    pub learned: u32,
    /// By mailroost, over the last two years.
    pub moved: u32,
    pub wrong: u32,
    pub dragged: u32,
}

pub fn status(handle: &Handle) -> Result<Status> {
    let account = handle.account()?;
    let mut lines = BTreeMap::new();
    for (id, folder) in account.folders().iter().filter(|(_, folder)| folder.is_watched()) {
        let (name, messages) = (folder.name.clone(), account.mailbox().index().count(id));
        lines.insert(
            id,
            FolderLine {
                id: id.0,
                archive_after: handle
                    .config()
                    .archive_after(&name)
                    .filter(|_| policy::may_age(folder.role)),
                name,
                role: account.router(&handle.config()).filing_role(id).unwrap_or(folder.role),
                accepts_mail: folder.accepts_mail,

                messages,
                learned: account.models().filer().lessons(id),
                moved: 0,
                wrong: 0,
                dragged: 0,
            },
        );
    }
    for (_, id, tally) in account.actions().tallies() {
        if let Some(line) = lines.get_mut(&id) {
            line.moved += tally.moved;
            line.wrong += tally.wrong;
            line.dragged += tally.dragged;
        }
    }
    let mut folders: Vec<_> = lines.into_values().collect();
    folders.sort_by_cached_key(|line| (line.role != Role::Inbox, line.name.to_lowercase()));
    let mut condition = handle.condition();
    if !condition.connected && !condition.asleep {
        condition.warnings = account.shortcomings(&handle.config());
    }
    condition.warnings.extend(account.models().spam().stall().map(Shortcoming::SpamStalled));
    let serving = |role| {
        policy::destination(account.folders(), role).map(|id| account.folders().name(id).to_owned())
    };
    Ok(Status {
        account: handle.name.clone(),
        daemon: handle.mode.stays_connected(),
        dry_run: handle.mode == Mode::DryRun,
        is_woken: handle.is_woken,
        on: handle.config().acts(),
        digest_at: handle.config().digest_at.map(|at| at.0.strftime("%H:%M").to_string()),
        mark: handle.config().priority.mark.clone(),
        condition,
        first_start: (!folders.is_empty()).then_some(account.mailbox().first_start()),
        messages: folders.iter().map(|line| line.messages).sum(),
        pending_actions: account.actions().intents().count(),
        waiting: account.schedule().waits().count(),
        snooze_on: handle.config().snooze.enabled,
        snoozed: account.schedule().timers().count(),
        screen: serving(Role::Screen),
        mute: serving(Role::Mute),
        time_zone: handle.config().time_zone.name().to_owned(),
        has_own_zone: handle.config().time_zone.is_chosen,
        spam: account.models().spam().standing(),
        priority: account.models().ranker().standing(),
        folders,
    })
}
