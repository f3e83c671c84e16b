//! Starts and ends the timers of snoozed mail, and wakes what is due.

use std::collections::BTreeMap;

use super::{MOST_AT_ONCE, Review};
use crate::account::Effect;
use crate::actions::{Act, Appointment, Cause, Record, Slot, State, Timer};
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Place, Todo};
use crate::message::Identity;
use crate::policy::{self, Obstacle, Waking};
use crate::store::Result;
use crate::time::{MINUTE, Timestamp};

/// A message that cannot be fetched is woken all the same after this long.
const FETCH_PATIENCE: i64 = 10 * MINUTE;
/// A waking that was given up is begun anew this long after it was.
const RETRY: i64 = 10 * MINUTE;

impl Review<'_> {
    pub(super) fn review_snoozes(&mut self, id: Identity) -> Result<()> {
        let copies = self.snoozed_copies(id);
        self.end_timers(id, &copies)?;
        for (folder, uid) in copies {
            let place = Place { folder, uid };
            let mut timer = self.timer_of(id, place)?;
            let next = match self.grounds.permissions.wakes {
                true => self.wake_if_due(id, place, &mut timer)?,
                false => None,
            };
            self.actions.schedule_mut().set(
                (id, Slot::Snoozed(folder)),
                Appointment::Waking(timer),
                next,
            );
        }
        Ok(())
    }

    /// Their UIDs, by folder. Of several in one folder, the latest comes back first.
    fn snoozed_copies(&self, id: Identity) -> BTreeMap<FolderId, u32> {
        let copies = self.mailbox.index().copies(id).filter(|(place, entry)| {
            let served =
                self.timetables.get(&place.folder).zip(self.mailbox.folders().get(place.folder));
            !entry.flags.contains(Flags::DELETED)
                && served.is_some_and(|(timetable, folder)| {
                    self.actions.schedule().timer(id, place.folder).is_some()
                        || timetable.applies_to(folder, place.uid, entry)
                })
        });
        let mut uids = BTreeMap::new();
        for (Place { folder, uid }, _) in copies {
            uids.entry(folder).and_modify(|it: &mut u32| *it = uid.max(*it)).or_insert(uid);
        }
        uids
    }

    /// Ends those whose message has left its folder, or has been dragged there afresh.
    fn end_timers(&mut self, id: Identity, copies: &BTreeMap<FolderId, u32>) -> Result<()> {
        let is_over = |(folder, timer): &(FolderId, &Timer)| match copies.get(folder) {
            _ if timer.attempt.is_some_and(|(intent, _)| self.actions.intent(intent).is_some()) => {
                false
            }
            Some(&uid) => {
                uid > timer.uid
                    && timer.validity == self.mailbox.folders().cursor(*folder).validity()
            }
            None => self.grounds.folders.get(folder).is_none_or(|&(_, is_indexed)| is_indexed),
        };
        let over = self.actions.schedule().timers_of(id).filter(is_over);
        for (folder, record) in Vec::from_iter(over.map(|(folder, it)| (folder, it.record()))) {
            self.actions.schedule_mut().remove((id, Slot::Snoozed(folder)));
            if let Some(record) = record {
                let ended = self.actions.end_waiting(
                    self.store,
                    record,
                    State::Dropped(Obstacle::Cancelled),
                )?;
                self.effects.extend(ended.map(Effect::Journalled));
            }
        }
        Ok(())
    }

    /// The message's timer, new or brought up to date. It is not stored yet.
    fn timer_of(&mut self, id: Identity, place: Place) -> Result<Timer> {
        let (known, time) = (self.actions.schedule().timer(id, place.folder), self.time_for(id));
        // A start that lies in the future was taken from a wrong clock.
        let since = known.map_or(time, |it| it.since.min(time));
        let mut timer = Timer {
            since,
            due: self.timetables[&place.folder].due(since),
            validity: self.mailbox.folders().cursor(place.folder).validity(),
            uid: place.uid,
            first_letter: known.map_or(self.diary.next_letter(), |it| it.first_letter),
            details: known.and_then(|it| it.details.clone()),
            attempt: known.filter(|it| it.uid == place.uid).and_then(|it| it.attempt),
            has_reminded: known.is_some_and(|it| it.has_reminded),
        };
        match timer.details.as_mut().map(|it| std::mem::replace(&mut it.is_caught_up, true)) {
            None => self.mailbox.annotate(place, |entry| {
                entry.todo.get_or_insert_with(|| Todo::Snooze.into());
            }),
            Some(false) => {
                if self.letters.is_none() {
                    self.letters = Some(self.diary.letters(self.store).collect::<Result<_>>()?);
                }
                self.letters
                    .iter()
                    .flatten()
                    .any(|(number, it)| timer.heed(*number, it, self.mailbox.first_start()));
            }
            Some(true) => {}
        }
        Ok(timer)
    }

    /// Returns when to look again.
    fn wake_if_due(
        &mut self,
        id: Identity,
        place: Place,
        timer: &mut Timer,
    ) -> Result<Option<Timestamp>> {
        let now = self.now;
        // Two copies that reached INBOX together would pass for one move that was made twice.
        if self.mailbox.present_copies(id).any(|(_, copy)| copy.history.bound_for.is_some()) {
            return Ok(Some(now + MINUTE));
        }
        let listening = timer.details.as_ref().map(|it| &it.listening);
        let Some(why) =
            policy::waking(self.grounds.config.snooze.enabled, timer.due, listening, now)
        else {
            return Ok(timer.due.map(|due| due.at));
        };
        let sent = policy::sent_folder(self.mailbox.folders()).filter(|_| why == Waking::Answered);
        let home = sent.unwrap_or(FolderId::INBOX);
        // It was copied there and not moved, so a move back would make two.
        let live =
            self.mailbox.index().copies(id).filter(|(_, it)| !it.flags.contains(Flags::DELETED));
        let twin = live.map(|(place, _)| place).find(|it| it.folder == home);
        let not_before = match (timer.attempt, listening) {
            _ if timer.has_reminded && twin.is_some() => return Ok(None),
            _ if timer.has_reminded => now,
            (Some((_, at)), _) if at <= now => at + RETRY,
            (None, None) => timer.since + FETCH_PATIENCE,
            _ => now,
        };
        if not_before > now || self.effects.len() >= MOST_AT_ONCE {
            return Ok(Some(not_before));
        }
        timer.has_reminded = twin.is_some();
        let mut record = Record::new(
            if sent.is_some() { Act::PutAway } else { Act::Woken },
            Cause::Waking(why),
            id,
            now,
        );
        if let Some(snoozed) = timer.record() {
            self.actions.end_waiting(self.store, snoozed, State::Done)?;
            if let Some(snoozed) = self.actions.record(self.store, snoozed)? {
                record = record.about_the_same(&snoozed);
            }
        }
        if twin.is_some() && sent.is_some() {
            return Ok(None);
        }
        let place = twin.unwrap_or(place);
        let is_marked =
            self.mailbox.index().get(place).is_some_and(|it| it.flags.contains(Flags::MARK));
        record.folder_id = twin.is_none().then_some(home);
        record.mark =
            self.grounds.permissions.mark.clone().filter(|_| sent.is_none() && !is_marked);
        let intent = self.actions.intend(self.store, self.mailbox, place, record)?.id;
        timer.attempt = Some((intent, now));
        self.effects.push(Effect::Intended(intent));
        Ok(Some(now + RETRY))
    }
}
