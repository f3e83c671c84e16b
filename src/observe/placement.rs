//! What a message's appearance in a folder means.

use super::entry::narrow;
use super::{Entry, Errand, Flags, History, Index, Marks, Observer, Phase, Place, Sighting};
use crate::folder_role::Role;
use crate::learn::{Attention, FolderId, Lesson, Strength, Verdict};
use crate::time::{MINUTE, Timestamp};

/// Time for a client to finish a move made by copy and delete.
const COPY_GRACE: i64 = 10;
/// A copy into INBOX teaches only if its original goes within this time.
pub(super) const RETURN_GRACE: i64 = 10 * MINUTE;
/// The server's clock may be this far behind.
const CLOCK_SLACK: i64 = 10 * MINUTE;

/// Deliveries may overtake each other by this much.
const DELIVERY_SLACK: i64 = 2 * MINUTE;

impl Observer {
    /// Indexes mail that was already there. It keeps its history, and teaches nothing.
    pub fn found(&mut self, folder: FolderId, sighting: &Sighting) {
        let earlier = self.take_earlier(folder, sighting);
        let history = earlier.as_ref().map(|(_, entry)| entry.history).unwrap_or_default();
        let mut entry = Entry::new(sighting, History { home: folder, ..history });
        if let Some((place, earlier)) = earlier
            && place.folder == Index::DEPARTED
            && earlier.history.home == folder
        {
            entry.left_since = earlier.left_since;
            entry.errand = earlier.errand;
        }
        self.index.insert(Place { folder, uid: sighting.uid }, entry);
    }

    /// A message that was not in `folder` at the last look.
    pub fn appeared(&mut self, folder: FolderId, sighting: &Sighting, now: Timestamp) {
        let Some(state) = self.folders.get(folder) else { return };
        let known = self.index.copies(sighting.id).next().is_some();
        // UIDs only go up, so an old one is backlog or a restored backup, not a move.
        if sighting.uid <= state.top_uid && (known || state.phase == Phase::Backfilling) {
            return self.found(folder, sighting);
        }
        let place = Place { folder, uid: sighting.uid };
        match self.take_earlier(folder, sighting) {
            Some((from, earlier)) => self.moved(place, sighting, from, earlier, now),
            None => self.delivered(place, sighting, known, now),
        }
    }

    /// The entry that this appearance continues. A departed one is used up.
    fn take_earlier(&mut self, folder: FolderId, sighting: &Sighting) -> Option<(Place, Entry)> {
        if self.folders.role(folder).is_mirror() {
            return None;
        }
        // A client that never expunges leaves a `\Deleted` entry in each folder that the message has left.
        let likelihood = |(place, entry): &(Place, &Entry)| {
            let ours = entry.history.bound_for == Some(folder);
            (
                ours,
                place.folder == Index::DEPARTED,
                place.folder != folder,
                entry.flags.contains(Flags::DELETED),
                *place,
            )
        };
        let candidates = self
            .index
            .copies(sighting.id)
            .filter(|(_, entry)| !self.folders.role(entry.history.home).is_mirror());
        let (place, mut entry) =
            candidates.max_by_key(likelihood).map(|(place, entry)| (place, entry.clone()))?;
        if place.folder == Index::DEPARTED {
            self.index.remove(place);
        }
        entry.history.marks.remove(Marks::UNEXPLAINED);
        Some((place, entry))
    }

    fn delivered(&mut self, place: Place, sighting: &Sighting, mirrored: bool, now: Timestamp) {
        let mut entry = Entry::new(sighting, History { home: place.folder, ..History::default() });
        let old = sighting.arrived < self.first_start - CLOCK_SLACK;
        let role = self.folders.role(place.folder);
        let above_top =
            self.folders.get(place.folder).is_some_and(|folder| place.uid > folder.top_uid);
        let errand = match role {
            Role::Sent
                if self
                    .index
                    .copies(sighting.id)
                    .any(|(_, copy)| self.folders.role(copy.history.home) == Role::Sent) =>
            {
                None
            }
            // Old mail that is not indexed yet can only have come here by hand.
            _ if old && above_top && self.folders.is_backfilling() => {
                self.lesson_of_move(&entry, None, place.folder).map(Errand::Teach)
            }
            // An import is sampled like the mail at the first start.
            Role::Filed | Role::Junk | Role::Sent if old => {
                self.folders.update(place.folder, |folder| folder.sampled = false);
                None
            }
            Role::Sent => Some(Errand::Sent),
            Role::Inbox if sighting.flags.contains(Flags::JUNK) => {
                Some(Errand::FirstLook(Lesson::spam(Strength::Weak)))
            }
            Role::Inbox if old || self.was_elsewhere(sighting, mirrored, now) => None,
            Role::Inbox => {
                let arrived = sighting.arrived.min(now);
                self.folders.update(place.folder, |inbox| {
                    inbox.latest_delivery = inbox.latest_delivery.max(arrived)
                });
                Some(Errand::Judge)
            }
            Role::Filed if sighting.flags.contains(Flags::SIEVE) => {
                entry.history.marks.insert(Marks::AUTO_PLACED);
                Some(Errand::FirstLook(Lesson::default()))
            }
            Role::Filed => Some(Errand::FirstLook(Lesson::filed(place.folder, Strength::Ordinary))),
            Role::Junk => Some(Errand::FirstLook(Lesson::spam(Strength::Weak))),
            _ => None,
        };
        entry.errand = errand.map(Box::new);
        if !old && sighting.flags.contains(Flags::SEEN) {
            entry.left_since = narrow(now);
        }
        self.index.insert(place, entry);
    }

    /// Mail brought into INBOX from All Mail, a shared folder or another account keeps its arrival
    /// time, and so comes out of turn.
    fn was_elsewhere(&self, sighting: &Sighting, mirrored: bool, now: Timestamp) -> bool {
        let latest = self.folders.get(FolderId::INBOX).map_or(0, |inbox| inbox.latest_delivery);
        sighting.arrived
            < if mirrored { now - CLOCK_SLACK } else { latest.min(now) - DELIVERY_SLACK }
    }

    fn moved(
        &mut self,
        place: Place,
        sighting: &Sighting,
        from: Place,
        earlier: Entry,
        now: Timestamp,
    ) {
        let History { bound_for, home, .. } = earlier.history;
        let history = History { home: place.folder, bound_for: None, ..earlier.history };
        // The old flags for now: the difference is looked at once the move is understood.
        let mut entry = Entry { flags: earlier.flags, ..Entry::new(sighting, history) };
        let finished = from.folder == Index::DEPARTED || earlier.flags.contains(Flags::DELETED);
        if let Some(Errand::Teach(owed) | Errand::FirstLook(owed)) =
            earlier.errand().filter(|_| finished)
        {
            entry.set_errand(Errand::Teach(owed));
        }
        // If mailroost was moving it, the owner took it from where it was going.
        let origin = bound_for.filter(|_| finished).unwrap_or(home);
        // A keyword that it got while in Junk is no news.
        if self.folders.role(origin) == Role::Junk && sighting.flags.contains(Flags::JUNK) {
            entry.flags.insert(Flags::JUNK);
        }
        if bound_for == Some(place.folder) {
            entry.history.marks.insert(Marks::AUTO_PLACED);
        } else if self.folders.is_reborn(home, place.folder) {
            // A restored folder, which is learned afresh from what it holds.
            entry.history.taught.filing = None;
            self.folders.update(place.folder, |folder| folder.sampled = false);
        } else if home != place.folder || (finished && bound_for.is_some()) {
            entry.history.marks.remove(Marks::AUTO_PLACED);
            self.note_attention_of_move(sighting, origin, place.folder);
            if let Some(lesson) = self.lesson_of_move(&earlier, Some(origin), place.folder) {
                let only_if_moved =
                    matches!(self.folders.role(place.folder), Role::Inbox | Role::Archive);
                let until = now + if only_if_moved { RETURN_GRACE } else { COPY_GRACE };
                entry.set_errand(if finished {
                    Errand::Teach(lesson)
                } else {
                    Errand::AwaitMove { lesson, until, only_if_moved }
                });
            }
            // No copy of it is to be judged any more, nor, once it has moved, taught as before.
            self.index.update_copies(sighting.id, |copy| {
                copy.errand.take_if(|errand| match **errand {
                    Errand::Judge => true,
                    Errand::FirstLook(_) | Errand::Teach(_) => finished,
                    Errand::Sent | Errand::AwaitMove { .. } => false,
                });
            });
        }
        if sighting.flags.contains(Flags::SEEN) {
            entry.left_since = narrow(now);
        }
        self.index.insert(place, entry);
        self.flags_changed(place.folder, [(place.uid, sighting.flags)], now);
    }

    /// The lesson table's rows for the owner's moves. Nothing means that the earlier lesson stands.
    pub(super) fn lesson_of_move(
        &self,
        earlier: &Entry,
        origin: Option<FolderId>,
        to: FolderId,
    ) -> Option<Lesson> {
        let origin_role = origin.map(|origin| self.folders.role(origin));
        let rescued = origin_role == Some(Role::Junk)
            || (earlier.teaches_spam() && !earlier.flags.contains(Flags::JUNK));
        let taught = earlier.lesson();
        let mut lesson = match self.folders.role(to) {
            Role::Junk if origin_role == Some(Role::Junk) => return None,
            Role::Junk => return Some(Lesson::spam(Strength::Strong)),
            Role::Trash | Role::Foreign => return None,
            Role::Inbox if origin_role == Some(Role::Later) => taught,
            Role::Inbox | Role::Filed => Lesson::filed(to, Strength::Strong),
            Role::Archive | Role::All
                if origin_role == Some(Role::Inbox) && taught.filing.is_none() =>
            {
                Lesson::filed(FolderId::INBOX, Strength::Ordinary)
            }
            _ => taught,
        };
        if rescued {
            lesson.verdict = Some(Verdict { spam: false, strength: Strength::Strong });
        } else if earlier.teaches_spam() {
            // It still bears a junk keyword, and spam is no evidence for a folder.
            return None;
        } else if taught.verdict.is_some_and(|verdict| verdict.strength == Strength::Strong) {
            lesson.verdict = taught.verdict;
        }
        (lesson != taught).then_some(lesson)
    }

    fn note_attention_of_move(&mut self, sighting: &Sighting, origin: FolderId, to: FolderId) {
        let attention = match (self.folders.role(origin), self.folders.role(to)) {
            (Role::Inbox | Role::Filed | Role::Later, Role::Trash)
                if !sighting.flags.contains(Flags::SEEN) =>
            {
                Attention::DeletedUnread
            }
            (Role::Inbox, Role::Later) => Attention::MarkedUnimportant,
            (Role::Later, Role::Inbox) => Attention::MarkedImportant,
            _ => return,
        };
        self.attention.push((sighting.id, attention));
    }

    /// The folder's UIDs mean nothing any more. Its mail is recognised again by identity, quietly.
    pub fn invalidate(&mut self, folder: FolderId, phase: Phase) {
        for place in self.index.folder(folder).map(|(place, _)| place).collect::<Vec<_>>() {
            self.depart(place, Marks::empty());
        }
        self.folders.update(folder, |state| {
            (state.phase, state.validity, state.top_uid, state.modseq, state.hidden) =
                (phase, 0, 0, 0, 0);
            state.status = None;
        });
    }
}
