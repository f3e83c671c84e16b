//! Whose mail passes the screen. Senders are known by their hashes, and none is ever forgotten.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Name;
use crate::message::{Kind, Message};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Admission {
    #[default]
    Admitted,
    Unknown,
    Refused,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Screen {
    known: BTreeSet<u64>,
    refused: BTreeSet<u64>,
    /// Everyone in the mailbox has been counted. Until then nobody is screened.
    pub is_ready: bool,
}

impl Screen {
    /// A discussion list is admitted as a whole. Forged mail has a key of its own.
    pub fn key_of(message: &Message) -> u64 {
        let list = message.list_id.as_deref().filter(|_| message.kind == Kind::Discussion);
        list.map_or_else(|| Name::of_sender(message), Name::of).key
    }

    /// Those whom this message in the mailbox shows to be known. Only its header is needed.
    pub fn keys_in(message: &Message, is_sent: bool) -> Vec<u64> {
        let names = match is_sent {
            true => Vec::from_iter(message.to.iter().chain(&message.cc).map(|it| &*it.email)),
            false => vec![message.sender(), message.source()],
        };
        names.into_iter().map(|it| Name::of(it).key).collect()
    }

    pub fn of(&self, key: u64) -> Admission {
        match self.known.contains(&key) {
            true => Admission::Admitted,
            false if self.refused.contains(&key) => Admission::Refused,
            false => Admission::Unknown,
        }
    }

    pub fn set(&mut self, key: u64, admission: Admission) {
        for (set, own) in
            [(&mut self.known, Admission::Admitted), (&mut self.refused, Admission::Refused)]
        {
            if admission == own {
                set.insert(key)
            } else {
                set.remove(&key)
            };
        }
    }

    /// The owner has written to them or kept their mail, which `overrules` a refusal if they did so on purpose.
    pub(super) fn meet(&mut self, key: u64, overrules: bool) {
        if self.is_ready && (overrules || self.of(key) == Admission::Unknown) {
            self.set(key, Admission::Admitted);
        }
    }
}
