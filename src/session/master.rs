//! A password that opens many mailboxes. When it is wrong, all of its accounts fail and wait as one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::refusals::{LOGIN_RETRY, Prompt, Strikes};
use crate::config::AccountConfig;
use crate::imap::{self, Connection, Credential, Error};

/// With the one that follows a refusal, these are fewer than get a host banned.
const LOGINS_AT_ONCE: u32 = 3;
/// While a password has never worked, the fault may be the first users' own, so others try it at once.
const FIRST_PAUSES: [Duration; 4] =
    [Duration::ZERO, Duration::ZERO, Duration::from_secs(20), LOGIN_RETRY];
/// After it has stopped working.
const LATER_PAUSES: [Duration; 4] =
    [LOGIN_RETRY, LOGIN_RETRY, Duration::from_hours(1), Duration::from_hours(6)];
/// So many users who are refused in a row put the blame on the password.
const BLAME: usize = 3;
/// The password was right, and the user is unknown or barred (RFC 5530 §3).
const USERS_FAULT: [&str; 3] = ["[AUTHORIZATIONFAILED]", "[CONTACTADMIN]", "[EXPIRED]"];
/// Accounts that connect within this time share one reading of the password, which may run a command.
const READING_LIFETIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Masters(Mutex<HashMap<String, Arc<Master>>>);

impl Masters {
    pub fn of(&self, account: &AccountConfig) -> Arc<Master> {
        let AccountConfig { login, master_user, password_file, password_command, .. } = account;
        let password = account.password.as_ref().map(|it| it.expose());
        let key = (account.port(), login, master_user, password, password_file, password_command);
        Arc::clone(self.0.lock().entry(format!("{key:?}")).or_default())
    }
}

pub(super) struct Master {
    logins: Semaphore,
    /// Held while a refusal is looked into, so that no further login begins.
    record: tokio::sync::Mutex<Record>,
    reading: tokio::sync::Mutex<Option<(Instant, imap::Result<Credential>)>>,
    /// The proof that `master_user` is heeded, for where it could not be written.
    checked: Mutex<Option<PathBuf>>,
}

/// How one password has fared.
#[derive(Default)]
struct Record {
    password: Option<Credential>,
    /// The account that it opened last.
    witness: Option<AccountConfig>,
    has_worked: bool,
    /// The server's words, once the password is to blame.
    refused: Option<String>,
    strikes: Strikes,
}

impl Record {
    fn admit(&mut self, password: &Credential, prompt: Prompt) -> imap::Result<()> {
        if self.password.as_ref() != Some(password) {
            *self = Self { password: Some(password.clone()), ..Self::default() };
        }
        let pauses = if self.has_worked { LATER_PAUSES } else { FIRST_PAUSES };
        match self.refused.clone().filter(|_| !self.strikes.allow(pauses, prompt)) {
            Some(reply) => Err(Error::MasterLogin(reply)),
            None => Ok(()),
        }
    }
}

impl Default for Master {
    fn default() -> Self {
        let logins = Semaphore::new(LOGINS_AT_ONCE as usize);
        Self {
            logins,
            record: Default::default(),
            reading: Default::default(),
            checked: Mutex::default(),
        }
    }
}

impl Master {
    pub async fn password(
        &self,
        read: impl Future<Output = imap::Result<Credential>>,
    ) -> imap::Result<Credential> {
        let mut reading = self.reading.lock().await;
        match reading.as_ref().filter(|(at, _)| at.elapsed() < READING_LIFETIME) {
            Some((_, password)) => password.clone(),
            None => {
                let password = read.await;
                reading.insert((Instant::now(), password)).1.clone()
            }
        }
    }

    pub fn is_checked(&self, proof: &Path) -> bool {
        self.checked.lock().as_deref() == Some(proof)
    }

    pub fn note_checked(&self, proof: PathBuf) {
        *self.checked.lock() = Some(proof);
    }

    /// Why no login is being tried.
    pub fn refusal(&self) -> Option<Error> {
        let record = self.record.try_lock().ok()?;
        record.refused.clone().map(Error::MasterLogin)
    }

    /// `Error::Login` means that this account's own attempt was refused, whoever is at fault.
    pub async fn open<F: Future<Output = imap::Result<Connection>>>(
        &self,
        account: &AccountConfig,
        password: &Credential,
        prompt: Prompt,
        open: impl Fn(AccountConfig) -> F,
    ) -> imap::Result<Connection> {
        let is_proven = {
            let mut record = self.record.lock().await;
            record.admit(password, prompt)?;
            record.witness.is_some()
        };
        let _turn = self.logins.acquire_many(if is_proven { 1 } else { LOGINS_AT_ONCE }).await;
        self.record.lock().await.admit(password, prompt)?;
        let outcome = open(account.clone()).await;
        let mut record = self.record.lock().await;
        match &outcome {
            _ if record.password.as_ref() != Some(password) => {}
            Ok(_) => {
                *record = Record {
                    password: record.password.take(),
                    witness: Some(account.clone()),
                    has_worked: true,
                    ..Record::default()
                }
            }

            Err(Error::Login(reply)) if USERS_FAULT.iter().any(|code| reply.contains(code)) => {}
            Err(Error::Login(reply)) => {
                record.strikes.note();
                if let Some(witness) = record.witness.take().filter(|it| it != account) {
                    if !matches!(open(witness.clone()).await, Err(Error::Login(_))) {
                        (record.witness, record.strikes) = (Some(witness), Strikes::default());
                        return outcome;
                    }
                    record.strikes.note();
                } else if record.refused.is_some() && is_proven {
                    return Err(Error::MasterLogin(reply.clone()));
                }
                if record.has_worked || record.strikes.count() >= BLAME {
                    record.refused = Some(reply.clone());
                }
            }
            Err(_) => {}
        }
        outcome
    }
}
