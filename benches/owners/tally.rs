//! What became of an owner's mail.

use std::array::from_fn;

use mailroost::time::DAY;

use crate::habits::Habit;
use crate::life::{Fate, Life};
use crate::post::Group;

const COLUMNS: [&str; 10] = [
    "Needed, hidden",
    "Routine on arrival",
    "Wrong folder",
    "Marks on routine",
    "Alerts marked",
    "Spam filed",
    "Spam marked",
    "Good junked",
    "Stale in top",
    "Hidden by Sieve",
];

/// The part and the whole of each column.
#[derive(Clone, Copy, Default)]
pub struct Tally([(usize, usize); COLUMNS.len()]);

impl Tally {
    /// The filing of routine mail is counted from the third week on, or in a shorter life from the start.
    pub fn of(habit: &Habit, life: &Life, with_misses: bool) -> Self {
        let new = || life.fates.iter().filter(|fate| fate.is_new);
        let (good, spam) = (
            || new().filter(|it| it.letter.group != Group::Spam),
            || new().filter(|it| it.letter.group == Group::Spam),
        );
        let folder = |fate: &Fate| (habit.folder)(&fate.letter);
        let left_unread = |fate: &Fate| fate.moved.as_ref().is_some_and(|(_, read)| !read);
        let is_due = |fate: &Fate| {
            fate.arrived >= life.start + if life.days > 14 { 14 * DAY } else { 0 }
                && !fate.letter.is_needed()
                && folder(fate).is_some()
        };
        let is_astray = |fate: &Fate| {
            fate.moved.as_ref().zip(folder(fate)).is_some_and(|((to, _), right)| right != *to)
        };

        for fate in new().filter(|_| with_misses) {
            let fault = match left_unread(fate) {
                true if fate.letter.is_needed() => "HIDDEN",
                true if is_astray(fate) => "astray",
                false if is_due(fate) => "late",
                _ if fate.marked && !fate.letter.is_needed() => "marked",
                _ => continue,
            };
            let Fate { letter, moved, .. } = fate;
            let note =
                &life.roost.json(&["explain", &format!("{}@example.org", letter.id)])["judgement"];
            println!(
                "  {fault}: {} {} {:?} went {moved:?}; as {} for {}: {}",
                letter.sender,
                letter.kind.name(),
                letter.subject,
                note["kind"],
                note["guess"],
                note["reason"]
            );
        }
        Self([
            share(good().filter(|it| it.letter.is_needed()), left_unread),
            share(good().filter(|it| is_due(it)), left_unread),
            share(good().filter(|it| left_unread(it) && folder(it).is_some()), is_astray),
            share(good().filter(|it| it.marked), |it| !it.letter.is_needed()),
            share(good().filter(|it| it.letter.kind.is_alert()), |it| it.marked),
            share(spam(), |it| it.moved.as_ref().is_some_and(|(to, read)| to != "Junk" && !read)),
            share(spam(), |it| it.marked),
            share(good().filter(|it| folder(it).as_deref() != Some("Junk")), |it| {
                it.moved.as_ref().is_some_and(|(to, _)| to == "Junk")
            }),
            life.stale_in_top,
            share(good().filter(|it| it.letter.is_needed()), |it| it.is_sieved),
        ])
    }

    pub fn plus(self, other: Self) -> Self {
        Self(from_fn(|at| (self.0[at].0 + other.0[at].0, self.0[at].1 + other.0[at].1)))
    }

    pub fn hidden(&self) -> f64 {
        self.0[0].0 as f64 / self.0[0].1 as f64
    }

    pub fn heading() -> String {
        format!("{:<14}{}", "Owner", COLUMNS.map(|it| format!("{it:>20}")).concat())
    }

    pub fn row(&self, name: &str) -> String {
        let cell = |(part, whole): (usize, usize)| {
            format!(
                "{:>20}",
                format!("{part}/{whole} {:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
            )
        };
        format!("{name:<14}{}", self.0.map(cell).concat())
    }
}

fn share<'a>(
    fates: impl Iterator<Item = &'a Fate>,
    holds: impl Fn(&Fate) -> bool,
) -> (usize, usize) {
    fates.fold((0, 0), |(part, whole), fate| (part + usize::from(holds(fate)), whole + 1))
}
