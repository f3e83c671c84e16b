//! The priority score, after Aberdeen, Pacovsky and Slater, "The Learning Behind Gmail Priority
//! Inbox" (2010): a shipped global model, plus a personal one, against a personal threshold.

mod cues;
mod cuts;
mod deliveries;
mod evidence;
mod fit;
mod global;
mod histogram;
mod history;
mod owner;
mod personal;
mod ranker;
mod reasons;
mod thresholds;
mod wording;

pub use fit::Observation;
pub use global::GlobalModel;
pub use ranker::Ranker;
pub use thresholds::Bounds;

#[derive(Clone, Debug, Default)]
pub struct PriorityEstimate {
    /// 0 where there is no opinion.
    pub log_odds: f64,
    /// Above the owner's threshold, with a record better than chance.
    pub important: bool,
    /// Low enough to go to Later, with a record better than chance.
    pub unimportant: bool,
}
