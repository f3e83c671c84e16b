//! A drag is about mail like the dragged mail: the same source, and the same sort.

use super::examples::{Example, Slot, Standing};
use super::features::{Features, Kinship};
use super::folders::{FolderIndex, INBOX};
use super::{Basis, Filer};
use crate::message::{Kind, Sort};
use crate::people::{Habit, People};

/// How many of a source's newest examples are consulted.
const SOURCE_WINDOW: usize = 60;
/// How many of those of one sort are asked where a message goes, and how many are enough if all agree.
const PRECEDENTS: usize = 6;
const ENOUGH: usize = 3;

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

    /// A machine's newest mail of this sort is all in `place`, and there is enough of it.
    pub(super) fn has_precedents(
        &self,
        features: &Features,
        sort: Sort,
        place: FolderIndex,
    ) -> bool {
        let newest = self.of_source(features).filter(|(_, it)| it.sort == sort).take(PRECEDENTS);
        let (there, elsewhere): (Vec<_>, Vec<_>) = newest.partition(|(_, it)| it.place == place);
        features.message.is_automatic()
            && sort != Sort::Alert
            && there.len() >= ENOUGH
            && elsewhere.is_empty()
    }

    /// Where the owner has taken this source's mail of this sort, which outranks a suggestion.
    pub(super) fn latest_precedent(&self, features: &Features, sort: Sort) -> Option<FolderIndex> {
        let mut filed =
            self.of_source(features).filter(|(_, it)| it.sort == sort && it.place != INBOX);
        filed.next().map(|(_, it)| it.place).filter(|_| features.message.is_automatic())
    }

    /// Where a machine's mail goes by the few examples most like it, or without any by its kind.
    pub(super) fn by_likeness(
        &self,
        features: &Features,
        sort: Sort,
    ) -> Option<(FolderIndex, Basis)> {
        let message = features.message;
        let usual = self.arrivals.folder(message);
        let same_sort = || self.of_source(features).filter(|(_, it)| it.sort == sort);
        let has_topic =
            |slot| features.kin(Kinship::Topic).is_some_and(|it| self.examples.has(slot, it));
        let is_repeat = same_sort().any(|(slot, _)| has_topic(slot));
        let precedents = same_sort().filter(|&(slot, _)| !is_repeat || has_topic(slot));
        let places: Vec<_> = precedents.map(|(_, it)| it.place).take(PRECEDENTS).collect();
        let count = |place| places.iter().filter(|&&it| it == place).count();
        let enough = match message.kind {
            Kind::Discussion => PRECEDENTS,
            _ if message.is_automatic() => ENOUGH,
            _ => return None,
        };
        let found = match places.iter().copied().max_by_key(|&place| count(place)) {
            None => (usual?, Basis::Kind),
            Some(place) if 3 * count(place) < 2 * places.len() => return None,
            Some(place)
                if count(place) >= enough && count(place) + count(INBOX) == places.len() =>
            {
                (place, Basis::Precedent)
            }
            // One who files by kind needs to show less of each source.
            Some(place) if usual? == place || is_repeat => (place, Basis::Kind),
            Some(_) => return None,
        };
        Some(found).filter(|&(place, _)| place != INBOX && !self.folders[place].retired)
    }
}
