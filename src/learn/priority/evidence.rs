//! All that is known about a message at delivery, from which the factors are read.

use super::deliveries::{Deliveries, Delivery};
use super::history::{Groups, History};
use crate::lesson::FolderId;
use crate::message::{Address, Message, Subject, Words};
use crate::people::{People, Reception, Thread, Written};
use crate::text::clip;
use crate::time::{DAY, Timestamp};

/// A group counts for as much as the account's average once it holds this many messages.
const PRIOR_MESSAGES: f32 = 8.0;
const GREETING_BYTES: usize = 40;

pub(super) struct Evidence<'a> {
    pub message: &'a Message,
    pub history: &'a History,
    pub people: &'a People,
    pub deliveries: &'a Deliveries,
    pub now: Timestamp,
    pub groups: Groups,
    /// Of what its sender wrote and did not quote.
    pub words: Words,
    pub greeting: Words,
    pub sender: Reception,
    pub written: Option<Written>,
    pub thread: Option<Thread>,
    pub answers_owner: bool,
    /// The received message that it answers.
    pub parent: Option<&'a Delivery>,
    /// It continues its sender's own message, as the parts of a series do.
    pub is_later_part: bool,
}

impl<'a> Evidence<'a> {
    pub fn gather(
        message: &'a Message,
        folder: FolderId,
        (history, deliveries): (&'a History, &'a Deliveries),
        people: &'a People,
        now: Timestamp,
    ) -> Self {
        let (thread, answers_owner) = (people.thread(message, now), people.answers_owner(message));
        let is_later_part =
            !message.ancestors.is_empty() && !Subject::read(&message.subject).is_reply;
        let names_owner =
            |all: &[Address]| all.iter().any(|it| people.owner().has_address(&it.email));
        let place = [
            message.is_reply(),
            is_later_part,
            thread.is_some(),
            answers_owner,
            names_owner(&message.to),
            names_owner(&message.cc),
        ];
        let place = place.into_iter().fold(0, |bits, bit| bits << 1 | u8::from(bit));
        Self {
            people,
            message,
            history,
            deliveries,
            now,
            groups: Groups::of(message, people.owner(), place, folder),
            words: Words::of(&message.excerpts.own),
            greeting: Words::of(clip(&message.excerpts.own, GREETING_BYTES)),
            sender: people.reception(message),
            written: people.written_to(message),
            thread,
            answers_owner,
            parent: message
                .ancestors
                .first()
                .and_then(|&key| Some(&deliveries.entries[deliveries.named(key)?])),
            is_later_part,
        }
    }

    /// How many times likelier than the account's average such mail is to be acted on.
    pub fn action_lift(&self, reception: Option<Reception>) -> f32 {
        self.lift(reception.unwrap_or_default(), |reception| reception.acted)
    }

    pub fn lift(&self, reception: Reception, count: fn(&Reception) -> f32) -> f32 {
        (count(&reception) / self.average(count) + PRIOR_MESSAGES)
            / (reception.received + PRIOR_MESSAGES)
    }

    pub fn average(&self, count: fn(&Reception) -> f32) -> f32 {
        (count(&self.history.all) + 1.0) / (self.history.all.received + 20.0)
    }

    pub fn lesser(&self, key: u32) -> Option<Reception> {
        self.history.lesser.get(key.into()).copied()
    }

    /// The geometric mean of these groups' lifts.
    pub fn mean_lift(&self, keys: &[u32]) -> f32 {
        let logs = keys.iter().map(|&key| self.action_lift(self.lesser(key)).ln());
        (logs.sum::<f32>() / keys.len().max(1) as f32).exp()
    }

    /// The latest mail, the newest first.
    pub fn recent(&self, count: usize) -> impl Iterator<Item = &Delivery> {
        self.deliveries.entries.iter().rev().take(count)
    }

    /// They have acted on mail that was addressed like this, are named in it or wrote in its thread. Others only read.
    pub fn owner_takes_part(&self) -> bool {
        let recipients = || self.message.to.iter().chain(&self.message.cc);
        self.history.audiences.get(self.groups.audience).is_some_and(|it| it.acted > 0.0)
            || self.thread.is_some()
            // Some lists address every post to each member alone.
|| (recipients().count() > 1 && recipients().any(|it| self.is_owner(it)))
    }

    pub fn is_owner(&self, address: &Address) -> bool {
        self.people.owner().has_address(&address.email)
    }

    /// The largest number if it never happened.
    pub fn days_since(&self, then: Option<Timestamp>) -> f32 {
        then.map_or(f32::MAX, |then| self.now.saturating_sub(then) as f32 / DAY as f32)
    }

    pub fn count<const N: usize>(&self, wanted: &[&str; N]) -> f32 {
        self.words.counts_of(wanted).map(f32::from).sum()
    }

    pub fn pronoun_share(&self) -> f32 {
        // `Words` has no words of one letter.
        let first_person =
            self.message.excerpts.own.split([' ', '\n', '\'']).filter(|&word| word == "I").count();
        (self.count(&["you", "me", "my"]) + first_person as f32) / (self.words.len() + 10) as f32
    }
}
