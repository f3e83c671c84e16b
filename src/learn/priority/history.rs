//! Who writes to the owner, whom the owner writes to, and what comes of it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::owner::Owner;
use super::wording::Subject;
use crate::bounded_map::BoundedMap;
use crate::learn::FolderId;
use crate::message::Message;
use crate::time::Timestamp;

/// A tally is halved when it passes this many messages, so that it follows a change of habit.
const TALLY_SPAN: f32 = 400.0;

/// What became of one kind of mail.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub received: f32,
    pub opened: f32,
    /// Answered, flagged, forwarded or marked as important.
    pub acted: f32,
    pub answered: f32,
}

impl Tally {
    fn replace(&mut self, before: Self, after: Self) {
        let scale = if self.received > TALLY_SPAN { 0.5 } else { 1.0 };
        let moved = |count: f32, before: f32, after: f32| (count * scale - before + after).max(0.0);
        self.received = moved(self.received, before.received, after.received);
        self.opened = moved(self.opened, before.opened, after.opened).min(self.received);
        self.acted = moved(self.acted, before.acted, after.acted).min(self.received);
        self.answered = moved(self.answered, before.answered, after.answered).min(self.received);
    }
}

/// The groups of mail that a message is counted with.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Groups {
    pub sender: u64,
    pub domain: u64,
    /// The list, or else the set of recipients.
    pub audience: u64,
    pub subject: u64,
    pub folder: u64,
}

impl Groups {
    pub fn of(message: &Message, subject: &Subject, folder: FolderId) -> Self {
        // Forged mail neither borrows nor spoils the standing of the sender that it names.
        let forged = u64::from(message.signals.sender_forged);
        let recipients = || message.to.iter().map(|to| key(&to.email)).fold(0, u64::wrapping_add);
        Self {
            sender: key(&message.from.email) ^ forged,
            domain: key(message.from.domain().unwrap_or_default()) ^ forged,
            audience: message.list_id.as_deref().map_or_else(recipients, key),
            subject: subject.pattern,
            folder: folder.0.into(),
        }
    }
}

/// The owner's mail to one address.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Contact {
    /// A message to several people is shared out among them.
    pub written: f32,
    pub last_written: Timestamp,
}

/// The owner's part in a conversation.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Part {
    pub began: bool,
    pub last_written: Timestamp,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    pub owner: Owner,
    pub all: Tally,
    pub senders: BoundedMap<Tally, 4096>,
    pub domains: BoundedMap<Tally, 1024>,
    pub audiences: BoundedMap<Tally, 1024>,
    pub subjects: BoundedMap<Tally, 1024>,
    pub folders: BoundedMap<Tally, 512>,
    pub contacts: BoundedMap<Contact, 4096>,
    /// By the id of each of the owner's messages, and by its subject.
    pub threads: BoundedMap<Part, 4096>,
    pub last_sent: Timestamp,
}

impl History {
    /// Takes back what a message counted for `before`.
    pub fn recount(&mut self, groups: &Groups, before: Tally, after: Tally) {
        let tallies = [
            &mut self.all,
            self.senders.entry(groups.sender),
            self.domains.entry(groups.domain),
            self.audiences.entry(groups.audience),
            self.subjects.entry(groups.subject),
            self.folders.entry(groups.folder),
        ];
        for tally in tallies {
            tally.replace(before, after);
        }
    }

    pub fn note_sent(&mut self, message: &Message) {
        let now = message.arrived;
        self.last_sent = now;
        self.owner.wrote_as(&message.from);
        let share = 1.0 / (message.to.len() + message.cc.len()) as f32;
        for recipient in message.to.iter().chain(&message.cc) {
            let contact = self.contacts.entry(key(&recipient.email));
            *contact = Contact {
                written: contact.written + share,
                last_written: now.max(contact.last_written),
            };
        }
        let subject = Subject::read(&message.subject);
        let began = message.ancestors.is_empty() && !subject.is_reply;
        for thread in [message.thread_key(), subject.thread].into_iter().flatten() {
            let part = self.threads.entry(thread);
            *part = Part { began: began || part.began, last_written: now };
        }
    }
}

fn key(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
