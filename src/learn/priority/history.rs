//! What has become of each group of mail. Senders are in `people`.

use serde::{Deserialize, Serialize};

use crate::bounded_map::BoundedMap;
use crate::lesson::FolderId;
use crate::message::Message;
use crate::people::{Name, Reception, Subject};

/// The groups that a message is counted in, by their keys.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Groups {
    pub sender: u64,
    pub domain: u64,
    /// The list, or else the set of recipients.
    pub audience: u64,
    pub subject: u64,
    pub folder: u64,
}

impl Groups {
    pub fn of(message: &Message, subject: &Subject, folder: FolderId) -> Self {
        let key = |text: &str| Name::of(text).key;
        let forged = u64::from(message.signals.sender_forged);
        let recipients = || message.to.iter().map(|to| key(&to.email)).fold(0, u64::wrapping_add);
        Self {
            sender: Name::of_sender(message).key,
            domain: key(message.from.domain().unwrap_or_default()) ^ forged,
            audience: message.list_id.as_deref().map_or_else(recipients, key),
            subject: subject.pattern,
            folder: folder.0.into(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    pub all: Reception,
    pub domains: BoundedMap<Reception, 1024>,
    pub audiences: BoundedMap<Reception, 1024>,
    pub subjects: BoundedMap<Reception, 1024>,
    pub folders: BoundedMap<Reception, 512>,
}

impl History {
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
    }
}
