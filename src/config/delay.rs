//! How long mail stays where it is.

use serde::Deserialize;

/// In seconds. Nothing stands for never.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Delay(pub Option<i64>);

impl TryFrom<String> for Delay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let delay = match text.trim().to_lowercase().as_str() {
            "never" => return Ok(Self(None)),
            delay => humantime::parse_duration(delay).ok(),
        };
        let seconds = delay.and_then(|delay| u32::try_from(delay.as_secs()).ok());
        let seconds = seconds
            .ok_or(format!("give a time such as \"1d\" or \"2h\", or \"never\", not {text:?},"))?;
        Ok(Self(Some(seconds.into())))
    }
}
