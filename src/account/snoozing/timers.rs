//! The durable timer of each snoozed message.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::lesson::FolderId;
use crate::message::Identity;
use crate::policy::{Letter, Listening};
use crate::store::{Batch, Result, Space, Store};
use crate::time::{Moment, Timestamp};

/// A timer names its message without a UID, so that it outlasts a restore and a renumbering.
pub type Sleeper = (FolderId, Identity);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    pub since: Timestamp,
    /// Nothing if its folder's name is no time.
    pub due: Option<Moment>,
    /// With `uid`, shows that the message was dragged out and in again.
    pub(super) validity: u32,
    pub(super) uid: u32,
    /// Letters from this number on were found after it began.
    pub(super) first_letter: u64,
    /// Nothing until the message has been fetched.
    pub(super) details: Option<Details>,
    /// The latest intent to wake it, and when that was made.
    pub(super) attempt: Option<(u32, Timestamp)>,
    /// It was due while INBOX had another copy, which was marked in its place.
    #[serde(default)]
    pub(super) has_reminded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Details {
    pub record: u32,
    pub message_id: Option<String>,
    pub listening: Listening,
    /// The letters that came before it was fetched have been looked through.
    pub is_caught_up: bool,
}

impl Timer {
    /// The number of the record that says that it was snoozed.
    pub fn record(&self) -> Option<u32> {
        self.details.as_ref().map(|it| it.record)
    }

    fn heed(&mut self, number: u64, letter: &Letter, first_start: Timestamp) -> bool {
        // Of a reply that was found together with the drag, only its being unread tells that it is news.
        let is_news = number >= self.first_letter
            && letter.arrived >= first_start
            && (letter.was_unread || letter.arrived >= self.since);
        self.details.as_mut().is_some_and(|it| it.listening.heed(letter, is_news))
    }
}

pub struct Timers {
    all: BTreeMap<Sleeper, Timer>,
    changed: BTreeSet<Sleeper>,
}

impl Timers {
    pub fn load(store: &Store) -> Result<Self> {
        let sleeper = |(folder, id)| (FolderId(folder as u32), Identity(id));
        let all = store.load(Space::Snooze).map(|row| row.map(|(key, it)| (sleeper(key), it)));
        Ok(Self { all: all.collect::<Result<_>>()?, changed: BTreeSet::new() })
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Sleeper, &Timer)> {
        self.all.iter().map(|(&sleeper, timer)| (sleeper, timer))
    }

    pub fn get(&self, sleeper: Sleeper) -> Option<&Timer> {
        self.all.get(&sleeper)
    }

    pub fn set(&mut self, sleeper: Sleeper, timer: Timer) {
        if self.all.get(&sleeper) != Some(&timer) {
            self.all.insert(sleeper, timer);
            self.changed.insert(sleeper);
        }
    }

    pub fn remove(&mut self, sleeper: Sleeper) -> Option<Timer> {
        self.changed.insert(sleeper);
        self.all.remove(&sleeper)
    }

    /// Returns whether the letter ends any snooze.
    pub fn heed(&mut self, number: u64, letter: &Letter, first_start: Timestamp) -> bool {
        let ended = self.all.iter_mut().filter_map(|(&sleeper, timer)| {
            timer.heed(number, letter, first_start).then_some(sleeper)
        });
        let ended: Vec<_> = ended.collect();
        self.changed.extend(&ended);
        !ended.is_empty()
    }

    /// Shows the earlier letters to the timers that are new. They are read only if there are any.
    pub fn catch_up(
        &mut self,
        letters: impl FnOnce() -> Result<Vec<(u64, Letter)>>,
        first_start: Timestamp,
    ) -> Result<()> {
        let is_behind = |timer: &Timer| timer.details.as_ref().is_some_and(|it| !it.is_caught_up);
        let mut behind = self.all.iter_mut().filter(|(_, timer)| is_behind(timer)).peekable();
        let letters = if behind.peek().is_some() { letters()? } else { Vec::new() };
        for (&sleeper, timer) in behind {
            letters.iter().any(|(number, letter)| timer.heed(*number, letter, first_start));
            timer.details.iter_mut().for_each(|it| it.is_caught_up = true);
            self.changed.insert(sleeper);
        }
        Ok(())
    }

    pub fn save(&mut self, batch: &mut Batch) -> Result<()> {
        for sleeper @ (folder, id) in std::mem::take(&mut self.changed) {
            batch.put_or_remove(Space::Snooze, (folder.0.into(), id.0), self.all.get(&sleeper))?;
        }
        Ok(())
    }
}
