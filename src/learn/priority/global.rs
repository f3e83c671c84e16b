//! The model that ships with the program: a step function of each measure, summed.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::Factor;

static SHIPPED: LazyLock<Arc<GlobalModel>> = LazyLock::new(|| {
    Arc::new(serde_json::from_str(include_str!("global.json")).expect("global.json is generated"))
});

#[derive(Debug, Serialize, Deserialize)]
pub struct GlobalModel {
    /// For other mail, and for posts to lists.
    pub bias: [f32; 2],
    /// In the order of `MEASURES`.
    pub curves: Vec<Curve>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Curve {
    pub factor: Factor,
    pub steps_at: Vec<f32>,
    /// The log-odds added at each level, which is the number of steps reached. Average mail gets 0.
    /// For other mail, and for posts to lists.
    pub weights: [Vec<f32>; 2],
}

impl Curve {
    pub fn level(&self, reading: f32) -> u8 {
        self.steps_at.partition_point(|&cut| cut <= reading) as u8
    }
}

impl GlobalModel {
    pub fn shipped() -> Arc<Self> {
        Arc::clone(&SHIPPED)
    }

    /// The log-odds that this model alone gives to `Ranker::readings`.
    pub fn score(&self, readings: &[f32]) -> f32 {
        self.log_odds(&self.levels(readings)).unwrap_or_default()
    }

    pub(super) fn levels(&self, readings: &[f32]) -> Vec<u8> {
        self.curves.iter().zip(readings).map(|(curve, &value)| curve.level(value)).collect()
    }

    /// What each measure adds to the log-odds. Nothing if the levels are another model's.
    pub(super) fn contributions(&self, levels: &[u8]) -> impl Iterator<Item = f32> {
        let weigh = move |setting: usize| {
            self.curves.iter().zip(levels).map(move |(curve, &level)| {
                curve.weights[setting].get(usize::from(level)).copied().unwrap_or_default()
            })
        };
        self.setting(levels).into_iter().flat_map(weigh)
    }

    pub(super) fn log_odds(&self, levels: &[u8]) -> Option<f32> {
        Some(self.bias[self.setting(levels)?] + self.contributions(levels).sum::<f32>())
    }

    /// That of mail of which nothing special can be said.
    pub(super) fn ordinary(&self) -> f32 {
        self.bias[0]
    }

    fn setting(&self, levels: &[u8]) -> Option<usize> {
        levels
            .last()
            .filter(|_| levels.len() == self.curves.len())
            .map(|&is_post| usize::from(is_post > 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::priority::factors::MEASURES;

    #[test]
    fn the_shipped_weights_were_fitted_on_todays_cues() {
        let model = GlobalModel::shipped();
        assert!(
            model
                .curves
                .iter()
                .map(|curve| curve.factor)
                .eq(MEASURES.iter().map(|measure| measure.factor))
        );
        assert!(
            model
                .curves
                .iter()
                .all(|curve| curve.weights.iter().all(|it| it.len() == curve.steps_at.len() + 1))
        );
    }
}
