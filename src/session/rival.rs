//! Another instance that files the same mailbox.
//!
//! IMAP has no lock, and nothing is written to the server to serve as one. But when two instances move a message,
//! the server's answers show which came second. That one stands by: it lets each of its moves wait, and finds
//! them made. When it has to make one after all, the other has gone, and it takes over.

use std::time::Duration;

use tokio::time::Instant;

use crate::actions::Intent;
use crate::imap::Copies;
use crate::mailbox::{Mailbox, Place};
use crate::policy::{self, Survivor};

/// The least that a move waits. Each instance adds a part of its own, so that two cannot keep colliding.
const GRACE: Duration = Duration::from_secs(15);
/// The owner may come first once by chance, but hardly twice within this time.
const COINCIDENCE: Duration = Duration::from_secs(3600);

/// Who moved a message that has arrived where an intent was to take it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Race {
    Alone,
    /// Both did, and the other's copy came later. It is the other's to remove.
    Won,
    Lost,
    /// Both did. `spare` is the copy that this instance is known to have made, with the one that stays.
    Doubled {
        spare: Option<Spare>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spare {
    pub keep: Place,
    pub remove: Place,
}

impl Race {
    /// `copies` is the server's answer to the move. Both instances agree that the lowest UID stays.
    pub fn of(mailbox: &Mailbox, intent: &Intent, copies: &Copies) -> Self {
        let Some((keep, first)) = intent.arrivals(mailbox).min_by_key(|(place, _)| *place) else {
            return Self::Alone;
        };
        let doubled = intent.arrivals(mailbox).count() > 1;
        match copies.made.get(&intent.place.uid) {
            None if copies.complete => Self::Lost,
            // A copy that is made while the other removes the original bears `\Deleted`, and is no arrival.
            Some(&uid) if uid > keep.uid => {
                let remove = Place { uid, ..keep };
                let untouched = mailbox.index().get(remove).is_some_and(|ours| {
                    ours.id == first.id
                        && policy::survivor(ours.flags, first.flags) == Survivor::Copy
                });
                Self::Doubled { spare: untouched.then_some(Spare { keep, remove }) }
            }
            Some(_) if doubled => Self::Won,
            None if doubled => Self::Doubled { spare: None },
            _ => Self::Alone,
        }
    }
}

#[derive(Default)]
pub(super) struct Rival {
    last_came_first: Option<Instant>,
    /// The latest intent whose message the other moved too.
    last_contested: u32,
    /// Since when this instance stands by, and how long its moves wait.
    standby: Option<(Instant, Duration)>,
}

impl Rival {
    pub fn is_active(&self) -> bool {
        self.standby.is_some()
    }

    pub fn grace(&self) -> Option<Duration> {
        self.standby.map(|(_, grace)| grace)
    }

    /// Takes in the races of one batch of intents.
    pub fn heed(&mut self, races: &[(u32, Race)], round_began: Instant) {
        for &(id, race) in races.iter().filter(|(_, race)| *race != Race::Alone) {
            self.last_contested = self.last_contested.max(id);
            let lost_again = race == Race::Lost
                && self
                    .last_came_first
                    .replace(Instant::now())
                    .is_some_and(|at| at.elapsed() < COINCIDENCE);
            if lost_again || matches!(race, Race::Doubled { .. }) {
                self.standby.get_or_insert((Instant::now(), GRACE.mul_f64(1.0 + fastrand::f64())));
            }
        }
        let unopposed = races.iter().any(|&(id, _)| id > self.last_contested);
        if self.standby.take_if(|(since, _)| unopposed && *since < round_began).is_some() {
            tracing::info!("the other instance has left mail unfiled, so this one takes over");
        }
    }
}
