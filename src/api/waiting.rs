//! Held and snoozed mail, and what it waits for.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::actions::{Record, Wait};
use crate::config::AccountConfig;
use crate::message::Identity;
use crate::time::Moment;

/// What a message is waiting for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    Read,
    Answered,
    Time(Moment),
    /// The end of its snooze, if its folder names a time.
    Waking(Option<Moment>),
}

#[derive(Serialize, Deserialize)]
pub struct Held {
    pub record: Record,
    pub until: Until,
}

/// Held mail, the oldest first, and then snoozed mail, the soonest first.
#[derive(Serialize, Deserialize)]
pub struct Waiting(pub Vec<Held>);

/// At most `limit` of each.
pub fn waiting(account: &Account, config: &AccountConfig, limit: usize) -> Result<Waiting> {
    let mut held = Vec::new();
    let mut waits = Vec::from_iter(account.schedule().waits().map(|(_, wait)| wait));
    waits.sort_by_key(|it| it.record);
    for &wait in &waits[waits.len().saturating_sub(limit)..] {
        held.extend(
            account.record(wait.record)?.map(|record| Held { record, until: until(wait, config) }),
        );
    }
    let mut snoozed: Vec<_> =
        account.schedule().timers().filter_map(|(.., it)| Some((it.due, it.record()?))).collect();
    snoozed.sort_unstable();
    for (due, id) in snoozed.into_iter().take(limit) {
        held.extend(account.record(id)?.map(|record| Held { record, until: Until::Waking(due) }));
    }
    Ok(Waiting(held))
}

pub(super) fn until_of(
    account: &Account,
    config: &AccountConfig,
    message: Identity,
) -> Option<Until> {
    Some(until(account.schedule().wait(message)?, config))
}

fn until(wait: Wait, config: &AccountConfig) -> Until {
    match config.file_after_reading.0.and_then(|delay| wait.due(delay)) {
        Some(due) => Until::Time(config.time_zone.at(due).into()),
        None if wait.terms.answer && !wait.is_answered => Until::Answered,
        None => Until::Read,
    }
}
