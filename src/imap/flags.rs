//! Which messages the selected folder has, and with what flags.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use async_imap::imap_proto::Response;

use super::connection::{Claimed, Reply};
use super::items::Items;
use super::{Connection, Result, Stop, names};
use crate::flags::Flags;

#[derive(Debug, Default)]
pub struct Changes {
    pub flags: BTreeMap<u32, Flags>,
    /// By UID, where the server gives them. One command gives all that it changes the same (RFC 7162 §3.1).
    pub modseqs: BTreeMap<u32, u64>,
    pub vanished: Vec<RangeInclusive<u32>>,
}

/// Which part of a folder to list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Since {
    /// Every message from this one on.
    Uid(u32),
    /// What is new or changed, and with QRESYNC what has gone (RFC 7162).
    Modseq(u64),
}

impl Since {
    fn first_uid(self) -> u32 {
        if let Self::Uid(uid) = self { uid } else { 1 }
    }

    fn command(self, uids: &str, qresync: bool) -> String {
        let vanished = if qresync { " VANISHED" } else { "" };
        match self {
            Self::Uid(_) => format!("UID FETCH {uids} (FLAGS)"),
            Self::Modseq(it) => format!("UID FETCH {uids} (FLAGS) (CHANGEDSINCE {it}{vanished})"),
        }
    }

    /// `n:*` always includes the last message, however old (RFC 9051 §6.4.9). Returns whether it did.
    fn trim(self, changes: &mut Changes) -> bool {
        changes.flags.extract_if(..self.first_uid(), |_, _| true).count() > 0
    }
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
        let Some(Items { position, uid, flags, modseq, .. }) = Items::read(&reply, &self.mark)
        else {
            return false;
        };
        match (uid, flags) {
            (Some(uid), Some(flags)) => {
                self.changes.flags.insert(uid, flags);
                self.changes.modseqs.extend(modseq.map(|it| (uid, it)));
                self.without_uid.remove(&position);
            }
            (None, Some(flags)) => drop(self.without_uid.insert(position, flags)),
            (_, None) => {}
        }
        true
    }
}

impl Connection {
    /// The flags of those of these messages that are still there.
    pub async fn flags_of(&mut self, uids: &[u32]) -> Result<BTreeMap<u32, Flags>> {
        let mut answers = self.answers();
        for batch in uids.chunks(self.batch_size()) {
            let command = format!("UID FETCH {} (FLAGS)", names::uid_set(batch));
            self.ask(&command, |reply| answers.take(reply)).await?;
        }
        Ok(self.complete(answers).await?.flags)
    }

    pub async fn changes(&mut self, since: Since) -> Result<Changes> {
        let (mut answers, qresync) = (self.answers(), self.qresync);
        let command = |uids: &str| since.command(uids, qresync);
        self.ask_from(since.first_uid(), command, |reply| answers.take(reply)).await?;
        let may_hold_news = !answers.without_uid.is_empty();
        let mut changes = self.complete(answers).await?;
        self.news.flags |= since.trim(&mut changes) && may_hold_news;
        Ok(changes)
    }

    /// Of each folder, opened afresh. Nothing where the answer was not plain and whole, and needs `changes`.
    pub async fn changes_in(
        &mut self,
        stops: &mut [Stop],
        since: &[Since],
    ) -> Result<Vec<Option<Changes>>> {
        if stops.first().is_some_and(|first| first.wire == self.open_wire()) {
            self.leave();
        }
        let command = |it: &Since| it.command(&format!("{}:*", it.first_uid()), self.qresync);
        let questions: Vec<_> = since.iter().map(command).enumerate().collect();
        let mut answers: Vec<_> = since.iter().map(|_| self.answers()).collect();
        let outcomes = self.tour(stops, &questions, |at, reply| answers[at].take(reply)).await?;
        let plain = |(at, Answers { mut changes, without_uid, .. }): (usize, Answers)| {
            since[at].trim(&mut changes);
            (outcomes[at].is_ok() && stops[at].shut.is_none() && without_uid.is_empty())
                .then_some(changes)
        };
        Ok(answers.into_iter().enumerate().map(plain).collect())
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
