//! A compact sketch of each message, so that a whole backlog fits in memory.

use std::cmp::Reverse;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::clause::{Predicate, Template};
use crate::lesson::FolderId;
use crate::message::{Identity, Kind, Message};
use crate::text::clip;
use crate::time::Timestamp;

const MAX_BODY_WORDS: usize = 100;
const MAX_SUBJECT_BYTES: usize = 120;

/// A position in `Collection::terms`.
pub(super) type TermId = u32;

/// Something that messages can have in common.
pub(super) struct Term {
    /// Its text is empty for a word of the body: those are many, and never go into a rule.
    pub predicate: Predicate,
    pub messages: u32,
}

/// Where the daemon would file a message.
#[derive(Clone, Copy)]
pub struct AllowedMove {
    pub folder: FolderId,
    pub confidence: f32,
    /// It would do so on the owner's order.
    pub pinned: bool,
}

pub(super) struct Sketch {
    pub id: Identity,
    pub arrived: Timestamp,
    /// None for the backlog.
    pub folder: Option<FolderId>,
    pub gate: Option<AllowedMove>,
    pub subject: Box<str>,
    /// Its kind, if a machine sent it and it asks nothing.
    pub routine: Option<Kind>,
    /// A person wrote it, and not to a list.
    pub personal: bool,
    pub automatic: bool,
    pub sender_name: Box<str>,
    /// Sorted.
    pub terms: Box<[TermId]>,
}

impl Sketch {
    pub fn has(&self, term: TermId) -> bool {
        self.terms.binary_search(&term).is_ok()
    }
}

/// Filed mail and an INBOX backlog, added in any order.
#[derive(Default)]
pub struct Collection {
    pub(super) sketches: Vec<Sketch>,
    pub(super) terms: Vec<Term>,
    term_ids: HashMap<u64, TermId>,
}

impl Collection {
    /// An example of `folder`. `FolderId::INBOX` is for mail that the owner put back there on purpose.
    pub fn add_filed(&mut self, message: &Message, folder: FolderId) {
        let sketch = Sketch { folder: Some(folder), ..self.sketch(message) };
        self.sketches.push(sketch);
    }

    /// INBOX mail, with where the daemon would file it. What the server called spam is ignored.
    pub fn add_backlog(&mut self, message: &Message, gate: Option<AllowedMove>) {
        if message.signals.server_says_spam {
            return;
        }

        let sketch = Sketch { gate, ..self.sketch(message) };
        self.sketches.push(sketch);
    }

    pub(super) fn predicate(&self, term: TermId) -> &Predicate {
        &self.terms[term as usize].predicate
    }

    /// Positions in `sketches`, in arrival order.
    pub(super) fn select(&self, wanted: impl Fn(&Sketch) -> bool) -> Vec<usize> {
        let mut chosen: Vec<_> =
            (0..self.sketches.len()).filter(|&at| wanted(&self.sketches[at])).collect();
        chosen.sort_by_key(|&at| self.sketches[at].arrived);
        chosen
    }

    fn sketch(&mut self, message: &Message) -> Sketch {
        let mut terms = Vec::new();
        let mut add = |template, text: &str| {
            if !text.is_empty() {
                terms.push(self.intern(template, text));
            }
        };
        add(Template::ListIs, message.telling_list().unwrap_or_default());
        if !message.signals.sender_forged {
            add(Template::FromIs, &message.from.email);
            add(Template::DomainIs, message.from.domain().unwrap_or_default());
        }
        message.delivered_to.iter().for_each(|email| add(Template::DeliveredToIs, email));
        message.to.iter().chain(&message.cc).for_each(|to| add(Template::RecipientIs, &to.email));
        message.subject_words.iter().for_each(|word| add(Template::SubjectHas, word.text));
        // Not the first words: a retained message has forgotten their order.
        let mut words: Vec<_> = message.body_words.iter().collect();
        if words.len() > MAX_BODY_WORDS {
            words.select_nth_unstable_by_key(MAX_BODY_WORDS, |word| {
                (Reverse(word.count), word.hash)
            });
        }
        words.iter().take(MAX_BODY_WORDS).for_each(|word| add(Template::BodyHas, word.text));

        terms.sort_unstable();
        terms.dedup();
        terms.iter().for_each(|&term| self.terms[term as usize].messages += 1);
        Sketch {
            id: message.id,
            arrived: message.arrived,
            folder: None,
            gate: None,
            subject: clip(&message.subject, MAX_SUBJECT_BYTES).into(),
            terms: terms.into(),
            routine: Some(message.kind).filter(|_| message.kind.is_mailing()),
            automatic: message.is_automatic(),
            personal: matches!(message.kind, Kind::Personal | Kind::Invitation),
            sender_name: clip(&message.from.name, 40).into(),
        }
    }

    fn intern(&mut self, template: Template, text: &str) -> TermId {
        let key = xxh3_64_with_seed(text.as_bytes(), template as u64);
        *self.term_ids.entry(key).or_insert_with(|| {
            let text = if template == Template::BodyHas { String::new() } else { text.into() };
            self.terms.push(Term { predicate: Predicate { template, text }, messages: 0 });
            (self.terms.len() - 1) as TermId
        })
    }
}
