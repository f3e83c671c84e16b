//! Follows the mail that is screened or muted, and heeds what the owner says by taking it out.

use super::Review;
use crate::account::{Effect, Event, learning};
use crate::actions::{Act, Appointment, Aside, Cause, Matter, Record, Slot, State};
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Marks, Todo};
use crate::message::Identity;
use crate::people::{Admission, Mutes};
use crate::policy::{self, Obstacle, Whereabouts};
use crate::role::Role;
use crate::store::Result;

impl Review<'_> {
    /// Returns whether the rest of its thread has yet to be looked for.
    pub(super) fn review_aside(&mut self, id: Identity) -> Result<bool> {
        if !self.grounds.permissions.acts {
            return Ok(false);
        }
        let Some(mut aside) = self.actions.schedule().aside(id).cloned() else {
            self.enrol(id);
            return Ok(false);
        };
        let whereabouts = policy::whereabouts(self.mailbox, id, aside.folder, aside.has_arrived);
        match (&whereabouts, &mut aside.matter) {
            (Whereabouts::Unknown, _) => return Ok(false),
            (Whereabouts::Over, _) if !self.grounds.is_indexed => return Ok(false),
            (Whereabouts::There(_), Matter::Sender(_))
                if self.grounds.screen != Some(aside.folder) =>
            {
                self.send_along(id, &aside, FolderId::INBOX, Cause::ScreenOff)?;
            }
            (Whereabouts::There(_), matter) => {
                let is_new = if let Matter::Thread(_, is_gathered) = matter {
                    !std::mem::replace(is_gathered, true)
                } else {
                    false
                };
                self.actions.schedule_mut().set(
                    (id, Slot::Aside),
                    Appointment::Aside(Aside { has_arrived: true, ..aside }),
                    None,
                );
                return Ok(is_new);
            }
            (&Whereabouts::TakenTo(folder), &mut Matter::Sender(key)) => {
                let folder = if policy::accepts_filing(self.mailbox.folders(), folder) {
                    folder
                } else {
                    FolderId::INBOX
                };
                self.admit(id, &aside, key, Admission::Admitted, Some(folder))?;
            }
            (Whereabouts::Junked, &mut Matter::Sender(key)) => {
                let junk = policy::destination(self.mailbox.folders(), Role::Junk);
                self.admit(id, &aside, key, Admission::Refused, junk)?;
            }
            (Whereabouts::TakenTo(_), Matter::Thread(keys, _)) => {
                if self.learning.models().people().mutes.thread_of(keys).is_some() {
                    self.learning.learn(Event::Muted(keys.clone(), false), self.now);
                    self.note_order(&aside, Cause::Muting(false))?;
                }
            }
            (Whereabouts::Junked | Whereabouts::Over, _) => {}
        }
        self.actions.schedule_mut().remove((id, Slot::Aside));
        self.actions.end_waiting(self.store, aside.record, State::Dropped(Obstacle::Cancelled))?;
        // It may have been taken from the one folder to the other.
        self.enrol(id);
        Ok(false)
    }

    fn enrol(&mut self, id: Identity) {
        let folders = [self.grounds.screen, self.grounds.mute];
        let waiting = self.mailbox.present_copies(id).find(|(place, it)| {
            folders.contains(&Some(place.folder))
                && it.todo.is_none()
                && it.history.bound_for.is_none()
                && !it.flags.contains(Flags::DELETED)
                && !it.teaches_spam()
        });
        if let Some((place, _)) = waiting {
            self.mailbox.annotate(place, |entry| entry.set_todo(Todo::Enrol));
        }
    }

    /// The sender's other waiting mail goes `to` the folder.
    fn admit(
        &mut self,
        id: Identity,
        aside: &Aside,
        key: u64,
        admission: Admission,
        to: Option<FolderId>,
    ) -> Result<()> {
        self.learning.learn(Event::Admission(vec![key], admission), self.now);
        self.note_order(aside, Cause::Admission(key, admission))?;
        let fellows = self
            .actions
            .schedule()
            .asides()
            .filter(|(other, it)| *other != id && it.matter == aside.matter);
        for (other, aside) in Vec::from_iter(fellows.map(|(other, it)| (other, it.clone()))) {
            self.actions.schedule_mut().remove((other, Slot::Aside));
            to.map(|to| self.send_along(other, &aside, to, Cause::Admission(key, admission)))
                .transpose()?;
        }
        Ok(())
    }

    /// What the owner has flagged or put there is theirs.
    fn send_along(
        &mut self,
        id: Identity,
        aside: &Aside,
        to: FolderId,
        cause: Cause,
    ) -> Result<()> {
        let waiting = self.mailbox.present_copies(id).find(|(place, it)| {
            place.folder == aside.folder
                && it.history.marks.contains(Marks::AUTO_PLACED)
                && !it.owners_flags().contains(Flags::FLAGGED)
        });
        let Some(((place, _), earlier)) =
            waiting.zip(self.actions.record(self.store, aside.record)?)
        else {
            return Ok(());
        };
        let record = Record {
            folder_id: Some(to),
            ..Record::new(Act::Followed, cause, id, self.now).about_the_same(&earlier)
        };
        let intent = self.actions.intend(self.store, self.mailbox, place, record)?;
        self.effects.push(Effect::Intended(intent.id));
        Ok(())
    }

    fn note_order(&mut self, aside: &Aside, cause: Cause) -> Result<()> {
        let Some(earlier) = self.actions.record(self.store, aside.record)? else { return Ok(()) };
        let record = Record {
            state: State::Done,
            ..Record::new(Act::Ordered, cause, earlier.message, self.now).about_the_same(&earlier)
        };
        self.effects.push(Effect::Journalled(self.actions.note(self.store, record)?));
        Ok(())
    }

    /// Has the mail of muted threads that lies in INBOX fetched. It is known from the examples and the letters.
    pub(super) fn gather_muted(&mut self) -> Result<()> {
        let mut known = Vec::new();
        for example in learning::examples(self.store) {
            known.push(example.map(|(it, _)| (it.id, Mutes::keys_of(&it)))?);
        }
        for letter in self.diary.letters(self.store) {
            known.push(letter?.1.thread());
        }
        let in_inbox = |id| {
            self.mailbox.present_copies(id).map(|it| it.0).find(|it| it.folder == FolderId::INBOX)
        };
        let mut known =
            Vec::from_iter(known.into_iter().filter_map(|(id, keys)| Some((in_inbox(id)?, keys))));
        // A message that names only its parent is found by way of that.
        loop {
            let mutes = &self.learning.models().people().mutes;
            let found =
                Vec::from_iter(known.extract_if(.., |(_, keys)| mutes.thread_of(keys).is_some()));
            if found.is_empty() {
                return Ok(());
            }
            for (place, keys) in found {
                self.learning.learn(Event::Muted(keys, true), self.now);
                self.mailbox.annotate(place, |entry| {
                    entry.todo.get_or_insert_with(|| Todo::Follow.into());
                });
            }
        }
    }
}
