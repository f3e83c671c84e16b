//! The filter as format 1 stored it, with a fixed weight for each false alarm.

use serde::Deserialize;

use super::SpamFilter;
use super::counts::ByClass;
use super::experience::Experience;
use super::fusion::Fusion;
use super::history::History;
use super::label::Trust;
use super::panel::Panel;
use super::samples::Samples;
use super::thresholds::{FalseAlarm, Thresholds};
use super::voters::Voters;
use crate::config::Member;
use crate::lesson::Lesson;
use crate::message::{Identity, Message};

#[derive(Deserialize)]
pub struct OldFilter {
    members: Vec<Member>,
    voters: Voters,
    fusions: [Fusion; 3],
    samples: Samples,
    experience: OldExperience,
    judged: ByClass<u64>,
    tested: u64,
    false_alarms: Vec<(Identity, f32, f32, u64)>,
    history: History,
}

#[derive(Deserialize)]
struct OldExperience(ByClass<u32>, ByClass<f32>, ByClass<f32>);

impl From<OldExperience> for Experience {
    fn from(OldExperience(taught, textless, slips): OldExperience) -> Self {
        Self { taught, textless, slips, typical_spam: 0.0 }
    }
}

impl OldFilter {
    pub fn upgrade(self, retained: &[(Message, Lesson)]) -> SpamFilter {
        let Self {
            members,
            voters,
            fusions,
            samples,
            experience,
            judged,
            tested,
            false_alarms,
            history,
        } = self;
        let panel = Panel { members, voters, fusions, samples, experience: experience.into() };
        let counted = false_alarms.into_iter().filter(|&(_, _, weight, _)| weight > 0.0);
        let false_alarms = counted.map(|(id, log_odds, _, after)| {
            let said = retained.iter().any(|(it, lesson)| it.id == id && lesson.is_deliberate());
            FalseAlarm {
                id,
                log_odds,
                trust: if said { Trust::Full } else { Trust::Doubtful },
                after,
            }
        });
        let thresholds = Thresholds {
            judged,
            tested,
            false_alarms: false_alarms.collect(),
            ..Thresholds::default()
        };
        SpamFilter { panel, thresholds, history, first_lessons: None, ..SpamFilter::default() }
    }
}
