//! The examples from a message's own source. A drag is about mail like the dragged mail: the same source, and the
//! same sort.

use super::Basis;
use super::examples::{Example, Examples, Slot, Standing};
use super::features::{Features, Kinship};
use super::folders::{FolderIndex, INBOX};
use crate::message::{Kind, Sort};
use crate::people::{Habit, Habits};

/// How many of a source's newest examples are consulted.
const SOURCE_WINDOW: usize = 60;
/// How many of those of one sort are asked where a message goes, and how many are enough if all agree.
const PRECEDENTS: usize = 6;
const ENOUGH: usize = 3;

pub struct SourceMail<'a> {
    pub features: &'a Features<'a>,
    /// The message's own.
    pub sort: Sort,
    examples: &'a Examples,
}

impl<'a> SourceMail<'a> {
    /// The model of kinds can waver between issues of one template, so the same subject keeps its sort.
    pub fn of(features: &'a Features<'a>, examples: &'a Examples) -> Self {
        let source = Self { features, sort: Sort::of(features.message.kind), examples };
        let earlier = source
            .all()
            .find(|&(slot, _)| !features.message.is_reply() && source.has_its_topic(slot));
        Self { sort: earlier.map_or(source.sort, |(_, it)| it.sort), ..source }
    }

    pub fn with_sort(features: &'a Features<'a>, examples: &'a Examples, sort: Sort) -> Self {
        Self { features, sort, examples }
    }

    /// Newest first.
    pub fn all(&self) -> impl Iterator<Item = (Slot, &'a Example)> + use<'a> {
        let (source, examples) = (self.features.kin(Kinship::Source).into_iter(), self.examples);
        let slots = source.flat_map(|key| examples.having(key, Standing::Kept));
        slots.take(SOURCE_WINDOW).map(|slot| (slot, &examples[slot]))
    }

    pub fn in_folder(
        &self,
        place: FolderIndex,
    ) -> impl Iterator<Item = (Slot, &'a Example)> + use<'a> {
        self.all().filter(move |(_, it)| it.place == place)
    }

    pub fn of_its_sort(&self) -> impl Iterator<Item = (Slot, &'a Example)> {
        self.all().filter(|(_, it)| it.sort == self.sort)
    }

    pub fn examples(&self) -> &'a Examples {
        self.examples
    }

    fn has_its_topic(&self, slot: Slot) -> bool {
        self.features.kin(Kinship::Topic).is_some_and(|it| self.examples.has(slot, it))
    }

    /// The habit for its sort. An alert that has none follows its source, if that has only one folder.
    pub fn habit<'h>(&self, habits: &'h Habits) -> Option<&'h Habit> {
        let of = |sort| habits.of(self.features.habit_name(sort)?);
        of(self.sort).or_else(|| {
            let mut settled =
                Sort::ALL.into_iter().filter_map(of).filter(|it| it.settled_in().is_some());
            let first = settled.next().filter(|_| self.sort == Sort::Alert)?;
            settled.all(|other| other.settled_in() == first.settled_in()).then_some(first)
        })
    }

    /// Three adverts say nothing of the same shop's receipts. An alert may follow its source once it is read.
    pub fn has_only_other_sorts_in(&self, place: FolderIndex) -> bool {
        let filed = || self.in_folder(place).map(|(_, it)| it);
        self.sort != Sort::Alert
            && filed().any(|it| it.automatic || self.features.message.is_automatic())
            && filed().all(|it| it.sort != self.sort && it.sort != Sort::Human)
    }

    /// A machine's newest mail of this sort is all in `place`, and there is enough of it.
    pub fn has_precedents(&self, place: FolderIndex) -> bool {
        let newest = || self.of_its_sort().take(PRECEDENTS);
        self.features.message.is_automatic()
            && self.sort != Sort::Alert
            && newest().count() >= ENOUGH
            && newest().all(|(_, it)| it.place == place)
    }

    /// A machine's mail went to `from` by its kind alone, so one drag out of there is enough to say where it belongs.
    pub fn refined_from(&self, from: FolderIndex) -> Option<(FolderIndex, Basis)> {
        let (_, latest) = self.of_its_sort().next()?;
        (self.features.message.kind.is_mailing() && self.in_folder(from).next().is_none())
            .then_some((latest.place, Basis::Precedent))
    }

    /// Where a machine's mail goes by the few examples most like it, or without any to the `usual` folder of its kind.
    pub fn by_likeness(&self, usual: Option<FolderIndex>) -> Option<(FolderIndex, Basis)> {
        let message = self.features.message;
        let is_repeat = self.of_its_sort().any(|(slot, _)| self.has_its_topic(slot));
        let precedents =
            self.of_its_sort().filter(|&(slot, _)| !is_repeat || self.has_its_topic(slot));
        let places: Vec<_> = precedents.map(|(_, it)| it.place).take(PRECEDENTS).collect();
        let count = |place| places.iter().filter(|&&it| it == place).count();
        let enough = match message.kind {
            Kind::Discussion => PRECEDENTS,
            _ if message.is_automatic() => ENOUGH,
            _ => return None,
        };
        match places.iter().copied().max_by_key(|&place| count(place)) {
            None => Some((usual?, Basis::Kind)),
            Some(place) if 3 * count(place) < 2 * places.len() => None,
            Some(place)
                if count(place) >= enough && count(place) + count(INBOX) == places.len() =>
            {
                Some((place, Basis::Precedent))
            }
            // One who files by kind needs to show less of each source.
            Some(place) => (usual? == place || is_repeat).then_some((place, Basis::Kind)),
        }
    }
}
