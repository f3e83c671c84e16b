//! Which folders snooze has taken charge of.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::lesson::FolderId;
use crate::mailbox::Folders;
use crate::policy::SNOOZE_FOLDERS;
use crate::role::Role;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// The folders have been created since it was switched on. Those that the owner deletes stay away.
    furnished: bool,
    /// They stay served while it is off, so that mail which is dragged there from habit comes back.
    served: BTreeSet<FolderId>,
}

impl Switch {
    pub fn is_furnished(&self) -> bool {
        self.furnished
    }

    pub fn note_furnished(&mut self) {
        self.furnished = true;
    }

    pub fn serves(&self, folder: FolderId) -> bool {
        self.served.contains(&folder)
    }

    /// Takes in a change of the config or of the folders, and returns those that are served.
    pub fn follow(&mut self, is_on: bool, folders: &Folders) -> Vec<FolderId> {
        self.furnished &= is_on;
        // The folders themselves show whose they are, even to a store that has never known them.
        let own = SNOOZE_FOLDERS.iter().filter(|name| folders.named(name).is_some());
        let serves_all = is_on || own.count() + 1 >= SNOOZE_FOLDERS.len();
        self.served = (folders.iter())
            .filter(|(id, folder)| folder.role == Role::Snooze && (serves_all || self.serves(*id)))
            .map(|(id, _)| id)
            .collect();
        self.served.iter().copied().collect()
    }
}
