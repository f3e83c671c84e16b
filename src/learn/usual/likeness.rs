//! How a message compares with what has come from its source, and what the owner did with that.

use super::sketch::{Fate, Sketch};
use crate::time::{DAY, Timestamp};

/// From this likeness on, two messages are of one form. Unrelated mail from one sender stays under `UNRELATED`.
pub(super) const SAME_FORM: f32 = 0.6;
const UNRELATED: f32 = 0.25;
/// As many as teach a folder.
const DRAGS: usize = 3;
/// Wording that asks this much more of its reader is another message, whatever words it shares.
const GREATER_NEED: f32 = 0.5;

/// Each `f32` but the last two runs from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Likeness {
    /// To mail that was found filed.
    pub found: f32,
    /// To held mail that the owner has passed over.
    pub ignored: f32,
    /// To mail that they dragged away unread.
    pub dragged: f32,
    pub wanted: f32,
    /// It is of a usual form, but has a new word in place of a constant one, as DOWN for UP.
    pub swapped: f32,
    /// It is of a usual form, but has more new words than those have.
    pub added: f32,
    /// How much more its wording asks than that form's does.
    pub greater_need: f32,
    /// What the wording of its source's mail asks on average.
    pub usual_need: f32,
    /// The owner keeps dragging away unread mail that it closely resembles.
    pub is_dismissed: bool,
    /// The owner's own filter files the rest.
    pub left_by_filter: bool,
    /// Its source has shown no sign yet of being wanted.
    pub is_new_source: bool,
}

impl Likeness {
    /// `last_read` is when the newest message came that the owner has read.
    pub(super) fn of(
        own: &Sketch,
        is_addressed: bool,
        others: &[Sketch],
        last_read: Timestamp,
    ) -> Self {
        let compared = own.compare(others.iter().filter(|it| it.id != own.id));
        let closest = |count: usize, counts: &dyn Fn(&Sketch) -> bool| {
            let grades = compared
                .iter()
                .filter(|(it, _)| counts(it))
                .map(|(_, likeness)| (likeness - UNRELATED).max(0.0) / (1.0 - UNRELATED));
            let mut grades = Vec::from_iter(grades);
            grades.sort_by(|a, b| b.total_cmp(a));
            grades.iter().take(count).sum::<f32>() / count as f32
        };
        let kin = |counts: &dyn Fn(&Sketch) -> bool| {
            Vec::from_iter(
                compared
                    .iter()
                    .filter(|(it, likeness)| *likeness >= SAME_FORM && counts(it))
                    .map(|(it, _)| *it),
            )
        };
        let is_ignored = |it: &Sketch| it.fate == Fate::Held && it.arrived + DAY < last_read;
        let dragged = kin(&|it| it.dragged_unread == Some(is_addressed) && it.kind == own.kind);
        // What was held for standing out must not become the measure.
        let usual =
            kin(&|it| matches!(it.fate, Fate::Passed | Fate::Found) || it.dragged_unread.is_some());
        let (swapped, added) = departure(own, &usual);
        Self {
            found: closest(DRAGS, &|it| it.fate == Fate::Found),
            ignored: closest(DRAGS, &is_ignored),
            dragged: closest(DRAGS, &|it| it.dragged_unread.is_some()),
            wanted: closest(1, &|it| it.fate == Fate::Wanted),
            swapped,
            added,
            greater_need: greater_need(own, &usual),
            usual_need: compared.iter().map(|(it, _)| it.need.clamp(-1.0, 1.0)).sum::<f32>()
                / (compared.len() + 2) as f32,
            is_dismissed: dragged.len() >= DRAGS
                && greater_need(own, &dragged) < GREATER_NEED
                && departure(own, &dragged) == (0.0, 0.0),
            ..Self::default()
        }
    }
}

fn greater_need(own: &Sketch, kin: &[&Sketch]) -> f32 {
    kin.iter().map(|it| it.need).reduce(f32::max).map_or(0.0, |most| (own.need - most).max(0.0))
}

/// `swapped` and `added`. One changed word is another backup report, while every receipt lists other goods, so
/// the message is measured against how much each of its kin departs from the rest.
fn departure(own: &Sketch, kin: &[&Sketch]) -> (f32, f32) {
    if kin.len() < 2 {
        return (0.0, 0.0);
    }
    let (mut swapped, mut added) = (0.0_f32, 0.0_f32);
    for part in 0..2 {
        let apart = |at: usize| kin[at].departure(&[&kin[..at], &kin[at + 1..]].concat(), part);
        let (most_lacking, most_new) = (0..kin.len().min(4))
            .map(apart)
            .fold((0, 0), |most, it| (it.0.max(most.0), it.1.max(most.1)));
        let (lacking, new) = own.departure(kin, part);
        let excess = |seen: usize, most: usize| f32::from(seen > 2 * most);
        swapped = swapped.max(excess(lacking, most_lacking) * f32::from(new > 0));
        added = added.max(excess(new, most_new));
    }
    // Two of a form hardly show which of its words vary.
    let sureness = (kin.len() as f32 / (DRAGS + 1) as f32).min(1.0);
    (swapped * sureness, added * sureness)
}
