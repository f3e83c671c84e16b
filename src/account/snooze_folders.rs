//! The folders that snooze has taken charge of.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::actions::Schedule;
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Folders, Mailbox};
use crate::policy::{self, SNOOZE_FOLDERS, Shortcoming};
use crate::role::Role;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SnoozeFolders {
    /// They have been created since it was switched on. Those that the owner deletes stay away.
    furnished: bool,
    /// They stay served while it is off, so that mail which is dragged there from habit comes back.
    served: BTreeSet<FolderId>,
    /// The server would not create them. It is asked again at the next start or switch.
    #[serde(skip)]
    is_refused: bool,
}

impl SnoozeFolders {
    pub fn are_to_be_created(&self, config: &AccountConfig) -> bool {
        config.snooze.enabled && !self.furnished && !self.is_refused
    }

    pub fn note_asked_for(&mut self, is_refused: bool) {
        (self.furnished, self.is_refused) = (!is_refused, is_refused);
    }

    pub(super) fn served(&self) -> &BTreeSet<FolderId> {
        &self.served
    }

    /// Takes in a change of the config or of the folders.
    pub(super) fn follow(&mut self, is_on: bool, folders: &Folders) {
        (self.furnished, self.is_refused) = (self.furnished && is_on, self.is_refused && is_on);
        let all = Vec::from_iter(folders.iter().filter(|(_, it)| it.role == Role::Snooze));
        // The folders themselves show whose they are, even to a store that has never known them.
        let own = all.iter().filter(|(_, it)| SNOOZE_FOLDERS.contains(&&*it.name));
        let serves_all = is_on || own.count() + 1 >= SNOOZE_FOLDERS.len();
        self.served =
            all.iter().map(|it| it.0).filter(|id| serves_all || self.served.contains(id)).collect();
    }

    pub(super) fn shortcomings(
        &self,
        mailbox: &Mailbox,
        schedule: &Schedule,
        config: &AccountConfig,
    ) -> Vec<Shortcoming> {
        let folders = || {
            mailbox
                .folders()
                .iter()
                .filter(|(_, it)| matches!(it.role, Role::Snooze | Role::Managed))
        };
        let of_folder = folders().filter_map(|(id, folder)| {
            let mut mail =
                mailbox.index().folder(id).filter(|(_, it)| !it.flags.contains(Flags::DELETED));
            let is_stranded = mail.any(|(_, it)| schedule.timer(it.id, id).is_none());
            policy::snooze_shortcoming(folder, config, is_stranded, self.served.contains(&id))
        });
        let has_none = config.snooze.enabled
            && !self.are_to_be_created(config)
            && folders().all(|(_, it)| it.role != Role::Snooze);
        of_folder.chain(has_none.then_some(Shortcoming::NoSnoozeFolder)).collect()
    }
}
