//! What a change of flags and keywords teaches.

use super::lessons::{RETURN_GRACE, Reaction, drag_of, lesson_of_move, meaning_of, original_left};
use super::roles::{Heeds, Holds, Meaning};
use crate::flags::{Flags, Marker};
use crate::lesson::{Attention, Lesson, Strength, Verdict};
use crate::mailbox::{Amendment, Entry, FlagChange, Mailbox, Marks, Place, Todo, narrow};
use crate::time::Timestamp;

pub(super) fn react(mailbox: &Mailbox, change: &FlagChange, now: Timestamp) -> Reaction {
    let FlagChange { place, mut gained, mut lost, in_bulk } = *change;
    let Some(mut entry) = mailbox.index().get(place).cloned() else { return Reaction::default() };
    let (id, folder) = (entry.id, meaning_of(mailbox, place.folder));
    let bulk_read = in_bulk.contains(Flags::SEEN);
    if (gained | lost).contains(Flags::MARK)
        && (in_bulk.contains(Flags::MARK) || entry.history.marks.contains(Marks::MARKING))
    {
        let is_own = entry.history.marks.contains(Marks::MARKING)
            && gained.contains(Flags::FLAGGED | Flags::MARK);
        entry.history.marks.set(Marks::OWN_FLAG, is_own);
        entry.history.marks.remove(Marks::MARKING);
        gained -= Flags::MARK | Flags::FLAGGED;
        lost -= Flags::MARK;
    }
    if (gained | lost).contains(Flags::SEEN) {
        entry.handled = narrow(now);
        entry.left_since = if gained.contains(Flags::SEEN) && !bulk_read { narrow(now) } else { 0 };
        entry.history.marks.set(Marks::SKIMMED, gained.contains(Flags::SEEN) && bulk_read);
    }
    if gained.contains(Flags::ANSWERED) {
        entry.history.marks.remove(Marks::SKIMMED);
    }
    if change.lost.contains(Flags::FLAGGED) {
        entry.history.marks.remove(Marks::OWN_FLAG);
    }
    if (entry.flags | change.lost).contains(Flags::JUNK) {
        entry.history.marks.insert(Marks::HAD_JUNK_KEYWORD);
    }
    if folder.heeds >= Heeds::JunkKeywords
        && let Some(lesson) = lesson_of_keywords(&entry, gained, lost, folder)
    {
        // Many marks at once are weighed together, as a move of many is.
        if in_bulk.contains(Flags::JUNK) && lesson == Lesson::spam(Strength::Strong) {
            entry.drag = drag_of(&entry, place.folder, now);
            entry.set_todo(Todo::Dragged(lesson));
        } else {
            entry.set_todo(Todo::Teach(lesson));
        }
    }
    if lost.contains(Flags::DELETED)
        && let Some(todo) = undeleted(mailbox, place, &entry, now)
    {
        entry.set_todo(todo);
    }
    let mut amendments = vec![Amendment::Entry(place, entry)];
    if gained.contains(Flags::DELETED) {
        amendments.extend(original_left(mailbox, id, None));
    }
    let heeded = attention(gained, lost, bulk_read).filter(|_| folder.heeds >= Heeds::Attention);
    Reaction { amendments, attended: heeded.map(|attention| (id, attention)).collect() }
}

/// A client that moves by copy and `\Deleted` undoes the move by clearing that flag.
fn undeleted(mailbox: &Mailbox, place: Place, entry: &Entry, now: Timestamp) -> Option<Todo> {
    let had_moved = entry.teaches_spam()
        || entry.lesson().filing.is_some_and(|filing| filing.folder != place.folder);
    let lesson = lesson_of_move(mailbox, entry, None, place.folder).filter(|_| had_moved)?;
    Some(if mailbox.has_live_copy(entry.id, place) {
        Todo::AwaitMove { lesson, until: now + RETURN_GRACE, only_if_moved: true }
    } else {
        Todo::Teach(lesson)
    })
}

/// What these flags show of the owner's attention, on a message found with them.
pub fn attention_shown(flags: Flags) -> Vec<Attention> {
    attention(flags - Flags::MARK, Flags::empty(), false).collect()
}

fn attention(gained: Flags, lost: Flags, bulk_read: bool) -> impl Iterator<Item = Attention> {
    let read = if bulk_read { Attention::BulkRead } else { Attention::Read };
    let signs = [
        (gained.contains(Flags::SEEN), read),
        (gained.contains(Flags::ANSWERED), Attention::Answered),
        (gained.contains(Flags::FORWARDED), Attention::Forwarded),
        (gained.contains(Flags::FLAGGED), Attention::Flagged),
        (gained.contains(Flags::MARK), Attention::MarkedImportant),
        (lost.contains(Flags::MARK), Attention::MarkedUnimportant),
    ];
    signs.into_iter().filter_map(|(seen, attention)| seen.then_some(attention))
}

fn lesson_of_keywords(
    entry: &Entry,
    gained: Flags,
    lost: Flags,
    folder: Meaning,
) -> Option<Lesson> {
    let taught = entry.lesson();
    let (flags, is_idle) = (entry.flags, taught.verdict.is_none() && entry.todo.is_none());
    let both = Flags::JUNK | Flags::NOT_JUNK;
    if !(gained | lost).intersects(both) {
        return None;
    }
    // Both at once, or both in their standard spelling, mean neither. Otherwise the newer one counts,
    // since Roundcube swaps its own keywords and leaves those of other clients.
    if gained.contains(both) || flags.contains(Flags::STANDARD_JUNK | Flags::STANDARD_NOT_JUNK) {
        return (taught.is_spam() && folder.holds != Holds::Spam).then(Lesson::default);
    }
    if gained.contains(Flags::JUNK)
        || (flags & both == Flags::JUNK && lost.contains(Flags::NOT_JUNK))
    {
        let overrules = (flags | lost).contains(Flags::NOT_JUNK);
        return match flags.marker(Flags::STANDARD_JUNK) {
            // In Junk a client stamps whatever it finds, which would echo mailroost's own move.
            _ if folder.holds == Holds::Spam => None,
            Marker::Program if !overrules => is_idle.then(|| Lesson::spam(Strength::Weak)),
            Marker::Program | Marker::Owner => Some(Lesson::spam(Strength::Strong)),
        };
    }
    if !flags.contains(Flags::NOT_JUNK) {
        return None;
    }
    let not_spam =
        |strength| Some(Lesson { verdict: Some(Verdict { spam: false, strength }), ..taught });
    if entry.history.marks.contains(Marks::HAD_JUNK_KEYWORD) {
        return not_spam(Strength::Strong);
    }
    // Clients stamp $NotJunk on everything, so alone it is weak, and must not keep new mail from being judged.
    let is_owners = flags.marker(Flags::STANDARD_NOT_JUNK) == Marker::Owner;
    not_spam(Strength::Weak).filter(|_| is_idle && is_owners && folder.heeds >= Heeds::Attention)
}
