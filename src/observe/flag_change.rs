//! What a change of flags and keywords means.

use super::entry::narrow;
use super::placement::RETURN_GRACE;
use super::{Entry, Errand, Flags, Marks, Observer, Place};
use crate::folder_role::Role;
use crate::learn::{Attention, FolderId, Lesson, Strength, Verdict};
use crate::time::Timestamp;

/// So many changes of one kind in one look were made by "select all", not message by message.
const BULK: usize = 10;

impl Observer {
    /// `current` may include messages that are unchanged or unknown.
    pub fn flags_changed(
        &mut self,
        folder: FolderId,
        current: impl IntoIterator<Item = (u32, Flags)>,
        now: Timestamp,
    ) {
        let differing = |(uid, flags)| {
            let place = Place { folder, uid };
            self.index
                .get(place)
                .filter(|entry| entry.flags != flags)
                .map(|entry| (place, entry.clone(), flags))
        };
        let changes: Vec<_> = current.into_iter().filter_map(differing).collect();
        let in_bulk = |flag| {
            changes.iter().filter(|(_, entry, flags)| (entry.flags ^ *flags).contains(flag)).count()
                >= BULK
        };
        let (bulk_read, bulk_mark) = (in_bulk(Flags::SEEN), in_bulk(Flags::MARK));
        let role = self.folders.role(folder);
        for (place, mut entry, flags) in changes {
            let (mut gained, mut lost) = (flags - entry.flags, entry.flags - flags);
            if (gained | lost).contains(Flags::MARK)
                && (bulk_mark || entry.history.marks.contains(Marks::MARKING))
            {
                entry.history.marks.remove(Marks::MARKING);
                gained -= Flags::MARK | Flags::FLAGGED;
                lost -= Flags::MARK;
            }
            if (gained | lost).contains(Flags::SEEN) {
                entry.left_since =
                    if gained.contains(Flags::SEEN) && !bulk_read { narrow(now) } else { 0 };
            }
            if (entry.flags | flags).contains(Flags::JUNK) {
                entry.history.marks.insert(Marks::HAD_JUNK_KEYWORD);
            }
            entry.flags = flags;
            if matches!(role, Role::Inbox | Role::Filed | Role::Later | Role::Archive) {
                self.attention.extend(
                    attention(gained, lost, bulk_read).map(|attention| (entry.id, attention)),
                );
            }
            if matches!(
                role,
                Role::Inbox | Role::Filed | Role::Later | Role::Archive | Role::Junk | Role::Trash
            ) && let Some(lesson) = lesson_of_keywords(&entry, gained, lost, role)
            {
                entry.set_errand(Errand::Teach(lesson));
            }
            if lost.contains(Flags::DELETED)
                && let Some(errand) = self.errand_of_undelete(place, &entry, now)
            {
                entry.set_errand(errand);
            }
            let id = entry.id;
            self.index.insert(place, entry);
            if gained.contains(Flags::DELETED) {
                self.original_left(id, None);
            }
        }
    }
}

impl Observer {
    /// A client that moves by copy and `\Deleted` undoes the move by clearing that flag.
    fn errand_of_undelete(&self, place: Place, entry: &Entry, now: Timestamp) -> Option<Errand> {
        let had_moved = entry.teaches_spam()
            || entry.lesson().filing.is_some_and(|filing| filing.folder != place.folder);
        let lesson = self.lesson_of_move(entry, None, place.folder).filter(|_| had_moved)?;
        Some(if self.has_live_copy(entry.id, place) {
            Errand::AwaitMove { lesson, until: now + RETURN_GRACE, only_if_moved: true }
        } else {
            Errand::Teach(lesson)
        })
    }
}

impl Flags {
    /// What these flags show of the owner's attention, on a message found with them.
    pub fn attention(self) -> Vec<Attention> {
        attention(self - Self::MARK, Self::empty(), false).collect()
    }
}

fn attention(gained: Flags, lost: Flags, bulk_read: bool) -> impl Iterator<Item = Attention> {
    let signs = [
        (
            gained.contains(Flags::SEEN),
            if bulk_read { Attention::BulkRead } else { Attention::Read },
        ),
        (gained.contains(Flags::ANSWERED), Attention::Answered),
        (gained.contains(Flags::FORWARDED), Attention::Forwarded),
        (gained.contains(Flags::FLAGGED), Attention::Flagged),
        (gained.contains(Flags::MARK), Attention::MarkedImportant),
        (lost.contains(Flags::MARK), Attention::MarkedUnimportant),
    ];
    signs.into_iter().filter_map(|(seen, attention)| seen.then_some(attention))
}

fn lesson_of_keywords(entry: &Entry, gained: Flags, lost: Flags, role: Role) -> Option<Lesson> {
    let taught = entry.lesson();
    if gained.contains(Flags::JUNK) {
        // In Junk a client stamps whatever it finds, which would echo mailroost's own move.
        return (role != Role::Junk).then(|| Lesson::spam(Strength::Strong));
    }
    let cleared = entry.flags & (Flags::JUNK | Flags::NOT_JUNK) == Flags::NOT_JUNK;
    if !cleared || !(gained.contains(Flags::NOT_JUNK) || lost.contains(Flags::JUNK)) {
        return None;
    }
    let not_spam =
        |strength| Some(Lesson { verdict: Some(Verdict { spam: false, strength }), ..taught });
    if entry.history.marks.contains(Marks::HAD_JUNK_KEYWORD) {
        return not_spam(Strength::Strong);
    }
    // Clients stamp $NotJunk on everything, so alone it is weak, and must not keep new mail from being judged.
    not_spam(Strength::Weak).filter(|_| {
        taught.verdict.is_none()
            && entry.errand.is_none()
            && !matches!(role, Role::Junk | Role::Trash)
    })
}
