//! Mail that is no spam, but that the owner does not want: one sort of mail from one sender.

use serde::{Deserialize, Serialize};

use super::JUNK_MARK;
use super::by_name::{ByName, Name};
use crate::lesson::Lesson;
use crate::message::{Kind, Message, Sort};

/// The lesson is a junk mark on a mailing that is from its sender, for all that the server can tell.
pub(super) fn blocks(message: &Message, lesson: Lesson) -> bool {
    let signals = &message.signals;
    lesson.verdict == Some(JUNK_MARK)
        && message.kind.is_mailing()
        && (signals.authenticated
            || (signals.witness.is_none() && !message.failed_authentication()))
}

/// It really is from its sender, so the mark means "unsubscribe" and teaches nothing about spam.
pub fn is_only_a_block(message: &Message, lesson: Lesson) -> bool {
    let signals = &message.signals;
    blocks(message, lesson)
        && (signals.authenticated
            || (signals.listed && (signals.relayed_by_sender || signals.links_to_sender)))
}

/// Sorts of mail that a block can cover, a bit for each.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sorts(u16);

impl Sorts {
    pub fn of(message: &Message) -> Self {
        Self(bit(message))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Sorts> for Sorts {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        Self(all.into_iter().fold(0, |bits, sorts| bits | sorts.0))
    }
}

/// By sender.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Blocks(ByName<Sorts, 10_000>);

impl Blocks {
    pub fn covers(&self, message: &Message) -> bool {
        self.of(message.sender()).meets(Sorts::of(message))
    }

    pub fn of(&self, address: &str) -> Sorts {
        self.0.get(Name::of(address)).copied().unwrap_or_default()
    }

    pub fn set(&mut self, address: &str, sorts: Sorts, on: bool) {
        if on {
            self.0.entry(Name::of(address)).0 |= sorts.0;
        } else if let Some(blocked) = self.0.get_mut(Name::of(address)) {
            blocked.0 &= !sorts.0;
        }
    }

    pub fn add(&mut self, message: &Message) {
        self.set(message.sender(), Sorts::of(message), true);
    }

    pub fn lift(&mut self, message: &Message) {
        self.set(message.sender(), Sorts::of(message), false);
    }
}

/// 0 for mail that no block may hide.
fn bit(message: &Message) -> u16 {
    let listed = message.signals.listed;
    let sort = match message.kind {
        kind if !kind.is_mailing() => return 0,
        Kind::Receipt => Sort::Receipt,
        // An advert can read like a notice.
        _ if listed => Sort::Newsletter,
        kind => Sort::of(kind),
    };
    1 << (2 * sort as u16 + u16::from(listed))
}
