//! Whether snooze is on, and which folders it has taken charge of.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::config::SnoozeSettings;
use crate::lesson::FolderId;
use crate::mailbox::Folders;
use crate::role::Role;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// The dashboard has set it against the config, which then said this.
    overruled: Option<bool>,
    /// The folders have been created since it was switched on. Those that the owner deletes stay away.
    furnished: bool,
    /// They stay served while it is off, so that mail which is dragged there from habit comes back.
    served: BTreeSet<FolderId>,
}

impl Switch {
    pub fn is_on(&self, config: &SnoozeSettings) -> bool {
        self.overruled.map_or(config.enabled, |said| !said)
    }

    pub fn set(&mut self, on: bool, config: &SnoozeSettings) {
        self.overruled = (on != config.enabled).then_some(config.enabled);
    }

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
    pub fn follow(&mut self, config: &SnoozeSettings, folders: &Folders) -> Vec<FolderId> {
        self.overruled.take_if(|said| *said != config.enabled);
        let is_on = self.is_on(config);
        self.furnished &= is_on;
        self.served = (folders.iter())
            .filter(|(id, folder)| folder.role == Role::Snooze && (is_on || self.serves(*id)))
            .map(|(id, _)| id)
            .collect();
        self.served.iter().copied().collect()
    }
}
