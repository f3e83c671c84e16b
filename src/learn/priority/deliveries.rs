//! Recent messages with their frozen features, and what the owner has done about each.

use std::collections::VecDeque;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::history::Groups;
use super::personal::Features;
use crate::message::Identity;
use crate::people::Reception;
use crate::time::{DAY, Timestamp};

/// What the owner does later than this is no lesson, unless it is a correction.
pub(super) const WINDOW: i64 = 7 * DAY;
/// Most answers come within this time. Teaching them sooner than the silences would tilt the model after each burst.
const FIRST_LESSON: i64 = DAY;
const CAPACITY: usize = 4000;

/// A later fate replaces an earlier one only if it is further down, or a correction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Fate {
    Untouched,
    /// It was read in bulk, or came while the owner was away.
    NoLesson,
    DeletedUnread,
    Opened,
    FlaggedOrForwarded,
    Answered,
    CalledUnimportant,
    CalledImportant,
    Spam,
}

impl Fate {
    pub fn is_correction(self) -> bool {
        matches!(self, Self::CalledImportant | Self::CalledUnimportant)
    }

    /// What one such message counts for.
    pub fn reception(self) -> Reception {
        let [received, opened, acted, answered] = match self {
            Self::NoLesson | Self::Spam => [0.0; 4],
            Self::Untouched | Self::DeletedUnread | Self::CalledUnimportant => [1.0, 0.0, 0.0, 0.0],
            Self::Opened => [1.0, 1.0, 0.0, 0.0],
            Self::FlaggedOrForwarded | Self::CalledImportant => [1.0, 1.0, 1.0, 0.0],
            Self::Answered => [1.0; 4],
        };
        Reception { received, opened, acted, answered }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Delivery {
    pub id: Identity,
    pub thread_key: Option<u64>,
    #[serde(default)]
    pub topic: Option<u64>,
    pub delivered: Timestamp,
    /// `Ranker::signs_of_life` at delivery.
    pub signs_of_life: u64,
    pub groups: Groups,
    pub features: Features,
    pub log_odds: f32,
    /// See `Evidence::owner_takes_part`.
    #[serde(default)]
    pub takes_part: bool,
    pub fate: Fate,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Deliveries {
    /// In order of delivery.
    pub entries: VecDeque<Delivery>,
    /// The windows of the entries before this position have closed.
    closed: usize,
    /// So many after those have had their first lesson.
    #[serde(default)]
    taught: usize,
    /// Spares new mail a search of all the entries. It is filled again by the first `push` after a load.
    #[serde(skip)]
    ids: HashSet<Identity>,
}

impl Deliveries {
    pub fn push(&mut self, entry: Delivery) {
        if self.ids.is_empty() {
            self.ids.extend(self.entries.iter().map(|entry| entry.id));
        }
        if self.entries.len() >= CAPACITY && self.closed > 0 {
            self.entries.pop_front().map(|oldest| self.ids.remove(&oldest.id));
            self.closed -= 1;
        }
        // A message dated in the future must not hold every later window open.
        let ahead = self.entries.iter_mut().rev().take_while(|e| e.delivered > entry.delivered);
        ahead.for_each(|earlier| earlier.delivered = entry.delivered);
        self.ids.insert(entry.id);
        self.entries.push_back(entry);
    }

    pub fn position(&self, id: Identity) -> Option<usize> {
        if !self.ids.is_empty() && !self.ids.contains(&id) {
            return None;
        }
        self.entries.iter().rposition(|entry| entry.id == id)
    }

    /// The latest message of this key or topic.
    pub fn named(&self, key: u64) -> Option<usize> {
        self.entries
            .iter()
            .rposition(|entry| entry.thread_key == Some(key) || entry.topic == Some(key))
    }

    pub fn is_open(&self, position: usize) -> bool {
        position >= self.closed
    }

    /// The next entry that is due for its first lesson. That waits for as long as the owner seems to be away.
    pub fn teach_next(&mut self, now: Timestamp, signs_of_life: u64) -> Option<usize> {
        let position = self.closed + self.taught;
        let entry = self.entries.get(position)?;
        (now.saturating_sub(entry.delivered) > FIRST_LESSON && entry.signs_of_life != signs_of_life)
            .then(|| {
                self.taught += 1;
                position
            })
    }

    pub fn is_taught(&self, position: usize) -> bool {
        position < self.closed + self.taught
    }

    /// Closes the oldest window if its time is up or its room is needed.
    pub fn close_next(&mut self, now: Timestamp) -> Option<usize> {
        let entry = self.entries.get(self.closed)?;
        let crowded = self.closed == 0 && self.entries.len() >= CAPACITY;
        (crowded || now.saturating_sub(entry.delivered) > WINDOW).then(|| {
            self.closed += 1;
            self.taught = self.taught.saturating_sub(1);
            self.closed - 1
        })
    }
}
