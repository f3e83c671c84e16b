//! Bytes to a parsed message, its identity and its features, once for all learners.

mod abridge;
mod address;
mod body;
mod decode;
mod domain;
mod fields;
mod header_style;
mod headers;
mod html;
mod kind;
mod labels;
mod tokens;
mod unicode;
mod unsubscribe;
mod verdicts;
mod words;

use std::borrow::Cow;

pub use abridge::{Part, whole_header};
pub use address::Address;
pub use decode::header_text;
pub use domain::{organisation, with_ascii_domain};
pub use headers::Signals;
pub use kind::{BUCKETS, Kind, KindModel, MODELLED, Scores, Sort, grams, guess_kind, is_robot};
pub use labels::Labels;
use serde::{Deserialize, Serialize};
pub use tokens::{Tokens, distinct};
pub use unicode::visible;
pub use unsubscribe::unsubscribe_address;
pub use words::{Word, Words, hash_text};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::text::clip;
use crate::time::Timestamp;

/// A message is read whole up to this size. Of a longer one, only headers and text are read.
pub const READ_LIMIT: usize = 64 * 1024;
/// How much of those is read.
pub const TEXT_LIMIT: usize = 512 * 1024;
/// How far into a stored message they are looked for.
pub const SEARCH_LIMIT: usize = 64 * 1024 * 1024;
/// Length of each excerpt kept for the character-level spam members.
pub const EXCERPT_BYTES: usize = 2500;

/// What stays the same about a message when it moves between folders.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Identity(pub u64);

impl Identity {
    /// `salt` is secret per account, so that a sender cannot aim for another message's identity.
    pub fn digest(headers: &[u8], size: u32, salt: u64) -> Self {
        Self(xxh3_64_with_seed(headers, salt ^ u64::from(size)))
    }
}

/// The bounded features of one message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: Identity,
    pub arrived: Timestamp,
    pub from: Address,

    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    /// Addresses in `Delivered-To` and `X-Original-To`.
    pub delivered_to: Vec<String>,
    /// The lower-cased identifier in `List-Id`, without its brackets.
    pub list_id: Option<String>,
    pub subject: String,
    pub subject_words: Words,
    pub body_words: Words,
    /// `Message-ID`, without its brackets.
    pub message_id: Option<String>,
    /// Hashes of the ids in `In-Reply-To` and `References`, the direct parent first and the
    /// thread's root last.
    pub ancestors: Vec<u64>,
    pub signals: Signals,
    pub kind: Kind,
    pub labels: Labels,

    /// Its route and the way its header is written.
    pub header_tokens: Tokens,
    /// Its MIME structure, its markup and the sites that it links to.
    pub form_tokens: Tokens,
    pub excerpts: Excerpts,
}

/// Running text. It is dropped before a message is retained.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Excerpts {
    /// Without filters' verdicts and without what was added after delivery.
    pub header: String,
    pub text: String,
}

impl Message {
    /// Never fails: broken mail yields whatever could be read.
    pub fn parse(raw: &[u8], id: Identity, arrived: Timestamp) -> Self {
        Self::parse_with(KindModel::shipped(), raw, id, arrived)
    }

    /// For trying out another model of kinds.
    pub fn parse_with(kinds: KindModel, raw: &[u8], id: Identity, arrived: Timestamp) -> Self {
        let raw = abridge::abridged(raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw));
        let raw = &*without_carriage_returns(&raw);
        let mut message = Self { id, arrived, ..Self::default() };
        let (fields, header_end) = fields::split(raw);
        headers::read(&fields, &mut message);
        verdicts::read(&fields, &mut message);
        header_style::read(&fields, &mut message);
        message.labels = Labels::of(&fields);
        let body = body::read(&fields, &raw[header_end..]);
        message.subject_words = Words::of_composed(&message.subject);
        let text = unicode::composed(&body.text);
        message.body_words = match body.forwarded.is_empty() {
            true => Words::of_composed(&text),
            false => Words::of(&[&*text, &body.forwarded].concat()),
        };

        message.excerpts.text = excerpt(&text);
        message.signals.deceptive_link = body.deceptive_link;
        message.signals.html_only = body.has_html && !body.has_plain_text;
        let sender = message.from.domain().map(organisation);
        message.signals.links_to_sender = body.sites.iter().any(|site| Some(&**site) == sender);
        let form = kind::Form::read(&fields, &body);
        (message.kind, message.signals.plainly_routine) = kinds.classify(&message, &form);
        message.signals.impersonal = form.is_impersonal(&message);
        message.form_tokens = body.form;
        message
    }

    /// The hash under which replies name this message in their `ancestors`.
    pub fn thread_key(&self) -> Option<u64> {
        self.message_id.as_deref().map(headers::thread_key)
    }

    pub fn failed_authentication(&self) -> bool {
        self.signals.dmarc_failure.is_some() || self.signals.spf_failed
    }

    pub fn is_reply(&self) -> bool {
        !self.ancestors.is_empty() || self.subject.starts_with("Re:")
    }

    /// Its list, or else its sender.
    pub fn source(&self) -> &str {
        self.list_id.as_deref().unwrap_or(&self.from.email)
    }

    /// Its headers or its address show that no person wrote it.
    pub fn is_automatic(&self) -> bool {
        self.kind != Kind::Discussion
            && (self.signals.bulk || self.signals.impersonal || is_robot(&self.from.email))
    }

    /// It is of a routine kind, and is not merely a person's mail that reads a little like one.
    pub fn is_routine(&self) -> bool {
        self.kind.is_routine() && (self.is_automatic() || self.signals.plainly_routine)
    }

    /// Such as an out-of-office reply or a bounce, as opposed to a post on a list.
    pub fn is_automatic_reply(&self) -> bool {
        self.signals.bulk && self.list_id.is_none()
    }

    /// Removes the running text, leaving what may be kept for good.
    pub fn reduce_for_retention(&mut self) {
        self.excerpts = Excerpts::default();
        self.body_words.forget_order();
    }
}

/// A server sends CRLF and a mailbox file holds LF; both must give the same features.
fn without_carriage_returns(raw: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\r', raw).is_none() {
        return raw.into();
    }
    let mut plain = Vec::with_capacity(raw.len());
    let mut start = 0;
    for end in memchr::memchr_iter(b'\r', raw).chain([raw.len()]) {
        plain.extend_from_slice(&raw[start..end]);
        start = end + 1;
    }
    plain.into()
}

/// The start of `text`, with each run of white space cut to one character.
fn excerpt(text: &str) -> String {
    let mut excerpt = String::with_capacity(text.len().min(EXCERPT_BYTES + 64));
    for line in text.lines() {
        let mut separator = '\n';
        for word in line.split_ascii_whitespace() {
            if !excerpt.is_empty() {
                excerpt.push(separator);
            }
            separator = ' ';
            let room = EXCERPT_BYTES - excerpt.len();
            if word.len() >= room {
                excerpt.push_str(clip(word, room));
                return excerpt;
            }
            excerpt.push_str(word);
        }
    }
    excerpt
}
