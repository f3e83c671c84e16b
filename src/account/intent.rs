//! An action from the moment it is journalled until the server is seen to have done it.
//!
//! A crash may come before or after a command is sent. So the next step is always worked out from where the
//! message is now, so a first attempt, a retry and recovery after a crash are the same code.

use serde::{Deserialize, Serialize};

use super::{Kind, Ledger, Record, State};
use crate::folder_role::Role;
use crate::learn::FolderId;
use crate::message::Identity;
use crate::observe::{Entry, Flags, Index, Marks, Place};
use crate::store::{Result, Space};
use crate::text::printable;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MarkChange {
    pub flag: String,
    pub on: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intent {
    pub kind: Kind,
    pub message: Identity,
    pub place: Place,
    pub to: Option<FolderId>,
    /// The destination's highest UID beforehand. Only a copy above it can be this action's.
    pub destination_top: u32,
    pub mark: Option<MarkChange>,
    pub since: Timestamp,
    /// The latest attempt was refused as a whole, so no copy in the destination is this action's.
    pub refused: bool,
    /// The record that this one undoes.
    pub undoes: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub enum Plan {
    Send,
    /// A move by copy was cut short, and has left the message in both places.
    RemoveDouble {
        keep: Place,
        remove: Place,
    },
    Conclude(State),
}

impl Ledger {
    /// Journals the move and mark that `record` describes. They may be sent once it is committed.
    pub fn intend(&mut self, place: Place, record: Record, dry_run: bool) -> Result<u32> {
        self.intend_undoing(place, record, None, dry_run)
    }

    pub fn intend_undoing(
        &mut self,
        place: Place,
        mut record: Record,
        undoes: Option<u32>,
        dry_run: bool,
    ) -> Result<u32> {
        record.origin = place.folder;
        let destination = record.folder_id.and_then(|id| self.observer.folders.get(id));
        record.folder = destination.map(|folder| folder.name.clone());
        let intent = Intent {
            kind: record.kind,
            message: record.message,
            place,
            to: record.folder_id,
            destination_top: destination.map_or(0, |folder| folder.top_uid),
            mark: record.mark.clone().map(|flag| MarkChange { flag, on: undoes.is_none() }),
            since: record.at,
            refused: false,
            undoes,
        };
        if dry_run {
            let id = self.journal.append(&self.store, Record { state: State::DryRun, ..record })?;
            self.announce(id)?;
            return Ok(id);
        }
        // Undoing an automatic move, like a correction, is the owner's own lesson.
        let undone = self.journal.get(&self.store, undoes.unwrap_or(0))?;
        let teaches = record.kind == Kind::Correction
            || undone.is_some_and(|undone| undone.kind != Kind::Swept);
        let id = self.journal.append(&self.store, record)?;
        self.observer.index.update(place, |entry| {
            entry.history.marks.set(Marks::MARKING, intent.mark.is_some());
            if !teaches {
                (entry.history.action, entry.history.bound_for) = (id, intent.to);
            }
        });
        self.batch.put(Space::Intent, (id.into(), 0), &intent)?;
        self.intents.insert(id, intent);
        Ok(id)
    }

    pub fn intents(&self) -> impl Iterator<Item = (u32, &Intent)> {
        self.intents.iter().map(|(&id, intent)| (id, intent))
    }

    pub fn intent(&self, id: u32) -> Option<&Intent> {
        self.intents.get(&id)
    }

    pub fn set_refused(&mut self, id: u32, refused: bool) -> Result<()> {
        let Some(intent) = self.intents.get_mut(&id).filter(|intent| intent.refused != refused)
        else {
            return Ok(());
        };
        intent.refused = refused;
        self.batch.put(Space::Intent, (id.into(), 0), intent)
    }

    /// The index must be up to date for the intent's folders. `left_no_copy` means that no attempt
    /// can have left one behind.
    pub fn plan(&self, intent: &Intent, left_no_copy: bool) -> Plan {
        let give_up = |why: &str| Plan::Conclude(State::Dropped(why.to_owned()));
        let observer = &self.observer;
        let original = observer.index.get(intent.place).filter(|entry| entry.id == intent.message);
        let copies =
            || observer.index.copies(intent.message).filter(|(place, _)| *place != intent.place);
        let arrived = copies().find(|(place, entry)| {
            Some(place.folder) == intent.to
                && place.uid > intent.destination_top
                && !entry.flags.contains(Flags::DELETED)
        });
        let Some(original) = original else {
            let passed_through = copies().any(|(place, entry)| {
                place.folder == Index::DEPARTED && Some(entry.history.home) == intent.to
            });
            return if arrived.is_some() || passed_through {
                Plan::Conclude(State::Done)
            } else {
                give_up("the message had gone")
            };
        };
        let own_mark =
            intent.mark.as_ref().map_or(Flags::empty(), |mark| Flags::named(&mark.flag, ""));
        if let Some((place, copy)) = arrived.filter(|_| !left_no_copy) {
            // Whichever of the two the owner has touched since is the one that stays.
            let touched = |entry: &Entry, other: &Entry| {
                (entry.flags - other.flags - Flags::DELETED).intersects(Flags::TOUCHED)
            };
            return match (touched(original, copy), touched(copy, original)) {
                (false, _) => Plan::RemoveDouble { keep: place, remove: intent.place },
                (true, false) if !original.flags.contains(Flags::DELETED) => {
                    Plan::RemoveDouble { keep: intent.place, remove: place }
                }
                (true, _) => give_up("you got to it first"),
            };
        }
        let automatic = intent.kind.is_automatic();
        let copied =
            observer.present_copies(intent.message).any(|(place, _)| place != intent.place);
        if original.flags.contains(Flags::DELETED)
            || arrived.is_some()
            || (automatic && (copied || (original.flags - own_mark).intersects(Flags::TOUCHED)))
        {
            return give_up("you got to it first");
        }
        let chosen_by_owner = matches!(intent.kind, Kind::Undo | Kind::Correction);
        match intent.to.and_then(|to| observer.folders.get(to)) {
            Some(to)
                if !to.is_watched()
                    || to.role == Role::Trash
                    || !(to.accepts_mail || chosen_by_owner) =>
            {
                give_up("the folder is gone or takes no mail")
            }
            _ => Plan::Send,
        }
    }

    /// The server has stored the mark, which is therefore not the owner's.
    pub fn marked(&mut self, place: Place, change: &MarkChange, account_mark: &str) {
        self.observer.index.update(place, |entry| {
            entry.flags.set(Flags::named(&change.flag, account_mark), change.on);
            entry.history.marks.remove(Marks::MARKING);
        });
    }

    pub fn conclude(&mut self, id: u32, state: State) -> Result<()> {
        let Some(intent) = self.intents.remove(&id) else { return Ok(()) };
        self.batch.remove(Space::Intent, (id.into(), 0));
        self.observer.index.update(intent.place, |entry| entry.history.bound_for = None);
        self.observer
            .index
            .update_copies(intent.message, |copy| copy.history.marks.remove(Marks::MARKING));
        if state == State::Done {
            if let Some(folder) = intent.to.filter(|_| intent.kind.is_automatic()) {
                self.tallies.at(intent.since, folder).moved += 1;
            }
            if let Some(undone) = intent.undoes {
                self.overrule(undone, State::Undone)?;
            }
        }
        self.journal.update(&self.store, id, |record| record.state = state)?;
        self.announce(id)
    }

    /// The owner has gone against an action that was done.
    pub(super) fn overrule(&mut self, id: u32, state: State) -> Result<()> {
        let tallies = &mut self.tallies;
        self.journal.update(&self.store, id, |record| {
            if let Some(folder) = record
                .folder_id
                .filter(|_| record.state == State::Done && record.kind.is_automatic())
            {
                tallies.at(record.at, folder).wrong += 1;
            }
            if record.state == State::Done || state == State::Undone {
                record.state = state;
            }
        })
    }

    /// The daemon's log line. It leaves out the subject, and the reason, which may quote the mail.
    fn announce(&self, id: u32) -> Result<()> {
        let Some(record) =
            self.journal.get(&self.store, id)?.filter(|record| record.kind != Kind::Swept)
        else {
            return Ok(());
        };
        let confidence = record
            .confidence
            .map(|confidence| format!(", confidence {confidence:.3}"))
            .unwrap_or_default();
        let line = format!(
            "#{id} {}: a message from {}{confidence}{}",
            record.deed(),
            record.from,
            record.state.remark()
        );
        tracing::info!("{}", printable(&line));
        Ok(())
    }
}
