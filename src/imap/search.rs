//! Asking the selected folder for UIDs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use async_imap::imap_proto::{MailboxDatum, Response};

use super::connection::{Claimed, Reply};
use super::tour::batches;
use super::{Connection, Result, Spot, Stop, names};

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
            self.ask(&search_for(batch), found_into(&mut found)).await?;
        }
        Ok(found)
    }

    /// Whether each of these is still there. Those of which the server will not say are left out.
    pub(super) async fn presence(
        &mut self,
        stops: &mut [Stop],
        spots: &[Spot],
    ) -> Result<BTreeMap<Spot, bool>> {
        let batches: Vec<_> = batches(spots, self.batch_size()).collect();
        let questions: Vec<_> = batches.iter().map(|(at, uids)| (*at, search_for(uids))).collect();
        let mut presence = BTreeMap::new();
        for ((stop, uids), found) in batches.into_iter().zip(self.search(stops, &questions).await?)
        {
            let Some(found) = found else { continue };
            presence.extend(uids.into_iter().map(|uid| ((stop, uid), found.contains(&uid))));
        }
        Ok(presence)
    }

    /// Whether a folder of this size is small enough for `all_uids`.
    pub fn lists_at_once(&self, messages: u32) -> bool {
        messages as usize <= self.message_limit.min(POSITIONS_PER_SEARCH)
    }

    /// Of each folder, unless the server will not say.
    pub async fn all_uids(&mut self, stops: &mut [Stop]) -> Result<Vec<Option<BTreeSet<u32>>>> {
        let questions: Vec<_> = (0..stops.len()).map(|at| (at, "UID SEARCH ALL".into())).collect();
        self.search(stops, &questions).await
    }

    async fn search(
        &mut self,
        stops: &mut [Stop],
        questions: &[(usize, String)],
    ) -> Result<Vec<Option<BTreeSet<u32>>>> {
        let mut found = vec![BTreeSet::new(); questions.len()];
        let outcomes =
            self.tour(stops, questions, |at, reply| found_into(&mut found[at])(reply)).await?;
        let answered = |at: usize| outcomes[at].is_ok() && stops[questions[at].0].shut.is_none();
        Ok(found.into_iter().enumerate().map(|(at, uids)| answered(at).then_some(uids)).collect())
    }

    /// Which of `known`, the ascending UIDs that the folder had, are gone. It asks for the UIDs at evenly spaced
    /// positions, and then only about the stretches between them that are short of messages. It may find too few,
    /// and finds none if that would save little.
    pub async fn find_gone(&mut self, known: &[u32]) -> Result<Vec<u32>> {
        let exists = self.selected.as_ref().map_or(0, |folder| folder.exists);
        let stride = exists.isqrt().max(exists.div_ceil(self.batch_size() as u32)).max(1);
        let positions: Vec<u32> = (stride..=exists).step_by(stride as usize).collect();
        if positions.is_empty() {
            return Ok(Vec::new());
        }
        let mut landmarks = BTreeSet::new();
        let command = format!("UID SEARCH {}", names::uid_set(&positions));
        self.ask(&command, found_into(&mut landmarks)).await?;
        let (mut suspects, mut rest) = (Vec::new(), known);
        let stretches = landmarks.into_iter().map(|last| (last, stride));
        for (last, messages) in stretches.chain([(u32::MAX, exists % stride)]) {
            let stretch;
            (stretch, rest) = rest.split_at(rest.partition_point(|&uid| uid <= last));
            if stretch.len() > messages as usize {
                suspects.extend(stretch);
            }
        }
        if suspects.len() > known.len() / 4 {
            return Ok(Vec::new());
        }
        let present = self.present(&suspects).await?;
        suspects.retain(|uid| !present.contains(uid));
        Ok(suspects)
    }

    /// The messages that have this ASCII text in a header.
    pub async fn search_header(&mut self, header: &str, text: &str) -> Result<BTreeSet<u32>> {
        let (mut uids, text) = (BTreeSet::new(), names::quote(text));
        let command = |uids: &str| format!("UID SEARCH UID {uids} HEADER {header} {text}");
        self.ask_from(1, command, found_into(&mut uids)).await?;
        Ok(uids)
    }
}

fn search_for(uids: &[u32]) -> String {
    format!("UID SEARCH UID {}", names::uid_set(uids))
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
