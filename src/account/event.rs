//! Everything that changes the models. The same events in the same order give the same models.
//! The store holds them by position, so new ones go last.

use serde::{Deserialize, Serialize};

use crate::learn::filing::{RuleChange, RuleEdit};
use crate::learn::{Assessment, Models};
use crate::lesson::{Attention, FolderId, Lesson};
use crate::message::{Identity, Message};
use crate::people::Admission;
use crate::people::{Former, Sorts};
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
        /// The owner's own filter delivered it to its folder.
        by_filter: bool,
    },
    Taught {
        message: Message,
        before: Lesson,
        after: Lesson,
        dragged_unread: bool,
    },
    Sent(Message),
    Attended(Vec<(Identity, Attention)>),
    RuleEdited(FolderId, RuleEdit),
    /// mailroost has filed the message there.
    Moved(Identity, FolderId),
    /// Only format 2 logged this: held mail had been read, and was on its way there.
    Released(Message, FolderId),
    FirstStartOver,
    /// The owner has blocked these sorts of a sender's mail, or lifted that.
    Blocked {
        address: String,
        sorts: Sorts,
        on: bool,
    },
    /// The owner has undone an edit.
    RuleRestored(FolderId, Former),
    /// About the senders of these keys.
    Admission(Vec<u64>, Admission),
    /// Everyone in the mailbox has been counted, or screening has been switched off.
    ScreenReady(bool),
    /// About the thread of the messages of these keys.
    Muted(Vec<u64>, bool),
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
            Self::Received { message, lesson, attention, by_filter } => {
                applied.assessment = Some(models.assess(message, at));
                applied.changes = models.teach(message, Lesson::default(), *lesson, at);
                if *by_filter {
                    models.note_filtered(message, at);
                }
                for &attention in attention {
                    models.attend(message.id, attention, at);
                }
            }
            Self::Taught { message, before, after, dragged_unread } => {
                applied.changes = models.teach_drag(message, *before, *after, *dragged_unread, at);
            }
            Self::Moved(id, folder) => models.note_moved(*id, *folder, at),
            Self::Released(..) => {}
            Self::Admission(keys, admission) => {
                keys.iter().for_each(|&key| models.people_mut().screen.set(key, *admission))
            }
            Self::ScreenReady(is_ready) => models.people_mut().screen.is_ready = *is_ready,
            Self::Muted(keys, on) => models.people_mut().mutes.set(keys, *on),
            Self::FirstStartOver => models.review(),
            Self::Sent(message) => models.learn_sent(message),
            Self::Attended(all) => {
                for &(id, attention) in all {
                    models.attend(id, attention, at);
                }
            }
            Self::Blocked { address, sorts, on } => models.set_blocked(address, *sorts, *on),
            Self::RuleEdited(folder, edit) => models.edit(*folder, edit),
            Self::RuleRestored(folder, former) => models.restore_rule(*folder, former),
        }
        applied
    }
}
