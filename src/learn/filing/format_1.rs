//! The filer as format 1 stored it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;

use super::Filer;
use super::examples::{Example, Examples, Standing};
use super::features::{habit_key, key_of};
use super::folders::Folders;
use super::gate::Gate;
use super::opinion::{Linear, Personal};
use super::predictions::Predictions;
use super::rules::Rules;
use crate::clause::Predicate;
use crate::message::{Identity, Kind, Sort};
use crate::people::People;
use crate::people::format_1::{OldHabit, add_habit};
use crate::time::Timestamp;

#[derive(Deserialize)]
struct OldExample {
    id: Identity,
    place: u16,
    standing: Standing,
    arrived: Timestamp,
    source: Option<u32>,
    subject: Box<str>,
    size: u16,
}

#[derive(Deserialize)]
pub struct OldFiler {
    folders: Folders,
    examples: Examples<OldExample>,
    rules: Rules,
    linear: Linear,
    personal: Personal,
    habits: BTreeMap<u32, OldHabit>,
    gate: Gate,
    rules_gate: Gate,
    predictions: Predictions,
}

impl OldFiler {
    /// Its habits go to `people`. `kinds` are those of the retained messages.
    pub fn split(self, people: &mut People, kinds: &HashMap<Identity, Kind>) -> Filer {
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
        // An example that was not retained is taken to be like the newest one from its source that was.
        let mut by_source = HashMap::new();
        for old in examples.all() {
            kinds
                .get(&old.id)
                .map(|&kind| by_source.entry((old.source, old.place)).or_insert(kind));
        }
        let examples = examples.upgrade(
            |OldExample { id, place, standing, arrived, source, subject, size }| {
                let kind =
                    kinds.get(&id).or(by_source.get(&(source, place))).copied().unwrap_or_default();
                let example = Example {
                    id,
                    place,
                    standing,
                    arrived,
                    source,
                    subject,
                    size,
                    sort: Sort::of(kind),
                    automatic: kind.is_mailing(),
                };
                (example, key_of(&Predicate::kind_is(kind)))
            },
        );
        for (&source, habit) in &habits {
            let filed = examples.having(source, Standing::Kept).map(|slot| &examples[slot]);
            let sorts: BTreeSet<_> =
                filed.filter(|it| it.place == habit.folder).map(|it| it.sort).collect();
            for sort in
                Sort::ALL.into_iter().filter(|sort| sorts.is_empty() || sorts.contains(sort))
            {
                add_habit(people, habit_key(source, sort), habit, |place| folders[place].id);
            }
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
