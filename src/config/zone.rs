//! The time zone in which an account's owner lives.

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Zone {
    zone: TimeZone,
    /// Otherwise it is the machine's.
    pub is_chosen: bool,
}

impl Default for Zone {
    fn default() -> Self {
        Self { zone: TimeZone::system(), is_chosen: false }
    }
}

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        TimeZone::get(name.trim())
            .map(|zone| Self { zone, is_chosen: true })
            .map_err(|_| format!("give a time zone such as \"Europe/Berlin\", not {name:?},"))
    }
}

impl Zone {
    /// What the wall clock shows at that moment.
    pub fn at(&self, moment: Timestamp) -> ZonedDateTime {
        jiff::Timestamp::from_second(moment)
            .unwrap_or_default()
            .to_zoned_datetime(self.zone.clone())
    }

    pub fn name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }
}
