//! What each change in the mailbox teaches.
//!
//! A change never teaches directly. It leaves a `Todo` on the message's entry, which is carried out once
//! the message has been fetched; so a lesson is stored along with the change that caused it.

use super::flag_lessons;
use super::promises::overtaken_by_owner;
use super::roles::{Heeds, Holds, Meaning, Says, meaning};
use crate::flags::{Flags, Marker};
use crate::lesson::{Attention, FolderId, Lesson, Strength, Verdict};
use crate::mailbox::{
    Amendment, Change, Drag, Entry, Mailbox, Marks, Move, Mover, Place, Timing, Todo, narrow,
};
use crate::message::Identity;
use crate::time::{DAY, MINUTE, Timestamp};

/// Time for a client to finish a move made by copy and delete.
const COPY_GRACE: i64 = 10;
/// A copy into INBOX teaches only if its original goes within this time.
pub(super) const RETURN_GRACE: i64 = 10 * MINUTE;
/// A message that is moved back within this time was moved by mistake.
pub(super) const PUT_BACK_WITHIN: i64 = DAY;
/// What is taken to INBOX is often filed again once it is dealt with, and the correction still stands.
const PUT_BACK_FROM_INBOX_WITHIN: i64 = 15 * MINUTE;

/// For the priority learner, which needs no message text.
pub type Attended = Vec<(Identity, Attention)>;

/// What a change comes to.
#[derive(Default)]
#[must_use]
pub struct Reaction {
    pub amendments: Vec<Amendment>,
    pub attended: Attended,
}

impl From<Vec<Amendment>> for Reaction {
    fn from(amendments: Vec<Amendment>) -> Self {
        Self { amendments, attended: Vec::new() }
    }
}

pub fn react(mailbox: &Mailbox, mut change: Change, now: Timestamp) -> Reaction {
    let haste = super::programs::recognise(mailbox, &mut change, now);
    let mut reaction = match change {
        Change::Delivered { place, timing } => delivered(mailbox, place, timing, now).into(),
        Change::Moved(moved_one) => moved(mailbox, &moved_one, now),
        Change::Flagged(change) => flag_lessons::react(mailbox, &change, now),
        Change::OriginalLeft { id, owed } => original_left(mailbox, id, owed).into(),
        Change::Gone { entry, still_at } => gone(mailbox, &entry, still_at, now),
    };
    reaction.amendments.extend(haste);
    reaction
}

pub(super) fn meaning_of(mailbox: &Mailbox, folder: FolderId) -> Meaning {
    meaning(mailbox.folders().role(folder))
}

fn delivered(mailbox: &Mailbox, place: Place, timing: Timing, now: Timestamp) -> Vec<Amendment> {
    let Some(mut entry) = mailbox.index().get(place).cloned() else { return Vec::new() };
    let old = matches!(timing, Timing::Old | Timing::FromBacklog);
    let holds = meaning_of(mailbox, place.folder).holds;
    let was_sent = |(other, copy): (Place, &Entry)| {
        other != place && meaning_of(mailbox, copy.history.home).holds == Holds::Sent
    };
    let seen_in_sent = holds == Holds::Sent && mailbox.index().copies(entry.id).any(was_sent);
    let todo = match holds {
        _ if seen_in_sent => None,
        _ if timing == Timing::FromBacklog => {
            entry.drag = drag_of(&entry, FolderId::INBOX, now);
            lesson_of_move(mailbox, &entry, None, place.folder).map(Todo::Dragged)
        }
        // An import is sampled like the mail at the first start.
        Holds::Filed | Holds::Spam | Holds::Sent if old => {
            return vec![Amendment::Sampled(place.folder, false)];
        }
        Holds::Sent => Some(Todo::Sent),
        Holds::Incoming if entry.flags.junk_mark() == Some(Marker::Owner) => {
            Some(Todo::FirstLook(Lesson::spam(Strength::Weak)))
        }
        Holds::Incoming => (timing == Timing::New).then_some(Todo::Judge),
        Holds::Filed | Holds::Spam if entry.flags.contains(Flags::SIEVE) => {
            entry.history.marks.insert(Marks::AUTO_PLACED);
            Some(Todo::FirstLook(Lesson::default()))
        }
        Holds::Filed => {
            let by_filter = timing == Timing::New && !entry.flags.contains(Flags::SEEN);
            entry.history.marks.set(Marks::FILTERED, by_filter);
            Some(Todo::FirstLook(Lesson::filed(place.folder, Strength::Ordinary)))
        }
        Holds::Spam => Some(Todo::FirstLook(Lesson::spam(Strength::Weak))),
        Holds::Anything => None,
    };
    entry.todo = todo.map(Box::new);
    if !old && entry.flags.contains(Flags::SEEN) {
        entry.left_since = narrow(now);
    }
    vec![Amendment::Entry(place, entry)]
}

fn moved(mailbox: &Mailbox, moved: &Move, now: Timestamp) -> Reaction {
    let Move { place, origin, by, finished, ref earlier, flags } = *moved;
    let Some(mut entry) = mailbox.index().get(place).cloned() else { return Reaction::default() };
    let (from, to) = (meaning_of(mailbox, origin), meaning_of(mailbox, place.folder));
    let (mut amendments, mut attended) = (Vec::new(), Vec::new());
    if let Some(
        Todo::Teach(owed) | Todo::FirstLook(owed) | Todo::Dragged(owed) | Todo::PutBack(owed),
    ) = earlier.todo().filter(|_| finished)
    {
        entry.set_todo(Todo::Teach(owed));
    }
    // A keyword that it got while in Junk is no news.
    if from.holds == Holds::Spam && flags.contains(Flags::JUNK) {
        entry.flags.insert(flags & (Flags::JUNK | Flags::STANDARD_JUNK));
    }
    match by {
        Mover::Mailroost => {
            entry.history.marks = (entry.history.marks - Marks::HELD) | Marks::AUTO_PLACED
        }
        // The folder is learned afresh from what it holds.
        Mover::Restore => {
            entry.history.taught.filing = None;
            amendments.push(Amendment::Sampled(place.folder, false));
        }
        Mover::Owner => {
            entry.history.marks.remove(
                Marks::AUTO_PLACED
                    | Marks::HELD
                    | Marks::FILTERED
                    | Marks::SWEPT
                    | Marks::WOKEN
                    | Marks::KEPT,
            );
            attended
                .extend(attention_of_move(from, to, flags).map(|attention| (entry.id, attention)));
            let todo = match taken_back(earlier, origin, place.folder, now) {
                Some(before) => {
                    entry.todo = None;
                    (before != entry.history.taught).then_some(Todo::PutBack(before))
                }
                None => {
                    entry.drag = drag_of(earlier, origin, now);
                    let lesson = lesson_of_move(mailbox, earlier, Some(origin), place.folder);
                    // A classifier that stamps a message may move it to Junk too.
                    let is_stamped = flags.junk_mark() == Some(Marker::Program)
                        && !earlier.flags.contains(Flags::NOT_JUNK)
                        && !earlier.lesson().is_deliberate();
                    let weakened = |it: Lesson| {
                        if is_stamped && it.is_spam() { Lesson::spam(Strength::Weak) } else { it }
                    };
                    lesson.map(weakened).map(Todo::Dragged)
                }
            };
            match todo {
                Some(Todo::Dragged(lesson) | Todo::PutBack(lesson)) if !finished => {
                    let only_if_moved = to.holds == Holds::Incoming || to.says == Says::Done;
                    let until = now + if only_if_moved { RETURN_GRACE } else { COPY_GRACE };
                    entry.set_todo(Todo::AwaitMove { lesson, until, only_if_moved });
                }
                Some(todo) => entry.set_todo(todo),
                None => {}
            }
            let is_overtaken =
                |copy: &Entry| copy.todo().is_some_and(|todo| overtaken_by_owner(todo, finished));
            let overtaken = mailbox.index().copies(entry.id).filter(|(_, copy)| is_overtaken(copy));
            amendments.extend(overtaken.map(|(place, _)| Amendment::Todo(place, None)));
        }
        Mover::Program => entry.history.marks.remove(Marks::HELD),
        Mover::Nobody => {}
    }
    entry.handled = if by == Mover::Nobody { earlier.handled } else { narrow(now) };
    // Mail that was read before mailroost moved it has not been seen where it now is.
    if flags.contains(Flags::SEEN)
        && by != Mover::Mailroost
        && (by == Mover::Owner || earlier.left_since != 0)
    {
        entry.left_since = narrow(now);
    }
    // What else differs is looked at only now that the move is understood.
    amendments.extend([Amendment::Entry(place, entry), Amendment::Flags(place, flags)]);
    Reaction { amendments, attended }
}

pub(super) fn drag_of(earlier: &Entry, from: FolderId, at: Timestamp) -> Option<Box<Drag>> {
    // A client may set its junk keyword and then move the message, which is one act.
    let marked = earlier.drag.as_ref().filter(|it| it.from == from && at - it.at < MINUTE);
    let before = marked.map_or(earlier.lesson(), |it| it.before);
    Some(Box::new(Drag { from, at, before, weighed: false }))
}

/// What the message taught before the owner's last move, if this one reverses that.
fn taken_back(earlier: &Entry, from: FolderId, to: FolderId, now: Timestamp) -> Option<Lesson> {
    let within = if from == FolderId::INBOX { PUT_BACK_FROM_INBOX_WITHIN } else { PUT_BACK_WITHIN };
    let drag = earlier.drag.as_ref().filter(|drag| drag.from == to && now - drag.at <= within)?;
    Some(drag.before)
}

/// What a copy that was waiting has to do, now that it turns out to be a move.
fn todo_of_copy(copy: &Entry, lesson: Lesson) -> Todo {
    if copy.drag.is_some() { Todo::Dragged(lesson) } else { Todo::PutBack(lesson) }
}

/// What the owner teaches by a move. Nothing means that the earlier lesson stands.
pub(super) fn lesson_of_move(
    mailbox: &Mailbox,
    earlier: &Entry,
    origin: Option<FolderId>,
    to: FolderId,
) -> Option<Lesson> {
    let from = origin.map(|origin| meaning_of(mailbox, origin));
    let came_from = |holds| from.is_some_and(|from| from.holds == holds);
    let fetched_back = to == FolderId::INBOX && from.is_some_and(|from| from.lends);
    let taught = earlier.lesson();
    let mut lesson = match meaning_of(mailbox, to).says {
        Says::Spam => return (!came_from(Holds::Spam)).then(|| Lesson::spam(Strength::Strong)),
        Says::Discard | Says::Nothing => return None,
        Says::BelongsHere if !fetched_back => Lesson::filed(to, Strength::Strong),
        Says::Done if came_from(Holds::Incoming) && taught.filing.is_none() => {
            Lesson::filed(FolderId::INBOX, Strength::Ordinary)
        }
        Says::BelongsHere | Says::Done | Says::Unimportant | Says::Keep => taught,
    };
    let was_marked = earlier.flags.junk_mark().is_some() && taught != Lesson::spam(Strength::Weak);
    if came_from(Holds::Spam) || (taught.is_spam() && !was_marked) {
        lesson.verdict = Some(Verdict { spam: false, strength: Strength::Strong });
    } else if taught.is_spam() {
        // It still bears a junk keyword, and spam is no evidence for a folder.
        return None;
    } else if taught.verdict.is_some_and(|verdict| verdict.strength == Strength::Strong) {
        lesson.verdict = taught.verdict;
    }
    (lesson != taught).then_some(lesson)
}

fn attention_of_move(from: Meaning, to: Meaning, flags: Flags) -> Option<Attention> {
    if to.says == Says::Discard && from.heeds == Heeds::Unread && !flags.contains(Flags::SEEN) {
        Some(Attention::DeletedUnread)
    } else if from.holds == Holds::Incoming && to.says == Says::Unimportant {
        Some(Attention::MarkedUnimportant)
    } else if from.says == Says::Unimportant && to.holds == Holds::Incoming {
        Some(Attention::MarkedImportant)
    } else {
        None
    }
}

/// A copy that was waiting turns out to be a move. It takes over a lesson that the original `owed`.
pub(super) fn original_left(
    mailbox: &Mailbox,
    id: Identity,
    mut owed: Option<Todo>,
) -> Vec<Amendment> {
    let next = |(place, copy): (Place, &Entry)| {
        let todo = match (copy.todo(), owed) {
            (Some(Todo::AwaitMove { lesson, .. }), _) => todo_of_copy(copy, lesson),
            (None, Some(Todo::Teach(lesson) | Todo::Dragged(lesson))) if copy.drag.is_some() => {
                owed = None;
                Todo::Teach(lesson)
            }
            _ => return None,
        };
        Some(Amendment::Todo(place, Some(todo)))
    };
    mailbox.index().copies(id).filter_map(next).collect()
}

fn gone(mailbox: &Mailbox, entry: &Entry, still_at: Option<Place>, now: Timestamp) -> Reaction {
    let home = entry.history.home;
    let Some((archived, copy)) = still_at.and_then(|it| Some((it, mailbox.index().get(it)?)))
    else {
        let unread = meaning_of(mailbox, home).says == Says::BelongsHere
            && !entry.flags.contains(Flags::SEEN);
        return Reaction {
            attended: Vec::from_iter(unread.then_some((entry.id, Attention::DeletedUnread))),
            ..Reaction::default()
        };
    };
    let dragged = lesson_of_move(mailbox, entry, Some(home), archived.folder).map(|lesson| {
        Amendment::of(archived, copy, |copy| {
            copy.drag = drag_of(entry, home, now);
            copy.set_todo(Todo::Dragged(lesson));
        })
    });
    Vec::from_iter(dragged).into()
}

/// Ends the wait of copies whose time is up, and says when the next one's is. With `hurry`,
/// copies that teach either way do so now.
pub fn settle_copies(
    mailbox: &Mailbox,
    now: Timestamp,
    hurry: bool,
) -> (Vec<Amendment>, Option<Timestamp>) {
    let (mut amendments, mut next) = (Vec::new(), None);
    for (place, entry) in mailbox.index().todos() {
        let Some(Todo::AwaitMove { lesson, until, only_if_moved }) = entry.todo() else { continue };
        // A wait longer than any that is ever set means that the clock jumped back.
        if (1..=RETURN_GRACE).contains(&(until - now)) && (only_if_moved || !hurry) {
            next = Some(until.min(next.unwrap_or(until)));
        } else {
            amendments.push(Amendment::Todo(
                place,
                (!only_if_moved).then(|| todo_of_copy(entry, lesson)),
            ));
        }
    }
    (amendments, next)
}
