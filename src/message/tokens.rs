//! Features that are kept only as hashes, because no rule or person needs to read them.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Repeats count towards this, so a message keeps fewer.
const MAX_TOKENS: usize = 256;
const SEEN_BITS: usize = 1 << 17;

/// A bounded set of hashes, in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens(Vec<u32>);

impl Tokens {
    pub fn hashes(&self) -> &[u32] {
        &self.0
    }

    /// Whether a header of this lower-case name was found to have this word.
    pub fn has_header_word(&self, name: &str, word: &str) -> bool {
        self.0.binary_search(&token(xxh3_64(name.as_bytes()), word.as_bytes())).is_ok()
    }

    /// The same text is another token in another `context`.
    pub(super) fn add(&mut self, context: u64, text: &[u8]) {
        if !self.is_full() {
            self.0.push(token(context, text));
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= MAX_TOKENS
    }

    pub(super) fn finish(&mut self) {
        self.0.sort_unstable();
        self.0.dedup();
        self.0.shrink_to_fit();
    }
}

/// 28 bits are stored in four bytes.
fn token(context: u64, text: &[u8]) -> u32 {
    (xxh3_64_with_seed(text, context) >> 36) as u32
}

/// Drops repeats, and by collision about one other hash in a hundred, far faster than a sort.
/// Numbers below `SEEN_BITS` never collide.
pub fn distinct(mut hashes: Vec<u32>) -> Vec<u32> {
    let mut seen = [0_u64; SEEN_BITS / 64];
    let mut kept = 0;
    for place in 0..hashes.len() {
        let hash = hashes[place];
        let bit = hash as usize % SEEN_BITS;
        hashes[kept] = hash;
        kept += (!seen[bit / 64] >> (bit % 64) & 1) as usize;
        seen[bit / 64] |= 1 << (bit % 64);
    }
    hashes.truncate(kept);
    hashes
}
