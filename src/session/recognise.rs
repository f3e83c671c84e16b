//! Sees that an account's store is the one that was made for the mailbox behind its login.
//!
//! No IMAP command names a mailbox's owner, and UIDVALIDITY changes with a restore or a new server. So in doubt a
//! mailbox is known by its mail.

use std::collections::BTreeSet;

use super::{Binding, Handle, Result, Shelf};
use crate::account::Account;
use crate::imap::{self, Connection, Unfetchable};
use crate::lesson::FolderId;
use crate::mailbox::{Index, View};
use crate::time;

/// Of each of so many of the fullest folders, so many of the newest and of the oldest messages are looked at.
const FOLDERS: usize = 5;
const NEWEST: u32 = 40;
const OLDEST: u32 = 10;

/// Puts away a store that is another mailbox's, and brings back one that is this mailbox's.
pub(super) async fn recognise(handle: &Handle, connection: &mut Connection) -> Result<()> {
    let _only_one = handle.recognising.lock().await;
    let (config, bound) = (&handle.configured, handle.binding());
    if !config.is_listed && bound.as_ref().is_some_and(|it| !it.is_listed) {
        return Ok(());
    }
    let validity = connection.statuses(&["INBOX"]).await?[0].map(|it| it.validity);
    let binding = Binding::new(config, validity);
    match bound {
        Some(it) if (it.is_listed, it.validity) == (config.is_listed, validity) => return Ok(()),
        Some(it) if it.validity.is_none() => return Ok(handle.bind(binding)?),
        _ => {}
    }
    let traces = Traces::of(&*handle.account()?);
    if !traces.folders.is_empty() {
        let is_continued = bound.is_none() && Some(traces.validity) == validity;
        let knows = |id| handle.account().is_ok_and(|it| it.mailbox().index().knows(id));
        if !config.is_listed || traces.are_in(connection, knows).await?.unwrap_or(is_continued) {
            return Ok(handle.bind(binding)?);
        }
        handle.exchange_belongings(|shelf| {
            shelf.put_away(&handle.name, "its mailbox is now another one")
        })?;
    }
    if let Some(entry) = find_shelved(handle, connection, validity).await? {
        return Ok(handle.exchange_belongings(|shelf| {
            // It has never seen a folder, so it holds nothing.
            let _ = std::fs::remove_dir_all(handle.directory());
            shelf.bring_back(&entry, &handle.name, &binding)
        })?);
    }
    Ok(handle.bind(binding)?)
}

async fn find_shelved(
    handle: &Handle,
    connection: &mut Connection,
    validity: Option<u32>,
) -> Result<Option<String>> {
    let (shelf, config) = (Shelf::of(&handle.state_dir), &handle.configured);
    for entry in shelf.candidates(&handle.name, config) {
        let store = shelf.belongings(&entry).store;
        let Ok(account) = Account::open(&store, config, time::now()) else { continue };
        let (traces, index) = (Traces::of(&account), account.mailbox().index());
        let was_left_empty = account.mailbox().entries().next().is_none()
            && Binding::read(&store).is_some_and(|it| it.is_for(config) && it.validity == validity);
        if traces.are_in(connection, |id| index.knows(id)).await?.unwrap_or(was_left_empty) {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

/// Where to look for the mail that a store knows.
struct Traces {
    naming: imap::Naming,
    validity: u32,
    /// By their wire names.
    folders: Vec<String>,
    /// The store cannot know mail that came later.
    latest: time::Timestamp,
}

impl Traces {
    fn of(account: &Account) -> Self {
        let index = account.mailbox().index();
        let mut folders =
            Vec::from_iter(account.folders().iter().filter(|(_, it)| it.view != View::Unwatched));
        folders.sort_by_key(|&(id, _)| (id != FolderId::INBOX, std::cmp::Reverse(index.count(id))));
        let entries = account.mailbox().entries().chain(index.folder(Index::DEPARTED));
        Self {
            naming: account.naming(),
            validity: account.folders().cursor(FolderId::INBOX).validity(),
            folders: folders.iter().take(FOLDERS).map(|(_, it)| it.wire.clone()).collect(),
            latest: entries.map(|(_, it)| it.arrived.into()).max().unwrap_or_default(),
        }
    }

    /// Whether the store `knows` the mailbox's mail. Nothing if there is none that it could know.
    async fn are_in(
        &self,
        connection: &mut Connection,
        knows: impl Fn(crate::message::Identity) -> bool,
    ) -> Result<Option<bool>> {
        let (mut known, mut strange) = (0, 0);
        for wire in &self.folders {
            let Ok(open) = imap::Error::refusal(connection.select(wire, false).await)? else {
                continue;
            };
            let mut uids = BTreeSet::from_iter(connection.newest_uids(NEWEST).await?);
            if open.exists > NEWEST {
                uids.extend(connection.uids_at(1..=OLDEST).await?);
            }
            let (spots, mut unfetchable) =
                (imap::spots(&Vec::from_iter(uids)), Unfetchable::default());
            let mut stops = connection.here();
            for (_, seen, sized) in
                connection.identify_for(self.naming, &mut stops, &spots, &mut unfetchable).await?
            {
                let is_known =
                    sized.into_iter().flat_map(|it| it.candidates()).chain([seen.id]).any(&knows);
                known += usize::from(is_known);
                strange += usize::from(!is_known && seen.arrived <= self.latest);
            }
        }
        Ok((known + strange > 0).then_some(known >= strange))
    }
}
