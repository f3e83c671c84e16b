//! The durable timer of each snoozed message.

use serde::{Deserialize, Serialize};

use crate::policy::{Letter, Listening};
use crate::time::{Moment, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    pub since: Timestamp,
    /// Nothing if its folder's name is no time.
    pub due: Option<Moment>,
    /// With `uid`, shows that the message was dragged out and in again.
    pub validity: u32,
    pub uid: u32,
    /// Letters from this number on were found after it began.
    pub first_letter: u64,
    /// Nothing until the message has been fetched.
    pub details: Option<Details>,
    /// The latest intent to wake it, and when that was made.
    pub attempt: Option<(u32, Timestamp)>,
    /// It was due while INBOX had another copy, which was marked in its place.
    #[serde(default)]
    pub has_reminded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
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

    pub fn is_ended_by(&self, number: u64, letter: &Letter, first_start: Timestamp) -> bool {
        // Of a reply that was found together with the drag, only its being unread tells that it is news.
        let is_news = number >= self.first_letter
            && letter.arrived >= first_start
            && (letter.was_unread || letter.arrived >= self.since);
        self.details.as_ref().is_some_and(|it| it.listening.is_ended_by(letter, is_news))
    }

    /// Returns whether the letter of this number ends the snooze.
    pub fn heed(&mut self, number: u64, letter: &Letter, first_start: Timestamp) -> bool {
        let ends = self.is_ended_by(number, letter, first_start);
        self.details.iter_mut().for_each(|it| it.listening.has_reply |= ends);
        ends
    }
}
