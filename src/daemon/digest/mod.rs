//! The daily digest: a message in INBOX that lists what was moved, so that nothing vanishes unnoticed.

mod letter;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::actions::{Record, State};
use crate::api::questions::questions;
use crate::config::TimeOfDay;
use crate::mailbox::Index;
use crate::private_file;
use crate::session::{Belongings, Handle, Task};
use crate::time::{self, DAY, Timestamp};

/// The most that are listed of each side.
const QUESTIONS: usize = 20;

/// Kept beside the store, so that a restore does not bring a second digest.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Sent {
    /// What was moved before this time has been reported.
    until: Timestamp,
    /// The arrival time and the `until` of a digest that may or may not have reached the server.
    attempt: Option<(Timestamp, Timestamp)>,
}

pub struct Digest {
    file: PathBuf,
    /// Not written down, so that a day with nothing to report touches no disk.
    looked: Timestamp,
}

impl Digest {
    pub fn new(state_dir: &Path, account: &str) -> Self {
        let file = Belongings::of(state_dir, account).digest;
        Self { file, looked: 0 }
    }

    pub fn send_if_due(&mut self, handle: &Handle) -> Result<()> {
        let (now, config) = (time::now(), handle.config());
        if let Some(at) =
            config.digest_at.filter(|at| at.has_come_since(self.looked, now, &config.time_zone))
        {
            self.send_once(handle, at)?;
            self.looked = now;
        }
        Ok(())
    }

    fn send_once(&self, handle: &Handle, at: TimeOfDay) -> Result<()> {
        let mut sent: Sent = private_file::read_json(&self.file)?.unwrap_or_default();
        let zone = &handle.config().time_zone;
        if sent.attempt.is_none() && !at.has_come_since(sent.until, time::now(), zone) {
            return Ok(());
        }
        handle.perform(Task::CatchUp)?;
        if let Some((arrived, until)) = sent.attempt
            && has_arrival(&*handle.account()?, arrived)
        {
            sent = Sent { until, attempt: None };
            self.record(sent)?;
        }
        let now = time::now();
        if !at.has_come_since(sent.until, now, zone) {
            return Ok(());
        }
        let since = if (1..=now).contains(&sent.until) { sent.until } else { now - DAY };
        let moves = moves_since(handle, since)?;
        let account = handle.account()?;
        let open = questions(&account, QUESTIONS)?;
        // A question is reason enough for one digest, and not for one each day.
        let has_new_question =
            open.to_you.iter().chain(&open.from_you).any(|it| it.arrived >= since);
        if moves.is_empty() && !has_new_question {
            return Ok(());
        }
        // No other mail has this arrival time, so after a crash it shows whether the digest got there.
        let arrived = (now..).find(|&at| !has_arrival(&account, at)).unwrap_or(now);
        let id = account.digest_id(arrived);
        drop(account);
        self.record(Sent { attempt: Some((arrived, now)), ..sent })?;
        let message = letter::write(handle, &id, arrived, since, &moves, &open).into_bytes();
        handle.perform(Task::Append { message, arrived })?;
        tracing::info!("added the digest to INBOX");
        self.record(Sent { until: now, attempt: None })
    }

    fn record(&self, sent: Sent) -> Result<()> {
        private_file::write_json(&self.file, &sent)
            .with_context(|| format!("cannot write {}", self.file.display()))
    }
}

/// In any folder, or lately gone from one.
fn has_arrival(account: &Account, at: Timestamp) -> bool {
    let folders = account.folders().iter().map(|(id, _)| id).chain([Index::DEPARTED]);
    folders
        .flat_map(|id| account.mailbox().index().folder(id))
        .any(|(_, entry)| i64::from(entry.arrived) == at)
}

/// The automatic moves that still stand, newest first.
fn moves_since(handle: &Handle, since: Timestamp) -> Result<Vec<Record>> {
    let journal = handle.account()?.records(None, "");
    let recent = journal.take_while(|record| record.as_ref().map_or(true, |it| it.at >= since));
    let mut records = recent.collect::<Result<Vec<_>, _>>()?;
    records.retain(|record| {
        record.kind.is_judged()
            && record.folder.is_some()
            && matches!(record.state, State::Done | State::Pending)
    });
    Ok(records)
}
