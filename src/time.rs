//! Time as the learners see it: whole seconds since the Unix epoch, passed in by the caller.

use std::fmt;

use jiff::tz::TimeZone;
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
    jiff::Timestamp::now().as_second()
}

/// A time outside the calendar counts as the start of 1970.
pub fn in_zone(at: Timestamp, zone: TimeZone) -> jiff::ZonedDateTime {
    jiff::Timestamp::from_second(at).unwrap_or_default().to_zoned_datetime(zone)
}

/// `2027-01-02 15:04:05` in the local time zone.
pub fn local(at: Timestamp) -> String {
    in_zone(at, TimeZone::system()).strftime("%F %T").to_string()
}

pub fn rfc_2822(at: Timestamp) -> String {
    in_zone(at, TimeZone::UTC).strftime("%a, %-d %b %Y %T %z").to_string()
}

pub fn rfc_3501(at: Timestamp) -> String {
    in_zone(at, TimeZone::UTC).strftime("%d-%b-%Y %T %z").to_string()
}

/// A moment as the owner types it: `2h` for so long ago, a local date with or without a time, or RFC 3339.
pub fn parse(text: &str) -> Result<Timestamp, String> {
    if let Ok(ago) = humantime::parse_duration(text) {
        return Ok(now().saturating_sub_unsigned(ago.as_secs()));
    }
    let local = || {
        text.parse::<jiff::civil::DateTime>()
            .ok()?
            .to_zoned_datetime(TimeZone::system())
            .ok()
            .map(|it| it.timestamp())
    };
    let moment = text.parse::<jiff::Timestamp>().ok().or_else(local);
    moment.map(|it| it.as_second()).filter(|&at| at >= 0)
        .ok_or_else(|| "give a time such as 2h, 2027-01-31 or \"2027-01-31 18:00\", with the year first and in full".into())
}
