//! From a TCP connection to an authenticated session with its extensions switched on.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::connection::Reply;
use super::grammar::Line;
use super::pace::WRONG_CREDENTIALS;
use super::{Connection, Error, Pace, Result, names, transport};
use crate::config::{AccountConfig, Secret, Security};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Credential {
    Password(Secret),
    /// An OAuth2 access token.
    Token(Secret),
}

impl Credential {
    /// The SASL mechanism to use and its initial response, in base64.
    pub fn sasl(
        &self,
        account: &AccountConfig,
        offers: impl Fn(&str) -> bool,
    ) -> (&'static str, String) {
        let (Self::Password(secret) | Self::Token(secret)) = self;
        let (user, secret) = (&account.login_name(), secret.expose());
        let (mechanism, response) = match (self, &account.master_user) {
            (Self::Token(_), _) if offers("OAUTHBEARER") => {
                let name = user.replace('=', "=3D").replace(',', "=2C");
                let (host, port) = (&account.host, account.port());
                (
                    "OAUTHBEARER",
                    format!(
                        "n,a={name},\x01host={host}\x01port={port}\x01auth=Bearer {secret}\x01\x01"
                    ),
                )
            }
            (Self::Token(_), _) => {
                ("XOAUTH2", format!("user={user}\x01auth=Bearer {secret}\x01\x01"))
            }
            (_, Some(master)) => ("PLAIN", format!("{user}\0{master}\0{secret}")),
            (_, None) => ("PLAIN", format!("\0{user}\0{secret}")),
        };
        (mechanism, BASE64.encode(response))
    }
}

/// What a refused AUTHENTICATE can be put down to.
#[derive(Clone, Copy, PartialEq)]
enum Blame {
    /// The server never asked for the credential.
    Mechanism,
    Either,
    Credential,
}

impl Connection {
    pub async fn open(
        account: &AccountConfig,
        credential: &Credential,
        pace: &Pace,
    ) -> Result<Self> {
        pace.wait().await;
        let mut connection = Self::greet(account).await?;
        connection.pace = pace.clone();
        connection.log_in(account, credential).await?;
        connection.logged_in = true;
        connection.negotiate().await?;
        Ok(connection)
    }

    /// Connects as securely as the account asks, and sends nothing secret.
    pub async fn greet(account: &AccountConfig) -> Result<Self> {
        let over = |stream| Self::new(stream, account.timeout, &account.priority.mark);
        let mut stream = transport::connect(account, account.port()).await?;
        if account.security == Security::Tls {
            stream = transport::secure(account, stream).await?;
        }
        let mut connection = over(stream);
        let mut greeted = false;
        let mut listener = |reply: Reply| {
            greeted = matches!(reply.line, Line::Status(status) if status.word == "OK");
            false
        };
        connection.read_in_time(&mut listener).await.map_err(|error| {
            Error::Lost(format!(
                "no greeting from {}: {error}; check that `port` and `security` go together",
                account.host
            ))
        })?;
        // PREAUTH would rule out STARTTLS (RFC 9051 §7.1.4), which is how it gets stripped.
        if !greeted {
            return Err(Error::Setup(format!(
                "{} did not greet as an IMAP server that wants a login; check `port` and `security`",
                account.host
            )));
        }
        if account.security == Security::Starttls {
            let unprotected = |why: &str| {
                Error::Setup(format!("{why}; no password was sent. Try `security = \"tls\"`"))
            };
            Error::refusal(connection.command("STARTTLS").await)?
                .map_err(|refusal| unprotected(&refusal))?;
            let stream = connection
                .into_drained_stream()
                .ok_or_else(|| unprotected("data was slipped in before the TLS handshake"))?;
            // A new connection forgets all that was said in the clear (RFC 9051 §6.2.1).
            connection = over(transport::secure(account, stream).await?);
        }
        connection.learn_capabilities().await?;
        Ok(connection)
    }

    pub async fn log_out(mut self) {
        // The answer is BYE, and nothing depends on it.
        let _ = self.begin("LOGOUT").await;
    }

    async fn learn_capabilities(&mut self) -> Result<()> {
        if self.capabilities.is_empty() { self.ask("CAPABILITY", |_| false).await } else { Ok(()) }
    }

    async fn log_in(&mut self, account: &AccountConfig, credential: &Credential) -> Result<()> {
        let (Credential::Password(secret) | Credential::Token(secret)) = credential;
        let (user, secret) = (&account.login_name(), secret.expose());
        self.secrets.push(secret.to_owned());
        let needs_sasl =
            matches!(credential, Credential::Token(_)) || account.master_user.is_some();
        let may_use_login = !needs_sasl && !self.has("LOGINDISABLED");
        let sasl = (needs_sasl || self.has("AUTH=PLAIN"))
            .then(|| credential.sasl(account, |name| self.has(&format!("AUTH={name}"))));
        // They may change with the login (RFC 9051 §6.2.2).
        self.capabilities.clear();
        let outcome = match sasl {
            Some((mechanism, response)) => match self.authenticate(mechanism, response).await {
                // Some servers advertise PLAIN and take only LOGIN.
                (Err(Error::Refused { .. }), Blame::Mechanism | Blame::Either) if may_use_login => {
                    self.capabilities.clear();
                    self.log_in_by_command(user, secret).await
                }
                (Err(Error::Refused { reply, .. }), Blame::Mechanism) => Err(Error::Setup(
                    format!("the server takes no login by {mechanism} ({reply}); enable it there"),
                )),
                (outcome, _) => outcome,
            },
            None if may_use_login => self.log_in_by_command(user, secret).await,
            None => Err(Error::Setup(
                "the server takes no password here; use `security = \"tls\"`".into(),
            )),
        };
        outcome.map_err(|error| match error {
            Error::Later { reply, .. } => {
                Error::Lost(format!("the server cannot take a login now: {reply}"))
            }
            Error::Refused { reply, .. } => Error::Login(reply),
            other => other,
        })
    }

    async fn authenticate(&mut self, mechanism: &str, response: String) -> (Result<()>, Blame) {
        self.secrets.push(response.clone());
        let mut blame = Blame::Mechanism;
        let listener = |reply: Reply| {
            match reply.line {
                Line::Continue => blame = Blame::Either,
                Line::Status(status)
                    if blame == Blame::Either && status.has_code_among(&WRONG_CREDENTIALS) =>
                {
                    blame = Blame::Credential
                }
                _ => {}
            }
            false
        };
        let command = format!("AUTHENTICATE {mechanism}");
        (self.run(&command, &[response.as_bytes()], listener).await, blame)
    }

    async fn log_in_by_command(&mut self, user: &str, secret: &str) -> Result<()> {
        if names::is_quotable(user) && names::is_quotable(secret) {
            let command = format!("LOGIN {} {}", names::quote(user), names::quote(secret));
            return self.command(&command).await;
        }
        let literals = [&format!("{user} {{{}}}", secret.len()), secret];
        self.run(&format!("LOGIN {{{}}}", user.len()), &literals.map(str::as_bytes), |_| false)
            .await
    }

    async fn negotiate(&mut self) -> Result<()> {
        self.learn_capabilities().await?;
        if self.has("ID") {
            // 163.com allows no SELECT before ID; some others advertise ID and then refuse it.
            let _ = Error::setback(self.ask("ID (\"name\" \"mailroost\")", |_| false).await)?;
        }
        if self.has("QRESYNC") {
            let mut enabled = false;
            let listener = |reply: Reply| {
                if let Line::Trait("ENABLED", names) = reply.line {
                    enabled |= names.to_ascii_uppercase().contains("QRESYNC");
                }
                false
            };
            let _ = Error::setback(self.ask("ENABLE QRESYNC", listener).await)?;
            self.qresync = enabled;
        }
        Ok(())
    }
}
