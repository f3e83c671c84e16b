//! The threads that the owner has muted.

use serde::{Deserialize, Serialize};

use crate::bounded_map::BoundedMap;
use crate::message::Message;

/// By the key of each message in one, a number that stands for the thread.
#[derive(Default, Serialize, Deserialize)]
pub struct Mutes(BoundedMap<u64, 50_000>);

impl Mutes {
    /// Only ids tie a thread together here. A subject is too common to hide mail by.
    pub fn keys_of(message: &Message) -> Vec<u64> {
        message.ancestors.iter().copied().chain(message.thread_key()).collect()
    }

    pub fn thread_of(&self, keys: &[u64]) -> Option<u64> {
        keys.iter().find_map(|&key| self.0.get(key).copied())
    }

    pub fn set(&mut self, keys: &[u64], on: bool) {
        let threads = Vec::from_iter(keys.iter().filter_map(|&key| self.0.get(key).copied()));
        match threads.first().or(keys.first()) {
            Some(&thread) if on => keys.iter().for_each(|&key| *self.0.entry(key) = thread),
            _ => self.0.retain(|it| !threads.contains(it)),
        }
    }
}
