//! Logs in, without repeating a refused password so often that the host gets banned.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::master::Master;
use super::{Host, proxy_login};
use crate::config::{AccountConfig, Secret};
use crate::imap::{self, Connection, Credential, Pace};
use crate::oauth::TokenFile;

/// fail2ban's default is five failures in ten minutes, and the owner's clients share the address.
pub(super) const LOGIN_RETRY: Duration = Duration::from_secs(15 * 60);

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
    at: Instant,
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

    /// Whether the server takes this as the user's own password.
    pub async fn is_password(&self, password: Secret) -> imap::Result<bool> {
        let _leave = self.host.connection().await;
        let user = self.config.as_user(&self.config.username);
        match self.open(user, &Credential::Password(password)).await {
            Ok(connection) => connection.log_out().await,
            Err(imap::Error::Login(_)) => return Ok(false),
            Err(other) => return Err(other),
        }
        Ok(true)
    }

    /// Why the master password is not being used.
    pub fn master_refusal(&self) -> Option<imap::Error> {
        self.master.as_ref()?.refusal()
    }

    pub async fn connect(&self) -> imap::Result<Connection> {
        if let Some(master) = &self.master {
            return self.connect_as_master(master).await;
        }
        if !self.config.uses_token() {
            let password = self.credential(None).await?;
            let open = self.open(self.config.clone(), &password);
            return self.unless_just_refused(Attempt::Password(password.clone()), open).await;
        }
        let attempt = Attempt::Token { sign_in: self.tokens.sign_in() };
        self.unless_just_refused(attempt, self.open_by_token()).await.map_err(|error| match error {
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
        outcome
    }

    async fn connect_as_master(&self, master: &Master) -> imap::Result<Connection> {
        let password = master.password(self.credential(None)).await?;
        let open = |account| self.open(account, &password);
        let attempt = master.open(&self.config, &password, open);
        let connection =
            self.unless_just_refused(Attempt::Password(password.clone()), attempt).await?;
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
        attempt: Attempt,
        open: impl Future<Output = imap::Result<Connection>>,
    ) -> imap::Result<Connection> {
        if let Some(refused) = &*self.refused.lock()
            && refused.attempt == attempt
            // A site may list many users who cannot log in, and their retries must not add up.
            && (refused.at.elapsed() < LOGIN_RETRY || self.master.is_some() && self.host.refusals.recent() > 0)
        {
            return Err(imap::Error::Login(refused.reply.clone()));
        }
        let connection = open.await;
        if let Err(imap::Error::Login(reply)) = &connection {
            *self.refused.lock() =
                Some(Refused { attempt, reply: reply.clone(), at: Instant::now() });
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
