//! A drag is about mail like the dragged mail: the same source, and the same sort.

use std::collections::BTreeSet;

use super::examples::{Example, Slot, Standing};
use super::features::{Features, Kinship, key_of};
use super::folders::{FolderIndex, INBOX};
use super::{Filer, Predicate};
use crate::message::Sort;
use crate::people::{Habit, People};

/// How many of a source's newest examples are consulted.
const SOURCE_WINDOW: usize = 60;
/// A kind has a folder when, of its newest examples, nearly all are there and from several sources.
const KIND_WINDOW: usize = 12;
const KIND_LEAST: usize = 4;
const KIND_SHARE: f32 = 0.9;
const KIND_SOURCES: usize = 3;

impl Filer {
    /// The examples from the message's source, newest first.
    pub(super) fn of_source(&self, features: &Features) -> impl Iterator<Item = (Slot, &Example)> {
        let source = features.kin(Kinship::Source).into_iter();
        let slots = source.flat_map(|key| self.examples.having(key, Standing::Kept));
        slots.take(SOURCE_WINDOW).map(|slot| (slot, &self.examples[slot]))
    }

    /// The model of kinds can waver between issues of one template, so the same subject keeps its sort.
    pub(super) fn sort(&self, features: &Features) -> Sort {
        let topic = features.kin(Kinship::Topic).filter(|_| !features.is_reply());
        let same_subject =
            |&(slot, _): &(Slot, &Example)| topic.is_some_and(|it| self.examples.has(slot, it));
        let earlier = self.of_source(features).find(same_subject);
        earlier.map_or(Sort::of(features.message.kind), |(_, example)| example.sort)
    }

    /// The habit for this sort. An alert that has none follows its source, if that has only one folder.
    pub(super) fn habit<'p>(
        &self,
        people: &'p People,
        features: &Features,
        sort: Sort,
    ) -> Option<&'p Habit> {
        let of = |sort| people.habits().of(features.habit_name(sort)?);
        of(sort).or_else(|| {
            let mut settled =
                Sort::ALL.into_iter().filter_map(of).filter(|it| it.settled_in().is_some());
            let first = settled.next().filter(|_| sort == Sort::Alert)?;
            settled.all(|other| other.settled_in() == first.settled_in()).then_some(first)
        })
    }

    /// The folder to which the owner has lately taken all routine mail of the message's kind.
    pub(super) fn folder_of_kind(&self, features: &Features, sort: Sort) -> Option<FolderIndex> {
        let message = features.message;
        if !(message.kind.is_routine() && message.is_automatic() && sort == Sort::of(message.kind))
        {
            return None;
        }
        let newest =
            self.examples.having(key_of(&Predicate::kind_is(message.kind)), Standing::Kept);
        let slots: Vec<Slot> = newest.take(KIND_WINDOW).collect();
        // What lay in INBOX before the owner began to file this kind does not count against it.
        let began = slots.iter().rposition(|&slot| self.examples[slot].place != INBOX)?;
        let recent = || slots[..=began].iter().map(|&slot| &self.examples[slot]);
        let count = |place| recent().filter(|it| it.place == place).count();
        let place = recent().map(|it| it.place).max_by_key(|&place| count(place))?;
        let sources: BTreeSet<_> =
            recent().filter(|it| it.place == place).map(|it| it.source).collect();
        let goes_elsewhere = |(slot, it): (Slot, &Example)| {
            it.sort == sort && it.place != place && (it.place != INBOX || slot > slots[began])
        };
        (place != INBOX
            && count(place) >= KIND_LEAST
            && count(place) as f32 >= KIND_SHARE * (began + 1) as f32
            && sources.len() >= KIND_SOURCES
            && !self.of_source(features).any(goes_elsewhere))
        .then_some(place)
    }
}
