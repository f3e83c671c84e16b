//! Checks a person's own mail password, so seldom that it is no way to guess one or to get this machine banned.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tokio::time::timeout;

use super::Accounts;
use super::running::Running;
use crate::config::{Secret, account_name};
use crate::session;
use crate::session::refusals::Refusals;
use std::collections::HashSet;

const TRIES_PER_NAME: usize = 3;
const NAMES_REMEMBERED: usize = 10_000;
/// A refusal takes at least this long, as on Dovecot, so that its speed does not tell who has an account.
const REFUSAL_DELAY: Duration = Duration::from_secs(2);
/// Those who would wait longer for the attempts ahead of theirs are turned away.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, PartialEq)]
pub enum Denial {
    Wrong,
    TooMany,
    ServerAway,
}

#[derive(Default)]
pub struct Passwords {
    /// Held during an attempt, so that many at once cannot outrun the limits.
    refusals: Mutex<HashMap<String, Refusals>>,
    /// Wrong passwords that a server has been shown.
    typed: Refusals,
}

impl Passwords {
    /// Returns the account that this name and password open. `site` is the site's host.
    pub async fn check(
        &self,
        accounts: &Accounts,
        site: Option<&str>,
        name: &str,
        password: Secret,
    ) -> Result<String, Denial> {
        let began = Instant::now();
        let outcome = self.attempt(accounts, site, name, password).await;
        if outcome == Err(Denial::Wrong) {
            tokio::time::sleep_until((began + REFUSAL_DELAY).into()).await;
        }
        outcome
    }

    /// Whether the server now refuses a password that it took at a sign-in.
    pub async fn is_outdated(&self, accounts: &Accounts, name: &str, password: Secret) -> bool {
        let Some(account) = accounts.running(name) else { return true };
        timeout(PATIENCE, admits(&account, password)).await == Ok(Some(false))
    }

    async fn attempt(
        &self,
        accounts: &Accounts,
        site: Option<&str>,
        name: &str,
        password: Secret,
    ) -> Result<String, Denial> {
        let mut refusals =
            timeout(PATIENCE, self.refusals.lock()).await.or(Err(Denial::TooMany))?;
        // Where the server's users have bare names, people type their address all the same.
        let bare = name.split('@').next().unwrap_or(name);
        let key = account_name(bare);
        if refusals.len() >= NAMES_REMEMBERED {
            let users = HashSet::<_>::from_iter(accounts.all().iter().map(|it| {
                account_name(it.handle.configured.username.split('@').next().unwrap_or_default())
            }));
            refusals.retain(|name, it| it.recent() > 0 && users.contains(name));
        }
        let refusals = refusals.entry(key).or_default();
        // Neither answer may depend on whether the name is a user's.
        let hosts = accounts.hosts();
        let is_near_a_ban =
            self.typed.recent() > 0 && !hosts.iter().all(|it| it.refusals.has_room());
        if refusals.recent() >= TRIES_PER_NAME || is_near_a_ban {
            return Err(Denial::TooMany);
        }
        let mut theirs = accounts.of_user(name).into_iter().chain(accounts.of_user(bare));
        let account = theirs.find(|it| it.handle.configured.takes_sign_in(site));
        // Some servers take an empty password for an anonymous login, and NUL would end the field.
        let is_possible = !password.expose().is_empty() && !password.expose().contains('\0');
        if let Some(account) = account.filter(|_| is_possible) {
            match timeout(PATIENCE, admits(&account, password)).await {
                Ok(Some(true)) => return Ok(account.handle.name.clone()),
                Ok(Some(false)) => {}
                Ok(None) => return Err(Denial::ServerAway),
                // The server may be drawing out a refusal.
                Err(_) => account.handle.login.host.refusals.note(),
            }
            self.typed.note();
        } else if hosts.iter().any(|it| it.outage.is_on()) {
            return Err(Denial::ServerAway);
        }
        refusals.note();
        Err(Denial::Wrong)
    }
}

/// Nothing if that cannot be found out. It may open a store, and so has a thread of its own.
async fn admits(account: &Arc<Running>, password: Secret) -> Option<bool> {
    let account = Arc::clone(account);
    let check =
        move || session::runtime().ok()?.block_on(session::admit(&account.handle, password)).ok();
    tokio::task::spawn_blocking(check).await.ok()?
}
