//! Finds out which folders need a look: from the server's hints, and from a listing of them all.

use std::collections::{HashMap, HashSet};

use tokio::time::Instant;

use super::{HOUSEKEEPING, Result, Session};
use crate::account::{Listing, ServerTraits};
use crate::imap::{self, Listed};
use crate::lesson::FolderId;
use crate::mailbox::{Look, Place, is_same_folder, uids_agree};
use crate::role::Role;
use crate::{policy, time};

/// Messages of a new folder that are compared with those of folders that have gone.
const RENAME_EVIDENCE: u32 = 20;

impl Session<'_> {
    /// Brings the index up to date. Drags are found before new mail is judged, so they count for it.
    pub(super) async fn observe(&mut self) -> Result<()> {
        self.take_hints()?;
        self.retry_unfetchable(false)?;
        if Instant::now() < self.next_listing {
            self.scan_stale().await?;
        }
        // Mail that has vanished has gone somewhere, whether or not the server says where.
        let unexplained: Vec<Place> =
            self.account()?.mailbox().index().unexplained().iter().copied().collect();
        if Instant::now() >= self.next_listing || !unexplained.is_empty() {
            let listed_at = time::now();
            self.list_folders().await?;
            self.scan_stale().await?;
            self.account()?.observe(time::now(), |mailbox| mailbox.settle_departures(&unexplained));
            if self.stale.is_empty() {
                self.account()?.mailbox_mut().note_quiet(listed_at);
            }
        }
        self.settle_moves()
    }

    fn take_hints(&mut self) -> Result<()> {
        let news = std::mem::take(&mut self.connection.news);
        let account = self.account()?;
        let find = |wire: &str| {
            account.folders().iter().find(|(_, folder)| folder.wire == wire).map(|(id, _)| id)
        };
        if let Some(open) = self.connection.selected().filter(|_| news.messages || news.flags)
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
        for wire in self.standing.unfetchable.release(all) {
            let account = self.account()?;
            let mut folders = account.folders().iter();
            if let Some((id, _)) = folders.find(|(_, folder)| folder.wire == wire) {
                self.stale.entry(id).or_default().recount = true;
                self.postponed.retain(|place| place.folder != id);
            }
        }
        Ok(())
    }

    async fn list_folders(&mut self) -> Result<()> {
        // Whatever is still garbled shows again in this listing and the looks that follow it.
        let garbled = std::mem::take(&mut self.connection.garbled);
        let folders = self.connection.list(&self.namespaces).await?;
        let (renamed, deleted) = self.trace_missing(&folders).await?;
        let server = ServerTraits {
            utf8_names: self.connection.has("UTF8=ACCEPT"),
            moves_in_one_step: self.connection.moves_in_one_step(),
        };
        let listing = Listing { folders, renamed, deleted, server };
        let housekeeping = Instant::now() >= self.next_housekeeping;
        let (thorough, now) = (std::mem::take(&mut self.thorough), time::now());
        let mut account = self.account()?;
        let ids = account.reconcile(&listing, &self.handle.config, now);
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
                    self.stale.insert(id, Look { recount: recount || look.recount, ..look });
                }
                None => policy::pick_first_lessons(account.mailbox_mut(), id, now),
            }
        }
        if housekeeping || thorough {
            policy::age(account.mailbox_mut(), now);
        }
        if housekeeping {
            self.postponed.clear();
            self.next_housekeeping = Instant::now() + HOUSEKEEPING;
        }
        self.next_listing = Instant::now() + self.handle.config.sweep_interval;
        Ok(())
    }

    /// Sorts the known folders that are no longer under their name into renamed and deleted.
    async fn trace_missing(
        &mut self,
        listing: &[Listed],
    ) -> Result<(Vec<(FolderId, String)>, Vec<FolderId>)> {
        let listed: HashMap<&str, &Listed> =
            listing.iter().map(|folder| (folder.wire.as_str(), folder)).collect();
        let (mut unlisted, mut candidates, mut known) = (Vec::new(), Vec::new(), HashSet::new());
        {
            let account = self.account()?;
            for (id, folder) in account.folders().iter() {
                known.insert(folder.wire.clone());
                match listed.get(folder.wire.as_str()).map(|listed| listed.status) {
                    None => unlisted.push((id, folder.wire.clone())),
                    // It may have been renamed, and another made in its place.
                    Some(Some(status))
                        if folder.role == Role::Filed
                            && folder.cursor().validity() != status.validity =>
                    {
                        candidates.push(id)
                    }
                    Some(_) => {}
                }
            }
        }
        let mut deleted = Vec::new();
        for (id, wire) in unlisted {
            // A LIST line can be garbled, so the folder is asked for by name too.
            if self.connection.is_gone(&wire).await? {
                deleted.push(id);
            }
        }
        candidates.extend(&deleted);
        let mut renamed = Vec::new();
        for folder in
            listing.iter().filter(|folder| folder.status.is_some() && !known.contains(&folder.wire))
        {
            if candidates.is_empty() {
                break;
            }
            let Ok(open) = imap::Error::setback(self.connection.select(&folder.wire, false).await)?
            else {
                continue;
            };
            let uids = self.connection.newest_uids(RENAME_EVIDENCE).await?;
            let sightings = self.identify(&uids).await?;
            let mut account = self.account()?;
            if let Some(at) = candidates
                .iter()
                .position(|&id| is_same_folder(account.mailbox(), id, open.validity, &sightings))
            {
                let id = candidates.swap_remove(at);
                // The same UIDVALIDITY on another folder says nothing about this one's UIDs.
                if !uids_agree(account.mailbox(), id, &sightings) {
                    account.mailbox_mut().invalidate(id);
                }
                renamed.push((id, folder.wire.clone()));
            }
        }
        deleted.retain(|id| candidates.contains(id));
        Ok((renamed, deleted))
    }
}
