//! The connections to one host, shared out among its accounts.
//!
//! While there are enough, every account stays connected. Otherwise the recently active ones have a seat, and stay;
//! the others sleep, and take turns to look whether anything has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit, watch};

use super::master::Masters;
use super::outage::Outage;
use super::refusals::Refusals;
use crate::time::{self, Timestamp};

/// Each login costs the server a process or two, so quiet accounts together make no more than this.
const QUIET_LOGINS_PER_SECOND: u32 = 5;
/// An account counts as quiet once nothing has changed in it for this many seconds.
const QUIET_AFTER: Timestamp = 15 * 60;
/// A visit that takes longer asks for a seat, so that it holds up nobody's turn.
const SHORT_VISIT: Duration = Duration::from_secs(2);

pub struct Host {
    limit: usize,
    connections: Semaphore,
    turns: Semaphore,
    seats: Mutex<Seats>,
    pub refusals: Refusals,
    /// That of the site's server.
    pub outage: Outage,
    pub(super) masters: Masters,
    latest_problem: Mutex<Option<String>>,
}

#[derive(Default)]
struct Seats {
    accounts: usize,
    /// By account: when it was last active, and how to ask it to leave.
    taken: HashMap<String, (Timestamp, Arc<watch::Sender<bool>>)>,
}

impl Seats {
    fn least_active(&self) -> Option<(Timestamp, String)> {
        self.taken.iter().map(|(name, (active, _))| (*active, name.clone())).min()
    }

    fn unseat_least_active(&mut self) {
        if let Some((_, leave)) = self.least_active().and_then(|it| self.taken.remove(&it.1)) {
            leave.send_replace(true);
        }
    }
}

impl Host {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            connections: Semaphore::new(limit),
            // The rest of the spare connections are for work that someone is waiting for.
            turns: Semaphore::new(spare(limit) * 3 / 4),
            seats: Mutex::default(),
            refusals: Refusals::default(),
            outage: Outage::default(),
            masters: Masters::default(),
            latest_problem: Mutex::default(),
        })
    }

    pub fn set_accounts(&self, accounts: usize) {
        let mut seats = self.seats.lock();
        seats.accounts = accounts;
        while seats.taken.len() > self.capacity(&seats) {
            seats.unseat_least_active();
        }
    }

    pub fn is_crowded(&self) -> bool {
        self.seats.lock().accounts > self.limit
    }

    fn capacity(&self, seats: &Seats) -> usize {
        if seats.accounts > self.limit { self.limit - spare(self.limit) } else { self.limit }
    }

    /// How long a sleeping account waits between its turns.
    pub fn interval(&self, shortest: Duration, last_active: Timestamp) -> Duration {
        if time::now() - last_active < QUIET_AFTER {
            return shortest;
        }
        let seats = self.seats.lock();
        let sleepers = seats.accounts.saturating_sub(self.capacity(&seats));
        shortest.max(Duration::from_secs(sleepers as u64) / QUIET_LOGINS_PER_SECOND)
    }

    /// Leave to open one connection, for as long as it is kept.
    pub async fn connection(&self) -> SemaphorePermit<'_> {
        if self.connections.available_permits() == 0 && !self.is_crowded() {
            self.seats.lock().unseat_least_active();
        }
        self.connections.acquire().await.expect("it is never closed")
    }

    /// Waits for the account's turn, unless it becomes `urgent` first.
    pub async fn visit<'h>(&'h self, account: &'h str, urgent: impl Future) -> Visit<'h> {
        let turn = tokio::select! {
            biased;
            _ = urgent => None,
            turn = self.turns.acquire(), if self.is_crowded() => turn.ok(),
            () = async {}, if !self.is_crowded() => None,
        };
        let _connection = self.connection().await;
        let leave = Arc::new(watch::Sender::new(false));
        Visit { host: self, account, turn, _connection, began: Instant::now(), leave }
    }

    /// Whether this is not what the account before said too, so that a server's outage is logged once.
    pub fn is_news(&self, problem: Option<&str>) -> bool {
        let earlier = std::mem::replace(&mut *self.latest_problem.lock(), problem.map(Into::into));
        earlier.as_deref() != problem
    }
}

/// Connections that no seat takes, where accounts take turns.
fn spare(limit: usize) -> usize {
    (limit / 6).clamp(2, 8)
}

/// One account's time on one connection.
pub struct Visit<'h> {
    host: &'h Host,
    account: &'h str,
    turn: Option<SemaphorePermit<'h>>,
    _connection: SemaphorePermit<'h>,
    began: Instant,
    leave: Arc<watch::Sender<bool>>,
}

impl Visit<'_> {
    /// Takes or keeps a seat, unless all are held by accounts that were active at least as lately.
    pub fn claim_seat(&mut self, last_active: Timestamp) -> bool {
        let mut seats = self.host.seats.lock();
        if *self.leave.borrow() {
            return false;
        }
        if !seats.taken.contains_key(self.account)
            && seats.taken.len() >= self.host.capacity(&seats)
        {
            if seats.least_active().is_none_or(|(active, _)| active >= last_active) {
                return false;
            }
            seats.unseat_least_active();
        }
        seats.taken.insert(self.account.to_owned(), (last_active, Arc::clone(&self.leave)));
        self.turn = None;
        true
    }

    pub(super) fn note_more_work(&mut self) {
        if self.turn.is_some() && self.began.elapsed() > SHORT_VISIT {
            self.claim_seat(time::now());
        }
    }

    pub(super) async fn unseated(&self) {
        let _ = self.leave.subscribe().wait_for(|leave| *leave).await;
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.host.seats.lock().taken.remove(self.account);
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use super::*;

    #[tokio::test]
    async fn the_recently_active_keep_their_seats_and_the_others_wait_their_turn() {
        let host = Host::new(4);
        host.set_accounts(10);
        let (mut old, mut new) =
            (host.visit("old", ready(())).await, host.visit("new", ready(())).await);
        assert!(old.claim_seat(10) && new.claim_seat(20));
        let mut third = host.visit("third", pending::<()>()).await;
        assert!(!third.claim_seat(10));
        assert!(
            tokio::time::timeout(Duration::ZERO, host.visit("next", pending::<()>()))
                .await
                .is_err()
        );
        assert!(third.claim_seat(15));
        old.unseated().await;
        assert!(!old.claim_seat(30) && new.claim_seat(20));
        host.visit("next", pending::<()>()).await;
    }

    #[test]
    fn a_large_site_looks_less_often_but_not_at_the_recently_active() {
        let (host, minute) = (Host::new(50), Duration::from_secs(60));
        host.set_accounts(300);
        assert_eq!(host.interval(minute, 0), minute);
        host.set_accounts(1042);
        assert_eq!(host.interval(minute, 0), Duration::from_secs(200));
        assert_eq!(host.interval(minute, time::now()), minute);
    }
}
