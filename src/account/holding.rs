//! Held mail: from the decision to hold it until it is filed, or becomes the owner's.

use super::{Account, Effect, Event, Note, Permissions};
use crate::actions::{Act, Cause, Record, State, Wait};
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Marks, Place, Todo};
use crate::message::Message;
use crate::policy::{self, Obstacle, Progress};
use crate::store::Result;
use crate::time::Timestamp;

/// Beyond this, the oldest held mail is left in INBOX for good.
const MAX_WAITS: usize = 5000;

impl Account {
    pub(super) fn hold(
        &mut self,
        place: Place,
        note: &Note,
        folder: FolderId,
        question: Option<u64>,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<Effect> {
        let state = match permissions {
            Permissions { dry_run: true, .. } => State::DryRun,
            Permissions { files_held: false, .. } => State::Dropped(Obstacle::NeverFiled),
            _ => State::Waiting,
        };
        let record = Record::new(Act::Held, Cause::Judged(note.reason.clone()), note.message, now);
        let record = Record {
            state,
            confidence: Some(note.confidence),
            ..record.about(&note.from, &note.name, &note.subject)
        };
        let record = self.note(folder, record)?;
        if record.state == State::Waiting {
            self.actions
                .set_wait(record.id, Wait { message: note.message, read_at: None, question });
        }
        self.mailbox.annotate(place, |entry| entry.history.marks.insert(Marks::HELD));
        Ok(Effect::Journalled(record))
    }

    /// Follows what the owner has done with held mail, and has that which is due fetched for its
    /// release. Also returns when the next is due.
    pub fn review_waits(
        &mut self,
        config: &AccountConfig,
        now: Timestamp,
    ) -> Result<(Vec<Effect>, Option<Timestamp>)> {
        let marks_by_flag = Flags::named(&config.priority.mark, "") == Flags::FLAGGED;
        let (mut effects, mut next) = (Vec::new(), None);
        let waits: Vec<_> = self.actions.waits().iter().rev().collect();
        for (newer, (id, mut wait)) in waits.into_iter().enumerate() {
            let progress = match config.file_after_reading.0 {
                None => Progress::Over(Obstacle::NeverFiled),
                Some(_) if newer >= MAX_WAITS => Progress::Over(Obstacle::NeverRead),
                Some(_) => policy::progress(&self.mailbox, wait.message, marks_by_flag),
            };
            match progress {
                Progress::Over(obstacle) => {
                    effects.extend(self.conclude(id, State::Dropped(obstacle), now)?);
                    continue;
                }
                Progress::Unknown => continue,
                Progress::Unread => wait.read_at = None,
                Progress::Read { place, answered } => {
                    let arrived = self.mailbox.index().get(place).map_or(0, |it| it.arrived.into());
                    let time = self.mailbox.time_for(arrived, now);
                    wait.read_at = Some(wait.read_at.map_or(time, |at| at.min(time)));
                    wait.question.take_if(|_| answered);
                    match config.file_after_reading.0.and_then(|delay| wait.due(delay)) {
                        Some(due) if due <= now => self.mailbox.annotate(place, |entry| {
                            entry.todo.get_or_insert_with(|| Todo::Release.into());
                        }),
                        due => next = next.into_iter().chain(due).min(),
                    }
                }
            }
            self.actions.set_wait(id, wait);
        }
        Ok((effects, next))
    }

    /// The owner has written `sent`, which may answer a held question.
    pub(super) fn note_answer(&mut self, sent: &Message) {
        let is_answered = |(_, wait): &(u32, Wait)| {
            !sent.signals.bulk && wait.question.is_some_and(|key| sent.ancestors.contains(&key))
        };
        for (id, wait) in self.actions.waits().iter().filter(is_answered).collect::<Vec<_>>() {
            self.actions.set_wait(id, Wait { question: None, ..wait });
        }
    }

    /// The owner may have corrected or pinned something meanwhile, so its folder is asked for anew.
    pub(super) fn release(
        &mut self,
        place: Place,
        message: Message,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let held = self.actions.waits().iter().find(|(_, wait)| wait.message == message.id);
        // A wait that is over in another way is ended by the next review.
        let is_read =
            matches!(policy::progress(&self.mailbox, message.id, false), Progress::Read { .. });
        let Some((id, _)) = held.filter(|_| is_read) else { return Ok(Vec::new()) };
        let (models, folders) = (self.models(), self.folders());
        let estimate = models.filer().estimate(models.people(), &message, now);
        let folder =
            policy::folder_for(&estimate, &|folder| policy::accepts_filing(folders, folder));
        let Some(folder) = folder.ok().filter(|_| permissions.can_move) else {
            return self
                .conclude(id, State::Dropped(Obstacle::NoLongerSure), now)
                .map(Vec::from_iter);
        };
        self.conclude(id, State::Done, now)?;
        let record = Record::new(Act::Filed, Cause::Read(id), message.id, now);
        let record = Record {
            folder_id: Some(folder),
            confidence: Some(estimate.confidence),
            ..record.about_message(&message)
        };
        self.learning.learn(Event::Released(message, folder), now);
        Ok(vec![self.propose(place, record, permissions)?])
    }
}
