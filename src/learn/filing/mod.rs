//! Which folder a message belongs in: readable rules, a statistical second opinion, and one gate
//! that decides whether to act. `docs/filing.md` describes the method.

mod accuracy;
mod clause;
mod estimate;
mod examples;
mod explain;
mod features;
pub mod fit;
mod folders;
mod gate;
mod habits;
mod opinion;
mod packed_lists;
mod predictions;
mod rules;
mod teach;
mod threshold;
mod types;
mod veto;
mod weights;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use clause::{Clause, Literal, Predicate, SyntaxError, Template};
pub use types::{
    ClauseReport, ClauseState, FilingEstimate, FilingSettings, FolderRule, RuleChange, RuleEdit,
};
pub use weights::{Tuning, Weights};

use super::FolderId;
use examples::Standing;
use folders::INBOX;

#[derive(Default, Serialize, Deserialize)]
pub struct Filer {
    #[serde(skip)]
    settings: FilingSettings,
    #[serde(skip)]
    tuning: Tuning,
    folders: folders::Folders,
    examples: examples::Examples,
    rules: rules::Rules,
    linear: opinion::Linear,
    personal: opinion::Personal,
    habits: habits::Habits,
    gate: gate::Gate,
    rules_gate: gate::Gate,
    predictions: predictions::Predictions,
}

impl Filer {
    pub fn configure(&mut self, settings: &FilingSettings) {
        self.settings = settings.clone();
    }

    /// Replaces the shipped weights and retention. Like settings, they are not checkpointed.
    pub fn tune(&mut self, tuning: &Tuning) {
        self.tuning = tuning.clone();
    }

    /// Introduces or renames a folder. Names use `/` between levels.
    pub fn name_folder(&mut self, folder: FolderId, name: &str) {
        let place = self.folders.admit(folder).or_else(|| self.folders.find(folder));
        if let Some(place) = place.filter(|&place| place != INBOX) {
            self.folders.rename(place, name);
        }
    }

    /// The folder is gone: it is not guessed again unless it is named anew.
    pub fn retire_folder(&mut self, folder: FolderId) {
        let Some(place) = self.folders.admit(folder).filter(|&place| place != INBOX) else {
            return;
        };
        self.folders.retire(place);
        *self.rules.of(place) = rules::Rule::default();
        self.habits.forget(|_, habit| habit.place == place);
        self.predictions.forget(|prediction| prediction.place == place);
        for slot in self.examples.in_folder(place).collect::<Vec<_>>() {
            self.examples.remove(slot);
        }
    }

    /// Every rule that has a clause, by folder name, with its best clauses first.
    pub fn rules(&self) -> Vec<FolderRule> {
        let report = |entry: &rules::RuleClause| ClauseReport {
            text: entry.clause().to_string(),
            state: entry.state(),
            right: entry.right,
            wrong: entry.wrong,
        };
        let mut rules: Vec<_> = (self.folders.iter())
            .filter_map(|(place, folder)| {
                let mut clauses: Vec<_> =
                    self.rules.get(place)?.entries.iter().map(report).collect();
                clauses.sort_by_key(|clause| (clause.state, Reverse(clause.right)));
                (!clauses.is_empty()).then(|| FolderRule { folder: folder.name.clone(), clauses })
            })
            .collect();
        rules.sort_by(|a, b| a.folder.cmp(&b.folder));
        rules
    }

    /// Changes nothing when it fails.
    pub fn edit(&mut self, folder: FolderId, edit: &RuleEdit) -> Result<()> {
        let place = (self.folders.find(folder))
            .filter(|&place| place != INBOX && !self.folders[place].retired)
            .context("only a folder that mail can be filed in has a rule")?;
        self.rules.of(place).edit(edit)?;
        // A habit would go on doing what the clause did.
        if let RuleEdit::Forget(old) | RuleEdit::Replace { old, .. } | RuleEdit::Disable(old) = edit
        {
            let keys: Vec<_> =
                old.parse::<Clause>()?.required().map(features::source_key).collect();
            self.habits.forget(|source, habit| habit.place == place && keys.contains(&source));
        }
        Ok(())
    }

    /// How many retained messages the clause matches, by the folder that they are in.
    pub fn count_matches(&self, clause: &str) -> Result<Vec<(FolderId, usize)>> {
        let mut counts = BTreeMap::new();
        for slot in rules::mail_of(&clause.parse()?, &self.examples, Standing::Kept) {
            *counts.entry(self.folders[self.examples[slot].place].id).or_default() += 1;
        }
        Ok(counts.into_iter().collect())
    }
}
