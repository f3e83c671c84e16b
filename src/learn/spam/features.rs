//! A message as the sets of hashes that the members read.

use crate::message::{Message, Word, distinct, hash_text};

const SUBJECT: u32 = 0x5bd1_e995;

#[derive(Default)]
pub(super) struct Features {
    /// The header's tokens, then the content's. These survive retention.
    pub tokens: Vec<u32>,
    content_start: usize,
    /// Empty once the message has lost its excerpts.
    pub running: RunningText,
}

#[derive(Default)]
pub(super) struct RunningText {
    pub header: Vec<u8>,
    pub text: Vec<u8>,
    pub header_grams: Vec<u32>,
    pub text_grams: Vec<u32>,
    pub word_pairs: Vec<u32>,
}

impl Features {
    pub fn of(message: &Message) -> Self {
        let mut tokens = message.header_tokens.hashes().to_vec();
        let words = message.subject_words.len() + message.body_words.len();
        tokens.reserve_exact(1 + message.form_tokens.hashes().len() + words);
        // Late in a long header, the sender may be past the last token.
        tokens.push(hash_text(&message.from.email));
        let content_start = tokens.len();
        tokens.extend(message.form_tokens.hashes());
        tokens.extend(message.subject_words.hashes().map(|hash| hash ^ SUBJECT));
        tokens.extend(message.body_words.hashes());
        Self {
            tokens,
            content_start,
            running: if has_excerpts(message) {
                RunningText::of(
                    message.excerpts.header.as_bytes().to_vec(),
                    [&message.subject, "\n", &message.excerpts.text].concat().into_bytes(),
                )
            } else {
                RunningText::default()
            },
        }
    }

    /// Drops what `unfolded` can work out again, which is most of its size.
    pub fn fold(&mut self) {
        let RunningText { header, text, .. } = std::mem::take(&mut self.running);
        self.running = RunningText { header, text, ..RunningText::default() };
    }

    pub fn unfolded(&self) -> Self {
        let running = RunningText::of(self.running.header.clone(), self.running.text.clone());
        Self { tokens: self.tokens.clone(), content_start: self.content_start, running }
    }

    pub fn has_running_text(&self) -> bool {
        !self.running.text.is_empty()
    }

    pub fn header(&self) -> &[u32] {
        &self.tokens[..self.content_start]
    }

    pub fn content(&self) -> &[u32] {
        &self.tokens[self.content_start..]
    }
}

pub(super) fn has_excerpts(message: &Message) -> bool {
    !(message.excerpts.header.is_empty() && message.excerpts.text.is_empty())
}

/// The words of subject and body, each with its token.
pub(super) fn words(message: &Message) -> impl Iterator<Item = (u32, Word<'_>)> {
    let subject = message.subject_words.iter().map(|word| (word.hash ^ SUBJECT, word));
    subject.chain(message.body_words.iter().map(|word| (word.hash, word)))
}

impl RunningText {
    fn of(header: Vec<u8>, text: Vec<u8>) -> Self {
        Self {
            header_grams: grams(&header),
            text_grams: grams(&text),
            word_pairs: word_pairs(&text),
            header,
            text,
        }
    }
}

pub(super) fn mix(value: u64) -> u32 {
    let spread = value.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((spread ^ (spread >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

fn grams(bytes: &[u8]) -> Vec<u32> {
    distinct(
        bytes
            .windows(4)
            .map(|gram| mix(u32::from_le_bytes([gram[0], gram[1], gram[2], gram[3]]).into()))
            .collect(),
    )
}

fn word_pairs(text: &[u8]) -> Vec<u32> {
    let mut pairs = Vec::with_capacity(text.len() / 4);
    let mut previous = 0;
    for word in text.split(u8::is_ascii_whitespace) {
        // Setting this bit folds the case of ASCII letters.
        let hash = word
            .iter()
            .fold(0_u32, |hash, &byte| hash.wrapping_mul(131).wrapping_add((byte | 0x20).into()));
        pairs.push(mix(u64::from(previous) << 32 | u64::from(hash)));
        previous = hash;
    }
    distinct(pairs)
}
