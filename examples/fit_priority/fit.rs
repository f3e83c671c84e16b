//! Fits the global model: logistic regression on the cut factors, each held to its trend.

use mailroost::learn::math::sigmoid;
use mailroost::learn::priority::{Curve, GlobalModel, MEASURES, Trend};

use super::binning;

const CUT_DEPTH: u32 = 3;
const L2_PENALTY: f32 = 25.0;
/// Until the data says otherwise, a measure with a known trend is taken to span this much in log-odds.
const PRIOR_SPAN: f32 = 0.5;
/// Just enough to keep an intercept finite.
const INTERCEPT_PENALTY: f32 = 0.01;
const PASSES: usize = 60;

/// One received message: `Ranker::readings` at delivery, and whether it was answered.
pub struct Observation {
    pub readings: Vec<f32>,
    pub answered: bool,
}

/// A binary feature and its weight.
struct Step {
    holds_for: Vec<usize>,
    /// None for an intercept.
    trend: Option<Trend>,
    weight: f32,
    /// What the penalty draws the weight towards.
    prior: f32,
}

/// Each account gets an intercept of its own, so that no measure is credited with telling them apart.
pub fn fit(accounts: &[&[Observation]]) -> GlobalModel {
    let samples: Vec<&Observation> = accounts.iter().copied().flatten().collect();
    let mut start = 0;
    let intercepts = accounts.iter().map(|account| {
        start += account.len();
        let holds_for = (start - account.len()..start).collect();
        Step { holds_for, trend: None, weight: 0.0, prior: 0.0 }
    });
    let mut intercepts: Vec<Step> = intercepts.collect();
    let (steps_at, mut steps): (Vec<_>, Vec<_>) =
        (0..MEASURES.len()).map(|measure| cut(measure, &samples)).unzip();

    let mut scores = vec![0.0; samples.len()];
    for step in steps.iter().flatten() {
        step.holds_for.iter().for_each(|&at| scores[at] += step.weight);
    }
    for _ in 0..PASSES {
        intercepts
            .iter_mut()
            .for_each(|step| step.improve(&samples, &mut scores, INTERCEPT_PENALTY));
        for step in steps.iter_mut().flatten() {
            step.improve(&samples, &mut scores, L2_PENALTY);
        }
    }

    let mut bias = intercepts.iter().map(|step| step.weight).sum::<f32>() / accounts.len() as f32;
    let mut curves = Vec::new();
    for ((measure, steps_at), steps) in MEASURES.iter().zip(steps_at).zip(steps) {
        let total: f32 = steps.iter().map(|step| step.weight * step.holds_for.len() as f32).sum();
        let mean = total / samples.len() as f32;
        bias += mean;
        let mut weights = vec![-mean];
        for step in steps {
            weights.push(weights[weights.len() - 1] + step.weight);
        }
        curves.push(Curve { factor: measure.factor, steps_at, weights });
    }
    GlobalModel { bias, curves }
}

fn cut(measure: usize, samples: &[&Observation]) -> (Vec<f32>, Vec<Step>) {
    let trend = MEASURES[measure].trend;
    let (steps_at, weights): (Vec<f32>, Vec<f32>) = if let Trend::Stated(steps) = trend {
        steps.iter().copied().unzip()
    } else {
        let labelled = samples.iter().map(|sample| (sample.readings[measure], sample.answered));
        binning::by_information_gain(labelled.collect(), CUT_DEPTH)
            .into_iter()
            .map(|cut| (cut, 0.0))
            .unzip()
    };
    let prior = match trend {
        Trend::Raises => PRIOR_SPAN / steps_at.len() as f32,
        Trend::Lowers => -PRIOR_SPAN / steps_at.len() as f32,
        Trend::Stated(_) => 0.0,
    };
    let steps = weights.into_iter().zip(1..).map(|(weight, least)| {
        let holds = |&at: &usize| samples[at].readings[measure] >= steps_at[least - 1];
        Step {
            holds_for: (0..samples.len()).filter(holds).collect(),
            trend: Some(trend),
            weight,
            prior,
        }
    });
    let steps = steps.collect();
    (steps_at, steps)
}

impl Step {
    /// One bounded Newton step on this weight alone.
    fn improve(&mut self, samples: &[&Observation], scores: &mut [f32], penalty: f32) {
        let (lowest, highest) = match self.trend {
            Some(Trend::Raises) => (0.0, f32::MAX),
            Some(Trend::Lowers) => (f32::MIN, 0.0),
            Some(Trend::Stated(_)) => return,
            None => (f32::MIN, f32::MAX),
        };
        let (mut slope, mut curvature) = (penalty * (self.prior - self.weight), penalty);
        for &at in &self.holds_for {
            let predicted = sigmoid(scores[at]);
            slope += f32::from(u8::from(samples[at].answered)) - predicted;
            curvature += predicted * (1.0 - predicted);
        }
        let weight = (self.weight + (slope / curvature).clamp(-1.0, 1.0)).clamp(lowest, highest);
        self.holds_for.iter().for_each(|&at| scores[at] += weight - self.weight);
        self.weight = weight;
    }
}

#[cfg(test)]
mod tests {
    use mailroost::learn::priority::Ranker;
    use mailroost::lesson::FolderId;
    use mailroost::message::{Identity, Message};

    use super::*;

    #[test]
    fn the_fit_finds_the_factor_that_tells() {
        let observe = |answered| {
            let raw = if answered { "Subject: ready?\n\n" } else { "Subject: ready\n\n" };
            let message = Message::parse(raw.as_bytes(), Identity(0), 0);
            let readings =
                Ranker::default().readings(&Default::default(), &message, FolderId::INBOX, 0);
            Observation { readings, answered }
        };
        let samples: Vec<_> = (0..1000).map(|n| observe(n % 4 == 0)).collect();
        let model = fit(&[&samples]);
        assert!(model.score(&samples[0].readings) > model.score(&samples[1].readings) + 2.0);
    }
}
