//! Keeps the account's condition current, and logs each change in it once.

use super::{Bulletin, Mode, Result, Session, Trouble};
use crate::policy::Shortcoming;

impl Session<'_> {
    pub(super) fn report_connected(&mut self) -> Result<()> {
        if !self.observer.line.handle.condition_mut().connected {
            let dry_run = if self.observer.line.handle.mode == Mode::DryRun {
                " (dry run: nothing will be changed)"
            } else {
                ""
            };
            // An account that takes turns connects again and again.
            if !self.observer.line.handle.condition_mut().asleep {
                tracing::info!("connected to {}{dry_run}", self.observer.line.config.host);
            }
            self.refresh_warnings()?;
            let mut condition = self.observer.line.handle.condition_mut();
            (condition.connected, condition.asleep, condition.problem) = (true, false, None);
        }
        Ok(())
    }

    pub(super) fn report_idle(&self) {
        let mut condition = self.observer.line.handle.condition_mut();
        let is_unread = |trouble: &Trouble| *trouble != Trouble::StandingBy;
        if condition.progress.take().is_some() {
            match self.observer.closed().is_empty() && !condition.troubles.iter().any(is_unread) {
                true => tracing::info!("caught up"),
                false => {
                    tracing::warn!("some mail could not be read yet, and is tried again later")
                }
            }
        }
    }

    pub(super) fn refresh_warnings(&self) -> Result<()> {
        let mut warnings = self.observer.line.account()?.shortcomings(&self.observer.line.config);
        if !self.observer.line.connection.can_move() {
            warnings.push(Shortcoming::CannotMove);
        }
        warnings.extend(self.observer.closed().values().cloned());
        warnings.extend(self.observer.line.account()?.schedule().refusals());
        let mut condition = self.observer.line.handle.condition_mut();
        for warning in warnings.iter().filter(|warning| !condition.warnings.contains(warning)) {
            self.observer.line.handle.tell(Bulletin::Warning(warning));
        }
        condition.warnings = warnings;
        drop(condition);
        self.refresh_troubles()
    }

    pub(super) fn refresh_troubles(&self) -> Result<()> {
        let troubles = self.observer.line.troubles()?;
        let mut condition = self.observer.line.handle.condition_mut();
        for trouble in troubles.iter().filter(|trouble| !condition.troubles.contains(trouble)) {
            self.observer.line.handle.tell(Bulletin::Trouble(trouble));
        }
        condition.troubles = troubles;
        Ok(())
    }
}
