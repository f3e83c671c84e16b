//! Installs the exported script on the server, without ever displacing the owner's own.

mod client;

use anyhow::{Result, ensure};
use client::{Client, string};
use serde::{Deserialize, Serialize};

use crate::config::AccountConfig;
use crate::imap::Credential;

pub const SCRIPT: &str = "mailroost";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Installed {
    Active,
    /// The owner has switched it off, and it stays off.
    Inactive,
    /// The owner's script of this name is the active one.
    Beside(String),
}

/// A script that is there already is replaced only if it `is_unchanged` since mailroost wrote it, and
/// switched on again only with `reactivate`.
pub async fn install(
    account: &AccountConfig,
    credential: &Credential,
    script: &str,
    reactivate: bool,
    is_unchanged: fn(&str) -> bool,
) -> Result<Installed> {
    let mut client = Client::open(account, credential).await?;
    let scripts = client.command("LISTSCRIPTS").await?;
    let is_active =
        |line: &&Vec<String>| line.get(1).is_some_and(|word| word.eq_ignore_ascii_case("ACTIVE"));
    let active = scripts.iter().find(is_active).and_then(|line| line.first().cloned());
    let exists = scripts.iter().any(|line| line.first().is_some_and(|name| name == SCRIPT));
    // Lines of a script end in CRLF (RFC 5228 §2.2).
    let script = string(&script.replace('\n', "\r\n"));
    // Servers from before RFC 5804 lack CHECKSCRIPT, but PUTSCRIPT checks too (§2.6).
    if client.has("VERSION") {
        client.command(&format!("CHECKSCRIPT {script}")).await?;
    }
    if exists {
        let present =
            client.command(&format!("GETSCRIPT {}", string(SCRIPT))).await?.concat().concat();
        ensure!(
            is_unchanged(&present),
            "the server's script \"{SCRIPT}\" holds something that mailroost did not write, such as filters or an \
             out-of-office reply saved by webmail, so it is left as it is; rename it, take mailroost's rules out of it, \
             and upload again"
        );
    }
    client.command(&format!("PUTSCRIPT {} {script}", string(SCRIPT))).await?;
    let installed = match active {
        Some(own) if own != SCRIPT => Installed::Beside(own),
        Some(_) => Installed::Active,
        None if exists && !reactivate => Installed::Inactive,
        None => client
            .command(&format!("SETACTIVE {}", string(SCRIPT)))
            .await
            .map(|_| Installed::Active)?,
    };
    let _ = client.command("LOGOUT").await;
    Ok(installed)
}
