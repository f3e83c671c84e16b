//! Partial least squares: the few directions among sparse features that covary most with the label.

use serde::{Deserialize, Serialize};

use crate::learn::math::dot;
use crate::learn::spam::samples::Sample;
use crate::learn::spam::sign;

pub(super) const COMPONENTS: usize = 8;
const DIMENSIONS: usize = 1 << 15;

pub(super) type Point = [f32; COMPONENTS];

#[derive(Serialize, Deserialize)]
pub(super) struct Projection {
    /// What each hashed feature adds to each component.
    directions: Vec<Point>,
    centre: Point,
}

impl Projection {
    /// PLS1 that deflates the scores rather than the features, which thus stay sparse.
    pub fn fit(samples: &[&Sample]) -> Self {
        let mut fitted =
            Self { directions: vec![Point::default(); DIMENSIONS], centre: Point::default() };
        let mut residual: Vec<f32> = samples.iter().map(|sample| sign(sample.spam)).collect();
        subtract_mean(&mut residual);
        let label_length = dot(&residual, &residual).sqrt();
        let mut earlier: Vec<Vec<f32>> = Vec::new();
        let mut explained = Point::default();
        for component in 0..COMPONENTS {
            let mut direction = covariances(samples, &residual);
            let mut scores: Vec<f32> = samples
                .iter()
                .map(|sample| {
                    entries(&sample.tokens).map(|(place, value)| direction[place] * value).sum()
                })
                .collect();
            let mut centre = subtract_mean(&mut scores);
            for (other, other_scores) in earlier.iter().enumerate() {
                let overlap = dot(&scores, other_scores);
                subtract(&mut scores, overlap, other_scores.iter().copied());
                subtract(
                    &mut direction,
                    overlap,
                    fitted.directions.iter().map(|point| point[other]),
                );
                centre -= overlap * fitted.centre[other];
            }
            let length = dot(&scores, &scores).sqrt();
            if length < 1e-4 {
                break;
            }
            scores.iter_mut().for_each(|score| *score /= length);
            for (point, weight) in fitted.directions.iter_mut().zip(direction) {
                point[component] = weight / length;
            }
            fitted.centre[component] = centre / length;
            let covariance = dot(&residual, &scores);
            subtract(&mut residual, covariance, scores.iter().copied());
            explained[component] = covariance / label_length;
            earlier.push(scores);
        }
        // Late components are mostly noise, so each spreads only as far as it explains the label.
        let spread = explained.map(|share| share * (samples.len() as f32).sqrt());
        for point in fitted.directions.iter_mut().chain([&mut fitted.centre]) {
            point.iter_mut().zip(spread).for_each(|(value, spread)| *value *= spread);
        }
        fitted
    }

    pub fn apply(&self, tokens: &[u32]) -> Point {
        let mut point = self.centre.map(|centre| -centre);
        for (place, value) in entries(tokens) {
            subtract(&mut point, -value, self.directions[place]);
        }
        point
    }
}

/// The tokens as a vector of unit length.
fn entries(tokens: &[u32]) -> impl Iterator<Item = (usize, f32)> {
    let value = (tokens.len() as f32).sqrt().recip();
    tokens.iter().map(move |&token| (token as usize % DIMENSIONS, value))
}

fn covariances(samples: &[&Sample], labels: &[f32]) -> Vec<f32> {
    let mut sums = vec![0.0; DIMENSIONS];
    for (sample, label) in samples.iter().zip(labels) {
        entries(&sample.tokens).for_each(|(place, value)| sums[place] += label * value);
    }
    sums
}

fn subtract(from: &mut [f32], times: f32, other: impl IntoIterator<Item = f32>) {
    from.iter_mut().zip(other).for_each(|(value, other)| *value -= times * other);
}

fn subtract_mean(values: &mut [f32]) -> f32 {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    subtract(values, mean, std::iter::repeat(1.0));
    mean
}
