//! A message as the keys under which it is indexed.

use std::ops::Range;

use foldhash::{HashSet, HashSetExt};

use crate::clause::{Predicate, Template, address_words};
use crate::message::{Address, Message, Sort, Words, hash_text, organisation};
use crate::people::Name;
use crate::time::DAY;

/// Stored keys are salted with the numbers of the first templates, then of the kinships, then of the rest.
const FIRST_KINSHIP: u32 = 14;
const PERIODS: [i64; 2] = [7 * DAY, 45 * DAY];

/// The hash of a predicate, a kinship or a period.
pub type Key = u32;

pub fn key_of(predicate: &Predicate) -> Key {
    word_key(predicate.template, hash_text(&predicate.text))
}

/// The key of the predicate whose text has this hash.
pub fn word_key(template: Template, hash: u32) -> Key {
    let number = template as u32;
    salted(hash, if number < FIRST_KINSHIP { number } else { number + KINSHIPS as u32 })
}

fn salted(hash: u32, salt: u32) -> Key {
    hash ^ salt.wrapping_mul(0x9e37_79b9)
}

/// A predicate that the message satisfies.
pub struct Term {
    pub key: Key,
    pub template: Template,
    pub count: u8,
    text: Range<usize>,
}

impl Term {
    /// The key of the same text under another template.
    pub fn key_as(&self, template: Template) -> Key {
        // Salting twice undoes it.
        word_key(template, word_key(self.template, self.key))
    }
}

/// Ways for two messages to be of a kind.
#[derive(Clone, Copy)]
pub enum Kinship {
    /// The list, or else the sender.
    Source,
    Domain,
    Recipients,
    SourceAndRecipients,
    /// The subject without reply prefixes and numbers.
    Topic,
    Thread,
}

pub const KINSHIPS: usize = 6;

pub struct Features<'a> {
    pub message: &'a Message,
    pub terms: Vec<Term>,
    /// By `Kinship`.
    pub kin: [Option<Key>; KINSHIPS],
    /// The `Thread` key that replies to this message will have.
    pub offspring: Option<Key>,
    /// The stretches of time, by `PERIODS`, in which it arrived.
    pub periods: [Key; 2],
    keys: HashSet<Key>,
    texts: String,
}

impl<'a> Features<'a> {
    /// A forged sender is left out, and so is the list unless `trust_list`.
    pub fn of(message: &'a Message, trust_list: bool) -> Self {
        let expected = message.body_words.len() + 8 * (message.to.len() + message.cc.len()) + 32;
        let mut features = Self {
            message,
            terms: Vec::with_capacity(expected),
            kin: [None; KINSHIPS],
            offspring: message.thread_key().map(|id| kin_key(Kinship::Thread, id as u32)),
            periods: PERIODS.map(|length| salted((message.arrived / length) as u32, length as u32)),
            keys: HashSet::with_capacity(expected),
            texts: String::with_capacity(8 * expected),
        };
        if trust_list && let Some(list) = &message.list_id {
            features.add_text(Template::ListIs, list);
        }
        if !message.signals.sender_forged {
            features.add_text(Template::FromIs, message.sender());
            features.add_text(Template::FromIs, &message.from.email);
            let domain = message.from.domain().unwrap_or_default();
            features.add_text(Template::DomainIs, domain);
            features.add_text(Template::DomainUnder, organisation(domain));
            let words = address_words(std::slice::from_ref(&message.from));
            features.add_words(Template::FromHas, &words);
        }
        for address in &message.delivered_to {
            features.add_text(Template::DeliveredToIs, address);
        }
        features.add_recipients(Template::ToIs, Template::ToHas, &message.to);
        features.add_recipients(Template::CcIs, Template::CcHas, &message.cc);
        features.add_words(Template::SubjectHas, &message.subject_words);
        features.add_text(Template::KindIs, message.kind.name());
        message.labels.telling().for_each(|label| features.add_text(Template::HeaderHas, label));
        features.note_kinships();
        features.add_words(Template::BodyHas, &message.body_words);
        features
    }

    pub fn has(&self, key: Key) -> bool {
        self.keys.contains(&key)
    }

    pub fn kin(&self, kinship: Kinship) -> Option<Key> {
        self.kin[kinship as usize]
    }

    pub fn text(&self, term: &Term) -> &str {
        &self.texts[term.text.clone()]
    }

    pub fn predicate(&self, term: &Term) -> Predicate {
        Predicate { template: term.template, text: self.text(term).to_owned() }
    }

    /// The predicate behind `Kinship::Source`.
    pub fn source(&self) -> Option<&Term> {
        self.terms.first().filter(|term| term.template <= Template::FromIs)
    }

    /// The same as the owner would name it.
    pub fn named_source(&self) -> Option<Predicate> {
        let is_telling = |term: &&Term| {
            term.template == Template::FromIs || self.message.telling_list().is_some()
        };
        let mut sources = self.terms.iter().take_while(|term| term.template <= Template::FromIs);
        sources.find(is_telling).map(|term| self.predicate(term))
    }

    /// The name under which `people` keeps the habit for this sort of mail from the message's source.
    pub fn habit_name(&self, sort: Sort) -> Option<Name<'_>> {
        Some(Name {
            key: habit_key(self.kin(Kinship::Source)?, sort),
            text: self.text(self.source()?),
        })
    }

    fn add_recipients(&mut self, is: Template, has: Template, addresses: &[Address]) {
        for address in addresses {
            self.add_text(is, &address.email);
            self.add_text(Template::RecipientIs, &address.email);
        }
        let words = address_words(addresses);
        self.add_words(has, &words);
        self.add_words(Template::RecipientHas, &words);
    }

    fn add_words(&mut self, template: Template, words: &Words) {
        for word in words.iter() {
            self.add(template, word.text, word.hash, word.count);
        }
    }

    fn add_text(&mut self, template: Template, text: &str) {
        // A stranger's star must not become a rule's wildcard.
        if !text.is_empty() && !text.contains('*') {
            self.add(template, text, hash_text(text), 1);
        }
    }

    fn add(&mut self, template: Template, text: &str, hash: u32, count: u8) {
        let key = word_key(template, hash);
        if self.keys.insert(key) {
            let start = self.texts.len();
            self.texts.push_str(text);
            self.terms.push(Term { key, template, count, text: start..self.texts.len() });
        }
    }

    fn note_kinships(&mut self) {
        let all = |template| self.terms.iter().filter(move |term| term.template == template);
        let source = self.source().map(|term| term.key);
        let recipients = digest(all(Template::RecipientIs));
        let topic = digest(all(Template::SubjectHas).filter(|term| {
            let word = self.text(term);
            !is_prefix(word) && !word.starts_with(|c: char| c.is_ascii_digit())
        }));
        let pair = source.map(|source| source.rotate_left(9) ^ recipients.unwrap_or(0));
        let domain = all(Template::DomainIs).next().map(|term| term.key);
        self.kin[Kinship::Domain as usize] = domain;
        for (kinship, hash) in [
            (Kinship::Source, source),
            (Kinship::Recipients, recipients),
            (Kinship::SourceAndRecipients, pair),
            (Kinship::Topic, topic),
            (Kinship::Thread, self.message.ancestors.last().map(|&root| root as u32)),
        ] {
            self.kin[kinship as usize] = hash.map(|hash| kin_key(kinship, hash));
        }
    }
}

/// The `Source` key of the mail whose list, or else sender, is the one that `predicate` names.
pub fn source_key(predicate: &Predicate) -> Key {
    kin_key(Kinship::Source, key_of(predicate))
}

pub fn habit_key(source: Key, sort: Sort) -> u64 {
    u64::from(source) << 8 | sort as u64
}

fn kin_key(kinship: Kinship, hash: u32) -> Key {
    salted(hash, FIRST_KINSHIP + kinship as u32)
}

/// A hash of a set, whatever its order.
fn digest<'t>(terms: impl Iterator<Item = &'t Term>) -> Option<u32> {
    terms.map(|term| term.key).reduce(u32::wrapping_add)
}

fn is_prefix(word: &str) -> bool {
    matches!(word, "re" | "fw" | "fwd" | "aw" | "wg" | "sv" | "tr" | "回复" | "转发")
}
