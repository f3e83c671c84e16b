//! A small logistic model whose weights ship with the program.

use serde::{Deserialize, Serialize};

/// Each input's name and weight, in the order in which the inputs are given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fitted(pub Vec<(String, f32)>);

impl Fitted {
    pub fn shipped(json: &str) -> Self {
        serde_json::from_str(json).expect("a program in `examples` writes it")
    }

    /// What each input adds to the log-odds.
    pub fn terms(&self, inputs: &[f32]) -> impl Iterator<Item = f32> {
        self.0.iter().zip(inputs).map(|((_, weight), input)| weight * input)
    }

    pub fn log_odds(&self, inputs: &[f32]) -> f32 {
        self.terms(inputs).sum()
    }

    #[cfg(test)]
    pub fn names(&self) -> Vec<&str> {
        self.0.iter().map(|(name, _)| name.as_str()).collect()
    }
}
