//! Looks at one folder and tells the mailbox what differs from the index.

use std::time::Duration;

use tokio::time::Instant;

use super::Observer;
use super::flood::Flood;
use crate::imap::{self, Changes, Selected, Sighting, Since};
use crate::lesson::FolderId;
use crate::mailbox::{Cursor, Folder, Look, Opened, Place, Scan};
use crate::policy::{self, Shortcoming};
use crate::role::Role;
use crate::session::{Mode, Result};
use crate::text::printable;
use crate::time;

/// Appearances are identified and recorded this many at a time.
pub(super) const BATCH: usize = 700;
/// Folders that are looked at together. A lost connection undoes the work on them, so it starts with few.
const TOGETHER: (usize, usize) = (8, 256);
/// A smaller folder is listed whole to find what has left it.
const WORTH_SEARCHING: usize = 500;
/// For a folder that the server has just put off. After that it is tried at every listing.
const FIRST_RETRY: Duration = Duration::from_secs(10);

impl Observer<'_> {
    /// INBOX comes first, so that new mail is seen there before any copy of it elsewhere.
    pub(super) async fn scan_stale(&mut self) -> Result<()> {
        let mut together = TOGETHER.0;
        while !self.line.handle.is_stopping() && !self.stale.is_empty() {
            let size = if self.stale.contains_key(&FolderId::INBOX) { 1 } else { together };
            let mut looks: Vec<_> =
                std::iter::from_fn(|| self.stale.pop_first()).take(size).collect();
            together = (together + looks.len() / 2).min(TOGETHER.1);
            looks.retain(|(id, look)| {
                let flood = self.floods.get_mut(id).filter(|flood| !flood.is_over());
                flood.map(|flood| flood.look = flood.look.and(*look)).is_none()
            });
            let drained: Vec<_> =
                looks.iter().filter_map(|it| self.floods.remove_entry(&it.0)).collect();
            for (id, look) in self.scan_together(looks).await? {
                if !self.line.handle.is_stopping() {
                    self.scan_or_defer(id, look, drained.iter().all(|it| it.0 != id)).await?;
                }
            }
        }
        Ok(())
    }

    /// Opens each folder afresh. Returns those that the index does not match even so.
    pub async fn scan_all(
        &mut self,
        ids: impl IntoIterator<Item = FolderId>,
    ) -> Result<Vec<FolderId>> {
        let look = Look { reopen: true, ..Look::default() };
        let mut unread = Vec::new();
        for (id, look) in self.scan_together(ids.into_iter().map(|id| (id, look)).collect()).await?
        {
            if !self.scan(id, look).await? {
                unread.push(id);
            }
        }
        Ok(unread)
    }

    /// Returns whether the index now matches the folder. One that will not open stops no other.
    pub async fn scan(&mut self, id: FolderId, look: Look) -> Result<bool> {
        self.scan_or_defer(id, look, false).await
    }

    async fn scan_or_defer(&mut self, id: FolderId, look: Look, may_defer: bool) -> Result<bool> {
        let Some(folder) = self.line.watched(id)? else { return Ok(false) };
        let outcome = self.scan_folder(id, &folder, look, may_defer).await;
        self.tolerate(id, &folder, outcome)
    }

    /// Turns a refusal in any folder but INBOX into a warning. Returns whether all went well.
    pub fn tolerate(&mut self, id: FolderId, folder: &Folder, outcome: Result<()>) -> Result<bool> {
        match outcome {
            Err(crate::session::Failure::Imap(refusal))
                if refusal.is_setback() && id != FolderId::INBOX =>
            {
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
    pub async fn enter(&mut self, id: FolderId, to_change: bool) -> Result<Option<Selected>> {
        let Some(folder) = self.line.watched(id)? else { return Ok(None) };
        let writable = to_change || self.line.opens_writable(id);
        match self.line.connection.enter(&folder.wire, writable).await {
            Ok(open) if open.validity == folder.cursor().validity() => return Ok(Some(open)),
            Ok(_) => drop(self.stale.entry(id).or_default()),
            Err(error) => drop(self.tolerate(id, &folder, Err(error.into()))?),
        }
        Ok(None)
    }

    async fn scan_folder(
        &mut self,
        id: FolderId,
        folder: &Folder,
        look: Look,
        may_defer: bool,
    ) -> Result<()> {
        let (reopen, open) = match self
            .line
            .connection
            .selected()
            .filter(|open| open.wire == folder.wire && !look.reopen)
        {
            Some(open) => (false, open.clone()),
            None => (
                true,
                self.line.connection.select(&folder.wire, self.line.opens_writable(id)).await?,
            ),
        };
        self.note_visit(id, &open);
        let open = opened(&open, reopen);
        match folder.cursor().scan(open, look, folder.role == Role::Filed) {
            Scan::ListFolders => {
                self.line.advance(id, Cursor::await_listing)?;
                self.next_listing = Instant::now();
                return Ok(());
            }
            Scan::Baseline { renumbered } => {
                if renumbered {
                    let name = printable(&folder.name);
                    tracing::info!(
                        "{name} was renumbered; its mail is indexed again and left alone"
                    );
                    self.line.account()?.mailbox_mut().renumber(id);
                }
                self.take_baseline(id, open).await?;
            }
            scan => {
                self.line.advance(id, |cursor| cursor.begin_scan(open))?;
                if may_defer && self.is_flooded(id, open.exists)? {
                    self.floods.insert(id, Flood::new(look));
                    return Ok(());
                }
                self.find_changes(id, folder, scan).await?;
            }
        }
        self.finish_scan(id, open, look)
    }

    pub(super) fn note_visit(&mut self, id: FolderId, open: &Selected) {
        if id == FolderId::INBOX {
            self.inbox_visit = open.visit;
            let mark = &self.line.config.priority.mark;
            // A folder opened read-only lists no permanent flags.
            let kept = open.keeps(mark) || self.line.handle.mode == Mode::DryRun;
            self.mark = Some(mark.clone()).filter(|mark| !mark.is_empty() && kept);
        }
    }

    pub(super) fn finish_scan(&self, id: FolderId, open: Opened, look: Look) -> Result<()> {
        self.line.advance(id, |cursor| cursor.finish_scan(open, look))?;
        self.line.account()?.amend(|mailbox| policy::pick_first_lessons(mailbox, id, time::now()));
        Ok(())
    }

    async fn find_changes(&mut self, id: FolderId, folder: &Folder, scan: Scan) -> Result<()> {
        let changes = match scan.listing() {
            _ if scan == Scan::CompareAll => return self.compare_all(id, false).await,
            Some(since) => self.line.connection.changes(since).await?,
            None => Changes::default(),
        };
        self.record_changes(id, changes, false).await?;
        if !self.miscounts(id, folder)? {
            return Ok(());
        }
        // With CONDSTORE the flags are known, and a whole listing would show only what has gone.
        if !matches!(scan, Scan::FromUid(_)) && self.unindexed(id)? < 0 {
            self.find_gone(id).await?;
        }
        if self.miscounts(id, folder)? {
            self.compare_all(id, false).await?;
        }
        Ok(())
    }

    /// With more news already in, the counts are compared at the next look.
    fn miscounts(&self, id: FolderId, folder: &Folder) -> Result<bool> {
        Ok(!folder.cursor().is_backfilling()
            && !self.line.connection.news.messages
            && self.unindexed(id)? != 0)
    }

    async fn find_gone(&mut self, id: FolderId) -> Result<()> {
        let known = self.unlisted(id, &Changes::default())?;
        if known.len() < WORTH_SEARCHING {
            return Ok(());
        }
        let gone =
            imap::Error::setback(self.line.connection.find_gone(&known).await)?.unwrap_or_default();
        let vanished = gone.into_iter().map(|uid| uid..=uid).collect();
        self.note_changes(id, Changes { vanished, ..Changes::default() }, false).map(drop)
    }

    /// The folder's indexed UIDs that are not in the listing.
    pub(super) fn unlisted(&self, id: FolderId, listing: &Changes) -> Result<Vec<u32>> {
        let account = self.line.account()?;
        let indexed = account.mailbox().index().folder(id).map(|(place, _)| place.uid);
        Ok(indexed.filter(|uid| !listing.flags.contains_key(uid)).collect())
    }

    /// How many more messages the open folder has than are accounted for.
    pub(super) fn unindexed(&self, id: FolderId) -> Result<i64> {
        let exists = self.line.connection.selected().map_or(0, |open| open.exists);
        Ok(self.line.account()?.mailbox().unindexed(id, exists))
    }

    /// Compares every UID with the index. Unless `with_backlog`, mail that awaits the backfill is left to it.
    pub(super) async fn compare_all(&mut self, id: FolderId, with_backlog: bool) -> Result<()> {
        let empty = self.line.connection.selected().is_some_and(|open| open.exists == 0);
        let mut changes = if empty {
            Changes::default()
        } else {
            self.line.connection.changes(Since::Uid(1)).await?
        };
        let mut gone = self.unlisted(id, &changes)?;
        // A listing with gaps is no proof that mail has gone.
        if self
            .line
            .connection
            .selected()
            .is_some_and(|open| open.exists as usize > changes.flags.len())
        {
            let present = self.line.connection.present(&gone).await?;
            gone.retain(|uid| !present.contains(uid));
        }
        changes.vanished.extend(gone.into_iter().map(|uid| uid..=uid));
        self.record_changes(id, changes, with_backlog).await?;
        let surplus = self.unindexed(id)?;
        self.line.advance(id, |cursor| {
            if !self.line.connection.news.messages && (with_backlog || !cursor.is_backfilling()) {
                cursor.note_hidden(surplus);
            }
        })
    }

    pub async fn record_changes(
        &mut self,
        id: FolderId,
        changes: Changes,
        with_backlog: bool,
    ) -> Result<()> {
        for uids in self.note_changes(id, changes, with_backlog)?.chunks(BATCH) {
            let sightings = self.line.identify_in(id, uids).await?;
            self.note_appearances(id, &sightings)?;
        }
        Ok(())
    }

    /// Returns the UIDs that have yet to be identified.
    pub(super) fn note_changes(
        &mut self,
        id: FolderId,
        mut changes: Changes,
        with_backlog: bool,
    ) -> Result<Vec<u32>> {
        let (mut account, now) = (self.line.account()?, time::now());
        for range in changes.vanished {
            changes.flags.extract_if(range.clone(), |_, _| true).for_each(drop);
            if let Some(folder) = account.folders().get(id) {
                self.line.standing.unfetchable.forget(&folder.wire, [range.clone()]);
            }
            let gone = account.mailbox().index().range(id, range).map(|(place, _)| place);
            for place in gone.collect::<Vec<_>>() {
                account.observe(now, |mailbox| mailbox.vanished(place));
            }
        }
        let flags = changes.flags.iter().map(|(&uid, &flags)| (uid, flags));
        account.observe(now, |mailbox| {
            mailbox.flags_are(id, flags, |uid| changes.modseqs.get(&uid).copied())
        });
        let unknown = account.mailbox().unknown(id, changes.flags.into_keys(), with_backlog);
        if id == FolderId::INBOX {
            self.skipped_uids.note(account.folders().cursor(id).top_uid(), &unknown);
        }
        Ok(unknown)
    }

    pub(super) fn note_appearances(&mut self, id: FolderId, sightings: &[Sighting]) -> Result<()> {
        let (mut account, now) = (self.line.account()?, time::now());
        for sighting in sightings {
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
        Ok(())
    }
}

pub(super) fn opened(
    &Selected { validity, exists, modseq, .. }: &Selected,
    just_now: bool,
) -> Opened {
    Opened { validity, exists, modseq, just_now }
}
