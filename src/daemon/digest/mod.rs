//! The daily digest: a message in INBOX, so that nothing vanishes unnoticed.

mod letter;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::letter::Letter;
use crate::account::Account;
use crate::actions::{Act, Cause, Record};
use crate::api::digest::digest;
use crate::config::TimeOfDay;
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Index, Marks, Place};
use crate::session::{Belongings, Handle, Preferences, Task};
use crate::time::{self, DAY, HOUR, Moment, Timestamp};
use crate::{policy, private_file, words};

const SENDER: &str = "digest@mailroost.invalid";
/// While so many lie unread in INBOX, one comes only each week.
const MOST_UNREAD: usize = 3;
const WEEK: i64 = 7 * DAY - 2 * HOUR;
/// How far back a digest goes for what unread ones have said.
const LONGEST_SPAN: i64 = 14 * DAY;

/// Kept beside the store, so that a restore does not bring a second digest.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Sent {
    /// What was moved before this time has been reported.
    until: Timestamp,
    /// The arrival time and the `until` of a digest that may or may not have reached the server.
    attempt: Option<(Timestamp, Timestamp)>,
    /// Of each that may still be unread, its arrival time and from when it reports.
    #[serde(default)]
    unread: Vec<(Timestamp, Timestamp)>,
}

pub struct Digest {
    file: PathBuf,
    /// Not written down, so that a day with nothing to report touches no disk.
    looked: Timestamp,
}

impl Digest {
    pub fn new(state_dir: &Path, account: &str) -> Self {
        Self { file: Belongings::of(state_dir, account).digest, looked: 0 }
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
        let (zone, asked) = (
            &handle.config().time_zone,
            Preferences::read(&handle.state_dir, &handle.name).digest_since,
        );
        let is_due =
            |last: Timestamp| at.has_come_since(last.max(asked.unwrap_or(0)), time::now(), zone);
        if sent.attempt.is_none() && !is_due(sent.until) {
            return Ok(());
        }
        handle.perform(Task::CatchUp)?;
        let (account, now) = (handle.account()?, time::now());
        if let Some((arrived, until)) = sent.attempt
            && has_arrival(&account, arrived)
        {
            (sent.until, sent.attempt) = (until, None);
            self.record(&sent)?;
        }
        let first_start = account.mailbox().first_start();
        let last = if (1..=now).contains(&sent.until) {
            sent.until
        } else {
            first_start.max(asked.unwrap_or(0)).max(now - LONGEST_SPAN)
        };
        sent.unread.retain(|&(arrived, _)| unread_in_inbox(&account, arrived).is_some());
        let is_piling_up = sent.unread.len() >= MOST_UNREAD;
        if !is_due(sent.until.max(last))
            || (is_piling_up && now - last < WEEK)
            || !digest(&account, last, now)?.has_news
        {
            return Ok(());
        }
        let since =
            sent.unread.iter().map(|it| it.1.max(now - LONGEST_SPAN)).fold(last, Timestamp::min);
        let content = digest(&account, since, now)?;
        // No other mail has this arrival time, so after a crash it shows whether the digest got there.
        let arrived = (now..).find(|&at| !has_arrival(&account, at)).unwrap_or(now);
        let id = account.digest_id(arrived);
        drop(account);
        let letter = Letter {
            id: &id,
            date: arrived,
            subject: words::digest::subject(&content),
            opening: opening(zone.at(since).into(), sent.unread.len()),
            sections: words::digest::sections(&content),
            dashboard: handle.dashboard_url.as_deref(),
        };
        let earlier = sent.unread.clone();
        sent.unread.push((arrived, since));
        self.record(&Sent { attempt: Some((arrived, now)), ..sent.clone() })?;
        handle.perform(Task::Append { message: letter.write().into_bytes(), arrived })?;
        tracing::info!("added the digest to INBOX");
        self.record(&Sent { until: now, attempt: None, ..sent })?;
        earlier.into_iter().try_for_each(|(arrived, _)| put_away(handle, arrived))
    }

    fn record(&self, sent: &Sent) -> Result<()> {
        private_file::write_json(&self.file, sent)
            .with_context(|| format!("cannot write {}", self.file.display()))
    }
}

fn opening(since: Moment, unread: usize) -> String {
    let pile = match unread {
        0 => "",
        _ if unread + 1 < MOST_UNREAD => " It covers the last digest too, which you have not read.",
        _ => {
            " It covers the last digests too. While they lie unread in INBOX, one comes only each week."
        }
    };
    format!("Since {since}.{pile}")
}

/// An unread digest that a newer one covers goes to Archive, if there is one.
fn put_away(handle: &Handle, arrived: Timestamp) -> Result<()> {
    let intent = handle.amend(|account| {
        let Some(place) = unread_in_inbox(account, arrived) else { return Ok(None) };
        let id = account.mailbox().index().get(place).map(|it| it.id).unwrap_or_default();
        let record = Record::new(Act::Aged, Cause::Superseded, id, time::now()).about(
            SENDER,
            "mailroost",
            "An unread digest",
        );
        Ok(account.archive(place, record)?)
    })?;
    intent.map_or(Ok(()), |_| handle.perform(Task::CatchUp))
}

fn unread_in_inbox(account: &Account, arrived: Timestamp) -> Option<Place> {
    let mut all = account.mailbox().index().folder(FolderId::INBOX).filter(|(_, it)| {
        it.history.marks.contains(Marks::DIGEST) && i64::from(it.arrived) == arrived
    });
    all.find(|(_, it)| !it.flags.contains(Flags::SEEN) && !policy::is_claimed(it))
        .map(|(place, _)| place)
}

/// In any folder, or lately gone from one.
fn has_arrival(account: &Account, at: Timestamp) -> bool {
    let folders = account.folders().iter().map(|(id, _)| id).chain([Index::DEPARTED]);
    folders
        .flat_map(|id| account.mailbox().index().folder(id))
        .any(|(_, entry)| i64::from(entry.arrived) == at)
}
