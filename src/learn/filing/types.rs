//! What the filer is told, and what it reports.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Veto;
use crate::config::{AccountConfig, Restriction};
use crate::lesson::FolderId;

#[derive(Clone, Debug, PartialEq)]
pub struct FilingSettings {
    pub precision: f64,
    /// Overrides `precision`, by folder name.
    pub folder_precision: BTreeMap<String, f64>,
    /// Folders that take mail even if they look like a catch-all or a store.
    pub opted_in: BTreeSet<String>,
    pub rules_only: bool,
    pub grammar: Vec<Restriction>,
}

impl Default for FilingSettings {
    fn default() -> Self {
        Self {
            precision: AccountConfig::default().precision,
            folder_precision: BTreeMap::new(),
            opted_in: BTreeSet::new(),
            rules_only: false,
            grammar: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct FilingEstimate {
    /// The likeliest folder, INBOX included.
    pub guess: FolderId,
    /// The probability that `guess` is right.
    pub confidence: f64,
    /// 0 where a pin or the message's source decides, and 1 where no confidence would be enough.
    pub threshold: f64,
    /// The gate allows a move to `guess`.
    pub confident: bool,
    pub runner_up: Option<(FolderId, f64)>,
    /// The clause of `guess` that decided, in the rule syntax. One on trial is only evidence.
    pub clause: Option<String>,
    pub basis: Basis,
    pub veto: Option<Veto>,
}

/// What names the folder, in the order in which they apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    /// INBOX's rule: a clause that the owner pinned, or one from mail that they took back.
    PinnedToInbox,
    TakenBack,
    Pinned,
    /// The owner's drags have settled where its source goes.
    Habit,
    /// A clause from a suggestion that the owner accepted.
    Accepted,
    /// Its list has so far been found in one folder only.
    YoungList,
    #[default]
    Opinion,
    /// The mail most like it from the same source is all in one folder.
    Precedent,
    /// Lately, all mail of its kind has gone to one folder, whoever sent it.
    Kind,
}

/// What a lesson did to a rule: it added a clause, dropped one, or did both to change one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleChange {
    /// By its name at the time.
    pub folder: String,
    pub old: Option<String>,
    pub new: Option<String>,
    /// The new clause matches more than the old one.
    pub widened: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FolderRule {
    pub folder: String,
    pub clauses: Vec<ClauseReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClauseReport {
    pub text: String,
    pub state: ClauseState,
    pub right: u32,
    pub wrong: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClauseState {
    Pinned,
    Correction,
    Accepted,
    Proven,
    Trial,
    Disabled,
}

/// The owner's change to a rule. Clauses are named by their text, so that edits can be replayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RuleEdit {
    /// Adds the clause if need be, and keeps learning away from it.
    Pin(String),
    Replace {
        old: String,
        new: String,
    },
    /// Keeps the clause from acting and from being learned again.
    Disable(String),
    Forget(String),
    /// Adds a suggested clause.
    Accept(String),
}
