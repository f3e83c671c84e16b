//! Makes sure that `master_user` opens the user's mailbox.
//!
//! SASL PLAIN names the user apart from the master (RFC 4616 §2). Stalwart ignores that name and opens the master's
//! own mailbox, and no command asks a server whose mailbox is open. So the master logs in once by itself.

use std::path::{Path, PathBuf};

use crate::config::AccountConfig;
use crate::imap::{self, Connection, Error, FolderStatus};

/// Held during a check, so that a site makes one and not hundreds.
pub(super) static CHECKING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// An empty file that says that this server has passed. On most the check costs a refused login, so it is not repeated.
pub(super) fn proof(state_dir: &Path, account: &AccountConfig, connection: &Connection) -> PathBuf {
    let server =
        (&account.host, account.port(), &account.master_user, connection.capability_names());
    let digest = xxhash_rust::xxh3::xxh3_64(format!("{server:?}").as_bytes());
    state_dir.join(format!("master-user-{digest:016x}"))
}

/// Returns a connection to the user's mailbox. It has only one open at a time.
pub(super) async fn check<F: Future<Output = imap::Result<Connection>>>(
    account: &AccountConfig,
    master: &str,
    mut connection: Connection,
    open: impl Fn(AccountConfig) -> F,
) -> imap::Result<Connection> {
    let before = inbox(&mut connection).await?;
    connection.log_out().await;
    let mut own = match open(account.as_user(master)).await {
        // The master has no mailbox to end up in.
        Err(Error::Login(_)) => return open(account.clone()).await,
        own => own?,
    };
    let masters = inbox(&mut own).await?;
    own.log_out().await;
    let mut connection = open(account.clone()).await?;
    if before != inbox(&mut connection).await? {
        return Err(Error::Lost("mail came while the master login was being checked".into()));
    }
    if before == masters {
        return Err(Error::Setup(format!(
            "the login as {} opens what looks like the mailbox of {master}, so nothing is done there; this server \
             seems to ignore `master_user`. For Stalwart, set `login = \"{{user}}%{master}\"` instead",
            account.username
        )));
    }
    Ok(connection)
}

async fn inbox(connection: &mut Connection) -> imap::Result<Option<FolderStatus>> {
    Ok(connection.statuses(&["INBOX"]).await?.pop().flatten())
}
