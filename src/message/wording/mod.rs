//! What a message's wording says of it, by a shipped linear model. `examples/fit_wording` fits it.

mod grams;

pub use grams::{BUCKETS, grams};

use super::Kind;

/// Who wrote a message, and whether to a list, is not for its wording alone to say.
pub const WORDED_KINDS: [Kind; 7] = [
    Kind::Newsletter,
    Kind::Receipt,
    Kind::Notification,
    Kind::Invitation,
    Kind::Code,
    Kind::Security,
    Kind::Failure,
];
/// The questions that the model answers: one for each of `WORDED_KINDS`, and the last three of `Scores`.
pub const HEADS: usize = WORDED_KINDS.len() + 3;

/// About 1 is a clear yes and about -1 a clear no.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scores {
    pub kinds: [f32; WORDED_KINDS.len()],
    /// Its reader would be sorry to have missed it.
    pub need: f32,
    /// If so, something remains to be done after reading.
    pub action: f32,
    pub person: f32,
}

/// For each bucket, and last for the bias, a row of one signed byte for each head.
#[derive(Clone, Copy)]
pub struct WordingModel<'a>(pub &'a [u8]);

impl WordingModel<'_> {
    /// What one step of a stored weight stands for.
    pub const UNIT: f32 = 1.0 / 40.0;

    pub fn shipped() -> WordingModel<'static> {
        WordingModel(include_bytes!("weights.bin"))
    }

    pub fn scores(&self, subject: &str, text: &str) -> Scores {
        let (rows, _) = self.0.as_chunks::<HEADS>();
        let mut scores = [0.0; HEADS];
        for (buckets, value) in
            grams(subject, text).into_iter().chain([(vec![BUCKETS as u32], 1.0)])
        {
            let mut sums = [0_i32; HEADS];
            for row in buckets.iter().filter_map(|&bucket| rows.get(bucket as usize)) {
                sums.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += i32::from(weight as i8));
            }
            scores
                .iter_mut()
                .zip(sums)
                .for_each(|(score, sum)| *score += sum as f32 * value * Self::UNIT);
        }
        let [kinds @ .., need, action, person] = scores;
        Scores { kinds, need, action, person }
    }
}
