//! What to call when important mail arrives.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Secret;

/// What to call when important mail arrives.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HookConfig {
    /// A program and its arguments, run without a shell. It reads one JSON line on standard input.
    pub command: Vec<String>,
    /// An address to POST to.
    pub url: Option<Secret>,
    /// What is posted: the same JSON, or a line of text, as ntfy expects.
    pub format: HookFormat,
    /// Sent to `url` as a bearer token.
    pub token: Option<Secret>,
    /// How long one call may take.
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HookFormat {
    Json,
    Text,
}

impl Default for HookConfig {
    fn default() -> Self {
        let timeout = Duration::from_secs(10);
        Self { command: Vec::new(), url: None, format: HookFormat::Json, token: None, timeout }
    }
}

impl HookConfig {
    pub fn is_set(&self) -> bool {
        !self.command.is_empty() || self.url.is_some()
    }
}
