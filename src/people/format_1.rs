//! Format 1 kept people in three parts, one in each learner, and knew them only by their hashes.

use std::collections::BTreeMap;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Correspondent, Habit, Name, Owner, People, Reception, Thread, Written};
use crate::bounded_map::BoundedMap;
use crate::lesson::FolderId;
use crate::time::Timestamp;

/// Each key with when it was inserted, and the number of insertions.
type Keys = (BTreeMap<u64, u64>, u64);

/// The spam filter's part.
#[derive(Deserialize)]
pub struct Contacts {
    written_to: Keys,
    sent_ids: Keys,
    rescued: Keys,
    disowned: Keys,
}

/// The folder learner's part, for one source. Folders are positions in its own list.
#[derive(Deserialize)]
pub struct OldHabit {
    pub folder: u16,
    drags: u8,
    corrects: Option<u16>,
    settled: bool,
    since: Timestamp,
    last_drag: Timestamp,
    last_topic: Option<u32>,
    history: Option<(u16, u8)>,
}

/// The priority learner's part.
pub struct Dealings {
    pub owner: Owner,
    pub senders: BoundedMap<Reception, 4096>,
    pub written: BoundedMap<Written, 4096>,
    /// Whether the owner began it, and when they last wrote.
    pub threads: BoundedMap<(bool, Timestamp), 4096>,
    pub last_sent: Timestamp,
}

/// `rescued_failing` are the senders of retained messages that were rescued though they failed
/// authentication: only their names lead from that hash to the ordinary one.
pub fn unite(contacts: &Contacts, dealings: Dealings, rescued_failing: &[String]) -> People {
    let Dealings { owner, senders, written, threads, last_sent } = dealings;
    let mut people = People { owner, last_sent, ..People::default() };
    // Unless the priority learner has run out of room, what it lacks came from out-of-office replies.
    if written.iter().count() >= 4096 {
        for &key in contacts.written_to.0.keys() {
            people.correspondents.entry(Name::hashed(key)).written = Some(Written::default());
        }
    }
    if threads.iter().count() >= 4096 {
        contacts.sent_ids.0.keys().for_each(|&key| people.threads.entry(key).is_own = true);
    }
    for (key, &written) in written.iter() {
        people.correspondents.entry(Name::hashed(key)).written = Some(written);
    }
    for (key, &(began, last_written)) in threads.iter() {
        let is_own = contacts.sent_ids.0.contains_key(&key);
        *people.threads.entry(key) = Thread { began, last_written, is_own };
    }
    for (key, &reception) in senders.iter() {
        *people.senders.entry(Name::hashed(key)) = reception;
    }
    for &key in contacts.disowned.0.keys() {
        people.disowned.entry(Name::hashed(key));
    }
    for &key in contacts.rescued.0.keys() {
        people.correspondents.entry(Name::hashed(key)).rescued[0] = true;
    }
    for sender in rescued_failing {
        if contacts.rescued.0.contains_key(&xxh3_64_with_seed(sender.as_bytes(), 1)) {
            let Correspondent { rescued, .. } = people.correspondents.entry(Name::of(sender));
            rescued[1] = true;
        }
    }
    people
}

pub fn add_habit(people: &mut People, key: u64, old: &OldHabit, id: impl Fn(u16) -> FolderId) {
    let OldHabit { drags, settled, since, last_drag, last_topic, .. } = *old;
    *people.habits.0.entry(Name::hashed(key)) = Habit {
        folder: id(old.folder),
        corrects: old.corrects.map(&id),
        history: old.history.map(|(folder, times)| (id(folder), times)),
        drags,
        settled,
        since,
        last_drag,
        last_topic,
    };
}
