//! The spam filter's share of a replay. It needs nothing from the other learners, so it can run ahead of
//! them on a thread of its own.

use std::sync::Arc;

use super::labels::{Labels, excuse};
use super::{Letter, StoredFolder};
use crate::learn::Settings;
use crate::learn::spam::{SpamEstimate, SpamFilter};
use crate::lesson::Lesson;
use crate::people::People;
use crate::role::Role;

/// A letter, and what the spam filter said of it unless the owner sent it.
pub type Scored = (Arc<Letter>, Option<SpamEstimate>);

pub struct SpamStage<'a> {
    folders: &'a [StoredFolder],
    labels: Labels<'a>,
    filter: SpamFilter,
    people: People,
}

impl<'a> SpamStage<'a> {
    pub fn new(folders: &'a [StoredFolder], settings: &Settings, lesson_delay: i64) -> Self {
        let (mut filter, mut people) = (SpamFilter::default(), People::default());
        filter.configure(&settings.spam);
        people.configure(&settings.priority.own_addresses);
        Self { folders, labels: Labels::new(folders, lesson_delay), filter, people }
    }

    pub fn step(&mut self, letter: impl Into<Arc<Letter>>) -> Scored {
        let mut letter = letter.into();
        let Self { labels, filter, people, .. } = self;
        while let Some((due, lesson, _)) = labels.due(people, letter.message.arrived) {
            filter.teach(people, &due.message, Lesson::default(), lesson);
            people.teach(&due.message, Lesson::default(), lesson);
            filter.maintain();
        }
        if self.folders[letter.folder].role == Role::Sent {
            people.learn_sent(&letter.message);
            return (letter, None);
        }
        excuse(people, &mut letter, Lesson::default());
        let estimate = filter.assess(people, &letter.message);
        labels.hold_back(letter.clone());
        (letter, Some(estimate))
    }
}
