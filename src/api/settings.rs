//! What a person chooses for their account, and whose belongings the account has.

use anyhow::{Context, Result, ensure};

use super::undo::ensure_no_dry_run;
use crate::session::{Binding, Handle, Preferences, Shelf, Task};

/// Returns once the snooze folders are there, or their mail is back.
pub fn prefer(handle: &Handle, preferences: Preferences) -> Result<()> {
    if preferences.snooze.is_none() {
        return handle.prefer(preferences);
    }
    ensure_no_dry_run(handle)?;
    handle.prefer(preferences)?;
    handle
        .perform(Task::CatchUp)
        .context("the switch is set, and takes effect once the server is back")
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
