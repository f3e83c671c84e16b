//! What is usual from each source, so that one FAILED among fifty OK stands out in any language.

mod dates;
mod likeness;
mod sketch;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use likeness::is_unusual;
use serde::{Deserialize, Serialize};
use sketch::{FEW_WORDS, Sketch};

use crate::bounded_map::BoundedMap;
use crate::lesson::FolderId;
use crate::message::{Kind, Message};
use crate::people::Name;
use crate::time::{DAY, Timestamp};

const UNFILED: FolderId = FolderId::INBOX;
const SKETCHES_PER_SOURCE: usize = 20;
/// Mail by people is only checked for being no template, which takes fewer.
const PERSONAL_SKETCHES: usize = 6;
/// Weights are halved past this sum, so that they follow a change.
const MAX_WEIGHT: f32 = 80.0;
/// With this much filed from a source, what stands out is an exception although the owner files it too.
const ESTABLISHED: f32 = 10.0;
/// An exception becomes usual once it is filed this often: as a new form, and as a variant of a usual one.
const RECURRENCES: [usize; 2] = [3, 8];
/// A template is commonplace when it makes up this share of what has come from its source.
const COMMON: f32 = 0.3;
const VARIED: f32 = 0.4;
/// So many drags of unread mail show that the owner does not need to see that sort.
const UNREAD_DRAGS: usize = 3;
/// The likeness at which two messages come from one template.
const SAME_TEMPLATE: f32 = 0.6;
/// Deliveries that show a filter at work, and the most that are remembered.
const FILTER_PROOF: u8 = 2;
const FILTER_MEMORY: u8 = 12;
/// After this long without a delivery by the filter, each arrival in INBOX suggests that it is gone.
const FILTER_SILENCE: i64 = 7 * DAY;

/// How a message compares with what has been filed from its source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Familiarity {
    /// Mail from its sender's own address has been filed.
    pub known_sender: bool,
    /// Most of the source's mail is of a routine kind.
    pub routine_source: bool,
    /// It repeats the subject or the text of several others.
    pub templated: bool,
    /// The owner's own filter files the rest.
    pub left_by_filter: bool,
    /// It is unlike those in the folder that it is headed for.
    pub unusual: bool,
    /// Nothing from its source has been filed there, and nothing like it has come before.
    pub unprecedented: bool,
    /// Its like has been filed there, or makes up much of what the source sends.
    pub commonplace: bool,
    /// The owner keeps dragging its like there unread: such as is not addressed to them, and such as is.
    pub dragged_unread: [bool; 2],
}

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
}

fn key(message: &Message) -> u64 {
    Name::of(message.source()).key
}

impl Usual {
    pub const VERSION: u32 = 1;

    /// `folder` is where it would be filed, if anywhere.
    pub fn familiarity(&self, message: &Message, folder: Option<FolderId>) -> Familiarity {
        let Some(source) = self.sources.get(key(message)) else {
            return Familiarity { unprecedented: folder.is_some(), ..Familiarity::default() };
        };
        let left_by_filter = source.filtered >= FILTER_PROOF;
        let known_sender = message.list_id.is_none()
            && source.sketches.iter().any(|it| it.folder != UNFILED && it.id != message.id);
        let Some(folder) = folder.filter(|_| message.kind != Kind::Discussion) else {
            return Familiarity { known_sender, left_by_filter, ..Familiarity::default() };
        };
        let own = Sketch::of(message, folder);
        let others = || source.sketches.iter().filter(|other| other.id != own.id);
        let filed: Vec<_> =
            others().filter(|other| other.folder == folder && !other.exceptional).collect();
        let repeats =
            |other: &&Sketch| own.has_subject_of(other) || own.likeness(other) >= SAME_TEMPLATE;
        // Until some is filed, the mail that has merely come shows what is usual.
        let seen: Vec<_> = others()
            .filter(|it| it.folder == UNFILED && !it.exceptional && filed.is_empty())
            .collect();
        let stands_out = is_unusual(message, &own, &seen);
        let is_variant = stands_out
            && seen
                .iter()
                .filter(|it| own.distance(it) <= FEW_WORDS)
                .map(|it| it.weight)
                .sum::<f32>()
                >= ESTABLISHED;
        let weight_of =
            |all: &mut dyn Iterator<Item = &&Sketch>| all.map(|it| it.weight).sum::<f32>();
        let akin = weight_of(&mut seen.iter().filter(|it| it.is_akin_to(&own)));
        let is_waived = |addressed| {
            let unread = filed
                .iter()
                .copied()
                .filter(|it| it.dragged_unread == Some(addressed) && it.kind == own.kind);
            let unread: Vec<_> = unread.collect();
            unread.len() >= UNREAD_DRAGS && !is_unusual(message, &own, &unread)
        };
        Familiarity {
            known_sender,
            routine_source: 2 * others().filter(|it| it.kind.is_routine()).count()
                > others().count(),
            templated: others().filter(repeats).nth(1).is_some(),
            left_by_filter,
            unusual: is_unusual(message, &own, &filed) || (filed.is_empty() && is_variant),
            commonplace: !filed.is_empty() || akin >= COMMON * weight_of(&mut seen.iter()),
            unprecedented: filed.is_empty() && (seen.is_empty() || stands_out),
            dragged_unread: [false, true].map(is_waived),
        }
    }

    /// The message belongs in `folder`, or in none.
    pub fn teach(&mut self, message: &Message, folder: Option<FolderId>) {
        self.add(message, folder, false);
    }

    /// What was held must not be the first that is filed from a source, or it would set the measure.
    pub fn note_released(&mut self, message: &Message, folder: FolderId) {
        if self.has_filed(message, folder) {
            self.add(message, Some(folder), true);
        }
    }

    fn has_filed(&self, message: &Message, folder: FolderId) -> bool {
        folder != UNFILED
            && self
                .sources
                .get(key(message))
                .is_some_and(|source| source.sketches.iter().any(|it| it.folder == folder))
    }

    fn add(&mut self, message: &Message, folder: Option<FolderId>, released: bool) {
        if let Some(source) = self.sources.get_mut(key(message)) {
            source.sketches.retain(|sketch| sketch.id != message.id);
        }
        // Posts on a list are as varied as its members, so none is usual or unusual.
        let wanted = message.kind != Kind::Discussion && !message.source().is_empty();
        if let Some(folder) = folder.filter(|&folder| {
            wanted && (folder != UNFILED || (message.kind.is_routine() && message.is_automatic()))
        }) {
            let sketches = &mut self.sources.entry(key(message)).sketches;
            let mut own = Sketch::of(message, folder);
            let usual: Vec<_> =
                sketches.iter().filter(|it| it.folder == folder && !it.exceptional).collect();
            let weight: f32 = usual.iter().map(|it| it.weight).sum();
            own.exceptional =
                (released || weight >= ESTABLISHED) && is_unusual(message, &own, &usual);
            let is_variant = usual.iter().any(|it| own.distance(it) <= FEW_WORDS);
            // Where much stands out, and each in its own way, the usual was drawn too narrowly.
            let exceptions = || sketches.iter().filter(|it| it.exceptional && it.folder == folder);
            let forms = exceptions().map(|it| &it.words).collect::<BTreeSet<_>>().len();
            let is_varied = forms >= RECURRENCES[0] && forms as f32 >= VARIED * weight;
            let recurs = |it: &&mut Sketch| {
                it.exceptional && it.folder == folder && (is_varied || it.is_akin_to(&own))
            };
            let mut like: Vec<_> = sketches.iter_mut().filter(recurs).collect();
            if own.exceptional
                && (is_varied || like.len() + 1 >= RECURRENCES[usize::from(is_variant)])
            {
                like.iter_mut().for_each(|it| it.exceptional = false);
                own.exceptional = false;
            }
            sketches.push(own);
            trim(sketches);
        }
    }

    /// Routine mail is filed without any lesson, and must still count for more than the rare message
    /// that the owner files by hand. Mail that stands out adds nothing, however often it comes.
    pub fn note_arrival(
        &mut self,
        message: &Message,
        folder: FolderId,
        seen: &Familiarity,
        now: Timestamp,
    ) {
        let is_filed = self.has_filed(message, folder);
        if !is_filed {
            self.teach(message, Some(UNFILED));
        }
        let Some(source) = self.sources.get_mut(key(message)) else { return };
        if now.saturating_sub(source.last_filtered) > FILTER_SILENCE {
            source.filtered = source.filtered.saturating_sub(1);
        }
        if is_filed && seen.templated && !seen.unusual {
            let own = Sketch::of(message, folder);
            match source.sketches.iter_mut().find(|it| it.is_twin_of(&own)) {
                Some(twin) => twin.weight += 1.0,
                None => source.sketches.push(own),
            }
            trim(&mut source.sketches);
        }
    }

    pub fn note_dragged_unread(&mut self, message: &Message, addressed: bool) {
        let Some(source) = self.sources.get_mut(key(message)) else { return };
        source
            .sketches
            .iter_mut()
            .filter(|it| it.id == message.id)
            .for_each(|it| (it.dragged_unread, it.exceptional) = (Some(addressed), false));
        // They want it filed although their filter left it.
        source.filtered /= 2;
    }

    pub fn note_filtered(&mut self, message: &Message, now: Timestamp) {
        let source = self.sources.entry(key(message));
        (source.filtered, source.last_filtered) = ((source.filtered + 1).min(FILTER_MEMORY), now);
    }
}

/// Makes room by dropping the lightest and oldest of the commonest form.
fn trim(sketches: &mut Vec<Sketch>) {
    let fellows = |one: &Sketch| {
        sketches.iter().filter(|it| it.folder == one.folder && it.has_subject_like(one)).count()
    };
    let personal = sketches.iter().filter(|it| it.kind == Kind::Personal).count();
    let surplus = if personal > PERSONAL_SKETCHES {
        sketches.iter().position(|it| it.kind == Kind::Personal)
    } else if sketches.len() > SKETCHES_PER_SOURCE {
        (0..sketches.len()).min_by_key(|&at| {
            (
                Reverse(fellows(&sketches[at])),
                sketches[at].dragged_unread.is_some(),
                sketches[at].weight as u32,
            )
        })
    } else {
        None
    };
    if let Some(gone) = surplus.map(|at| sketches.remove(at)) {
        let heirs = sketches.iter_mut().filter(|it| it.is_twin_of(&gone));
        heirs.take(1).for_each(|heir| heir.weight += gone.weight);
    }
    if sketches.iter().map(|it| it.weight).sum::<f32>() > MAX_WEIGHT {
        sketches.iter_mut().for_each(|it| it.weight = (it.weight / 2.0).max(0.5));
    }
}
