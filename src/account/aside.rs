//! Screening, muting and ageing: the steps that need the message itself.

use super::review::Candidates;
use super::{Account, Effect, Event, Permissions};
use crate::actions::{Act, Appointment, Aside, Cause, Matter, Record, Slot, State};
use crate::config::AccountConfig;
use crate::learn::Needs;
use crate::lesson::{Attention, FolderId};
use crate::mailbox::{Marks, Place};
use crate::message::Message;
use crate::people::{Admission, Mutes, Screen};
use crate::policy::{self, Occasion, Reason, Receives};
use crate::role::Role;
use crate::store::Result;
use crate::time::Timestamp;

/// Senders in one event, which keeps it near the size of the store's other values.
const KEYS_PER_EVENT: usize = 400;

impl Account {
    /// From now on the message's leaving the folder is heeded. That it lies there unread teaches nothing.
    pub(super) fn set_aside(&mut self, record: &Record, matter: Matter, has_arrived: bool) {
        if let Matter::Thread(keys, _) = &matter {
            self.learning.learn(Event::Muted(keys.clone(), true), record.at);
        }
        self.attended.push((record.message, Attention::BulkRead));
        let aside = Aside {
            folder: record.folder_id.unwrap_or_default(),
            record: record.id,
            has_arrived,
            matter,
        };
        self.actions.schedule_mut().set(
            (record.message, Slot::Aside),
            Appointment::Aside(aside),
            None,
        );
    }

    /// The message has been found in the folder for screening or muting.
    pub(super) fn enrol(
        &mut self,
        place: Place,
        message: &Message,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let (matter, cause, state) = match self.folders().role(place.folder) {
            Role::Mute => (
                Matter::Thread(Mutes::keys_of(message), false),
                Cause::Muting(true),
                State::Waiting,
            ),
            _ => (Matter::Sender(Screen::key_of(message)), Cause::Unadmitted, State::Done),
        };
        let dragged_from =
            self.mailbox.index().get(place).and_then(|it| Some(it.drag.as_ref()?.from));
        let origin = dragged_from
            .filter(|&it| policy::may_move_to(self.folders(), it, Receives::Undo))
            .unwrap_or(FolderId::INBOX);
        let record = Record {
            state,
            origin,
            ..Record::new(Act::Ordered, cause, message.id, now).about_message(message)
        };
        let record = self.note(place.folder, record)?;
        self.set_aside(&record, matter, true);
        Ok(vec![Effect::Journalled(record)])
    }

    /// The message lay in INBOX when its thread was muted.
    pub(super) fn follow(
        &mut self,
        place: Place,
        message: &Message,
        config: &AccountConfig,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let route = self
            .handling(place, now)
            .map(|it| self.router(config).route_again(message, Occasion::Later(it), now));
        let Some(route) = route.filter(|it| it.reason == Reason::Muted) else {
            return Ok(Vec::new());
        };
        self.actions.end_wait(&self.store, message.id, State::Done)?;
        let record = Record::new(Act::Followed, Cause::Judged(Reason::Muted), message.id, now)
            .about_message(message);
        let record = self.intend(place, Record { folder_id: route.goes_now(), ..record })?;
        self.set_aside(&record, Matter::Thread(Mutes::keys_of(message), true), false);
        Ok(vec![Effect::Intended(record.id)])
    }

    /// Only its text shows whether it still waits for action.
    pub(super) fn age(
        &mut self,
        place: Place,
        message: &Message,
        (config, permissions): (&AccountConfig, &Permissions),
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        self.actions.schedule_mut().age_by(now);
        let asks = Needs::asks_for_action(message) && !self.is_digest(message);
        self.mailbox.annotate(place, |entry| entry.history.marks.set(Marks::ASKS, asks));
        let is_due = |&age: &i64| {
            self.mailbox
                .index()
                .get(place)
                .and_then(|it| policy::archive_time(&self.mailbox, place, it, age))
                .is_some_and(|at| at <= now)
        };
        let age = config
            .archive_after(self.folders().name(place.folder))
            .filter(is_due)
            .filter(|_| permissions.can_move);
        let Some(age) = age else { return Ok(Vec::new()) };
        let record =
            Record::new(Act::Aged, Cause::Age(age), message.id, now).about_message(message);
        Ok(Vec::from_iter(self.archive(place, record)?.map(Effect::Intended)))
    }

    /// Intends the move, if there is an Archive.
    pub fn archive(&mut self, place: Place, record: Record) -> Result<Option<u32>> {
        let archive = policy::destination(self.folders(), Role::Archive);
        archive
            .map(|id| Ok(self.intend(place, Record { folder_id: Some(id), ..record })?.id))
            .transpose()
    }

    /// How many of the folder's messages `archive_after` would take now, at most.
    pub fn count_aged(&self, folder: FolderId, age: i64, now: Timestamp) -> Result<usize> {
        let letters = self.letters().collect::<Result<Vec<_>>>()?;
        Ok(Candidates::new(&self.mailbox, self.schedule(), &letters, now)
            .of(folder, age)
            .filter(|it| it.1 <= now)
            .count())
    }

    pub fn needs_census(&self) -> bool {
        self.meta.primed
            && !self.models().people().screen.is_ready
            && policy::destination(self.folders(), Role::Screen).is_some()
    }

    /// These senders are in the mailbox. With `is_last`, screening begins.
    pub fn count_in(&mut self, keys: impl IntoIterator<Item = u64>, is_last: bool, now: Timestamp) {
        let screen = &self.models().people().screen;
        let new =
            Vec::from_iter(keys.into_iter().filter(|&key| screen.of(key) == Admission::Unknown));
        let events = new
            .chunks(KEYS_PER_EVENT)
            .map(|keys| Event::Admission(keys.to_vec(), Admission::Admitted));
        events
            .chain(is_last.then_some(Event::ScreenReady(true)))
            .for_each(|it| drop(self.learning.learn(it, now)));
    }

    /// Takes back the record's admission or refusal, and returns the record of that.
    pub fn undo_admission(&mut self, record: &Record, key: u64, now: Timestamp) -> Result<Record> {
        self.learning.learn(Event::Admission(vec![key], Admission::Unknown), now);
        self.note_undone(record, now)
    }
}
