//! The session's part in snoozing: creating the folders, and having the timers reviewed.

use super::{Mode, Result, Session};
use crate::policy::SNOOZE_FOLDERS;
use crate::text::printable;
use crate::time;

impl Session<'_> {
    /// It comes before new mail is judged, so that a reply finds the timer that it ends, and after
    /// mail is moved, which may start one.
    pub(super) async fn review(&mut self) -> Result<()> {
        let (config, permissions) =
            (self.observer.line.handle.config(), self.observer.permissions());
        if permissions.wakes
            && permissions.acts
            && self.observer.line.account()?.snooze_folders().are_to_be_created(&config)
        {
            self.create_snooze_folders().await?;
        }
        // Mail that seems to be gone may be in a flood.
        if self.observer.line.handle.mode != Mode::DryRun && !self.observer.has_floods() {
            let effects =
                self.observer.line.account()?.review(&config, &permissions, time::now())?;
            self.observer.line.take_effects(effects);
        }
        Ok(())
    }

    async fn create_snooze_folders(&mut self) -> Result<()> {
        let mut refused = false;
        for name in SNOOZE_FOLDERS {
            let account = self.observer.line.account()?;
            let known = account.folders().named(name).and_then(|id| account.folders().get(id));
            let wire = known.map(|folder| folder.wire.clone());
            drop(account);
            if let Some(wire) = wire {
                // An earlier attempt may have ended between the two commands.
                self.observer.line.connection.subscribe(&wire).await?;
            } else if let Err(refusal) = self.observer.line.create_folder(name).await? {
                tracing::warn!("{}", printable(&refusal));
                refused = true;
            }
        }
        self.observer.line.account()?.snooze_folders().note_asked_for(refused);
        self.observer.list_now();
        self.observer.observe().await
    }
}
