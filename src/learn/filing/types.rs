//! What the filer is told, and what it reports.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::config::{AccountConfig, Restriction};
use crate::learn::filing::Doubt;
use crate::lesson::FolderId;

#[derive(Clone, Debug, PartialEq)]
pub struct FilingSettings {
    pub precision: f64,
    /// Overrides `precision`, by folder name.
    pub folder_precision: BTreeMap<String, f64>,

    pub rules_only: bool,
    pub grammar: Vec<Restriction>,
}

impl Default for FilingSettings {
    fn default() -> Self {
        Self {
            precision: AccountConfig::default().precision,
            folder_precision: BTreeMap::new(),

            rules_only: false,
            grammar: Vec::new(),
        }
    }
}

/// What the filer makes of a message. `policy::route` decides what follows from it.
#[derive(Clone, Debug, Default)]
pub struct FilingEstimate {
    /// The folder of the first guess that is sure, or else the likeliest one, INBOX included.
    pub likeliest: FolderId,
    /// The probability that `likeliest` is right.
    pub confidence: f64,
    /// In the order of their claim. None is INBOX.
    pub guesses: Vec<Guess>,
    pub runner_up: Option<(FolderId, f64)>,
    /// The owner has lately taken such mail out of this folder, and too little there outweighs that.
    pub taken_out_of: Option<FolderId>,
    /// Folders that hold only other sorts of mail from its source.
    pub other_sorts_in: Vec<FolderId>,
}

#[derive(Clone, Debug, Default)]
pub struct Guess {
    pub folder: FolderId,
    pub basis: Basis,
    /// The probability that it is right.
    pub confidence: f64,
    /// What its basis needs, to hold the folder's precision.
    pub threshold: f64,
    /// The folder's proven clause that matches, in the rule syntax.
    pub clause: Option<String>,
    pub doubt: Option<Doubt>,
}

impl FilingEstimate {
    /// Puts in the place of the guesses one that a sweep has from the message's neighbours. Doubts about its folder stand.
    pub fn guess_by_neighbours(&mut self, folder: FolderId, confidence: f64) {
        let known = self.guesses.iter().find(|it| it.folder == folder).and_then(|it| it.doubt);
        let doubt = known.or(self.other_sorts_in.contains(&folder).then_some(Doubt::OtherSort));
        self.guesses = vec![Guess { folder, confidence, doubt, ..Guess::default() }];
    }
}

impl Guess {
    pub fn is_sure(&self) -> bool {
        self.doubt.is_none() && self.confidence >= self.threshold
    }
}

/// What a guess rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    /// The owner's drags have settled where its source goes.
    Habit,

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
    Chosen,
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
    /// Adds a clause for the owner's choice about a sender.
    Choose(String),
}
