//! An account's stored mail, wherever it was read from.

use crate::message::Message;
use crate::role::Role;

#[derive(Clone, Debug)]
pub struct StoredFolder {
    /// With `/` between levels.
    pub name: String,
    /// INBOX, a folder of the owner's, Junk or Sent.
    pub role: Role,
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
