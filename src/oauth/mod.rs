//! OAuth2 for IMAP: getting the owner's consent once, and access tokens from then on. All of it blocks.

mod browser;
mod device;
mod endpoint;

mod tokens;

use anyhow::Result;
pub use tokens::TokenFile;

use crate::config::AccountConfig;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Flow {
    /// Open a link on any machine, and paste back the address that it ends at
    Browser,
    /// Type a short code into the provider's page
    Device,
}

/// Leads the owner through the provider's sign-in, on standard error and input, and saves the tokens.
pub fn sign_in(account: &AccountConfig, file: &TokenFile, flow: Option<Flow>) -> Result<()> {
    let usual = if account.oauth.device_url().is_some() { Flow::Device } else { Flow::Browser };
    let grant = match flow.unwrap_or(usual) {
        Flow::Browser => browser::sign_in(&account.oauth, &account.username)?,
        Flow::Device => device::sign_in(&account.oauth)?,
    };
    file.keep(account, grant)
}
