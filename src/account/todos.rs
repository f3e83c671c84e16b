//! Carries out an entry's `Todo`, once its message has been fetched.

use super::event::Applied;
use super::{Account, Event, Note};
use crate::actions::{Act, Cause, Record, State};
use crate::flags::Flags;
use crate::learn::Assessment;
use crate::learn::math::sigmoid;
use crate::lesson::{FolderId, Lesson, Strength};
use crate::mailbox::{Entry, History, Place, Todo};
use crate::message::Message;
use crate::policy::{self, Decision, Destinations, Reason};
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
}

/// What a step has done that others have to act on.
pub enum Effect {
    /// The intent of this number is to be sent once it is committed.
    Intended(u32),
    /// The record has reached its outcome.
    Journalled(Record),
    /// New mail was judged important. It stays in the folder, or is being filed there.
    Important { note: Note, folder: String },
}

impl Account {
    /// The entry may have changed since the message was fetched, so its `Todo` is read anew.
    pub fn carry_out(
        &mut self,
        place: Place,
        message: Message,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let entry = self.mailbox.index().get(place).filter(|entry| entry.id == message.id);
        let Some((&Entry { id, flags, history, .. }, todo)) =
            entry.zip(entry.and_then(Entry::todo))
        else {
            return Ok(Vec::new());
        };
        if matches!(todo, Todo::AwaitMove { .. }) {
            return Ok(Vec::new());
        }
        self.mailbox.annotate(place, |entry| entry.todo = None);
        if self.is_digest(&message) {
            return Ok(Vec::new());
        }
        self.learn_attention(now);
        let teachable = |mut lesson: Lesson| {
            lesson.filing.take_if(|filing| !policy::is_taught(self.folders(), filing.folder));
            lesson
        };
        let (taught, effect) = match todo {
            Todo::Judge => return self.judge(place, message, flags, permissions, now),
            Todo::Sent => {
                self.learning.learn(Event::Sent(message), now);
                return Ok(Vec::new());
            }
            Todo::FirstLook(lesson) if history.taught == Lesson::default() => {
                let lesson = teachable(lesson);
                self.first_look(place, message, flags, lesson, now);
                (lesson, None)
            }
            Todo::Teach(lesson) => {
                let lesson = teachable(lesson);
                (lesson, self.teach(message, history, lesson, now)?)
            }
            // Another copy of it has been looked at already.
            Todo::FirstLook(_) | Todo::AwaitMove { .. } => return Ok(Vec::new()),
        };
        self.mailbox.annotate_copies(id, |copy| copy.history.taught = taught);
        Ok(effect.into_iter().collect())
    }

    fn judge(
        &mut self,
        place: Place,
        message: Message,
        flags: Flags,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let folders = self.mailbox.folders();
        let destinations = Destinations {
            junk: policy::destination(folders, Role::Junk),
            later: policy::destination(folders, Role::Later),
            accepts_filing: &|folder| policy::accepts_filing(folders, folder),
            can_move: permissions.can_move,
        };
        let attention = policy::attention_shown(flags);
        let event = Event::Received { message, lesson: Lesson::default(), attention };
        let judged = self.learning.learn_and(event, now, |models, event, applied| {
            let (message, assessment) = assessed(event, applied)?;
            let decision = policy::decide(&assessment, flags, &destinations);
            Some((
                Note::new(message, &assessment, decision.reason.clone(), models, folders),
                decision,
            ))
        });
        let Some((note, decision)) = judged else { return Ok(Vec::new()) };
        tracing::debug!("judged INBOX message {}: {:?}", place.uid, note.reason);
        let mut effects = Vec::new();
        if decision.mark_important {
            let folder = folders.name(decision.destination.unwrap_or(place.folder)).to_owned();
            effects.push(Effect::Important { note: note.clone(), folder });
        }
        let mark = permissions.mark.clone();
        let mark = mark.filter(|_| decision.mark_important && !flags.contains(Flags::MARK));
        if decision.destination.is_some() || mark.is_some() {
            let state = if permissions.dry_run { State::DryRun } else { State::Pending };
            let record = Record { mark, state, ..record_of(&note, &decision, now) };
            let record = self.intend(place, record)?;
            effects.push(match permissions.dry_run {
                true => Effect::Journalled(record),
                false => Effect::Intended(record.id),
            });
        }
        self.notes.add(note);
        Ok(effects)
    }

    fn first_look(
        &mut self,
        place: Place,
        message: Message,
        flags: Flags,
        lesson: Lesson,
        now: Timestamp,
    ) {
        // `top` lists unread mail, so that which waits in INBOX gets a note too.
        let waiting =
            place.folder == FolderId::INBOX && !flags.intersects(Flags::SEEN | Flags::JUNK);
        let at = message.arrived.min(now);
        if !self.meta.primed {
            self.learning.request_checkpoint(true);
        }
        let event = Event::Received { message, lesson, attention: policy::attention_shown(flags) };
        let note = self.learning.learn_and(event, at, |models, event, applied| {
            let (message, assessment) = assessed(event, applied).filter(|_| waiting)?;
            let folders = self.mailbox.folders();
            Some(Note::new(message, &assessment, Reason::BeforeFirstStart, models, folders))
        });
        note.into_iter().for_each(|note| self.notes.add(note));
    }

    /// Only what the owner said on purpose is journalled.
    fn teach(
        &mut self,
        message: Message,
        history: History,
        after: Lesson,
        now: Timestamp,
    ) -> Result<Option<Effect>> {
        let before = history.taught;
        let (id, from, subject) = (message.id, message.from.email.clone(), message.subject.clone());
        let changes = self.learning.learn(Event::Taught { message, before, after }, now).changes;
        let filing = after
            .filing
            .filter(|it| it.strength == Strength::Strong && before.filing != after.filing);
        let verdict = after
            .verdict
            .filter(|it| it.strength == Strength::Strong && before.verdict != after.verdict);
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
            ..Record::new(Act::Lesson, cause, id, now).about(&from, &subject)
        };
        Ok(Some(Effect::Journalled(self.actions.note_lesson(
            &self.store,
            record,
            history.action,
        )?)))
    }
}

fn assessed(event: &Event, applied: Applied) -> Option<(&Message, Assessment)> {
    let Event::Received { message, .. } = event else { return None };
    Some((message, applied.assessment?))
}

fn record_of(note: &Note, decision: &Decision, now: Timestamp) -> Record {
    let judged = Cause::Judged(decision.reason.clone());
    let (kind, cause, confidence) = match decision.reason {
        _ if decision.destination.is_none() => {
            (Act::Marked, Cause::Important(note.priority_evidence.clone()), None)
        }
        Reason::Spam => (Act::Junked, judged, Some(sigmoid(note.spam as f32).into())),
        Reason::Unimportant => (Act::Deferred, judged, None),
        _ => (Act::Filed, note.clause.clone().map_or(judged, Cause::Clause), Some(note.confidence)),
    };
    let record = Record::new(kind, cause, note.message, now).about(&note.from, &note.subject);
    Record { folder_id: decision.destination, confidence, ..record }
}
