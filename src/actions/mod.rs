//! The journal, and the intents that it holds. No move or mark is sent that did not come from here.

mod journal;
mod plan;
mod record;
mod schedule;
mod tally;
mod timer;

use std::collections::{BTreeMap, BTreeSet};

use journal::Journal;
pub use plan::{Intent, MarkChange, Plan, plan};
pub use record::{Act, Cause, Record, State};
pub use schedule::{AGEING, Appointment, Aside, Matter, Schedule, Slot, Wait, stored_key};
use tally::Tallies;
pub use tally::Tally;
pub use timer::{Details, Timer};

use crate::lesson::FolderId;
use crate::mailbox::{Folders, Mailbox, Marks, Place};
use crate::message::Identity;
use crate::store::{Batch, Result, Space, Store};
use crate::time::Timestamp;

pub struct Actions {
    journal: Journal,
    tallies: Tallies,
    schedule: Schedule,
    /// Actions that are journalled but not yet seen through, by record number.
    intents: BTreeMap<u32, Intent>,
    changed: BTreeSet<u32>,
    /// Where undos and corrections have sent mail whose lesson is still to come.
    asked: BTreeMap<Identity, FolderId>,
}

/// Records numbered below `before`, newest first. Those without `text` in them may be left out.
pub fn records(
    store: &Store,
    before: Option<u32>,
    text: &str,
) -> impl Iterator<Item = Result<Record>> + use<> {
    Journal::newest_first(store, before, text)
}

impl Actions {
    pub fn load(store: &Store) -> Result<Self> {
        let intents =
            store.load(Space::Intent).map(|item| item.map(|((id, _), intent)| (id as u32, intent)));
        Ok(Self {
            journal: Journal::load(store)?,
            tallies: Tallies::load(store)?,
            schedule: Schedule::load(store)?,
            intents: intents.collect::<Result<_>>()?,
            changed: BTreeSet::new(),
            asked: BTreeMap::new(),
        })
    }

    pub fn save(&mut self, batch: &mut Batch) -> Result<()> {
        for id in std::mem::take(&mut self.changed) {
            batch.put_or_remove(Space::Intent, (id.into(), 0), self.intents.get(&id))?;
        }
        self.journal.save(batch)?;
        self.schedule.save(batch)?;
        self.tallies.save(batch)
    }

    pub fn record(&self, store: &Store, id: u32) -> Result<Option<Record>> {
        self.journal.get(store, id)
    }

    /// The number that the next record gets.
    pub fn next_id(&self) -> u32 {
        self.journal.next_id()
    }

    pub fn intents(&self) -> impl Iterator<Item = (u32, &Intent)> {
        self.intents.iter().map(|(&id, intent)| (id, intent))
    }

    pub fn intent(&self, id: u32) -> Option<&Intent> {
        self.intents.get(&id)
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    pub fn schedule_mut(&mut self) -> &mut Schedule {
        &mut self.schedule
    }

    /// `note` for a record about `folder`.
    pub fn note_about(
        &mut self,
        store: &Store,
        folders: &Folders,
        folder: FolderId,
        record: Record,
    ) -> Result<Record> {
        self.note(
            store,
            Record {
                folder_id: Some(folder),
                folder: Some(folders.name(folder).to_owned()),
                ..record
            },
        )
    }

    /// Journals something that asks nothing of the server, and returns it with its number.
    pub fn note(&mut self, store: &Store, mut record: Record) -> Result<Record> {
        if record.kind == Act::Lesson {
            let asked = self.asked.remove(&record.message);
            record.echo = asked.is_some_and(|to| record.folder_id.is_none_or(|id| id == to));
        }
        record.id = self.journal.append(store, record.clone())?;
        Ok(record)
    }

    /// Returns the record of the hold as it then stands, unless the message was not held.
    pub fn end_wait(
        &mut self,
        store: &Store,
        message: Identity,
        state: State,
    ) -> Result<Option<Record>> {
        let Some(wait) = self.schedule.wait(message) else { return Ok(None) };
        self.schedule.remove((message, Slot::Held));
        self.end_waiting(store, wait.record, state)
    }

    /// Returns the record of a hold or a snooze as it then stands, unless it had ended already.
    pub fn end_waiting(&mut self, store: &Store, id: u32, state: State) -> Result<Option<Record>> {
        let waiting = self.journal.get(store, id)?.filter(|it| it.state == State::Waiting);
        let Some(record) = waiting else { return Ok(None) };
        self.journal.update(store, id, |record| record.state = state.clone())?;
        Ok(Some(Record { state, ..record }))
    }

    /// Each week's start, oldest first.
    pub fn tallies(&self) -> impl Iterator<Item = (Timestamp, FolderId, Tally)> {
        self.tallies.iter()
    }

    /// Journals the move and mark that `record` describes, and returns it as it then stands. They may be
    /// sent once it is committed, unless its state is `DryRun`.
    pub fn intend(
        &mut self,
        store: &Store,
        mailbox: &mut Mailbox,
        place: Place,
        mut record: Record,
    ) -> Result<Record> {
        let destination = record.folder_id.and_then(|id| mailbox.folders().get(id));
        (record.origin, record.folder) = (place.folder, destination.map(|it| it.name.clone()));
        let undoes = if let Cause::Undid(undone) = record.reason { Some(undone) } else { None };
        let on = undoes.is_none() && record.reason != Cause::Rated { important: false };
        let intent = Intent {
            kind: record.kind,
            message: record.message,
            place,
            to: record.folder_id,
            destination_top: destination.map_or(0, |folder| folder.cursor().top_uid()),
            mark: record.mark.clone().map(|flag| MarkChange { flag, on }),
            since: record.at,
            refused: false,
            undoes,
            after_reading: matches!(record.reason, Cause::Read(_)),
        };
        record.id = self.journal.append(store, record.clone())?;
        if record.state == State::DryRun {
            return Ok(record);
        }
        // Undoing an automatic move, like a correction, is the owner's own lesson.
        let undone = undoes.map(|id| self.journal.get(store, id)).transpose()?.flatten();
        let teaches = record.kind == Act::Correction
            || undone.is_some_and(|it| {
                it.kind.is_on_arrival() || matches!(it.kind, Act::Correction | Act::Ordered)
            });
        self.asked.extend(intent.to.filter(|_| teaches).map(|to| (record.message, to)));
        mailbox.annotate(place, |entry| {
            entry.history.marks.set(Marks::MARKING, intent.mark.is_some());
            // A later drag is still a word on the move that brought it here.
            if record.kind == Act::Rated {
                return;
            }
            entry.history.marks.set(Marks::SWEPT, record.kind == Act::Swept);
            entry.history.marks.set(Marks::WOKEN, record.kind == Act::Woken);
            if intent.to.is_some() {
                entry
                    .history
                    .marks
                    .set(Marks::KEPT, record.kind == Act::Undo && record.origin != FolderId::INBOX);
            }
            if !teaches {
                (entry.history.action, entry.history.bound_for) = (record.id, intent.to);
            }
        });
        self.intents.insert(record.id, intent);
        self.changed.insert(record.id);
        Ok(record)
    }

    pub fn set_refused(&mut self, id: u32, refused: bool) {
        if let Some(intent) = self.intents.get_mut(&id).filter(|intent| intent.refused != refused) {
            intent.refused = refused;
            self.changed.insert(id);
        }
    }

    /// Returns the record as it then stands, unless the intent had been concluded already.
    pub fn conclude(
        &mut self,
        store: &Store,
        mailbox: &mut Mailbox,
        id: u32,
        state: State,
    ) -> Result<Option<Record>> {
        let Some(intent) = self.intents.remove(&id) else { return Ok(None) };
        self.changed.insert(id);
        self.schedule.remove((intent.message, Slot::Retry(id)));
        if intent.kind != Act::Rated {
            mailbox.annotate(intent.place, |entry| entry.history.bound_for = None);
        }
        mailbox.annotate_copies(intent.message, |copy| copy.history.marks.remove(Marks::MARKING));
        if state == State::Done {
            if let Some(folder) = intent.to.filter(|_| intent.kind.is_judged()) {
                self.tallies.at(intent.since, folder).moved += 1;
            }
            if let Some(undone) = intent.undoes {
                self.overrule(store, undone, State::Undone)?;
            }
        }
        self.journal.update(store, id, |record| record.state = state)?;
        self.journal.get(store, id)
    }

    /// Journals the owner's lesson about a message on which `action` was mailroost's latest.
    pub fn note_lesson(
        &mut self,
        store: &Store,
        mut record: Record,
        action: u32,
    ) -> Result<Record> {
        if let Some(folder) = record.folder_id
            && !self.reinstate(store, action, folder)?
        {
            self.tallies.at(record.at, folder).dragged += 1;
        }
        // Filing mail that was woken, screened or aged is no complaint about that.
        let action_record = self
            .journal
            .get(store, action)?
            .filter(|it| it.kind.is_judged() || !it.kind.is_automatic());
        let moved_to = action_record.and_then(|it| it.folder_id);
        if moved_to.is_some() && moved_to != record.folder_id {
            self.overrule(store, action, State::Corrected)?;
        }
        record.state = State::Done;
        self.note(store, record)
    }

    /// The message is back in the `folder`. Returns whether that is where a corrected `action` had put it.
    pub fn reinstate(&mut self, store: &Store, action: u32, folder: FolderId) -> Result<bool> {
        let is_borne_out = |it: &Record| {
            it.state == State::Corrected && it.folder_id == Some(folder) && it.kind.is_judged()
        };
        let Some(record) = self.journal.get(store, action)?.filter(is_borne_out) else {
            return Ok(false);
        };
        let tally = self.tallies.at(record.at, folder);
        tally.wrong = tally.wrong.saturating_sub(1);
        self.journal.update(store, action, |it| it.state = State::Done).map(|()| true)
    }

    pub fn take_back_drag(&mut self, folder: FolderId, now: Timestamp) {
        let tally = self.tallies.at(now, folder);
        tally.dragged = tally.dragged.saturating_sub(1);
    }

    /// The owner has gone against an action that was done.
    pub fn overrule(&mut self, store: &Store, id: u32, state: State) -> Result<()> {
        let tallies = &mut self.tallies;
        self.journal.update(store, id, |record| {
            let stood = record.state == State::Done;
            if let Some(folder) = record.folder_id.filter(|_| stood && record.kind.is_judged()) {
                tallies.at(record.at, folder).wrong += 1;
            }
            if stood || state == State::Undone {
                record.state = state;
            }
        })
    }
}
