//! When thousands of messages come to a folder at once, they are indexed a batch in each round, so that new mail
//! in INBOX goes ahead of them.

use super::Observer;
use super::scan::BATCH;
use crate::imap::Since;
use crate::lesson::FolderId;
use crate::mailbox::Look;
use crate::session::{Progress, Result};

pub(super) struct Flood {
    /// It is taken once the arrivals are indexed.
    pub look: Look,
    /// Their ascending UIDs, once they have been listed.
    left: Option<Vec<u32>>,
}

impl Flood {
    pub fn new(look: Look) -> Self {
        Self { look, left: None }
    }

    pub fn is_over(&self) -> bool {
        self.left.as_ref().is_some_and(Vec::is_empty)
    }
}

impl Observer<'_> {
    /// Whether a folder that now has so many `messages` has gained too many to index while new mail waits.
    pub(super) fn is_flooded(&self, id: FolderId, messages: u32) -> Result<bool> {
        let account = self.line.account()?;
        let known =
            account.folders().cursor(id).messages().max(account.mailbox().index().count(id));
        Ok(id != FolderId::INBOX
            && self.line.handle.mode.stays_connected()
            && messages.saturating_sub(known) as usize > BATCH)
    }

    /// A move of many messages is partly indexed, and cannot be weighed yet.
    pub(super) fn is_amid_flood(&self) -> bool {
        self.floods.values().any(|flood| flood.left.is_some())
    }

    /// Returns whether there was anything to do.
    pub async fn drain_flood(&mut self) -> Result<bool> {
        let Some((&id, flood)) = self.floods.iter_mut().find(|(_, it)| !it.is_over()) else {
            return Ok(false);
        };
        let (look, left) = (flood.look, flood.left.take());
        let left = match self.index_arrivals(id, left).await {
            // The look that follows meets the refusal again, and reports it.
            Err(crate::session::Failure::Imap(refusal)) if refusal.is_setback() => Vec::new(),
            left => left?,
        };
        if left.is_empty() {
            self.stale.insert(id, Look { reopen: true, ..look });
        }
        self.floods.insert(id, Flood { look, left: Some(left) });
        self.stale.entry(FolderId::INBOX).or_default();
        let (done, total) = self.line.account()?.mailbox().indexed_of_total();
        self.line.report_progress(Progress::Indexing { done, total });
        Ok(true)
    }

    /// Lists them, or indexes one batch. Returns those that are left.
    async fn index_arrivals(&mut self, id: FolderId, left: Option<Vec<u32>>) -> Result<Vec<u32>> {
        if self.enter(id, false).await?.is_none() {
            return Ok(Vec::new());
        }
        let Some(left) = left else {
            let first = self.line.account()?.folders().cursor(id).top_uid().saturating_add(1);
            return Ok(self
                .line
                .connection
                .changes(Since::Uid(first))
                .await?
                .flags
                .into_keys()
                .collect());
        };
        let mut batch = self.line.account()?.mailbox().unknown(id, left.into_iter(), false);
        let left = batch.split_off(batch.len().min(BATCH));
        let sightings = self.line.identify_in(id, &batch).await?;
        self.note_appearances(id, &sightings)?;
        Ok(left)
    }
}
