//! Everything that changes the models. The same events in the same order give the same models.
//! The store holds them by position, so new ones go last.

use serde::{Deserialize, Serialize};

use crate::learn::filing::{RuleChange, RuleEdit};
use crate::learn::{Assessment, Models};
use crate::lesson::{Attention, FolderId, Lesson};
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
pub struct Applied {
    pub assessment: Option<Assessment>,
    pub changes: Vec<RuleChange>,
}

impl Event {
    pub(super) fn apply(&self, models: &mut Models, at: Timestamp) -> Applied {
        let mut applied = Applied::default();
        match self {
            Self::FolderNamed(folder, name) => models.name_folder(*folder, name),
            Self::FolderRetired(folder) => models.retire_folder(*folder),
            Self::Received { message, lesson, attention } => {
                applied.assessment = Some(models.assess(message, at));
                applied.changes = models.teach(message, Lesson::default(), *lesson, at);
                for &attention in attention {
                    models.attend(message.id, attention, at);
                }
            }
            Self::Taught { message, before, after } => {
                applied.changes = models.teach(message, *before, *after, at)
            }
            Self::Sent(message) => models.learn_sent(message),
            Self::Attended(all) => {
                for &(id, attention) in all {
                    models.attend(id, attention, at);
                }
            }
            Self::RuleEdited(folder, edit) => models.edit(*folder, edit),
        }
        applied
    }
}
