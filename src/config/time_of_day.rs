//! A time on the wall clock that comes round each day.

use jiff::civil::{Date, Time};
use serde::Deserialize;

use super::Zone;
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct TimeOfDay(pub Time);

impl TryFrom<String> for TimeOfDay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Time::strptime("%H:%M", text.trim())
            .map(Self)
            .map_err(|_| format!("give a time of day such as \"07:00\", not {text:?},"))
    }
}

impl TimeOfDay {
    /// Whether the wall clock has passed this time between the two moments. A `last` more than a
    /// day ahead was taken from a wrong clock, and must not hold back every digest until then.
    pub fn has_come_since(self, last: Timestamp, now: Timestamp, zone: &Zone) -> bool {
        !(0..=1).contains(&(self.day_of(last, zone) - self.day_of(now, zone)).get_days())
    }

    /// The date on which this time was last on the wall clock.
    fn day_of(self, at: Timestamp, zone: &Zone) -> Date {
        let wall = zone.at(at).datetime();
        if wall.time() < self.0 {
            wall.date().yesterday().unwrap_or(Date::MIN)
        } else {
            wall.date()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_due_once_between_one_day_and_the_next() {
        let seven = TimeOfDay::try_from("07:00".to_owned()).unwrap();
        let zone = Zone::try_from("Asia/Tokyo".to_owned()).unwrap();
        let moment = |text| format!("{text}+09:00").parse::<jiff::Timestamp>().unwrap().as_second();
        let due = |last, now| seven.has_come_since(moment(last), moment(now), &zone);
        assert!(due("2027-01-04 06:59", "2027-01-04 07:00"));
        assert!(!due("2027-01-04 07:00", "2027-01-05 06:59"));
        assert!(due("2027-01-04 23:00", "2027-01-09 03:00"));
        assert!(!due("2027-01-04 07:00", "2027-01-04 06:30"), "the clock was set back");
        assert!(due("2037-01-04 07:00", "2027-01-04 07:00"), "the clock was wrong");
    }
}
