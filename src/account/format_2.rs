//! The way up from format 2. Its layout file lets the present types read it, so most values are only written again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::retention::sequence_of;
use super::snooze_folders::SnoozeFolders;
use super::{Event, META, Meta, Note, SNOOZE_FOLDERS};
use crate::actions::{Appointment, Intent, Record, Slot, Tally, Wait, stored_key};
use crate::learn::filing::RuleEdit;
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Folder};
use crate::message::Identity;
use crate::policy::{Letter, Mailing, Terms};
use crate::store::{self, Key, Result, Space, Store, Stored};
use crate::time::Timestamp;

#[derive(Deserialize)]
struct OldSwitch {
    /// The dashboard had set it against the config, which said this.
    overruled: Option<bool>,
}

pub fn convert(store: &Store) -> Result<()> {
    let mut snooze_choice = None;
    if let Some(value) = store.value(Space::Meta, SNOOZE_FOLDERS)? {
        let old: OldSwitch = store::decode_older(2, SnoozeFolders::NAME, value.bytes())?;
        snooze_choice = old.overruled.map(|said| !said);
        store.put_ahead(Space::Meta, SNOOZE_FOLDERS, &value.decode::<SnoozeFolders>()?)?;
    }
    if let Some(meta) = store.get(Space::Meta, META)? {
        store.put_ahead(Space::Meta, META, &Meta { snooze_choice, ..meta })?;
    }
    carry_over::<Folder>(store, Space::Folder)?;
    carry_over::<Vec<(u32, Entry)>>(store, Space::IndexPage)?;
    carry_over::<Vec<Record>>(store, Space::JournalPage)?;
    carry_over::<Intent>(store, Space::Intent)?;
    carry_over::<Note>(store, Space::Note)?;
    carry_over::<BTreeMap<FolderId, Tally>>(store, Space::Tally)?;
    convert_schedule(store)?;
    carry_over::<Letter>(store, Space::Letter)?;
    carry_over::<Mailing>(store, Space::Mailing)?;
    carry_over::<(String, Timestamp)>(store, Space::Unsubscribed)?;
    let checkpoint = Checkpoint::find(store)?;
    let chosen = convert_events(store, checkpoint.sequence)?;
    let (mut models, lost) = checkpoint.read(store)?;
    chosen.iter().for_each(|(folder, edit)| models.edit(*folder, edit));
    Checkpoint::write_first(store, &models, &lost, checkpoint.sequence)
}

fn carry_over<T: Stored + Serialize>(store: &Store, space: Space) -> Result<()> {
    store
        .load::<T>(space)
        .try_for_each(|row| row.and_then(|(key, it)| store.put_ahead(space, key, &it)))
}

#[derive(Deserialize)]
struct OldWait {
    message: Identity,
    read_at: Option<Timestamp>,
    question: Option<u64>,
}

fn convert_schedule(store: &Store) -> Result<()> {
    let put = |key, appointment| {
        stored_key(key).map_or(Ok(()), |key| store.put_ahead(Space::Schedule, key, &appointment))
    };
    for row in store.scan(Space::Wait) {
        let ((record, _), value) = row?;
        let OldWait { message, read_at, question } = store::decode_older(2, "wait", value.bytes())?;
        let terms = Terms { answer: question.is_some(), action: false };
        let wait = Wait {
            record: record as u32,
            terms,
            thread_key: question,
            topic: None,
            read_at,
            is_answered: false,
        };
        put((message, Slot::Held), Appointment::Release(wait))?;
    }
    for row in store.scan(Space::Snooze) {
        let ((folder, message), value) = row?;
        let timer = store::decode_older(2, "timer", value.bytes())?;
        put(
            (Identity(message), Slot::Snoozed(FolderId(folder as u32))),
            Appointment::Waking(timer),
        )?;
    }
    Ok(())
}

/// `senders file` wrote pins or accepted clauses, and then lifted the sender's block. Those edits become choices.
/// Returns the ones before the event `checkpointed` that still stand.
fn convert_events(store: &Store, checkpointed: u64) -> Result<Vec<(FolderId, RuleEdit)>> {
    let mut standing: Vec<(FolderId, RuleEdit)> = Vec::new();
    for space in [Space::Example, Space::Event] {
        let mut edits: Vec<(Key, Timestamp, FolderId, String)> = Vec::new();
        for row in store.scan(space) {
            let (key, value) = row?;
            let (at, event): (Timestamp, Event) = value.unpack()?;
            store.write_ahead(space, key, &store::compress(&(at, &event))?)?;
            let is_checkpointed =
                matches!(space, Space::Example) && sequence_of(key) < checkpointed;
            match event {
                Event::RuleEdited(folder, edit) => {
                    if let RuleEdit::Pin(text)
                    | RuleEdit::Accept(text)
                    | RuleEdit::Disable(text)
                    | RuleEdit::Forget(text)
                    | RuleEdit::Replace { old: text, .. } = &edit
                    {
                        standing.retain(|it| {
                            !is_checkpointed || *it != (folder, RuleEdit::Choose(text.clone()))
                        });
                    }
                    if let RuleEdit::Pin(text) | RuleEdit::Accept(text) = edit {
                        edits.push((key, at, folder, text));
                    }
                }
                Event::Blocked { address, .. } => {
                    for (key, then, folder, text) in edits.drain(..) {
                        if then == at && folder != FolderId::INBOX && text.contains(&address) {
                            let edit = RuleEdit::Choose(text);
                            standing.extend(is_checkpointed.then(|| (folder, edit.clone())));
                            store.write_ahead(
                                space,
                                key,
                                &store::compress(&(at, Event::RuleEdited(folder, edit)))?,
                            )?;
                        }
                    }
                }
                _ => {}
            }
        }
    }
    Ok(standing)
}
