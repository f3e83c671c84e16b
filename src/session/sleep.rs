//! What is remembered of a sleeping account, so that its turn need not open its store.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Handle, Trouble};
use crate::imap::{self, Connection, Listed};
use crate::policy::Shortcoming;
use crate::private_file;
use crate::time::{self, Timestamp};

/// In seconds. Mail ages, and a server without CONDSTORE can change flags without showing it in a listing.
pub(super) const LONGEST_SLEEP: Timestamp = 6 * 3600;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sleep {
    /// Of the latest listing that was dealt with whole.
    pub(super) fingerprint: u64,
    /// When there is work even if nothing has changed.
    pub due: Timestamp,
    pub last_active: Timestamp,
    pub(super) warnings: Vec<Shortcoming>,
    pub(super) troubles: Vec<Trouble>,
}

impl Sleep {
    /// Whether a session would find nothing to do.
    pub async fn goes_on(
        &self,
        handle: &Handle,
        connection: &mut Connection,
    ) -> imap::Result<bool> {
        if !(self.due - LONGEST_SLEEP..self.due).contains(&time::now()) {
            return Ok(false);
        }
        let namespaces = connection.namespaces().await?;
        Ok(fingerprint(handle, &connection.list(&namespaces).await?) == self.fingerprint)
    }

    /// It is in the store's directory, so that it goes wherever the store goes.
    pub(super) fn file(store: &Path) -> PathBuf {
        store.join("asleep.json")
    }

    pub(super) fn read(store: &Path) -> Option<Self> {
        private_file::read_json(&Self::file(store)).ok()?
    }
}

/// Other settings, or another version, may find work in the same listing.
pub(super) fn fingerprint(handle: &Handle, listing: &[Listed]) -> u64 {
    let mut folders =
        Vec::from_iter(listing.iter().map(|it| (&it.wire, it.special_use, it.status)));
    folders.sort_by_key(|folder| folder.0);
    let all = (env!("CARGO_PKG_VERSION"), handle.mode, &handle.config(), folders);
    xxh3_64(format!("{all:?}").as_bytes())
}
