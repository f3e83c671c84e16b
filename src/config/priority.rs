//! Marking important mail.

use schemars::JsonSchema;
use serde::Deserialize;

/// Marking important mail.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PrioritySettings {
    /// The keyword that important new mail gets, or `\Flagged`. Empty for none.
    pub mark: String,
    /// An existing folder to which unimportant new mail is moved.
    pub later_folder: Option<String>,
    /// Your addresses, beyond those worked out from the user name and the Sent folder.
    pub own_addresses: Vec<String>,
}

impl Default for PrioritySettings {
    fn default() -> Self {
        Self { mark: "$Important".into(), later_folder: None, own_addresses: Vec::new() }
    }
}
