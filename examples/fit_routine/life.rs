//! One household's five weeks, told straight to the models.

use std::collections::HashMap;

use mailroost::learn::routine::RoutineJudge;
use mailroost::learn::{Models, Settings};
use mailroost::lesson::{Attention, FolderId, Lesson, Strength};
use mailroost::message::{Identity, Message, hash_text};
use mailroost::policy::{self, Hold};
use mailroost::time::{DAY, Timestamp};

use super::post::{ADDRESS, Group, Letter, Post};

pub const START: Timestamp = 1_800_000_000;
const FILED: FolderId = FolderId(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Habit {
    /// They open only what they need.
    Skims,
    ReadsAll,
    /// Their folders hold all their old mail, bills too.
    HasFiled,
    DragsUnread,
    /// It files most forms of routine mail from a third of the senders.
    HasAFilter,
    /// They want one form of routine mail in six, and flag it.
    IsParticular,
}

impl Habit {
    pub const ALL: [Self; 6] = [
        Self::Skims,
        Self::ReadsAll,
        Self::HasFiled,
        Self::DragsUnread,
        Self::HasAFilter,
        Self::IsParticular,
    ];

    fn filters(self, letter: &Letter) -> bool {
        self == Self::HasAFilter
            && hash_text(&letter.sender).is_multiple_of(3)
            && !letter.is_needed()
            && !letter.form.is_multiple_of(8)
    }
}

/// What the judgement made of one new message.
pub struct Seen {
    pub day: i64,
    pub is_needed: bool,
    pub hold: Option<Hold>,
    /// No rule decided it.
    pub is_judged: bool,
    pub cues: Vec<f32>,
    /// The repeats of one form count for less and less.
    pub weight: f32,
    pub about: String,
}

pub fn live(habit: Habit, post: Post, judge: RoutineJudge) -> Vec<Seen> {
    let (mut models, mut settings) = (Models::default(), Settings::default());
    settings.priority.own_addresses.push(ADDRESS.into());
    models.configure(&settings);
    models.judge_routine_by(judge);
    models.name_folder(FILED, "Filed");
    let has_past = matches!(habit, Habit::ReadsAll | Habit::HasFiled | Habit::HasAFilter);
    let letters = post
        .past
        .iter()
        .filter(|_| has_past)
        .chain(&post.coming)
        .filter(|it| it.group != Group::Spam);
    let (mut seen, mut repeats) = (Vec::new(), HashMap::<usize, f32>::new());
    for (letter, number) in letters.zip(1..) {
        let (now, is_old) = (letter.arrived, letter.arrived < START);
        let mut message = Message::parse(letter.raw.as_bytes(), Identity(number), now);
        models.prepare(&mut message, Lesson::default());
        let facts = models.assess(&message, now);
        let (hold, is_filtered) = (policy::hold(&facts), habit.filters(letter));
        if is_filtered || (is_old && habit == Habit::HasFiled) {
            models.teach(
                &message,
                Lesson::default(),
                Lesson::filed(FILED, Strength::Ordinary),
                now,
            );
        }
        if is_filtered {
            models.note_filtered(&message, now);
        } else if is_old {
            models.attend(message.id, Attention::Read, now);
        }
        if is_old || is_filtered {
            continue;
        }
        let repeat = repeats.entry(letter.form).and_modify(|it| *it += 1.0).or_insert(1.0);
        let is_fancied =
            habit == Habit::IsParticular && letter.form.is_multiple_of(6) && !letter.is_needed();
        let is_needed = letter.is_needed() || (is_fancied && *repeat > 1.0);
        seen.push(Seen {
            day: (now - START) / DAY,
            is_needed,
            hold,
            is_judged: message.kind.is_mailing()
                && facts.needs.addressed.is_none()
                && !letter.is_by_person(),
            cues: facts.needs.routine.cues.into(),
            weight: repeat.sqrt().recip(),
            about: format!(
                "{:?} as {:?} {:.1}: {} {:?}",
                letter.kind, message.kind, message.reading.person, letter.sender, letter.subject
            ),
        });
        if is_fancied {
            models.attend(message.id, Attention::Flagged, now);
        } else if hold.is_some()
            && (is_needed || matches!(habit, Habit::ReadsAll | Habit::HasFiled))
        {
            models.attend(message.id, Attention::Read, now);
        } else if hold.is_some() && habit == Habit::DragsUnread {
            models.teach_drag(
                &message,
                Lesson::default(),
                Lesson::filed(FILED, Strength::Strong),
                true,
                now,
            );
        }
    }
    seen
}
