//! The models on disk: a checkpoint, the events since, and examples to rebuild from.

use serde::{Deserialize, Serialize};

use super::Event;
use super::event::Effect;
use super::retention::{self, Example};
use crate::config::AccountConfig;
use crate::folder_role::Role;
use crate::learn::{Lesson, Models, Settings};
use crate::message::Message;
use crate::observe::Folders;
use crate::store::{self, Batch, Key, PIECE_BYTES, Result, Space, Store};
use crate::time::Timestamp;

/// Raise it whenever the serialized form or the meaning of `Models` changes.
const MODEL_VERSION: u32 = 1;
/// Bounds the work of a restart.
const EVENTS_PER_CHECKPOINT: u64 = 500;
const HEADER: Key = (1, 0);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Header {
    version: u32,
    /// The first event that the checkpoint does not include.
    sequence: u64,
    /// 0 or 1: a new checkpoint is written beside the old one.
    slot: u64,
    pieces: u64,
}

pub struct Memory {
    models: Models,
    header: Header,
    sequence: u64,
    /// Events not yet written, while they are few enough to go in the log.
    unsaved: Vec<(u64, Timestamp, Event)>,
    /// What is left of unsaved events once only a checkpoint will do.
    examples: Vec<Example>,
    checkpoint_due: bool,
    /// A checkpoint has passed through the store's cache since that was last freed.
    pub(super) filled_cache: bool,
}

impl Memory {
    pub(super) fn load(store: &Store, folders: &Folders, config: &AccountConfig) -> Result<Self> {
        let header: Header = store.get(Space::Meta, HEADER)?.unwrap_or_default();
        let checkpoint = read_checkpoint(store, header);
        let rebuild = checkpoint.is_none();

        let mut memory = Self {
            models: checkpoint.unwrap_or_default(),
            header,
            sequence: header.sequence,
            unsaved: Vec::new(),
            examples: Vec::new(),
            checkpoint_due: false,
            filled_cache: header.pieces > 0,
        };
        memory.configure(folders, config);
        if rebuild {
            memory.rebuild(store, folders)?;
        }
        for item in store.scan_range(Space::Event, (header.sequence, 0), (u64::MAX, 0)) {
            let ((sequence, _), value) = item?;
            let (at, event): (Timestamp, Event) = store::decompress(value.bytes())?;
            event.apply(&mut memory.models, at);
            memory.sequence = sequence + 1;
        }
        Ok(memory)
    }

    fn rebuild(&mut self, store: &Store, folders: &Folders) -> Result<()> {
        for (id, folder) in folders.iter().filter(|(_, folder)| folder.role == Role::Filed) {
            self.models.filer.name_folder(id, &folder.name);
        }
        for item in store.scan(Space::Example) {
            let (key, value) = item?;
            if retention::sequence_of(key) >= self.header.sequence {
                break;
            }
            let (at, mut event): (Timestamp, Event) = store::decompress(value.bytes())?;
            if let Event::Received { lesson, .. } = &mut event {
                lesson.filing = lesson.filing.filter(|filing| folders.is_taught(filing.folder));
            }
            event.apply(&mut self.models, at);

            self.checkpoint_due = true;
        }
        if self.checkpoint_due {
            tracing::info!("rebuilt the models from the retained examples");
        }
        Ok(())
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    pub fn configure(&mut self, folders: &Folders, config: &AccountConfig) {
        self.models.configure(&Settings::of(
            config,
            folders.iter().map(|(_, folder)| folder.name.as_str()),
        ));
    }

    /// Slow upkeep that no lesson waits for.
    pub(super) fn maintain(&mut self) {
        self.models.spam.maintain();
    }

    pub fn learn(&mut self, event: Event, at: Timestamp) -> Effect {
        self.learn_and(event, at, |_, _, _| ()).0
    }

    /// Lets `inspect` see the event's message beside the models, before the message is put away.
    pub(super) fn learn_and<T>(
        &mut self,
        event: Event,
        at: Timestamp,
        inspect: impl FnOnce(&Models, &Event, &Effect) -> T,
    ) -> (Effect, T) {
        let effect = event.apply(&mut self.models, at);
        let seen = inspect(&self.models, &event, &effect);
        if effect.refusal.is_none() {
            self.unsaved.push((self.sequence, at, event));
            self.sequence += 1;
        }
        // A first start learns thousands of messages between commits; they are not held whole.
        if self.checkpoint_due || self.unsaved.len() as u64 > EVENTS_PER_CHECKPOINT {
            self.reduce_unsaved();
        }
        (effect, seen)
    }

    /// Has the next commit write a checkpoint if the log has grown, or with `always` if it holds anything.
    /// It is asked for between messages, so that no move waits for one.
    pub fn request_checkpoint(&mut self, always: bool) {
        self.checkpoint_due |=
            self.sequence - self.header.sequence > if always { 0 } else { EVENTS_PER_CHECKPOINT };
    }

    fn reduce_unsaved(&mut self) {
        let reduced = self
            .unsaved
            .drain(..)
            .filter_map(|(sequence, at, event)| Example::of(sequence, at, event).ok()?);
        self.examples.extend(reduced);
        self.checkpoint_due = true;
    }

    pub(super) fn save(&mut self, store: &Store, batch: &mut Batch) -> Result<()> {
        if !self.checkpoint_due {
            for (sequence, at, event) in self.unsaved.drain(..) {
                batch.put_bytes(Space::Event, (sequence, 0), &store::compress(&(at, event))?);
            }
            return Ok(());
        }
        let mut examples = Vec::new();
        for item in store.scan(Space::Event) {
            let (key, value) = item?;
            if key.0 >= self.header.sequence {
                let (at, event) = store::decompress(value.bytes())?;
                examples.extend(Example::of(key.0, at, event)?);
            }
            batch.discard(Space::Event, key);
        }
        self.reduce_unsaved();
        examples.extend(std::mem::take(&mut self.examples));
        retention::retain(store, batch, self.header.sequence, examples)?;

        let bytes = store::compress(&self.models)?;
        let (slot, pieces) = (self.header.slot ^ 1, bytes.len().div_ceil(PIECE_BYTES) as u64);
        for (number, piece) in (0..).zip(bytes.chunks(PIECE_BYTES)) {
            store.write_ahead(Space::Checkpoint, (slot, number), piece)?;
        }
        (0..self.header.pieces)
            .for_each(|number| batch.discard(Space::Checkpoint, (self.header.slot, number)));
        self.header = Header { version: MODEL_VERSION, sequence: self.sequence, slot, pieces };
        (self.checkpoint_due, self.filled_cache) = (false, true);
        batch.put(Space::Meta, HEADER, &self.header)
    }
}

/// Nothing if it is missing, damaged or of another version.
fn read_checkpoint(store: &Store, header: Header) -> Option<Models> {
    if header.version != MODEL_VERSION {
        return None;
    }
    let mut bytes = Vec::with_capacity(header.pieces as usize * PIECE_BYTES);
    for piece in store.scan_range(
        Space::Checkpoint,
        (header.slot, 0),
        (header.slot, header.pieces.checked_sub(1)?),
    ) {
        bytes.extend_from_slice(piece.ok()?.1.bytes());
    }
    store::decompress(&bytes).ok()
}

/// The retained messages with what each taught, oldest first.
pub fn examples(store: &Store) -> impl Iterator<Item = Result<(Message, Lesson)>> + use<> {
    let events = store.scan(Space::Example).chain(store.scan(Space::Event));
    events.filter_map(|item| {
        match item.and_then(|(_, value)| store::decompress::<(Timestamp, Event)>(value.bytes())) {
            Ok((
                _,
                Event::Received { message, lesson, .. }
                | Event::Taught { message, after: lesson, .. },
            )) => Some(Ok((message, lesson))),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        }
    })
}
