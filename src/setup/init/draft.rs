//! A new account's or site's place in the config file. What the file already holds is never changed.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::config::{self, AccountConfig, Config, PrioritySettings, Security};

const HEADING: &str = "# `mailroost reference config` lists every setting.\n";

pub enum Table<'a> {
    Account(&'a str),
    Site { users_file: Option<PathBuf>, users_command: Option<String> },
}

pub struct Draft<'a> {
    file: PathBuf,
    table: Table<'a>,
    /// Nothing where there is no file yet.
    existing: Option<String>,
    /// Relative to the file.
    secret: PathBuf,
}

impl<'a> Draft<'a> {
    pub fn begin(file: &Path, table: Table<'a>) -> Result<Self> {
        let file = std::path::absolute(file)?;
        let existing = match fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            text => Some(text.with_context(|| format!("cannot read {}", file.display()))?),
        };
        let config = config::parse(existing.as_deref(), &file)?;
        let name = match table {
            Table::Account(name) => {
                config::check_account_name(name)?;
                let is_override = config.site.is_some_and(|site| site.overrides.contains_key(name));
                ensure!(
                    !config.accounts.contains_key(name) && !is_override,
                    "{} already has an account `{name}`; edit it there, or add another with --account NAME",
                    file.display()
                );
                name
            }
            Table::Site { .. } => {
                ensure!(
                    config.site.is_none(),
                    "{} already has a site; edit it there",
                    file.display()
                );
                "master"
            }
        };
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let mut secrets =
            [name.to_owned()].into_iter().chain(numbered).map(|it| Path::new("secrets").join(it));
        let secret =
            secrets.find(|secret| !file.with_file_name(secret).exists()).unwrap_or_default();
        Ok(Self { file, table, existing, secret })
    }

    /// The config as it would be with the account.
    pub fn check(&self, account: &AccountConfig) -> Result<Config> {
        let whole = self.existing.clone().unwrap_or_default() + &self.table(account);
        config::parse(Some(&whole), &self.file)
    }

    pub fn write(&self, account: &AccountConfig) -> Result<()> {
        self.try_write(account).with_context(|| {
            format!(
                "cannot write {}; run this as root, or name another file with --config",
                self.file.display()
            )
        })
    }

    fn try_write(&self, account: &AccountConfig) -> std::io::Result<()> {
        self.file.parent().map_or(Ok(()), fs::create_dir_all)?;
        let secret = self.file.with_file_name(&self.secret);
        // Even while it is empty, since the systemd unit loads it.
        DirBuilder::new().recursive(true).mode(0o700).create(secret.parent().unwrap_or(&secret))?;
        let mut options = File::options();
        options.append(true).mode(0o600);
        let mut file = options.clone().create_new(self.existing.is_none()).open(&self.file)?;
        if let Some(password) = &account.password {
            writeln!(options.create_new(true).open(&secret)?, "{}", password.expose())?;
        }
        if self.existing.is_none() {
            // The service's user must read it; the directory keeps the others out.
            if self.file == Path::new(config::SYSTEM_FILE) {
                file.set_permissions(Permissions::from_mode(0o644))?;
            }
            file.write_all(HEADING.as_bytes())?;
        }
        file.write_all(self.table(account).as_bytes())
    }

    /// JSON's strings and numbers are TOML's too.
    fn table(&self, account: &AccountConfig) -> String {
        let oauth = &account.oauth;
        let mark =
            Some(&account.priority.mark).filter(|&it| *it != PrioritySettings::default().mark);
        let (heading, whose) = match &self.table {
            Table::Account(name) => {
                let bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
                let name = if bare { name.to_string() } else { json!(name).to_string() };
                (format!("accounts.{name}"), ("username", json!(account.username)))
            }
            Table::Site { users_file: Some(file), .. } => {
                ("site".into(), ("users_file", json!(file.to_string_lossy())))
            }
            Table::Site { users_command, .. } => {
                ("site".into(), ("users_command", json!(users_command)))
            }
        };
        let settings = [
            ("host", json!(account.host)),
            ("port", json!(account.port)),
            ("security", json!(Some(account.security).filter(|&it| it != Security::Tls))),
            ("ca_file", json!(account.ca_file.as_deref().map(Path::to_string_lossy))),
            ("tls_name", json!(account.tls_name)),
            whose,
            ("login", json!(account.login)),
            ("master_user", json!(account.master_user)),
            ("password_file", json!(account.password.as_ref().map(|_| &self.secret))),
            ("password_command", json!(account.password_command)),
            ("digest_at", json!(matches!(self.table, Table::Account(_)).then_some("07:00"))),
            ("priority.mark", json!(mark)),
            ("oauth.provider", json!(oauth.provider)),
            ("oauth.client_id", json!(oauth.client_id)),
            ("oauth.client_secret", json!(oauth.client_secret.as_ref().map(|it| it.expose()))),
        ];

        let given = settings.iter().filter(|(_, value)| *value != Value::Null);
        let lines: String = given.map(|(key, value)| format!("{key} = {value}\n")).collect();
        format!("\n[{heading}]\n{lines}")
    }
}
