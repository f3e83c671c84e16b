//! What a folder is for. `policy::meaning` says what follows from each role.

use serde::{Deserialize, Serialize};

/// The store holds these by position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Inbox,
    /// One of the owner's own folders.
    Filed,
    Junk,
    Trash,
    Sent,
    Drafts,
    Archive,
    /// A view of all mail, such as Gmail's All Mail.
    All,
    /// Where unimportant mail waits.
    Later,
    /// Left out by the config. Only identities are read, to recognise mail that comes out of it.
    Excluded,
    /// Shared, another user's, or a view such as Starred. It is never opened.
    Foreign,
    /// A state of the owner's work, such as To Do or Done.
    Workflow,
    /// Other software's, such as Snoozed or Notes.
    Managed,
    /// Spam or training mail that other software reads or empties.
    Quarantine,
    /// In a second namespace of the owner's, which may only show mail that lives elsewhere.
    Virtual,
    /// Below `Snooze`. Its name says when its mail comes back.
    Snooze,
    /// One of the owner's that holds mail of every sort. It is known by its mail, and never stored.
    CatchAll,
    /// The same for one that holds only old mail.
    Store,
    /// Where the mail of first-time senders waits.
    Screen,
    /// A thread that is dragged here goes on here.
    Mute,
}
