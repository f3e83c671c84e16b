//! `init`: from an address and a password to a config that is known to work.

mod draft;
mod options;

pub use options::Options;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::discover::{discover, is_on_this_host};
use super::dns::Resolver;
use super::providers;
use crate::config::{AccountConfig, OauthConfig, Provider, Secret, Security};
use crate::prompt;
use crate::session::Login;
use crate::text::printable;
use draft::Draft;

const FAST_POLL: std::time::Duration = std::time::Duration::from_millis(100);

/// Adds the account to the config `file`, which is written only once the login has worked.
/// An OAuth2 account is written untried, since `login` needs its config.
pub fn init(file: &Path, name: &str, options: &Options) -> Result<AccountConfig> {
    let draft = Draft::begin(file, name)?;
    let address =
        given_or_asked(&options.address, "Mail address:", "give the address as an argument")?;
    let mut account = find_server(&address, options)?;
    let known = providers::by_host(&account.host);
    if let Some(known) = known.filter(|known| !known.advice.is_empty() && options.oauth.is_none()) {
        eprintln!("{}", known.advice);
    }
    if let Some(provider) = options.oauth.or(known.and_then(|known| known.oauth)) {
        account.oauth = application(provider, options)?;
    } else if let Some(command) = &options.password_command {
        account.password_command = Some(command.clone());
    } else {
        account.password = Some(password(&account, options)?);
    }
    account.poll_interval = (known.is_none() && is_on_this_host(&account)).then_some(FAST_POLL);
    let config = draft.check(&account)?;
    if !account.oauth.is_set() {
        super::try_login(&Login::new(&account, &config.state_dir, name))
            .context("nothing was written")?;
    }
    draft.write(&account)?;
    Ok(account)
}

fn find_server(address: &str, options: &Options) -> Result<AccountConfig> {
    let base = AccountConfig {
        username: options.username.clone().unwrap_or(address.to_owned()),
        port: options.port,
        security: options.security.unwrap_or(Security::Tls),
        ca_file: options.ca_file.as_deref().map(std::path::absolute).transpose()?,
        tls_name: options.tls_name.clone(),
        ..AccountConfig::default()
    };
    if let Some(host) = &options.host {
        return Ok(AccountConfig { host: host.clone(), ..base });
    }
    let Some((_, domain)) = address.rsplit_once('@') else {
        bail!("{address:?} is not a mail address; give one, or name the server with --host");
    };
    eprintln!("Looking for the server of {}.", printable(domain));
    // DNS can be forged, and a forger can have a good certificate for a name of their own (RFC 6186 §6).
    match discover(&domain.to_lowercase(), &base, &Resolver::new(options.nameserver))? {
        Some(found) => {
            let server = printable(&format!("{}:{}", found.host, found.port()));
            if prompt::confirm(&format!("Found {server}. Log in there?"))? {
                return Ok(found);
            }
        }
        None => eprintln!("None was found."),
    }
    let host =
        given_or_asked(&None, "IMAP server (TLS, port 993):", "name the server with --host")?;
    Ok(AccountConfig { host, ..base })
}

fn password(account: &AccountConfig, options: &Options) -> Result<Secret> {
    let password = match &options.password_file {
        Some(file) => Secret::from_file(file)?,
        None => prompt::password(&format!("Password for {}:", account.username))?,
    };
    ensure!(
        !password.expose().is_empty(),
        "the password is empty; type it, or give --password-file"
    );
    Ok(password)
}

fn application(provider: Provider, options: &Options) -> Result<OauthConfig> {
    let remedy = "register an application with the provider, and give --oauth and --client-id";
    let client_id = given_or_asked(&options.client_id, "The application's client id:", remedy)?;
    let client_secret = match &options.client_secret {
        None if provider == Provider::Google => Some(prompt::password("Its client secret:")?),
        given => given.as_deref().map(Secret::from_text),
    };
    Ok(OauthConfig {
        provider: Some(provider),
        client_id: Some(client_id),
        client_secret: client_secret.filter(|secret| !secret.expose().is_empty()),
        ..OauthConfig::default()
    })
}

fn given_or_asked(given: &Option<String>, question: &str, remedy: &str) -> Result<String> {
    let answer = given.clone().map_or_else(|| prompt::line(question), Ok)?;
    ensure!(!answer.is_empty(), "nothing was written; {remedy}");
    Ok(answer)
}
