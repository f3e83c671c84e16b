//! Gradient descent for the models that ship.

use mailroost::learn::filing::{HIDDEN, Network};
use mailroost::learn::math::{add_scaled, dot, sigmoid, softmax};

use super::observe::Turn;

const NETWORK_EPOCHS: usize = 8;
const NETWORK_RATE: f32 = 0.01;
/// The share of units that sit out a step, so that none is relied on too much.
const DROPOUT: f32 = 0.25;
const WEIGHT_DECAY: f32 = 0.001;
/// Decay touches every weight, so it is applied about once in this many steps.
const DECAY_INTERVAL: u8 = 32;
const NEGLIGIBLE_ERROR: f32 = 0.002;

#[derive(Clone)]
pub(super) struct Case {
    pub inputs: Vec<f32>,
    pub right: bool,
    pub weight: f32,
}

/// Calls `step` with items drawn at random, and with a rate that falls from 1 to 0.
fn descend<T>(items: &[T], epochs: usize, mut step: impl FnMut(&T, f32, &mut fastrand::Rng)) {
    let mut random = fastrand::Rng::with_seed(1);
    let steps = epochs * items.len();
    for done in 0..steps {
        step(&items[random.usize(..items.len())], 1.0 - done as f32 / steps as f32, &mut random);
    }
}

pub(super) fn fit_logistic(samples: &[Case]) -> Vec<f32> {
    let mut weights = vec![0.0; samples.first().map_or(0, |sample| sample.inputs.len())];
    descend(samples, 20, |sample, rate, _| {
        let error = f32::from(sample.right) - sigmoid(dot(&weights, &sample.inputs));
        add_scaled(&mut weights, 0.02 * rate * sample.weight * error, &sample.inputs);
    });
    weights
}

/// Minimises the cross-entropy of the choice among the candidates and "none of these".
pub(super) fn fit_network(choices: &[&Turn]) -> Network {
    let mut candidates = choices.iter().flat_map(|turn| &turn.choice.candidates);
    let width = candidates.next().map_or(0, |one| one.inputs.len());
    let mut random = fastrand::Rng::with_seed(2);
    let mut noise = || std::array::from_fn(|_| 0.3 * (random.f32() - 0.5));
    let hidden = (0..width).map(|_| noise()).collect();
    let mut network = Network { hidden, output: noise(), direct: vec![0.0; width] };
    descend(choices, NETWORK_EPOCHS, |choice, rate, random| {
        let rate = NETWORK_RATE * rate;
        let mask = std::array::from_fn(|_| f32::from(random.f32() >= DROPOUT) / (1.0 - DROPOUT));
        step_network(&mut network, choice, &mask, rate);
        if random.u8(..DECAY_INTERVAL) == 0 {
            let Network { hidden, output, direct } = &mut network;
            for weight in hidden.iter_mut().flatten().chain(output).chain(direct) {
                *weight *= 1.0 - f32::from(DECAY_INTERVAL) * rate * WEIGHT_DECAY;
            }
        }
    });
    network
}

fn step_network(
    network: &mut Network,
    Turn { choice, weight, .. }: &Turn,
    mask: &[f32; HIDDEN],
    rate: f32,
) {
    let masked = |units: [f32; HIDDEN]| std::array::from_fn(|unit| units[unit] * mask[unit]);
    let (units, mut scores): (Vec<_>, Vec<_>) = (choice.candidates.iter())
        .map(|one| {
            let units = masked(network.units(&one.inputs));
            (units, network.score_with(&one.inputs, &units))
        })
        .unzip();
    softmax(&mut scores, 0.0);
    for ((candidate, units), probability) in choice.candidates.iter().zip(&units).zip(scores) {
        let error = f32::from(choice.truth == candidate.place) - probability;
        if error.abs() < NEGLIGIBLE_ERROR {
            continue;
        }
        let step = rate * weight * error;
        let slopes =
            masked(std::array::from_fn(|unit| network.output[unit] * f32::from(units[unit] > 0.0)));
        for (weights, input) in network.hidden.iter_mut().zip(&candidate.inputs) {
            add_scaled(weights, step * input, &slopes);
        }
        add_scaled(&mut network.output, step, units);
        add_scaled(&mut network.direct, step, &candidate.inputs);
    }
}
