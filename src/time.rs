//! Time as the learners see it: whole seconds since the Unix epoch, passed in by the caller.

use std::fmt;

use chrono::Datelike;
use serde::{Deserialize, Serialize};

pub type Timestamp = i64;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// A time that is shown as the owner's own clock will show it, wherever the machine stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment {
    pub at: Timestamp,
    /// Seconds ahead of UTC.
    offset: i32,
}

impl From<jiff::ZonedDateTime> for Moment {
    fn from(wall: jiff::ZonedDateTime) -> Self {
        Self { at: wall.timestamp().as_second(), offset: wall.offset().seconds() }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wall = jiff::Timestamp::from_second(self.at + i64::from(self.offset));
        wall.unwrap_or_default().strftime("%A %F at %R").fmt(out)
    }
}

pub fn now() -> Timestamp {
    chrono::Utc::now().timestamp()
}

/// `2027-01-02 15:04:05` in the local time zone.
pub fn local(at: Timestamp) -> String {
    let utc = chrono::DateTime::from_timestamp(at, 0).unwrap_or_default();
    utc.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S").to_string()
}

/// A moment as the owner types it: `2h` for so long ago, a local date with or without a time, or RFC 3339.
pub fn parse(text: &str) -> Result<Timestamp, String> {
    if let Ok(ago) = humantime::parse_duration(text) {
        return Ok(now().saturating_sub_unsigned(ago.as_secs()));
    }
    if let Ok(exact) = chrono::DateTime::parse_from_rfc3339(text) {
        return Ok(exact.timestamp());
    }
    let full = ["", ":00", " 00:00:00"].map(|rest| text.replace('T', " ") + rest);
    let local = full
        .iter()
        .find_map(|full| chrono::NaiveDateTime::parse_from_str(full, "%Y-%m-%d %H:%M:%S").ok());
    // chrono takes `27-01-07` for the year 27.
    let local = local.filter(|local| local.year() >= 1970);
    let moment = local.and_then(|local| local.and_local_timezone(chrono::Local).earliest());
    moment
        .map(|moment| moment.timestamp())
        .ok_or_else(|| "give a time such as 2h, 2027-01-31 or \"2027-01-31 18:00\", with the year first and in full".into())
}
