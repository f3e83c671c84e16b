//! A bounded map from addresses and list names.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::bounded_map::BoundedMap;
use crate::message::Message;

/// A name and its hash. Others may remember the hash alone, and find the same entry by it.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub key: u64,
    /// Empty where it is not known.
    pub text: &'a str,
}

impl<'a> Name<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { key: xxh3_64(text.as_bytes()), text }
    }

    pub fn hashed(key: u64) -> Self {
        Self { key, text: "" }
    }

    /// Forged mail neither borrows nor spoils the standing of the sender that it names.
    pub fn of_sender(message: &'a Message) -> Self {
        let name = Self::of(message.sender());
        Self { key: name.key ^ u64::from(message.signals.sender_forged), ..name }
    }

    /// A stranger can choose an address with another's hash, but gains nothing by it.
    fn fits(self, stored: &str) -> bool {
        stored.is_empty() || self.text.is_empty() || stored == self.text
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct ByName<V, const N: usize>(BoundedMap<(Box<str>, V), N>);

impl<V: Default, const N: usize> ByName<V, N> {
    pub fn get(&self, name: Name) -> Option<&V> {
        self.0.get(name.key).filter(|(stored, _)| name.fits(stored)).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, name: Name) -> Option<&mut V> {
        self.0.get_mut(name.key).filter(|(stored, _)| name.fits(stored)).map(|(_, value)| value)
    }

    pub fn entry(&mut self, name: Name) -> &mut V {
        let (stored, value) = self.0.entry(name.key);
        if !name.fits(stored) {
            *value = V::default();
        }
        if !name.text.is_empty() && **stored != *name.text {
            *stored = name.text.into();
        }
        value
    }

    pub fn remove(&mut self, name: Name) {
        if self.get(name).is_some() {
            self.0.remove(name.key);
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut V) -> bool) {
        self.0.retain(|(_, value)| keep(value));
    }
}
