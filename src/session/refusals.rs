//! The logins that one host has refused lately. Too many would get this machine banned there.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// fail2ban's default is five failures in ten minutes.
const WINDOW: Duration = Duration::from_secs(10 * 60);
const TOLERATED: usize = 4;

#[derive(Default)]
pub struct Refusals(Mutex<Vec<Instant>>);

impl Refusals {
    pub fn note(&self) {
        let mut times = self.0.lock();
        times.retain(|at| at.elapsed() < WINDOW);
        times.push(Instant::now());
    }

    pub fn recent(&self) -> usize {
        self.0.lock().iter().filter(|at| at.elapsed() < WINDOW).count()
    }

    pub fn has_room(&self) -> bool {
        self.recent() < TOLERATED
    }
}

/// docker-mailserver bans an address for a week once it has failed six times in a week.
const STRIKES: usize = 5;
const STRIKE_WINDOW: Duration = Duration::from_secs(7 * 24 * 3600);
/// The least time between two tries of a refused password, which keeps them under fail2ban's default.
pub(super) const LOGIN_RETRY: Duration = Duration::from_secs(15 * 60);

/// Why a login is tried.
#[derive(Clone, Copy, PartialEq)]
pub enum Prompt {
    Unasked,
    /// A person has given a command, perhaps after mending the server's side.
    Asked,
}

/// The times that one password was refused.
#[derive(Default)]
pub(super) struct Strikes(Vec<Instant>);

impl Strikes {
    pub fn note(&mut self) {
        self.0.retain(|at| at.elapsed() < STRIKE_WINDOW);
        self.0.push(Instant::now());
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// `pauses` follow the first refusal, the second and so on.
    pub fn allow(&self, pauses: [Duration; STRIKES - 1], prompt: Prompt) -> bool {
        let Some(last) = self.0.last() else { return true };
        let is_due = match pauses.get(self.0.len() - 1) {
            Some(&pause) => last.elapsed() >= pause,
            None => self.0[self.0.len() - STRIKES].elapsed() >= STRIKE_WINDOW,
        };
        is_due || (prompt == Prompt::Asked && last.elapsed() >= LOGIN_RETRY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_password_is_not_refused_six_times_in_a_week_unless_someone_asks() {
        let (mut strikes, mut tries) = (Strikes::default(), Vec::new());
        for quarter_hour in 0..4 * 24 * 30 {
            if strikes.allow([Duration::ZERO; 4], Prompt::Unasked) {
                strikes.note();
                tries.push(quarter_hour);
            }
            tokio::time::advance(LOGIN_RETRY).await;
            assert!(strikes.allow([Duration::ZERO; 4], Prompt::Asked));
        }
        assert!(tries.len() > 15 && tries.windows(6).all(|six| six[5] - six[0] >= 4 * 24 * 7));
    }
}
