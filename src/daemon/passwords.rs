//! Checks a person's own mail password, so seldom that it is no way to guess one or to get this machine banned.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tokio::time::timeout;

use super::Accounts;

use crate::config::{Secret, account_name};
use crate::session::refusals::Refusals;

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

    async fn attempt(
        &self,
        accounts: &Accounts,
        site: Option<&str>,
        name: &str,
        password: Secret,
    ) -> Result<String, Denial> {
        let mut refusals =
            timeout(PATIENCE, self.refusals.lock()).await.or(Err(Denial::TooMany))?;
        let key = account_name(name);
        if refusals.len() >= NAMES_REMEMBERED {
            refusals.retain(|name, it| it.recent() > 0 && !accounts.of_user(name).is_empty());
        }
        let refusals = refusals.entry(key).or_default();
        if refusals.recent() >= TRIES_PER_NAME {
            return Err(Denial::TooMany);
        }
        let mut theirs = accounts.of_user(name).into_iter();
        let account = theirs.find(|it| it.configured.takes_sign_in(site));
        // Some servers take an empty password for an anonymous login, and NUL would end the field.
        let is_possible = !password.expose().is_empty() && !password.expose().contains('\0');
        if let Some(account) = account.filter(|_| is_possible) {
            let login = &account.handle.login;
            if !login.host.refusals.has_room() {
                return Err(Denial::TooMany);
            }
            match timeout(PATIENCE, login.is_password(password)).await {
                Ok(Ok(true)) => return Ok(account.handle.name.clone()),
                Ok(Ok(false)) => {}
                Ok(Err(_)) => return Err(Denial::ServerAway),
                // The server may be drawing out a refusal.
                Err(_) => login.host.refusals.note(),
            }
        }
        refusals.note();
        Err(Denial::Wrong)
    }
}
