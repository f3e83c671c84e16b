//! The models, kept in step with the store: a checkpoint, the events since, and examples to rebuild from.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Event;
use super::checkpoint::Checkpoint;
use super::event::Applied;
use super::retention::{self, Example};
use crate::learn::{Models, Part, Settings};
use crate::lesson::Lesson;
use crate::mailbox::Folders;
use crate::message::{Identity, Message};
use crate::policy;
use crate::role::Role;
use crate::store::{self, Batch, Result, Space, Store};
use crate::time::{HOUR, Timestamp};

/// Bounds the work of a restart.
const EVENTS_PER_CHECKPOINT: u64 = 500;
/// For this long after a drag, the log may grow further, so that the drag can still be struck from it.
const SECOND_THOUGHTS: i64 = HOUR;
const EVENTS_AFTER_A_DRAG: u64 = 2000;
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
    settings: Settings,
    /// Each message's latest lesson in the log.
    logged: HashMap<Identity, Logged>,
    /// Events that are struck from the log, until the next commit.
    struck: BTreeSet<u64>,
    /// The models still know a struck event.
    stale: bool,
}

struct Logged {
    number: u64,
    at: Timestamp,
    before: Lesson,
    after: Lesson,
}

impl Logged {
    fn of(number: u64, at: Timestamp, event: &Event) -> Option<(Identity, Self)> {
        let &Event::Taught { ref message, before, after, .. } = event else { return None };
        Some((message.id, Self { number, at, before, after }))
    }
}

impl Learning {
    pub fn load(store: &Store, folders: &Folders, settings: &Settings) -> Result<Self> {
        let checkpoint = Checkpoint::find(store)?;
        let mut learning = Self {
            models: Models::default(),
            sequence: checkpoint.sequence,
            filled_cache: !checkpoint.is_empty(),
            checkpoint,
            unsaved: Vec::new(),
            examples: Vec::new(),
            checkpoint_due: false,
            settings: settings.clone(),
            logged: HashMap::new(),
            struck: BTreeSet::new(),
            stale: false,
        };
        learning.replay(store, folders)?;
        Ok(learning)
    }

    /// Sets the models to the checkpoint and every event since.
    fn replay(&mut self, store: &Store, folders: &Folders) -> Result<()> {
        let first = self.checkpoint.sequence;
        self.models = Models::default();
        self.models = passing_over_faults(|replay| {
            let (mut models, lost) = self.checkpoint.read(store)?;
            if !lost.is_empty() && first > 0 {
                // The examples lack most of the owner's corrections.
                if lost.contains(&Part::People) {
                    return Err(store::Error::Damaged("the owner's orders cannot be read".into()));
                }
                let mut rebuilt = rebuild(store, folders, &self.settings, first, replay)?;
                for &part in &lost {
                    models.swap(part, &mut rebuilt);
                }
                name_folders(&mut models, folders);
                tracing::info!("rebuilt the models from the retained examples: {lost:?}");
                self.checkpoint_due = true;
            }
            models.configure(&self.settings);
            let mut apply = |number: u64, at, event: &Event| {
                self.sequence = self.sequence.max(number + 1);
                if !self.struck.contains(&number) {
                    replay.step(number, || drop(event.apply(&mut models, at)));
                    self.logged.extend(Logged::of(number, at, event));
                }
            };
            for item in store.scan_range(Space::Event, (first, 0), (u64::MAX, 0)) {
                let ((number, _), value) = item?;
                let (at, event): (Timestamp, Event) = value.unpack()?;
                apply(number, at, &event);
            }
            self.unsaved.iter().for_each(|(number, at, event)| apply(*number, *at, event));
            Ok(models)
        })?;
        Ok(())
    }

    /// Strikes from the log the lesson that took the message from `before` to `after`, so that it
    /// leaves no trace after `refresh`. Fails if a checkpoint has taken it in.
    pub fn strike(&mut self, id: Identity, before: Lesson, after: Lesson) -> bool {
        let logged = self.logged.remove(&id).filter(|it| (it.before, it.after) == (before, after));
        let Some(Logged { number, .. }) = logged else { return false };
        self.struck.insert(number);
        self.unsaved.retain(|(unsaved, ..)| *unsaved != number);
        self.stale = true;
        true
    }

    /// Has the models forget what was struck.
    pub fn refresh(&mut self, store: &Store, folders: &Folders) -> Result<()> {
        if std::mem::take(&mut self.stale) {
            self.filled_cache = true;
            self.replay(store, folders)?;
        }
        Ok(())
    }

    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    pub fn configure(&mut self, settings: &Settings) {
        self.settings = settings.clone();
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
        self.logged.extend(Logged::of(self.sequence, at, &event));
        self.unsaved.push((self.sequence, at, event));
        self.sequence += 1;
        // A first start learns thousands of messages between commits; they are not held whole.
        if !self.stale && (self.checkpoint_due || self.unsaved.len() as u64 > EVENTS_PER_CHECKPOINT)
        {
            self.reduce_unsaved();
        }
        seen
    }

    /// Has the next commit write a checkpoint if the log has grown, or with `always` if it holds anything.
    /// It is asked for between messages, so that no move waits for one.
    pub fn request_checkpoint(&mut self, always: bool, now: Timestamp) {
        let length = self.sequence - self.checkpoint.sequence;
        let has_fresh_drag = || {
            self.logged.values().any(|it| it.after.is_deliberate() && now - it.at < SECOND_THOUGHTS)
        };
        self.checkpoint_due |= (always && length > 0)
            || length > EVENTS_AFTER_A_DRAG
            || (length > EVENTS_PER_CHECKPOINT && !has_fresh_drag());
    }

    fn reduce_unsaved(&mut self) {
        self.logged.clear();
        let unsaved = self.unsaved.drain(..);
        self.examples
            .extend(unsaved.filter_map(|(number, at, event)| Example::of(number, at, event).ok()?));
        self.checkpoint_due = true;
    }

    /// The models must be refreshed.
    pub fn save(&mut self, store: &Store, batch: &mut Batch) -> Result<()> {
        let struck = std::mem::take(&mut self.struck);
        struck.iter().for_each(|&number| batch.remove(Space::Event, (number, 0)));
        if !self.checkpoint_due {
            for (sequence, at, event) in self.unsaved.drain(..) {
                batch.put_bytes(Space::Event, (sequence, 0), &store::compress(&(at, event))?);
            }
            return Ok(());
        }
        let mut examples = Vec::new();
        for item in store.scan(Space::Event) {
            let (key, value) = item?;
            if key.0 >= self.checkpoint.sequence && !struck.contains(&key.0) {
                let (at, event): (Timestamp, Event) = value.unpack()?;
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
        let (at, mut event): (Timestamp, Event) = value.unpack()?;
        if let Event::Received { lesson, .. } = &mut event {
            lesson.filing.take_if(|filing| !policy::is_taught(folders, filing.folder));
        }
        replay.step(number, || drop(event.apply(&mut models, at)));
    }
    Ok(models)
}

/// Also gives each folder's rule the owner's clauses.
pub fn name_folders(models: &mut Models, folders: &Folders) {
    for (id, folder) in
        folders.iter().filter(|(_, folder)| matches!(folder.role, Role::Inbox | Role::Filed))
    {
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
        match item.and_then(|(_, value)| value.unpack::<(Timestamp, Event)>()) {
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
