//! Recent mail from each source and what became of it: where the owner draws their line, and what is usual.

mod dates;
mod likeness;
mod sketch;

use std::collections::VecDeque;

pub use likeness::Likeness;
use serde::{Deserialize, Serialize};

use self::likeness::SAME_FORM;
use self::sketch::{Fate, Sketch};
use crate::bounded_map::BoundedMap;
use crate::lesson::{Attention, FolderId, Lesson, Strength};
use crate::message::{Identity, Kind, Message};
use crate::people::Name;
use crate::time::{DAY, Timestamp};

/// These bound the state at about 8 MB.
const SKETCHES_PER_SOURCE: usize = 24;
const SKETCHES_PER_FORM: usize = 8;
const RECENT: usize = 2000;
/// Deliveries that show a filter at work, and the most that are remembered.
const FILTER_PROOF: u8 = 2;
const FILTER_MEMORY: u8 = 12;
/// After this long without a delivery by the filter, each arrival in INBOX suggests that it is gone.
const FILTER_SILENCE: i64 = 7 * DAY;
/// The owner has had this long to call a source's first message spam.
const PROBATION: i64 = 2 * DAY;

#[derive(Default, Serialize, Deserialize)]
struct Source {
    /// The oldest first.
    sketches: Vec<Sketch>,
    filtered: u8,
    last_filtered: Timestamp,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Usual {
    sources: BoundedMap<Source, 1000>,
    /// The source of each recent message, and when it came.
    #[serde(default)]
    recent: VecDeque<(Identity, u64, Timestamp)>,
    #[serde(default)]
    last_read: Timestamp,
}

fn key(message: &Message) -> u64 {
    Name::of(message.source()).key
}

/// Posts are as varied as a list's members.
fn is_sketched(message: &Message) -> bool {
    message.kind != Kind::Discussion && !message.source().is_empty()
}

impl Usual {
    pub const VERSION: u32 = 1;

    pub fn likeness(&self, message: &Message, is_addressed: bool) -> Likeness {
        let Some(source) = self.sources.get(key(message)) else {
            return Likeness { is_new_source: true, ..Likeness::default() };
        };
        let others = if is_sketched(message) { &source.sketches[..] } else { &[] };
        let shows_welcome = |it: &Sketch| {
            let is_accepted = matches!(it.fate, Fate::Read | Fate::Found | Fate::Wanted)
                || it.dragged_unread.is_some();
            is_accepted || (it.id != message.id && (message.arrived - it.arrived).abs() > PROBATION)
        };
        let words = if others.is_empty() {
            Likeness::default()
        } else {
            Likeness::of(&Sketch::of(message, Fate::Held), is_addressed, others, self.last_read)
        };
        Likeness {
            left_by_filter: source.filtered >= FILTER_PROOF,
            is_new_source: !others.iter().any(shows_welcome),
            ..words
        }
    }

    pub fn note_arrival(&mut self, message: &Message, is_held: bool, now: Timestamp) {
        self.recent.push_front((message.id, key(message), message.arrived));
        self.recent.truncate(RECENT);
        self.sketch(message, if is_held { Fate::Held } else { Fate::Passed });
        if let Some(source) = self
            .sources
            .get_mut(key(message))
            .filter(|it| now.saturating_sub(it.last_filtered) > FILTER_SILENCE)
        {
            source.filtered = source.filtered.saturating_sub(1);
        }
    }

    pub fn note_filtered(&mut self, message: &Message, now: Timestamp) {
        let source = self.sources.entry(key(message));
        (source.filtered, source.last_filtered) = ((source.filtered + 1).min(FILTER_MEMORY), now);
    }

    /// `dismissed` is given if the owner dragged it unread or blocked it: whether it was addressed to them.
    pub fn teach(&mut self, message: &Message, lesson: Lesson, dismissed: Option<bool>) {
        if lesson.is_spam() && dismissed.is_none() {
            return self
                .sources
                .get_mut(key(message))
                .into_iter()
                .for_each(|it| it.sketches.retain(|it| it.id != message.id));
        }
        let Some(sketch) = self.sketch(message, Fate::Read) else { return };
        sketch.dragged_unread = dismissed;
        match lesson.filing.map(|it| (it.folder, it.strength)) {
            Some((FolderId::INBOX, Strength::Strong)) => {
                self.draw_line(key(message), message.id, true)
            }
            _ if dismissed.is_some() => self.draw_line(key(message), message.id, false),
            Some((folder, Strength::Ordinary)) if folder != FolderId::INBOX => {
                sketch.fate = Fate::Found
            }
            _ => {}
        }
    }

    pub fn attend(&mut self, id: Identity, attention: Attention) {
        let Some(&(_, source, arrived)) = self.recent.iter().find(|it| it.0 == id) else { return };
        match attention {
            Attention::Flagged | Attention::Answered | Attention::MarkedImportant => {
                self.draw_line(source, id, true)
            }
            Attention::Read | Attention::BulkRead | Attention::Forwarded => {
                self.last_read = self.last_read.max(arrived);
                let sketches =
                    self.sources.get_mut(source).into_iter().flat_map(|it| &mut it.sketches);
                sketches
                    .filter(|it| it.id == id && it.fate == Fate::Held)
                    .for_each(|it| it.fate = Fate::Read);
            }
            Attention::MarkedUnimportant | Attention::DeletedUnread => {}
        }
    }

    /// The owner's latest word on a form overrules their earlier ones.
    fn draw_line(&mut self, source: u64, id: Identity, is_wanted: bool) {
        let Some(source) = self.sources.get_mut(source) else { return };
        let Some(own) = source.sketches.iter().find(|it| it.id == id) else { return };
        let is_kin = Vec::from_iter(
            own.compare(source.sketches.iter()).into_iter().map(|(_, it)| it >= SAME_FORM),
        );
        for (sketch, _) in source.sketches.iter_mut().zip(is_kin).filter(|(_, is_kin)| *is_kin) {
            sketch.dragged_unread.take_if(|_| is_wanted);
            match sketch.fate {
                _ if is_wanted && sketch.id == id => sketch.fate = Fate::Wanted,
                Fate::Wanted if !is_wanted => sketch.fate = Fate::Read,
                _ => {}
            }
        }
        // They want it filed although their filter left it.
        source.filtered /= if is_wanted { 1 } else { 2 };
    }

    /// Finds the message's sketch, or adds one with this fate.
    fn sketch(&mut self, message: &Message, fate: Fate) -> Option<&mut Sketch> {
        let sketches =
            &mut is_sketched(message).then(|| self.sources.entry(key(message)))?.sketches;
        if !sketches.iter().any(|it| it.id == message.id) {
            let own = Sketch::of(message, fate);
            let compared = own.compare(sketches.iter());
            let form =
                Vec::from_iter((0..sketches.len()).filter(|&at| {
                    compared[at].1 >= SAME_FORM && sketches[at].fate != Fate::Wanted
                }));
            let crowded = if form.len() >= SKETCHES_PER_FORM {
                form
            } else {
                Vec::from_iter(
                    (0..sketches.len()).filter(|_| sketches.len() >= SKETCHES_PER_SOURCE),
                )
            };
            // The owner's word is kept the longest.
            let worth = |&at: &usize| {
                (
                    sketches[at].fate == Fate::Wanted,
                    sketches[at].dragged_unread.is_some(),
                    sketches[at].fate == Fate::Found,
                )
            };
            if let Some(at) = crowded.into_iter().min_by_key(worth) {
                sketches.remove(at);
            }
            sketches.push(own);
        }
        sketches.iter_mut().find(|it| it.id == message.id)
    }
}
