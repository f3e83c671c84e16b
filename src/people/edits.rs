//! The owner's own clauses. They outlast the folder's absence and any relearning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Habit;
use crate::lesson::FolderId;
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ruling {
    Pinned,
    Disabled,
    /// From a suggestion. Unlike a pin, it gives way to holds, drags and corrections.
    Accepted,
    /// INBOX's, for mail like some that the owner took back.
    Correction,
}

/// What an edit of a rule has changed, as it was before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Former {
    /// Each clause that the edit names. The rule may not have had it.
    pub clauses: Vec<(String, Option<FormerClause>)>,
    /// By the hash of their names.
    pub habits: Vec<(u64, Habit)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormerClause {
    /// Nothing if it was learned.
    pub ruling: Option<Ruling>,
    pub proven: bool,
    pub right: u32,
    pub wrong: u32,
    pub last_right: Timestamp,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct OfFolder {
    /// The last name under which mail was filed there.
    name: String,
    away: bool,
    /// In the rule syntax.
    clauses: Vec<(String, Ruling)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Edits(BTreeMap<FolderId, OfFolder>);

impl Edits {
    pub fn of(&self, folder: FolderId) -> &[(String, Ruling)] {
        self.0.get(&folder).map_or(&[], |edits| &edits.clauses)
    }

    pub fn add(&mut self, folder: FolderId, clause: String, ruling: Ruling) {
        self.0.entry(folder).or_default().clauses.push((clause, ruling));
    }

    pub fn remove(&mut self, folder: FolderId, is_meant: impl Fn(&str) -> bool) {
        if let Some(edits) = self.0.get_mut(&folder) {
            edits.clauses.retain(|(clause, _)| !is_meant(clause));
        }
    }

    /// A new folder under the name of one that is away, as after a restore, takes up its clauses.
    pub fn name_folder(&mut self, folder: FolderId, name: &str) {
        let known = self.0.remove(&folder);
        let namesake = || self.0.values().rfind(|other| other.away && other.name == name).cloned();
        let clauses = known.or_else(namesake).unwrap_or_default().clauses;
        self.0.insert(folder, OfFolder { name: name.to_owned(), away: false, clauses });
    }

    pub fn retire_folder(&mut self, folder: FolderId) {
        self.0.entry(folder).and_modify(|edits| edits.away = true);
    }
}
