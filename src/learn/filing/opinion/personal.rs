//! How this account's choices differ from what the shipped network expects.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Candidate;
use super::network::Network;
use crate::learn::filing::folders::FolderIndex;
use crate::learn::math::{add_scaled, dot, softmax};
use crate::message::Identity;

const MAX_WAITING: usize = 200;
const INPUT_RATE: f32 = 0.015;
const FOLDER_RATE: f32 = 0.2;
/// A folder's bias fades as it is corrected, so that it follows the folder's present use.
const FOLDER_FADING: f32 = 0.07;
/// A slight pull back to the shipped network, which keeps the weights bounded.
const MEMORY: f32 = 0.9998;
/// Waiting inputs are stored as whole multiples of this.
const UNIT: f32 = 1.0 / 32.0;

/// An assessed message that waits for its lesson.
#[derive(Serialize, Deserialize)]
struct Case {
    id: Identity,
    /// Each candidate's place, shipped score and inputs.
    candidates: Vec<(FolderIndex, f32, Vec<i8>)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Personal {
    weights: Vec<f32>,
    /// By place.
    biases: Vec<f32>,
    waiting: VecDeque<Case>,
    /// The share of recent cases that never got a lesson.
    unanswered: f32,
}

impl Personal {
    /// Each candidate's probability. The rest goes to other folders, such as one not made yet.
    pub fn probabilities(&self, network: &Network, candidates: &[Candidate]) -> Vec<f32> {
        let score =
            |one: &Candidate| network.score(&one.inputs) + self.shift(one.place, &one.inputs);
        let mut scores: Vec<_> = candidates.iter().map(score).collect();
        softmax(&mut scores, 0.0);
        scores
    }

    pub fn await_lesson(&mut self, id: Identity, network: &Network, candidates: &[Candidate]) {
        if self.waiting.len() == MAX_WAITING {
            self.waiting.pop_front();
            self.note_answer(false);
        }
        let pack = |one: &Candidate| {
            let inputs = one.inputs.iter().map(|input| (input / UNIT) as i8);
            (one.place, network.score(&one.inputs), inputs.collect())
        };
        self.waiting.push_back(Case { id, candidates: candidates.iter().map(pack).collect() });
    }

    /// `truth` is nothing for a message that teaches no folder.
    pub fn learn(&mut self, id: Identity, truth: Option<FolderIndex>) {
        let at = self.waiting.iter().rposition(|case| case.id == id);
        let (Some(case), Some(truth)) = (at.and_then(|at| self.waiting.remove(at)), truth) else {
            return;
        };
        self.note_answer(true);
        // When few cases are answered, those few are the mistakes, and no fair sample.
        let trust = (1.0 - self.unanswered).powi(4);
        let unpack =
            |inputs: &[i8]| inputs.iter().map(|&input| f32::from(input) * UNIT).collect::<Vec<_>>();
        let seen: Vec<_> = case
            .candidates
            .iter()
            .map(|(place, score, inputs)| (*place, score, unpack(inputs)))
            .collect();
        let mut scores: Vec<_> =
            seen.iter().map(|(place, score, inputs)| *score + self.shift(*place, inputs)).collect();
        softmax(&mut scores, 0.0);
        self.weights.iter_mut().for_each(|weight| *weight *= MEMORY);
        for ((place, _, inputs), probability) in seen.iter().zip(scores) {
            let error = trust * (f32::from(*place == truth) - probability);
            self.weights.resize(inputs.len(), 0.0);
            add_scaled(&mut self.weights, INPUT_RATE * error, inputs);
            self.biases.resize(self.biases.len().max(usize::from(*place) + 1), 0.0);
            let bias = &mut self.biases[usize::from(*place)];
            *bias += FOLDER_RATE * error - FOLDER_FADING * error.abs() * *bias;
        }
    }

    fn shift(&self, place: FolderIndex, inputs: &[f32]) -> f32 {
        dot(&self.weights, inputs) + self.biases.get(usize::from(place)).unwrap_or(&0.0)
    }

    fn note_answer(&mut self, answered: bool) {
        self.unanswered = (0.99 * self.unanswered + 0.01 * f32::from(!answered)).max(1e-9);
    }
}
