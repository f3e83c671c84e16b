//! What a person chooses for their account, and whose belongings the account has.

use anyhow::{Context, Result, ensure};

use super::undo::ensure_no_dry_run;
use crate::policy;
use crate::role::Role;
use crate::session::{Binding, Handle, Preferences, Shelf, Task};
use crate::time::{self, DAY};

/// Returns once the folders that a switch needs are there, or their mail is back.
pub fn prefer(handle: &Handle, mut preferences: Preferences) -> Result<()> {
    let starts_digest = preferences.digest_at.is_some() || preferences.on == Some(true);
    preferences.digest_since = starts_digest.then(time::now);
    let switches = preferences.switches();
    let ages = preferences.archive_after.values().any(|it| it != "never");
    if preferences.snooze.is_none() && switches.iter().all(|it| it.0.is_none()) && !ages {
        return handle.prefer(preferences);
    }
    ensure_no_dry_run(handle)?;
    let config = preferences.applied_to(&handle.config())?;
    let mut wanted = Vec::new();
    for (_, mode, name) in switches.into_iter().filter(|it| it.0 == Some(true)) {
        let configured =
            config.folders.iter().find(|it| it.1.mode == Some(mode)).map(|it| it.0.as_str());
        wanted.push(configured.filter(|it| !it.eq_ignore_ascii_case(name)).unwrap_or(name));
    }
    wanted.extend(
        (ages && policy::destination(handle.account()?.folders(), Role::Archive).is_none())
            .then_some("Archive"),
    );
    for name in wanted {
        handle.perform(Task::CatchUp)?;
        if handle.account()?.folders().named(name).is_none() {
            handle.perform(Task::CreateFolder(name.to_owned()))?;
        }
    }
    handle.prefer(preferences)?;
    handle
        .perform(Task::CatchUp)
        .context("the switch is set, and takes effect once the server is back")
}

/// How many of the folder's messages would go to Archive now at this age.
pub fn count_aged(handle: &Handle, folder: &str, days: u16) -> Result<usize> {
    let account = handle.account()?;
    Ok(account.count_aged(
        super::find_folder(&account, folder)?,
        i64::from(days) * DAY,
        time::now(),
    )?)
}

/// On the administrator's word that they are this mailbox's.
pub fn reinstate(handle: &Handle, entry: &str) -> Result<()> {
    let entries = Shelf::of(&handle.state_dir).entries();
    let known = if entries.is_empty() {
        "nothing is".to_owned()
    } else {
        format!("these are: {}", entries.join(", "))
    };
    ensure!(entries.iter().any(|it| it == entry), "{entry:?} is not put away; {known}");
    Ok(handle.exchange_belongings(|shelf| {
        if handle.directory().exists() {
            shelf.put_away(&handle.name, "the administrator has reinstated another store")?;
        }
        shelf.bring_back(entry, &handle.name, &Binding::new(&handle.configured, None))
    })?)
}
