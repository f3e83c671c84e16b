//! Brings the timers into line with the snooze folders, and wakes what is due.
//!
//! It goes by what lies in the folders, not by the drags that were seen, so no message there is
//! ever without a timer.

use std::collections::BTreeMap;

use super::timers::{Sleeper, Timer};
use crate::account::{Account, Effect, Permissions};
use crate::actions::{Act, Cause, Record, State};
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Place, Todo};
use crate::policy::{self, Obstacle, Timetable, Waking};
use crate::store::Result;
use crate::time::{MINUTE, Timestamp};

/// A message that cannot be fetched is woken all the same after this long.
const FETCH_PATIENCE: i64 = 10 * MINUTE;
/// A waking that was given up is begun anew this long after it was.
const RETRY: i64 = 10 * MINUTE;

/// While the grounds are the same and nothing is due, a review has nothing to do.
pub(super) struct Reviewed {
    grounds: Grounds,
    at: Timestamp,
    next: Option<Timestamp>,
}

#[derive(PartialEq)]
struct Grounds {
    is_on: bool,
    may_wake: bool,
    /// INBOX's revision, while mail waits for its other copy to leave there.
    inbox: Option<u64>,
    /// Each one's name and revision, and whether it is indexed in full.
    folders: BTreeMap<FolderId, (String, u64, bool)>,
}

impl Account {
    /// Without `permissions`, timers are started and ended but nothing is woken.
    pub fn review_snoozes(
        &mut self,
        config: &AccountConfig,
        permissions: Option<&Permissions>,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let permissions = permissions.filter(|it| it.can_move);
        let mut grounds = self.snooze_grounds(config, permissions.is_some());
        // A clock that has gone back was wrong, and so may be the timers that were started by it.
        let stands = |it: &Reviewed| {
            it.grounds == grounds && it.at <= now && it.next.is_none_or(|at| at > now)
        };
        if self.snoozes.reviewed.as_ref().is_some_and(stands) {
            return Ok(Vec::new());
        }
        let timetables: BTreeMap<_, _> =
            grounds.folders.iter().map(|(&id, it)| (id, Timetable::of(&it.0, config))).collect();
        let sleepers = self.sleepers(&timetables);
        let mut effects = self.end_timers(&sleepers, &grounds)?;
        let letters = || self.letters.newest_first(&self.store).collect();
        self.snoozes.timers.catch_up(letters, self.mailbox.first_start())?;
        let mut next = None;
        grounds.inbox = None;
        for (sleeper @ (folder, _), uid) in sleepers {
            let place = Place { folder, uid };
            let arrived = self.mailbox.index().get(place).map_or(0, |it| it.arrived.into());
            let time = self.mailbox.time_for(arrived, now);
            let mut timer = self.timer_of(sleeper, place, &timetables[&folder], time);
            if let Some(permissions) = permissions {
                let (effect, again) =
                    self.wake_if_due(place, &mut timer, grounds.is_on, permissions, now)?;
                if timer.has_reminded {
                    grounds.inbox = Some(self.mailbox.index().revision_of(FolderId::INBOX));
                }
                effects.extend(effect);
                next = next.into_iter().chain(again).min();
            }
            self.snoozes.timers.set(sleeper, timer);
        }
        self.snoozes.reviewed = Some(Reviewed { grounds, at: now, next });
        Ok(effects)
    }

    /// When the timers are to be reviewed again, if nothing else happens.
    pub fn next_waking(&self) -> Option<Timestamp> {
        self.snoozes.reviewed.as_ref().and_then(|it| it.next)
    }

    fn snooze_grounds(&mut self, config: &AccountConfig, may_wake: bool) -> Grounds {
        self.snoozes.is_refused &= config.snooze.enabled;
        let (folders, index) = (self.mailbox.folders(), self.mailbox.index());
        let served =
            self.snoozes.switch.follow(config.snooze.enabled, folders).into_iter().map(|id| {
                let cursor = folders.cursor(id);
                let is_indexed = !cursor.is_unopened() && !cursor.is_backfilling();
                (id, (folders.name(id).to_owned(), index.revision_of(id), is_indexed))
            });
        let inbox = self.snoozes.reviewed.as_ref().and_then(|it| it.grounds.inbox);
        let inbox = inbox.map(|_| index.revision_of(FolderId::INBOX));
        Grounds { folders: served.collect(), is_on: config.snooze.enabled, may_wake, inbox }
    }

    /// Each with its UID. Of several copies in one folder, the latest comes back first.
    fn sleepers(&self, timetables: &BTreeMap<FolderId, Timetable>) -> BTreeMap<Sleeper, u32> {
        let mut sleepers = BTreeMap::new();
        for (id, folder) in self.folders().iter().filter(|(id, _)| timetables.contains_key(id)) {
            for (Place { uid, .. }, entry) in self.mailbox.index().folder(id) {
                let is_snoozed = self.snoozes.timers.get((id, entry.id)).is_some()
                    || timetables[&id].applies_to(folder, uid, entry);
                if is_snoozed && !entry.flags.contains(Flags::DELETED) {
                    sleepers.insert((id, entry.id), uid);
                }
            }
        }
        sleepers
    }

    /// Ends those whose message has left its folder, or has been dragged there afresh.
    fn end_timers(
        &mut self,
        sleepers: &BTreeMap<Sleeper, u32>,
        grounds: &Grounds,
    ) -> Result<Vec<Effect>> {
        let is_over = |(sleeper @ (folder, _), timer): &(Sleeper, &Timer)| match sleepers
            .get(sleeper)
        {
            _ if timer.attempt.is_some_and(|(id, _)| self.actions.intent(id).is_some()) => false,
            Some(&uid) => {
                uid > timer.uid && timer.validity == self.folders().cursor(*folder).validity()
            }
            None => grounds.folders.get(folder).is_none_or(|&(.., is_indexed)| is_indexed),
        };
        let over: Vec<_> = self.snoozes.timers.iter().filter(is_over).map(|(it, _)| it).collect();
        let mut effects = Vec::new();
        for sleeper in over {
            if let Some(id) = self.snoozes.timers.remove(sleeper).and_then(|it| it.record()) {
                let state = State::Dropped(Obstacle::Cancelled);
                effects.extend(self.actions.end_snooze(&self.store, id, state)?);
            }
        }
        Ok(effects.into_iter().map(Effect::Journalled).collect())
    }

    /// The message's timer, new or brought up to date. It is not stored yet.
    fn timer_of(
        &mut self,
        sleeper: Sleeper,
        place: Place,
        timetable: &Timetable,
        now: Timestamp,
    ) -> Timer {
        let known = self.snoozes.timers.get(sleeper);
        // A start that lies in the future was taken from a wrong clock.
        let since = known.map_or(now, |it| it.since.min(now));
        let timer = Timer {
            since,
            due: timetable.due(since),
            validity: self.folders().cursor(place.folder).validity(),
            uid: place.uid,
            first_letter: known.map_or(self.letters.next_number(), |it| it.first_letter),
            details: known.and_then(|it| it.details.clone()),
            attempt: known.filter(|it| it.uid == place.uid).and_then(|it| it.attempt),
            has_reminded: known.is_some_and(|it| it.has_reminded),
        };
        if timer.details.is_none() {
            self.mailbox.annotate(place, |entry| {
                entry.todo.get_or_insert_with(|| Todo::Snooze.into());
            });
        }
        timer
    }

    /// Also returns when to ask again.
    fn wake_if_due(
        &mut self,
        place: Place,
        timer: &mut Timer,
        is_on: bool,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<(Option<Effect>, Option<Timestamp>)> {
        let Some(&Entry { id, flags, .. }) = self.mailbox.index().get(place) else {
            return Ok((None, None));
        };
        // Two copies that reached INBOX together would pass for one move that was made twice.
        if self.mailbox.present_copies(id).any(|(_, copy)| copy.history.bound_for.is_some()) {
            return Ok((None, Some(now + MINUTE)));
        }
        let listening = timer.details.as_ref().map(|it| it.listening);
        let Some(why) = policy::waking(is_on, timer.due, listening, now) else {
            return Ok((None, timer.due.map(|due| due.at)));
        };
        let sent = policy::sent_folder(self.folders()).filter(|_| why == Waking::Answered);
        // It was copied there and not moved, so a move back would make two.
        let home = sent.unwrap_or(FolderId::INBOX);
        let mut copies = self.mailbox.index().copies(id);
        let twin = copies.find(|(at, it)| at.folder == home && !it.flags.contains(Flags::DELETED));
        drop(copies);
        let (place, flags) = twin.map_or((place, flags), |(place, twin)| (place, twin.flags));
        let has_twin = twin.is_some();
        if has_twin && timer.has_reminded {
            return Ok((None, None));
        }
        let not_before = match (timer.attempt, listening) {
            _ if timer.has_reminded => now,
            (Some((_, at)), _) if at <= now => at + RETRY,
            (None, None) => timer.since + FETCH_PATIENCE,
            _ => now,
        };
        if not_before > now {
            return Ok((None, Some(not_before)));
        }
        let mut record = Record {
            folder_id: (!has_twin).then_some(home),
            mark: permissions
                .mark
                .clone()
                .filter(|_| sent.is_none() && !flags.contains(Flags::MARK)),
            ..Record::new(
                if sent.is_some() { Act::PutAway } else { Act::Woken },
                Cause::Waking(why),
                id,
                now,
            )
        };
        if let Some(snoozed) = timer.record() {
            self.actions.end_snooze(&self.store, snoozed, State::Done)?;
            if let Some(snoozed) = self.record(snoozed)? {
                record = record.about_the_same(&snoozed);
            }
        }
        timer.has_reminded = has_twin;
        if has_twin && sent.is_some() {
            return Ok((None, None));
        }
        let intent = self.intend(place, record)?.id;
        timer.attempt = Some((intent, now));
        Ok((Some(Effect::Intended(intent)), None))
    }
}
