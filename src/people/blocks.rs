//! Mail that is no spam, but that the owner does not want: one sort of mail from one sender.

use serde::{Deserialize, Serialize};

use super::JUNK_MARK;
use super::by_name::{ByName, Name};
use crate::lesson::Lesson;
use crate::message::{Kind, Message, Sort};

/// The lesson is a junk mark on bulk mail that really is from its sender.
pub fn blocks(message: &Message, lesson: Lesson) -> bool {
    lesson.verdict == Some(JUNK_MARK)
        && message.signals.authenticated
        && message.is_automatic()
        && (message.signals.listed || message.kind.is_routine())
}

/// For each sender, a bit for each sort.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Blocks(ByName<u16, 10_000>);

impl Blocks {
    pub fn covers(&self, message: &Message) -> bool {
        self.0.get(Name::of(&message.from.email)).is_some_and(|sorts| sorts & bit(message) != 0)
    }

    pub fn add(&mut self, message: &Message) {
        *self.0.entry(Name::of(&message.from.email)) |= bit(message);
    }

    pub fn lift(&mut self, message: &Message) {
        if let Some(sorts) = self.0.get_mut(Name::of(&message.from.email)) {
            *sorts &= !bit(message);
        }
    }
}

/// 0 for mail that no block may hide.
fn bit(message: &Message) -> u16 {
    let listed = message.signals.listed;
    let sort = match message.kind {
        _ if !message.is_automatic() || message.signals.summons => return 0,
        Kind::Code | Kind::Security | Kind::Failure | Kind::Discussion => return 0,
        Kind::Receipt => Sort::Receipt,
        // An advert can read like a notice or an invitation.
        _ if listed => Sort::Newsletter,
        Kind::Newsletter | Kind::Notification => Sort::of(message.kind),
        Kind::Personal | Kind::Invitation => return 0,
    };
    1 << (2 * sort as u16 + u16::from(listed))
}
