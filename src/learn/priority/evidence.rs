//! All that is known about a message at delivery, from which the factors are read.

use super::history::{Groups, History};
use super::wording::Wording;
use crate::lesson::FolderId;
use crate::message::{Address, Message};
use crate::people::{People, Reception, Subject, Thread, Written};
use crate::time::{DAY, Timestamp};

/// A group counts for as much as the account's average once it holds this many messages.
const PRIOR_MESSAGES: f32 = 8.0;

pub(super) struct Evidence<'a> {
    pub message: &'a Message,
    pub history: &'a History,
    pub people: &'a People,
    pub now: Timestamp,
    pub groups: Groups,
    pub subject: Subject,
    pub wording: Wording<'a>,
    pub sender: Reception,
    pub written: Option<Written>,
    pub thread: Option<Thread>,
    pub answers_owner: bool,
}

impl<'a> Evidence<'a> {
    pub fn gather(
        message: &'a Message,
        folder: FolderId,
        history: &'a History,
        people: &'a People,
        now: Timestamp,
    ) -> Self {
        let subject = Subject::read(&message.subject);
        let groups = Groups::of(message, &subject, folder);
        Self {
            people,
            message,
            history,
            now,
            groups,
            wording: Wording::read(&message.excerpts.text),
            sender: people.reception(message),
            written: people.written_to(message),
            thread: people.thread(message, &subject, now),
            answers_owner: people.answers_owner(message),
            subject,
        }
    }

    /// How many times likelier than the account's average such mail is to be acted on.
    pub fn action_lift(&self, reception: Option<Reception>) -> f32 {
        self.lift(reception.unwrap_or_default(), |reception| reception.acted)
    }

    pub fn lift(&self, reception: Reception, count: fn(&Reception) -> f32) -> f32 {
        let all = &self.history.all;
        let average = (count(all) + 1.0) / (all.received + 20.0);
        (count(&reception) / average + PRIOR_MESSAGES) / (reception.received + PRIOR_MESSAGES)
    }

    pub fn is_owner(&self, address: &Address) -> bool {
        self.people.owner().has_address(&address.email)
    }

    /// The largest number if it never happened.
    pub fn days_since(&self, then: Option<Timestamp>) -> f32 {
        then.map_or(f32::MAX, |then| self.now.saturating_sub(then) as f32 / DAY as f32)
    }
}
