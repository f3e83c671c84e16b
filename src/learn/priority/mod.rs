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
mod recent;
mod thresholds;
mod wording;

use schemars::JsonSchema;
use serde::Deserialize;

pub use fit::Observation;
pub use global::GlobalModel;
pub use ranker::Ranker;
pub use thresholds::Bounds;

/// Marking important mail.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PrioritySettings {
    /// The keyword that important new mail gets, or `\Flagged`. Empty for none.
    pub mark: String,
    /// An existing folder to which unimportant new mail is moved.
    pub later_folder: Option<String>,
    /// Your addresses, beyond those worked out from the user name and the Sent folder.
    pub own_addresses: Vec<String>,
}

impl Default for PrioritySettings {
    fn default() -> Self {
        Self { mark: "$Important".into(), later_folder: None, own_addresses: Vec::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct PriorityEstimate {
    /// 0 where there is no opinion.
    pub log_odds: f64,
    /// Above the owner's threshold, with a record better than chance.
    pub important: bool,
    /// Low enough to go to Later, with a record better than chance.
    pub unimportant: bool,
}
