//! What can go wrong with a server, sorted by what to do about it.

use super::Scope;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The server said NO or BAD. The connection is still good.
    #[error("the server refused {command}: {reply}{}", remedy(reply))]
    Refused { command: String, reply: String },
    /// The server said "not now", which says nothing about what was asked for.
    #[error("the server put off {command}: {reply}")]
    Later { command: String, reply: String, scope: Scope },
    /// Trying again soon would get this host banned.
    #[error("the server refused the login ({0}); check `username` and the password")]
    Login(String),
    /// The same for a password that many accounts share.
    #[error(
        "the server refused the master login ({0}); check `login` or `master_user`, and the password"
    )]
    MasterLogin(String),
    /// It needs the owner's attention, though trying again does no harm.
    #[error("{0}")]
    Setup(String),
    /// The connection is unusable; a new one may work.
    #[error("{0}")]
    Lost(String),
    /// The same, and a new one will not meet it again.
    #[error("the server answered out of order")]
    OutOfOrder,
}

impl Error {
    /// Separates a refusal, which concerns one command, from the errors that end the connection.
    pub fn refusal<T>(result: Result<T, Self>) -> Result<Result<T, String>, Self> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(refused @ Self::Refused { .. }) => Ok(Err(refused.to_string())),
            Err(other) => Err(other),
        }
    }

    /// The same for a caller that goes on with other messages or folders, and comes back to this one.
    pub fn setback<T>(result: Result<T, Self>) -> Result<Result<T, Self>, Self> {
        match result {
            Err(error) if !error.is_setback() => Err(error),
            result => Ok(result),
        }
    }

    pub fn is_setback(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::Later { scope: Scope::Request, .. })
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Lost(format!("the connection failed: {error}"))
    }
}

/// Every user has an INBOX, so one that is missing is being kept from a master user.
fn remedy(reply: &str) -> &'static str {
    match reply.contains("doesn't exist: INBOX ") || reply.ends_with("doesn't exist: INBOX") {
        true => "; with a master login, Dovecot's ACL plugin needs `acl_user = %u` in `plugin`",
        false => "",
    }
}
