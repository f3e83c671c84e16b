//! What each role of a folder means, and which folder has which.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::folder_names::is_named_archive;
use super::snooze::below_snooze;
use super::{Obstacle, role_by_name};
use crate::config::FolderConfig;
use crate::config::{AccountConfig, FolderMode};
use crate::imap::Listed;
use crate::learn::filing::Character;
use crate::learn::spam::Stall;
use crate::lesson::FolderId;
use crate::mailbox::{Description, Folders, View};
use crate::role::Role;
use crate::text::lineage;

/// What the mail that lies in a folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// It has yet to be dealt with, or it stays.
    Incoming,
    Filed,
    Spam,
    Sent,
    /// Nothing can be told from its being there.
    Anything,
}

/// What the owner says by moving a message to a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Says {
    BelongsHere,
    Spam,
    /// They are done with it. If it came from INBOX, such mail stays there until then.
    Done,
    Unimportant,
    /// Only that it is no spam, if it came from Junk.
    Keep,
    Discard,
    Nothing,
}

/// Which moves mailroost makes to a folder. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Receives {
    Nothing,
    /// Back to where a message was.
    Undo,
    /// Those that the owner asks for.
    Corrections,
    /// Those that the owner's own clauses call for.
    Ordered,
    /// Its own, unless the config says otherwise.
    Automatic,
}

/// What the owner's flags and keywords on a folder's mail teach. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heeds {
    Nothing,
    JunkKeywords,
    Attention,
    /// Its unread mail is still waiting to be read, too.
    Unread,
}

#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    pub view: View,
    pub holds: Holds,
    pub says: Says,
    pub receives: Receives,
    pub heeds: Heeds,
    /// Mail comes back from it to INBOX in the ordinary course, which is no correction.
    pub lends: bool,
    /// The role of the folders below it.
    pub children: Role,
}

#[rustfmt::skip]
pub fn meaning(role: Role) -> Meaning {
    use {Heeds as H, Receives as R, Role::*, View as V};
    let (view, holds, says, receives, heeds, lends, children) = match role {
        Inbox      => (V::Home,      Holds::Incoming, Says::BelongsHere, R::Corrections, H::Unread,       false, Filed),
        Filed      => (V::Home,      Holds::Filed,    Says::BelongsHere, R::Automatic,   H::Unread,       false, Filed),
        CatchAll   => (V::Home,      Holds::Filed,    Says::BelongsHere, R::Ordered,     H::Unread,       false, Filed),
        Store      => (V::Home,      Holds::Filed,    Says::BelongsHere, R::Ordered,     H::Unread,       false, Filed),
        Later      => (V::Home,      Holds::Anything, Says::Unimportant, R::Automatic,   H::Unread,       true,  Filed),
        // Folders below Junk hold spam, or ham to train another filter; neither is filing.
        Junk       => (V::Home,      Holds::Spam,     Says::Spam,        R::Automatic,   H::JunkKeywords, false, Quarantine),
        Quarantine => (V::Home,      Holds::Anything, Says::Nothing,     R::Nothing,     H::Nothing,      false, Quarantine),
        Archive    => (V::Home,      Holds::Anything, Says::Done,        R::Undo,        H::Attention,    false, Archive),
        Workflow   => (V::Home,      Holds::Anything, Says::Done,        R::Corrections, H::Attention,    true,  Workflow),
        Managed    => (V::Home,      Holds::Anything, Says::Nothing,     R::Nothing,     H::Nothing,      true,  Managed),
        Snooze     => (V::Home,      Holds::Anything, Says::Nothing,     R::Undo,        H::Nothing,      true,  Snooze),
        Screen     => (V::Home,      Holds::Anything, Says::Nothing,     R::Automatic,   H::JunkKeywords, true,  Filed),
        Mute       => (V::Home,      Holds::Anything, Says::Nothing,     R::Automatic,   H::JunkKeywords, true,  Filed),
        All        => (V::Mirror,    Holds::Anything, Says::Done,        R::Undo,        H::Nothing,      false, Filed),
        Sent       => (V::Outgoing,  Holds::Sent,     Says::Keep,        R::Undo,        H::Nothing,      false, Sent),
        Drafts     => (V::Home,      Holds::Anything, Says::Keep,        R::Undo,        H::Nothing,      false, Drafts),
        Excluded   => (V::Home,      Holds::Anything, Says::Keep,        R::Undo,        H::Nothing,      false, Filed),
        Trash      => (V::Home,      Holds::Anything, Says::Discard,     R::Nothing,     H::JunkKeywords, false, Trash),
        Virtual    => (V::Unwatched, Holds::Anything, Says::Nothing,     R::Nothing,     H::Nothing,      false, Virtual),
        Foreign    => (V::Unwatched, Holds::Anything, Says::Nothing,     R::Nothing,     H::Nothing,      false, Filed),
    };
    Meaning { view, holds, says, receives, heeds, lends, children }
}

/// The folder learner knows the folder.
pub fn is_taught(folders: &Folders, id: FolderId) -> bool {
    folders.watched(id).is_some_and(|folder| meaning(folder.role).says == Says::BelongsHere)
}

pub fn accepts_filing(folders: &Folders, id: FolderId) -> bool {
    folders.watched(id).is_some_and(|folder| folder.role == Role::Filed && folder.accepts_mail)
}

/// The role of a folder that takes filing, once its mail is taken into account. Nothing for any other folder.
pub fn filing_role(
    folders: &Folders,
    id: FolderId,
    character: Option<Character>,
    config: &AccountConfig,
) -> Option<Role> {
    let is_opted_in = config.folder_mode(folders.name(id)) == Some(FolderMode::File);
    accepts_filing(folders, id).then(|| role_by_character(character.filter(|_| !is_opted_in)))
}

pub fn role_by_character(character: Option<Character>) -> Role {
    match character {
        Some(Character::CatchAll) => Role::CatchAll,
        Some(Character::Store) => Role::Store,
        None => Role::Filed,
    }
}

/// `accepts_filing` for a folder of this name that is yet to be created.
pub fn would_accept_filing(folders: &Folders, name: &str, config: &AccountConfig) -> bool {
    let parents = lineage(name).skip(1).filter_map(|parent| folders.get(folders.named(parent)?));
    let special = parents.map(|it| meaning(it.role).children).find(|&role| role != Role::Filed);
    let listed = Listed { special_use: special, ..Listed::named(name) };
    describe(&[listed], config).iter().all(|it| it.role == Role::Filed && it.accepts_mail)
}

/// The folder of this role to which mail may be moved.
pub fn destination(folders: &Folders, role: Role) -> Option<FolderId> {
    folders.iter().find(|(_, folder)| folder.role == role && folder.accepts_mail).map(|(id, _)| id)
}

/// Gives each listed folder its role.
pub fn describe(listing: &[Listed], config: &AccountConfig) -> Vec<Description> {
    let special: HashMap<&str, Role> = (listing.iter())
        .filter_map(|folder| Some((folder.name.as_str(), folder.special_use?)))
        .collect();
    let has_trash = special.values().any(|&role| role == Role::Trash);
    let roles: Vec<_> = listing.iter().map(|it| role_of(it, &special, has_trash, config)).collect();
    let junk_folders = (0..listing.len()).rev().filter(|&at| roles[at] == Role::Junk);
    let junk = junk_folders.max_by_key(|&at| {
        (is_named(&listing[at], &config.spam.folder), listing[at].special_use.is_some())
    });
    // Years and old mail have the role too, but mail ages only into the folder that is named for it.
    let is_archive = |&at: &usize| {
        roles[at] == Role::Archive
            && (listing[at].special_use.is_some() || is_named_archive(&listing[at].name))
    };
    let archive = (0..listing.len())
        .rev()
        .filter(is_archive)
        .max_by_key(|&at| listing[at].special_use.is_some());
    let is_open = |mode| mode != FolderMode::Observe && !config.paused.contains(&mode);
    let description = |(at, (listed, role)): (usize, (&Listed, Role))| Description {
        wire: listed.wire.clone(),
        name: listed.name.clone(),
        delimiter: listed.delimiter,
        role,
        view: meaning(role).view,
        accepts_mail: (meaning(role).receives == Receives::Automatic || archive == Some(at))
            && config.folder_mode(&listed.name).is_none_or(is_open)
            && (role != Role::Junk || (junk == Some(at) && config.spam.move_to_junk)),
    };
    listing.iter().zip(roles).enumerate().map(description).collect()
}

fn role_of(
    folder: &Listed,
    special: &HashMap<&str, Role>,
    has_trash: bool,
    config: &AccountConfig,
) -> Role {
    if folder.wire == "INBOX" {
        return Role::Inbox;
    }
    let parent = lineage(&folder.name).skip(1).find_map(|name| special.get(name));
    let by_name = role_by_name(&folder.name);
    let marked = folder.special_use.or(parent.map(|&role| meaning(role).children));
    // A second namespace may also be real storage, which its name then shows.
    let marked = marked.filter(|&role| role != Role::Virtual || by_name == Role::Filed);
    let usual = marked.unwrap_or(by_name);
    let mode = config.folder_mode(&folder.name);
    let (is_junk, is_later) =
        (is_named(folder, &config.spam.folder), is_named(folder, &config.priority.later_folder));
    // Trash is only ever ruled out by the server's word that it is elsewhere.
    let name_misleads = mode == Some(FolderMode::File)
        && marked.is_none_or(|role| role == Role::Virtual)
        && (usual != Role::Trash || has_trash)
        && !(is_junk || is_later);
    match usual {
        Role::Inbox => Role::Filed,
        _ if name_misleads => Role::Filed,
        Role::Trash | Role::Foreign | Role::Virtual | Role::All | Role::Sent | Role::Drafts => {
            usual
        }
        _ if mode == Some(FolderMode::Exclude) => Role::Excluded,
        _ if is_junk => Role::Junk,
        Role::Filed | Role::Workflow | Role::Managed if is_later => Role::Later,
        Role::Filed | Role::Workflow if mode == Some(FolderMode::Screen) => Role::Screen,
        Role::Filed | Role::Workflow if mode == Some(FolderMode::Mute) => Role::Mute,
        Role::Managed if folder.special_use.is_none() && below_snooze(&folder.name).is_some() => {
            Role::Snooze
        }
        Role::Archive if mode == Some(FolderMode::File) => Role::Filed,
        Role::Filed
        | Role::Archive
        | Role::Junk
        | Role::Later
        | Role::Excluded
        | Role::Workflow
        | Role::Managed
        | Role::Snooze
        | Role::CatchAll
        | Role::Store
        | Role::Screen
        | Role::Mute
        | Role::Quarantine => usual,
    }
}

fn is_named(folder: &Listed, name: &Option<String>) -> bool {
    name.as_ref().is_some_and(|name| name.to_lowercase() == folder.name.to_lowercase())
}

/// What keeps an account from doing all that it could.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Shortcoming {
    /// The config names a folder that does not exist.
    MissingFolder(String),
    NoJunkFolder,
    CannotMove,
    Unreadable {
        folder: String,
        refusal: String,
    },
    /// Mail for the folder waits where it is.
    Obstructed {
        folder: String,
        obstacle: Obstacle,
    },
    SpamStalled(Stall),
    /// The setting names a folder that cannot serve, such as INBOX, Trash or an excluded one.
    UnusableFolder {
        setting: String,
        folder: String,
    },
    NoSnoozeFolder,
    /// The name of this snooze folder cannot be read as a time.
    NoSnoozeTime(String),
    /// Mail lies in `Snooze` itself.
    SnoozeParent(String),
    /// Mail lies in this folder, which snooze would serve if it were on.
    SnoozeOff(String),
    /// This snooze folder had its mail before it was one.
    NeverSnoozed(String),
    /// The server records no checks of senders.
    NoVerdicts,
    NoArchiveFolder,
    /// The folder's role rules out this setting of its own.
    MisplacedSetting {
        setting: String,
        folder: String,
    },
}

/// Where the folders on the server fall short of what the config expects.
pub fn shortcomings(folders: &[&Description], config: &AccountConfig) -> Vec<Shortcoming> {
    let exists = |name: &str| {
        let name = name.to_lowercase();
        folders.iter().any(|folder| lineage(&folder.name.to_lowercase()).any(|level| level == name))
    };
    let is_in_use = |it: &FolderConfig| {
        it.mode.is_some_and(|mode| !config.paused.contains(&mode))
            || it.precision.is_some()
            || it.archive_after.is_some_and(|age| age.0.is_some())
    };
    let named = config
        .folders
        .iter()
        .filter(|it| is_in_use(it.1))
        .map(|it| it.0)
        .chain(&config.spam.folder)
        .chain(&config.priority.later_folder);
    let mut found: Vec<_> =
        named.filter(|name| !exists(name)).cloned().map(Shortcoming::MissingFolder).collect();
    for (setting, name, role, receives) in [
        ("spam.folder", &config.spam.folder, Role::Junk, config.spam.move_to_junk),
        ("priority.later_folder", &config.priority.later_folder, Role::Later, true),
    ] {
        let Some(name) = name.as_ref().filter(|name| exists(name)) else { continue };
        let serves = |it: &&Description| it.role == role && (it.accepts_mail || !receives);
        if !folders.iter().any(|it| it.name.to_lowercase() == name.to_lowercase() && serves(it)) {
            found.push(Shortcoming::UnusableFolder {
                setting: setting.into(),
                folder: name.clone(),
            });
        }
    }
    for folder in folders {
        let own = config.folders.get(&folder.name.to_lowercase()).cloned().unwrap_or_default();
        let misfits = [
            ("mode", own.mode == Some(FolderMode::Screen) && folder.role != Role::Screen),
            ("mode", own.mode == Some(FolderMode::Mute) && folder.role != Role::Mute),
            (
                "archive_after",
                own.archive_after.is_some_and(|it| it.0.is_some())
                    && !super::ageing::may_age(folder.role),
            ),
        ];
        found.extend(misfits.into_iter().filter(|it| it.1).map(|(setting, _)| {
            Shortcoming::MisplacedSetting { setting: setting.into(), folder: folder.name.clone() }
        }));
    }
    if folders.iter().any(|it| config.archive_after(&it.name).is_some())
        && !folders.iter().any(|it| it.role == Role::Archive && it.accepts_mail)
    {
        found.push(Shortcoming::NoArchiveFolder);
    }
    if config.spam.move_to_junk && !folders.iter().any(|folder| folder.role == Role::Junk) {
        found.push(Shortcoming::NoJunkFolder);
    }
    found
}
