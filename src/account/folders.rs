//! Brings the known folders into line with the server's list and the config.

use std::collections::HashMap;

use super::{Event, Ledger};
use crate::config::{AccountConfig, FolderMode};
use crate::folder_role::Role;
use crate::imap::Listed;
use crate::learn::FolderId;
use crate::observe::{Folder, Phase};
use crate::text::{lineage, printable};
use crate::time::Timestamp;

impl Ledger {
    /// `renamed` pairs known folders with their new wire names; `deleted` are gone for certain.
    /// Returns each listed folder's number.
    pub fn reconcile_folders(
        &mut self,
        listing: &[Listed],
        renamed: &[(FolderId, String)],
        deleted: &[FolderId],
        config: &AccountConfig,
        now: Timestamp,
    ) -> Vec<FolderId> {
        // Also true after a restore.
        let first_listing =
            self.observer.folders.iter().all(|(_, folder)| folder.phase == Phase::Unopened);
        for (id, wire) in renamed {
            self.observer.folders.update(*id, |folder| folder.wire.clone_from(wire));
        }
        for &id in deleted {
            tracing::info!(
                "folder {} is gone; its rule is retired",
                printable(self.observer.folders.name(id))
            );
            self.observer.invalidate(id, Phase::Deleted);
            self.memory.learn(Event::FolderRetired(id), now);
        }
        let known: HashMap<String, FolderId> =
            self.observer.folders.iter().map(|(id, folder)| (folder.wire.clone(), id)).collect();
        let mut ids = Vec::new();
        for (listed, (role, accepts_mail)) in listing.iter().zip(roles(listing, config)) {
            let id = known.get(&listed.wire).copied().unwrap_or_else(|| {
                // All that is in a folder made since the first start is news.
                let phase = if first_listing || role == Role::Foreign {
                    Phase::Unopened
                } else {
                    Phase::Complete
                };
                let mut folder = Folder::new(listed.wire.clone(), phase);
                folder.sampled = phase == Phase::Complete && role == Role::Filed;
                self.observer.folders.add(folder)
            });
            self.describe_folder(id, &listed.name, role, now);
            self.observer.folders.update(id, |folder| {
                (folder.accepts_mail, folder.delimiter) = (accepts_mail, listed.delimiter)
            });
            ids.push(id);
        }
        self.memory.configure(&self.observer.folders, config);
        ids
    }

    pub fn shortcomings(&self, config: &AccountConfig) -> Vec<String> {
        let folders = self.observer.folders.iter();
        let folders: Vec<_> =
            folders.map(|(_, folder)| (folder.name.as_str(), folder.role)).collect();
        if folders.is_empty() { Vec::new() } else { shortcomings(&folders, config) }
    }

    fn describe_folder(&mut self, id: FolderId, name: &str, role: Role, now: Timestamp) {
        let (old_name, old_role) = (self.observer.folders.name(id), self.observer.folders.role(id));
        if (old_name, old_role) == (name, role) {
            return;
        }
        if !old_name.is_empty() && old_name != name {
            tracing::info!("folder {} is now {}", printable(old_name), printable(name));
        }
        if role == Role::Filed {
            self.memory.learn(Event::FolderNamed(id, name.to_owned()), now);
        } else if old_role == Role::Filed {
            self.memory.learn(Event::FolderRetired(id), now);
            // So that it is learned afresh if it comes back, out of Trash or out of exclusion.
            for place in self.observer.index.folder(id).map(|(place, _)| place).collect::<Vec<_>>()
            {
                self.observer.index.update(place, |entry| entry.history.taught.filing = None);
            }
            self.observer.folders.update(id, |folder| folder.sampled = false);
        }
        if role == Role::Foreign {
            self.observer.invalidate(id, Phase::Unopened);
        }
        self.observer
            .folders
            .update(id, |folder| (folder.name, folder.role) = (name.to_owned(), role));
    }
}

/// Where the folders on the server fall short of what the config expects.
pub fn shortcomings(folders: &[(&str, Role)], config: &AccountConfig) -> Vec<String> {
    let exists = |name: &str| {
        let name = name.to_lowercase();
        folders.iter().any(|(folder, _)| lineage(&folder.to_lowercase()).any(|level| level == name))
    };
    let named =
        config.folders.keys().chain(&config.spam.folder).chain(&config.priority.later_folder);
    let missing = named.filter(|name| !exists(name));
    let mut found: Vec<_> = missing
            .map(|name| format!("the config names the folder {name}, which does not exist; create it, or correct the name"))
            .collect();
    if config.spam.move_to_junk && !folders.iter().any(|&(_, role)| role == Role::Junk) {
        found.push("there is no Junk folder, so spam is scored and left in INBOX; create one, or set `spam.folder`".into());
    }
    found
}

/// Each folder's role, and whether mail may be moved there.
pub fn roles(listing: &[Listed], config: &AccountConfig) -> Vec<(Role, bool)> {
    let special: HashMap<&str, Role> = listing
        .iter()
        .filter_map(|folder| Some((folder.name.as_str(), folder.special_use?)))
        .collect();
    let is_named = |folder: &Listed, name: &Option<String>| {
        name.as_ref().is_some_and(|name| name.to_lowercase() == folder.name.to_lowercase())
    };
    let role_of = |folder: &Listed| {
        let inherited = lineage(&folder.name)
            .skip(1)
            .find_map(|name| special.get(name))
            .map(|role| role.of_child());
        let usual = folder.special_use.or(inherited).unwrap_or_else(|| Role::by_name(&folder.name));
        let by_name = folder.special_use.or(inherited).is_none();
        match (usual, config.folder_mode(&folder.name)) {
            _ if folder.wire == "INBOX" => Role::Inbox,
            (Role::Inbox, _) => Role::Filed,
            // The name misleads. Trash is only ever ruled out by the server's word that it is elsewhere.
            (_, Some(FolderMode::File))
                if by_name
                    && (usual != Role::Trash
                        || special.values().any(|&role| role == Role::Trash))
                    && !is_named(folder, &config.spam.folder)
                    && !is_named(folder, &config.priority.later_folder) =>
            {
                Role::Filed
            }
            (Role::Trash | Role::Foreign | Role::All | Role::Sent | Role::Drafts, _) => usual,
            (_, Some(FolderMode::Exclude)) => Role::Excluded,
            _ if is_named(folder, &config.spam.folder) => Role::Junk,
            (Role::Filed, _) if is_named(folder, &config.priority.later_folder) => Role::Later,
            (Role::Archive, Some(FolderMode::File)) => Role::Filed,
            _ => usual,
        }
    };
    let roles: Vec<Role> = listing.iter().map(role_of).collect();
    let junk_folders = (0..listing.len()).rev().filter(|&at| roles[at] == Role::Junk);
    let junk = junk_folders.max_by_key(|&at| {
        (is_named(&listing[at], &config.spam.folder), listing[at].special_use.is_some())
    });
    let accepts_mail = |at: usize| match roles[at] {
        _ if config.folder_mode(&listing[at].name) == Some(FolderMode::Observe) => false,
        Role::Junk => junk == Some(at) && config.spam.move_to_junk,
        Role::Filed | Role::Later => true,
        _ => false,
    };
    (0..listing.len()).map(|at| (roles[at], accepts_mail(at))).collect()
}
