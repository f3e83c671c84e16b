//! Finds, reads and validates the config.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use config::{Environment, File, FileFormat, Map, Source, Value};
use serde::de::DeserializeOwned;

use super::text_file::{read_text, remedy};
use super::{Config, SiteConfig, keys};

pub const SYSTEM_FILE: &str = "/etc/mailroost/config.toml";
const SYSTEM_STATE: &str = "/var/lib/mailroost";

/// The user's file where there is one. Else the system's, where there is one or the package has made
/// room for one that root can write. Else the user's.
pub fn default_file() -> PathBuf {
    let own = user_directory("XDG_CONFIG_HOME", ".config").join("config.toml");
    let system = Path::new(SYSTEM_FILE);
    let expected =
        rustix::process::geteuid().is_root() && system.parent().is_some_and(Path::is_dir);
    if !own.exists() && (system.exists() || expected) { system.into() } else { own }
}

/// Without `file`, the default one is read if it exists. The environment overrides the file.
pub fn load(file: Option<&Path>) -> Result<Config> {
    let path = std::path::absolute(file.map_or_else(default_file, Path::to_owned))?;
    let text = (file.is_some() || path.exists()).then(|| read_text(&path));
    let text = text.transpose().map_err(|error| {
        let remedy = remedy(&error, "check its path and permissions, or run `mailroost init`");
        anyhow!(error).context(format!("cannot read {}; {remedy}", path.display()))
    })?;
    let config = parse(text.as_deref(), &path)?;
    ensure!(
        !config.accounts.is_empty() || config.site.is_some(),
        "no account is configured in {}; run `mailroost init`, or name a file with --config",
        path.display()
    );
    Ok(config)
}

/// The config that a file at `path` with this `text` would give. It may have no account.
pub fn parse(text: Option<&str>, path: &Path) -> Result<Config> {
    let schema = keys::accepted();
    let mut settings = Map::new();
    parse_toml(text.unwrap_or_default())
        .and_then(|table| keys::merge(&mut settings, table, &schema, ""))
        .with_context(|| path.display().to_string())?;
    let environment = Environment::with_prefix("MAILROOST").separator("__").ignore_empty(true);
    let environment = config::Config::builder().add_source(environment).build()?.collect()?;
    keys::merge(&mut settings, environment, &schema, "")
        .context("MAILROOST__ in the environment")?;

    let site = SiteConfig::take_from(&mut settings)?;
    let mut config = Config { site, ..deserialize(settings.into())? };
    ensure!(
        config.wake.listen.is_none() || config.wake.token_file.is_some(),
        "`wake.listen` needs `wake.token_file`; make one with: openssl rand -hex 32"
    );
    for (name, account) in &config.accounts {
        check_account_name(name)?;
        account.validate().with_context(|| format!("accounts.{name}"))?;
    }
    resolve_paths(&mut config, path);
    Ok(config)
}

pub(super) fn deserialize<T: DeserializeOwned>(settings: Value) -> Result<T> {
    settings.try_deserialize().map_err(|error| anyhow!("bad setting: {error}"))
}

pub fn check_account_name(name: &str) -> Result<()> {
    let plain = |c: char| c.is_alphanumeric() || "-_@.+".contains(c);
    ensure!(
        name.chars().all(plain) && name.starts_with(char::is_alphanumeric),
        "the account name {name:?} also names a directory; use letters, digits, `-` and `_`"
    );
    Ok(())
}

fn parse_toml(text: &str) -> Result<Map<String, Value>> {
    File::from_str(text.trim_start_matches('\u{feff}'), FileFormat::Toml).collect().map_err(
        |error| {
            // The parser quotes the offending line, which may be the password's.
            let report = error.to_string();
            let unquoted = report.lines().filter(|line| {
                !line.trim_start_matches(|c: char| c == ' ' || c.is_numeric()).starts_with('|')
            });
            anyhow!("{}", unquoted.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(": "))
        },
    )
}

/// Relative paths start at the config file, so that they mean the same from any directory.
fn resolve_paths(config: &mut Config, file: &Path) {
    if config.state_dir.as_os_str().is_empty() {
        let system = file == Path::new(SYSTEM_FILE);
        config.state_dir = if system {
            SYSTEM_STATE.into()
        } else {
            user_directory("XDG_STATE_HOME", ".local/state")
        };
    }
    let resolve = |path: &mut PathBuf| {
        *path = match path.strip_prefix("~") {
            Ok(below_home) => home().join(below_home),
            Err(_) => credential(path).unwrap_or(file.parent().unwrap_or(file).join(&*path)),
        };
    };
    let files = config.tables_mut().flat_map(|it| [&mut it.ca_file, &mut it.password_file]);
    files.flatten().for_each(resolve);
    config.site.iter_mut().flat_map(|site| &mut site.users_file).for_each(resolve);
    config.wake.token_file.iter_mut().chain([&mut config.state_dir]).for_each(resolve);
}

/// systemd's copy of a file that the service itself may not read. With `LoadCredential=secrets:DIR`,
/// that of `secrets/me` is called `secrets_me`.
fn credential(path: &Path) -> Option<PathBuf> {
    let directory = PathBuf::from(std::env::var_os("CREDENTIALS_DIRECTORY")?);
    Some(directory.join(path.to_str()?.replace('/', "_"))).filter(|copy| copy.is_file())
}

fn user_directory(variable: &str, below_home: &str) -> PathBuf {
    let base = std::env::var_os(variable).filter(|base| !base.is_empty());
    base.map_or_else(|| home().join(below_home), PathBuf::from).join("mailroost")
}

fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}
