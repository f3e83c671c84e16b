//! Logistic regression on a few inputs, by Newton steps on one weight at a time.

use mailroost::fitted::Fitted;
use mailroost::learn::math::sigmoid;

const PASSES: usize = 300;

pub struct Sample {
    pub inputs: Vec<f32>,
    pub label: bool,
    pub weight: f32,
}

/// `penalty` draws each weight but the first, which is the bias, towards 0. None falls below what `floors` has for its name.
pub fn fit(names: &[&str], samples: &[Sample], penalty: f32, floors: &[(&str, f32)]) -> Fitted {
    let (mut weights, mut scores) = (vec![0.0_f32; names.len()], vec![0.0; samples.len()]);
    for at in (0..names.len()).cycle().take(PASSES * names.len()) {
        let penalty = if at == 0 { 0.01 } else { penalty };
        let (mut slope, mut curvature) = (-penalty * weights[at], penalty);
        for (sample, &score) in samples.iter().zip(&scores).filter(|(it, _)| it.inputs[at] != 0.0) {
            let (predicted, input) = (sigmoid(score), sample.inputs[at]);
            slope += sample.weight * input * (f32::from(sample.label) - predicted);
            curvature += sample.weight * input * input * predicted * (1.0 - predicted);
        }
        let floor = floors.iter().find(|it| it.0 == names[at]).map_or(f32::MIN, |it| it.1);
        let step = (slope / curvature).clamp(-1.0, 1.0).max(floor - weights[at]);
        weights[at] += step;
        scores.iter_mut().zip(samples).for_each(|(score, it)| *score += step * it.inputs[at]);
    }
    Fitted(
        names
            .iter()
            .zip(weights)
            .map(|(&name, it)| (name.into(), (it * 100.0).round() / 100.0))
            .collect(),
    )
}

/// One weight a line.
pub fn json(fitted: &Fitted) -> String {
    let lines =
        Vec::from_iter(fitted.0.iter().map(|(name, weight)| format!("  [{name:?}, {weight:?}]")));
    format!("[\n{}\n]\n", lines.join(",\n"))
}
