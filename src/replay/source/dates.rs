//! When stored mail arrived.

use jiff::fmt::strtime;
use mailparse::MailHeaderMap;

use crate::time::Timestamp;

/// How many messages `look_imported` needs to see.
pub const SAMPLE: usize = 64;

/// Reads `sender Tue Apr  3 23:55:00 2001`, also without seconds or with a zone beside the year.
pub fn in_from_line(envelope: &str) -> Option<Timestamp> {
    let tokens: Vec<_> = envelope.split_whitespace().collect();
    (0..tokens.len()).find_map(|at| {
        let [month, day, time, rest @ ..] = &tokens[at..] else { return None };
        let year = rest.iter().find(|it| it.len() == 4 && it.parse::<u16>().is_ok())?;
        let zone = rest
            .iter()
            .find(|it| it.starts_with(['+', '-']))
            .map_or("+0000".into(), |it| it.replace(':', ""));
        let seconds = if time.len() <= "23:55".len() { ":00" } else { "" };
        let date = strtime::parse(
            "%b %d %H:%M:%S %Y %z",
            format!("{month} {day} {time}{seconds} {year} {zone}"),
        );
        Some(date.ok()?.to_timestamp().ok()?.as_second())
    })
}

/// The time of the last `Received`, or else the sender's own `Date`.
pub fn in_header(raw: &[u8]) -> Option<Timestamp> {
    let (headers, _) = mailparse::parse_headers(raw).ok()?;
    let date = |name| {
        let value = headers.get_first_value(name)?;
        mailparse::dateparse(value.rsplit(';').next()?).ok().filter(|&time| time > 0)
    };
    date("Received").or_else(|| date("Date"))
}

/// Given stamps and header dates: whether mail written over a long time was stamped all at once.
pub fn look_imported(pairs: &[(Timestamp, Timestamp)]) -> bool {
    let middle_span = |mut times: Vec<Timestamp>| {
        times.sort_unstable();
        let quarter = times.len() / 4;
        times
            .iter()
            .nth_back(quarter)
            .zip(times.get(quarter))
            .map_or(0, |(late, early)| late.abs_diff(*early))
    };
    let (stamps, dates) = pairs.iter().copied().unzip();
    middle_span(stamps) < middle_span(dates) / 10
}
