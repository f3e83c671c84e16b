//! Logs in, without repeating a refused password so often that the host gets banned.

use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::config::{AccountConfig, Secret};
use crate::imap::{self, Connection, Credential, Pace};
use crate::oauth::TokenFile;

/// fail2ban's default is five failures in ten minutes, and the owner's clients share the address.
const LOGIN_RETRY: Duration = Duration::from_secs(15 * 60);

/// One account's way in. It needs no store, so `init`, `doctor` and `login` use it too.
pub struct Login {
    config: AccountConfig,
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
    pub fn new(config: &AccountConfig, state_dir: &Path, name: &str) -> Self {
        let tokens = TokenFile::of(state_dir, name);
        Self { config: config.clone(), tokens, pace: Pace::default(), refused: Mutex::default() }
    }

    pub async fn connect(&self) -> imap::Result<Connection> {
        if !self.config.uses_token() {
            let password = self.credential(None).await?;
            let open = Connection::open(&self.config, &password, &self.pace);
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

    async fn unless_just_refused(
        &self,
        attempt: Attempt,
        open: impl Future<Output = imap::Result<Connection>>,
    ) -> imap::Result<Connection> {
        if let Some(refused) = &*self.refused.lock()
            && refused.attempt == attempt
            && refused.at.elapsed() < LOGIN_RETRY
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
        let outcome = Connection::open(&self.config, &token, &self.pace).await;
        if let (Err(imap::Error::Login(_)), Credential::Token(stale)) = (&outcome, &token) {
            let fresh = self.credential(Some(stale.clone())).await?;
            if fresh != token {
                return Connection::open(&self.config, &fresh, &self.pace).await;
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
