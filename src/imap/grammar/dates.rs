//! Dates in IMAP's own form, and in those that servers use in its place.

use jiff::fmt::{rfc2822, strtime};

use crate::time::{DAY, Timestamp};

/// One without a zone is taken for UTC. The start of 1970 is a server's way to say that it has none.
pub(in crate::imap) fn read_date(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    let read = |text: &str| {
        let mail_date = |text: &str| {
            rfc2822::DateTimeParser::new().relaxed_weekday(true).parse_timestamp(text).ok()
        };
        (strtime::parse("%d-%b-%Y %H:%M:%S %z", text).and_then(|it| it.to_timestamp()).ok())
            .filter(|date| date.as_second() > 0)
            .or_else(|| mail_date(text))
            .or_else(|| mail_date(&text.replacen('-', " ", 2)))
            .or_else(|| text.parse().ok())
    };
    let date = read(text)
        .or_else(|| read(&format!("{text} +0000")))
        .or_else(|| read(&format!("{text}Z")))?;
    Some(date.as_second()).filter(|&at| at > DAY)
}
