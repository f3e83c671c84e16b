//! Held mail: what waits in INBOX, and for what.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::actions::{Record, Wait};
use crate::config::AccountConfig;
use crate::message::Identity;
use crate::time::Timestamp;

/// What a held message is waiting for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    Read,
    Answered,
    Time(Timestamp),
}

#[derive(Serialize, Deserialize)]
pub struct Held {
    pub record: Record,
    pub until: Until,
}

/// Oldest first.
#[derive(Serialize, Deserialize)]
pub struct Waiting(pub Vec<Held>);

/// The newest `limit`.
pub fn waiting(account: &Account, config: &AccountConfig, limit: usize) -> Result<Waiting> {
    let mut held = Vec::new();
    for (id, wait) in account.actions().waits().iter().rev().take(limit).rev() {
        held.extend(account.record(id)?.map(|record| Held { record, until: until(wait, config) }));
    }
    Ok(Waiting(held))
}

pub(super) fn until_of(
    account: &Account,
    config: &AccountConfig,
    message: Identity,
) -> Option<Until> {
    let (_, wait) = account.actions().waits().iter().find(|(_, wait)| wait.message == message)?;
    Some(until(wait, config))
}

fn until(wait: Wait, config: &AccountConfig) -> Until {
    match config.file_after_reading.0.and_then(|delay| wait.due(delay)) {
        Some(due) => Until::Time(due),
        None if wait.question.is_some() => Until::Answered,
        None => Until::Read,
    }
}
