//! Moves that no confidence justifies.

use serde::{Deserialize, Serialize};

use super::examples::Standing;
use super::features::{Features, Kinship, source_key};
use super::folders::{FolderIndex, INBOX};
use super::rules::Match;
use super::{ClauseState, Filer};
use crate::people::Habit;

/// Sources that a folder needs before mail from yet another may be filed there.
const OPEN_FOLDER_SOURCES: usize = 5;
/// With fewer lessons about what stays, nothing says where a folder's scope ends.
const ENOUGH_INBOX_LESSONS: u32 = 20;
/// The cosine at which bodies are taken to be about one matter.
const SAME_MATTER: f32 = 0.4;
/// This many examples outweigh one correction, and no number outweighs two in a row.
const ESTABLISHED: usize = 20;

/// Notes store these by position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Veto {
    /// It matches a clause that the owner disabled.
    Disabled,
    /// The owner has just taken mail from its source out of the folder.
    Corrected,
    /// Its source is new to a folder that is not known to take new ones.
    Stranger,
}

impl Filer {
    /// `found` is the folder's matching clause, and `resemblance` the best cosine with its bodies.
    pub(super) fn veto(
        &self,
        features: &Features,
        place: FolderIndex,
        found: Option<&Match>,
        habit: Option<&Habit>,
        resemblance: f32,
    ) -> Option<Veto> {
        let precedents = |kinship| {
            let kin = features
                .kin(kinship)
                .into_iter()
                .flat_map(|key| self.examples.having(key, Standing::Kept));
            kin.filter(|&slot| self.examples[slot].place == place).take(ESTABLISHED).count()
        };
        let known = precedents(Kinship::Source);
        let corrected = habit.is_some_and(|habit| {
            habit.corrects() == Some(self.folders[place].id)
                && known < ESTABLISHED * usize::from(habit.drags())
        });
        // A rare source's examples can age out of a busy folder while its clause lives on.
        let named = || {
            found.is_some_and(|Match { entry, .. }| {
                let mut sources = entry.clause().required().map(source_key);
                entry.state() == ClauseState::Proven
                    && sources.any(|key| Some(key) == features.kin(Kinship::Source))
            })
        };
        let welcome = || {
            let scope_known = self.folders[INBOX].lessons >= ENOUGH_INBOX_LESSONS;
            let related = resemblance >= SAME_MATTER
                || precedents(Kinship::Thread) + precedents(Kinship::Topic) > 0;
            !features.message.signals.sender_forged
                && (scope_known || related)
                && self.examples.sources(place, usize::MAX) >= OPEN_FOLDER_SOURCES
        };
        if self.rules.get(place).is_some_and(|rule| rule.forbids(features)) {
            Some(Veto::Disabled)
        } else if corrected {
            Some(Veto::Corrected)
        } else {
            (known == 0 && !named() && !welcome()).then_some(Veto::Stranger)
        }
    }
}
