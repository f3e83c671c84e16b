//! Where earlier mail of the same sender, thread or topic went.

use super::neighbours::freshness;
use crate::learn::filing::examples::{Examples, Standing};
use crate::learn::filing::features::Key;
use crate::learn::filing::folders::FolderIndex;
use crate::time::{DAY, Timestamp};

const REMEMBERED: usize = 30;
/// What each precedent counts for, against the one after it.
const FADING: f32 = 0.75;

/// Folders and arrival times, newest first.
pub struct Precedents(Vec<(FolderIndex, Timestamp)>);

impl Precedents {
    pub fn of(key: Option<Key>, examples: &Examples) -> Self {
        let slots = key.into_iter().flat_map(|key| examples.having(key, Standing::Kept));
        Self(
            slots
                .take(REMEMBERED)
                .map(|slot| (examples[slot].place, examples[slot].arrived))
                .collect(),
        )
    }

    pub fn latest(&self) -> Option<FolderIndex> {
        self.0.first().map(|&(place, _)| place)
    }

    /// How many went to the folder, how many did not, its share when later ones count for more,
    /// and how fresh its latest is.
    pub fn inputs(&self, place: FolderIndex, now: Timestamp) -> [f32; 4] {
        let (mut own, mut vote, mut total, mut weight, mut fresh) = (0.0_f32, 0.0, 0.5, 1.0, 0.0);
        for &(went, arrived) in &self.0 {
            if went == place {
                if own == 0.0 {
                    fresh = freshness(arrived, now, 7 * DAY);
                }
                own += 1.0;
                vote += weight;
            }
            total += weight;
            weight *= FADING;
        }
        [own.ln_1p() / 2.0, (self.0.len() as f32 - own).ln_1p() / 2.0, 2.0 * vote / total, fresh]
    }
}
