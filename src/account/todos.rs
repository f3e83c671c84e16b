//! Carries out an entry's `Todo`, once its message has been fetched.

use super::event::Applied;
use super::{Account, Event, Note, Woken};
use crate::actions::{Act, Cause, Record, State};
use crate::flags::Flags;
use crate::learn::math::sigmoid;
use crate::learn::{Assessment, Models};
use crate::lesson::{FolderId, Lesson};
use crate::mailbox::{Entry, Marks, Place, Todo};
use crate::message::Message;
use crate::policy::{self, Destinations, Letter, Mailing, Reason};
use crate::role::Role;
use crate::store::Result;
use crate::time::Timestamp;

/// What may be done on this server, in this run.
#[derive(Default)]
pub struct Permissions {
    pub can_move: bool,
    /// The importance mark, if INBOX keeps it.
    pub mark: Option<String>,
    pub dry_run: bool,
    /// Held mail is filed once it is read.
    pub files_held: bool,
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
struct Traces {
    letter: Option<Letter>,
    mailing: Option<Mailing>,
}

impl Traces {
    fn of(message: &Message, assessment: &Assessment, flags: Flags, models: &Models) -> Self {
        let is_spam = assessment.spam.suspect && !assessment.spam.blocked;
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
        if self.is_digest(&message) {
            return Ok(Vec::new());
        }
        if let Todo::PutBack(lesson) = todo
            && self.learning.strike(id, lesson, history.taught)
        {
            self.mailbox.annotate_copies(id, |copy| copy.history.taught = lesson);
            return self.note_put_back(place, &message, now).map(Vec::from_iter);
        }
        self.learning.refresh(&self.store, self.mailbox.folders())?;
        self.learn_attention(now);
        self.models().people().excuse(&mut message, todo.lesson().unwrap_or_default());
        let teachable = |mut lesson: Lesson| {
            lesson.filing.take_if(|filing| !policy::is_taught(self.folders(), filing.folder));
            lesson
        };
        let (taught, effect) = match todo {
            Todo::Judge => return self.judge(place, message, flags, permissions, now),
            Todo::Release => return self.release(place, message, permissions, now),
            Todo::Sent => {
                self.note_answer(&message);
                self.note_letter(Letter::sent(&message, self.models().people().owner()));
                self.learning.learn(Event::Sent(message), now);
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
                    (teachable(lesson), self.note_put_back(place, &message, now)?);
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
            | Todo::AwaitMove { .. }
            | Todo::Dragged(_)
            | Todo::Sample(_) => {
                return Ok(Vec::new());
            }
        };
        self.mailbox.annotate_copies(id, |copy| copy.history.taught = taught);
        Ok(effect.into_iter().collect())
    }

    fn judge(
        &mut self,
        place: Place,
        mut message: Message,
        flags: Flags,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        message.signals.new_sender = self.models().people().is_new_sender(&message, false);
        let folders = self.mailbox.folders();
        let destinations = Destinations {
            junk: policy::destination(folders, Role::Junk),
            later: policy::destination(folders, Role::Later),
            accepts_filing: &|folder| policy::accepts_filing(folders, folder),
            can_move: permissions.can_move,
        };
        let attention = policy::attention_shown(flags);
        let event =
            Event::Received { message, lesson: Lesson::default(), attention, by_filter: false };
        let judged = self.learning.learn_and(event, now, |models, event, applied| {
            let (message, assessment) = assessed(event, applied)?;
            let decision = policy::decide(&assessment, flags, &destinations);
            let note = Note::new(message, &assessment, decision.reason.clone(), models, folders);
            // A question without a Message-ID can be answered only by its flag.
            let question =
                assessment.needs.question.then(|| message.thread_key().unwrap_or_default());
            let traces = Traces::of(message, &assessment, flags, models);
            Some((note, decision, question, assessment.priority.important, traces))
        });
        let Some((note, decision, question, ranks_high, traces)) = judged else {
            return Ok(Vec::new());
        };
        tracing::debug!("judged INBOX message {}: {:?}", place.uid, note.reason);
        let mut effects = Vec::new();
        let moves_to = decision.destination.filter(|_| decision.hold().is_none());
        if decision.mark_important {
            let folder = folders.name(moves_to.unwrap_or(place.folder)).to_owned();
            effects.push(Effect::Important { note: note.clone(), folder });
        }
        let mark = permissions.mark.clone();
        let mark = mark.filter(|_| decision.mark_important && !flags.contains(Flags::MARK));
        if moves_to.is_some() || mark.is_some() {
            let record = Record { mark, ..record_of(&note, moves_to, ranks_high, now) };
            effects.push(self.propose(place, record, permissions)?);
        }
        if let Some(folder) = decision.destination.filter(|_| moves_to.is_none()) {
            effects.push(self.hold(place, &note, folder, question, permissions, now)?);
        }
        self.notes.add(note);
        self.keep_traces(traces);
        Ok(effects)
    }

    /// Intends an automatic action, unless this is a dry run.
    pub(super) fn propose(
        &mut self,
        place: Place,
        record: Record,
        permissions: &Permissions,
    ) -> Result<Effect> {
        Ok(match permissions.dry_run {
            true => {
                Effect::Journalled(self.intend(place, Record { state: State::DryRun, ..record })?)
            }
            false => Effect::Intended(self.intend(place, record)?.id),
        })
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
            let note = waiting.then(|| {
                Note::new(message, &assessment, Reason::BeforeFirstStart, models, folders)
            });
            Some((note, Traces::of(message, &assessment, flags, models)))
        });
        let Some((note, traces)) = looked else { return };
        note.into_iter().for_each(|note| self.notes.add(note));
        if !lesson.is_spam() {
            self.keep_traces(traces);
        }
    }

    fn keep_traces(&mut self, Traces { letter, mailing }: Traces) {
        self.note_letter(letter);
        mailing.into_iter().for_each(|it| self.mailings.add(it));
    }
}

fn assessed(event: &Event, applied: Applied) -> Option<(&Message, Assessment)> {
    let Event::Received { message, .. } = event else { return None };
    Some((message, applied.assessment?))
}

fn record_of(note: &Note, folder_id: Option<FolderId>, ranks_high: bool, now: Timestamp) -> Record {
    let judged = Cause::Judged(note.reason.clone());
    let (kind, cause, confidence) =
        match (&note.reason, note.kind.filter(|it| it.is_alert() && !ranks_high)) {
            (_, Some(kind)) if folder_id.is_none() => (Act::Marked, Cause::Alert(kind), None),
            _ if folder_id.is_none() => {
                (Act::Marked, Cause::Important(note.priority_evidence.clone()), None)
            }
            (Reason::Spam, _) => (Act::Junked, judged, Some(sigmoid(note.spam as f32).into())),
            (Reason::Blocked, _) => (Act::Junked, judged, None),
            (Reason::Unimportant, _) => (Act::Deferred, judged, None),
            _ => (
                Act::Filed,
                note.clause.clone().map_or(judged, Cause::Clause),
                Some(note.confidence),
            ),
        };
    let record =
        Record::new(kind, cause, note.message, now).about(&note.from, &note.name, &note.subject);
    Record { folder_id, confidence, ..record }
}
