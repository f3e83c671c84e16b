//! Where "important" begins and "unimportant" ends for this owner.

use serde::{Deserialize, Serialize};

/// In log-odds from the account's average mail. Both are wide: a wrong mark annoys more than a miss.
const IMPORTANT_MARGIN: f32 = 1.0;
const UNIMPORTANT_MARGIN: f32 = -2.0;
/// Where nearly all mail is ignored, merely being above average is not yet important.
const LOWEST_BASE_RATE: f32 = 0.03;
const STEP: f32 = 0.05;
const MAX_RUN: i8 = 4;
const MAX_SHIFT: f32 = 3.0;

/// Corrections in one direction move a threshold ever faster; alternating ones cancel.
#[derive(Default, Serialize, Deserialize)]
struct Shift {
    by: f32,
    run: i8,
}

impl Shift {
    fn push(&mut self, direction: i8) {
        let run = if self.run.signum() == direction { self.run + direction } else { direction };
        self.run = run.clamp(-MAX_RUN, MAX_RUN);
        self.by = (self.by + STEP * f32::from(self.run)).clamp(-MAX_SHIFT, MAX_SHIFT);
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Thresholds {
    /// Without a Later folder, every correction is about the mark.
    #[serde(skip)]
    pub uses_later: bool,
    important: Shift,
    unimportant: Shift,
}

/// The thresholds in log-odds.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// That of the account's mail.
    pub average: f32,
    pub important: f32,
    pub unimportant: f32,
}

impl Thresholds {
    pub fn bounds(&self, base_rate: f32) -> Bounds {
        let rate = base_rate.max(LOWEST_BASE_RATE);
        let average = (rate / (1.0 - rate)).ln();
        let important = average + IMPORTANT_MARGIN + self.important.by;
        let unimportant = average + UNIMPORTANT_MARGIN + self.unimportant.by;
        Bounds { average, important, unimportant: unimportant.min(important) }
    }

    /// Moves the threshold that the message was on the wrong side of. Returns the score that it
    /// should have had: being fetched back from Later does not yet make it important.
    pub fn correct(&mut self, bounds: Bounds, log_odds: f32, upwards: bool) -> f32 {
        let about_later = self.uses_later
            && log_odds < if upwards { bounds.unimportant } else { bounds.important };
        let (shift, bound) = if about_later {
            (&mut self.unimportant, bounds.unimportant)
        } else {
            (&mut self.important, bounds.important)
        };
        if upwards == (log_odds < bound) {
            shift.push(if upwards { -1 } else { 1 });
        }
        bound
    }
}
