//! Looks at one folder and tells the mailbox what differs from the index.

use std::time::Duration;

use tokio::time::Instant;

use super::{Mode, Result, Session};
use crate::imap::{self, Changes, Selected};
use crate::lesson::FolderId;
use crate::mailbox::{Cursor, Folder, Look, Opened, Place, Scan};
use crate::policy::{self, Shortcoming};
use crate::role::Role;
use crate::text::printable;
use crate::time;

/// Appearances are identified and recorded this many at a time.
const BATCH: usize = 700;
/// For a folder that the server has just put off. After that it is tried at every listing.
const FIRST_RETRY: Duration = Duration::from_secs(10);

impl Session<'_> {
    /// INBOX comes first, so that new mail is seen there before any copy of it elsewhere.
    pub(super) async fn scan_stale(&mut self) -> Result<()> {
        while !self.handle.is_stopping()
            && let Some((id, look)) = self.stale.pop_first()
        {
            self.scan(id, look).await?;
        }
        Ok(())
    }

    /// Returns whether the index now matches the folder. One that will not open stops no other.
    pub(super) async fn scan(&mut self, id: FolderId, look: Look) -> Result<bool> {
        let Some(folder) = self.watched(id)? else { return Ok(false) };
        let outcome = self.scan_folder(id, &folder, look).await;
        self.tolerate(id, &folder, outcome)
    }

    pub(super) fn watched(&self, id: FolderId) -> Result<Option<Folder>> {
        Ok(self.account()?.folders().watched(id).cloned())
    }

    /// Turns a refusal in any folder but INBOX into a warning. Returns whether all went well.
    pub(super) fn tolerate(
        &mut self,
        id: FolderId,
        folder: &Folder,
        outcome: Result<()>,
    ) -> Result<bool> {
        match outcome {
            Err(super::Failure::Imap(refusal)) if refusal.is_setback() && id != FolderId::INBOX => {
                let (folder, later) =
                    (folder.name.clone(), matches!(refusal, imap::Error::Later { .. }));
                let warning = Shortcoming::Unreadable { folder, refusal: refusal.to_string() };
                if self.closed.insert(id, warning).is_none() && later {
                    self.next_listing = self.next_listing.min(Instant::now() + FIRST_RETRY);
                }
                Ok(false)
            }
            outcome => {
                if self.closed.remove(&id).is_some() {
                    self.postponed.retain(|place| place.folder != id);
                }
                outcome.map(|()| true)
            }
        }
    }

    /// Opens a folder whose UIDs are about to be used. Nothing if it is refused or they no longer hold.
    pub(super) async fn enter(
        &mut self,
        id: FolderId,
        to_change: bool,
    ) -> Result<Option<Selected>> {
        let Some(folder) = self.watched(id)? else { return Ok(None) };
        let writable = to_change || self.opens_writable(id);
        match self.connection.enter(&folder.wire, writable).await {
            Ok(open) if open.validity == folder.cursor().validity() => return Ok(Some(open)),
            Ok(_) => drop(self.stale.entry(id).or_default()),
            Err(error) => drop(self.tolerate(id, &folder, Err(error.into()))?),
        }
        Ok(None)
    }

    /// INBOX is kept ready for moves. A dry run cannot change a folder even by mistake.
    fn opens_writable(&self, id: FolderId) -> bool {
        id == FolderId::INBOX && self.handle.mode != Mode::DryRun
    }

    async fn scan_folder(&mut self, id: FolderId, folder: &Folder, look: Look) -> Result<()> {
        let (reopen, open) = match self
            .connection
            .selected()
            .filter(|open| open.wire == folder.wire && !look.reopen)
        {
            Some(open) => (false, open.clone()),
            None => (true, self.connection.select(&folder.wire, self.opens_writable(id)).await?),
        };
        if id == FolderId::INBOX {
            let mark = &self.handle.config.priority.mark;
            // A folder opened read-only lists no permanent flags.
            let kept = open.keeps(mark) || self.handle.mode == Mode::DryRun;
            self.mark = Some(mark.clone()).filter(|mark| !mark.is_empty() && kept);
        }
        let Selected { validity, exists, modseq, .. } = open;
        let open = Opened { validity, exists, modseq, just_now: reopen };
        match folder.cursor().scan(open, look, folder.role == Role::Filed) {
            Scan::ListFolders => {
                self.advance(id, Cursor::await_listing)?;
                self.next_listing = Instant::now();
                return Ok(());
            }
            Scan::Baseline { renumbered } => {
                if renumbered {
                    let name = printable(&folder.name);
                    tracing::info!(
                        "{name} was renumbered; its mail is indexed again and left alone"
                    );
                    self.account()?.mailbox_mut().invalidate(id);
                }
                self.take_baseline(id, open).await?;
            }
            scan => {
                self.advance(id, |cursor| cursor.begin_scan(open))?;
                self.find_changes(id, folder, scan).await?;
            }
        }
        self.advance(id, |cursor| cursor.finish_scan(open, look))?;
        policy::pick_first_lessons(self.account()?.mailbox_mut(), id, time::now());
        Ok(())
    }

    pub(super) fn advance(&self, id: FolderId, step: impl FnOnce(&mut Cursor)) -> Result<()> {
        self.account().map(|mut account| account.mailbox_mut().advance(id, step))
    }

    async fn find_changes(&mut self, id: FolderId, folder: &Folder, scan: Scan) -> Result<()> {
        let changes = match scan {
            Scan::CompareAll => return self.compare_all(id, false).await,
            Scan::ChangesSince(modseq) => self.connection.changes_since(modseq).await?,
            Scan::FromUid(uid) => self.connection.flags_from(uid).await?,
            _ => Changes::default(),
        };
        self.record_changes(id, changes, false).await?;
        // With more news already in, the counts are compared at the next look.
        if !folder.cursor().is_backfilling()
            && !self.connection.news.messages
            && self.unindexed(id)? != 0
        {
            self.compare_all(id, false).await?;
        }
        Ok(())
    }

    /// How many more messages the open folder has than are accounted for.
    pub(super) fn unindexed(&self, id: FolderId) -> Result<i64> {
        let exists = self.connection.selected().map_or(0, |open| open.exists);
        Ok(self.account()?.mailbox().unindexed(id, exists))
    }

    /// Compares every UID with the index. Unless `with_backlog`, mail that awaits the backfill is left to it.
    pub(super) async fn compare_all(&mut self, id: FolderId, with_backlog: bool) -> Result<()> {
        let empty = self.connection.selected().is_some_and(|open| open.exists == 0);
        let mut changes =
            if empty { Changes::default() } else { self.connection.flags_from(1).await? };
        let mut gone: Vec<u32> =
            self.account()?.mailbox().index().folder(id).map(|it| it.0.uid).collect();
        gone.retain(|uid| !changes.flags.contains_key(uid));
        // A listing with gaps is no proof that mail has gone.
        if self.connection.selected().is_some_and(|open| open.exists as usize > changes.flags.len())
        {
            let present = self.connection.present(&gone).await?;
            gone.retain(|uid| !present.contains(uid));
        }
        changes.vanished.extend(gone.into_iter().map(|uid| uid..=uid));
        self.record_changes(id, changes, with_backlog).await?;
        let surplus = self.unindexed(id)?;
        self.advance(id, |cursor| {
            if !self.connection.news.messages && (with_backlog || !cursor.is_backfilling()) {
                cursor.note_hidden(surplus);
            }
        })
    }

    pub(super) async fn record_changes(
        &mut self,
        id: FolderId,
        mut changes: Changes,
        with_backlog: bool,
    ) -> Result<()> {
        let unknown = {
            let (mut account, now) = (self.account()?, time::now());
            for range in changes.vanished {
                changes.flags.extract_if(range.clone(), |_, _| true).for_each(drop);
                if let Some(folder) = account.folders().get(id) {
                    self.standing.unfetchable.forget(&folder.wire, [range.clone()]);
                }
                let gone = account.mailbox().index().range(id, range).map(|(place, _)| place);
                for place in gone.collect::<Vec<_>>() {
                    account.observe(now, |mailbox| mailbox.vanished(place));
                }
            }
            let flags = changes.flags.iter().map(|(&uid, &flags)| (uid, flags));
            account.observe(now, |mailbox| mailbox.flags_are(id, flags));
            let unknown = account.mailbox().unknown(id, changes.flags.into_keys(), with_backlog);
            if id == FolderId::INBOX {
                self.skipped_uids.note(account.folders().cursor(id).top_uid(), &unknown);
            }
            unknown
        };
        for uids in unknown.chunks(BATCH) {
            let sightings = self.identify_in(id, uids).await?;
            let (mut account, now) = (self.account()?, time::now());
            for sighting in &sightings {
                account.observe(now, |mailbox| mailbox.appeared(id, sighting, now));
                // Whether it is a copy or a move shows in the folder that it came from.
                for original in
                    account.mailbox().awaited_originals(Place { folder: id, uid: sighting.uid })
                {
                    self.stale.entry(original).or_default().all_flags = true;
                }
            }
            let top = sightings.last().map_or(0, |sighting| sighting.uid);
            account.mailbox_mut().advance(id, |cursor| cursor.saw_uid(top));
        }
        Ok(())
    }
}
