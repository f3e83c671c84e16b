//! A bounded map that forgets the keys unused for longest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Two generations of at most `N` keys each. When the young one fills, the old one is dropped.
#[derive(Clone, Serialize, Deserialize)]
pub struct BoundedMap<V, const N: usize> {
    young: BTreeMap<u64, V>,
    old: BTreeMap<u64, V>,
}

impl<V, const N: usize> Default for BoundedMap<V, N> {
    fn default() -> Self {
        Self { young: BTreeMap::new(), old: BTreeMap::new() }
    }
}

impl<V: Default, const N: usize> BoundedMap<V, N> {
    pub fn get(&self, key: u64) -> Option<&V> {
        self.young.get(&key).or_else(|| self.old.get(&key))
    }

    /// Unlike `entry`, it does not count as a use.
    pub fn get_mut(&mut self, key: u64) -> Option<&mut V> {
        self.young.get_mut(&key).or_else(|| self.old.get_mut(&key))
    }

    pub fn entry(&mut self, key: u64) -> &mut V {
        let inherited = self.old.remove(&key);
        if self.young.len() >= N && !self.young.contains_key(&key) {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.entry(key).or_insert_with(|| inherited.unwrap_or_default())
    }

    pub fn remove(&mut self, key: u64) -> Option<V> {
        self.young.remove(&key).or_else(|| self.old.remove(&key))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut V) -> bool) {
        self.young.retain(|_, value| keep(value));
        self.old.retain(|_, value| keep(value));
    }

    /// The old generation first.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &V)> {
        self.old.iter().chain(&self.young).map(|(&key, value)| (key, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_in_use_outlives_a_flood() {
        let mut counts = BoundedMap::<u32, 8>::default();
        for stranger in 1..=1000 {
            *counts.entry(stranger) += 1;
            *counts.entry(0) += 1;
        }
        assert_eq!((counts.get(0), counts.get(1)), (Some(&1000), None));
        assert!(counts.iter().count() <= 16);
    }
}
