//! Fits the global model: logistic regression on the cut factors, each held to its trend.

use mailroost::learn::math::sigmoid;
use mailroost::learn::priority::{Curve, GlobalModel, MEASURES, Trend};

use super::binning;

const CUT_DEPTH: u32 = 4;
/// Posts and other mail each have weights of their own. For each: what a message of the other sort counts for, and the L2
/// penalty, which is high where the accounts have few answers.
const FOR_POSTS: (f32, f32) = (0.2, 30.0);
const FOR_OTHER_MAIL: (f32, f32) = (0.05, 200.0);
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

impl Observation {
    pub fn is_post(&self) -> bool {
        self.readings.last() == Some(&1.0)
    }
}

struct Case {
    answered: bool,
    share: f32,
    score: f32,
}

/// A binary feature and its weight.
#[derive(Clone)]
struct Step {
    holds_for: Vec<usize>,
    trend: Trend,
    weight: f32,
    /// What the penalty draws the weight towards.
    prior: f32,
}

pub fn fit(accounts: &[&[Observation]]) -> GlobalModel {
    let samples: Vec<&Observation> = accounts.iter().copied().flatten().collect();
    let (steps_at, steps): (Vec<_>, Vec<_>) =
        (0..MEASURES.len()).map(|measure| cut(measure, &samples)).unzip();
    let [(other_bias, other), (post_bias, posts)] = std::thread::scope(|scope| {
        let (samples, steps) = (&samples, &steps);
        [false, true]
            .map(|of_posts| scope.spawn(move || weigh(accounts, samples, steps.clone(), of_posts)))
            .map(|it| it.join().unwrap())
    });
    let curves = MEASURES.iter().zip(steps_at).zip(other.into_iter().zip(posts));
    let curves = curves.map(|((measure, steps_at), weights)| Curve {
        factor: measure.factor,
        steps_at,
        weights: weights.into(),
    });
    GlobalModel { bias: [other_bias, post_bias], curves: curves.collect() }
}

/// The bias and each measure's weights, for posts or for other mail. Each account gets an intercept of its own, so that no
/// measure is credited with telling them apart.
fn weigh(
    accounts: &[&[Observation]],
    samples: &[&Observation],
    mut steps: Vec<Vec<Step>>,
    of_posts: bool,
) -> (f32, Vec<Vec<f32>>) {
    let (other, penalty) = if of_posts { FOR_POSTS } else { FOR_OTHER_MAIL };
    let case = |it: &&Observation| Case {
        answered: it.answered,
        share: if it.is_post() == of_posts { 1.0 } else { other },
        score: 0.0,
    };
    let (mut cases, mut start) = (Vec::from_iter(samples.iter().map(case)), 0);
    let mut intercepts = Vec::from_iter(accounts.iter().map(|account| {
        start += account.len();
        Step {
            holds_for: (start - account.len()..start).collect(),
            trend: Trend::Either,
            weight: 0.0,
            prior: 0.0,
        }
    }));
    for step in steps.iter().flatten() {
        step.holds_for.iter().for_each(|&at| cases[at].score += step.weight);
    }
    for _ in 0..PASSES {
        intercepts.iter_mut().for_each(|step| step.improve(&mut cases, INTERCEPT_PENALTY));
        steps.iter_mut().flatten().for_each(|step| step.improve(&mut cases, penalty));
    }

    let is_own = |at: &&usize| cases[**at].share == 1.0;
    let own = cases.iter().filter(|it| it.share == 1.0).count().max(1) as f32;
    let mean = |steps: &[Step]| {
        steps
            .iter()
            .map(|step| step.weight * step.holds_for.iter().filter(is_own).count() as f32)
            .sum::<f32>()
            / own
    };
    let weights = |steps: &Vec<Step>| {
        let rises = [-mean(steps)].into_iter().chain(steps.iter().map(|step| step.weight));
        Vec::from_iter(rises.scan(0.0, |sum: &mut f32, rise| {
            *sum += rise;
            Some((*sum * 1000.0).round() / 1000.0)
        }))
    };
    (
        mean(&intercepts) + steps.iter().map(|it| mean(it)).sum::<f32>(),
        steps.iter().map(weights).collect(),
    )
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
        Trend::Either | Trend::Stated(_) => 0.0,
    };
    let steps = weights.into_iter().zip(1..).map(|(weight, least)| {
        let holds = |&at: &usize| samples[at].readings[measure] >= steps_at[least - 1];
        Step { holds_for: (0..samples.len()).filter(holds).collect(), trend, weight, prior }
    });
    let steps = steps.collect();
    (steps_at, steps)
}

impl Step {
    /// One bounded Newton step on this weight alone.
    fn improve(&mut self, cases: &mut [Case], penalty: f32) {
        let (lowest, highest) = match self.trend {
            Trend::Raises => (0.0, f32::MAX),
            Trend::Lowers => (f32::MIN, 0.0),
            Trend::Either => (f32::MIN, f32::MAX),
            Trend::Stated(_) => return,
        };
        let (mut slope, mut curvature) = (penalty * (self.prior - self.weight), penalty);
        for case in self.holds_for.iter().map(|&at| &cases[at]) {
            let predicted = sigmoid(case.score);
            slope += case.share * (f32::from(case.answered) - predicted);
            curvature += case.share * predicted * (1.0 - predicted);
        }
        let weight = (self.weight + (slope / curvature).clamp(-1.0, 1.0)).clamp(lowest, highest);
        self.holds_for.iter().for_each(|&at| cases[at].score += weight - self.weight);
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
        let samples: Vec<_> = (0..10_000).map(|n| observe(n % 4 == 0)).collect();
        let model = fit(&[&samples]);
        assert!(model.score(&samples[0].readings) > model.score(&samples[1].readings) + 2.0);
    }
}
