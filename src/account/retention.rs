//! Which events are kept for good, so that the models can be rebuilt from them.

use std::collections::{HashMap, HashSet};

use super::Event;
use crate::lesson::Lesson;
use crate::message::Message;
use crate::store::{self, Batch, Key, Result, Space, Store};
use crate::time::Timestamp;

const PER_FOLDER: usize = 200;
const PER_OTHER_CLASS: usize = 500;
const PER_ACCOUNT: usize = 5000;

/// An example's key holds its sequence number and class, then its message's identity. The class is
/// its folder's number or one of these.
const CLASS_BITS: u32 = 24;
const EDIT: u64 = (1 << CLASS_BITS) - 1;
const SENT: u64 = EDIT - 1;
const SPAM: u64 = EDIT - 2;
const ATTENDED: u64 = EDIT - 3;
/// Mail with no folder lesson, from which priority is still learned.
const UNFILED: u64 = EDIT - 4;

pub struct Example {
    key: Key,
    bytes: Vec<u8>,
}

impl Example {
    pub fn of(sequence: u64, at: Timestamp, event: Event) -> Result<Option<Self>> {
        let received = |mut message: Message, lesson: Lesson, attention| {
            let spam = lesson.is_spam();
            let class = lesson
                .filing
                .map_or(if spam { SPAM } else { UNFILED }, |filing| filing.folder.0.into());
            message.reduce_for_retention();
            (class, message.id.0, Event::Received { message, lesson, attention, by_filter: false })
        };
        let (class, id, event) = match event {
            Event::Received { message, lesson, attention, .. } => {
                received(message, lesson, attention)
            }
            Event::Taught { message, after, .. } => received(message, after, Vec::new()),
            Event::Sent(mut message) => {
                message.reduce_for_retention();
                (SENT, message.id.0, Event::Sent(message))
            }
            Event::Attended(_) => (ATTENDED, sequence, event),
            Event::RuleEdited(..) | Event::RuleRestored(..) | Event::Blocked { .. } => {
                (EDIT, sequence, event)
            }
            Event::FolderNamed(..)
            | Event::FolderRetired(_)
            | Event::FirstStartOver
            | Event::Moved(..)
            | Event::Admission(..)
            | Event::ScreenReady(_)
            | Event::Muted(..)
            | Event::Released(..) => return Ok(None),
        };
        Ok(Some(Self {
            key: (sequence << CLASS_BITS | class, id),
            bytes: store::compress(&(at, event))?,
        }))
    }
}

/// Adds `new`, oldest first, and drops what is superseded or past the bounds. The owner's edits all stay.
/// Stored ones from the event `first_new` on are left over from a checkpoint that was never finished.
pub fn retain(
    store: &Store,
    batch: &mut Batch,
    first_new: u64,
    mut new: Vec<Example>,
) -> Result<()> {
    let mut taught = HashSet::new();
    let mut per_class: HashMap<u64, usize> = HashMap::new();
    let mut kept = 0;
    let mut keep = |(major, id): Key| {
        let class = major & EDIT;
        if class == EDIT {
            return true;
        }
        let count = per_class.entry(class).or_default();
        let limit = if class == 0 || class >= UNFILED { PER_OTHER_CLASS } else { PER_FOLDER };
        // A quiet folder keeps a few examples however busy the others are.
        let keep = taught.insert((id, class == SENT))
            && *count < limit
            && (kept < PER_ACCOUNT || *count < 5);
        *count += usize::from(keep);
        kept += usize::from(keep);
        keep
    };
    new.reverse();
    new.retain(|example| keep(example.key));
    for stored in store.scan(Space::Example).rev() {
        let (key, _) = stored?;
        if sequence_of(key) < first_new {
            if !keep(key) {
                batch.discard(Space::Example, key);
            }
        } else if !new.iter().any(|example| example.key == key) {
            batch.remove(Space::Example, key);
        }
    }
    for example in new.into_iter().rev() {
        store.write_ahead(Space::Example, example.key, &example.bytes)?;
    }
    Ok(())
}

pub fn sequence_of((major, _): Key) -> u64 {
    major >> CLASS_BITS
}
