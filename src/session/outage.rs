//! While a site's server is down, one user at a time finds out whether it is back.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::imap::{self, Error};

/// So many users who fail, with no success between, show that the fault is not their own.
const WITNESSES: usize = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

#[derive(Default)]
pub struct Outage(Mutex<State>);

#[derive(Default)]
struct State {
    witnesses: HashSet<String>,
    error: Option<Error>,
    last_try: Option<Instant>,
    pause: Duration,
}

impl Outage {
    pub fn is_on(&self) -> bool {
        self.0.lock().error.is_some()
    }

    /// Gives the server's latest failure to all but the one whose turn it is to try.
    pub(super) fn admit(&self) -> imap::Result<()> {
        let mut state = self.0.lock();
        let Some(error) = &state.error else { return Ok(()) };
        if state.last_try.is_some_and(|at| at.elapsed() < state.pause) {
            return Err(error.clone());
        }
        state.last_try = Some(Instant::now());
        state.pause = (2 * state.pause).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        Ok(())
    }

    pub(super) fn note(&self, user: &str, failure: Option<&Error>) {
        let mut state = self.0.lock();
        match failure {
            Some(error @ (Error::Lost(_) | Error::Setup(_))) => {
                state.witnesses.insert(user.to_owned());
                state.error = (state.witnesses.len() >= WITNESSES).then(|| error.clone());
            }
            _ => *state = State::default(),
        }
    }
}
