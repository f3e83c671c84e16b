//! Small numeric tools that the learners share.

pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub fn logit(probability: f32) -> f32 {
    let bounded = probability.clamp(1e-4, 1.0 - 1e-4);
    (bounded / (1.0 - bounded)).ln()
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn add_scaled(sum: &mut [f32], scale: f32, addend: &[f32]) {
    sum.iter_mut().zip(addend).for_each(|(sum, addend)| *sum += scale * addend);
}

/// Turns scores into probabilities, beside one more rival that scores `rival`.
pub fn softmax(scores: &mut [f32], rival: f32) {
    let top = scores.iter().copied().fold(rival, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).max(-30.0).exp());
    let total = scores.iter().sum::<f32>() + (rival - top).exp();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// Takes the logarithm only of long products, which is far faster.
pub fn sum_of_logs(values: impl Iterator<Item = f32>) -> f32 {
    let (mut sum, mut product) = (0.0, 1.0_f64);
    for value in values {
        product *= f64::from(value);
        if !(1e-250..1e250).contains(&product) {
            sum += std::mem::replace(&mut product, 1.0).ln();
        }
    }
    (sum + product.ln()) as f32
}
