//! Keeps the account's condition current, and logs each change in it once.

use std::time::Duration;

use tokio::time::Instant;

use super::{Bulletin, Mode, Progress, Result, Session, Trouble};
use crate::policy::Shortcoming;

const PROGRESS_LINE: Duration = Duration::from_secs(3);

impl Session<'_> {
    pub(super) fn report_connected(&mut self) -> Result<()> {
        if !self.handle.condition_mut().connected {
            let dry_run = if self.handle.mode == Mode::DryRun {
                " (dry run: nothing will be changed)"
            } else {
                ""
            };
            // An account that takes turns connects again and again.
            if !self.handle.condition_mut().asleep {
                tracing::info!("connected to {}{dry_run}", self.config.host);
            }
            self.refresh_warnings()?;
            let mut condition = self.handle.condition_mut();
            (condition.connected, condition.asleep, condition.problem) = (true, false, None);
        }
        Ok(())
    }

    pub(super) fn report_idle(&self) {
        let mut condition = self.handle.condition_mut();
        let is_unread = |trouble: &Trouble| *trouble != Trouble::StandingBy;
        if condition.progress.take().is_some() {
            match self.closed.is_empty() && !condition.troubles.iter().any(is_unread) {
                true => tracing::info!("caught up"),
                false => {
                    tracing::warn!("some mail could not be read yet, and is tried again later")
                }
            }
        }
    }

    pub(super) fn report_progress(&mut self, progress: Progress) {
        if self.last_progress.is_none_or(|last| last.elapsed() > PROGRESS_LINE) {
            self.last_progress = Some(Instant::now());
            self.handle.tell(Bulletin::Progress(&progress));
        }
        self.handle.condition_mut().progress = Some(progress);
    }

    pub(super) fn refresh_warnings(&self) -> Result<()> {
        let mut warnings = self.account()?.shortcomings(&self.config);
        if !self.connection.can_move() {
            warnings.push(Shortcoming::CannotMove);
        }
        warnings.extend(self.closed.values().cloned());
        warnings.extend(self.account()?.schedule().refusals());
        let mut condition = self.handle.condition_mut();
        for warning in warnings.iter().filter(|warning| !condition.warnings.contains(warning)) {
            self.handle.tell(Bulletin::Warning(warning));
        }
        condition.warnings = warnings;
        drop(condition);
        self.refresh_troubles()
    }

    pub(super) fn refresh_troubles(&self) -> Result<()> {
        let troubles = self.troubles()?;
        let mut condition = self.handle.condition_mut();
        for trouble in troubles.iter().filter(|trouble| !condition.troubles.contains(trouble)) {
            self.handle.tell(Bulletin::Trouble(trouble));
        }
        condition.troubles = troubles;
        Ok(())
    }
}
