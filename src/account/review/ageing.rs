//! Finds the mail that is old enough for Archive, a few hundred at a time so that new mail never waits for it.

use std::collections::BTreeSet;

use super::{MOST_AT_ONCE, Review};
use crate::account::Effect;
use crate::actions::{Act, Cause, Record, Schedule, State};
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Mailbox, Place, Todo};
use crate::message::Identity;
use crate::policy::{self, Letter};
use crate::store::Result;
use crate::time::{DAY, Timestamp};

/// The mail that may age. Held mail and open questions do not.
pub struct Candidates<'a> {
    mailbox: &'a Mailbox,
    schedule: &'a Schedule,
    questions: BTreeSet<Identity>,
}

impl<'a> Candidates<'a> {
    pub fn new(
        mailbox: &'a Mailbox,
        schedule: &'a Schedule,
        letters: &[Letter],
        now: Timestamp,
    ) -> Self {
        let questions =
            policy::open_questions(letters, mailbox, now).into_iter().map(|(it, _)| it.message);
        Self { mailbox, schedule, questions: questions.collect() }
    }

    /// The folder's mail that is to go and is not yet on its way, each with its time.
    pub fn of(&self, folder: FolderId, age: i64) -> impl Iterator<Item = (Place, Timestamp)> {
        let is_free = |(_, it): &(Place, &Entry)| {
            it.todo.is_none()
                && it.history.bound_for.is_none()
                && self.schedule.wait(it.id).is_none()
                && !self.questions.contains(&it.id)
        };
        let free = self.mailbox.index().folder(folder).filter(is_free);
        free.filter_map(move |(place, it)| {
            Some((place, policy::archive_time(self.mailbox, place, it, age)?))
        })
    }
}

impl Review<'_> {
    fn is_ageing(&self) -> bool {
        let grounds = self.grounds;
        !grounds.ages.is_empty()
            && grounds.archive.is_some()
            && grounds.is_indexed
            && grounds.permissions.acts
            && grounds.permissions.can_move
    }

    /// The message has changed, and may have become due sooner than anything else.
    pub(super) fn review_age(&mut self, id: Identity) {
        if !self.is_ageing() {
            return;
        }
        let due = |(place, entry): (Place, &Entry)| {
            let age = self
                .grounds
                .ages
                .get(&place.folder)
                .filter(|_| entry.todo.is_none() && entry.history.bound_for.is_none())?;
            policy::archive_time(self.mailbox, place, entry, *age)
        };
        if let Some(at) = self.mailbox.present_copies(id).filter_map(due).min() {
            self.actions.schedule_mut().age_by(at);
        }
    }

    pub(super) fn age(&mut self) -> Result<()> {
        if !self.is_ageing() {
            return Ok(());
        }
        let letters =
            self.diary.letters(self.store).map(|it| Ok(it?.1)).collect::<Result<Vec<_>>>()?;
        let (candidates, now) =
            (Candidates::new(self.mailbox, self.actions.schedule(), &letters, self.now), self.now);
        let is_new = |(id, age): &(&FolderId, &i64)| {
            self.mailbox.folders().get(**id).is_some_and(|it| it.aged_after != Some(**age))
        };
        let count =
            |(&id, &age)| (id, age, candidates.of(id, age).filter(|it| it.1 <= now).count() as u32);
        let beginning = Vec::from_iter(self.grounds.ages.iter().filter(is_new).map(count));
        let in_hand =
            self.mailbox.index().todos().filter(|(_, it)| it.todo() == Some(Todo::Age)).count();
        // A question ceases to be open without any change to its message.
        let mut next = now + DAY;
        let all = self.grounds.ages.iter().flat_map(|(&id, &age)| candidates.of(id, age));
        let due = all.filter(|&(_, at)| {
            next = if at > now { next.min(at) } else { next };
            at <= now
        });
        for (place, _) in Vec::from_iter(due.take(MOST_AT_ONCE.saturating_sub(in_hand))) {
            self.mailbox.annotate(place, |entry| entry.set_todo(Todo::Age));
        }
        self.actions.schedule_mut().age_by(next);
        for (id, age, messages) in beginning {
            self.mailbox.set_aged_after(id, Some(age));
            let cause =
                Cause::AgeingBegins { from: self.mailbox.folders().name(id).to_owned(), messages };
            let record = Record {
                state: State::Done,
                ..Record::new(Act::Ordered, cause, Identity::default(), now)
            };
            self.effects.push(Effect::Journalled(self.actions.note(self.store, record)?));
        }
        Ok(())
    }
}
