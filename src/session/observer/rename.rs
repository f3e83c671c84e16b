//! Finds out what has become of the folders that a listing no longer shows.

use std::collections::{HashMap, HashSet};

use super::Observer;
use crate::imap::{self, Listed};
use crate::lesson::FolderId;
use crate::mailbox::{is_same_folder, moved_with_parent, uids_agree};
use crate::role::Role;
use crate::session::Result;

/// Messages of a new folder that are compared with those of folders that have gone.
const RENAME_EVIDENCE: u32 = 20;

impl Observer<'_> {
    /// Sorts the known folders that are no longer under their name into renamed and deleted.
    pub(super) async fn trace_missing(
        &mut self,
        listing: &[Listed],
    ) -> Result<(Vec<(FolderId, String)>, Vec<FolderId>)> {
        let listed: HashMap<&str, &Listed> =
            listing.iter().map(|folder| (folder.wire.as_str(), folder)).collect();
        let (mut unlisted, mut candidates, mut known) = (Vec::new(), Vec::new(), HashSet::new());
        {
            let account = self.line.account()?;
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
        // A LIST line can be garbled, so the folder is asked for by name too.
        let gone = self
            .line
            .connection
            .are_gone(&Vec::from_iter(unlisted.iter().map(|it| &*it.1)))
            .await?;
        let mut deleted: Vec<_> =
            unlisted.iter().zip(gone).filter(|(_, gone)| *gone).map(|((id, _), _)| *id).collect();
        candidates.extend(&deleted);
        let mut renamed = Vec::new();
        for folder in
            listing.iter().filter(|folder| folder.status.is_some() && !known.contains(&folder.wire))
        {
            if candidates.is_empty() {
                break;
            }
            let moved = moved_with_parent(self.line.account()?.mailbox(), folder);
            if let Some(at) = candidates.iter().position(|&id| Some(id) == moved) {
                renamed.push((candidates.swap_remove(at), folder.wire.clone()));
                continue;
            }
            let Ok(open) =
                imap::Error::setback(self.line.connection.select(&folder.wire, false).await)?
            else {
                continue;
            };
            let uids = self.line.connection.newest_uids(RENAME_EVIDENCE).await?;
            let sightings = self
                .line
                .identify(&mut self.line.connection.here(), &imap::spots(&uids))
                .await?
                .remove(0);
            let mut account = self.line.account()?;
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
