//! Snoozing mail by dragging it to a folder below `Snooze`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::TimeOfDay;

/// Snoozing mail by dragging it to a folder below `Snooze`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SnoozeSettings {
    /// Create the folders, and bring their mail back to INBOX when it is due. The dashboard has the same switch.
    pub enabled: bool,
    /// When mail comes back from a folder that names a day but no time, such as `Tomorrow`.
    #[schemars(with = "String", extend("default" = "08:00"))]
    pub morning: TimeOfDay,
}

impl Default for SnoozeSettings {
    fn default() -> Self {
        Self { enabled: false, morning: TimeOfDay(jiff::civil::time(8, 0, 0, 0)) }
    }
}
