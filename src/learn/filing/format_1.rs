//! The filer as format 1 stored it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Filer;
use super::examples::Examples;
use super::folders::Folders;
use super::gate::Gate;
use super::opinion::{Linear, Personal};
use super::predictions::Predictions;
use super::rules::Rules;
use crate::people::People;
use crate::people::format_1::{OldHabit, add_habit};

#[derive(Deserialize)]
pub struct OldFiler {
    folders: Folders,
    examples: Examples,
    rules: Rules,
    linear: Linear,
    personal: Personal,
    habits: BTreeMap<u32, OldHabit>,
    gate: Gate,
    rules_gate: Gate,
    predictions: Predictions,
}

impl OldFiler {
    /// Its habits go to `people`.
    pub fn split(self, people: &mut People) -> Filer {
        let Self {
            folders,
            examples,
            rules,
            linear,
            personal,
            habits,
            gate,
            rules_gate,
            predictions,
        } = self;
        for (&source, habit) in &habits {
            add_habit(people, source, habit, |place| folders[place].id);
        }
        Filer {
            folders,
            examples,
            rules,
            linear,
            personal,
            gate,
            rules_gate,
            predictions,
            ..Filer::default()
        }
    }
}
