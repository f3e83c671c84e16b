//! What is kept of one person, the mailbox that it is bound to, and where it goes when the name is no longer theirs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::config::{AccountConfig, account_name};
use crate::{account, private_file, store, time};

pub struct Belongings {
    pub store: PathBuf,
    pub preferences: PathBuf,
    pub digest: PathBuf,
}

impl Belongings {
    pub fn of(state_dir: &Path, account: &str) -> Self {
        let file = |directory| state_dir.join(directory).join(account).with_added_extension("json");
        Self {
            store: account::directory(state_dir, account),
            preferences: file("preferences"),
            digest: file("digests"),
        }
    }

    fn within(directory: &Path) -> Self {
        let [store, preferences, digest] =
            ["store", "preferences.json", "digest.json"].map(|it| directory.join(it));
        Self { store, preferences, digest }
    }

    /// The store goes last, since it is what shows after a crash that the move is still to be made.
    fn move_to(self, to: Self) -> io::Result<()> {
        for (from, to) in
            [(self.preferences, to.preferences), (self.digest, to.digest), (self.store, to.store)]
        {
            if from.exists() {
                to.parent().map_or(Ok(()), store::create_private)?;
                fs::rename(from, to)?;
            }
        }
        Ok(())
    }
}

/// The mailbox that a store was made for. It names no host and no password, since those change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub user: String,
    /// It is one of the site's, whose names may pass to other people.
    pub is_listed: bool,
    /// INBOX's UIDVALIDITY. Nothing if the administrator vouches for whatever mailbox is found next.
    pub validity: Option<u32>,
    /// A sign-in lasts only as long as this stays the same.
    pub tenure: u64,
}

impl Binding {
    pub fn new(config: &AccountConfig, validity: Option<u32>) -> Self {
        Self {
            user: config.username.clone(),
            is_listed: config.is_listed,
            validity,
            tenure: fastrand::u64(..),
        }
    }

    pub fn read(store: &Path) -> Option<Self> {
        private_file::read_json(&store.join("mailbox.json")).ok()?
    }

    pub(super) fn write(&self, store: &Path) -> io::Result<()> {
        private_file::write_json(&store.join("mailbox.json"), self)
    }

    pub fn is_for(&self, config: &AccountConfig) -> bool {
        account_name(&self.user) == account_name(&config.username)
    }
}

/// The belongings of those who have left, each in a directory `ACCOUNT-TIME`. No account reads them.
pub struct Shelf {
    state_dir: PathBuf,
}

impl Shelf {
    pub fn of(state_dir: &Path) -> Self {
        Self { state_dir: state_dir.to_owned() }
    }

    fn directory(&self) -> PathBuf {
        self.state_dir.join("left")
    }

    /// The account's store must be closed.
    pub fn put_away(&self, account: &str, why: &str) -> io::Result<()> {
        let mut names = (time::now()..).map(|at| format!("{account}-{at}"));
        let entry = names.find(|it| !self.directory().join(it).exists()).unwrap_or_default();
        Belongings::of(&self.state_dir, account).move_to(self.belongings(&entry))?;
        tracing::warn!("what was learned for {account} is put away as {entry}, because {why}");
        Ok(())
    }

    /// The account must have no store.
    pub fn bring_back(&self, entry: &str, account: &str, binding: &Binding) -> io::Result<()> {
        binding.write(&self.belongings(entry).store)?;
        self.belongings(entry).move_to(Belongings::of(&self.state_dir, account))?;
        tracing::info!("{account} has back what was put away as {entry}");
        fs::remove_dir(self.directory().join(entry))
    }

    pub fn belongings(&self, entry: &str) -> Belongings {
        Belongings::within(&self.directory().join(entry))
    }

    /// The newest of each account first.
    pub fn entries(&self) -> Vec<String> {
        let mut entries = names_in(&self.directory());
        entries.sort_by(|a, b| b.cmp(a));
        entries
    }

    /// Those that were this account's, or this user's under another account.
    pub(super) fn candidates(&self, account: &str, config: &AccountConfig) -> Vec<String> {
        let mut entries = self.entries();
        entries.retain(|entry| {
            let store = self.belongings(entry).store;
            let had_the_name = entry.rsplit_once('-').is_some_and(|(name, _)| name == account);
            store.exists()
                && (had_the_name || Binding::read(&store).is_some_and(|it| it.is_for(config)))
        });
        entries
    }

    /// Puts away the belongings of the site's former users. Their stores must be closed.
    pub fn put_away_leavers(&self, is_served: impl Fn(&str) -> bool) -> io::Result<()> {
        let mut names = names_in(&self.state_dir.join("accounts"));
        names.retain(|name| {
            let binding = || Binding::read(&account::directory(&self.state_dir, name));
            !is_served(name)
                && binding().is_some_and(|it| it.is_listed && account_name(&it.user) == *name)
        });
        names.iter().try_for_each(|name| self.put_away(name, "the site no longer lists that user"))
    }
}

fn names_in(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|it| it.file_name().into_string().ok()).collect()
}
