//! How well the scores have foretold what the owner did.

use serde::{Deserialize, Serialize};

const BINS: usize = 32;
const BINS_PER_LOG_ODDS: f32 = 2.0;
const LOWEST_LOG_ODDS: f32 = -11.0;
/// The record reaches back about a thousand lessons.
const FADE: f32 = 0.999;
/// Fewer of either outcome than this prove nothing.
const MIN_OUTCOMES: f32 = 5.0;
/// Standard errors above chance. It is tested after every lesson, so the usual two are too few.
const MARGIN: f32 = 3.0;

/// Histograms of the scores given at delivery.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ScoreHistogram {
    wanted: [f32; BINS],
    ignored: [f32; BINS],
    pub lessons: u64,
}

impl ScoreHistogram {
    /// `interest` runs from 0 for ignored mail to 1 for mail that was acted on.
    pub fn add(&mut self, log_odds: f32, interest: f32) {
        self.wanted.iter_mut().chain(&mut self.ignored).for_each(|count| *count *= FADE);
        let bin = (((log_odds - LOWEST_LOG_ODDS) * BINS_PER_LOG_ODDS) as usize).min(BINS - 1);
        self.wanted[bin] += interest;
        self.ignored[bin] += 1.0 - interest;
        self.lessons += 1;
    }

    /// The share of mail that was wanted, drawn towards one in ten while there is little.
    pub fn base_rate(&self) -> f32 {
        let (wanted, ignored) = self.totals();
        (wanted + 2.0) / (wanted + ignored + 20.0)
    }

    pub fn auc(&self) -> Option<f32> {
        let (wanted, ignored) = self.totals();
        let (mut below, mut wins) = (0.0, 0.0);
        for (wanted, ignored) in self.wanted.iter().zip(self.ignored) {
            wins += wanted * (below + ignored / 2.0);
            below += ignored;
        }
        (wanted.min(ignored) >= MIN_OUTCOMES).then(|| wins / (wanted * ignored))
    }

    /// The Mann-Whitney test.
    pub fn beats_chance(&self) -> bool {
        let (wanted, ignored) = self.totals();
        let standard_error = ((wanted + ignored + 1.0) / (12.0 * wanted * ignored)).sqrt();
        self.auc().is_some_and(|auc| auc > 0.5 + MARGIN * standard_error)
    }

    fn totals(&self) -> (f32, f32) {
        (self.wanted.iter().sum(), self.ignored.iter().sum())
    }
}
