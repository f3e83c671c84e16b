//! What a replay found.

use serde::{Deserialize, Serialize};

use super::filing_score::FilingScore;
use super::priority_score::PrioritySummary;
use super::spam_score::SpamSummary;
use crate::learn::filing::FolderRule;
use crate::learn::topics::Headline;

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    /// Received messages, spam included.
    pub messages: usize,
    pub filing: FilingScore,
    /// Absent without spam.
    pub spam: Option<SpamSummary>,
    /// Absent unless Sent answers some of the mail.
    pub priority: Option<PrioritySummary>,
    /// As they stood at the end, with their trial clauses.
    pub rules: Vec<FolderRule>,
    /// The newest of the good messages that would have been junked.
    pub good_junked: Vec<Headline>,
    /// Starter folders that are counted in, though the account does not have them yet.
    pub supposed: Vec<String>,
    /// Files and folders that were left out, each with the reason.
    pub skipped: Vec<String>,
}
