//! What the owner has lately done by hand with each sort of mail from each sender or list.
//!
//! A few drags in a row outrank any amount of older mail, which no statistic over all mail would allow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Name;
use super::by_name::ByName;
use crate::lesson::FolderId;
use crate::time::Timestamp;

const DRAGS_TO_SETTLE: u8 = 3;

pub struct Drag {
    /// The folder that it was taken out of, unless that is INBOX.
    pub from: Option<FolderId>,
    pub to: FolderId,
    /// A hash of its subject.
    pub topic: Option<u32>,
    pub is_reply: bool,
    pub at: Timestamp,
}

/// A run of drags to one folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Habit {
    pub(super) folder: FolderId,
    pub(super) drags: u8,
    pub(super) corrects: Option<FolderId>,
    pub(super) settled: bool,
    /// Mail that had arrived by then is backlog: the first drag, and then the one that settled it.
    pub(super) since: Timestamp,
    pub(super) last_drag: Timestamp,
    pub(super) last_topic: Option<u32>,
    /// Where the source was last settled, and how many times in a row.
    pub(super) history: Option<(FolderId, u8)>,
}

impl Habit {
    pub fn drags(&self) -> u8 {
        self.drags
    }

    /// Where all mail from the source is taken to belong.
    pub fn settled_in(&self) -> Option<FolderId> {
        self.settled.then_some(self.folder)
    }

    /// The run took a message out of this folder.
    pub fn corrects(&self) -> Option<FolderId> {
        self.corrects
    }

    /// A source that keeps having to be settled in the same folder is not filed by source at all.
    pub fn is_ripe(&self) -> bool {
        !self.settled && self.drags >= DRAGS_TO_SETTLE * self.times_settled().clamp(1, 8).pow(2)
    }

    pub fn settle(&mut self) {
        self.history = Some((self.folder, self.times_settled().saturating_add(1)));
        (self.settled, self.since) = (true, self.last_drag);
    }

    fn times_settled(&self) -> u8 {
        self.history.filter(|&(folder, _)| folder == self.folder).map_or(0, |(_, times)| times)
    }

    fn end_run(&mut self) {
        *self = Self { history: self.history, last_drag: self.last_drag, ..Self::default() };
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Habits(pub(super) ByName<Habit, 4000>);

impl Habits {
    pub fn of(&self, source: Name) -> Option<&Habit> {
        self.0.get(source)
    }

    pub fn apply(&mut self, changes: HabitChanges) {
        for (key, (text, habit)) in changes.0 {
            *self.0.entry(Name { key, text: &text }) = habit;
        }
    }

    pub fn forget(&mut self, source: Name, folder: FolderId) {
        if self.of(source).is_some_and(|habit| habit.folder == folder) {
            self.0.remove(source);
        }
    }

    /// Brings back one that was forgotten, unless there have been drags since.
    pub fn restore(&mut self, source: Name, habit: Habit) {
        if self.of(source).is_none() {
            *self.0.entry(source) = habit;
        }
    }

    pub fn forget_folder(&mut self, folder: FolderId) {
        self.0.retain(|habit| habit.folder != folder);
    }
}

/// What one lesson does to the `known` habits, by the hashes of their names.
#[derive(Default)]
pub struct HabitChanges(BTreeMap<u64, (String, Habit)>);

impl HabitChanges {
    fn entry(&mut self, source: Name, before: Habit) -> &mut Habit {
        let (text, habit) = self.0.entry(source.key).or_insert((String::new(), before));
        if text.is_empty() {
            *text = source.text.to_owned();
        }
        habit
    }

    fn get_mut(&mut self, known: &Habits, source: Name) -> Option<&mut Habit> {
        let before = self.0.get(&source.key).map(|it| it.1).or(known.of(source).copied())?;
        Some(self.entry(source, before))
    }

    pub fn note_drag(&mut self, known: &Habits, source: Name, drag: &Drag) -> &mut Habit {
        let habit = self.entry(source, known.of(source).copied().unwrap_or_default());
        if habit.folder != drag.to || habit.drags == 0 {
            habit.end_run();
            (habit.folder, habit.since, habit.drags) = (drag.to, drag.at, 1);
        } else if !drag.is_reply || drag.topic != habit.last_topic {
            // Filing a conversation says where that conversation goes, so it counts once.
            habit.drags = habit.drags.saturating_add(1);
        }
        habit.corrects = drag.from.filter(|&from| from != drag.to).or(habit.corrects);
        (habit.last_drag, habit.last_topic) = (drag.at, drag.topic);
        habit
    }

    /// Notes a lesson that is no drag. Returns false for backlog that the drags have outranked.
    pub fn admit(
        &mut self,
        known: &Habits,
        source: Name,
        folder: FolderId,
        arrived: Timestamp,
    ) -> bool {
        let Some(habit) = self.get_mut(known, source).filter(|habit| habit.folder != folder) else {
            return true;
        };
        if arrived <= habit.since {
            return !habit.settled;
        }
        // An owner who reads a message before it can be moved has not changed their mind.
        if !(habit.settled && folder == FolderId::INBOX) {
            habit.end_run();
        }
        true
    }

    /// Drags with untouched moves between them are exceptions, not a run.
    pub fn note_move_stood(
        &mut self,
        known: &Habits,
        source: Name,
        folder: FolderId,
        at: Timestamp,
    ) {
        let habit = self.get_mut(known, source);
        if let Some(habit) =
            habit.filter(|habit| habit.folder != folder && habit.since < at && !habit.settled)
        {
            habit.end_run();
        }
    }

    pub fn take_back_drag(&mut self, known: &Habits, source: Name, folder: FolderId) {
        if let Some(habit) = self.get_mut(known, source).filter(|habit| habit.folder == folder) {
            habit.drags = habit.drags.saturating_sub(1);
            habit.settled &= habit.drags >= DRAGS_TO_SETTLE;
        }
    }
}
