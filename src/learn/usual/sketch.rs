//! A message as two small sets of hashes, from which no text can be read back.

use serde::{Deserialize, Serialize};

use super::dates;
use crate::message::{Identity, Kind, Message, Words};
use crate::time::Timestamp;

/// Those with the lowest hashes, so that two long texts keep the same ones.
const BODY_WORDS: usize = 160;

/// What has become of a message. Stored by position.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    /// It was taken for routine.
    #[default]
    Passed,
    /// It was not, and is still unread.
    Held,
    Read,
    /// It was found in a folder, where the owner or their filter had put it.
    Found,
    /// The owner took it back, flagged it or answered it.
    Wanted,
}

#[derive(Serialize, Deserialize)]
pub struct Sketch {
    pub id: Identity,
    pub kind: Kind,
    #[serde(default)]
    pub arrived: Timestamp,
    #[serde(default)]
    pub need: f32,
    #[serde(default)]
    pub fate: Fate,
    /// The owner dragged it away unread, or blocked it; whether it was addressed to them.
    pub dragged_unread: Option<bool>,
    /// The subject's words and the body's, each in ascending order.
    pub words: [Box<[u16]>; 2],
}

impl Sketch {
    pub fn of(message: &Message, fate: Fate) -> Self {
        let &Message { id, kind, arrived, reading, .. } = message;
        let words = [&message.subject_words, &message.body_words].map(hashes);
        Self { id, kind, arrived, need: reading.need, fate, dragged_unread: None, words }
    }

    /// Each of `others` with how alike it is, from 0 to 1: the mean of the subjects' and the bodies' Dice coefficients.
    pub fn compare<'a>(&self, others: impl Iterator<Item = &'a Self>) -> Vec<(&'a Self, f32)> {
        let overlap = |other: &'a Self| {
            (other, [0, 1].map(|part| shared(&self.words[part], &other.words[part])))
        };
        let overlaps = Vec::from_iter(others.map(overlap));
        let dice = |other: &Self, part: usize, shared: usize, aside: usize| {
            let all = (self.words[part].len() + other.words[part].len()).saturating_sub(2 * aside);
            (2.0 * shared.saturating_sub(aside) as f32 + 0.01) / (all as f32 + 0.01)
        };
        // What it shares even with mail on other subjects is a footer.
        let on_other_subjects =
            overlaps.iter().filter(|(other, shared)| dice(other, 0, shared[0], 0) < 0.3);
        let footer = on_other_subjects.map(|(_, shared)| shared[1]).min().unwrap_or(0);
        let footer = footer.min(self.words[1].len().saturating_sub(3));
        overlaps
            .iter()
            .map(|&(other, shared)| {
                (other, (dice(other, 0, shared[0], 0) + dice(other, 1, shared[1], footer)) / 2.0)
            })
            .collect()
    }

    /// How many words that all its `kin` have it lacks, and how many it has that none of them does.
    pub fn departure(&self, kin: &[&Self], part: usize) -> (usize, usize) {
        let has = |sketch: &Self, word: &u16| sketch.words[part].binary_search(word).is_ok();
        let constant = kin.first().into_iter().flat_map(|it| &it.words[part]);
        let lacking =
            constant.filter(|word| !has(self, word) && kin.iter().all(|it| has(it, word)));
        (
            lacking.count(),
            self.words[part].iter().filter(|word| !kin.iter().any(|it| has(it, word))).count(),
        )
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
