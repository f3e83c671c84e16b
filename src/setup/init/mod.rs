//! `init`: from an address and a password to a config that is known to work.

mod draft;
mod mark;
mod options;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use draft::{Draft, Table};
use mark::Mark;
pub use options::Options;

use super::discover::discover;
use super::dns::Resolver;
use super::providers;
use crate::config::{AccountConfig, OauthConfig, Provider, Secret, Security};
use crate::daemon::Users;
use crate::prompt;
use crate::session::Login;
use crate::text::printable;

/// Adds the account to the config `file`, which is written only once the login has worked.
/// An OAuth2 account is written untried, since `login` needs its config.
pub fn init(file: &Path, name: &str, options: &Options) -> Result<AccountConfig> {
    let draft = Draft::begin(file, Table::Account(name))?;
    let address =
        given_or_asked(&options.address, "Mail address:", "give the address as an argument")?;
    let mut account = find_server(&address, options)?;
    let known = providers::by_host(&account.host);
    if let Some(known) = known.filter(|known| !known.advice.is_empty() && options.oauth.is_none()) {
        eprintln!("{}", known.advice);
    }
    if let Some(provider) = options.oauth.or(known.and_then(|known| known.oauth)) {
        account.oauth = application(provider, options)?;
    } else {
        add_password(&mut account, options)?;
    }

    let config = draft.check(&account)?;
    if !account.oauth.is_set() {
        super::try_login(&Login::alone(&account, &config.state_dir, name))
            .context("nothing was written")?;
    }
    account.priority.mark = Mark::given_or_asked(options.mark)?.flag().into();
    draft.write(&account)?;
    Ok(account)
}

/// Adds the site to the config `file` once the master's login has worked, and returns how many users it has.
pub fn init_site(file: &Path, options: &Options) -> Result<usize> {
    let users_file = options.users_file.as_deref().map(std::path::absolute).transpose()?;
    let users_command = options.users_command.clone();
    let draft = Draft::begin(file, Table::Site { users_file, users_command })?;
    let mut common = find_server("", options)?;
    if common.login.is_none() && common.master_user.is_none() {
        let question = "The master user's login, such as {user}*admin:";
        common.login = Some(given_or_asked(&None, question, "give --login or --master-user")?);
    }
    // Each person chooses their own on the dashboard.
    common.priority.mark = options.mark.unwrap_or(Mark::Keyword).flag().into();
    add_password(&mut common, options)?;
    let config = draft.check(&common)?;
    let Users { names, problem, .. } = Users::of(&config);
    problem.map_or(Ok(()), |problem| Err(anyhow!(problem).context("nothing was written")))?;
    let first = AccountConfig { username: names[0].clone(), ..common.clone() };
    super::try_login(&Login::alone(&first, &config.state_dir, "")).with_context(|| {
        format!("nothing was written, since the login for {} failed", printable(&names[0]))
    })?;
    draft.write(&common)?;
    Ok(names.len())
}

fn find_server(address: &str, options: &Options) -> Result<AccountConfig> {
    let base = AccountConfig {
        username: options.username.clone().unwrap_or(address.to_owned()),
        login: options.login.clone(),
        master_user: options.master_user.clone(),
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

fn add_password(account: &mut AccountConfig, options: &Options) -> Result<()> {
    if options.password_command.is_some() {
        account.password_command = options.password_command.clone();
        return Ok(());
    }
    let whose = if account.uses_master() { "the master user" } else { &account.username };
    let password = match &options.password_file {
        Some(file) => Secret::from_file(file)?,
        None => prompt::password(&format!("Password for {whose}:"))?,
    };
    ensure!(
        !password.expose().is_empty(),
        "the password is empty; type it, or give --password-file"
    );
    account.password = Some(password);
    Ok(())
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
