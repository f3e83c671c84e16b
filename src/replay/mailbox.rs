//! An account's stored mail, wherever it was read from.

use crate::message::Message;

/// What a folder's mail teaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Inbox,
    Filed,
    Junk,
    Sent,
}

#[derive(Clone, Debug)]
pub struct StoredFolder {
    /// With `/` between levels.
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub struct Letter {
    /// A position in `StoredMail::folders`.
    pub folder: usize,
    /// Its position in that folder, from 0.
    pub index: usize,
    pub message: Message,
}

#[derive(Clone, Debug, Default)]
pub struct StoredMail {
    pub folders: Vec<StoredFolder>,
    /// In arrival order.
    pub letters: Vec<Letter>,
}
