//! The owner's moves, on their way to the learners and into the journal.

use super::{Account, Effect, Event};
use crate::actions::{Act, Cause, Record, State};
use crate::flags::Flags;
use crate::lesson::{FolderId, Lesson, Strength};
use crate::mailbox::{History, Place};
use crate::message::{Identity, Message};
use crate::policy::{self, Settlement, TidyUp};
use crate::role::Role;
use crate::store::Result;
use crate::time::Timestamp;

impl Account {
    /// Says what the moves that have been seen are to teach. Returns when to ask again, if ever.
    pub fn settle_moves(
        &mut self,
        now: Timestamp,
        hurry: bool,
    ) -> Result<(Vec<Effect>, Option<Timestamp>)> {
        let (amendments, next_copy) = policy::settle_copies(&self.mailbox, now, hurry);
        self.mailbox.amend(amendments);
        let settled = policy::settle_drags(&self.mailbox, now, hurry);
        let next = next_copy.into_iter().chain(settled.next).min();
        Ok((self.settle(settled, now)?, next))
    }

    pub fn weigh_sample(
        &mut self,
        sample: &[(Place, &Message)],
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let models = self.learning.models();
        let settled = policy::weigh_sample(&self.mailbox, sample, |it| {
            models.spam().seems_good(models.people(), it, sample.len())
        });
        self.settle(settled.unwrap_or_default(), now)
    }

    fn settle(&mut self, settled: Settlement, now: Timestamp) -> Result<Vec<Effect>> {
        self.mailbox.amend(settled.amendments);
        settled.tidy_ups.into_iter().map(|it| self.note_tidy_up(it, now)).collect()
    }

    /// Only what the owner said on purpose is journalled.
    pub(super) fn teach(
        &mut self,
        message: Message,
        flags: Flags,
        history: History,
        after: Lesson,
        now: Timestamp,
    ) -> Result<Option<Effect>> {
        let before = history.taught;
        let filing = after
            .filing
            .filter(|it| it.strength == Strength::Strong && before.filing != after.filing);
        let verdict = after
            .verdict
            .filter(|it| it.strength == Strength::Strong && before.verdict != after.verdict);
        let (id, from, subject) = (message.id, message.from.clone(), message.subject.clone());
        let dragged_unread = filing.is_some() && !flags.contains(Flags::SEEN);
        let changes = self
            .learning
            .learn(Event::Taught { message, before, after, dragged_unread }, now)
            .changes;
        if filing.is_none() && verdict.is_none() {
            return Ok(None);
        }
        let spam = verdict.map(|verdict| verdict.spam);
        let junk = policy::destination(self.folders(), Role::Junk).filter(|_| spam == Some(true));
        let folder_id = filing.map(|filing| filing.folder).or(junk);
        let cause = Cause::Taught { filed: filing.is_some(), spam, changes };
        let record = Record {
            folder_id,
            folder: folder_id.map(|id| self.folders().name(id).to_owned()),
            ..Record::new(Act::Lesson, cause, id, now).about(&from.email, &from.name, &subject)
        };
        let record = self.actions.note_lesson(&self.store, record, history.action)?;
        Ok(Some(Effect::Journalled(record)))
    }

    /// A lesson that is withdrawn as part of a tidy-up has that record to speak for it.
    pub(super) fn note_put_back(
        &mut self,
        place: Place,
        message: &Message,
        history: History,
        now: Timestamp,
    ) -> Result<Option<Effect>> {
        if self.mailbox.index().get(place).is_some_and(|entry| entry.drag.is_some()) {
            return Ok(None);
        }
        self.actions.reinstate(&self.store, history.action, place.folder)?;
        if let Some(drag) = history.taught.filing.filter(|it| it.strength == Strength::Strong) {
            self.actions.take_back_drag(drag.folder, now);
        }
        let record =
            Record::new(Act::Lesson, Cause::PutBack, message.id, now).about_message(message);
        self.note(place.folder, Record { state: State::Done, ..record })
            .map(|it| Some(Effect::Journalled(it)))
    }

    fn note_tidy_up(
        &mut self,
        TidyUp { from, to, messages }: TidyUp,
        now: Timestamp,
    ) -> Result<Effect> {
        let cause =
            Cause::TidyUp { from: self.folders().name(from).to_owned(), messages: messages as u32 };
        let record = Record {
            origin: from,
            state: State::Done,
            ..Record::new(Act::Tidied, cause, Identity::default(), now)
        };
        self.note(to, record).map(Effect::Journalled)
    }

    /// Journals a record about `folder` that asks nothing of the server.
    pub(super) fn note(&mut self, folder: FolderId, record: Record) -> Result<Record> {
        self.actions.note_about(&self.store, self.mailbox.folders(), folder, record)
    }
}
