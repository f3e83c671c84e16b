//! The logins that one host has refused lately. Too many would get this machine banned there.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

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
