//! Bulk senders: what they have sent, and the rules that the owner's choice about one comes to.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::lessons::meaning_of;
use super::roles::Holds;
use crate::clause::{Clause, Literal, Predicate, Template};
use crate::learn::filing::RuleEdit;
use crate::mailbox::{Mailbox, Place};
use crate::message::{Identity, Kind, Message};
use crate::people::Sorts;
use crate::time::{DAY, Timestamp};

/// How far back a sender's mail is counted.
pub const SENDER_DAYS: i64 = 90;
/// A sender has this long to heed an unsubscription.
const UNSUBSCRIBE_GRACE: i64 = 2 * DAY;

/// In log-odds. What may be a person's letter is not offered for blocking.
const SURELY_A_MACHINE: f32 = -1.5;

/// One message of bulk mail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mailing {
    pub message: Identity,
    pub arrived: Timestamp,
    /// A discussion's list, or else its sender's address.
    source: String,
    kind: Kind,
    sort: Sorts,
    /// It is authenticated, and has `List-Unsubscribe`.
    offers_exit: bool,
}

impl Mailing {
    /// Forged mail says nothing about the sender that it names.
    pub fn of(message: &Message) -> Option<Self> {
        let (kind, signals) = (message.kind, &message.signals);
        let source = match kind == Kind::Discussion {
            true => message.list_id.as_deref()?,
            false => (kind.is_mailing() && message.reading.person < SURELY_A_MACHINE)
                .then_some(message.sender())?,
        };
        let is_forged = kind != Kind::Discussion && signals.sender_forged;
        (!source.is_empty() && !is_forged && !signals.server_says_spam).then(|| Self {
            message: message.id,
            arrived: message.arrived,
            source: source.to_owned(),
            kind,
            sort: Sorts::of(message),
            offers_exit: signals.authenticated && message.labels.has("list-unsubscribe"),
        })
    }

    pub fn without_exit(self) -> Self {
        Self { offers_exit: false, ..self }
    }
}

/// What the owner has said is always to become of a sender's mail. The journal stores these by position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// Nothing: it is left to learning.
    Forget,
    Keep,
    /// In the folder of this name.
    File(String),
    Block,
}

pub struct Sender {
    pub name: String,
    /// Newest first.
    pub mailings: Vec<Mailing>,
}

impl Sender {
    /// A message may be among `mailings` twice.
    pub fn gather(mut mailings: Vec<Mailing>, now: Timestamp) -> Vec<Self> {
        let mut counted = BTreeSet::new();
        mailings.retain(|it| now - it.arrived < SENDER_DAYS * DAY && counted.insert(it.message));
        mailings.sort_by_key(|it| std::cmp::Reverse(it.arrived));
        let mut by_source = BTreeMap::<_, Vec<_>>::new();
        mailings
            .into_iter()
            .for_each(|it| by_source.entry(it.source.clone()).or_default().push(it));
        by_source.into_iter().map(|(name, mailings)| Self { name, mailings }).collect()
    }

    pub fn is_list(&self) -> bool {
        self.mailings.iter().all(|it| it.kind == Kind::Discussion)
    }

    /// The mail that a choice is about. A shop's receipts are not hidden along with its adverts.
    fn bulk(&self) -> impl Iterator<Item = &Mailing> {
        let is_receipt = |it: &&Mailing| it.kind == Kind::Receipt;
        let only_receipts = self.mailings.iter().all(|it| is_receipt(&it));
        self.mailings.iter().filter(move |it| only_receipts || !is_receipt(it))
    }

    pub fn sorts(&self) -> Sorts {
        self.bulk().map(|it| it.sort).collect()
    }

    /// An earlier block may have covered more than a new one would.
    pub fn all_sorts(&self) -> Sorts {
        self.mailings.iter().map(|it| it.sort).collect()
    }

    fn predicate(&self) -> Predicate {
        let template = if self.is_list() { Template::ListIs } else { Template::FromIs };
        Predicate { template, text: self.name.clone() }
    }

    pub fn keeping(&self) -> Vec<RuleEdit> {
        vec![RuleEdit::Pin(Clause::from(self.predicate()).to_string())]
    }

    pub fn filing(&self) -> Vec<RuleEdit> {
        let all = Clause::from(self.predicate());
        if self.is_list() {
            return vec![RuleEdit::Choose(all.to_string())];
        }
        let kinds: BTreeSet<_> = self.bulk().map(|it| it.kind).collect();
        kinds
            .into_iter()
            .map(|kind| RuleEdit::Choose(all.clone().and(Predicate::kind_is(kind)).to_string()))
            .collect()
    }

    /// The clause is such as `keeping` or `filing` make.
    pub fn is_meant_by(&self, clause: &Clause) -> bool {
        let own = self.predicate();
        let fits = |Literal { negated, predicate }: &Literal| {
            let is_its_kind = || self.bulk().any(|it| *predicate == Predicate::kind_is(it.kind));
            !negated && (*predicate == own || is_its_kind())
        };
        clause.literals.iter().all(fits) && clause.required().any(|it| *it == own)
    }

    /// The messages whose unsubscribe address may be handed on, newest first.
    pub fn exits(&self, mailbox: &Mailbox) -> impl Iterator<Item = Place> {
        self.mailings.iter().filter(|it| it.offers_exit).filter_map(|mailing| {
            let is_spam = mailbox.present_copies(mailing.message).any(|(place, entry)| {
                entry.teaches_spam()
                    || entry.flags.junk_mark().is_some()
                    || meaning_of(mailbox, place.folder).holds == Holds::Spam
            });
            let (place, _) = mailbox.present_copies(mailing.message).next()?;
            (!is_spam).then_some(place)
        })
    }

    /// How many messages came although the owner had unsubscribed at that time.
    pub fn unheeding(&self, unsubscribed: Timestamp) -> usize {
        self.bulk().filter(|it| it.arrived > unsubscribed + UNSUBSCRIBE_GRACE).count()
    }
}
