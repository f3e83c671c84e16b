//! The session's part in snoozing: creating the folders, and having the timers reviewed.

use tokio::time::Instant;

use super::{Mode, Result, Session};
use crate::policy::SNOOZE_FOLDERS;
use crate::text::printable;
use crate::time;

impl Session<'_> {
    /// It comes before new mail is judged, so that a reply finds the timer that it ends, and after
    /// mail is moved, which may start one.
    pub(super) async fn review_snoozes(&mut self) -> Result<()> {
        let (config, mode) = (&*self.handle.config(), self.handle.mode);
        if mode == Mode::DryRun {
            return Ok(());
        }
        let permissions =
            Some(self.permissions()).filter(|it| it.can_move && mode != Mode::Command);
        if permissions.is_some() && config.acts() && self.account()?.needs_snooze_folders(config) {
            self.create_snooze_folders().await?;
        }
        let effects = self.account()?.review_snoozes(config, permissions.as_ref(), time::now())?;
        self.take_effects(effects);
        Ok(())
    }

    async fn create_snooze_folders(&mut self) -> Result<()> {
        let mut refused = false;
        for name in SNOOZE_FOLDERS {
            let account = self.account()?;
            let known = account.folders().named(name).and_then(|id| account.folders().get(id));
            let wire = known.map(|folder| folder.wire.clone());
            drop(account);
            if let Some(wire) = wire {
                // An earlier attempt may have ended between the two commands.
                self.connection.subscribe(&wire).await?;
            } else if let Err(refusal) = self.create_folder(name).await? {
                tracing::warn!("{}", printable(&refusal));
                refused = true;
            }
        }
        self.account()?.note_snooze_folders_asked_for(refused);
        self.next_listing = Instant::now();
        self.observe().await
    }
}
