//! A snooze folder's name, read as a time.

use jiff::civil::{Date, Time, Weekday, time};
use jiff::{Span, ToSpan, ZonedDateTime};

const EVENING: Time = time(18, 0, 0, 0);
const WEEKDAYS: [(&str, Weekday); 7] = [
    ("monday", Weekday::Monday),
    ("tuesday", Weekday::Tuesday),
    ("wednesday", Weekday::Wednesday),
    ("thursday", Weekday::Thursday),
    ("friday", Weekday::Friday),
    ("saturday", Weekday::Saturday),
    ("sunday", Weekday::Sunday),
];
const FILLERS: [&str; 7] = ["in", "for", "until", "on", "at", "and", "the"];

#[derive(Clone, Copy, Debug)]
pub struct Delay {
    day: Day,
    time: Option<Time>,
    morning: Time,
}

#[derive(Clone, Copy, Debug)]
enum Day {
    /// The first on which the time is still to come.
    Any,
    Today,
    Tomorrow,
    After(Span),
    /// Today counts if a time is named and still to come.
    Coming(Weekday),
    Next(Weekday),
    NextMonth,
    On(Date),
}

impl Delay {
    /// `morning` is the time of a day that names none.
    pub fn read(name: &str, morning: Time) -> Option<Self> {
        // People number their folders to put them in order: `1 - Tomorrow`.
        let numbered = name.split_once(" - ").or_else(|| name.split_once(". "));
        let name = numbered.filter(|it| it.0.parse::<u8>().is_ok()).map_or(name, |it| it.1);
        let name = name.to_lowercase();
        let words = name.split([' ', '_', ',', '/', '@', '+']);
        let words: Vec<_> = words.filter(|it| !it.is_empty() && !FILLERS.contains(it)).collect();
        (0..=words.len()).rev().find_map(|split| {
            let (day, time) = words.split_at(split);
            let time = if time.is_empty() { None } else { Some(time_of(&time.concat(), morning)?) };
            let day = match (day_of(day)?, time) {
                (Day::Any | Day::Today, None) => return None,
                (Day::After(span), Some(_)) if span.get_hours() > 0 || span.get_minutes() > 0 => {
                    return None;
                }
                (day, _) => day,
            };
            Some(Self { day, time, morning })
        })
    }

    /// Days are those of the calendar, so that a change to or from daylight saving keeps the hour.
    /// A time that the change skips is taken after the gap, and one that it repeats the first time.
    pub fn due(&self, since: &ZonedDateTime) -> Option<ZonedDateTime> {
        let on = |date: Date| {
            let wall = date.to_datetime(self.time.unwrap_or(self.morning));
            wall.to_zoned_datetime(since.time_zone().clone()).ok()
        };
        let today = since.date();
        let later_today = || on(today).filter(|due| due > since);
        match self.day {
            Day::Any => later_today().or_else(|| on(today.tomorrow().ok()?)),
            Day::Today => on(today),
            Day::Tomorrow => on(today.tomorrow().ok()?),
            Day::After(span) if self.time.is_none() => since.checked_add(span).ok(),
            Day::After(span) => on(today.checked_add(span).ok()?),
            Day::Coming(day) => later_today()
                .filter(|_| today.weekday() == day && self.time.is_some())
                .or_else(|| on(today.nth_weekday(1, day).ok()?)),
            Day::Next(day) => on(today.nth_weekday(1, day).ok()?),
            Day::NextMonth => on(today.first_of_month().checked_add(1.month()).ok()?),
            Day::On(date) => on(date),
        }
    }
}

fn day_of(words: &[&str]) -> Option<Day> {
    let weekday = |word: &str| {
        let named = WEEKDAYS.iter().find(|(name, _)| word.len() >= 3 && name.starts_with(word));
        named.map(|&(_, day)| day).or((word == "weekend").then_some(Weekday::Saturday))
    };
    let named = match *words {
        [] => Some(Day::Any),
        ["today" | "this"] => Some(Day::Today),
        ["tomorrow"] => Some(Day::Tomorrow),
        ["next", "week"] => Some(Day::Next(Weekday::Monday)),
        ["next", "month"] => Some(Day::NextMonth),
        ["next", day] => weekday(day).map(Day::Next),
        ["this", day] => weekday(day).map(Day::Coming),
        [day] => weekday(day).map(Day::Coming).or(Date::strptime("%F", day).ok().map(Day::On)),
        _ => None,
    };
    named.or_else(|| span_of(words).map(Day::After))
}

/// Such as `3 days`, `2h`, `a week` or `1 hour 30 minutes`.
fn span_of(mut words: &[&str]) -> Option<Span> {
    const NUMBERS: [&str; 6] = ["one", "two", "three", "four", "five", "six"];
    let (mut span, mut units) = (Span::new(), Vec::new());
    while let [first, rest @ ..] = words {
        let digits = first.bytes().take_while(u8::is_ascii_digit).count();
        let (count, unit);
        ((count, unit), words) = match first.split_at(digits) {
            (count @ "", _) | (count, "") => {
                ((if count.is_empty() { *first } else { count }, *rest.first()?), &rest[1..])
            }
            joined => (joined, rest),
        };
        let spelled = NUMBERS.iter().position(|it| *it == count).map(|at| at as i64 + 1);
        let count = spelled.or(matches!(count, "a" | "an").then_some(1)).or(count.parse().ok());
        let count = count.filter(|&count| count > 0)?;
        let (unit, longer) = match unit.strip_suffix('s').unwrap_or(unit) {
            "min" | "minute" => ("minute", span.try_minutes(count)),
            "h" | "hr" | "hour" => ("hour", span.try_hours(count)),
            "d" | "day" => ("day", span.try_days(count)),
            "w" | "week" => ("week", span.try_weeks(count)),
            "month" => ("month", span.try_months(count)),
            "year" => ("year", span.try_years(count)),
            _ => return None,
        };
        span = longer.ok().filter(|_| !units.contains(&unit))?;
        units.push(unit);
    }
    Some(span)
}

/// `text` has no spaces.
fn time_of(text: &str, morning: Time) -> Option<Time> {
    match text {
        "morning" => return Some(morning),
        "noon" => return Some(time(12, 0, 0, 0)),
        "afternoon" => return Some(time(14, 0, 0, 0)),
        "evening" | "night" | "tonight" => return Some(EVENING),
        _ => {}
    }
    let half = [("am", 0), ("pm", 12)]
        .into_iter()
        .find_map(|(suffix, hours)| Some((text.strip_suffix(suffix)?, hours)));
    let digits = half.map_or(text, |(digits, _)| digits);
    let (hour, minute) = digits.split_once([':', '.']).or(half.map(|_| (digits, "00")))?;
    let (hour, minute): (i8, i8) =
        (hour.parse().ok()?, minute.parse().ok().filter(|_| minute.len() == 2)?);
    let hour = match half {
        Some((_, hours)) => (1..=12).contains(&hour).then_some(hour % 12 + hours)?,
        None => hour,
    };
    Time::new(hour, minute, 0, 0).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MORNING: Time = time(8, 0, 0, 0);

    fn due(name: &str, since: &str) -> String {
        let since: ZonedDateTime = format!("{since}[Europe/Berlin]").parse().unwrap();
        let delay = Delay::read(name, MORNING).unwrap_or_else(|| panic!("{name} is a time"));
        delay.due(&since).unwrap().strftime("%F %R%:z").to_string()
    }

    #[test]
    fn names_are_read_as_people_mean_them() {
        let friday_noon = "2027-01-08 12:00";
        for (name, expected) in [
            ("2 hours", "01-08 14:00"),
            ("2h", "01-08 14:00"),
            ("In an hour and 30 mins", "01-08 13:30"),
            ("3 days", "01-11 12:00"),
            ("3 days 9:30", "01-11 09:30"),
            ("two weeks", "01-22 12:00"),
            ("1 month", "02-08 12:00"),
            ("Tomorrow", "01-09 08:00"),
            ("1 - TOMORROW evening", "01-09 18:00"),
            ("Friday", "01-15 08:00"),
            ("Friday 18:00", "01-08 18:00"),
            ("Fri at 9 am", "01-15 09:00"),
            ("Next Friday 6pm", "01-15 18:00"),
            ("This weekend", "01-09 08:00"),
            ("Next week", "01-11 08:00"),
            ("Next month", "02-01 08:00"),
            ("Tonight", "01-08 18:00"),
            ("This morning", "01-08 08:00"),
            ("12am", "01-09 00:00"),
            ("11:00", "01-09 11:00"),
            ("2027-02-14", "02-14 08:00"),
        ] {
            assert_eq!(due(name, friday_noon), format!("2027-{expected}+01:00"), "{name}");
        }
    }

    #[test]
    fn what_is_no_time_is_not_guessed_at() {
        let names = "|Someday|Today|3|0 days|-3 days|1.5 hours|2m|3 days 4 days|25:00|13pm|9:5|\
                     2 hours 18:00|Friday Monday|2027-02-30|99999999999 years|hours|明日";
        for name in names.split('|') {
            assert!(Delay::read(name, MORNING).is_none(), "{name}");
        }
    }

    #[test]
    fn days_keep_the_hour_across_daylight_saving_and_hours_their_length() {
        let (spring, autumn) = ("2027-03-27 23:00", "2027-10-30 23:00");
        assert_eq!(due("Tomorrow", spring), "2027-03-28 08:00+02:00");
        assert_eq!(due("1 day", spring), "2027-03-28 23:00+02:00");
        assert_eq!(due("24 hours", spring), "2027-03-29 00:00+02:00");
        assert_eq!(due("Sunday 2:30", spring), "2027-03-28 03:30+02:00");
        assert_eq!(due("Sunday 2:30", autumn), "2027-10-31 02:30+02:00");
        assert_eq!(due("Next week", autumn), "2027-11-01 08:00+01:00");
    }

    #[test]
    fn a_recurring_time_is_always_ahead_and_never_a_whole_round_late() {
        let mut random = fastrand::Rng::with_seed(1);
        let zones = ["America/Santiago", "Australia/Lord_Howe", "Europe/London", "Asia/Kolkata"];
        for _ in 0..5000 {
            let moment = jiff::Timestamp::from_second(random.i64(1_700_000_000..2_000_000_000));
            let since = moment.unwrap().in_tz(zones[random.usize(..zones.len())]).unwrap();
            let clock = format!("{}:{:02}", random.u8(..24), random.u8(..60));
            let weekday = WEEKDAYS[random.usize(..7)].0;
            for (name, days) in [(format!("{weekday} {clock}"), 7), (clock, 1)] {
                let due = Delay::read(&name, MORNING).unwrap().due(&since).unwrap();
                let wait = due.timestamp().as_second() - since.timestamp().as_second();
                assert!((1..=(24 * days + 1) * 3600).contains(&wait), "{name} from {since}: {due}");
            }
        }
    }
}
