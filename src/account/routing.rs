//! Asks `policy::route` about new, held and old mail, and journals what it says.

use super::todos::{Traces, assessed};
use super::{Account, Effect, Event, Note, Permissions};
use crate::actions::Matter;
use crate::actions::{Act, Appointment, Cause, Record, Slot, State, Wait};
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::learn::math::sigmoid;
use crate::learn::{Assessment, Models};
use crate::lesson::{FolderId, Lesson};
use crate::mailbox::{Folders, Marks, Place};
use crate::message::{Identity, Message};
use crate::people::Orders;
use crate::people::{Mutes, Screen};
use crate::policy::Hold;
use crate::policy::{self, Destinations, Handling, Obstacle, Occasion, Reason, Route, Terms, When};
use crate::role::Role;
use crate::store::Result;
use crate::time::Timestamp;

/// One account's side of `policy::route`.
pub struct Router<'a> {
    models: &'a Models,
    folders: &'a Folders,
    config: &'a AccountConfig,
    can_move: bool,
}

impl Router<'_> {
    pub fn route(&self, facts: &Assessment, orders: &Orders, occasion: Occasion) -> Route {
        let destinations = Destinations {
            junk: policy::destination(self.folders, Role::Junk),
            later: policy::destination(self.folders, Role::Later),
            screen: policy::destination(self.folders, Role::Screen),
            mute: policy::destination(self.folders, Role::Mute),
            filing_role: &|folder| self.filing_role(folder),
            can_move: self.can_move,
        };
        policy::route(facts, orders, &occasion, &destinations)
    }

    /// For a message that is not being learned from.
    pub fn route_again(&self, message: &Message, occasion: Occasion, now: Timestamp) -> Route {
        self.route(&self.models.estimate(message, now), &self.models.orders(message), occasion)
    }

    pub fn filing_role(&self, folder: FolderId) -> Option<Role> {
        policy::filing_role(
            self.folders,
            folder,
            self.models.filer().character(folder),
            self.config,
        )
    }
}

impl Account {
    pub fn router<'a>(&'a self, config: &'a AccountConfig) -> Router<'a> {
        Router { models: self.models(), folders: self.folders(), config, can_move: true }
    }

    /// What the owner has done with the message at this place in INBOX.
    pub fn handling(&self, place: Place, now: Timestamp) -> Option<Handling> {
        let entry = self.mailbox.index().get(place)?;
        let wait = self.schedule().wait(entry.id);
        Some(Handling::of(
            entry,
            wait.and_then(|it| it.read_at),
            wait.is_some_and(|it| it.is_answered),
            now,
        ))
    }

    pub(super) fn judge(
        &mut self,
        place: Place,
        message: Message,
        flags: Flags,
        (config, permissions): (&AccountConfig, &Permissions),
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        let (folders, thread_key) = (self.mailbox.folders(), message.thread_key());
        let topic = message.topics(false).pop();
        let attention = policy::attention_shown(flags);
        let event =
            Event::Received { message, lesson: Lesson::default(), attention, by_filter: false };
        let judged = self.learning.learn_and(event, now, |models, event, applied| {
            let (message, facts) = assessed(event, applied)?;
            let router = Router { models, folders, config, can_move: permissions.can_move };
            let orders = models.orders(message);
            let route = router.route(&facts, &orders, Occasion::Arrival(flags));
            let mut note = Note::new(message, &facts, &route, models, folders);
            note.claim = orders.marked.as_ref().map(|_| Hold::Marked).or(note.claim);
            let matter = match route.reason {
                Reason::Screened => Some(Matter::Sender(Screen::key_of(message))),
                Reason::Muted => Some(Matter::Thread(Mutes::keys_of(message), true)),
                _ => None,
            };
            Some((note, route, Traces::of(message, &facts, flags, models), facts, orders, matter))
        });
        let Some((note, route, traces, facts, orders, matter)) = judged else {
            return Ok(Vec::new());
        };
        tracing::debug!("judged INBOX message {}: {:?}", place.uid, note.reason);

        let (mut effects, is_important) =
            (Vec::new(), policy::is_to_be_marked(&facts, &orders, &route));
        if is_important {
            let folder = folders.name(route.goes_now().unwrap_or(place.folder)).to_owned();
            effects.push(Effect::Important { note: note.clone(), folder });
        }
        let mark =
            permissions.mark.clone().filter(|_| is_important && !flags.contains(Flags::MARK));
        if route.goes_now().is_some() || mark.is_some() {
            let record = Record {
                mark,
                ..record_of(
                    &note,
                    route.goes_now(),
                    facts.priority.important,
                    orders.junked.is_some() && route.reason == Reason::Rule,
                    now,
                )
            };
            let number = self.actions.next_id();
            effects.push(self.propose(place, record.clone(), permissions)?);
            if let Some(matter) = matter.filter(|_| permissions.acts) {
                self.set_aside(&Record { id: number, ..record }, matter, false);
            }
        }
        if let Some((folder, When::AfterReading(terms))) = route.to {
            let state = match config.file_after_reading.0 {
                _ if !permissions.acts => State::DryRun,
                None => State::Dropped(Obstacle::NeverFiled),
                Some(_) => State::Waiting,
            };
            let record =
                Record::new(Act::Held, Cause::Judged(note.reason.clone()), note.message, now);
            let record = Record {
                state,
                confidence: Some(note.confidence),
                ..record.about(&note.from, &note.name, &note.subject)
            };
            let record = self.note(folder, record)?;
            if record.state == State::Waiting {
                let wait = Wait {
                    record: record.id,
                    terms,
                    thread_key,
                    topic,
                    read_at: None,
                    is_answered: false,
                };
                self.await_reading(note.message, wait, terms);
            }
            self.mailbox.annotate(place, |entry| entry.history.marks.insert(Marks::HELD));
            effects.push(Effect::Journalled(record));
        }
        self.diary.add_note(note);
        self.keep_traces(traces);
        Ok(effects)
    }

    /// The owner may have corrected or pinned something meanwhile, so it is routed anew.
    pub(super) fn release(
        &mut self,
        place: Place,
        message: Message,
        (config, permissions): (&AccountConfig, &Permissions),
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        // A wait that is over in another way is ended by the next review.
        let handling =
            self.handling(place, now).filter(|it| it.read_at.is_some() && !it.is_claimed);
        let Some((wait, handling)) = self.schedule().wait(message.id).zip(handling) else {
            return Ok(Vec::new());
        };
        let router = Router { can_move: permissions.can_move, ..self.router(config) };
        let route = router.route_again(&message, Occasion::Later(handling), now);
        let state = match route.to {
            Some((_, When::AfterReading(terms))) => {
                self.await_reading(message.id, wait, terms);
                return Ok(Vec::new());
            }
            Some((_, When::Now)) => State::Done,
            None => State::Dropped(Obstacle::NoLongerSure),
        };
        let held = self.actions.end_wait(&self.store, message.id, state)?;
        let Some(folder) = route.goes_now() else {
            return Ok(Vec::from_iter(held.map(Effect::Journalled)));
        };
        let record = Record {
            folder_id: Some(folder),
            confidence: route.candidate.map(|it| it.confidence),
            ..Record::new(Act::Filed, Cause::Read(wait.record), message.id, now)
                .about_message(&message)
        };

        Ok(vec![self.propose(place, record, permissions)?])
    }

    fn await_reading(&mut self, message: Identity, wait: Wait, terms: Terms) {
        self.actions.schedule_mut().set(
            (message, Slot::Held),
            Appointment::Release(Wait { terms, ..wait }),
            None,
        );
    }

    /// Intends an automatic action, unless this is a dry run.
    fn propose(
        &mut self,
        place: Place,
        record: Record,
        permissions: &Permissions,
    ) -> Result<Effect> {
        Ok(match permissions.acts {
            true => Effect::Intended(self.intend(place, record)?.id),
            false => {
                Effect::Journalled(self.intend(place, Record { state: State::DryRun, ..record })?)
            }
        })
    }
}

fn record_of(
    note: &Note,
    folder_id: Option<FolderId>,
    ranks_high: bool,
    is_junk: bool,
    now: Timestamp,
) -> Record {
    let judged = Cause::Judged(note.reason.clone());
    let (kind, cause, confidence) =
        match (&note.reason, note.kind.filter(|it| it.is_alert() && !ranks_high)) {
            _ if folder_id.is_none() && note.claim == Some(Hold::Marked) => {
                (Act::Marked, Cause::Judged(Reason::Held(Hold::Marked)), None)
            }
            (_, Some(kind)) if folder_id.is_none() => (Act::Marked, Cause::Alert(kind), None),
            _ if folder_id.is_none() => {
                (Act::Marked, Cause::Important(note.priority_evidence.clone()), None)
            }
            (Reason::Spam, _) => (Act::Junked, judged, Some(sigmoid(note.spam as f32).into())),
            (Reason::Blocked, _) => (Act::Junked, judged, None),
            (Reason::Screened, _) => (Act::Screened, judged, None),
            (Reason::Muted, _) => (Act::Muted, judged, None),
            _ if is_junk => (Act::Junked, note.clause.clone().map_or(judged, Cause::Clause), None),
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
