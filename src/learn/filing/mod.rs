//! Which folder a message belongs in: readable rules, a statistical second opinion, and one gate
//! that decides whether to act. `docs/learners.md` describes the method.

mod accuracy;
mod by_kind;
mod character;
mod corrections;
mod edit;
mod estimate;
mod examples;
mod explain;
mod features;
mod folders;
pub(super) mod format_1;
mod gate;
pub mod probe;

mod doubt;
mod opinion;
mod packed_lists;
mod predictions;
mod rules;
mod source;
mod teach;
mod threshold;
mod types;
mod weights;
mod years;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use character::Character;
pub use doubt::Doubt;
pub use explain::{FilingEvidence, Veto};
use folders::INBOX;
pub use opinion::network::{HIDDEN, Network};
use serde::{Deserialize, Serialize};
pub use teach::Taught;
pub use types::{
    Basis, ClauseReport, ClauseState, FilingEstimate, FilingSettings, FolderRule, Guess,
    RuleChange, RuleEdit,
};
pub use weights::{Tuning, Weights};

use crate::lesson::FolderId;
use crate::message::Identity;
use crate::people::Order;
use crate::time::Timestamp;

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

    gate: gate::Gate,
    rules_gate: gate::Gate,
    predictions: predictions::Predictions,
    arrivals: by_kind::Arrivals,
    chosen_years: years::Years,
}

impl Filer {
    pub const VERSION: u32 = 1;

    pub fn configure(&mut self, settings: &FilingSettings) {
        self.settings = settings.clone();
    }

    /// Replaces the shipped weights and retention. Like settings, they are not checkpointed.
    pub fn tune(&mut self, tuning: &Tuning) {
        self.tuning = tuning.clone();
    }

    /// Introduces or renames a folder. Names use `/` between levels. It keeps a record of each of the owner's `orders`.
    pub fn name_folder(&mut self, folder: FolderId, name: &str, orders: &[Order]) {
        self.folders.admit(folder);
        let Some(place) = self.folders.find_exactly(folder) else { return };
        if place != INBOX {
            self.folders.rename(place, name);
        }
        let rule = self.rules.of(self.folders.find(folder).unwrap_or(place));
        for order in orders {
            order.clause().into_iter().for_each(|clause| rule.set(clause.clone(), order.ruling));
        }
    }

    /// The folder is gone: it is not guessed again unless it is named anew.
    pub fn retire_folder(&mut self, folder: FolderId) {
        self.folders.admit(folder);
        self.folders.hand_over(folder);
        let Some(place) = self.folders.find_exactly(folder).filter(|&place| place != INBOX) else {
            return;
        };
        self.folders.retire(place);
        *self.rules.of(place) = rules::Rule::default();

        self.predictions.forget(|prediction| prediction.place == place);
        for slot in self.examples.in_folder(place).collect::<Vec<_>>() {
            self.examples.remove(slot);
        }
    }

    /// Every rule that has a clause, by folder name, with its best clauses first.
    pub fn rules(&self, now: Timestamp) -> Vec<FolderRule> {
        let name = |place| {
            self.folders
                .find_exactly(self.chosen_years.current(&self.folders, place, now))
                .map(|it| self.folders[it].name.clone())
        };
        let mut rules: Vec<_> = (self.folders.iter())
            .filter_map(|(place, _)| {
                let mut clauses = self.rules.get(place)?.report(place, &self.examples);
                clauses.sort_by_key(|clause| (clause.state, Reverse(clause.right)));
                (!clauses.is_empty()).then_some(FolderRule { folder: name(place)?, clauses })
            })
            .collect();
        rules.sort_by(|a, b| a.folder.cmp(&b.folder));
        rules
    }

    /// What the folder's mail shows it to be, if no place for new mail.
    pub fn character(&self, folder: FolderId) -> Option<Character> {
        Character::of(
            &self.folders,
            &self.examples,
            self.folders.find(folder).filter(|&place| place != INBOX)?,
        )
    }

    /// The folder that stands for all its years.
    pub fn series_of(&self, folder: FolderId) -> FolderId {
        self.folders.find(folder).map_or(folder, |place| self.folders[place].id)
    }

    /// Of the folder's years, the one for mail that `arrived` then.
    pub fn year_for(&self, folder: FolderId, arrived: Timestamp) -> FolderId {
        self.folders
            .find(folder)
            .map_or(folder, |place| self.chosen_years.current(&self.folders, place, arrived))
    }

    /// How many lessons stand for the folder.
    pub fn lessons(&self, folder: FolderId) -> u32 {
        self.folders.find(folder).map_or(0, |place| self.folders[place].lessons)
    }

    /// Each retained message, with the folder that it was learned for.
    pub fn retained(&self) -> impl Iterator<Item = (Identity, FolderId)> {
        self.folders.iter().flat_map(move |(place, folder)| {
            self.examples.in_folder(place).map(move |slot| (self.examples[slot].id, folder.id))
        })
    }
}
