//! Indexes the mail that a folder held before mailroost came, newest first and a little at a time.

use std::time::{Duration, Instant};

use super::Observer;
use crate::imap::{self, Sighting};
use crate::lesson::FolderId;
use crate::mailbox::{Cursor, Look, Opened, Place};
use crate::policy;
use crate::session::{Progress, Result};

const BATCH: u32 = 2100;
/// A folder with only so many more than its first lessons is indexed whole, which saves coming back.
const REMAINDER: u32 = 50;
/// The longest that INBOX goes unwatched.
const SLICE: Duration = Duration::from_millis(250);

impl Observer<'_> {
    /// Draws the line between backlog and news, and indexes enough of the backlog to learn from.
    pub(super) async fn take_baseline(&mut self, id: FolderId, open: Opened) -> Result<()> {
        let uids = self.line.connection.newest_uids(self.baseline_size(id, open)?).await?;
        if uids.is_empty() && open.exists > 0 {
            // With no line drawn, the whole backlog would pass for new mail.
            return Err(imap::Error::Refused {
                command: "UID SEARCH".into(),
                reply: "it found no message".into(),
            }
            .into());
        }
        let sightings = self.line.identify_in(id, &uids).await?;
        self.draw_baseline(id, open, uids.last().copied(), &sightings)
    }

    /// How many of its newest messages are indexed at first.
    pub(super) fn baseline_size(&self, id: FolderId, open: Opened) -> Result<u32> {
        let size = policy::sample_size(self.line.account()?.mailbox(), id).max(1);
        Ok(if open.exists <= size + REMAINDER { size + REMAINDER } else { size })
    }

    pub(super) fn draw_baseline(
        &self,
        id: FolderId,
        open: Opened,
        top: Option<u32>,
        newest: &[Sighting],
    ) -> Result<()> {
        self.index_found(id, newest)?;
        let all = newest.len() as u32 >= open.exists;
        self.line.advance(id, |cursor| cursor.draw_baseline(open.validity, top.unwrap_or(0), all))
    }

    fn index_found(&self, id: FolderId, sightings: &[Sighting]) -> Result<()> {
        let mut account = self.line.account()?;
        sightings.iter().for_each(|sighting| account.mailbox_mut().found(id, sighting));
        Ok(())
    }

    /// Returns whether there was anything to do.
    pub async fn backfill(&mut self) -> Result<bool> {
        let started = Instant::now();
        let mut worked = false;
        while started.elapsed() < SLICE
            && let Some(id) = self.next_to_backfill()?
        {
            worked = true;
            // Positions mean something only while the index matches the folder.
            if let Some(folder) = self.line.watched(id)?
                && self.scan(id, Look::default()).await?
            {
                let outcome = self.index_older(id).await;
                self.tolerate(id, &folder, outcome)?;
            }
        }
        if worked {
            self.stale.entry(FolderId::INBOX).or_default();
            let (indexed, total) = self.line.account()?.mailbox().indexed_of_total();
            self.line.report_progress(Progress::Indexing { done: indexed, total });
        }
        Ok(worked)
    }

    fn next_to_backfill(&self) -> Result<Option<FolderId>> {
        let account = self.line.account()?;
        let mut folders = account
            .folders()
            .iter()
            .filter(|(id, folder)| folder.is_watched() && !self.closed.contains_key(id));
        Ok(folders.find(|(_, folder)| folder.cursor().is_backfilling()).map(|(id, _)| id))
    }

    async fn index_older(&mut self, id: FolderId) -> Result<()> {
        // The mail that is not indexed yet is the oldest, and so fills the lowest positions.
        let remaining = self.unindexed(id)?.max(0) as u32;
        let asked = remaining.min(BATCH);
        let mut uids = self.line.connection.uids_at(remaining - asked + 1..=remaining).await?;
        {
            let account = self.line.account()?;
            let top = account.folders().cursor(id).top_uid();
            uids.retain(|&uid| {
                uid <= top && account.mailbox().index().get(Place { folder: id, uid }).is_none()
            });
        }
        let sightings = self.line.identify_in(id, &uids).await?;
        self.index_found(id, &sightings)?;
        let missing = asked.saturating_sub(sightings.len() as u32);
        self.line.advance(id, |cursor| cursor.note_hidden(missing.into()))?;
        let hides_mail = self.line.account()?.folders().cursor(id).hides_mail();
        if asked == remaining {
            // Mail that left meanwhile shifts the positions, and without QRESYNC only a listing shows it.
            if hides_mail || self.unindexed(id)? != 0 || !self.line.connection.reports_vanished() {
                self.compare_all(id, true).await?;
            }
            self.line.advance(id, Cursor::finish_backfill)?;
        }
        Ok(())
    }
}
