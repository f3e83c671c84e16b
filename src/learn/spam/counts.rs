//! A bounded table of how often each key was seen in good mail and in spam.

use foldhash::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Indexed by `usize::from(spam)`.
pub(super) type ByClass<T> = [T; 2];

/// Just under what hash tables of 2^16 and 2^17 slots hold, less room for one more lesson.
const KEY_LIMITS: [usize; 2] = [52_000, 108_000];
/// A young table keeps to the lower limit for this many lessons, so that small accounts stay small.
const YOUTH: u32 = 1200;
/// A count above this could overflow within one lesson.
const MAX_COUNT: u16 = u16::MAX - 4096;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Counts {
    table: Table,
    /// The sum of all that was added, aged along with the counts.
    totals: ByClass<u64>,
    lessons: u32,
}

#[derive(Default)]
struct Table(HashMap<u32, ByClass<u16>>);

impl Counts {
    #[inline]
    pub fn get(&self, key: u32) -> ByClass<u16> {
        self.table.0.get(&key).copied().unwrap_or_default()
    }

    /// With no arithmetic between the look-ups, the processor waits for many at once.
    pub fn get_all(&self, keys: &[u32]) -> Vec<ByClass<u16>> {
        keys.iter().map(|&key| self.get(key)).collect()
    }

    pub fn totals(&self) -> ByClass<f32> {
        self.totals.map(|total| total as f32)
    }

    /// Adds `amount` for each key, or takes it back if negative. Returns how many keys were new.
    /// A full table first forgets the keys counted no more than `rare`, and then halves all counts.
    pub fn learn(&mut self, keys: &[u32], spam: bool, amount: i16, rare: u16) -> usize {
        let (class, known) = (usize::from(spam), self.table.0.len());
        let mut crowded = false;
        // Writing one count and then reading both would stall the processor.
        let amounts = if spam { [0, amount] } else { [amount, 0] };
        for &key in keys {
            let counts = self.table.0.entry(key).or_default();
            *counts = [0, 1].map(|class| counts[class].saturating_add_signed(amounts[class]));
            crowded |= counts[0].max(counts[1]) > MAX_COUNT;
            if *counts == [0, 0] {
                self.table.0.remove(&key);
            }
        }
        let new = self.table.0.len().saturating_sub(known);
        self.totals[class] =
            self.totals[class].saturating_add_signed(i64::from(amount) * keys.len() as i64);
        self.lessons = self.lessons.saturating_add(1);
        let limit = KEY_LIMITS[usize::from(self.lessons > YOUTH)];
        if self.table.0.len() > limit {
            self.rebuild(
                |[good, spam]| if good.saturating_add(spam) > rare { [good, spam] } else { [0, 0] },
            );
            crowded |= self.table.0.len() > limit * 7 / 8;
        }
        while crowded {
            self.rebuild(|counts| counts.map(|count| count / 2));
            self.totals = self.totals.map(|total| total / 2);
            crowded = self.table.0.len() > limit * 7 / 8;
        }
        new
    }

    /// Removing in place would leave tombstones, which make the table double.
    fn rebuild(&mut self, change: impl Fn(ByClass<u16>) -> ByClass<u16>) {
        let changed = self.table.0.drain().map(|(key, counts)| (key, change(counts)));
        let kept: Vec<_> = changed.filter(|(_, counts)| *counts != [0, 0]).collect();
        self.table.0.extend(kept);
    }
}

/// Sorted, so that equal tables give equal bytes, and as gaps between keys, which are short.
impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries: Vec<_> = self.0.iter().map(|(&key, &counts)| (key, counts)).collect();
        entries.sort_unstable_by_key(|&(key, _)| key);
        let mut previous = 0;
        for (key, _) in &mut entries {
            *key -= std::mem::replace(&mut previous, *key);
        }
        entries.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut key = 0_u32;
        let entries = Vec::<(u32, ByClass<u16>)>::deserialize(deserializer)?;
        let restored = entries.into_iter().map(|(gap, counts)| {
            key = key.wrapping_add(gap);
            (key, counts)
        });
        Ok(Self(restored.collect()))
    }
}
