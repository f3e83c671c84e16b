//! An owner who files all mail of a kind, whoever sent it. That shows only beside what they leave in INBOX,
//! which teaches nothing, so recent arrivals are followed here.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::features::{Features, Key, Kinship};
use super::folders::{FolderIndex, INBOX};
use crate::message::{Identity, Kind, Message};

const REMEMBERED: usize = 200;
const PER_SOURCE: usize = 3;
/// The sources of a kind that must be filed, their share of all, and of them the share in one folder.
const SOURCES: usize = 4;
const FILED: f32 = 0.8;
const TOGETHER: f32 = 0.7;

#[derive(Serialize, Deserialize)]
struct Arrival {
    id: Identity,
    kind: Kind,
    source: Option<Key>,
    /// Nothing while it lies in INBOX.
    place: Option<FolderIndex>,
}

/// Mailings that mailroost has not filed, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Arrivals(Vec<Arrival>);

impl Arrivals {
    /// The owner has filed the message in `place`, or it lies in INBOX.
    pub fn note(&mut self, features: &Features, place: Option<FolderIndex>) {
        let (&Message { id, kind, .. }, source) = (features.message, features.kin(Kinship::Source));
        let place = place.filter(|&place| place != INBOX);
        if let Some(known) = self.0.iter_mut().find(|it| it.id == id) {
            known.place = place;
        } else if kind.is_mailing() {
            let fellows = || {
                (0..self.0.len())
                    .filter(|&at| (self.0[at].kind, self.0[at].source) == (kind, source))
            };
            let crowded = fellows().nth(PER_SOURCE - 1).and_then(|_| fellows().next());
            let oldest = crowded.or((self.0.len() >= REMEMBERED).then_some(0));
            if let Some(at) = oldest {
                self.0.remove(at);
            }
            self.0.push(Arrival { id, kind, source, place });
        }
    }

    pub fn forget(&mut self, id: Identity) {
        self.0.retain(|it| it.id != id);
    }

    /// Where the owner takes mail of this kind, if they file it from nearly every source.
    pub fn folder(&self, message: &Message) -> Option<FolderIndex> {
        // They have yet to get to what came after the last that they filed.
        let decided = &self.0[..=self.0.iter().rposition(|it| it.place.is_some())?];
        let mut sources = BTreeMap::new();
        for it in decided.iter().filter(|it| it.kind == message.kind && it.kind.is_mailing()) {
            let place = sources.entry(it.source).or_insert(None);
            *place = it.place.or(*place);
        }
        let filed: Vec<_> = sources.values().copied().flatten().collect();
        let count = |place| filed.iter().filter(|&&it| it == place).count();
        let commonest = filed.iter().copied().max_by_key(|&place| count(place))?;
        (count(commonest) >= SOURCES
            && filed.len() as f32 >= FILED * sources.len() as f32
            && count(commonest) as f32 >= TOGETHER * filed.len() as f32)
            .then_some(commonest)
    }
}
