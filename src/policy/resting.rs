//! Lessons from mail that merely lies there: the first start's sample, and mail read and left.

use super::lessons::{PUT_BACK_WITHIN, meaning_of};
use super::roles::Holds;
use crate::flags::{Flags, Marker};
use crate::lesson::{FolderId, Lesson, Strength};
use crate::mailbox::{Amendment, Entry, Mailbox, Marks, Place, Todo};
use crate::role::Role;
use crate::time::{DAY, Timestamp};

/// The most messages of one folder that the first start learns from.
const SAMPLE_LIMIT: u32 = 500;
/// Shared by the owner's folders, within `FILED_SAMPLE`.
const FILED_BUDGET: u32 = 3000;
const FILED_SAMPLE: (u32, u32) = (20, 300);
/// Read mail that stays put this long is where it belongs.
const SETTLED_AFTER: i64 = 3 * DAY;

/// How many of the folder's newest messages the first start learns from.
pub fn sample_size(mailbox: &Mailbox, folder: FolderId) -> u32 {
    match meaning_of(mailbox, folder).holds {
        Holds::Incoming | Holds::Spam | Holds::Sent => SAMPLE_LIMIT,
        Holds::Filed => {
            let filed = mailbox.folders().iter().filter(|(_, it)| it.role == Role::Filed).count();
            (FILED_BUDGET / filed.max(1) as u32).clamp(FILED_SAMPLE.0, FILED_SAMPLE.1)
        }
        Holds::Anything => 0,
    }
}

/// Picks the newest mail of a folder that has yet to teach anything.
pub fn pick_first_lessons(mailbox: &Mailbox, folder: FolderId, now: Timestamp) -> Vec<Amendment> {
    if mailbox.folders().get(folder).is_none_or(|it| it.is_sampled() || it.cursor().is_unopened()) {
        return Vec::new();
    }
    let (holds, size) = (meaning_of(mailbox, folder).holds, sample_size(mailbox, folder));
    let newest = mailbox.index().folder(folder).rev().take(size as usize);
    let picked = newest.map(|(place, entry)| {
        Amendment::of(place, entry, |it| first_lesson(it, folder, holds, now))
    });
    picked.chain([Amendment::Sampled(folder, size > 0)]).collect()
}

fn first_lesson(entry: &mut Entry, folder: FolderId, holds: Holds, now: Timestamp) {
    let ours = entry.history.action != 0 || entry.flags.contains(Flags::SIEVE);
    let taught = entry.history.taught;
    if ours || entry.todo.is_some() || taught.filing.is_some() || taught.is_spam() {
        return;
    }
    let filed = Lesson::filed(folder, Strength::Ordinary);
    if taught.verdict.is_some() {
        // Its folder has come back, or has been opted in.
        if holds == Holds::Filed {
            entry.set_todo(Todo::Teach(Lesson { verdict: taught.verdict, ..filed }));
        }
        return;
    }
    let read = entry.flags.contains(Flags::SEEN);
    entry.left_since = if read { entry.arrived } else { 0 };
    let junk_mark = entry.flags.junk_mark();
    entry.set_todo(match holds {
        Holds::Sent => Todo::Sent,
        Holds::Spam => Todo::FirstLook(Lesson::spam(Strength::Ordinary)),
        _ if junk_mark == Some(Marker::Owner) => Todo::FirstLook(Lesson::spam(Strength::Ordinary)),
        Holds::Incoming if junk_mark.is_some() => Todo::FirstLook(Lesson::spam(Strength::Weak)),
        Holds::Filed => Todo::FirstLook(filed),
        Holds::Incoming if read && now - i64::from(entry.arrived) >= SETTLED_AFTER => {
            Todo::FirstLook(Lesson::filed(folder, Strength::Weak))
        }
        // Unread mail proves nothing, but it has a priority.
        Holds::Incoming | Holds::Anything => Todo::FirstLook(Lesson::default()),
    });
}

/// Finds mail that was read and then left in INBOX, or where mailroost put it. Forgets old drags.
pub fn age(mailbox: &Mailbox, now: Timestamp) -> Vec<Amendment> {
    let is_stale = |(_, entry): &(Place, &Entry)| {
        entry.todo.is_none()
            && entry.drag.as_ref().is_some_and(|drag| now - drag.at > PUT_BACK_WITHIN)
    };

    let is_settled = |(place, entry): &(Place, &Entry)| {
        entry.left_since != 0
            && now - i64::from(entry.left_since) >= SETTLED_AFTER
            && (place.folder == FolderId::INBOX || entry.history.marks.contains(Marks::AUTO_PLACED))
            && !entry.history.marks.intersects(Marks::HELD | Marks::SWEPT | Marks::WOKEN)
            && !entry.flags.contains(Flags::DELETED)
            && entry.todo.is_none()
            && entry.history.taught.filing.is_none()
            && !entry.teaches_spam()
    };
    let stale = mailbox.entries().filter(is_stale);
    let mut amendments = Vec::from_iter(
        stale.map(|(place, entry)| Amendment::of(place, entry, |it| it.drag = None)),
    );
    for (place, entry) in mailbox.entries().filter(is_settled) {
        let lesson = match meaning_of(mailbox, place.folder).holds {
            Holds::Incoming | Holds::Filed => Lesson::filed(place.folder, Strength::Weak),
            Holds::Spam => Lesson::spam(Strength::Weak),
            Holds::Sent | Holds::Anything => continue,
        };
        amendments.push(Amendment::of(place, entry, |entry| {
            let verdict = entry.history.taught.verdict.or(lesson.verdict);
            entry.left_since = 0;
            entry.set_todo(Todo::Teach(Lesson { verdict, ..lesson }));
        }));
    }
    amendments
}
