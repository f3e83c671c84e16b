//! The ranker as format 1 stored it.

use serde::Deserialize;

use super::Ranker;
use super::deliveries::Deliveries;
use super::histogram::ScoreHistogram;
use super::history::History;
use super::personal::PersonalModel;
use super::thresholds::Thresholds;
use crate::bounded_map::BoundedMap;
use crate::people::format_1::Dealings;
use crate::people::{Owner, Reception, Written};
use crate::time::Timestamp;

#[derive(Deserialize)]
pub struct OldRanker {
    personal: PersonalModel,
    thresholds: Thresholds,
    owner: Owner,
    all: Reception,
    senders: BoundedMap<Reception, 4096>,
    domains: BoundedMap<Reception, 1024>,
    audiences: BoundedMap<Reception, 1024>,
    subjects: BoundedMap<Reception, 1024>,
    folders: BoundedMap<Reception, 512>,
    written: BoundedMap<Written, 4096>,
    threads: BoundedMap<(bool, Timestamp), 4096>,
    last_sent: Timestamp,
    deliveries: Deliveries,
    record: ScoreHistogram,
    signs_of_life: u64,
}

impl OldRanker {
    pub fn split(self) -> (Ranker, Dealings) {
        let Self { all, domains, audiences, subjects, folders, .. } = self;
        let Self { owner, senders, written, threads, last_sent, .. } = self;
        let mut ranker = Ranker::default();
        ranker.history =
            History { all, domains, audiences, subjects, folders, ..History::default() };
        (ranker.personal, ranker.thresholds) = (self.personal, self.thresholds);
        (ranker.deliveries, ranker.record) = (self.deliveries, self.record);
        ranker.signs_of_life = self.signs_of_life;
        (ranker, Dealings { owner, senders, written, threads, last_sent })
    }
}
