//! The flags of `init`. What they leave open is asked for.

use std::net::SocketAddr;
use std::path::PathBuf;

use super::mark::Mark;
use crate::config::{Provider, Security};

#[derive(clap::Args)]
pub struct Options {
    /// Your mail address, or the login name where --host is given
    pub address: Option<String>,
    /// The IMAP server [default: looked up, and confirmed by you]
    #[arg(long)]
    pub host: Option<String>,
    /// Its port [default: 993 with tls, else 143]
    #[arg(long, requires = "host")]
    pub port: Option<u16>,
    /// How the connection is protected [default: tls]
    #[arg(long, requires = "host")]
    pub security: Option<Security>,
    /// The login name, where it is not the address
    #[arg(long, value_name = "NAME")]
    pub username: Option<String>,
    /// Add a whole site, whose users are the lines of this file
    #[arg(long, value_name = "FILE", group = "users", requires = "host", conflicts_with_all = ["address", "username", "oauth"])]
    pub users_file: Option<PathBuf>,
    /// Add a whole site, whose users this shell command prints
    #[arg(long, value_name = "COMMAND", group = "users", requires = "host", conflicts_with_all = ["address", "username", "oauth"])]
    pub users_command: Option<String>,
    /// A master user's login, such as '{user}*admin'; the password is then the master's
    #[arg(long, value_name = "PATTERN", conflicts_with = "oauth")]
    pub login: Option<String>,
    /// The same for a server that takes the master's name apart from the user's
    #[arg(long, value_name = "NAME", conflicts_with_all = ["login", "oauth"])]
    pub master_user: Option<String>,
    /// How important mail is marked [default: ask at a terminal, else keyword]
    #[arg(long)]
    pub mark: Option<Mark>,
    /// Certificates to trust instead of the system's
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// The name on the certificate, where it is not the host's
    #[arg(long, value_name = "NAME")]
    pub tls_name: Option<String>,
    /// Copy the password from this file [default: ask, or read a line of standard input]
    #[arg(long, value_name = "FILE", group = "secret")]
    pub password_file: Option<PathBuf>,
    /// Get the password from this shell command, now and at each login
    #[arg(long, value_name = "COMMAND", group = "secret")]
    pub password_command: Option<String>,
    /// Log in by OAuth2 with this provider
    #[arg(long, value_name = "PROVIDER", group = "secret")]
    pub oauth: Option<Provider>,
    /// The id of your OAuth2 application
    #[arg(long, value_name = "ID", requires = "oauth")]
    pub client_id: Option<String>,
    /// Its secret, which Google asks for
    #[arg(long, value_name = "SECRET", requires = "oauth")]
    pub client_secret: Option<String>,
    /// Look the server up at this DNS server, such as 192.0.2.1:53
    #[arg(long, value_name = "ADDRESS", conflicts_with = "host")]
    pub nameserver: Option<SocketAddr>,
}

impl Options {
    pub fn is_for_site(&self) -> bool {
        self.users_file.is_some() || self.users_command.is_some()
    }
}
