//! The confidence that a move needs, given how earlier guesses of such confidence turned out.
//!
//! Doubt is one less the confidence. Most moves have next to none, so a calibrated gate meets a
//! precision when it accepts about twice the doubt that the precision allows. The record then
//! widens that a little, or narrows it as far as it takes.

use super::folders::FolderIndex;
use super::predictions::Prediction;

const USUAL_DOUBT: f32 = 2.0;
const WIDEST_DOUBT: f32 = 3.0;
const STEPS: usize = 60;
/// The account aims to make this share of the errors that it is allowed.
const MARGIN: f32 = 0.9;
/// Among many folders, some are unlucky by this many standard deviations.
const FOLDER_LUCK: f32 = 1.5;

/// Guesses and how many of them were wrong.
#[derive(Clone, Copy, Default)]
struct Errors {
    all: f32,
    wrong: f32,
}

impl Errors {
    fn add(&mut self, other: Self) {
        self.all += other.all;
        self.wrong += other.wrong;
    }

    /// By how many standard deviations the errors fall short of `allowed`.
    fn surplus(self, allowed: f32) -> f32 {
        let expected = self.all * allowed;
        (expected - self.wrong) / (expected + 1.0).sqrt()
    }
}

/// The doubt that a surplus justifies, in multiples of the allowed error. A shortfall of one
/// deviation is likely chance and costs little; one of three leaves a fifth of the doubt.
fn justified(surplus: f32) -> f32 {
    let factor =
        if surplus > 0.0 { 1.0 + 0.15 * surplus } else { (-surplus * surplus / 6.0).exp() };
    USUAL_DOUBT * factor
}

/// The lowest confidence at which moves hold `precision`, in the account and in the folder.
pub fn threshold<'a>(
    record: impl Iterator<Item = &'a Prediction>,
    place: FolderIndex,
    precision: f32,
) -> f32 {
    let allowed = (1.0 - precision).max(1e-6);
    let step = (WIDEST_DOUBT * allowed).min(allowed.max(0.5)) / STEPS as f32;
    let mut by_doubt = [(Errors::default(), Errors::default()); STEPS];
    for prediction in record {
        if let Some((account, folder)) =
            by_doubt.get_mut(((1.0 - prediction.confidence) / step) as usize)
            && let Some((right, weight)) = prediction.verdict()
        {
            let one = Errors { all: weight, wrong: weight * f32::from(!right) };
            account.add(one);
            if prediction.place == place {
                folder.add(one);
            }
        }
    }
    let (mut account, mut folder, mut widest) = (Errors::default(), Errors::default(), 0.0);
    for (steps, more) in (1_u8..).zip(by_doubt) {
        account.add(more.0);
        folder.add(more.1);
        let doubt = f32::from(steps) * step;
        let surplus = account.surplus(MARGIN * allowed).min(folder.surplus(allowed) + FOLDER_LUCK);
        if doubt <= justified(surplus) * allowed {
            widest = doubt;
        }
    }
    1.0 - widest
}
