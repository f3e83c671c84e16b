//! The weights that every account starts from. `examples/filing` fits them.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::opinion::network::Network;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Weights {
    pub ranking: Vec<f32>,
    pub network: Network,
    pub gate: Vec<f32>,
    /// The gate under `rules_only`, which has no second opinion.
    pub rules_gate: Vec<f32>,
}

/// What experiments vary and owners do not.
#[derive(Clone)]
pub struct Tuning {
    pub weights: Arc<Weights>,
    /// A folder's rule agrees with this many of its newest messages.
    pub retention: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        static SHIPPED: LazyLock<Arc<Weights>> = LazyLock::new(|| {
            let weights = serde_json::from_str(include_str!("weights.json"));
            Arc::new(weights.expect("the shipped weights are valid"))
        });
        Self { weights: SHIPPED.clone(), retention: 20 }
    }
}
