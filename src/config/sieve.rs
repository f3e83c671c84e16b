//! Uploading rules as a Sieve script.

use schemars::JsonSchema;
use serde::Deserialize;

/// Uploading rules as a Sieve script.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SieveConfig {
    /// The ManageSieve port on `host`.
    #[schemars(range(min = 1))]
    pub port: u16,
    /// Have the daemon upload the script whenever the rules change.
    pub keep_updated: bool,
}

impl Default for SieveConfig {
    fn default() -> Self {
        Self { port: 4190, keep_updated: false }
    }
}
