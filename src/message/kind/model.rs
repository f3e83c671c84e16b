//! A linear model over hashed character n-grams, which needs no word list for any language.
//! `examples/fit_kinds` fits it.

use super::Kind;
use crate::message::distinct;
use crate::message::unicode::is_letter_or_number;
use crate::message::words::is_unspaced;

pub const BUCKETS: usize = 1 << 16;
/// Mailing lists are known by their headers alone.
pub const MODELLED: [Kind; 8] = [
    Kind::Personal,
    Kind::Newsletter,
    Kind::Receipt,
    Kind::Notification,
    Kind::Invitation,
    Kind::Code,
    Kind::Security,
    Kind::Failure,
];
/// One for each of `MODELLED`. About 1 is a clear yes and about -1 a clear no.
pub type Scores = [f32; MODELLED.len()];

/// What a message is about shows at its start; further on, footers drown it.
const SUBJECT_LETTERS: usize = 120;
const TEXT_LETTERS: usize = 280;
const SUBJECT_WEIGHT: f32 = 0.7;
/// Short texts count as having this many n-grams more, so that a few cannot decide alone.
const PADDING: f32 = 20.0;

/// For each bucket, and last for the bias, a row of one signed byte for each of `MODELLED`.
#[derive(Clone, Copy)]
pub struct KindModel<'a>(pub &'a [u8]);

impl KindModel<'_> {
    /// What one step of a stored weight stands for.
    pub const UNIT: f32 = 1.0 / 40.0;

    pub fn shipped() -> KindModel<'static> {
        KindModel(include_bytes!("weights.bin"))
    }

    pub fn scores(&self, subject: &str, text: &str) -> Scores {
        let (rows, _) = self.0.as_chunks::<{ MODELLED.len() }>();
        let mut scores = Scores::default();
        let bias = (vec![BUCKETS as u32], 1.0);
        for (buckets, value) in grams(subject, text).into_iter().chain([bias]) {
            let mut sums = [0_i32; MODELLED.len()];
            for row in buckets.iter().filter_map(|&bucket| rows.get(bucket as usize)) {
                sums.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += i32::from(weight as i8));
            }
            scores
                .iter_mut()
                .zip(sums)
                .for_each(|(score, sum)| *score += sum as f32 * value * Self::UNIT);
        }
        scores
    }
}

/// The distinct buckets of the subject and of the text, each with the value that they take.
pub fn grams(subject: &str, text: &str) -> [(Vec<u32>, f32); 2] {
    [(subject, SUBJECT_LETTERS, SUBJECT_WEIGHT), (text, TEXT_LETTERS, 1.0)].map(
        |(text, letters, weight)| {
            let buckets = distinct(buckets(text, letters));
            let value = weight / (buckets.len() as f32 + PADDING).sqrt();
            (buckets, value)
        },
    )
}

/// Runs of 3 and 5 letters within a word, or of 1 and 2 in scripts without spaces.
fn buckets(text: &str, mut letters: usize) -> Vec<u32> {
    const SPACE: u128 = b' ' as u128;
    let mut found = Vec::with_capacity(2 * letters);
    let mut add = |window: u128, length: u32| {
        let gram = window & ((1 << (21 * length)) - 1);
        let folded = gram as u64 ^ ((gram >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
        found.push((folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as u32);
    };
    let is_address =
        |piece: &&str| piece.is_ascii() && (piece.contains("://") || piece.contains('@'));
    for piece in text.split_ascii_whitespace().filter(|piece| !is_address(piece)) {
        let (mut window, mut unspaced) = (SPACE, false);
        for c in piece.chars().chain([' ']) {
            let letter = match c {
                '0'..='9' => '0',
                'a'..='z' | 'A'..='Z' => c.to_ascii_lowercase(),
                _ if c.is_ascii() || !is_letter_or_number(c) => ' ',
                _ if is_unspaced(c) => c,
                _ => c.to_lowercase().next().unwrap_or(c),
            };
            if letter == ' ' && window == SPACE {
                continue;
            }
            let was_unspaced =
                std::mem::replace(&mut unspaced, !c.is_ascii() && is_unspaced(letter));
            window = window << 21 | u128::from(letter);
            if unspaced {
                add(window, 1);
                add(window, 2);
            } else if !was_unspaced {
                add(window, 3);
                add(window, 5);
            }
            if letter == ' ' {
                window = SPACE;
            }
            letters -= 1;
            if letters == 0 {
                return found;
            }
        }
    }
    found
}
