//! Asking the selected folder for UIDs.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use async_imap::imap_proto::{MailboxDatum, Response};

use super::connection::{Claimed, Reply};
use super::{Connection, Result, names};

/// The parser takes quadratic time over a long line.
const POSITIONS_PER_SEARCH: usize = 5000;

impl Connection {
    /// The ascending UIDs of the messages at these positions, counted from 1.
    pub async fn uids_at(&mut self, positions: RangeInclusive<u32>) -> Result<Vec<u32>> {
        let (mut uids, step) = (BTreeSet::new(), self.message_limit.min(POSITIONS_PER_SEARCH));
        for first in positions.clone().step_by(step).filter(|&first| first > 0) {
            let last = first.saturating_add(step as u32 - 1).min(*positions.end());
            self.ask(&format!("UID SEARCH {first}:{last}"), found_into(&mut uids)).await?;
        }
        Ok(uids.into_iter().collect())
    }

    /// The UIDs of the newest `count` messages.
    pub async fn newest_uids(&mut self, count: u32) -> Result<Vec<u32>> {
        let exists = self.selected.as_ref().map_or(0, |folder| folder.exists);
        self.uids_at(exists.saturating_sub(count) + 1..=exists).await
    }

    /// Those of these ascending UIDs that are still there.
    pub async fn present(&mut self, uids: &[u32]) -> Result<BTreeSet<u32>> {
        let mut found = BTreeSet::new();
        for batch in uids.chunks(self.batch_size()) {
            let command = format!("UID SEARCH UID {}", names::uid_set(batch));
            self.ask(&command, found_into(&mut found)).await?;
        }
        Ok(found)
    }

    /// The messages that have this ASCII text in a header.
    pub async fn search_header(&mut self, header: &str, text: &str) -> Result<BTreeSet<u32>> {
        let (mut uids, text) = (BTreeSet::new(), names::quote(text));
        let command = |uids: &str| format!("UID SEARCH UID {uids} HEADER {header} {text}");
        self.ask_from(1, command, found_into(&mut uids)).await?;
        Ok(uids)
    }
}

fn found_into(uids: &mut BTreeSet<u32>) -> impl FnMut(Reply) -> Claimed {
    |reply| {
        let Some(Response::MailboxData(MailboxDatum::Search(found))) = reply.data else {
            return false;
        };
        uids.extend(found);
        true
    }
}
