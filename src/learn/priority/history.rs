//! What has become of each group of mail. Senders are in `people`.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::bounded_map::BoundedMap;
use crate::lesson::FolderId;
use crate::message::{Message, Subject};
use crate::people::{Name, Owner, Reception};

/// More of either say little more, and each is remembered for every recent message.
const SUBJECT_WORDS: usize = 10;
const COMPANIONS: usize = 8;

/// The groups that a message is counted in, by their keys.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Groups {
    pub sender: u64,
    pub domain: u64,
    /// The list, or else the set of recipients.
    pub audience: u64,
    pub subject: u64,
    pub folder: u64,
    #[serde(default)]
    pub thread: u32,
    /// Its place in its thread together with the owner's among its recipients: alone, and with its sender.
    #[serde(default)]
    pub place: [u32; 2],
    #[serde(default)]
    pub words: Vec<u32>,
    /// Its other recipients.
    #[serde(default)]
    pub companions: Vec<u32>,
}

impl Groups {
    pub fn of(message: &Message, owner: &Owner, place: u8, folder: FolderId) -> Self {
        let key = |text: &str| Name::of(text).key;
        let short = |family: u64, key: u64| xxh3_64_with_seed(&key.to_le_bytes(), family) as u32;
        let (forged, sender) =
            (u64::from(message.signals.sender_forged), Name::of_sender(message).key);
        let recipients = || message.to.iter().map(|to| key(&to.email)).fold(0, u64::wrapping_add);
        let subject = Subject::read(&message.subject);
        let root = message.ancestors.last().copied().or(message.thread_key()).or(subject.thread());
        let words = message
            .subject_words
            .iter()
            .filter(|it| !it.text.contains(char::is_numeric) && it.text.len() > 2);
        let companions =
            message.to.iter().chain(&message.cc).filter(|it| !owner.has_address(&it.email));
        Self {
            sender,
            domain: key(message.from.domain().unwrap_or_default()) ^ forged,
            audience: message.list_id.as_deref().map_or_else(recipients, key),
            subject: subject.pattern(),
            folder: folder.0.into(),
            thread: short(0, root.unwrap_or(message.id.0)),
            place: [short(1, place.into()), short(2, sender ^ u64::from(place))],
            words: words.take(SUBJECT_WORDS).map(|it| short(3, it.hash.into())).collect(),
            companions: companions.take(COMPANIONS).map(|it| short(4, key(&it.email))).collect(),
        }
    }

    pub fn lesser(&self) -> impl Iterator<Item = u32> {
        [self.thread]
            .into_iter()
            .chain(self.place)
            .chain(self.words.iter().chain(&self.companions).copied())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    pub all: Reception,
    pub domains: BoundedMap<Reception, 1024>,
    pub audiences: BoundedMap<Reception, 1024>,
    pub subjects: BoundedMap<Reception, 1024>,
    pub folders: BoundedMap<Reception, 512>,
    #[serde(default)]
    pub lesser: BoundedMap<Reception, 8192>,
}

impl History {
    pub fn answer_log_odds(&self) -> f32 {
        ((self.all.acted + 1.0) / (self.all.received - self.all.acted + 19.0)).ln()
    }
    /// Takes back what a message counted for `before`.
    pub fn recount(&mut self, groups: &Groups, before: Reception, after: Reception) {
        let all = [
            &mut self.all,
            self.domains.entry(groups.domain),
            self.audiences.entry(groups.audience),
            self.subjects.entry(groups.subject),
            self.folders.entry(groups.folder),
        ];
        all.into_iter().for_each(|reception| reception.replace(before, after));
        groups.lesser().for_each(|key| self.lesser.entry(key.into()).replace(before, after));
    }
}
