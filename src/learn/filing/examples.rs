//! The retained examples, indexed by the predicates that they satisfy.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::features::{Features, Key, Kinship};
use super::folders::{FolderIndex, INBOX};
use super::packed_lists::PackedLists;
use crate::message::{Identity, Sort};
use crate::text::clip;
use crate::time::Timestamp;

const MAX_PER_FOLDER: usize = 600;
const MAX_EXAMPLES: usize = 6000;
/// Reached before `MAX_EXAMPLES` only by accounts of very long messages.
const MAX_POSTINGS: usize = 1_400_000;
const SUBJECT_BYTES: usize = 100;
/// INBOX stands for everything else, so the rules answer to more of its mail.
const INBOX_WINDOWS: usize = 4;

/// An example's position. Later lessons have higher slots.
pub type Slot = u16;

/// An example that has a key, and the key's weight in it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Posting([u8; 3]);

impl Posting {
    fn new(slot: Slot, weight: u8) -> Self {
        let [low, high] = slot.to_le_bytes();
        Self([low, high, weight])
    }

    pub fn slot(self) -> Slot {
        Slot::from_le_bytes([self.0[0], self.0[1]])
    }

    pub fn weight(self) -> f32 {
        f32::from(self.0[2]) * (1.0 / 255.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    /// Dropped, but still in the postings until the next compaction.
    Gone,
    /// Serves the second opinion only.
    Kept,
    /// The rules must agree with it.
    Binding,
}

#[derive(Serialize, Deserialize)]
pub struct Example {
    pub id: Identity,
    pub place: FolderIndex,
    pub standing: Standing,
    pub arrived: Timestamp,
    pub source: Option<Key>,
    pub subject: Box<str>,
    pub(super) size: u16,
    pub sort: Sort,
    /// Its headers or its address show that a machine sent it.
    pub automatic: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Examples<E = Example> {
    all: Vec<E>,
    /// The slots that are not gone, by place, oldest first.
    held: Vec<VecDeque<Slot>>,
    postings: PackedLists<Posting>,
    held_postings: usize,
}

impl Default for Examples {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            held: Vec::new(),
            postings: PackedLists::default(),
            held_postings: 0,
        }
    }
}

impl<E> Examples<E> {
    /// For examples of an older format. `upgrade` also gives a key that the example lacked.
    pub fn upgrade(self, mut upgrade: impl FnMut(E) -> (Example, Key)) -> Examples {
        let Self { all, held, mut postings, held_postings } = self;
        let convert = |(slot, old)| {
            let (example, key) = upgrade(old);
            postings.push(key, Posting::new(slot, 0));
            example
        };
        Examples { all: (0..).zip(all).map(convert).collect(), held, postings, held_postings }
    }

    /// The newest first, with those that are gone.
    pub fn all(&self) -> impl Iterator<Item = &E> {
        self.all.iter().rev()
    }
}

impl Examples {
    /// One more than the highest slot.
    pub fn slots(&self) -> usize {
        self.all.len()
    }

    pub fn count(&self) -> usize {
        self.held.iter().map(VecDeque::len).sum()
    }

    /// Oldest first.
    pub fn in_folder(&self, place: FolderIndex) -> impl DoubleEndedIterator<Item = Slot> {
        self.held.get(usize::from(place)).into_iter().flatten().copied()
    }

    /// The number of distinct sources among the folder's `newest` examples.
    pub fn sources(&self, place: FolderIndex, newest: usize) -> usize {
        let mut sources: Vec<_> =
            self.in_folder(place).rev().take(newest).map(|slot| self[slot].source).collect();
        sources.sort_unstable();
        sources.dedup();
        sources.len()
    }

    /// In order of slot, with examples that are gone.
    pub fn postings(&self, key: Key) -> &[Posting] {
        self.postings.get(key)
    }

    /// The examples that have `key` and stand at least this high, newest first.
    pub fn having(&self, key: Key, standing: Standing) -> impl Iterator<Item = Slot> {
        let slots = self.postings(key).iter().rev().map(|posting| posting.slot());
        slots.filter(move |&slot| self[slot].standing >= standing)
    }

    pub fn has(&self, slot: Slot, key: Key) -> bool {
        self.postings(key).binary_search_by_key(&slot, |posting| posting.slot()).is_ok()
    }

    pub fn find(&self, id: Identity) -> Option<Slot> {
        let held = |example: &Example| example.id == id && example.standing > Standing::Gone;
        self.all.iter().rposition(held).map(|slot| slot as Slot)
    }

    /// Retains a message as binding. `weights` go with its terms, and the rules answer to the
    /// newest `window` examples of a folder.
    pub fn add(
        &mut self,
        features: &Features,
        weights: &[f32],
        place: FolderIndex,
        sort: Sort,
        window: usize,
    ) -> Slot {
        let slot = self.all.len() as Slot;
        for (term, weight) in features.terms.iter().zip(weights) {
            self.postings.push(term.key, Posting::new(slot, (weight * 255.0).round() as u8));
        }
        for &key in
            features.kin.iter().chain([&features.offspring]).flatten().chain(&features.periods)
        {
            if self.postings(key).last().is_none_or(|last| last.slot() != slot) {
                self.postings.push(key, Posting::new(slot, 0));
            }
        }
        self.all.push(Example {
            id: features.message.id,
            place,
            standing: Standing::Binding,
            arrived: features.message.arrived,
            source: features.kin(Kinship::Source),
            subject: clip(&features.message.subject, SUBJECT_BYTES).into(),
            size: features.terms.len() as u16,
            automatic: features.message.is_automatic(),
            sort,
        });
        self.held_postings += features.terms.len();
        if self.held.len() <= usize::from(place) {
            self.held.resize_with(usize::from(place) + 1, VecDeque::new);
        }
        self.held[usize::from(place)].push_back(slot);
        let window = if place == INBOX { window * INBOX_WINDOWS } else { window };
        let aged = self.in_folder(place).nth_back(window);
        aged.into_iter().for_each(|aged| self.release(aged));
        slot
    }

    /// The rules no longer have to agree with this example.
    pub fn release(&mut self, slot: Slot) {
        let standing = &mut self.all[usize::from(slot)].standing;
        *standing = Standing::Kept.min(*standing);
    }

    pub fn remove(&mut self, slot: Slot) {
        let example = &mut self.all[usize::from(slot)];
        if std::mem::replace(&mut example.standing, Standing::Gone) > Standing::Gone {
            example.subject = Box::default();
            self.held[usize::from(example.place)].retain(|&held| held != slot);
            self.held_postings -= usize::from(example.size);
        }
    }

    /// Drops the oldest mail of the fullest folders until all fits. Returns whether it also compacted
    /// the postings, which renumbers the slots.
    pub fn trim(&mut self) -> bool {
        while let Some(fullest) = self.held.iter().max_by_key(|held| held.len())
            && let Some(&oldest) = fullest.front()
            && (fullest.len() > MAX_PER_FOLDER
                || self.count() > MAX_EXAMPLES
                || self.held_postings > MAX_POSTINGS)
        {
            self.remove(oldest);
        }
        let due = self.all.len() > self.count() * 9 / 8 + 64;
        if due {
            self.compact();
        }
        due
    }

    fn compact(&mut self) {
        let mut fresh = 0..;
        let renumber =
            |example: &Example| (example.standing > Standing::Gone).then(|| fresh.next())?;
        let slots: Vec<Option<Slot>> = self.all.iter().map(renumber).collect();
        self.all.retain(|example| example.standing > Standing::Gone);
        for slot in self.held.iter_mut().flatten() {
            *slot = slots[usize::from(*slot)].unwrap_or_default();
        }
        self.postings.retain(|_, posting| {
            let slot = slots[usize::from(posting.slot())];
            slot.map(|slot| *posting = Posting::new(slot, posting.0[2])).is_some()
        });
    }
}

impl std::ops::Index<Slot> for Examples {
    type Output = Example;

    fn index(&self, slot: Slot) -> &Example {
        &self.all[usize::from(slot)]
    }
}
