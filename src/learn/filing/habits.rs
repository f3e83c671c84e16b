//! What the owner has lately done by hand with each sender or list.
//!
//! A few drags in a row outrank any amount of older mail, which no statistic over all mail would allow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::features::{Features, Key, Kinship};
use super::folders::{FolderIndex, INBOX};
use super::predictions::Prediction;
use crate::time::Timestamp;

const DRAGS_TO_SETTLE: u8 = 3;
const REMEMBERED: usize = 2000;

/// A run of drags to one folder.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Habit {
    pub place: FolderIndex,
    pub drags: u8,
    /// The run took a message out of this folder.
    pub corrects: Option<FolderIndex>,
    /// All mail from the source is taken to belong here.
    pub settled: bool,
    /// Mail that had arrived by then is backlog: the first drag, and then the one that settled it.
    since: Timestamp,
    last_drag: Timestamp,
    last_topic: Option<Key>,
    /// Where the source was last settled, and how many times in a row.
    history: Option<(FolderIndex, u8)>,
}

impl Habit {
    /// A source that keeps having to be settled in the same folder is not filed by source at all.
    pub fn is_ripe(&self) -> bool {
        !self.settled && self.drags >= DRAGS_TO_SETTLE * self.times_settled().clamp(1, 8).pow(2)
    }

    pub fn settle(&mut self) {
        self.history = Some((self.place, self.times_settled().saturating_add(1)));
        (self.settled, self.since) = (true, self.last_drag);
    }

    fn times_settled(&self) -> u8 {
        self.history.filter(|&(place, _)| place == self.place).map_or(0, |(_, times)| times)
    }

    fn end_run(&mut self) {
        *self = Self { history: self.history, last_drag: self.last_drag, ..Self::default() };
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Habits(BTreeMap<Key, Habit>);

impl Habits {
    pub fn of(&self, features: &Features) -> Option<&Habit> {
        self.0.get(&features.kin(Kinship::Source)?)
    }

    pub fn note_drag(
        &mut self,
        features: &Features,
        from: Option<FolderIndex>,
        place: FolderIndex,
        now: Timestamp,
    ) -> Option<&mut Habit> {
        let source = features.kin(Kinship::Source)?;
        if self.0.len() >= REMEMBERED && !self.0.contains_key(&source) {
            let least = self.0.iter().min_by_key(|(_, habit)| (habit.settled, habit.last_drag));
            self.0.remove(&least.map(|(&source, _)| source)?);
        }
        let habit = self.0.entry(source).or_default();
        let topic = features.kin(Kinship::Topic);
        if habit.place != place || habit.drags == 0 {
            habit.end_run();
            (habit.place, habit.since, habit.drags) = (place, now, 1);
        } else if !features.is_reply() || topic != habit.last_topic {
            // Filing a conversation says where that conversation goes, so it counts once.
            habit.drags = habit.drags.saturating_add(1);
        }
        habit.corrects = from.filter(|&from| from != place).or(habit.corrects);
        (habit.last_drag, habit.last_topic) = (now, topic);
        Some(habit)
    }

    /// Notes a lesson that is no drag. Returns false for backlog that the drags have outranked.
    pub fn admit(&mut self, features: &Features, place: FolderIndex) -> bool {
        let Some(habit) = self.of_mut(features).filter(|habit| habit.place != place) else {
            return true;
        };
        if features.message.arrived <= habit.since {
            return !habit.settled;
        }
        // An owner who reads a message before it can be moved has not changed their mind.
        if !(habit.settled && place == INBOX) {
            habit.end_run();
        }
        true
    }

    /// Drags with untouched moves between them are exceptions, not a run.
    pub fn note_move_stood(&mut self, moved: &Prediction) {
        let habit = moved.source.and_then(|source| self.0.get_mut(&source));
        if let Some(habit) = habit
            .filter(|habit| habit.place != moved.place && habit.since < moved.at && !habit.settled)
        {
            habit.end_run();
        }
    }

    pub fn take_back_drag(&mut self, features: &Features, place: FolderIndex) {
        if let Some(habit) = self.of_mut(features).filter(|habit| habit.place == place) {
            habit.drags = habit.drags.saturating_sub(1);
            habit.settled &= habit.drags >= DRAGS_TO_SETTLE;
        }
    }

    pub fn forget(&mut self, unwanted: impl Fn(Key, &Habit) -> bool) {
        self.0.retain(|&source, habit| !unwanted(source, habit));
    }

    fn of_mut(&mut self, features: &Features) -> Option<&mut Habit> {
        self.0.get_mut(&features.kin(Kinship::Source)?)
    }
}
