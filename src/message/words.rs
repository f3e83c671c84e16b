//! Text as a bounded bag of words, for any script.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::unicode::{composed, is_invisible, is_letter_or_number, is_mark, is_punctuation};

const MAX_WORDS: usize = 400;
const MAX_WORD_LETTERS: usize = 32;
const MAX_WORD_BYTES: usize = MAX_WORD_LETTERS * char::MAX_LEN_UTF8;

/// A hash that is the same in every release, since models store it.
#[inline]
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

    /// For text that is known to be composed, as a message's subject and excerpts are.
    pub fn of_composed(text: &str) -> Self {
        let expected = (text.len() / 3).min(MAX_WORDS);
        let mut words =
            Self { text: String::with_capacity(expected * 7), slots: Vec::with_capacity(expected) };
        // Each word's place in `slots`, from 1. So sparse a table is far faster than a `HashMap`.
        let (mut places, hasher) =
            ([0_u16; 8 * MAX_WORDS.next_power_of_two()], RandomState::default());
        split(&text.to_ascii_lowercase(), |word| {
            let hash = hash_text(word);
            let mut at = hasher.hash_one(hash) as usize % places.len();
            loop {
                match words.slots.get_mut(usize::from(places[at]).wrapping_sub(1)) {
                    Some(slot) if slot.hash == hash => {
                        break slot.count = slot.count.saturating_add(1);
                    }
                    Some(_) => at = (at + 1) % places.len(),
                    None => {
                        words.push(word, hash, 1);
                        break places[at] = words.slots.len() as u16;
                    }
                }
            }
            (words.slots.len() < MAX_WORDS).then_some(())
        });
        words
    }

    pub fn hashes(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().map(|slot| slot.hash)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Word<'_>> + Clone {
        self.slots.iter().map(|slot| Word {
            text: &self.text[usize::from(slot.start)..][..usize::from(slot.len)],
            hash: slot.hash,
            count: slot.count,
        })
    }

    /// The count of each of `wanted` that is there.
    pub fn counts_of<const N: usize>(&self, wanted: &[&str; N]) -> impl Iterator<Item = u8> {
        let hashes = wanted.map(hash_text);
        self.slots.iter().filter(move |slot| hashes.contains(&slot.hash)).map(|slot| slot.count)
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Sorts the words, so that the text cannot be read back from them.
    pub(super) fn forget_order(&mut self) {
        let unsorted = self.clone();
        // Comparing the first bytes as one number settles nearly every pair.
        let opening = |text: &str| {
            let bytes = text.bytes().take(8).zip((0..8).rev());
            bytes.map(|(byte, place)| u64::from(byte) << (8 * place)).sum::<u64>()
        };
        let mut words: Vec<_> = unsorted.iter().map(|word| (opening(word.text), word)).collect();
        words.sort_unstable_by_key(|&(opening, word)| (opening, word.text));
        self.text.clear();
        self.slots.clear();
        for (_, word) in words {
            self.push(word.text, word.hash, word.count);
        }
    }

    #[inline]
    fn push(&mut self, word: &str, hash: u32, count: u8) {
        self.slots.push(Slot { hash, start: self.text.len() as u16, len: word.len() as u8, count });
        self.text.push_str(word);
        self.text.push(' ');
    }
}

/// Calls `take` with each word until it returns nothing. The text has no ASCII capitals, so that most
/// words are slices of it.
fn split(mut text: &str, mut take: impl FnMut(&str) -> Option<()>) -> Option<()> {
    let mut spelling = String::new();
    loop {
        let c = text.chars().next()?;
        text = match Letter::of(c) {
            Letter::Spaced => {
                let (word, rest) = first_word(text, &mut spelling);
                let fits =
                    word.len() <= MAX_WORD_LETTERS || word.chars().count() <= MAX_WORD_LETTERS;
                if word.len() >= 2 && fits {
                    take(word)?;
                }
                rest
            }
            Letter::Unspaced => take_pairs(text, &mut take)?,
            Letter::Silent | Letter::Sign => &text[c.len_utf8()..],
        };
    }
}

/// What a character is to a word.
enum Letter {
    Spaced,
    Unspaced,
    /// It is passed over, even within a word.
    Silent,
    Sign,
}

impl Letter {
    #[inline(always)]
    fn of(c: char) -> Self {
        match c {
            _ if c.is_ascii_alphanumeric() => Self::Spaced,
            _ if c.is_ascii() => Self::Sign,
            _ if is_unspaced(c) => Self::Unspaced,
            _ if is_punctuation(c) => Self::Sign,
            _ if is_letter_or_number(c) => Self::Spaced,
            _ if is_invisible(c) || is_loose_accent(c) => Self::Silent,
            _ => Self::Sign,
        }
    }
}

/// The word that `text` begins with, and what follows it.
fn first_word<'a: 'b, 'b>(text: &'a str, spelling: &'b mut String) -> (&'b str, &'a str) {
    let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphanumeric).count());
    if rest.bytes().next().is_none_or(|byte| byte.is_ascii()) {
        return (word, rest);
    }
    word.clone_into(spelling);
    for (at, c) in rest.char_indices() {
        match Letter::of(c) {
            Letter::Spaced => spelling.extend(c.to_lowercase().filter(|&c| !is_loose_accent(c))),
            Letter::Silent => {}
            Letter::Sign if !spelling.is_empty() && is_mark(c) => spelling.push(c),
            Letter::Sign | Letter::Unspaced => return (spelling, &rest[at..]),
        }
    }
    (spelling, "")
}

/// Takes each pair in the run of unspaced letters that `text` begins with, or its only letter. Returns
/// what follows the run.
fn take_pairs<'a>(text: &'a str, take: &mut impl FnMut(&str) -> Option<()>) -> Option<&'a str> {
    let mut letters = text.char_indices();
    let mut last = 0..letters.next()?.1.len_utf8();
    for (at, c) in letters {
        let end = at + c.len_utf8();
        match Letter::of(c) {
            Letter::Unspaced if at == last.end => take(&text[last.start..end])?,
            Letter::Unspaced => take(&[&text[last], &text[at..end]].concat())?,
            Letter::Silent => continue,
            Letter::Spaced | Letter::Sign => break,
        }
        last = at..end;
    }
    if last.start == 0 {
        take(&text[last.clone()])?;
    }
    Some(&text[last.end..])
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
        let slots = Vec::with_capacity(counts.len().min(MAX_WORDS));
        let mut words = Self { text: String::with_capacity(text.len()), slots };
        let fitting =
            text.split([' ']).zip(counts).filter(|(word, _)| word.len() <= MAX_WORD_BYTES);
        for (word, count) in fitting.take(MAX_WORDS) {
            words.push(word, hash_text(word), count);
        }
        words
    }
}
