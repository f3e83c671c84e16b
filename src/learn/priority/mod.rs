//! The priority score, after Aberdeen, Pacovsky and Slater, "The Learning Behind Gmail Priority
//! Inbox" (2010): a shipped global model, plus a personal one, against a personal threshold.

mod deliveries;
mod evidence;
mod factors;
pub(super) mod format_1;
mod global;
mod histogram;
mod history;

mod personal;
mod ranker;

mod thresholds;

pub use factors::{Factor, MEASURES, Measure, Trend};
pub use global::{Curve, GlobalModel};
pub use ranker::Ranker;
use serde::{Deserialize, Serialize};
pub use thresholds::Bounds;

use crate::people::Reception;

#[derive(Clone, Debug, Default)]
pub struct PriorityEstimate {
    /// 0 where there is no opinion.
    pub log_odds: f64,
    /// Above the owner's threshold, with a record better than chance.
    pub important: bool,
    /// It is likelier to be answered than the average, and the owner takes part where it was sent.
    pub invites_answer: bool,
    /// Low enough to go to Later, with a record better than chance.
    pub unimportant: bool,
    /// The owner's corrections and habits speak clearly against marking such mail.
    pub dismissed: bool,
}

/// Notes store these by position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PriorityEvidence {
    /// Format 1 stored sentences.
    Quoted(String),
    Factor {
        factor: Factor,
        raises: bool,
    },
    /// What became of the sender's earlier mail.
    Sender(Reception),
    /// Format 2 did not say which of the personal model's weights.
    Personal {
        raises: bool,
    },
    /// The owner's own word on this message.
    Called {
        important: bool,
    },
    /// The personal model's weights, and the part of the message that they lie on most.
    Learned {
        about: Aspect,
        raises: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Aspect {
    Sender,
    Domain,
    Audience,
    Subject,
    Folder,
    Words,
}

impl PriorityEvidence {
    /// It says that the owner passes over such mail, which a new account's record cannot show.
    fn alleges_neglect(&self) -> bool {
        use Factor::{
            AudienceActedOn, DomainActedOn, FolderActedOn, PlaceActedOn, SubjectActedOn,
            ThreadActedOn,
        };
        matches!(
            self,
            Self::Factor {
                factor: AudienceActedOn
                    | DomainActedOn
                    | FolderActedOn
                    | SubjectActedOn
                    | PlaceActedOn
                    | ThreadActedOn,
                raises: false
            }
        )
    }

    /// Nothing if that is not known.
    pub fn raises(&self) -> Option<bool> {
        match *self {
            Self::Quoted(_) => None,
            Self::Factor { raises, .. }
            | Self::Personal { raises }
            | Self::Learned { raises, .. } => Some(raises),
            Self::Called { important } => Some(important),
            Self::Sender(it) => Some(it.acted >= 1.0 || 2.0 * it.opened > it.received),
        }
    }
}

/// How a message ranks after all that has been learned since it came.
pub struct SecondLook {
    pub log_odds: f64,
    /// What the owner has called it.
    pub called_important: Option<bool>,
    /// It ranks above ordinary mail, has a claim on the owner, or they have said so.
    pub stands_out: bool,
    /// First those that agree with `stands_out`.
    pub reasons: Vec<PriorityEvidence>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PriorityStanding {
    pub lessons: u64,
    /// Nothing while there are too few lessons to judge by.
    pub auc: Option<f32>,
    /// Its record is better than chance, so it marks important mail.
    pub marks: bool,
}
