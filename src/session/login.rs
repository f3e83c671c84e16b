//! Logs in, without repeating a refused password so often that the host gets banned.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::master::Master;
use super::refusals::{LOGIN_RETRY, Prompt, Strikes};
use super::{Host, proxy_login};
use crate::config::{AccountConfig, Secret};
use crate::imap::{self, Connection, Credential, Pace};
use crate::oauth::TokenFile;

/// After each refusal of an account's own password.
const PAUSES: [Duration; 4] =
    [LOGIN_RETRY, Duration::from_hours(1), Duration::from_hours(6), Duration::from_hours(24)];

/// One account's way in. It needs no store, so `init`, `doctor` and `login` use it too.
pub struct Login {
    config: AccountConfig,
    state_dir: PathBuf,
    pub host: Arc<Host>,
    master: Option<Arc<Master>>,
    pub tokens: TokenFile,
    pub(super) pace: Pace,
    refused: Mutex<Option<Refused>>,
}

struct Refused {
    attempt: Attempt,
    reply: String,
    strikes: Strikes,
}

/// What must change before a refused login is worth another try.
#[derive(PartialEq)]
enum Attempt {
    Password(Credential),
    /// Tokens change by themselves, so it takes a new sign-in.
    Token {
        sign_in: Option<u64>,
    },
}

impl Login {
    pub fn new(config: &AccountConfig, state_dir: &Path, name: &str, host: Arc<Host>) -> Self {
        Self {
            config: config.clone(),
            state_dir: state_dir.to_owned(),
            master: config.uses_master().then(|| host.masters.of(config)),
            host,
            tokens: TokenFile::of(state_dir, name),
            pace: Pace::default(),
            refused: Mutex::default(),
        }
    }

    /// For a command that opens one connection at a time.
    pub fn alone(config: &AccountConfig, state_dir: &Path, name: &str) -> Self {
        Self::new(config, state_dir, name, Host::new(3))
    }

    /// Logs in with the user's own password. Nothing if the server refuses it.
    pub(super) async fn as_person(&self, password: Secret) -> imap::Result<Option<Connection>> {
        let user = self.config.as_user(&self.config.username);
        match self.open(user, &Credential::Password(password)).await {
            Err(imap::Error::Login(_)) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Why the master password is not being used.
    pub fn master_refusal(&self) -> Option<imap::Error> {
        self.master.as_ref()?.refusal()
    }

    /// For a command.
    pub async fn connect(&self) -> imap::Result<Connection> {
        self.connect_for(Prompt::Asked).await
    }

    pub async fn connect_for(&self, prompt: Prompt) -> imap::Result<Connection> {
        if self.config.is_listed && prompt == Prompt::Unasked {
            self.host.outage.admit()?;
        }
        if let Some(master) = &self.master {
            return self.connect_as_master(master, prompt).await;
        }
        if !self.config.uses_token() {
            let password = self.credential(None).await?;
            let open = self.open(self.config.clone(), &password);
            return self
                .unless_just_refused(prompt, Attempt::Password(password.clone()), open)
                .await;
        }
        let attempt = Attempt::Token { sign_in: self.tokens.sign_in() };
        self.unless_just_refused(prompt, attempt, self.open_by_token()).await.map_err(|error| match error {
            imap::Error::Login(reply) => imap::Error::Setup(format!(
                "the server refused the token ({reply}); check that it is for `username` and that IMAP is enabled for the mailbox"
            )),
            other => other,
        })
    }

    async fn open(&self, account: AccountConfig, with: &Credential) -> imap::Result<Connection> {
        let outcome = Connection::open(&account, with, &self.pace).await;
        if let Err(imap::Error::Login(_)) = outcome {
            self.host.refusals.note();
        }
        if account.is_listed {
            self.host.outage.note(&account.username, outcome.as_ref().err());
        }
        outcome
    }

    async fn connect_as_master(&self, master: &Master, prompt: Prompt) -> imap::Result<Connection> {
        let password = master.password(self.credential(None)).await?;
        let open = |account| self.open(account, &password);
        let attempt = master.open(&self.config, &password, prompt, open);
        let connection =
            self.unless_just_refused(prompt, Attempt::Password(password.clone()), attempt).await?;
        let other = self.config.master_user.as_ref();
        let Some(name) = other.filter(|name| !name.eq_ignore_ascii_case(&self.config.username))
        else {
            return Ok(connection);
        };
        let proof = proxy_login::proof(&self.state_dir, &self.config, &connection);
        let _only_one = proxy_login::CHECKING.lock().await;
        if master.is_checked(&proof) || proof.exists() {
            return Ok(connection);
        }
        let connection = proxy_login::check(&self.config, name, connection, open).await?;
        // Without the file, the next start checks again.
        let _ = std::fs::write(&proof, "");
        master.note_checked(proof);
        Ok(connection)
    }

    async fn unless_just_refused(
        &self,
        prompt: Prompt,
        attempt: Attempt,
        open: impl Future<Output = imap::Result<Connection>>,
    ) -> imap::Result<Connection> {
        if let Some(refused) = &*self.refused.lock()
            && refused.attempt == attempt
            // A site may list many users who cannot log in, and their retries must not add up.
            && (!refused.strikes.allow(PAUSES, prompt) || self.master.is_some() && self.host.refusals.recent() > 0)
        {
            return Err(imap::Error::Login(refused.reply.clone()));
        }
        let connection = open.await;
        let mut refused = self.refused.lock();
        match &connection {
            Ok(_) => *refused = None,
            Err(imap::Error::Login(reply)) => {
                let earlier = refused.take().filter(|it| it.attempt == attempt);
                let mut strikes = earlier.map(|it| it.strikes).unwrap_or_default();
                strikes.note();
                *refused = Some(Refused { attempt, reply: reply.clone(), strikes });
            }
            Err(_) => {}
        }
        connection
    }

    /// A token can be revoked or end before its time, so a refusal earns one try with a new one.
    async fn open_by_token(&self) -> imap::Result<Connection> {
        let token = self.credential(None).await?;
        let outcome = self.open(self.config.clone(), &token).await;
        if let (Err(imap::Error::Login(_)), Credential::Token(stale)) = (&outcome, &token) {
            let fresh = self.credential(Some(stale.clone())).await?;
            if fresh != token {
                return self.open(self.config.clone(), &fresh).await;
            }
        }
        outcome
    }

    /// `refused` is a token that is not to be offered again.
    pub async fn credential(&self, refused: Option<Secret>) -> imap::Result<Credential> {
        let credential = if let Some(command) = &self.config.token_command {
            self.config.run_for_secret("token_command", command).await.map(Credential::Token)
        } else if self.config.oauth.is_set() {
            let (tokens, config) = (self.tokens.clone(), self.config.clone());
            let token =
                tokio::task::spawn_blocking(move || tokens.access_token(&config, refused.as_ref()));
            token.await.unwrap_or_else(|fault| Err(fault.into())).map(Credential::Token)
        } else {
            self.config.read_password().await.map(Credential::Password)
        };
        credential.map_err(|error| imap::Error::Setup(format!("{error:#}")))
    }
}
