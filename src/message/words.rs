//! Text as a bounded bag of words, for any script.

use foldhash::{HashMap, HashMapExt};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::unicode::{composed, is_invisible, is_letter_or_number, is_mark};

const MAX_WORDS: usize = 400;
const MAX_WORD_LETTERS: usize = 32;
const MAX_WORD_BYTES: usize = MAX_WORD_LETTERS * char::MAX_LEN_UTF8;

/// A hash that is the same in every release, since models store it.
pub fn hash_text(text: &str) -> u32 {
    xxh3_64(text.as_bytes()) as u32
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub hash: u32,
    pub count: u8,
}

/// Distinct lower-cased words in order of first appearance. Scripts without spaces give character pairs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Words {
    /// Each word is followed by one space.
    text: String,
    slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Slot {
    hash: u32,
    start: u16,
    len: u8,
    count: u8,
}

impl Words {
    pub fn of(text: &str) -> Self {
        Self::of_composed(&composed(text))
    }

    pub(super) fn of_composed(text: &str) -> Self {
        let expected = (text.len() / 8).min(MAX_WORDS);
        let mut words =
            Self { text: String::with_capacity(expected * 7), slots: Vec::with_capacity(expected) };
        let mut places = HashMap::with_capacity(expected);
        split(text, |word| {
            let hash = hash_text(word);
            if let Some(&place) = places.get(&hash) {
                let slot: &mut Slot = &mut words.slots[place];
                slot.count = slot.count.saturating_add(1);
            } else {
                places.insert(hash, words.slots.len());
                words.push(word, hash, 1);
            }
            words.slots.len() < MAX_WORDS
        });
        words
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Word<'_>> + Clone {
        self.slots.iter().map(|slot| Word {
            text: &self.text[usize::from(slot.start)..][..usize::from(slot.len)],
            hash: slot.hash,
            count: slot.count,
        })
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Sorts the words, so that the text cannot be read back from them.
    pub(super) fn forget_order(&mut self) {
        let unsorted = std::mem::take(self);
        let mut words: Vec<_> = unsorted.iter().collect();
        words.sort_unstable_by_key(|word| word.text);
        for word in words {
            self.push(word.text, word.hash, word.count);
        }
    }

    fn push(&mut self, word: &str, hash: u32, count: u8) {
        self.slots.push(Slot { hash, start: self.text.len() as u16, len: word.len() as u8, count });
        self.text.push_str(word);
        self.text.push(' ');
    }
}

/// Calls `take` with each word until it returns false.
fn split(text: &str, mut take: impl FnMut(&str) -> bool) {
    let mut word = String::new();
    let mut unspaced_run = 0;
    let mut last_unspaced = ' ';
    for c in text.chars().chain([' ']) {
        let unspaced = !c.is_ascii() && is_unspaced(c);
        let is_sign = !c.is_ascii() && !unspaced && !is_letter_or_number(c);
        if is_sign && (is_invisible(c) || is_loose_accent(c)) {
            continue;
        }
        if !unspaced && unspaced_run > 0 {
            if unspaced_run == 1 && !take(last_unspaced.encode_utf8(&mut [0; 4])) {
                return;
            }
            unspaced_run = 0;
        }
        if c.is_ascii_alphanumeric() {
            word.push(c.to_ascii_lowercase());
            continue;
        }
        if !c.is_ascii() && !unspaced && !is_sign {
            word.extend(c.to_lowercase().filter(|&c| !is_loose_accent(c)));
            continue;
        }
        if is_sign && !word.is_empty() && is_mark(c) {
            word.push(c);
            continue;
        }
        let fits = word.len() <= MAX_WORD_LETTERS || word.chars().count() <= MAX_WORD_LETTERS;
        if word.len() >= 2 && fits && !take(&word) {
            return;
        }
        word.clear();
        if unspaced {
            if unspaced_run > 0 {
                word.extend([last_unspaced, c]);
                if !take(&word) {
                    return;
                }
                word.clear();
            }
            unspaced_run += 1;
            last_unspaced = c;
        }
    }
}

/// An accent that composes with no letter, such as a mark of stress, is no part of the spelling.
fn is_loose_accent(c: char) -> bool {
    matches!(c, '\u{0300}'..='\u{036f}')
}

/// Thai, Lao, Myanmar, Khmer, kana and Han.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{2fa1f}')
}

/// The stored form leaves out the hashes, which do not compress.
#[derive(Serialize, Deserialize)]
struct Packed(String, Vec<u8>);

impl From<Words> for Packed {
    fn from(words: Words) -> Self {
        Self(words.text, words.slots.iter().map(|slot| slot.count).collect())
    }
}

impl From<Packed> for Words {
    fn from(Packed(text, counts): Packed) -> Self {
        let mut words = Self::default();
        let fitting = text.split(' ').zip(counts).filter(|(word, _)| word.len() <= MAX_WORD_BYTES);
        for (word, count) in fitting.take(MAX_WORDS) {
            words.push(word, hash_text(word), count);
        }
        words
    }
}
