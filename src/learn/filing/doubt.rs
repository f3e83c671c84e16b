//! What no confidence makes up for: the folder has never been shown to take such mail.

use super::ClauseState;
use super::examples::{Examples, Standing};
use super::features::{Kinship, source_key};
use super::folders::{FolderIndex, Folders, INBOX};
use super::rules::RuleClause;
use super::source::SourceMail;

/// Sources that a folder needs before mail from yet another may be filed there.
pub(super) const OPEN_FOLDER_SOURCES: usize = 5;
/// With fewer lessons about what stays, nothing says where a folder's scope ends.
const ENOUGH_INBOX_LESSONS: u32 = 20;
/// The cosine at which bodies are taken to be about one matter.
const SAME_MATTER: f32 = 0.4;
/// The cosine at which two bodies are of one sort, whatever the model of kinds says.
const SAME_SORT: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Its source is new to a folder that is not known to take new ones.
    Stranger,
    /// The folder holds only other sorts of mail from its source.
    OtherSort,
}

impl Doubt {
    /// `clause` is the folder's that matches, and `resemblance` the best cosine with the folder's bodies.
    pub(super) fn about(
        source: &SourceMail,
        (folders, examples): (&Folders, &Examples),
        place: FolderIndex,
        clause: Option<&RuleClause>,
        resemblance: f32,
    ) -> Option<Self> {
        let features = source.features;
        let has_kin = |kinship| {
            let mut kin = features
                .kin(kinship)
                .into_iter()
                .flat_map(|key| examples.having(key, Standing::Kept));
            kin.any(|slot| examples[slot].place == place)
        };
        if has_kin(Kinship::Source) {
            return (resemblance < SAME_SORT && source.has_only_other_sorts_in(place))
                .then_some(Self::OtherSort);
        }
        // A rare source's examples can age out of a busy folder while its clause lives on.
        let is_named = clause.is_some_and(|it| {
            it.state() == ClauseState::Proven
                && it
                    .clause()
                    .required()
                    .any(|it| Some(source_key(it)) == features.kin(Kinship::Source))
        });
        let is_related =
            resemblance >= SAME_MATTER || has_kin(Kinship::Thread) || has_kin(Kinship::Topic);
        let is_welcome = !features.message.signals.sender_forged
            && (folders[INBOX].lessons >= ENOUGH_INBOX_LESSONS || is_related)
            && examples.sources(place, usize::MAX) >= OPEN_FOLDER_SOURCES;
        (!is_named && !is_welcome).then_some(Self::Stranger)
    }
}
