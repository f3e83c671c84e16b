//! Follows each message from folder to folder.

use std::collections::BTreeMap;

use super::{
    Change, Entry, FlagChange, History, Index, Mailbox, Marks, Move, Mover, Place, Timing, View,
};
use crate::flags::Flags;
use crate::imap::Sighting;
use crate::lesson::FolderId;
use crate::time::{DAY, HOUR, MINUTE, Timestamp};

/// The server's clock may be this far behind.
const CLOCK_SLACK: i64 = 10 * MINUTE;
/// Deliveries may overtake each other by this much.
const DELIVERY_SLACK: i64 = 2 * MINUTE;
/// A collector that was stopped over a weekend brings mail of this age.
const COLLECTED_WITHIN: i64 = 3 * DAY;
/// So many older ones show an import, which goes on until there is a pause of `CLOCK_SLACK`.
const IMPORT: u32 = 3;
/// So many changes of one flag in one look were made by "select all", not message by message.
const BULK: usize = 10;
/// Nobody reads so many between two looks, whatever the commands say.
const HEAP: usize = 100;
/// Vanished messages that are remembered, in case they turn up again.
const MAX_DEPARTED: u32 = 20_000;

impl Mailbox {
    /// Indexes mail that was already there. It keeps its history.
    pub fn found(&mut self, folder: FolderId, sighting: &Sighting) {
        let earlier = self.take_earlier(folder, sighting);
        let history = earlier.as_ref().map(|(_, entry)| entry.history).unwrap_or_default();
        let mut entry = Entry::new(sighting, History { home: folder, bound_for: None, ..history });
        if let Some((place, earlier)) = earlier
            && place.folder == Index::DEPARTED
            && earlier.history.home == folder
        {
            (entry.left_since, entry.todo, entry.drag, entry.handled) =
                (earlier.left_since, earlier.todo, earlier.drag, earlier.handled);
        }
        self.index.insert(Place { folder, uid: sighting.uid }, entry);
    }

    /// A message that was not in `folder` at the last look.
    pub fn appeared(
        &mut self,
        folder: FolderId,
        sighting: &Sighting,
        now: Timestamp,
    ) -> Option<Change> {
        let cursor = self.folders.get(folder)?.cursor;
        let known = self.index.knows(sighting.id);
        // UIDs only go up, so an old one is backlog or a restored backup, not a move.
        if sighting.uid <= cursor.top_uid() && (known || cursor.is_backfilling()) {
            self.found(folder, sighting);
            return None;
        }
        let place = Place { folder, uid: sighting.uid };
        if let Some((from, earlier)) = self.take_earlier(folder, sighting) {
            return Some(Change::Moved(self.moved(place, sighting, from, earlier)));
        }
        let mut timing = self.timing(place, sighting.arrived, known, now);
        if folder == FolderId::INBOX
            && !known
            && timing != Timing::New
            && self.is_collected(sighting.arrived, timing, now)
        {
            timing = Timing::New;
        }
        if folder == FolderId::INBOX && matches!(timing, Timing::New | Timing::OutOfTurn) {
            self.folders.update(folder, |inbox| {
                // One that lies in the future was taken from a wrong clock.
                let latest =
                    Some(inbox.latest_delivery).filter(|&at| at <= now || inbox.has_had_mail);
                inbox.latest_delivery = latest.unwrap_or(0).max(sighting.arrived.min(now));
                inbox.has_had_mail = true;
            });
        }
        self.index
            .insert(place, Entry::new(sighting, History { home: folder, ..History::default() }));
        Some(Change::Delivered { place, timing })
    }

    /// INBOX is up to date as of `now`. With no delivery to go by, this tells an import from new mail.
    pub fn note_quiet(&mut self, now: Timestamp) {
        self.folders.update(FolderId::INBOX, |inbox| {
            if !inbox.has_had_mail {
                // By the hour, so that a quiet account seldom touches the disk.
                inbox.latest_delivery = (now - CLOCK_SLACK) / HOUR * HOUR;
            }
        });
    }

    /// `current` may include messages that are unchanged or unknown. `modseq` tells by UID which were changed by one command.
    pub fn flags_are(
        &mut self,
        folder: FolderId,
        current: impl IntoIterator<Item = (u32, Flags)>,
        modseq: impl Fn(u32) -> Option<u64>,
    ) -> Vec<Change> {
        let differing = |(uid, flags)| {
            let place = Place { folder, uid };
            Some((place, self.index.get(place)?.flags, flags)).filter(|&(_, old, new)| old != new)
        };
        let changes: Vec<_> = current.into_iter().filter_map(differing).collect();
        let is_common = |&flag: &Flags| {
            changes.iter().filter(|&&(_, old, new)| (old ^ new).contains(flag)).count() >= BULK
        };
        let in_bulk: Flags = Flags::all().iter().filter(is_common).collect();
        // Someone who reads on a phone while mailroost is away marks each message by a command of its own.
        let mut read_together = BTreeMap::<_, usize>::new();
        for &(place, ..) in
            changes.iter().filter(|&&(_, old, new)| (new - old).contains(Flags::SEEN))
        {
            *read_together.entry(modseq(place.uid)).or_default() += 1;
        }
        let is_heap = read_together.values().sum::<usize>() >= HEAP;
        let report = |(place, old, new): (Place, _, _)| {
            let is_alone =
                !is_heap && read_together.get(&modseq(place.uid)).is_some_and(|&it| it < BULK);
            let in_bulk = if is_alone { in_bulk - Flags::SEEN } else { in_bulk };
            self.index.update(place, |entry| entry.flags = new);
            Change::Flagged(FlagChange { place, gained: new - old, lost: old - new, in_bulk })
        };
        changes.into_iter().map(report).collect()
    }

    /// Its going means nothing until it has been looked for everywhere.
    pub fn vanished(&mut self, place: Place) -> Option<Change> {
        let entry = self.index.get(place)?;
        let (id, ours) = (entry.id, entry.history.bound_for.is_some());
        match self.folders.view(place.folder) {
            View::Mirror => drop(self.index.remove(place)),
            View::Outgoing => self.index.depart(place, Marks::empty()),
            View::Home | View::Unwatched if self.has_live_copy(id, place) => {
                return Some(Change::OriginalLeft { id, owed: self.index.remove(place)?.todo() });
            }
            View::Home | View::Unwatched => {
                self.index.depart(place, if ours { Marks::empty() } else { Marks::UNEXPLAINED })
            }
        }
        None
    }

    /// `places` were unexplained before a look at every folder. Those that still are have been
    /// deleted or, on Gmail, archived.
    pub fn settle_departures(&mut self, places: &[Place]) -> Vec<Change> {
        let mut changes = Vec::new();
        for &place in places {
            let unexplained = |entry: &&Entry| entry.history.marks.contains(Marks::UNEXPLAINED);
            let Some(entry) = self.index.get(place).filter(unexplained).cloned() else { continue };
            self.index.update(place, |entry| entry.history.marks.remove(Marks::UNEXPLAINED));
            let mut copies = self.index.copies(entry.id).map(|(copy, _)| copy);
            let still_at = copies.find(|copy| self.folders.view(copy.folder) == View::Mirror);
            changes.push(Change::Gone { entry, still_at });
        }
        let excess = self.index.count(Index::DEPARTED).saturating_sub(MAX_DEPARTED) as usize;
        if excess > 0 && !self.folders.is_backfilling() {
            for place in self.index.places(Index::DEPARTED).into_iter().take(excess) {
                self.index.remove(place);
            }
        }
        changes
    }

    /// A sync job appends new mail with its first arrival time, and an import does the same with old mail.
    fn is_collected(&mut self, arrived: Timestamp, timing: Timing, now: Timestamp) -> bool {
        let imported = if now - self.imported.1 < CLOCK_SLACK { self.imported.0 } else { 0 };
        let is_collected =
            timing == Timing::OutOfTurn && now - arrived < COLLECTED_WITHIN && imported < IMPORT;
        if !is_collected {
            self.imported = (imported.saturating_add(1), now);
        }
        is_collected
    }

    /// Mail brought in from All Mail, a shared folder or another account keeps its arrival time.
    fn timing(&self, place: Place, arrived: Timestamp, mirrored: bool, now: Timestamp) -> Timing {
        let latest = self.folders.get(FolderId::INBOX).map_or(0, |inbox| inbox.latest_delivery);
        if arrived < self.first_start - CLOCK_SLACK {
            let above_top = place.uid > self.folders.cursor(place.folder).top_uid();
            if above_top && self.folders.is_backfilling() {
                Timing::FromBacklog
            } else {
                Timing::Old
            }
        } else if arrived
            < if mirrored { now - CLOCK_SLACK } else { latest.min(now) - DELIVERY_SLACK }
        {
            Timing::OutOfTurn
        } else {
            Timing::New
        }
    }

    fn moved(&mut self, place: Place, sighting: &Sighting, from: Place, earlier: Entry) -> Move {
        let History { bound_for, home, .. } = earlier.history;
        let history = History { home: place.folder, bound_for: None, ..earlier.history };
        self.index.insert(place, Entry { flags: earlier.flags, ..Entry::new(sighting, history) });
        let finished = from.folder == Index::DEPARTED || earlier.flags.contains(Flags::DELETED);
        let by = if bound_for == Some(place.folder) {
            Mover::Mailroost
        } else if self.folders.is_reborn(home, place.folder) {
            Mover::Restore
        } else if home != place.folder || (finished && bound_for.is_some()) {
            Mover::Owner
        } else {
            Mover::Nobody
        };
        // If mailroost was moving it, the owner took it from where it was going.
        let origin = bound_for.filter(|_| finished).unwrap_or(home);
        Move { place, origin, by, finished, earlier, flags: sighting.flags }
    }

    /// The entry that this appearance continues. A departed one is used up.
    fn take_earlier(&mut self, folder: FolderId, sighting: &Sighting) -> Option<(Place, Entry)> {
        if self.folders.is_mirror(folder) {
            return None;
        }
        // A client that never expunges leaves a `\Deleted` entry in each folder that the message has left.
        let likelihood = |(place, entry): &(Place, &Entry)| {
            let ours = entry.history.bound_for == Some(folder);
            let deleted = entry.flags.contains(Flags::DELETED);
            (ours, place.folder == Index::DEPARTED, place.folder != folder, deleted, *place)
        };
        let copies = self.index.copies(sighting.id);
        let candidates = copies.filter(|(_, entry)| !self.folders.is_mirror(entry.history.home));
        let (place, mut entry) =
            candidates.max_by_key(likelihood).map(|(place, entry)| (place, entry.clone()))?;
        if place.folder == Index::DEPARTED {
            self.index.remove(place);
        }
        entry.history.marks.remove(Marks::UNEXPLAINED);
        Some((place, entry))
    }
}
