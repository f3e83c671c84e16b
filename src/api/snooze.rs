//! The dashboard's switch for snooze.

use anyhow::{Context, Result};

use super::undo::ensure_no_dry_run;
use crate::session::{Handle, Task};

/// Returns once the folders are there, or their mail is back.
pub fn switch(handle: &Handle, on: bool) -> Result<()> {
    ensure_no_dry_run(handle)?;
    handle.amend(|account| {
        account.switch_snooze(on, &handle.config);
        Ok(())
    })?;
    handle
        .perform(Task::CatchUp)
        .context("the switch is set, and takes effect once the server is back")
}
