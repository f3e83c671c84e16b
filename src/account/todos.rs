//! Carries out an entry's `Todo`, once its message has been fetched.

use super::event::Applied;
use super::{Account, Event, Note};
use crate::actions::{Act, Appointment, Cause, Details, Record, Slot, State, Timer, Wait};
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::learn::{Assessment, Models};
use crate::lesson::{FolderId, Lesson};
use crate::mailbox::{Entry, Marks, Place, Todo};
use crate::message::Message;
use crate::policy::{self, Letter, Listening, Mailing, Reason, Receives, Route};
use crate::role::Role;
use crate::store::Result;
use crate::time::Timestamp;

/// What may be done on this server, in this run.
#[derive(Clone, Default, PartialEq)]
pub struct Permissions {
    pub can_move: bool,
    /// The importance mark, if INBOX keeps it.
    pub mark: Option<String>,
    /// Mail is moved and marked unasked. Otherwise that is only logged.
    pub acts: bool,
    /// Snoozed mail is brought back, as it is even after the owner has switched off.
    pub wakes: bool,
}

/// Snoozed mail that is back in INBOX.
pub struct Woken {
    pub record: Record,
    pub message_id: Option<String>,
    pub arrived: Timestamp,
}

/// What a step has done that others have to act on.
pub enum Effect {
    /// The intent of this number is to be sent once it is committed.
    Intended(u32),
    /// The record has reached its outcome.
    Journalled(Record),
    /// New mail was judged important. It stays in the folder, or is being filed there.
    Important { note: Note, folder: String },
    /// In place of `Journalled`.
    Woken(Woken),
}

/// What is remembered of received mail for reminders and for `senders`.
pub(super) struct Traces {
    letter: Option<Letter>,
    mailing: Option<Mailing>,
}

impl Traces {
    pub fn of(message: &Message, assessment: &Assessment, flags: Flags, models: &Models) -> Self {
        let is_spam = assessment.spam.suspect;
        Self {
            letter: Letter::received(message, assessment, flags, models.people().owner()),
            mailing: Mailing::of(message).filter(|_| !is_spam),
        }
    }
}

impl Account {
    /// The entry may have changed since the message was fetched, so its `Todo` is read anew.
    pub fn carry_out(
        &mut self,
        place: Place,
        mut message: Message,
        config: &AccountConfig,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let entry = self.mailbox.index().get(place).filter(|entry| entry.id == message.id);
        let Some((&Entry { id, flags, history, .. }, todo)) =
            entry.zip(entry.and_then(Entry::todo))
        else {
            return Ok(Vec::new());
        };
        if matches!(todo, Todo::AwaitMove { .. } | Todo::Dragged(_) | Todo::Sample(_)) {
            return Ok(Vec::new());
        }
        self.mailbox.annotate(place, |entry| entry.todo = None);
        if todo == Todo::Snooze {
            return self.note_snoozed(place, &message, now).map(Vec::from_iter);
        }
        if todo == Todo::Age {
            return self.age(place, &message, (config, permissions), now);
        }
        if todo == Todo::Enrol {
            self.models().prepare(&mut message, Lesson::default());
            return self.enrol(place, &message, now);
        }
        if self.is_digest(&message) {
            self.mailbox.annotate(place, |entry| entry.history.marks.insert(Marks::DIGEST));
            return Ok(Vec::new());
        }
        if let Todo::PutBack(lesson) = todo
            && self.learning.strike(id, lesson, history.taught)
        {
            self.mailbox.annotate_copies(id, |copy| copy.history.taught = lesson);
            return self.note_put_back(place, &message, history, now).map(Vec::from_iter);
        }
        self.learning.refresh(&self.store, self.mailbox.folders())?;
        self.learn_attention(now);
        self.models().prepare(&mut message, todo.lesson().unwrap_or_default());
        // Some clients save a reply beside the original.
        if matches!(todo, Todo::Judge | Todo::FirstLook(_))
            && self.models().people().is_owners_own(&message)
        {
            self.note_sent(message.clone(), now);
        }
        let is_foreign = policy::is_placed_by_a_program(&message);
        let teachable = |mut lesson: Lesson| {
            lesson
                .filing
                .take_if(|filing| is_foreign || !policy::is_taught(self.folders(), filing.folder));
            lesson
        };
        let (taught, effect) = match todo {
            Todo::Judge => return self.judge(place, message, flags, (config, permissions), now),
            Todo::Release => return self.release(place, message, (config, permissions), now),
            Todo::Follow => return self.follow(place, &message, config, now),
            Todo::Sent => {
                self.note_sent(message, now);
                return Ok(Vec::new());
            }
            Todo::FirstLook(lesson) if history.taught == Lesson::default() => {
                let lesson = teachable(lesson);
                self.first_look(place, message, flags, history.marks, lesson, now);
                (lesson, None)
            }
            Todo::Teach(lesson) => {
                let lesson = teachable(lesson);
                (lesson, self.teach(message, flags, history, lesson, now)?)
            }
            Todo::PutBack(lesson) => {
                let (lesson, effect) =
                    (teachable(lesson), self.note_put_back(place, &message, history, now)?);
                let event = Event::Taught {
                    message,
                    before: history.taught,
                    after: lesson,
                    dragged_unread: false,
                };
                self.learning.learn(event, now);
                (lesson, effect)
            }
            // Another copy of it has been looked at already.
            Todo::FirstLook(_)
            | Todo::Snooze
            | Todo::Enrol
            | Todo::Age
            | Todo::AwaitMove { .. }
            | Todo::Dragged(_)
            | Todo::Sample(_) => {
                return Ok(Vec::new());
            }
        };
        self.mailbox.annotate_copies(id, |copy| copy.history.taught = taught);
        Ok(effect.into_iter().collect())
    }

    fn first_look(
        &mut self,
        place: Place,
        message: Message,
        flags: Flags,
        marks: Marks,
        lesson: Lesson,
        now: Timestamp,
    ) {
        // `top` lists unread mail, so that which waits in INBOX gets a note too.
        let waiting =
            place.folder == FolderId::INBOX && !flags.intersects(Flags::SEEN | Flags::JUNK);
        // The digest lists mail in Junk that looks good.
        let is_in_junk = self.meta.primed && self.folders().role(place.folder) == Role::Junk;
        let reason = if is_in_junk { Reason::FoundInJunk } else { Reason::BeforeFirstStart };
        let at = message.arrived.min(now);
        if !self.meta.primed {
            self.learning.request_checkpoint(true, now);
        }
        let event = Event::Received {
            message,
            lesson,
            attention: policy::attention_shown(flags),
            by_filter: marks.contains(Marks::FILTERED),
        };
        let looked = self.learning.learn_and(event, at, |models, event, applied| {
            let (message, assessment) = assessed(event, applied)?;
            let folders = self.mailbox.folders();
            let note = (waiting || is_in_junk)
                .then(|| Note::new(message, &assessment, &Route::stay(reason), models, folders));
            Some((note, Traces::of(message, &assessment, flags, models)))
        });
        let Some((note, traces)) = looked else { return };
        note.into_iter().for_each(|note| self.diary.add_note(note));
        if !lesson.is_spam() {
            self.keep_traces(traces);
        }
    }

    pub(super) fn keep_traces(&mut self, Traces { letter, mailing }: Traces) {
        self.note_letter(letter);
        mailing.into_iter().for_each(|it| self.diary.add_mailing(it));
    }

    fn note_sent(&mut self, message: Message, now: Timestamp) {
        self.note_answer(&message);
        self.note_letter(Letter::sent(&message, self.models().people().owner()));
        self.learning.learn(Event::Sent(message), now);
    }

    /// A reply may end a snooze.
    fn note_letter(&mut self, letter: Option<Letter>) {
        let Some(letter) = letter else { return };
        let (number, first_start) = (self.diary.next_letter(), self.mailbox.first_start());
        let ended = self
            .schedule()
            .timers()
            .filter(|(.., it)| it.is_ended_by(number, &letter, first_start));
        for (id, folder, mut timer) in
            Vec::from_iter(ended.map(|(id, folder, it)| (id, folder, it.clone())))
        {
            timer.heed(number, &letter, first_start);
            self.actions.schedule_mut().set(
                (id, Slot::Snoozed(folder)),
                Appointment::Waking(timer),
                Some(0),
            );
        }
        self.diary.add_letter(letter);
    }

    /// The owner has written `sent`, which may answer a held question.
    fn note_answer(&mut self, sent: &Message) {
        let references = sent.references(true);
        let is_answered = |(_, wait): &(_, Wait)| {
            !sent.signals.generated
                && wait.thread_key.iter().chain(&wait.topic).any(|key| references.contains(key))
        };
        for (id, wait) in Vec::from_iter(self.schedule().waits().filter(is_answered)) {
            let answered = Appointment::Release(Wait { is_answered: true, ..wait });
            self.actions.schedule_mut().set((id, Slot::Held), answered, Some(0));
        }
    }

    /// Journals the snooze of a message whose timer is running.
    fn note_snoozed(
        &mut self,
        place: Place,
        message: &Message,
        now: Timestamp,
    ) -> Result<Option<Effect>> {
        let timer =
            self.schedule().timer(message.id, place.folder).filter(|it| it.details.is_none());
        let Some(timer) = timer.cloned() else { return Ok(None) };
        let (folders, served) = (self.folders(), self.snooze_folders.served());
        let listening = Listening::of(message, self.models().people().owner());
        let dragged_from = (self.mailbox.index().get(place))
            .and_then(|entry| Some(entry.drag.as_ref()?.from))
            .filter(|from| {
                !served.contains(from) && policy::may_move_to(folders, *from, Receives::Undo)
            });
        let sent = policy::sent_folder(folders).filter(|_| listening.is_reminder);
        let cause = Cause::Snoozed { until: timer.due, is_reminder: listening.is_reminder };
        let record = Record {
            state: State::Waiting,
            origin: dragged_from.or(sent).unwrap_or(FolderId::INBOX),
            ..Record::new(Act::Snoozed, cause, message.id, now).about_message(message)
        };
        let record = self.note(place.folder, record)?;
        let details = Details {
            record: record.id,
            message_id: message.message_id.clone(),
            listening,
            is_caught_up: false,
        };
        let waking = Appointment::Waking(Timer { details: Some(details), ..timer });
        self.actions.schedule_mut().set((message.id, Slot::Snoozed(place.folder)), waking, None);
        Ok(Some(Effect::Journalled(record)))
    }
}

pub(super) fn assessed(event: &Event, applied: Applied) -> Option<(&Message, Assessment)> {
    let Event::Received { message, .. } = event else { return None };
    Some((message, applied.assessment?))
}
