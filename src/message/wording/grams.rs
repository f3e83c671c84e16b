//! Text as hashed runs of letters, words and pairs of words, which needs no word list for any language.

use crate::message::unicode::is_letter_or_number;
use crate::message::words::is_unspaced;

pub const BUCKETS: usize = 1 << 18;

/// Chosen on senders that were left out of the fit. What a message is about shows at its start, so that counts twice.
const SUBJECT: Span = Span { letters: 120, weight: 0.7 };
const OPENING: Span = Span { letters: 200, weight: 0.7 };
const TEXT: Span = Span { letters: 1200, weight: 1.0 };
/// For runs and for words: their weight, and how many more a text counts as having, so that a few cannot decide alone.
const FAMILIES: [(f32, f32); 2] = [(1.0, 20.0), (1.2, 8.0)];

struct Span {
    letters: usize,
    weight: f32,
}

/// Groups of distinct buckets, each with the value that its buckets take.
pub fn grams(subject: &str, text: &str) -> Vec<(Vec<u32>, f32)> {
    let (subject, _) = Reader::read(subject, SUBJECT.letters);
    let (text, opening) = Reader::read(text, TEXT.letters);
    let mut groups = Vec::with_capacity(6);
    for (((subject, mut first), opening), (weight, padding)) in
        subject.into_iter().zip(text).zip(opening).zip(FAMILIES)
    {
        let value =
            |span: Span, count: usize| weight * span.weight / (count as f32 + padding).sqrt();
        let (in_subject, in_text) = (value(SUBJECT, subject.len()), value(TEXT, first.len()));
        let rest = first.split_off(opening);
        groups.extend([
            (subject, in_subject),
            (first, in_text + value(OPENING, opening)),
            (rest, in_text),
        ]);
    }
    groups
}

struct Reader {
    /// The buckets of runs and of words, in the order in which they first came.
    found: [Vec<u32>; 2],
    seen: [u64; BUCKETS / 64],
    /// The last letters of the word in hand, 21 bits each.
    window: u128,
    word: u64,
    previous_word: u64,
}

const SPACE: u128 = b' ' as u128;

impl Reader {
    /// Also returns how many of each family came in the opening.
    fn read(text: &str, letters: usize) -> ([Vec<u32>; 2], [usize; 2]) {
        let room = letters.min(text.len());
        let found = [Vec::with_capacity(room), Vec::with_capacity(room / 2)];
        let mut reader = Self { found, seen: [0; _], window: SPACE, word: 0, previous_word: 0 };
        let is_address =
            |piece: &&str| piece.is_ascii() && (piece.contains("://") || piece.contains('@'));
        let (mut read, mut opening) = (0, [0; 2]);
        // Padding and rules count too, so that a text of nothing else costs no more than any other.
        let pieces = text.split_ascii_whitespace().filter(|piece| !is_address(piece));
        for c in pieces.flat_map(|piece| piece.chars().chain([' '])).take(4 * letters) {
            read += usize::from(reader.take(c));
            if read <= OPENING.letters {
                opening = reader.found.each_ref().map(Vec::len);
            } else if read >= letters {
                break;
            }
        }
        (reader.found, opening)
    }

    /// Returns whether the character counts as read.
    fn take(&mut self, c: char) -> bool {
        let letter = match c {
            '0'..='9' => '0',
            'a'..='z' | 'A'..='Z' => c.to_ascii_lowercase(),
            _ if c.is_ascii() || !is_letter_or_number(c) => ' ',
            _ if is_unspaced(c) => c,
            _ => c.to_lowercase().next().unwrap_or(c),
        };
        if letter == ' ' && self.window == SPACE {
            return false;
        }
        self.window = self.window << 21 | u128::from(letter);
        if !letter.is_ascii() && is_unspaced(letter) {
            // In scripts without spaces, a word is one or two letters.
            self.add(0, self.run(1));
            self.add(0, self.run(3));
            self.add(1, self.run(2));
            return true;
        }
        self.add(0, self.run(4));
        if letter == ' ' {
            let word = std::mem::take(&mut self.word);
            self.add(1, word);
            self.add(1, mix(self.previous_word ^ 1) ^ word);
            (self.window, self.previous_word) = (SPACE, word);
        } else {
            self.word = mix(self.word ^ u64::from(letter)).rotate_left(29);
        }
        true
    }

    fn run(&self, length: u32) -> u64 {
        let run = self.window & ((1 << (21 * length)) - 1);
        run as u64 ^ ((run >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
    }

    fn add(&mut self, family: usize, hash: u64) {
        let bucket = (mix(hash) >> (64 - BUCKETS.ilog2())) as usize;
        let (word, bit) = (&mut self.seen[bucket / 64], 1 << (bucket % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.found[family].push(bucket as u32);
        }
    }
}

fn mix(hash: u64) -> u64 {
    hash.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
