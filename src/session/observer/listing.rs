//! Finds out which folders need a look: from the server's hints, and from a listing of them all.

use std::collections::HashMap;

use tokio::time::Instant;

use super::{HOUSEKEEPING, Observer};
use crate::account::{Listing, ServerTraits};
use crate::imap::Listed;
use crate::lesson::FolderId;
use crate::mailbox::{Look, Place};
use crate::role::Role;
use crate::session::Result;
use crate::{policy, time};

impl Observer<'_> {
    /// Brings the index up to date. Drags are found before new mail is judged, so they count for it.
    pub async fn observe(&mut self) -> Result<()> {
        self.take_hints()?;
        self.retry_unfetchable(false)?;
        if Instant::now() < self.next_listing {
            self.scan_stale().await?;
        }
        // Mail that has vanished has gone somewhere, whether or not the server says where.
        let mut unexplained: Vec<Place> = Vec::new();
        if self.floods.is_empty() {
            unexplained.extend(self.line.account()?.mailbox().index().unexplained());
        }
        if Instant::now() >= self.next_listing || !unexplained.is_empty() {
            let listed_at = time::now();
            self.list_folders(unexplained.is_empty() && !self.thorough).await?;
            self.scan_stale().await?;
            if self.floods.is_empty() {
                self.line
                    .account()?
                    .observe(time::now(), |mailbox| mailbox.settle_departures(&unexplained));
            }
            if self.stale.is_empty() {
                self.line.account()?.mailbox_mut().note_quiet(listed_at);
            }
        }
        self.settle_moves()
    }

    fn take_hints(&mut self) -> Result<()> {
        let news = std::mem::take(&mut self.line.connection.news);
        let account = self.line.account()?;
        let find = |wire: &str| {
            account.folders().iter().find(|(_, folder)| folder.wire == wire).map(|(id, _)| id)
        };
        if let Some(open) = self.line.connection.selected().filter(|_| news.messages || news.flags)
            && let Some(id) = find(&open.wire)
        {
            self.stale.entry(id).or_default().all_flags |= news.flags;
        }
        for wire in &news.folders {
            match find(wire) {
                Some(id) => {
                    let look = self.stale.entry(id).or_default();
                    (look.reopen, look.all_flags) = (true, true);
                }
                None => self.next_listing = Instant::now(),
            }
        }
        Ok(())
    }

    /// Asks again for the messages that were passed over, if their time has come or with `all`.
    pub(super) fn retry_unfetchable(&mut self, all: bool) -> Result<()> {
        for wire in self.line.standing.unfetchable.release(all) {
            let account = self.line.account()?;
            let mut folders = account.folders().iter();
            if let Some((id, _)) = folders.find(|(_, folder)| folder.wire == wire) {
                self.stale.entry(id).or_default().recount = true;
                self.postponed.retain(|place| place.folder != id);
            }
        }
        Ok(())
    }

    /// A `routine` listing looks for nothing in particular.
    pub async fn list_folders(&mut self, routine: bool) -> Result<()> {
        // Whatever is still garbled shows again in this listing and the looks that follow it.
        let garbled = std::mem::take(&mut self.line.connection.garbled);
        let mut folders = self.line.connection.list_names(&self.line.namespaces).await?;
        if routine {
            self.pass_over_quiet(&mut folders)?;
        }
        self.line.connection.add_statuses(folders.iter_mut()).await?;
        self.fingerprint = crate::session::sleep::fingerprint(self.line.handle, &folders);
        let (renamed, deleted) = self.trace_missing(&folders).await?;
        let server = ServerTraits {
            utf8_names: self.line.connection.has("UTF8=ACCEPT"),
            moves_in_one_step: self.line.connection.moves_in_one_step(),
            is_unordered: self.line.handle.login.pace.is_unordered(),
        };
        let listing = Listing { folders, renamed, deleted, server };
        let housekeeping = Instant::now() >= self.next_housekeeping;
        let (thorough, now) = (std::mem::take(&mut self.thorough), time::now());
        let mut account = self.line.account()?;
        let ids = account.reconcile(&listing, &self.line.config, now);
        self.closed.retain(|id, _| ids.contains(id));
        for (id, Listed { status, .. }) in ids.into_iter().zip(listing.folders) {
            let Some(folder) = account.folders().watched(id) else { continue };
            let recount = garbled.iter().any(|it| it.wire.as_ref() == Some(&folder.wire))
                || self.stale.get(&id).is_some_and(|look| look.recount);
            let anyway =
                recount || self.closed.contains_key(&id) || (thorough && id == FolderId::INBOX);
            let anyway = anyway.then_some(Look { reopen: true, all_flags: true, recount, status });
            match folder.cursor().look_after(status, thorough, housekeeping).or(anyway) {
                Some(look) => {
                    if folder.cursor().status().is_some_and(|known| Some(known) != status) {
                        self.rota.note_change(id);
                    }
                    self.stale.insert(id, Look { recount: recount || look.recount, ..look });
                }
                None => account.amend(|mailbox| policy::pick_first_lessons(mailbox, id, now)),
            }
        }
        if housekeeping || thorough {
            account.amend(|mailbox| policy::age(mailbox, now));
        }
        if housekeeping {
            self.postponed.clear();
            self.next_housekeeping = Instant::now() + HOUSEKEEPING;
        }
        self.next_listing = Instant::now() + self.line.config.sweep_interval;
        Ok(())
    }

    /// Gives their last known status to the folders whose turn it is not.
    fn pass_over_quiet(&mut self, listing: &mut [Listed]) -> Result<()> {
        self.rota.advance();
        let account = self.line.account()?;
        let known: HashMap<_, _> = account.folders().iter().map(|it| (&it.1.wire, it)).collect();
        // A new name may be an old folder's, and another folder may have taken its place.
        if !listing.iter().all(|listed| known.contains_key(&listed.wire)) {
            return Ok(());
        }
        for listed in listing.iter_mut().filter(|listed| listed.status.is_none()) {
            let (id, folder) = known[&listed.wire];
            let is_quiet = matches!(folder.role, Role::Filed | Role::Archive)
                && !self.rota.is_due(id, known.len())
                && !self.stale.contains_key(&id)
                && !self.floods.contains_key(&id);
            listed.status = folder.cursor().status().filter(|_| is_quiet);
        }
        Ok(())
    }
}
