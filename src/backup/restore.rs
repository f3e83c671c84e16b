//! Builds stores from a backup, and puts them in place only once all of it has proved sound.

use std::io::BufRead;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use tempfile::TempDir;

use super::format::{Item, Origin, Reader};
use crate::account::{self, Account};
use crate::config::Config;
use crate::session::Preferences;
use crate::store::{self, Store};
use crate::time::{self, Timestamp};

pub(super) const PREFIX: &str = "restoring-";
const ROWS_PER_COMMIT: usize = 1000;

/// Which accounts to restore.
pub struct Choice<'a> {
    pub only: Option<&'a str>,
    /// Go by the account's name alone, even if its user has changed.
    pub by_name: bool,
}

#[derive(Default, Serialize)]
pub struct Restoration {
    pub restored: Vec<Restored>,
    /// Accounts in the backup that were not asked for or are not in the config.
    pub skipped: Vec<String>,
}

#[derive(Serialize)]
pub struct Restored {
    pub account: String,
    pub taken: Timestamp,
    /// Where the store that it replaces now is.
    pub previous: Option<PathBuf>,
}

/// The caller holds the state lock.
pub fn restore(input: impl BufRead, config: &Config, choice: &Choice) -> Result<Restoration> {
    super::snapshot::remove_abandoned(&config.state_dir)?;
    let mut reader = Reader::new(input)?;
    let mut report = Restoration::default();
    let mut staged: Vec<(&str, Origin, TempDir, Preferences)> = Vec::new();
    let mut item = reader.next()?;
    while let Item::Account(origin) = item {
        let free = |name: &&str| staged.iter().all(|(taken, ..)| taken != name);
        let Some(name) = account_for(&origin, config, choice).filter(free) else {
            report.skipped.push(format!("{} ({})", origin.name, origin.username));
            item = read_rows(&mut reader, None)?.1;
            continue;
        };
        ensure!(
            (1..=store::FORMAT).contains(&origin.store_format),
            "it holds a store of format {}, and this mailroost reads {}; upgrade mailroost",
            origin.store_format,
            store::FORMAT
        );
        let directory = TempDir::with_prefix_in(PREFIX, &config.state_dir)?;
        let store = Store::open_or_create(directory.path(), origin.store_format)?;
        let (preferences, following) = read_rows(&mut reader, Some(store))?;
        staged.push((name, origin, directory, preferences));
        item = following;
    }
    ensure!(matches!(item, Item::End), "the backup is damaged; use another");
    if staged.is_empty() {
        bail!(
            "it is of {}, and no such user is configured; if the login has changed, name the account as it was and add --by-name",
            report.skipped.join(", ")
        );
    }
    let now = time::now();
    for (name, _, directory, _) in &staged {
        Account::open(directory.path(), &config.accounts[*name], now)?.forget_the_server(now)?;
    }
    for (name, origin, directory, preferences) in staged {
        // What the person has chosen since is their latest word.
        let preferences = Preferences::read(&config.state_dir, name).or(preferences);
        if preferences != Preferences::default() {
            preferences.write(&config.state_dir, name)?;
        }
        let target = account::directory(&config.state_dir, name);
        let previous = target.exists().then(|| store::set_aside(&target, "replaced", now));
        let previous = previous.transpose().context("cannot set the present store aside")?;
        target.parent().map_or(Ok(()), store::create_private)?;
        std::fs::rename(directory.keep(), &target)?;
        std::fs::File::open(target.join(".."))?.sync_all()?;
        report.restored.push(Restored { account: name.to_owned(), taken: origin.taken, previous });
    }
    Ok(report)
}

/// Stores an account's rows, or passes over them, and returns its preferences and the item that follows.
fn read_rows(
    reader: &mut Reader<impl BufRead>,
    mut store: Option<Store>,
) -> Result<(Preferences, Item)> {
    let (mut rows, mut preferences) = (Vec::new(), Preferences::default());
    loop {
        let following = match reader.next()? {
            Item::Row(row) => {
                rows.extend(store.is_some().then_some(row));
                None
            }
            Item::FirstPreferences(on, digest_at, mark) => {
                preferences = Preferences { on, digest_at, mark, ..Preferences::default() };
                None
            }
            Item::Preferences(json) => {
                preferences = serde_json::from_str(&json)?;
                None
            }
            other => Some(other),
        };
        if let Some(store) = &mut store
            && (following.is_some() || rows.len() == ROWS_PER_COMMIT)
        {
            store.put_rows(rows.drain(..))?;
        }
        if let Some(following) = following {
            return Ok((preferences, following));
        }
    }
}

/// One person's models must not file another's mail, so the user has to match.
fn account_for<'c>(origin: &Origin, config: &'c Config, choice: &Choice) -> Option<&'c str> {
    let fits = config.accounts.iter().filter(|(name, account)| {
        let same_user = account.username.eq_ignore_ascii_case(&origin.username);
        let matching = if **name == origin.name {
            same_user || choice.by_name
        } else {
            same_user && account.host.eq_ignore_ascii_case(&origin.host)
        };
        matching && choice.only.is_none_or(|only| only == *name)
    });
    fits.map(|(name, _)| name.as_str()).max_by_key(|name| *name == origin.name)
}
