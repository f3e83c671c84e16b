//! The account's folders.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::Cursor;
use crate::lesson::FolderId;
use crate::role::Role;
use crate::time::Timestamp;

/// What it says about a message that it shows up in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    /// The folder is never opened.
    Unwatched,
    /// Mail shows up here as well as elsewhere, and its going means nothing.
    Mirror,
    /// Like a mirror, but what goes is remembered, so that it is known if it comes back.
    Outgoing,
    /// The message lives here.
    Home,
}

/// A folder as the server and the config describe it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub wire: String,
    /// Decoded, with `/` between levels.
    pub name: String,
    pub delimiter: Option<char>,
    pub role: Role,
    pub view: View,
    /// Mail may be moved here.
    pub accepts_mail: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub(super) description: Description,
    pub(super) cursor: Cursor,
    pub(super) deleted: bool,
    /// Its newest mail has been picked for the first lessons.
    pub(super) sampled: bool,
    /// When the newest delivery to INBOX arrived, by the server's clock.
    pub(super) latest_delivery: Timestamp,
    /// Until it has, `latest_delivery` is when INBOX was last known to have had none.
    pub(super) has_had_mail: bool,
    /// Its highest UID when its role last changed, and the UIDVALIDITY then.
    #[serde(default)]
    pub(super) role_changed: (u32, u32),
    /// How often its mail has been handled the moment it came, and when the last such message came.
    #[serde(default)]
    pub hasty: (u8, Timestamp),
    /// The `archive_after` whose first run has been announced.
    #[serde(default)]
    pub aged_after: Option<i64>,
}

impl Deref for Folder {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.description
    }
}

impl Folder {
    pub fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    /// Mail up to this UID was there before the folder had its present role.
    pub fn uid_at_last_role(&self) -> u32 {
        let (uid, validity) = self.role_changed;
        if validity == self.cursor.validity() { uid } else { 0 }
    }

    pub fn is_sampled(&self) -> bool {
        self.sampled
    }

    pub fn is_watched(&self) -> bool {
        !self.deleted && self.view != View::Unwatched
    }
}

/// Deleted folders stay, so that their numbers are not reused and the journal can name them.
#[derive(Default)]
pub struct Folders {
    all: BTreeMap<FolderId, Folder>,
    changed: BTreeSet<FolderId>,
}

impl Folders {
    pub fn restore(all: BTreeMap<FolderId, Folder>) -> Self {
        Self { all, changed: BTreeSet::new() }
    }

    pub fn get(&self, id: FolderId) -> Option<&Folder> {
        self.all.get(&id)
    }

    pub fn watched(&self, id: FolderId) -> Option<&Folder> {
        self.get(id).filter(|folder| folder.is_watched())
    }

    pub fn name(&self, id: FolderId) -> &str {
        match id {
            FolderId::JUNKED => "Junk",
            FolderId::MARKED => FolderId::MARKED_NAME,
            _ => self.get(id).map_or("", |folder| &folder.name),
        }
    }

    pub fn role(&self, id: FolderId) -> Role {
        self.get(id).map_or(Role::Foreign, |folder| folder.role)
    }

    pub fn view(&self, id: FolderId) -> View {
        self.get(id).map_or(View::Unwatched, |folder| folder.view)
    }

    /// Mail shows up there without the owner having put it there.
    pub fn is_mirror(&self, id: FolderId) -> bool {
        matches!(self.view(id), View::Mirror | View::Outgoing)
    }

    pub fn cursor(&self, id: FolderId) -> Cursor {
        self.get(id).map(|folder| folder.cursor).unwrap_or_default()
    }

    /// Those that exist on the server.
    pub fn iter(&self) -> impl Iterator<Item = (FolderId, &Folder)> {
        self.ever_known().filter(|(_, folder)| !folder.deleted)
    }

    pub fn ever_known(&self) -> impl Iterator<Item = (FolderId, &Folder)> {
        self.all.iter().map(|(&id, folder)| (id, folder))
    }

    /// An exact match, else one in another letter case.
    pub fn named(&self, name: &str) -> Option<FolderId> {
        let lower = name.to_lowercase();
        let exact = self.iter().find(|(_, folder)| folder.name == name);
        exact
            .or_else(|| self.iter().find(|(_, folder)| folder.name.to_lowercase() == lower))
            .map(|(id, _)| id)
    }

    /// `new` has taken the name of `old`, which was deleted.
    pub(super) fn is_reborn(&self, old: FolderId, new: FolderId) -> bool {
        self.get(old).is_some_and(|old| old.deleted && old.name == self.name(new))
    }

    pub fn is_backfilling(&self) -> bool {
        self.iter().any(|(_, folder)| folder.is_watched() && folder.cursor.is_backfilling())
    }

    pub(super) fn add(&mut self, description: Description, cursor: Cursor) -> FolderId {
        let next = self.all.last_key_value().map_or(1, |(id, _)| id.0 + 1);
        let id = if description.wire == "INBOX" { FolderId::INBOX } else { FolderId(next) };
        let folder = Folder {
            description,
            cursor,
            deleted: false,
            sampled: false,
            latest_delivery: 0,
            has_had_mail: false,
            role_changed: (0, 0),
            hasty: (0, 0),
            aged_after: None,
        };
        self.all.insert(id, folder);
        self.changed.insert(id);
        id
    }

    /// Only a real difference is written out, so that a quiet account touches no disk.
    pub(super) fn update(&mut self, id: FolderId, change: impl FnOnce(&mut Folder)) {
        let Some(folder) = self.all.get_mut(&id) else { return };
        let before = folder.clone();
        change(folder);
        if *folder != before {
            self.changed.insert(id);
        }
    }

    pub(super) fn take_changed(&mut self) -> impl Iterator<Item = (FolderId, &Folder)> {
        std::mem::take(&mut self.changed)
            .into_iter()
            .filter_map(|id| Some((id, self.all.get(&id)?)))
    }
}
