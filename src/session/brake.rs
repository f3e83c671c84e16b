//! A server that announces changes and has none must not keep the session running in circles.

use std::time::Duration;

use tokio::time::Instant;

/// mailroost's own commands cause a few.
const FREE_ALARMS: u32 = 10;
/// News that takes longer than this to come is not an echo of the last look.
const ECHO: Duration = Duration::from_secs(1);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Brake {
    false_alarms: u32,
    index_revision: u64,
    released: Option<Instant>,
}

impl Brake {
    /// How long to wait before acting on news, given how often the index has changed so far.
    pub fn pause(&mut self, index_revision: u64) -> Duration {
        let unchanged =
            std::mem::replace(&mut self.index_revision, index_revision) == index_revision;
        let is_echo = self.released.is_some_and(|at| at.elapsed() < ECHO);
        self.false_alarms =
            if unchanged && is_echo { self.false_alarms.saturating_add(1) } else { 0 };
        let excess = self.false_alarms.checked_sub(FREE_ALARMS);
        let pause = excess
            .map_or(Duration::ZERO, |it| (FIRST_PAUSE * (1 << it.min(10))).min(LONGEST_PAUSE));
        self.released = Some(Instant::now() + pause);
        pause
    }
}
