//! Which messages the selected folder has, and with what flags.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use async_imap::imap_proto::Response;

use super::connection::{Claimed, Reply};
use super::items::Items;
use super::{Connection, Result, names};
use crate::flags::Flags;

#[derive(Debug, Default)]
pub struct Changes {
    pub flags: BTreeMap<u32, Flags>,
    pub vanished: Vec<RangeInclusive<u32>>,
}

struct Answers {
    changes: Changes,
    /// By position. They are news of other messages, or answers that lack their UID.
    without_uid: BTreeMap<u32, Flags>,
    departures_before: u64,
    mark: String,
}

impl Answers {
    fn take(&mut self, reply: Reply) -> Claimed {
        if let Some(Response::Vanished { uids, .. }) = reply.data {
            self.changes.vanished.extend_from_slice(uids);
        }
        let Some(Items { position, uid, flags, .. }) = Items::read(&reply, &self.mark) else {
            return false;
        };
        match (uid, flags) {
            (Some(uid), Some(flags)) => {
                self.changes.flags.insert(uid, flags);
                self.without_uid.remove(&position);
            }
            (None, Some(flags)) => drop(self.without_uid.insert(position, flags)),
            (_, None) => {}
        }
        true
    }
}

impl Connection {
    /// The flags of every message from `first_uid` on.
    pub async fn flags_from(&mut self, first_uid: u32) -> Result<Changes> {
        self.list_flags(first_uid, "").await
    }

    /// What is new or changed since `modseq`, and with QRESYNC what has gone (RFC 7162).
    pub async fn changes_since(&mut self, modseq: u64) -> Result<Changes> {
        let vanished = if self.qresync { " VANISHED" } else { "" };
        self.list_flags(1, &format!(" (CHANGEDSINCE {modseq}{vanished})")).await
    }

    /// The flags of those of these messages that are still there.
    pub async fn flags_of(&mut self, uids: &[u32]) -> Result<BTreeMap<u32, Flags>> {
        let mut answers = self.answers();
        for batch in uids.chunks(self.batch_size()) {
            let command = format!("UID FETCH {} (FLAGS)", names::uid_set(batch));
            self.ask(&command, |reply| answers.take(reply)).await?;
        }
        Ok(self.complete(answers).await?.flags)
    }

    async fn list_flags(&mut self, first_uid: u32, modifier: &str) -> Result<Changes> {
        let mut answers = self.answers();
        let command = |uids: &str| format!("UID FETCH {uids} (FLAGS){modifier}");
        self.ask_from(first_uid, command, |reply| answers.take(reply)).await?;
        let may_hold_news = !answers.without_uid.is_empty();
        let mut changes = self.complete(answers).await?;
        // `n:*` always includes the last message, however old (RFC 9051 §6.4.9).
        let wanted = changes.flags.split_off(&first_uid);
        self.news.flags |= may_hold_news && !changes.flags.is_empty();
        Ok(Changes { flags: wanted, ..changes })
    }

    fn answers(&self) -> Answers {
        Answers {
            changes: Changes::default(),
            without_uid: BTreeMap::new(),
            departures_before: self.departures,
            mark: self.mark.clone(),
        }
    }

    /// Looks up the UIDs that the server left out.
    async fn complete(&mut self, answers: Answers) -> Result<Changes> {
        let Answers { mut changes, without_uid, departures_before, .. } = answers;
        let without_uid: Vec<_> = without_uid.into_iter().collect();
        for run in without_uid.chunk_by(|a, b| b.0 - a.0 == 1) {
            let unshifted = |connection: &Self| connection.departures == departures_before;
            let positions = run[0].0..=run[run.len() - 1].0;
            let uids = if unshifted(self) { self.uids_at(positions).await? } else { Vec::new() };
            if !unshifted(self) {
                self.news.flags = true;
            } else if uids.len() == run.len() {
                changes.flags.extend(uids.into_iter().zip(run.iter().map(|(_, flags)| *flags)));
            } else {
                self.note_garbled("FETCH");
            }
        }
        Ok(changes)
    }
}
