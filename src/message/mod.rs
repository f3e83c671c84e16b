//! Bytes to a parsed message, its identity and its features, once for all learners.

mod abridge;
mod address;
mod author;
mod body;
mod decode;
mod domain;
mod fields;
mod form;
mod forwarder;
mod header_style;
mod headers;
mod hops;
mod html;
mod kind;
mod labels;
mod quoting;
mod subject;
mod tokens;
mod unicode;
mod unsubscribe;
mod verdicts;
pub mod wording;
mod words;

use std::borrow::Cow;

pub use abridge::{Part, whole_header};
pub use address::Address;
pub use author::{AUTHOR_CUES, AuthorCues};
pub use decode::header_text;
pub use domain::{organisation, with_ascii_domain};
pub use forwarder::VIA;
pub use headers::Signals;
pub use kind::{Kind, Sort};
pub use labels::Labels;
use serde::{Deserialize, Serialize};
pub use subject::Subject;
pub use tokens::{Tokens, distinct};
pub use unicode::{folded, visible};
pub use unsubscribe::unsubscribe_address;
pub use verdicts::Witness;
pub use words::{Word, Words, hash_text};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::form::Form;
use self::wording::WordingModel;
use crate::fitted::Fitted;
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
    /// Such as `garden weekly via no-reply@forwarder.example`, where one address sends for many.
    #[serde(default)]
    pub behind_from: Option<String>,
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
    #[serde(default)]
    pub reading: Reading,
    pub labels: Labels,

    /// Its route and the way its header is written.
    pub header_tokens: Tokens,
    /// Its MIME structure, its markup and the sites that it links to.
    pub form_tokens: Tokens,
    pub excerpts: Excerpts,
}

/// What the shipped models make of a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The log-odds that a person wrote it.
    pub person: f32,
    /// As in `wording::Scores`.
    pub need: f32,
    pub action: f32,
}

/// Those models. Others than the shipped ones are for trying out a fit.
#[derive(Clone, Copy)]
pub struct Readers<'a> {
    pub wording: WordingModel<'a>,
    pub author: &'a Fitted,
}

impl Readers<'_> {
    pub fn shipped() -> Self {
        Self { wording: WordingModel::shipped(), author: &author::SHIPPED }
    }
}

/// Running text. It is dropped before a message is retained.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Excerpts {
    /// Without filters' verdicts and without what was added after delivery.
    pub header: String,
    pub text: String,
    /// What its sender wrote and did not quote.
    #[serde(default)]
    pub own: String,
}

impl Message {
    /// Never fails: broken mail yields whatever could be read.
    pub fn parse(raw: &[u8], id: Identity, arrived: Timestamp) -> Self {
        Self::parse_with(Readers::shipped(), raw, id, arrived).0
    }

    /// Also returns the evidence about its author, from which that judgement is fitted.
    pub fn parse_with(
        readers: Readers,
        raw: &[u8],
        id: Identity,
        arrived: Timestamp,
    ) -> (Self, AuthorCues) {
        let raw = abridge::abridged(raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw));
        let raw = &*without_carriage_returns(&raw);
        let mut message = Self { id, arrived, ..Self::default() };
        let (fields, header_end) = fields::split(raw);
        headers::read(&fields, &mut message);
        verdicts::read(&fields, &mut message);
        message.behind_from = forwarder::real_sender(&fields, &message.from);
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
        message.signals.encrypted = body.is_encrypted;
        message.signals.attachment = body.has_attachment;
        message.signals.automatic_reply |= body.has_disposition;
        message.excerpts.own = quoting::own_words(&body.text[..body.first_text_end]);
        let cues = message.read(readers, &Form::read(&fields, &body));
        message.form_tokens = body.form;
        (message, cues)
    }

    fn read(&mut self, readers: Readers, form: &Form) -> AuthorCues {
        let wording = readers.wording.scores(&self.subject, self.worded_text());
        let cues = author::cues(self, form, wording.person);
        self.reading = Reading {
            person: readers.author.log_odds(&cues),
            need: wording.need,
            action: wording.action,
        };
        self.kind = form.kind(self, &wording);
        cues
    }

    /// Gives a reading and a kind to a message whose header is no longer there, and perhaps not its running text either.
    pub fn read_again(&mut self, had_bulk_headers: bool) {
        let words = String::from_iter(self.body_words.iter().flat_map(|word| [word.text, " "]));
        let text = if self.excerpts.text.is_empty() { words } else { self.excerpts.text.clone() };
        let kept = std::mem::replace(
            &mut self.excerpts,
            Excerpts { own: text.clone(), text, header: String::new() },
        );
        let mut form = Form::default();
        form.unsubscribe = had_bulk_headers && self.list_id.is_none();
        self.read(Readers::shipped(), &form);
        self.excerpts = kept;
    }

    /// What the wording model reads. A machine's tables and rules can look like quoting, so only a reply is cut.
    pub fn worded_text(&self) -> &str {
        if self.is_reply() && !self.excerpts.own.is_empty() {
            &self.excerpts.own
        } else {
            &self.excerpts.text
        }
    }

    /// The hash under which replies name this message in their `ancestors`.
    pub fn thread_key(&self) -> Option<u64> {
        self.message_id.as_deref().map(headers::thread_key)
    }

    pub fn failed_authentication(&self) -> bool {
        self.signals.dmarc_failure.is_some() || self.signals.spf_failed
    }

    pub fn is_reply(&self) -> bool {
        !self.ancestors.is_empty() || Subject::read(&self.subject).is_reply
    }

    /// In its sender's own words. A reply only inherits its subject.
    pub fn questions(&self) -> usize {
        quoting::questions_in(&self.excerpts.own)
            + usize::from(!self.is_reply() && self.subject.ends_with(['?', '？']))
    }

    /// Keys for its subject together with each of the other side. They link a reply to a message where ids do not.
    pub fn topics(&self, is_own: bool) -> Vec<u64> {
        let Some(thread) = Subject::read(&self.subject).thread() else { return Vec::new() };
        let others: Vec<_> =
            if is_own { self.to.iter().chain(&self.cc).collect() } else { vec![&self.from] };
        others.iter().map(|it| xxh3_64_with_seed(it.email.as_bytes(), thread)).collect()
    }

    /// The keys of all that it may answer: its ancestors, and if it is a reply its topics.
    pub fn references(&self, is_own: bool) -> Vec<u64> {
        let topics = self.is_reply().then(|| self.topics(is_own));
        [self.ancestors.clone(), topics.unwrap_or_default()].concat()
    }

    /// Whom it is from, for all that goes by sender.
    pub fn sender(&self) -> &str {
        self.behind_from.as_deref().unwrap_or(&self.from.email)
    }

    /// Its list, or else its sender.
    pub fn source(&self) -> &str {
        self.list_id.as_deref().unwrap_or(self.sender())
    }

    /// Its list, unless that is only a mailer's number for its sender, such as `723163616c646518.xt.local`.
    pub fn telling_list(&self) -> Option<&str> {
        let is_number = |id: &str| id.matches(|c: char| c.is_ascii_digit()).count() > 4;
        self.list_id.as_deref().filter(|id| self.kind == Kind::Discussion || !is_number(id))
    }

    /// No person wrote it.
    pub fn is_automatic(&self) -> bool {
        self.kind.is_mailing() || self.kind.is_alert()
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
