//! What a message's disappearance means: nothing, until it has been looked for everywhere.

use super::placement::RETURN_GRACE;
use super::{Entry, Errand, Flags, Index, Marks, Observer, Place};
use crate::folder_role::Role;
use crate::learn::Attention;
use crate::message::Identity;
use crate::time::Timestamp;

/// Vanished messages that are remembered, in case they turn up again.
const MAX_DEPARTED: u32 = 20_000;

impl Observer {
    pub fn vanished(&mut self, place: Place) {
        let Some(entry) = self.index.get(place) else { return };
        let id = entry.id;
        let role = self.folders.role(place.folder);
        if role == Role::All {
            self.index.remove(place);
        } else if role == Role::Sent {
            self.depart(place, Marks::empty());
        } else if self.has_live_copy(id, place) {
            let owed = self.index.remove(place).and_then(|entry| entry.errand());
            self.original_left(id, owed);
        } else {
            let ours = entry.history.bound_for.is_some();
            self.depart(place, if ours { Marks::empty() } else { Marks::UNEXPLAINED });
        }
    }

    pub(super) fn depart(&mut self, place: Place, marks: Marks) {
        let Some(mut entry) = self.index.remove(place) else { return };
        entry.history.marks.insert(marks);
        let uid =
            self.index.folder(Index::DEPARTED).next_back().map_or(0, |(last, _)| last.uid + 1);
        self.index.insert(Place { folder: Index::DEPARTED, uid }, entry);
    }

    /// A copy that was waiting turns out to be a move. It takes over a lesson that the original `owed`.
    pub(super) fn original_left(&mut self, id: Identity, mut owed: Option<Errand>) {
        self.index.update_copies(id, |copy| match (copy.errand(), owed) {
            (Some(Errand::AwaitMove { lesson, .. }), _) => copy.set_errand(Errand::Teach(lesson)),
            (None, Some(Errand::Teach(_))) => copy.errand = owed.take().map(Box::new),
            _ => {}
        });
    }

    pub(super) fn has_live_copy(&self, id: Identity, besides: Place) -> bool {
        self.present_copies(id)
            .any(|(place, entry)| place != besides && !entry.flags.contains(Flags::DELETED))
    }

    /// Where the message is now, leaving out views such as All Mail.
    pub fn present_copies(&self, id: Identity) -> impl Iterator<Item = (Place, &Entry)> {
        self.index.copies(id).filter(|(place, _)| {
            place.folder != Index::DEPARTED && !self.folders.role(place.folder).is_mirror()
        })
    }

    /// `places` were unexplained before a look at every folder. Those that still are have been
    /// deleted or, on Gmail, archived.
    pub fn settle_departures(&mut self, places: &[Place]) {
        for &place in places {
            let Some(entry) = self
                .index
                .get(place)
                .filter(|entry| entry.history.marks.contains(Marks::UNEXPLAINED))
                .cloned()
            else {
                continue;
            };
            self.index.update(place, |entry| entry.history.marks.remove(Marks::UNEXPLAINED));
            let home = entry.history.home;
            let archived = self
                .index
                .copies(entry.id)
                .map(|(copy, _)| copy)
                .find(|copy| self.folders.role(copy.folder) == Role::All);
            if let Some(copy) = archived {
                if let Some(lesson) = self.lesson_of_move(&entry, Some(home), copy.folder) {
                    self.index.update(copy, |copy| copy.set_errand(Errand::Teach(lesson)));
                }
            } else if matches!(self.folders.role(home), Role::Inbox | Role::Filed)
                && !entry.flags.contains(Flags::SEEN)
            {
                self.attention.push((entry.id, Attention::DeletedUnread));
            }
        }
        if !self.folders.is_backfilling() {
            let excess = self.index.count(Index::DEPARTED).saturating_sub(MAX_DEPARTED) as usize;
            for place in self
                .index
                .folder(Index::DEPARTED)
                .take(excess)
                .map(|(place, _)| place)
                .collect::<Vec<_>>()
            {
                self.index.remove(place);
            }
        }
    }

    /// Ends the wait of copies whose time is up, and returns when the next one's is. With `hurry`,
    /// copies that teach either way do so now.
    pub fn settle_copies(&mut self, now: Timestamp, hurry: bool) -> Option<Timestamp> {
        let mut next = None;
        for (place, errand) in
            self.index.errands().map(|(place, entry)| (place, entry.errand())).collect::<Vec<_>>()
        {
            let Some(Errand::AwaitMove { lesson, until, only_if_moved }) = errand else {
                continue;
            };
            // A wait longer than any that is ever set means that the clock jumped back.
            if (1..=RETURN_GRACE).contains(&(until - now)) && (only_if_moved || !hurry) {
                next = Some(until.min(next.unwrap_or(until)));
            } else {
                self.index.update(place, |entry| {
                    entry.errand = (!only_if_moved).then(|| Box::new(Errand::Teach(lesson)))
                });
            }
        }
        next
    }
}
