//! All that is to happen later: the release of held mail, the waking of snoozed mail, the end of screening or
//! muting, ageing, and another try at a move.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Timer;
use crate::lesson::FolderId;
use crate::message::Identity;
use crate::policy::{Shortcoming, Terms};
use crate::store::{Batch, Result, Space, Store};
use crate::time::Timestamp;

/// It names its message without a UID, so that it outlasts a restore and a renumbering.
pub type Key = (Identity, Slot);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Held,
    Snoozed(FolderId),
    /// Of the intent of this number.
    Retry(u32),
    Aside,
    /// It belongs to no message.
    Ageing,
}

pub const AGEING: Key = (Identity(0), Slot::Ageing);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Appointment {
    Release(Wait),
    Waking(Timer),
    Aside(Aside),
    #[serde(skip)]
    Ageing,
    /// With the warning, if the server refused it. It is not stored, since a new connection tries at once.
    #[serde(skip)]
    Retry(Option<Shortcoming>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    /// The number of the record that says why.
    pub record: u32,
    pub terms: Terms,
    /// A reply would name the message by this.
    pub thread_key: Option<u64>,
    /// Or by this, which is its subject with its sender.
    pub topic: Option<u64>,
    /// When it was first seen to be read.
    pub read_at: Option<Timestamp>,
    pub is_answered: bool,
}

/// A message in the folder for screening or muting, or on its way there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    pub folder: FolderId,
    pub record: u32,
    pub has_arrived: bool,
    pub matter: Matter,
}

/// What the owner speaks of by taking the message out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Matter {
    Sender(u64),
    /// With whether the rest of it has been looked for in INBOX.
    Thread(Vec<u64>, bool),
}

impl Wait {
    pub fn due(&self, delay: i64) -> Option<Timestamp> {
        self.terms.due(self.read_at?, self.is_answered, delay)
    }
}

#[derive(Default)]
pub struct Schedule {
    /// Each with when it is next to be looked at, unless its message changes first.
    all: BTreeMap<Key, (Appointment, Option<Timestamp>)>,
    by_time: BTreeSet<(Timestamp, Key)>,
    retries: BTreeSet<Key>,
    unsaved: BTreeSet<Key>,
}

impl Schedule {
    pub(super) fn load(store: &Store) -> Result<Self> {
        let entry = |((id, slot), appointment): ((u64, u64), _)| {
            let slot = match slot {
                0 => Slot::Held,
                u64::MAX => Slot::Aside,
                folder => Slot::Snoozed(FolderId(folder as u32 - 1)),
            };
            ((Identity(id), slot), (appointment, None))
        };
        let all = store.load(Space::Schedule).map(|row| row.map(entry)).collect::<Result<_>>()?;
        Ok(Self { all, ..Self::default() })
    }

    pub(super) fn save(&mut self, batch: &mut Batch) -> Result<()> {
        for key in std::mem::take(&mut self.unsaved) {
            if let Some(stored) = stored_key(key) {
                batch.put_or_remove(Space::Schedule, stored, self.all.get(&key).map(|it| &it.0))?;
            }
        }
        Ok(())
    }

    pub fn set(&mut self, key: Key, appointment: Appointment, next: Option<Timestamp>) {
        let before = self.take(key);
        if before.as_ref() != Some(&appointment) {
            self.unsaved.insert(key);
        }
        self.retries.extend(matches!(key.1, Slot::Retry(_)).then_some(key));
        self.by_time.extend(next.map(|at| (at, key)));
        self.all.insert(key, (appointment, next));
    }

    pub fn remove(&mut self, key: Key) -> Option<Appointment> {
        let taken = self.take(key)?;
        self.unsaved.insert(key);
        Some(taken)
    }

    fn take(&mut self, key: Key) -> Option<Appointment> {
        let (appointment, next) = self.all.remove(&key)?;
        next.map(|at| self.by_time.remove(&(at, key)));
        self.retries.remove(&key);
        Some(appointment)
    }

    pub fn next_time(&self) -> Option<Timestamp> {
        self.by_time.first().map(|&(at, _)| at)
    }

    /// The messages of at most `limit` appointments whose time has come. A retry needs no more than that.
    pub fn take_due(&mut self, now: Timestamp, limit: usize) -> Vec<Identity> {
        let due = self.by_time.iter().take_while(|&&(at, _)| at <= now).take(limit);
        let keys = Vec::from_iter(due.map(|&(_, key)| key));
        for &key in &keys {
            if let Some(appointment) =
                self.take(key).filter(|it| !matches!(it, Appointment::Retry(_)))
            {
                self.all.insert(key, (appointment, None));
            }
        }
        keys.into_iter().map(|(id, _)| id).collect()
    }

    pub fn messages(&self) -> impl Iterator<Item = Identity> {
        self.all.keys().map(|&(id, _)| id)
    }

    pub fn wait(&self, id: Identity) -> Option<Wait> {
        if let (Appointment::Release(wait), _) = self.all.get(&(id, Slot::Held))? {
            Some(*wait)
        } else {
            None
        }
    }

    pub fn waits(&self) -> impl Iterator<Item = (Identity, Wait)> {
        self.all.iter().filter_map(|(&(id, _), (it, _))| {
            if let Appointment::Release(wait) = it { Some((id, *wait)) } else { None }
        })
    }

    pub fn aside(&self, id: Identity) -> Option<&Aside> {
        if let (Appointment::Aside(aside), _) = self.all.get(&(id, Slot::Aside))? {
            Some(aside)
        } else {
            None
        }
    }

    pub fn asides(&self) -> impl Iterator<Item = (Identity, &Aside)> {
        self.all.iter().filter_map(|(&(id, _), (it, _))| {
            if let Appointment::Aside(aside) = it { Some((id, aside)) } else { None }
        })
    }

    /// Has the folders looked through for old mail by then at the latest.
    pub fn age_by(&mut self, at: Timestamp) {
        let earlier = self.all.get(&AGEING).and_then(|it| it.1);
        self.set(AGEING, Appointment::Ageing, Some(earlier.map_or(at, |it| it.min(at))));
    }

    pub fn timer(&self, id: Identity, folder: FolderId) -> Option<&Timer> {
        self.timers_of(id).find(|it| it.0 == folder).map(|(_, timer)| timer)
    }

    pub fn timers_of(&self, id: Identity) -> impl Iterator<Item = (FolderId, &Timer)> {
        let own = self.all.range((id, Slot::Held)..(id, Slot::Retry(0)));
        own.filter_map(timer).map(|(_, folder, timer)| (folder, timer))
    }

    pub fn timers(&self) -> impl Iterator<Item = (Identity, FolderId, &Timer)> {
        self.all.iter().filter_map(timer)
    }

    pub fn is_put_off(&self, id: Identity, intent: u32) -> bool {
        self.retries.contains(&(id, Slot::Retry(intent)))
    }

    /// What the server said to the intents that are put off.
    pub fn refusals(&self) -> BTreeSet<Shortcoming> {
        let warning = |key| {
            if let (Appointment::Retry(warning), _) = &self.all[key] {
                warning.clone()
            } else {
                None
            }
        };
        self.retries.iter().filter_map(warning).collect()
    }

    pub fn retry_all(&mut self) {
        std::mem::take(&mut self.retries).into_iter().for_each(|key| drop(self.take(key)));
    }
}

fn timer<'a>(
    (key, (appointment, _)): (&Key, &'a (Appointment, Option<Timestamp>)),
) -> Option<(Identity, FolderId, &'a Timer)> {
    if let (&(id, Slot::Snoozed(folder)), Appointment::Waking(timer)) = (key, appointment) {
        Some((id, folder, timer))
    } else {
        None
    }
}

pub fn stored_key((id, slot): Key) -> Option<(u64, u64)> {
    match slot {
        Slot::Held => Some((id.0, 0)),
        Slot::Snoozed(folder) => Some((id.0, u64::from(folder.0) + 1)),
        Slot::Aside => Some((id.0, u64::MAX)),
        Slot::Retry(_) | Slot::Ageing => None,
    }
}
