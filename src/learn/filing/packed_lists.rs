//! Many short lists in one allocation. A `Vec` for each key would take three times the memory.

use foldhash::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::features::Key;

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u16,
    capacity: u16,
}

impl Span {
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.len)
    }
}

/// Callers keep each list well under `u16::MAX` items.
#[derive(Default)]
pub struct PackedLists<T> {
    spans: HashMap<Key, Span>,
    items: Vec<T>,
    count: usize,
}

impl<T: Copy + Default> PackedLists<T> {
    /// The number of items under all keys.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn get(&self, key: Key) -> &[T] {
        self.spans.get(&key).map_or(&[], |span| &self.items[span.range()])
    }

    pub fn get_mut(&mut self, key: Key) -> &mut [T] {
        self.spans.get(&key).map_or(&mut [], |span| &mut self.items[span.range()])
    }

    pub fn push(&mut self, key: Key, item: T) {
        if self.items.len() > self.count * 3 / 2 + 4096 {
            self.retain(|_, _| true);
        }
        let span = self.spans.entry(key).or_default();
        if span.len == span.capacity {
            let start = self.items.len();
            span.capacity = span.len + span.len / 2 + 1;
            if self.items.capacity() < start + usize::from(span.capacity) {
                self.items.reserve_exact(start / 8 + 1024 + usize::from(span.capacity));
            }
            self.items.extend_from_within(span.range());
            self.items.resize(start + usize::from(span.capacity), T::default());
            span.start = start as u32;
        }
        self.items[span.range().end] = item;
        span.len += 1;
        self.count += 1;
    }

    /// Lets `keep` change or drop each item, in no fixed order of keys, and frees unused space.
    pub fn retain(&mut self, mut keep: impl FnMut(Key, &mut T) -> bool) {
        let mut packed = Vec::with_capacity(self.count * 5 / 4);
        self.count = 0;
        self.spans.retain(|&key, span| {
            let start = packed.len();
            for item in &mut self.items[span.range()] {
                if keep(key, item) {
                    packed.push(*item);
                }
            }
            let len = (packed.len() - start) as u16;
            *span = Span { start: start as u32, len, capacity: len + len / 4 };
            packed.resize(start + usize::from(span.capacity), T::default());
            self.count += usize::from(len);
            len > 0
        });
        self.items = packed;
    }
}

/// Keys are stored in order, so that equal contents give equal bytes.
impl<T: Copy + Serialize> Serialize for PackedLists<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut spans: Vec<_> = self.spans.iter().map(|(&key, &span)| (key, span)).collect();
        spans.sort_unstable_by_key(|&(key, _)| key);
        let lengths: Vec<_> = spans.iter().map(|&(key, span)| (key, span.len)).collect();
        let mut items = Vec::with_capacity(self.count);
        spans.iter().for_each(|(_, span)| items.extend_from_slice(&self.items[span.range()]));
        (lengths, items).serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PackedLists<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (lengths, mut items) = <(Vec<(Key, u16)>, Vec<T>)>::deserialize(deserializer)?;
        items.shrink_to_fit();
        let mut count = 0;
        let place = |(key, len): (Key, u16)| {
            let span = Span { start: count as u32, len, capacity: len };
            count += usize::from(len);
            (key, span)
        };
        let spans = lengths.into_iter().map(place).collect();
        if count != items.len() {
            return Err(serde::de::Error::custom("the lists do not add up to their items"));
        }
        Ok(Self { spans, items, count })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shelves_behave_like_separate_lists() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut packed_lists = PackedLists::default();
        let mut lists = vec![Vec::new(); 300];
        for item in 0..30_000_u32 {
            let key = random.u32(..300);
            packed_lists.push(key, item);
            lists[key as usize].push(item);
            if item % 9000 == 0 {
                packed_lists.retain(|_, item| *item % 3 > 0);
                lists.iter_mut().for_each(|list| list.retain(|item| item % 3 > 0));
                packed_lists =
                    postcard::from_bytes(&postcard::to_stdvec(&packed_lists).unwrap()).unwrap();
            }
        }
        assert!((0..).zip(&lists).all(|(key, list)| packed_lists.get(key) == list));
        assert_eq!(packed_lists.count(), lists.iter().map(Vec::len).sum::<usize>());
    }
}
