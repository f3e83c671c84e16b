//! Which folder a message belongs in: readable rules, a statistical second opinion, and one gate
//! that decides whether to act. `docs/learners.md` describes the method.

mod accuracy;
mod by_kind;
mod clause;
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

mod opinion;
mod packed_lists;
mod predictions;
mod rules;
mod sorts;
mod teach;
mod threshold;
mod types;
mod veto;
mod weights;
mod years;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use clause::{Clause, Literal, Predicate, SyntaxError, Template};
pub use explain::FilingEvidence;
use folders::INBOX;
pub use opinion::network::{HIDDEN, Network};
use serde::{Deserialize, Serialize};
pub use types::{
    Basis, ClauseReport, ClauseState, FilingEstimate, FilingSettings, FolderRule, RuleChange,
    RuleEdit,
};
pub use veto::Veto;
pub use weights::{Tuning, Weights};

use crate::lesson::FolderId;
use crate::message::Identity;
use crate::people::People;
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
    /// For a series of folders, the one that the owner last filed new mail in, and the year then.
    chosen_years: BTreeMap<folders::FolderIndex, (FolderId, i32)>,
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

    /// Introduces or renames a folder, with the owner's clauses for it. Names use `/` between levels.
    pub fn name_folder(&mut self, people: &mut People, folder: FolderId, name: &str) {
        self.folders.admit(folder);
        let Some(place) = self.folders.find_exactly(folder) else { return };
        if place != INBOX {
            self.folders.rename(place, name);
            people.edits_mut().name_folder(folder, name);
        }
        let place = self.folders.find(folder).unwrap_or(place);
        for (clause, ruling) in people.edits().of(folder) {
            clause.parse().into_iter().for_each(|clause| self.rules.of(place).set(clause, *ruling));
        }
    }

    /// The folder is gone: it is not guessed again unless it is named anew.
    pub fn retire_folder(&mut self, people: &mut People, folder: FolderId) {
        people.edits_mut().retire_folder(folder);
        people.habits_mut().forget_folder(folder);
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
                .find_exactly(self.current(place, now))
                .map(|it| self.folders[it].name.clone())
        };
        let mut rules: Vec<_> = (self.folders.iter())
            .filter_map(|(place, _)| {
                let mut clauses: Vec<_> =
                    self.rules.get(place)?.entries.iter().map(rules::RuleClause::report).collect();
                clauses.sort_by_key(|clause| (clause.state, Reverse(clause.right)));
                (!clauses.is_empty()).then_some(FolderRule { folder: name(place)?, clauses })
            })
            .collect();
        rules.sort_by(|a, b| a.folder.cmp(&b.folder));
        rules
    }

    /// Why nothing is filed in the folder by itself, if its mail shows it to be no destination.
    pub fn misfit(&self, folder: FolderId) -> Option<Veto> {
        self.no_destination(self.folders.find(folder).filter(|&place| place != INBOX)?)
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
