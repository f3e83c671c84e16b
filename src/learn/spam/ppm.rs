//! Prediction by partial matching (Bratko and others): the class that compresses a text better wins.
//!
//! Each order escapes to the one below with a fixed weight, down to a uniform order -1. The count
//! of a context is then that of the string ending one byte earlier, so one table serves for both.

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::features::mix;
use crate::learn::math::sum_of_logs;

/// Orders 0 to 4.
const ORDERS: usize = 5;
/// Reading further measured no better.
const READ_BYTES: usize = 1000;
const ESCAPE: f32 = 3.0;
/// Short texts count as having this many neutral bytes more.
const NEUTRAL_BYTES: f32 = 50.0;
const PPM_SCALE: f32 = 2.3;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ppm {
    strings: Counts,
}

impl Ppm {
    pub fn vote(&self, text: &[u8]) -> f32 {
        let strings = strings(text);
        let all_bytes = self.strings.totals().map(|total| total / ORDERS as f32);
        let mut previous = [[0.0; 2]; ORDERS];
        let counts = self.strings.get_all(strings.as_flattened());
        let saved_nats = sum_of_logs(counts.as_chunks::<ORDERS>().0.iter().map(|counts| {
            let (mut context, mut chance) = (all_bytes, [1.0 / 256.0; 2]);
            for (counts, next_context) in counts.iter().zip(&mut previous) {
                let counts = counts.map(f32::from);
                for class in 0..2 {
                    // Pruning can leave a string more frequent than its context.
                    let count = counts[class].min(context[class]);
                    chance[class] = (count + ESCAPE * chance[class]) / (context[class] + ESCAPE);
                }
                context = std::mem::replace(next_context, counts);
            }
            chance[1] / chance[0]
        }));
        (PPM_SCALE * saved_nats / (strings.len() as f32 + NEUTRAL_BYTES)).asinh()
    }

    /// A negative `amount` takes a lesson back.
    pub fn learn(&mut self, text: &[u8], spam: bool, amount: i16) {
        self.strings.learn(strings(text).as_flattened(), spam, amount, 1);
    }
}

/// For each byte, the keys of the strings that end with it, the shortest first.
fn strings(text: &[u8]) -> Vec<[u32; ORDERS]> {
    let mut window = 0_u64;
    let keys = text[..text.len().min(READ_BYTES)].iter().map(|&byte| {
        window = window << 8 | u64::from(byte);
        std::array::from_fn(|order| mix(window << (56 - 8 * order) | order as u64))
    });
    keys.collect()
}
