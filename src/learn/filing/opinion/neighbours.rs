//! How much each retained example resembles a message.

use super::vector::{Component, FIELDS};
use crate::learn::filing::examples::{Examples, Slot, Standing};
use crate::learn::filing::folders::FolderIndex;
use crate::learn::math::dot;
use crate::time::{DAY, Timestamp};

const NEAREST: usize = 10;
const FIELD_SHARES: [f32; FIELDS] = [0.15, 0.15, 0.25, 0.45];
/// A key leads to its newest examples only, which bounds the cost of common ones.
const POSTINGS_PER_KEY: usize = 200;

pub struct Neighbours {
    /// Cosines by slot and field.
    cosines: Vec<[f32; FIELDS]>,
    /// The examples most alike, with their likeness weighted by recency; the best first.
    pub nearest: Vec<(Slot, f32)>,
}

/// How a message compares with one folder's mail.
#[derive(Default)]
pub struct Likeness {
    /// The highest cosine in each field.
    pub best: [f32; FIELDS],
    pub mean: [f32; FIELDS],
    /// The three highest likenesses over all fields.
    pub top: [f32; 3],
    /// The highest likeness when older mail counts for less: over days, and over months.
    pub fresh: [f32; 2],
}

fn overall(cosines: &[f32; FIELDS]) -> f32 {
    dot(cosines, &FIELD_SHARES)
}

/// Falls from 1, to a half at `half_life`.
pub(super) fn freshness(arrived: Timestamp, now: Timestamp, half_life: i64) -> f32 {
    half_life as f32 / (half_life as f32 + now.abs_diff(arrived) as f32)
}

impl Neighbours {
    pub fn of(components: &[Component], examples: &Examples, now: Timestamp) -> Self {
        let mut cosines = vec![[0.0; FIELDS]; examples.slots()];
        for one in components {
            for posting in examples.postings(one.key).iter().rev().take(POSTINGS_PER_KEY) {
                cosines[usize::from(posting.slot())][one.field] += one.weight * posting.weight();
            }
        }
        let mut nearest: Vec<(Slot, f32)> = Vec::with_capacity(NEAREST + 1);
        let mut least = 0.0;
        for (slot, cosines) in cosines.iter().enumerate().rev() {
            let (slot, likeness) = (slot as Slot, overall(cosines));
            if likeness <= least || examples[slot].standing == Standing::Gone {
                continue;
            }
            let weighted =
                likeness * (0.5 + 0.5 * freshness(examples[slot].arrived, now, 30 * DAY));
            if weighted > least {
                nearest
                    .insert(nearest.partition_point(|near| near.1 >= weighted), (slot, weighted));
                nearest.truncate(NEAREST);
                least = nearest.get(NEAREST - 1).map_or(0.0, |near| near.1);
            }
        }
        Self { cosines, nearest }
    }

    /// Each folder's share of the nearest examples' vote, by place.
    pub fn votes(&self, examples: &Examples, folders: usize) -> Vec<f32> {
        let total = 0.01 + self.nearest.iter().map(|near| near.1.powi(2)).sum::<f32>();
        let mut votes = vec![0.0; folders];
        for &(slot, likeness) in &self.nearest {
            votes[usize::from(examples[slot].place)] += likeness.powi(2) / total;
        }
        votes
    }

    pub fn likeness(&self, examples: &Examples, place: FolderIndex, now: Timestamp) -> Likeness {
        let mut found = Likeness::default();
        let mut count = 1.0;
        for slot in examples.in_folder(place).rev() {
            let cosines = &self.cosines[usize::from(slot)];
            for (field, &cosine) in cosines.iter().enumerate() {
                found.best[field] =
                    if cosine > found.best[field] { cosine } else { found.best[field] };
                found.mean[field] += cosine;
            }
            count += 1.0;
            let likeness = overall(cosines);
            if likeness > found.top[2] {
                found.top[2] = likeness;
                found.top.sort_unstable_by(|a, b| b.total_cmp(a));
            }
            for (fresh, half_life) in found.fresh.iter_mut().zip([2 * DAY, 30 * DAY]) {
                if likeness > *fresh {
                    *fresh =
                        fresh.max(likeness * freshness(examples[slot].arrived, now, half_life));
                }
            }
        }
        found.mean = found.mean.map(|sum| sum / count);
        found
    }
}
