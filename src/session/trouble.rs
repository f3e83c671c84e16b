//! What goes wrong on a connection that is itself sound.

use serde::{Deserialize, Serialize};

use super::{Line, Result};
use crate::account::Account;
use crate::imap::Garbled;
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Folder, Place, Todo};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trouble {
    /// In the server's words.
    AskedToWait(String),
    /// A response of this name could not be read.
    Garbled {
        response: String,
        folder: Option<String>,
    },
    Unfetchable {
        folder: String,
        messages: usize,
        cause: String,
        new_mail: bool,
    },
    /// The server counts them and does not list them.
    Hidden {
        folder: String,
        messages: u32,
    },
    /// Another instance files this mailbox.
    StandingBy,
}

impl Trouble {
    /// Whether new mail may be going unsorted.
    pub fn is_grave(&self) -> bool {
        !matches!(self, Self::Hidden { .. } | Self::Unfetchable { new_mail: false, .. })
    }
}

impl Line<'_> {
    pub(super) fn troubles(&self) -> Result<Vec<Trouble>> {
        let account = self.account()?;
        let watched = || account.folders().iter().filter(|(_, folder)| folder.is_watched());
        let garbled = self.connection.garbled.iter().map(|Garbled { name, wire }| {
            let folder = watched().find(|(_, folder)| Some(&folder.wire) == wire.as_ref());
            Trouble::Garbled {
                response: name.to_string(),
                folder: folder.map(|it| it.1.name.clone()),
            }
        });
        let unread = watched().filter_map(|(id, folder)| self.unread_mail(&account, id, folder));
        let standing_by = self.standing.rival.is_active().then_some(Trouble::StandingBy);
        Ok(standing_by.into_iter().chain(garbled).chain(unread).collect())
    }

    fn unread_mail(&self, account: &Account, id: FolderId, folder: &Folder) -> Option<Trouble> {
        let misses = || self.standing.unfetchable.in_folder(&folder.wire);
        let (cursor, name) = (folder.cursor(), || folder.name.clone());
        let Some((_, cause)) = misses().last() else {
            let hides_mail = cursor.hides_mail() && !cursor.is_backfilling();
            return hides_mail
                .then(|| Trouble::Hidden { folder: name(), messages: cursor.hidden() });
        };
        let is_new = |uid| {
            let entry = account.mailbox().index().get(Place { folder: id, uid });
            uid > cursor.top_uid() || entry.and_then(Entry::todo) == Some(Todo::Judge)
        };
        Some(Trouble::Unfetchable {
            folder: name(),
            messages: misses().count(),
            cause: cause.to_owned(),
            new_mail: id == FolderId::INBOX && misses().any(|(uid, _)| is_new(uid)),
        })
    }
}
