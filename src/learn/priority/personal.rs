//! How this owner differs from the global model: hashed weights, updated by PA-II.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::evidence::Evidence;
use super::{Aspect, PriorityEvidence};

const SLOTS: usize = 1 << 15;
const MAX_WORDS: usize = 40;
/// Errors smaller than this teach nothing.
const TOLERANCE: f32 = 0.01;

// A feature's value sets its share of each update: most of a lesson is about the sender.
const SENDER_VALUE: f32 = 1.0;
const GROUP_VALUE: f32 = 0.4;
const FACTOR_VALUE: f32 = 0.08;
const WORD_VALUE: f32 = 0.22;

/// A message's features, frozen at delivery.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Features {
    /// The level of each measure.
    pub levels: Vec<u8>,
    sender: u16,
    groups: [u16; 4],
    words: Vec<u16>,
}

fn slot(family: u64, key: u64) -> u16 {
    (xxh3_64_with_seed(&key.to_le_bytes(), family) % SLOTS as u64) as u16
}

impl Features {
    pub fn freeze(evidence: &Evidence, levels: Vec<u8>) -> Self {
        let groups = &evidence.groups;
        let words = evidence.message.subject_words.iter().chain(evidence.words.iter());
        Self {
            levels,
            sender: slot(0, groups.sender),
            groups: [
                slot(1, groups.domain),
                slot(2, groups.audience),
                slot(3, groups.subject),
                slot(4, groups.folder),
            ],
            words: words.take(MAX_WORDS).map(|word| slot(5, word.hash.into())).collect(),
        }
    }

    fn values(&self) -> impl Iterator<Item = (usize, f32)> {
        let factors = self
            .levels
            .iter()
            .zip(6..)
            .map(|(&level, measure)| (slot(measure, level.into()), FACTOR_VALUE));
        [(self.sender, SENDER_VALUE)]
            .into_iter()
            .chain(self.groups.map(|slot| (slot, GROUP_VALUE)))
            .chain(self.words.iter().map(|&slot| (slot, WORD_VALUE)))
            .chain(factors)
            .map(|(slot, value)| (usize::from(slot), value))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct PersonalModel {
    /// Empty until the first lesson.
    weights: Vec<f32>,
}

impl PersonalModel {
    pub fn log_odds(&self, features: &Features) -> f32 {
        features.values().filter_map(|(slot, value)| Some(self.weights.get(slot)? * value)).sum()
    }

    pub fn evidence(&self, features: &Features) -> PriorityEvidence {
        let raises = self.log_odds(features) > 0.0;
        let pull = |slot: u16| {
            self.weights.get(usize::from(slot)).map_or(0.0, |&it| if raises { it } else { -it })
        };
        let groups = [Aspect::Domain, Aspect::Audience, Aspect::Subject, Aspect::Folder]
            .into_iter()
            .zip(features.groups.map(|slot| GROUP_VALUE * pull(slot)));
        let words = WORD_VALUE * features.words.iter().map(|&slot| pull(slot)).sum::<f32>();
        let parts = groups.chain([
            (Aspect::Words, words),
            (Aspect::Sender, SENDER_VALUE * pull(features.sender)),
        ]);
        let about = parts.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Aspect::Sender, |it| it.0);
        PriorityEvidence::Learned { about, raises }
    }

    /// PA-II (Crammer and others, 2006), with `aggressiveness` as its C.
    pub fn update(&mut self, features: &Features, error: f32, aggressiveness: f32) {
        let loss = error.abs() - TOLERANCE;
        if loss <= 0.0 {
            return;
        }
        let norm: f32 = features.values().map(|(_, value)| value * value).sum();
        let step = loss.copysign(error) / (norm + 0.5 / aggressiveness);
        self.weights.resize(SLOTS, 0.0);
        for (slot, value) in features.values() {
            if let Some(weight) = self.weights.get_mut(slot) {
                *weight += step * value;
            }
        }
    }
}
