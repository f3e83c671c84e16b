//! Snoozed mail: from the owner's drag until it is back.

mod review;
mod switch;
mod timers;

use review::Reviewed;
pub use switch::Switch;
pub use timers::Timer;
use timers::{Details, Timers};

use super::{Account, Effect};
use crate::actions::{Act, Cause, Record, State};
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::Place;
use crate::message::Message;
use crate::policy::{self, Letter, Listening, Receives, Shortcoming};
use crate::role::Role;
use crate::store::{Batch, Key, Result, Space, Store};
use crate::time::Timestamp;

pub(super) const SWITCH: Key = (2, 0);

pub(super) struct Snoozes {
    switch: Switch,
    stored_switch: Switch,
    /// The server would not create the folders. It is asked again at the next start or switch.
    is_refused: bool,
    timers: Timers,
    /// Nothing if the timers have to be gone through again.
    reviewed: Option<Reviewed>,
}

impl Snoozes {
    pub fn load(store: &Store) -> Result<Self> {
        let switch: Switch = store.get(Space::Meta, SWITCH)?.unwrap_or_default();
        let timers = Timers::load(store)?;
        Ok(Self {
            stored_switch: switch.clone(),
            switch,
            is_refused: false,
            timers,
            reviewed: None,
        })
    }

    pub fn save(&mut self, batch: &mut Batch) -> Result<()> {
        if self.stored_switch != self.switch {
            batch.put(Space::Meta, SWITCH, &self.switch)?;
            self.stored_switch = self.switch.clone();
        }
        self.timers.save(batch)
    }
}

/// Snoozed mail that is back in INBOX.
pub struct Woken {
    pub record: Record,
    pub message_id: Option<String>,
    pub arrived: Timestamp,
}

impl Account {
    pub fn needs_snooze_folders(&self, config: &AccountConfig) -> bool {
        config.snooze.enabled && !self.snoozes.switch.is_furnished() && !self.snoozes.is_refused
    }

    pub fn note_snooze_folders_asked_for(&mut self, refused: bool) {
        match refused {
            true => self.snoozes.is_refused = true,
            false => self.snoozes.switch.note_furnished(),
        }
    }

    /// In no order.
    pub fn snoozed(&self) -> impl ExactSizeIterator<Item = &Timer> {
        self.snoozes.timers.iter().map(|(_, timer)| timer)
    }

    pub(super) fn snooze_shortcomings(&self, config: &AccountConfig) -> Vec<Shortcoming> {
        let (switch, is_on) = (&self.snoozes.switch, config.snooze.enabled);
        let of_folder = self.folders().iter().filter_map(|(id, folder)| {
            let mut mail = self
                .mailbox
                .index()
                .folder(id)
                .filter(|(_, it)| !it.flags.contains(Flags::DELETED));
            let is_stranded = mail.any(|(_, it)| self.snoozes.timers.get((id, it.id)).is_none());
            policy::snooze_shortcoming(folder, config, is_stranded, switch.serves(id))
        });
        let mut found: Vec<_> = of_folder.collect();
        let has_folder = self.folders().iter().any(|(_, folder)| folder.role == Role::Snooze);
        found.extend(
            (is_on && !self.needs_snooze_folders(config) && !has_folder)
                .then_some(Shortcoming::NoSnoozeFolder),
        );
        found
    }

    /// Journals the snooze of a message whose timer is running.
    pub(super) fn note_snoozed(
        &mut self,
        place: Place,
        message: &Message,
        now: Timestamp,
    ) -> Result<Option<Effect>> {
        let sleeper = (place.folder, message.id);
        let timer = self.snoozes.timers.get(sleeper).filter(|it| it.details.is_none());
        let Some(timer) = timer.cloned() else { return Ok(None) };
        let (folders, is_served) = (self.folders(), |id| self.snoozes.switch.serves(id));
        let listening = Listening::of(message, self.models().people().owner());
        let dragged_from = (self.mailbox.index().get(place))
            .and_then(|entry| Some(entry.drag.as_ref()?.from))
            .filter(|&from| !is_served(from) && policy::may_move_to(folders, from, Receives::Undo));
        let sent = policy::sent_folder(folders).filter(|_| listening.is_reminder);
        let cause = Cause::Snoozed { until: timer.due, is_reminder: listening.is_reminder };
        let record = Record {
            state: State::Waiting,
            origin: dragged_from.or(sent).unwrap_or(FolderId::INBOX),
            ..Record::new(Act::Snoozed, cause, message.id, now).about_message(message)
        };
        let record = self.note(place.folder, record)?;
        let message_id = message.message_id.clone();
        let details = Details { record: record.id, message_id, listening, is_caught_up: false };
        self.snoozes.timers.set(sleeper, Timer { details: Some(details), ..timer });
        self.snoozes.reviewed = None;
        Ok(Some(Effect::Journalled(record)))
    }

    pub(super) fn note_letter(&mut self, letter: Option<Letter>) {
        let Some(letter) = letter else { return };
        let number = self.letters.next_number();
        if self.snoozes.timers.heed(number, &letter, self.mailbox.first_start()) {
            self.snoozes.reviewed = None;
        }
        self.letters.add(letter);
    }

    /// What follows from the end of an intent to wake a message.
    pub(super) fn conclude_waking(&mut self, record: Record) -> Effect {
        self.snoozes.reviewed = None;
        if (record.kind, &record.state) != (Act::Woken, &State::Done) {
            return Effect::Journalled(record);
        }
        let timer = self.snoozes.timers.get((record.origin, record.message));
        let message_id = timer.and_then(|it| it.details.as_ref()?.message_id.clone());
        let entry = self.mailbox.index().copies(record.message).next();
        let arrived = entry.map_or(record.at, |(_, entry)| entry.arrived.into());
        Effect::Woken(Woken { record, message_id, arrived })
    }
}
