//! The models, kept in step with the store: a checkpoint, the events since, and examples to rebuild from.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Event;
use super::checkpoint::Checkpoint;
use super::event::Applied;
use super::retention::{self, Example};
use crate::learn::{Models, Settings};
use crate::lesson::Lesson;
use crate::mailbox::Folders;
use crate::message::Message;
use crate::policy;
use crate::role::Role;
use crate::store::{self, Batch, Result, Space, Store};
use crate::time::Timestamp;

/// Bounds the work of a restart.
const EVENTS_PER_CHECKPOINT: u64 = 500;
/// Events that may make a learner panic before loading is given up.
const MAX_FAULTS: usize = 8;

pub struct Learning {
    models: Models,
    checkpoint: Checkpoint,
    sequence: u64,
    /// Events not yet written, while they are few enough to go in the log.
    unsaved: Vec<(u64, Timestamp, Event)>,
    /// What is left of unsaved events once only a checkpoint will do.
    examples: Vec<Example>,
    checkpoint_due: bool,
    /// A checkpoint has passed through the store's cache since that was last freed.
    filled_cache: bool,
}

impl Learning {
    pub fn load(store: &Store, folders: &Folders, settings: &Settings) -> Result<Self> {
        let checkpoint = Checkpoint::find(store)?;
        let (mut sequence, mut checkpoint_due) = (checkpoint.sequence, false);
        let models = passing_over_faults(|replay| {
            let (mut models, lost) = checkpoint.read(store)?;
            if !lost.is_empty() && checkpoint.sequence > 0 {
                let rebuilt = rebuild(store, folders, settings, checkpoint.sequence, replay)?;
                for &part in &lost {
                    let moved = rebuilt.encode(part).and_then(|bytes| models.decode(part, &bytes));
                    moved.map_err(std::io::Error::other)?;
                }
                name_folders(&mut models, folders);
                tracing::info!("rebuilt the models from the retained examples: {lost:?}");
                checkpoint_due = true;
            }
            models.configure(settings);
            for item in store.scan_range(Space::Event, (checkpoint.sequence, 0), (u64::MAX, 0)) {
                let ((number, _), value) = item?;
                let (at, event): (Timestamp, Event) = store::decompress(value.bytes())?;
                replay.step(number, || drop(event.apply(&mut models, at)));
                sequence = number + 1;
            }
            Ok(models)
        })?;
        let (unsaved, examples, filled_cache) = (Vec::new(), Vec::new(), !checkpoint.is_empty());
        Ok(Self { models, checkpoint, sequence, unsaved, examples, checkpoint_due, filled_cache })
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    pub fn configure(&mut self, settings: &Settings) {
        self.models.configure(settings);
    }

    /// Does slow upkeep, and returns whether the store's cache is worth freeing.
    pub fn maintain(&mut self) -> bool {
        self.models.maintain();
        std::mem::take(&mut self.filled_cache)
    }

    pub fn learn(&mut self, event: Event, at: Timestamp) -> Applied {
        self.learn_and(event, at, |_, _, applied| applied)
    }

    /// Lets `inspect` see the event's message beside the models, before the message is put away.
    pub fn learn_and<T>(
        &mut self,
        event: Event,
        at: Timestamp,
        inspect: impl FnOnce(&Models, &Event, Applied) -> T,
    ) -> T {
        let applied = event.apply(&mut self.models, at);
        let seen = inspect(&self.models, &event, applied);
        self.unsaved.push((self.sequence, at, event));
        self.sequence += 1;
        // A first start learns thousands of messages between commits; they are not held whole.
        if self.checkpoint_due || self.unsaved.len() as u64 > EVENTS_PER_CHECKPOINT {
            self.reduce_unsaved();
        }
        seen
    }

    /// Has the next commit write a checkpoint if the log has grown, or with `always` if it holds anything.
    /// It is asked for between messages, so that no move waits for one.
    pub fn request_checkpoint(&mut self, always: bool) {
        let logged = self.sequence - self.checkpoint.sequence;
        self.checkpoint_due |= logged > if always { 0 } else { EVENTS_PER_CHECKPOINT };
    }

    fn reduce_unsaved(&mut self) {
        let unsaved = self.unsaved.drain(..);
        self.examples
            .extend(unsaved.filter_map(|(number, at, event)| Example::of(number, at, event).ok()?));
        self.checkpoint_due = true;
    }

    pub fn save(&mut self, store: &Store, batch: &mut Batch) -> Result<()> {
        if !self.checkpoint_due {
            for (sequence, at, event) in self.unsaved.drain(..) {
                batch.put_bytes(Space::Event, (sequence, 0), &store::compress(&(at, event))?);
            }
            return Ok(());
        }
        let mut examples = Vec::new();
        for item in store.scan(Space::Event) {
            let (key, value) = item?;
            if key.0 >= self.checkpoint.sequence {
                let (at, event) = store::decompress(value.bytes())?;
                examples.extend(Example::of(key.0, at, event)?);
            }
            batch.discard(Space::Event, key);
        }
        self.reduce_unsaved();
        examples.append(&mut self.examples);
        retention::retain(store, batch, self.checkpoint.sequence, examples)?;
        (self.checkpoint_due, self.filled_cache) = (false, true);
        self.checkpoint.replace(store, batch, &self.models, self.sequence)
    }
}

/// Learns everything afresh, apart from the live models, so that no part counts an example twice.
fn rebuild(
    store: &Store,
    folders: &Folders,
    settings: &Settings,
    before: u64,
    replay: &Replay,
) -> Result<Models> {
    let mut models = Models::default();
    models.configure(settings);
    name_folders(&mut models, folders);
    for item in store.scan(Space::Example) {
        let (key, value) = item?;
        let number = retention::sequence_of(key);
        if number >= before {
            break;
        }
        let (at, mut event): (Timestamp, Event) = store::decompress(value.bytes())?;
        if let Event::Received { lesson, .. } = &mut event {
            lesson.filing.take_if(|filing| !policy::is_taught(folders, filing.folder));
        }
        replay.step(number, || drop(event.apply(&mut models, at)));
    }
    Ok(models)
}

/// Also gives each folder's rule the owner's clauses.
pub fn name_folders(models: &mut Models, folders: &Folders) {
    for (id, folder) in folders.iter().filter(|(_, folder)| folder.role == Role::Filed) {
        models.name_folder(id, &folder.name);
    }
}

/// Knows which event is being replayed, and which ones a learner could not take.
#[derive(Default)]
struct Replay {
    in_hand: Cell<Option<u64>>,
    shunned: Vec<u64>,
}

impl Replay {
    fn step(&self, number: u64, apply: impl FnOnce()) {
        if !self.shunned.contains(&number) {
            self.in_hand.set(Some(number));
            apply();
            self.in_hand.set(None);
        }
    }
}

/// A learner's panic is no damage to the store. `load` starts again without the event that caused it.
fn passing_over_faults<T>(mut load: impl FnMut(&Replay) -> Result<T>) -> Result<T> {
    let mut replay = Replay::default();
    while replay.shunned.len() <= MAX_FAULTS {
        if let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| load(&replay))) {
            return outcome;
        }
        let number = replay.in_hand.take().ok_or(store::Error::Fault)?;
        tracing::error!("a learner failed on lesson {number}, which is left out; please report it");
        replay.shunned.push(number);
    }
    Err(store::Error::Fault)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_learners_panic_costs_one_event_and_is_never_damage() {
        let load = |is_poison: fn(u64) -> bool| {
            passing_over_faults(|replay| {
                let mut learned = Vec::new();
                for number in 0..20 {
                    replay.step(number, || {
                        learned.push(number);
                        assert!(!is_poison(number));
                    });
                }
                Ok(learned)
            })
        };
        assert!(load(|number| number == 2).unwrap().into_iter().eq((0..20).filter(|&it| it != 2)));
        assert!(matches!(load(|_| true), Err(store::Error::Fault)));
        assert!(matches!(passing_over_faults::<()>(|_| panic!()), Err(store::Error::Fault)));
    }
}
