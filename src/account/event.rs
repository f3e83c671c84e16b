//! Everything that changes the models. The same events in the same order give the same models.

use serde::{Deserialize, Serialize};

use crate::learn::filing::{RuleChange, RuleEdit};
use crate::learn::{Assessment, Attention, FolderId, Lesson, Models};
use crate::message::{Identity, Message};
use crate::time::Timestamp;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    FolderNamed(FolderId, String),
    FolderRetired(FolderId),
    /// Received mail, scored before whatever it already has to teach.
    Received {
        message: Message,
        lesson: Lesson,
        attention: Vec<Attention>,
    },
    Taught {
        message: Message,
        before: Lesson,
        after: Lesson,
    },
    Sent(Message),
    Attended(Vec<(Identity, Attention)>),
    RuleEdited(FolderId, RuleEdit),
}

/// What came of an event.
#[derive(Default)]
pub struct Effect {
    pub assessment: Option<Assessment>,
    pub changes: Vec<RuleChange>,
    pub refusal: Option<anyhow::Error>,
}

impl Event {
    pub(super) fn apply(&self, models: &mut Models, at: Timestamp) -> Effect {
        let mut effect = Effect::default();
        match self {
            Self::FolderNamed(folder, name) => models.filer.name_folder(*folder, name),
            Self::FolderRetired(folder) => models.filer.retire_folder(*folder),
            Self::Received { message, lesson, attention } => {
                effect.assessment = Some(models.assess(message, at));
                effect.changes = models.teach(message, Lesson::default(), *lesson, at);
                for &attention in attention {
                    models.ranker.attend(message.id, attention, at);
                }
            }
            Self::Taught { message, before, after } => {
                effect.changes = models.teach(message, *before, *after, at)
            }
            Self::Sent(message) => models.learn_sent(message),
            Self::Attended(all) => {
                for &(id, attention) in all {
                    models.ranker.attend(id, attention, at);
                }
            }
            Self::RuleEdited(folder, edit) => {
                effect.refusal = models.filer.edit(*folder, edit).err()
            }
        }
        effect
    }
}
