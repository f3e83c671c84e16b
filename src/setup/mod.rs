//! Getting an account working: `init`, `login` and `doctor`.

mod discover;
mod dns;
pub mod doctor;
pub mod init;
mod providers;

use anyhow::Result;

use crate::config::Config;
use crate::daemon::state_dir;
use crate::oauth::{self, Flow};
use crate::session::{self, Login};

/// Signs in by OAuth2, and tries the token on the server.
pub fn sign_in(config: &Config, name: &str, flow: Option<Flow>) -> Result<String> {
    let account = &config.accounts[name];
    anyhow::ensure!(
        account.oauth.is_set(),
        "`{name}` does not use OAuth2; give it an [accounts.{name}.oauth] table instead of a password"
    );
    state_dir::become_owner(&config.state_dir)?;
    let login = Login::alone(account, &config.state_dir, name);
    oauth::sign_in(account, &login.tokens, flow)?;
    try_login(&login)?;
    Ok(format!("Signed in to {} as {}.", account.host, account.username))
}

fn try_login(login: &Login) -> Result<()> {
    session::runtime()?.block_on(async {
        login.connect().await?.log_out().await;
        Ok(())
    })
}
