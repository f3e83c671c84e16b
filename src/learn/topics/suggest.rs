//! The large, steady topics in a backlog that have no folder yet.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::collection::{Collection, Sketch, TermId};
use super::describe::{Describer, Rule, folder_name};
use super::tracking;
use crate::clause::{Clause, Literal, Template};
use crate::lesson::FolderId;
use crate::message::Identity;
use crate::time::DAY;

const MIN_MESSAGES: usize = 15;
/// A topic is steady when it turns up in this many different weeks; a long thread does not.
const MIN_WEEKS: usize = 3;
/// Of mailing lists, and of other topics.
const MAX_SUGGESTIONS: [usize; 2] = [12, 3];
/// A starter folder would take one sender's routine mail, so it needs this share of the backlog for a folder of its own.
const OWN_FOLDER_SHARE: f32 = 0.1;
const SAMPLES: usize = 3;
/// A topic has a folder once this many of one folder's examples match its rule.
const FILED_EXAMPLES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    /// Letters, digits, spaces and hyphens, and unlike the other suggestions' names.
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
    /// Lists first, then other topics, each with the largest first. `folders` names all the account's folders, with `/` between levels.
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
        let mut suggestions: [Vec<Suggestion>; 2] = Default::default();
        for topic in topics.iter().filter(|topic| self.is_large_and_steady(topic)) {
            let Some(rule) = describer.rule(topic) else { continue };
            let repeats = rule.matches.intersection(&claimed).count() * 2 > rule.matches.len();
            if repeats || rule.matches.len() < MIN_MESSAGES {
                continue;
            }
            claimed.extend(rule.matches.iter().copied());
            let share = |test: fn(&Sketch) -> bool| {
                rule.matches.iter().filter(|&&at| test(&self.sketches[at])).count() as f32
                    / rule.matches.len() as f32
            };
            let (personal, routine) =
                (share(|it| it.personal) > 0.5, share(|it| it.routine.is_some()) > 0.5);
            let first = self.predicate(rule.clauses[0][0]);
            let names_sender = rule
                .clauses
                .iter()
                .flatten()
                .any(|&term| self.predicate(term).template.names_sender());
            let is_list = first.template == Template::ListIs && !routine;
            let is_post = share(|it| !it.personal && !it.automatic) > 0.5;
            let is_minor = (rule.matches.len() as f32) < OWN_FOLDER_SHARE * backlog.len() as f32;
            if (names_sender && (personal || is_post)) || (routine && is_minor) {
                continue;
            }
            let one_name = || {
                let mut names = rule.matches.iter().map(|&at| &*self.sketches[at].sender_name);
                names.next().filter(|first| names.all(|other| other == *first))
            };
            let name = folder_name(first, one_name().filter(|_| !is_list));
            let leaves = folders.iter().filter_map(|folder| folder.rsplit('/').next());
            let mut taken = leaves.chain(suggestions.iter().flatten().map(|it| &*it.name));
            // A sender must not be able to name a folder so that it is taken for Trash.
            if is_ordinary(&name)
                && Suggestion::starter(&name).is_none()
                && !taken.any(|it| it.to_lowercase() == name.to_lowercase())
                && !self.has_folder(&rule, &filed, &describer)
            {
                suggestions[usize::from(!is_list)].push(self.suggestion(name, &rule));
            }
        }
        let best = |(mut group, most): (Vec<Suggestion>, usize)| {
            group.sort_by_key(|it| std::cmp::Reverse(it.count));
            group.into_iter().take(most)
        };
        suggestions.into_iter().zip(MAX_SUGGESTIONS).flat_map(best).collect()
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

        Suggestion {
            name,
            clauses: rule.clauses.iter().map(text).collect(),
            count: rule.matches.len(),
            samples: self.samples(&Vec::from_iter(rule.matches.iter().copied())),
        }
    }

    /// Spread evenly over `messages`.
    pub(super) fn samples(&self, messages: &[usize]) -> Vec<Headline> {
        let headline = |&at: &usize| Headline {
            id: self.sketches[at].id,
            from: self.sender(at).to_owned(),
            subject: self.sketches[at].subject.to_string(),
        };
        messages.iter().step_by(messages.len().div_ceil(SAMPLES).max(1)).map(headline).collect()
    }

    pub(super) fn sender(&self, message: usize) -> &str {
        let mut predicates = self.sketches[message].terms.iter().map(|&term| self.predicate(term));
        predicates.find(|it| it.template == Template::FromIs).map_or("", |it| &it.text)
    }
}
