//! Dates in IMAP's own form, and in those that servers use in its place.

use chrono::DateTime;

use crate::time::{DAY, Timestamp};

/// One without a zone is taken for UTC. The start of 1970 is a server's way to say that it has none.
pub(in crate::imap) fn read_date(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    let read = |text: &str| {
        DateTime::parse_from_str(text, "%d-%b-%Y %H:%M:%S %z")
            .ok()
            .filter(|date| date.timestamp() > 0)
            .or_else(|| DateTime::parse_from_rfc2822(text).ok())
            .or_else(|| DateTime::parse_from_rfc2822(&text.replacen('-', " ", 2)).ok())
            .or_else(|| text.parse().ok())
    };
    let date = read(text).or_else(|| read(&format!("{text} +0000")))?;
    Some(date.timestamp()).filter(|&at| at > DAY)
}
