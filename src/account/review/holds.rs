//! Follows what the owner has done with held mail, and has it fetched for its release when that is due.

use super::Review;
use crate::account::Effect;
use crate::actions::{Appointment, Slot, State};
use crate::mailbox::Todo;
use crate::message::Identity;
use crate::policy::{self, Obstacle, Progress};
use crate::store::Result;

impl Review<'_> {
    pub(super) fn review_hold(&mut self, id: Identity) -> Result<()> {
        let wait = self.actions.schedule().wait(id).filter(|_| self.grounds.permissions.acts);
        let Some(mut wait) = wait else { return Ok(()) };
        let Some(delay) = self.grounds.config.file_after_reading.0 else {
            return self.end_hold(id, Obstacle::NeverFiled);
        };
        let mut next = None;
        match policy::progress(self.mailbox, id) {
            Progress::Over(obstacle) => return self.end_hold(id, obstacle),
            Progress::Unknown => return Ok(()),
            Progress::Unread => wait.read_at = None,
            Progress::Read { place, answered } => {
                let time = self.time_for(id);
                wait.read_at = Some(wait.read_at.map_or(time, |at| at.min(time)));
                wait.is_answered |= answered;
                next = wait.due(delay);
                if next.take_if(|due| *due <= self.now).is_some() {
                    self.mailbox.annotate(place, |entry| {
                        entry.todo.get_or_insert_with(|| Todo::Release.into());
                    });
                }
            }
        }
        self.actions.schedule_mut().set((id, Slot::Held), Appointment::Release(wait), next);
        Ok(())
    }

    fn end_hold(&mut self, id: Identity, obstacle: Obstacle) -> Result<()> {
        let record = self.actions.end_wait(self.store, id, State::Dropped(obstacle))?;
        self.effects.extend(record.map(Effect::Journalled));
        Ok(())
    }
}
