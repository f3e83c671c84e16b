//! The owner's orders. They outlast the folder's absence and any relearning.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::Admission;
use super::Habit;
use crate::clause::Clause;
use crate::clause::Predicate;
use crate::lesson::FolderId;
use crate::message::Kind;
use crate::message::Message;
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ruling {
    Pinned,
    Disabled,
    /// From a suggestion. Unlike a pin, it gives way to holds, drags and corrections.
    Accepted,
    /// INBOX's, for mail like some that the owner took back.
    Correction,
    /// From `senders file`. It is kept to like a pin, but gives way to holds.
    Chosen,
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

#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    /// In the rule syntax.
    pub text: String,
    pub ruling: Ruling,
    #[serde(skip)]
    parsed: OnceLock<Option<Clause>>,
}

impl Order {
    pub fn clause(&self) -> Option<&Clause> {
        self.parsed.get_or_init(|| self.text.parse().ok()).as_ref()
    }
}

/// One of the owner's clauses that a message matches.
#[derive(Clone, Debug, PartialEq)]
pub struct Ordered {
    pub folder: FolderId,
    pub ruling: Ruling,
    pub clause: String,
}

/// All that the owner has ordered about one message.
#[derive(Clone, Debug, Default)]
pub struct Orders {
    /// The narrowest first.
    pub clauses: Vec<Ordered>,
    pub blocked: bool,
    /// The clauses by which it goes to Junk, and is marked important.
    pub junked: Option<String>,
    pub marked: Option<String>,
    pub muted: bool,
    pub admission: Admission,
}

impl Orders {
    pub fn ruled(&self, ruling: Ruling) -> impl Iterator<Item = &Ordered> {
        self.clauses.iter().filter(move |it| it.ruling == ruling)
    }

    pub fn has(&self, ruling: Ruling, folder: FolderId) -> bool {
        self.ruled(ruling).any(|it| it.folder == folder)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct OfFolder {
    /// The last name under which mail was filed there.
    name: String,
    away: bool,
    clauses: Vec<Order>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Edits(BTreeMap<FolderId, OfFolder>);

impl Edits {
    pub fn of(&self, folder: FolderId) -> &[Order] {
        self.0.get(&folder).map_or(&[], |edits| &edits.clauses)
    }

    pub fn ruling(&self, folder: FolderId, clause: &Clause) -> Option<Ruling> {
        self.of(folder)
            .iter()
            .find(|it| it.clause().is_some_and(|it| it.same_as(clause)))
            .map(|it| it.ruling)
    }

    /// Puts `ruling` in the place of whatever the folder had for this clause.
    pub fn set(&mut self, folder: FolderId, clause: &Clause, ruling: Option<Ruling>) {
        let orders = &mut self.0.entry(folder).or_default().clauses;
        orders.retain(|it| !it.clause().is_some_and(|it| it.same_as(clause)));
        orders.extend(ruling.map(|ruling| Order {
            text: clause.to_string(),
            ruling,
            parsed: OnceLock::new(),
        }));
    }

    /// Of the folders that are not away.
    pub fn iter(&self) -> impl Iterator<Item = (FolderId, &Order)> {
        let present = self.0.iter().filter(|(_, it)| !it.away);
        present.flat_map(|(&folder, it)| it.clauses.iter().map(move |order| (folder, order)))
    }

    pub(super) fn matching(&self, message: &Message) -> Vec<Ordered> {
        let matches = |(folder, order): (FolderId, &Order)| {
            // The starter folders have none for alerts, which go with the notifications once they are read.
            let takes_alert = |it: &Clause| {
                order.ruling == Ruling::Accepted
                    && message.kind.is_alert()
                    && *it == Predicate::kind_is(Kind::Notification).into()
            };
            let clause = order.clause().filter(|it| it.claims(message) || takes_alert(it))?;
            // A list or a sender says more than a kind.
            let narrowness = (!clause.is_only_of_kind(), clause.literals.len());
            Some((narrowness, Ordered { folder, ruling: order.ruling, clause: order.text.clone() }))
        };
        let mut found = Vec::from_iter(self.iter().filter_map(matches));
        found.sort_by_key(|(narrowness, _)| Reverse(*narrowness));
        found.into_iter().map(|(_, it)| it).collect()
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
