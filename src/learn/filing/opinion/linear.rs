//! Sparse softmax regression over all folders, trained by AdaGrad.

use serde::{Deserialize, Serialize};

use super::vector::{Component, FIELDS, Vector};
use crate::learn::filing::examples::Examples;
use crate::learn::filing::folders::{FolderIndex, Folders};
use crate::learn::filing::packed_lists::PackedLists;
use crate::learn::math::softmax;

const FIELD_SCALES: [f32; FIELDS] = [0.5, 0.5, 1.0, 1.8];
/// Folders whose probability is off by less are left alone, which keeps the table sparse.
const LEAST_ERROR: f32 = 0.07;
const FOLDERS_PER_TERM: usize = 12;
const MAX_WEIGHTS: usize = 400_000;
/// AdaGrad's sum of squared gradients before the first one, which damps the first step.
const FIRST_SQUARES: f32 = 0.005;
/// Numbers are stored as whole multiples of this.
const UNIT: f32 = 1.0 / 2048.0;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Weight {
    place: FolderIndex,
    value: i16,
    squares: u16,
}

impl Weight {
    fn step(&mut self, gradient: f32) {
        let squares = f32::from(self.squares) * UNIT + gradient * gradient;
        self.squares = (squares / UNIT).round() as u16;
        self.value =
            self.value.saturating_add((gradient / (squares + FIRST_SQUARES).sqrt() / UNIT) as i16);
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Linear(PackedLists<Weight>);

fn components(vector: &Vector) -> impl Iterator<Item = &Component> {
    vector.components.iter().chain(&vector.periods)
}

fn input(one: &Component) -> f32 {
    one.weight * FIELD_SCALES[one.field]
}

impl Linear {
    /// By place.
    pub fn probabilities(&self, vector: &Vector, folders: &Folders) -> Vec<f32> {
        let mut scores = vec![f32::MIN; folders.count()];
        for (place, _) in folders.iter().filter(|(_, folder)| folder.lessons > 0) {
            scores[usize::from(place)] = 0.0;
        }
        for one in components(vector) {
            let input = input(one) * UNIT;
            for weight in self.0.get(one.key) {
                scores[usize::from(weight.place)] += input * f32::from(weight.value);
            }
        }
        softmax(&mut scores, 0.0);
        scores
    }

    pub fn learn(&mut self, vector: &Vector, folders: &Folders, truth: FolderIndex) {
        for (place, probability) in (0..FolderIndex::MAX).zip(self.probabilities(vector, folders)) {
            let error = f32::from(place == truth) - probability;
            if error.abs() > LEAST_ERROR {
                components(vector).for_each(|one| self.adjust(one, place, error));
            }
        }
        let mut least = 128_u16;
        while self.0.count() > MAX_WEIGHTS {
            self.0.retain(|_, weight| weight.value.unsigned_abs() > least);
            least = least.saturating_mul(2);
        }
    }

    /// Takes a lesson's share out of the weights that speak for its folder.
    pub fn unlearn(&mut self, vector: &Vector, place: FolderIndex) {
        for one in components(vector) {
            for weight in self.0.get_mut(one.key).iter_mut().filter(|weight| weight.place == place)
            {
                let share =
                    (input(one).powi(2) / (f32::from(weight.squares.max(1)) * UNIT)).min(1.0);
                weight.value -= (share * f32::from(weight.value.max(0))) as i16;
            }
        }
    }

    /// Forgets retired folders, and the terms that no example has any longer.
    pub fn compact(&mut self, examples: &Examples, folders: &Folders) {
        self.0.retain(|key, weight| {
            !folders[weight.place].retired && !examples.postings(key).is_empty()
        });
    }

    fn adjust(&mut self, one: &Component, place: FolderIndex, error: f32) {
        let shelf = self.0.get_mut(one.key);
        if let Some(weight) = shelf.iter_mut().find(|weight| weight.place == place) {
            return weight.step(error * input(one));
        }
        let mut weight = Weight { place, ..Weight::default() };
        weight.step(error * input(one));
        if shelf.len() < FOLDERS_PER_TERM {
            self.0.push(one.key, weight);
        } else if let Some(least) =
            shelf.iter_mut().min_by_key(|weight| weight.value.unsigned_abs())
        {
            *least = weight;
        }
    }
}
