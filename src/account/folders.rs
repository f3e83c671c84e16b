//! Brings the known folders into line with the server's list, the config and the clock.

use std::collections::HashMap;

use super::{Event, ServerTraits};
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::imap::Listed;
use crate::lesson::FolderId;
use crate::mailbox::{Cursor, Folder, Index, Mailbox, Todo, View};
use crate::policy::{self, Receives};
use crate::role::Role;
use crate::text::printable;
use crate::time::Timestamp;

#[derive(Default)]
pub struct Listing {
    pub folders: Vec<Listed>,
    /// Known folders with their new wire names.
    pub renamed: Vec<(FolderId, String)>,
    /// Known folders that are gone for certain.
    pub deleted: Vec<FolderId>,
    pub server: ServerTraits,
}

/// Returns each listed folder's number, and what the learners have to be told.
pub fn reconcile(
    mailbox: &mut Mailbox,
    listing: &Listing,
    config: &AccountConfig,
) -> (Vec<FolderId>, Vec<Event>) {
    // Also true after a restore.
    let first_listing = mailbox.folders().iter().all(|(_, folder)| folder.cursor().is_unopened());
    let (mut ids, mut events) = (Vec::new(), Vec::new());
    for &id in &listing.deleted {
        let name = printable(mailbox.folders().name(id));
        tracing::info!("folder {name} is gone; its rule is retired");
        mailbox.delete_folder(id);
        events.push(Event::FolderRetired(id));
    }
    let renamed: HashMap<_, _> = listing.renamed.iter().cloned().collect();
    let wire = |id, folder: &Folder| renamed.get(&id).unwrap_or(&folder.wire).clone();
    let known: HashMap<_, _> =
        mailbox.folders().iter().map(|(id, it)| (wire(id, it), id)).collect();
    for folder in policy::describe(&listing.folders, config) {
        let old = known.get(&folder.wire).map(|&id| (id, mailbox.folders().role(id)));
        let (is_filed, name) = (folder.role == Role::Filed, folder.name.clone());
        let Some((id, old_role)) = old else {
            let is_new = !first_listing && folder.view != View::Unwatched;
            let id = mailbox.add_folder(
                folder,
                if is_new { Cursor::of_new_folder() } else { Cursor::default() },
            );
            mailbox.set_sampled(id, is_new && is_filed);
            events.extend(is_filed.then_some(Event::FolderNamed(id, name)));
            ids.push(id);
            continue;
        };
        let (was_filed, old_name) = (old_role == Role::Filed, mailbox.folders().name(id));
        if old_name != name {
            tracing::info!("folder {} is now {}", printable(old_name), printable(&name));
        }
        if is_filed && !(was_filed && old_name == name) {
            events.push(Event::FolderNamed(id, name));
        } else if was_filed && !is_filed {
            events.push(Event::FolderRetired(id));
            // So that it is learned afresh if it comes back, out of Trash or out of exclusion.
            mailbox.annotate_folder(id, |entry| entry.history.taught.filing = None);
            mailbox.set_sampled(id, false);
        }
        mailbox.describe_folder(id, folder);
        ids.push(id);
    }
    (ids, events)
}

/// Once the config names another mark, the old one's going must not pass for the owner's correction.
pub fn heed_mark(mailbox: &mut Mailbox, mark: &str) {
    let is_flag = Flags::named(mark, "") == Flags::FLAGGED;
    for id in all_folders(mailbox) {
        mailbox.annotate_folder(id, |entry| {
            entry.flags.set(Flags::MARK, is_flag && entry.flags.contains(Flags::FLAGGED));
        });
    }
}

/// A first start that lies in the future means that the clock was wrong then, or is now. The
/// server's arrival times tell which: it is never set back past the newest of them.
pub fn heed_clock(mailbox: &mut Mailbox, now: Timestamp) {
    if mailbox.first_start() > now {
        let newest = mailbox.entries().map(|(_, entry)| entry.arrived.into()).max().unwrap_or(now);
        mailbox.set_first_start(mailbox.first_start().min(newest.max(now)));
    }
}

pub fn forget_the_server(mailbox: &mut Mailbox, now: Timestamp) {
    for id in all_folders(mailbox) {
        mailbox.invalidate(id);
        // Their newest mail may be mailroost's own filing.
        if policy::meaning(mailbox.folders().role(id)).receives == Receives::Automatic {
            mailbox.set_sampled(id, true);
        }
    }
    mailbox.annotate_folder(Index::DEPARTED, |entry| {
        entry.history.bound_for = None;
        entry.todo.take_if(|todo| {
            matches!(**todo, Todo::Judge | Todo::Release | Todo::Follow | Todo::Age)
        });
    });
    mailbox.set_first_start(now);
}

fn all_folders(mailbox: &Mailbox) -> Vec<FolderId> {
    mailbox.folders().iter().map(|(id, _)| id).collect()
}
