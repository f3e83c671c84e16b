//! A message as two small sets of hashes, from which no text can be read back.

use serde::{Deserialize, Serialize};

use super::dates;
use crate::lesson::FolderId;
use crate::message::{Identity, Kind, Message, Words};

/// Those with the lowest hashes, so that two long texts keep the same ones.
const BODY_WORDS: usize = 160;

pub const FEW_WORDS: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Sketch {
    pub id: Identity,
    pub folder: FolderId,
    pub kind: Kind,
    /// It has list headers.
    pub listed: bool,
    /// The owner dragged it there unread; whether it was addressed to them.
    pub dragged_unread: Option<bool>,
    /// It stood out when it was filed, and so is no measure for others.
    pub exceptional: bool,
    /// How many messages it stands for.
    pub weight: f32,
    /// The subject's words and the body's, each in ascending order.
    pub words: [Box<[u16]>; 2],
}

impl Sketch {
    pub fn of(message: &Message, folder: FolderId) -> Self {
        let (id, kind, listed) = (message.id, message.kind, message.signals.listed);
        let words = [&message.subject_words, &message.body_words].map(hashes);
        Self {
            id,
            folder,
            kind,
            listed,
            dragged_unread: None,
            exceptional: false,
            weight: 1.0,
            words,
        }
    }

    pub fn is_twin_of(&self, other: &Self) -> bool {
        (self.folder, &self.words) == (other.folder, &other.words)
    }

    pub fn has_subject_of(&self, other: &Self) -> bool {
        !self.words[0].is_empty() && self.words[0] == other.words[0]
    }

    /// Their subjects share half their words, or the two differ in few words at all.
    pub fn is_akin_to(&self, other: &Self) -> bool {
        self.has_subject_like(other) || self.distance(other) <= FEW_WORDS
    }

    pub fn has_subject_like(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|it| &it.words[0]);
        3 * shared(own, theirs) >= own.len() + theirs.len()
    }

    /// The words that only one of the two has. A shared footer makes no difference to it.
    pub fn distance(&self, other: &Self) -> usize {
        self.words.iter().zip(&other.words).map(|(a, b)| a.len() + b.len() - 2 * shared(a, b)).sum()
    }

    /// The Jaccard index, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        let pairs = || self.words.iter().zip(&other.words);
        let shared: usize = pairs().map(|(own, other)| shared(own, other)).sum();
        let all: usize = pairs().map(|(own, other)| own.len() + other.len()).sum();
        (shared as f32 + 0.01) / ((all - shared) as f32 + 0.01)
    }
}

/// Numbers and dates differ from one message to the next without making it another.
fn hashes(words: &Words) -> Box<[u16]> {
    let lasting = words.iter().filter(|word| {
        !word.text.bytes().any(|it| it.is_ascii_digit()) && !dates::is_date(word.hash)
    });
    let mut hashes: Vec<_> = lasting.map(|word| word.hash as u16).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.truncate(BODY_WORDS);
    hashes.into()
}

fn shared(a: &[u16], b: &[u16]) -> usize {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
        shared += usize::from(x == y);
        i += usize::from(x <= y);
        j += usize::from(y <= x);
    }
    shared
}
