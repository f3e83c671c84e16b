//! Whether the owner's moves are lessons or a tidy-up, which shows only among their fellows.

use std::collections::BTreeMap;

use super::lessons::meaning_of;
use super::roles::Holds;
use crate::lesson::{FolderId, Lesson};
use crate::mailbox::{Amendment, Drag, Entry, Mailbox, Place, Todo};
use crate::message::{Kind, Message};
use crate::time::{DAY, Timestamp};

/// Moves along one route within this time are one burst.
const BURST_SPAN: i64 = 30;
/// A burst of this many is taken to go on until there is a pause.
const RUNNING: usize = 10;
const PAUSE: i64 = 3;
/// So many old messages are a tidy-up, and so many of any age are one if they are assorted.
const MANY_OLD: usize = 20;
const MANY: usize = 50;
/// So many that are junked at once may be a slip of the hand.
const MANY_JUNKED: usize = 10;
const OLD: i64 = 28 * DAY;
/// Only this many of a larger burst are read.
const SAMPLE: usize = 30;
const SPAM_SAMPLE: usize = 400;
/// The share of a sample that must be alike, and the people that count as one circle.
const ALIKE: f32 = 0.8;
const CIRCLE: usize = 5;
/// A folder of at least `MANY_OLD` messages that are all this old is a store.
const STORED: i64 = 13 * DAY;
/// The least age at which a job is taken to clear out a folder's oldest mail.
const EXPIRED: i64 = 6 * DAY;

/// A move of many messages that teaches nothing.
#[derive(Debug, PartialEq)]
pub struct TidyUp {
    pub from: FolderId,
    pub to: FolderId,
    pub messages: usize,
}

#[derive(Default)]
#[must_use]
pub struct Settlement {
    pub amendments: Vec<Amendment>,
    pub tidy_ups: Vec<TidyUp>,
    /// When a burst that may still be running is to be looked at again.
    pub next: Option<Timestamp>,
}

/// Turns each drag into a lesson, a sample or nothing. With `hurry`, none is waited for.
pub fn settle_drags(mailbox: &Mailbox, now: Timestamp, hurry: bool) -> Settlement {
    let mut routes = BTreeMap::<_, Vec<Timestamp>>::new();
    // A drag counts for the very next message.
    let mut hurry = hurry;
    for (place, entry) in mailbox.index().todos() {
        hurry |= entry.todo() == Some(Todo::Judge);
        if let (Some(Todo::Dragged(_)), Some(drag)) = (entry.todo(), &entry.drag) {
            routes.entry((drag.from, place.folder)).or_default().push(drag.at);
        }
    }
    let mut settled = Settlement::default();
    for ((from, to), times) in routes {
        let first = times.iter().copied().min().unwrap_or(now);
        let burst = burst(mailbox, from, to, first - BURST_SPAN);
        let pause_ends = times.into_iter().max().unwrap_or(now) + PAUSE;
        if burst.len() >= RUNNING && !hurry && (1..=PAUSE).contains(&(pause_ends - now)) {
            settled.next = Some(pause_ends.min(settled.next.unwrap_or(pause_ends)));
        } else {
            settle(mailbox, from, to, &burst, &mut settled);
        }
    }
    settled
}

/// Oldest mail first.
fn burst(mailbox: &Mailbox, from: FolderId, to: FolderId, since: Timestamp) -> Vec<(u32, Place)> {
    let belongs = |entry: &Entry| {
        let is_awaited = matches!(entry.todo(), Some(Todo::AwaitMove { .. }));
        entry.drag.as_ref().is_some_and(|drag| {
            drag.from == from && drag.at >= since && !drag.weighed && !is_awaited
        })
    };
    let members = mailbox.index().dragged_to(to).filter(|(_, entry)| belongs(entry));
    let mut burst: Vec<_> = members.map(|(place, entry)| (entry.arrived, place)).collect();
    burst.sort_unstable();
    burst
}

fn settle(
    mailbox: &Mailbox,
    from: FolderId,
    to: FolderId,
    burst: &[(u32, Place)],
    settled: &mut Settlement,
) {
    // Marks make a burst from a folder to itself.
    let is_junked = meaning_of(mailbox, to).holds == Holds::Spam || from == to;
    let is_about_spam =
        is_junked || (meaning_of(mailbox, from).holds == Holds::Spam && to == FolderId::INBOX);
    let is_tidy_up = !is_about_spam && is_clearing_out(mailbox, from, to, burst);
    let is_large = burst.len() >= if is_junked { MANY_JUNKED } else { MANY };
    let stride = burst.len().div_ceil(if is_about_spam { SPAM_SAMPLE } else { SAMPLE });
    for (rank, &(_, place)) in burst.iter().rev().enumerate() {
        let Some(entry) = mailbox.index().get(place) else { continue };
        settled.amendments.push(Amendment::of(place, entry, |entry| {
            if let Some(drag) = &mut entry.drag {
                drag.weighed = is_large || is_tidy_up;
            }
            match entry.todo() {
                _ if is_tidy_up => withdraw(entry),
                Some(Todo::Dragged(lesson)) if !is_large => entry.set_todo(Todo::Teach(lesson)),
                _ if !is_large => {}
                _ if rank % stride != 0 => withdraw(entry),
                Some(Todo::Dragged(lesson)) if is_about_spam && !is_junked => {
                    entry.set_todo(Todo::Teach(lesson))
                }
                Some(Todo::Dragged(lesson)) => entry.set_todo(Todo::Sample(lesson)),
                _ if is_about_spam => {}
                _ => withdraw(entry),
            }
        }));
    }
    settled.tidy_ups.extend((is_tidy_up && burst.len() >= MANY_OLD).then_some(TidyUp {
        from,
        to,
        messages: burst.len(),
    }));
}

/// The move teaches nothing, though it may have been taught before the rest of its burst came.
fn withdraw(entry: &mut Entry) {
    let Some(before) = entry.drag.as_ref().map(|drag| drag.before) else { return };
    let has_taught = !matches!(entry.todo(), Some(Todo::Dragged(_) | Todo::Sample(_)))
        && before != entry.history.taught;
    entry.todo = has_taught.then(|| Box::new(Todo::PutBack(before)));
}

/// The mail was picked for its age, by the owner or by a job on the server.
fn is_clearing_out(
    mailbox: &Mailbox,
    from: FolderId,
    to: FolderId,
    burst: &[(u32, Place)],
) -> bool {
    let arrivals =
        |folder| mailbox.index().folder(folder).map(|(_, entry)| i64::from(entry.arrived));
    let newest_in = |folder| arrivals(folder).rev().take(MANY).max();
    let (Some(&(newest, _)), Some(latest)) = (burst.last(), newest_in(from)) else { return false };
    let (newest, holds_many) =
        (i64::from(newest), |folder| mailbox.index().count(folder) as usize >= MANY_OLD);
    let goes_to_store =
        || holds_many(to) && newest_in(to).is_some_and(|it| latest - it.max(newest) > STORED);
    let is_cut_by_date = || {
        from != FolderId::INBOX
            && holds_many(from)
            && latest - newest > EXPIRED
            && arrivals(from).all(|it| it >= newest)
    };
    (burst.len() >= MANY_OLD && latest - newest > OLD)
        || (to != FolderId::INBOX && (goes_to_store() || is_cut_by_date()))
}

/// `sample` is what could be fetched of one route's samples. Filed mail teaches if it is alike, and junked
/// mail unless most of it `seems_good`.
pub fn weigh_sample(
    mailbox: &Mailbox,
    sample: &[(Place, &Message)],
    seems_good: impl Fn(&Message) -> bool,
) -> Option<Settlement> {
    let (first, _) = *sample.first()?;
    let entry = mailbox.index().get(first)?;
    let (drag, messages) = (**entry.drag.as_ref()?, sample.iter().map(|&(_, message)| message));
    let teaches = if entry.teaches_spam() {
        2 * messages.clone().filter(|it| seems_good(it)).count() < sample.len()
            || mostly(messages.map(|it| it.sender()).filter(|it| !it.is_empty()), 1, sample.len())
    } else {
        are_alike(messages)
    };
    if teaches {
        let lessons = sample
            .iter()
            .filter_map(|&(place, _)| Some((place, sampled(mailbox.index().get(place)?)?)));
        let amendments = lessons
            .map(|(place, lesson)| Amendment::Todo(place, Some(Todo::Teach(lesson))))
            .collect();
        return Some(Settlement { amendments, ..Settlement::default() });
    }
    let is_fellow =
        |it: &Drag| it.from == drag.from && it.weighed && (it.at - drag.at).abs() < 20 * BURST_SPAN;
    let dragged = mailbox.index().dragged_to(first.folder);
    let fellows = dragged.filter(|(_, entry)| {
        sampled(entry).is_some() || entry.drag.as_deref().is_some_and(is_fellow)
    });
    let fellows =
        fellows.filter(|(_, entry)| entry.drag.as_ref().is_some_and(|it| it.from == drag.from));
    let amendments =
        Vec::from_iter(fellows.map(|(place, entry)| Amendment::of(place, entry, withdraw)));
    let tidy_ups = vec![TidyUp { from: drag.from, to: first.folder, messages: amendments.len() }];
    Some(Settlement { amendments, tidy_ups, next: None })
}

fn sampled(entry: &Entry) -> Option<Lesson> {
    if let Some(Todo::Sample(lesson)) = entry.todo() { Some(lesson) } else { None }
}

/// Of one source, of one routine kind, or from one circle of people.
fn are_alike<'a>(sample: impl Iterator<Item = &'a Message> + Clone) -> bool {
    let all = sample.clone().count();
    let routine = sample.clone().filter(|it| it.kind.is_mailing());
    let personal = sample.clone().filter(|it| it.kind == Kind::Personal);
    mostly(sample.clone().map(Message::source), 1, all)
        || mostly(routine.map(|it| it.kind.name()), 1, all)
        || mostly(personal.map(Message::source), CIRCLE, all)
}

/// The `commonest` few of `keys` account for most of `all` messages.
fn mostly<'a>(keys: impl Iterator<Item = &'a str>, commonest: usize, all: usize) -> bool {
    let mut counts = BTreeMap::<_, usize>::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_unstable();
    counts.iter().rev().take(commonest).sum::<usize>() as f32 >= ALIKE * all as f32
}
