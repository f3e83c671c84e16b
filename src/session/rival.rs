//! Another instance that files the same mailbox.
//!
//! IMAP has no lock, and nothing is written to the server to serve as one. But when two instances move a message,
//! the server's answers show which came second. That one stands by: it lets each of its moves wait, and finds
//! them made. It takes over when it has to make one after all, or when it has long seen no sign of the other.

use std::time::Duration;

use tokio::time::Instant;

use crate::actions::Intent;
use crate::imap::Copies;
use crate::mailbox::Mailbox;
use crate::time::{HOUR, MINUTE, Timestamp};

/// The least that a move waits. Each instance adds a part of its own, so that two cannot keep colliding.
const GRACE: Duration = Duration::from_secs(15);
/// The owner may come first once by chance, but hardly twice within this time.
const COINCIDENCE: i64 = HOUR;
/// One sign may be the owner's doing. Each further one doubles the time, so that a real rival is heeded overnight.
const FIRST_STANDBY: i64 = 10 * MINUTE;
const LONGEST_STANDBY: i64 = 12 * HOUR;

/// Who moved a message that has arrived where an intent was to take it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Race {
    Alone,
    Lost,
    /// Both did, and the other's copy came later.
    Won,
    /// Both did, and this instance's copy may be the later one.
    Doubled,
}

impl Race {
    /// `copies` is the server's answer to the move.
    pub fn of(mailbox: &Mailbox, intent: &Intent, copies: &Copies) -> Self {
        let arrivals = || intent.arrivals(mailbox).map(|(place, _)| place.uid);
        let Some(first) = arrivals().min() else { return Self::Alone };
        match copies.made.get(&intent.place.uid) {
            None if copies.complete => Self::Lost,
            // A copy that is made while the other removes the original bears `\Deleted`, and is no arrival.
            Some(&uid) if uid > first => Self::Doubled,
            _ if arrivals().count() == 1 => Self::Alone,
            Some(_) => Self::Won,
            None => Self::Doubled,
        }
    }
}

#[derive(Default)]
pub(super) struct Rival {
    last_came_first: Option<Timestamp>,
    /// The latest intent whose message the other moved too.
    last_contested: u32,
    standby: Option<Standby>,
}

struct Standby {
    since: Instant,
    /// How long moves wait.
    grace: Duration,
    last_sign: Timestamp,
    length: i64,
}

impl Rival {
    pub fn is_active(&self) -> bool {
        self.standby.is_some()
    }

    pub fn grace(&self) -> Option<Duration> {
        self.standby.as_ref().map(|it| it.grace)
    }

    pub fn until(&self) -> Option<Timestamp> {
        self.standby.as_ref().map(|it| it.last_sign + it.length)
    }

    pub fn expire(&mut self, now: Timestamp) {
        if self.standby.take_if(|it| !(0..it.length).contains(&(now - it.last_sign))).is_some() {
            tracing::info!(
                "there has been no further sign of another instance, so this one takes over"
            );
        }
    }

    /// Takes in the races of one batch of intents.
    pub fn heed(&mut self, races: &[(u32, Race)], round_began: Instant, now: Timestamp) {
        let mut is_second = false;
        for &(id, race) in races.iter().filter(|(_, race)| *race != Race::Alone) {
            self.last_contested = self.last_contested.max(id);
            let lost_lately = race == Race::Lost
                && self.last_came_first.replace(now).is_some_and(|at| now - at < COINCIDENCE);
            is_second |=
                lost_lately || race == Race::Doubled || (race == Race::Lost && self.is_active());
        }
        match &mut self.standby {
            _ if !is_second => {}
            Some(it) => (it.last_sign, it.length) = (now, (2 * it.length).min(LONGEST_STANDBY)),
            none => {
                let grace = GRACE.mul_f64(1.0 + fastrand::f64());
                *none = Some(Standby {
                    since: Instant::now(),
                    grace,
                    last_sign: now,
                    length: FIRST_STANDBY,
                });
            }
        }
        let unopposed = races.iter().any(|&(id, _)| id > self.last_contested);
        if self.standby.take_if(|it| unopposed && it.since < round_began).is_some() {
            tracing::info!("the other instance has left mail unfiled, so this one takes over");
        }
    }
}
