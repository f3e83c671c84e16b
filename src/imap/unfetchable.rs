//! Messages that the server has and will not give. They are passed over, and asked for again ever more seldom.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::time::Duration;

use tokio::time::Instant;

/// Connections that a message may bring down before it is passed over.
const STRIKES: u32 = 3;
const FIRST_RETRY: Duration = Duration::from_secs(10);
const LONGEST_RETRY: Duration = Duration::from_secs(3600);

/// It outlives connections, so that one message cannot stop an account.
#[derive(Default)]
pub struct Unfetchable {
    /// By wire name and UID.
    folders: BTreeMap<String, BTreeMap<u32, Miss>>,
    /// Those on whose parts the server hung up, which are read from their opening alone.
    pub(super) undescribed: BTreeSet<(String, u32)>,
    blamed: bool,
}

#[derive(Default)]
struct Miss {
    strikes: u32,
    hung_up: bool,
    cause: String,
    /// Until then it is not asked for.
    retry: Option<Instant>,
}

impl Unfetchable {
    /// The UIDs that are passed over in the folder, each with the cause.
    pub fn in_folder(&self, wire: &str) -> impl Iterator<Item = (u32, &str)> {
        let misses = self.folders.get(wire).into_iter().flatten();
        misses.filter(|(_, miss)| miss.strikes >= STRIKES).map(|(&uid, miss)| (uid, &*miss.cause))
    }

    pub fn next_retry(&self) -> Option<Instant> {
        self.folders.values().flat_map(BTreeMap::values).filter_map(|miss| miss.retry).min()
    }

    /// Lets those be asked for again whose time has come, or `all`. Returns their folders.
    pub fn release(&mut self, all: bool) -> BTreeSet<String> {
        let (now, mut wires) = (Instant::now(), BTreeSet::new());
        for (wire, misses) in &mut self.folders {
            for miss in misses.values_mut() {
                if miss.retry.take_if(|at| all || *at <= now).is_some() {
                    wires.insert(wire.clone());
                }
            }
        }
        wires
    }

    /// For when all work is done: what could have been asked for, and was not, is wanted no more.
    pub fn forget_released(&mut self) {
        self.folders.retain(|_, misses| {
            misses.retain(|_, miss| miss.retry.is_some());
            !misses.is_empty()
        });
    }

    /// These have been read, or have gone.
    pub fn forget(&mut self, wire: &str, uids: impl IntoIterator<Item = RangeInclusive<u32>>) {
        if let Some(misses) = self.folders.get_mut(wire) {
            uids.into_iter().for_each(|uids| misses.extract_if(uids, |_, _| true).for_each(drop));
        }
    }

    /// Whether a lost connection was put down to a message, since this was last asked.
    pub fn take_blame(&mut self) -> bool {
        std::mem::take(&mut self.blamed)
    }

    pub(super) fn is_passed_over(&self, wire: &str, uid: u32) -> bool {
        self.get(wire, uid).is_some_and(|miss| miss.retry.is_some())
    }

    /// It may have brought down a connection.
    pub(super) fn is_suspect(&self, wire: &str, uid: u32) -> bool {
        self.get(wire, uid).is_some_and(|miss| miss.hung_up)
    }

    pub(super) fn blame(&mut self, wire: &str, uid: u32, cause: &str) {
        self.blamed = true;
        self.strike(wire, uid, cause, 1).hung_up = true;
    }

    pub(super) fn blame_parts(&mut self, wire: &str, uid: u32) {
        self.blamed = true;
        self.undescribed.insert((wire.to_owned(), uid));
    }

    pub(super) fn pass_over(&mut self, wire: &str, uid: u32, cause: &str) {
        self.strike(wire, uid, cause, STRIKES);
    }

    fn strike(&mut self, wire: &str, uid: u32, cause: &str, at_least: u32) -> &mut Miss {
        let miss = self.folders.entry(wire.to_owned()).or_default().entry(uid).or_default();
        (miss.strikes, miss.cause) = (at_least.max(miss.strikes + 1), cause.to_owned());
        let pause = |retries: u32| (FIRST_RETRY * (1 << retries.min(10))).min(LONGEST_RETRY);
        miss.retry = miss.strikes.checked_sub(STRIKES).map(|it| Instant::now() + pause(it));
        miss
    }

    fn get(&self, wire: &str, uid: u32) -> Option<&Miss> {
        self.folders.get(wire)?.get(&uid)
    }
}
