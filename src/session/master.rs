//! A password that opens many mailboxes. When it is wrong, all of its accounts fail and wait as one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::login::LOGIN_RETRY;
use crate::config::AccountConfig;
use crate::imap::{self, Connection, Credential, Error};

/// With the one that follows a refusal, these are fewer than get a host banned.
const LOGINS_AT_ONCE: u32 = 3;
/// While a password has never worked, the fault may be the first users' own, so others try it soon.
const FIRST_PAUSES: [Duration; 2] = [Duration::from_secs(20), Duration::from_secs(60)];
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
    /// The server's words, and when to try again.
    refused: Option<(String, Instant)>,
    refusals: usize,
}

impl Record {
    fn admit(&mut self, password: &Credential) -> imap::Result<()> {
        if self.password.as_ref() != Some(password) {
            *self = Self { password: Some(password.clone()), ..Self::default() };
        }
        match self.refused.clone().filter(|(_, until)| Instant::now() < *until) {
            Some((reply, _)) => Err(Error::MasterLogin(reply)),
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
        record.refused.clone().map(|(reply, _)| Error::MasterLogin(reply))
    }

    /// `Error::Login` means that this account's own attempt was refused, whoever is at fault.
    pub async fn open<F: Future<Output = imap::Result<Connection>>>(
        &self,
        account: &AccountConfig,
        password: &Credential,
        open: impl Fn(AccountConfig) -> F,
    ) -> imap::Result<Connection> {
        let is_proven = {
            let mut record = self.record.lock().await;
            record.admit(password)?;
            record.witness.is_some()
        };
        let _turn = self.logins.acquire_many(if is_proven { 1 } else { LOGINS_AT_ONCE }).await;
        self.record.lock().await.admit(password)?;
        let outcome = open(account.clone()).await;
        let mut record = self.record.lock().await;
        match &outcome {
            _ if record.password.as_ref() != Some(password) => {}
            Ok(_) => {
                (record.witness, record.refused, record.refusals) = (Some(account.clone()), None, 0)
            }
            // The password was right, and the user is unknown or barred (RFC 5530 §3).
            Err(Error::Login(reply)) if reply.contains("[AUTHORIZATIONFAILED]") => {}
            Err(Error::Login(reply)) => {
                record.admit(password)?;
                if let Some(witness) = record.witness.take().filter(|it| it != account) {
                    match open(witness.clone()).await {
                        Err(Error::Login(_)) => record.refusals = FIRST_PAUSES.len(),
                        _ => {
                            record.witness = Some(witness);
                            return outcome;
                        }
                    }
                }
                let pause = FIRST_PAUSES.get(record.refusals).unwrap_or(&LOGIN_RETRY);
                record.refused = Some((reply.clone(), Instant::now() + *pause));
                record.refusals += 1;
            }
            Err(_) => {}
        }
        outcome
    }
}
