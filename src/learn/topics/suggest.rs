//! The large, steady topics in a backlog that have no folder yet.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::collection::{Collection, TermId};
use super::describe::{Describer, Rule, folder_name};
use super::tracking;
use crate::learn::filing::{Clause, Literal, Template};
use crate::lesson::FolderId;
use crate::message::Identity;
use crate::time::DAY;

const MIN_MESSAGES: usize = 15;
/// A topic is steady when it turns up in this many different weeks; a long thread does not.
const MIN_WEEKS: usize = 3;
const MAX_SUGGESTIONS: usize = 40;
const SAMPLES: usize = 3;
/// A topic has a folder once this many of one folder's examples match its rule.
const FILED_EXAMPLES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    /// Letters, digits and hyphens, and unlike the other suggestions' names.
    pub name: String,
    /// The rule: the text of one or more `Clause`s.
    pub clauses: Vec<String>,
    /// The backlog messages that the rule matches.
    pub count: usize,
    pub samples: Vec<Headline>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Headline {
    pub id: Identity,
    pub from: String,
    pub subject: String,
}

impl Collection {
    /// The largest first. `folders` names all the account's folders, with `/` between levels.
    /// `is_ordinary` says that a name would not be taken for a special folder's.
    pub fn suggestions(
        &self,
        folders: &[String],
        is_ordinary: fn(&str) -> bool,
    ) -> Vec<Suggestion> {
        let backlog = self.select(|sketch| sketch.folder.is_none());
        let filed = self.select(|sketch| sketch.folder.is_some());
        let describer = Describer::new(self, &backlog);
        let topics = tracking::topics(&backlog, &self.vectors(), self.terms.len());
        let mut claimed = BTreeSet::new();
        let mut suggestions: Vec<Suggestion> = Vec::new();
        for topic in topics.iter().filter(|topic| self.is_large_and_steady(topic)) {
            let Some(rule) = describer.rule(topic) else { continue };
            let repeats = rule.matches.intersection(&claimed).count() * 2 > rule.matches.len();
            if repeats || rule.matches.len() < MIN_MESSAGES {
                continue;
            }
            claimed.extend(rule.matches.iter().copied());
            let name = folder_name(self.predicate(rule.clauses[0][0]));
            let leaves = folders.iter().filter_map(|folder| folder.rsplit('/').next());
            let exists = |name: &str| leaves.clone().any(|leaf| leaf.to_lowercase() == name);
            if exists(&name) || self.has_folder(&rule, &filed, &describer) {
                continue;
            }
            let mut unique = name.clone();
            for number in 2.. {
                // A sender must not be able to name a folder so that it is taken for Trash.
                if is_ordinary(&unique)
                    && !exists(&unique)
                    && suggestions.iter().all(|other| other.name != unique)
                {
                    break;
                }
                unique = format!("{name}-{number}");
            }
            suggestions.push(self.suggestion(unique, &rule));
            if suggestions.len() == MAX_SUGGESTIONS {
                break;
            }
        }
        suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.count));
        suggestions
    }

    fn is_large_and_steady(&self, topic: &[usize]) -> bool {
        let weeks = topic.iter().map(|&at| self.sketches[at].arrived.div_euclid(7 * DAY));
        topic.len() >= MIN_MESSAGES && weeks.collect::<BTreeSet<_>>().len() >= MIN_WEEKS
    }

    fn has_folder(&self, rule: &Rule, filed: &[usize], describer: &Describer) -> bool {
        let mut examples = BTreeMap::<Option<FolderId>, usize>::new();
        for &at in filed {
            if rule.clauses.iter().any(|clause| describer.holds(clause, at)) {
                *examples.entry(self.sketches[at].folder).or_default() += 1;
            }
        }
        let movable = rule.matches.iter().filter(|&&at| self.sketches[at].gate.is_some());
        examples.values().any(|&count| count >= FILED_EXAMPLES)
            || movable.count() * 2 > rule.matches.len()
    }

    fn suggestion(&self, name: String, rule: &Rule) -> Suggestion {
        let literal =
            |&term: &TermId| Literal { negated: false, predicate: self.predicate(term).clone() };
        let text = |terms: &Vec<TermId>| {
            Clause { literals: terms.iter().map(literal).collect() }.to_string()
        };
        let spread = rule.matches.iter().step_by(rule.matches.len().div_ceil(SAMPLES));
        Suggestion {
            name,
            clauses: rule.clauses.iter().map(text).collect(),
            count: rule.matches.len(),
            samples: spread.map(|&at| self.sample(at)).collect(),
        }
    }

    fn sample(&self, message: usize) -> Headline {
        let sketch = &self.sketches[message];
        let mut predicates = sketch.terms.iter().map(|&term| self.predicate(term));
        let sender = predicates.find(|predicate| predicate.template == Template::FromIs);
        Headline {
            id: sketch.id,
            from: sender.map(|predicate| predicate.text.clone()).unwrap_or_default(),
            subject: sketch.subject.to_string(),
        }
    }
}
