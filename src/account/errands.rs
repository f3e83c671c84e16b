//! Runs an entry's errand, once its message has been fetched.

use super::event::Effect;
use super::{Event, Important, Kind, Ledger, Note, Record, State};
use crate::decide::{Decision, Destinations, Reason, decide};
use crate::digest::is_digest;
use crate::folder_role::Role;
use crate::learn::filing::RuleChange;
use crate::learn::math::sigmoid;
use crate::learn::{Assessment, FolderId, Lesson, Models, Strength};
use crate::message::Message;
use crate::observe::{Errand, Flags, Folders, Place};
use crate::store::Result;
use crate::text::printable;
use crate::time::Timestamp;

/// What may be done on this server, in this run.
pub struct Permissions {
    pub can_move: bool,
    /// The importance mark, if INBOX keeps it.
    pub mark: Option<String>,
    pub dry_run: bool,
}

impl Ledger {
    /// The entry may have changed since the message was fetched, so its errand is read anew.
    pub fn run_errand(
        &mut self,
        place: Place,
        message: Message,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<()> {
        let Some(entry) = self.observer.index.get(place).filter(|entry| entry.id == message.id)
        else {
            return Ok(());
        };
        let (flags, history) = (entry.flags, entry.history);
        let Some(errand) =
            entry.errand().filter(|errand| !matches!(errand, Errand::AwaitMove { .. }))
        else {
            return Ok(());
        };
        self.observer.index.update(place, |entry| entry.errand = None);
        if is_digest(&message, self.meta.salt) {
            return Ok(());
        }
        self.learn_attention(now);
        let id = message.id;
        let teachable = |lesson: Lesson| Lesson {
            filing: lesson.filing.filter(|filing| self.observer.folders.is_taught(filing.folder)),
            ..lesson
        };
        let taught = match errand {
            Errand::Judge => return self.judge(place, message, flags, permissions, now),
            Errand::AwaitMove { .. } => return Ok(()),
            Errand::Sent => {
                self.memory.learn(Event::Sent(message), now);
                return Ok(());
            }
            // Another copy of it has been looked at already.
            Errand::FirstLook(_) if history.taught != Lesson::default() => return Ok(()),
            Errand::FirstLook(lesson) => {
                let lesson = teachable(lesson);
                self.first_look(place, message, flags, lesson, now);
                lesson
            }
            Errand::Teach(lesson) => {
                let lesson = teachable(lesson);
                self.teach(message, history.taught, lesson, history.action, now)?;
                lesson
            }
        };
        self.observer.index.update_copies(id, |copy| copy.history.taught = taught);
        Ok(())
    }

    fn judge(
        &mut self,
        place: Place,
        message: Message,
        flags: Flags,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<()> {
        let mut record = describe(Kind::Marked, &message, now);
        let folders = &self.observer.folders;
        let event =
            Event::Received { message, lesson: Lesson::default(), attention: flags.attention() };
        let (effect, note) = self
            .memory
            .learn_and(event, now, |models, event, effect| note_of(folders, models, event, effect));
        let (Some(assessment), Some(mut note)) = (effect.assessment, note) else { return Ok(()) };
        let destinations = Destinations {
            junk: folders.destination(Role::Junk),
            later: folders.destination(Role::Later),
            accepts_filing: &|folder| folders.accepts_filing(folder),
        };
        // It may have been rescued from Junk before mailroost ever saw it there.
        let touched = flags.intersects(Flags::TOUCHED)
            || (assessment.spam.confident && flags.contains(Flags::NOT_JUNK));
        let Decision { destination, reason, mark_important } =
            decide(&assessment, touched, &destinations);
        let blocked = destination.is_some() && !permissions.can_move;
        note.reason =
            if blocked { "the server has neither MOVE nor UIDPLUS" } else { reason.in_words() }
                .to_owned();
        record.folder_id = destination.filter(|_| !blocked);
        record.mark =
            permissions.mark.clone().filter(|_| mark_important && !flags.contains(Flags::MARK));
        (record.kind, record.reason, record.confidence) = match reason {
            _ if record.folder_id.is_none() => (
                Kind::Marked,
                note.priority_evidence.first().cloned().unwrap_or("it looks important".into()),
                None,
            ),
            Reason::Spam => {
                (Kind::Junked, note.reason.clone(), Some(sigmoid(note.spam as f32).into()))
            }
            Reason::Unimportant => (Kind::Deferred, note.reason.clone(), None),
            _ => (
                Kind::Filed,
                note.clause.clone().unwrap_or(note.reason.clone()),
                Some(note.confidence),
            ),
        };
        tracing::debug!("judged INBOX message {}: {}", place.uid, note.reason);
        if mark_important {
            let folder = folders.name(record.folder_id.unwrap_or(place.folder));
            self.important.push(Important::new(&note, folder));
        }
        self.notes.add(note);
        if record.folder_id.is_some() || record.mark.is_some() {
            self.intend(place, record, permissions.dry_run)?;
        }
        Ok(())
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
            self.memory.request_checkpoint(true);
        }
        let folders = &self.observer.folders;
        let event = Event::Received { message, lesson, attention: flags.attention() };
        let (_, note) = self.memory.learn_and(event, at, |models, event, effect| {
            waiting.then(|| note_of(folders, models, event, effect))?
        });
        if let Some(note) = note {
            self.notes
                .add(Note { reason: "it was there before mailroost's first start".into(), ..note });
        }
    }

    fn teach(
        &mut self,
        message: Message,
        before: Lesson,
        after: Lesson,
        action: u32,
        now: Timestamp,
    ) -> Result<()> {
        let mut record = describe(Kind::Lesson, &message, now);
        let changes = self.memory.learn(Event::Taught { message, before, after }, now).changes;
        let filing = after
            .filing
            .filter(|filing| filing.strength == Strength::Strong && before.filing != after.filing);
        let verdict = after.verdict.filter(|verdict| {
            verdict.strength == Strength::Strong && before.verdict != after.verdict
        });
        let folders = &self.observer.folders;
        let lesson = match (filing.map(|filing| filing.folder), verdict.map(|verdict| verdict.spam))
        {
            (None, None) => return Ok(()),
            (None, Some(true)) => "is spam".to_owned(),
            (None | Some(FolderId::INBOX), Some(_)) => "is not spam".to_owned(),
            (Some(FolderId::INBOX), None) => "stays in INBOX".to_owned(),
            (Some(folder), _) => format!("belongs in {}", folders.name(folder)),
        };
        let with_changes = |wording: fn(&RuleChange) -> &String| {
            let changes = changes.iter().map(|change| {
                format!("; rule for {}: {}", folders.name(change.folder), wording(change))
            });
            let changes: String = changes.collect();
            format!(
                "{lesson}{}",
                if changes.is_empty() && filing.is_some() { "; no rule changed" } else { &changes }
            )
        };
        let line = format!(
            "learned that a message from {} {}",
            record.from,
            with_changes(|change| &change.discreet)
        );
        tracing::info!("{}", printable(&line));
        record.reason = with_changes(|change| &change.description);
        record.state = State::Done;
        let junk =
            folders.destination(Role::Junk).filter(|_| verdict.is_some_and(|verdict| verdict.spam));
        record.folder_id = filing.map(|filing| filing.folder).or(junk);
        record.folder = record.folder_id.map(|id| folders.name(id).to_owned());
        if let Some(folder) = record.folder_id {
            self.tallies.at(now, folder).dragged += 1;
        }
        if self
            .journal
            .get(&self.store, action)?
            .is_some_and(|action| action.folder_id.is_some_and(|id| Some(id) != record.folder_id))
        {
            self.overrule(action, State::Corrected)?;
        }
        self.journal.append(&self.store, record).map(drop)
    }
}

fn describe(kind: Kind, message: &Message, now: Timestamp) -> Record {
    Record::new(kind, message.id, now).about(&message.from.email, &message.subject)
}

fn note_of(folders: &Folders, models: &Models, event: &Event, effect: &Effect) -> Option<Note> {
    let (Event::Received { message, .. }, Some(Assessment { filing, spam, priority })) =
        (event, &effect.assessment)
    else {
        return None;
    };
    Some(Note {
        message: message.id,
        message_id: message.message_id.clone(),
        arrived: message.arrived,
        from: message.from.email.clone(),
        subject: message.subject.clone(),
        reason: String::new(),
        guess: folders.name(filing.guess).to_owned(),
        confidence: filing.confidence,
        threshold: filing.threshold,
        runner_up: filing
            .runner_up
            .map(|(folder, confidence)| (folders.name(folder).to_owned(), confidence)),
        clause: filing.clause.clone(),
        filing_evidence: models.filer.explain(message, filing),
        spam: spam.log_odds,
        spam_evidence: models.spam.explain(message, spam),
        priority: priority.log_odds,
        priority_evidence: models.ranker.explain(message, priority),
    })
}
