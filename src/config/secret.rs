//! Passwords, kept out of anything that is printed.

use std::fmt;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{AccountConfig, text_file};

#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Secret(String);

impl Secret {
    /// From a file or a command's output, which may have a byte order mark and final line breaks.
    pub fn from_text(text: &str) -> Self {
        Self(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
    }

    pub fn from_file(file: &Path) -> Result<Self> {
        let remedy = match std::env::var_os("CREDENTIALS_DIRECTORY") {
            Some(_) => "if it is new, restart the service",
            None => "check its path and permissions",
        };
        let text = text_file::read_text(file).map_err(|error| {
            let remedy = text_file::remedy(&error, remedy);
            anyhow!(error)
                .context(format!("cannot read `password_file` {}; {remedy}", file.display()))
        })?;
        Ok(Self::from_text(&text))
    }

    /// Takes the same time wherever the two differ.
    pub fn matches(&self, offered: &[u8]) -> bool {
        self.0.len() == offered.len() && openssl::memcmp::eq(self.0.as_bytes(), offered)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

impl AccountConfig {
    /// Read afresh for each login, so that a changed password needs no restart.
    pub async fn read_password(&self) -> Result<Secret> {
        let secret = match (&self.password, &self.password_file, &self.password_command) {
            // With both, the password is what root read from the file before giving up its rights.
            (earlier, Some(file), _) => {
                Secret::from_file(file).or_else(|error| earlier.clone().ok_or(error))?
            }
            (Some(password), ..) => password.clone(),
            (.., Some(command)) => self.run_for_secret("password_command", command).await?,
            _ => bail!("no password is configured; set `password_file`"),
        };
        ensure!(!secret.0.is_empty(), "the password is empty; check where it is read from");
        Ok(secret)
    }

    pub async fn run_for_secret(&self, key: &str, command: &str) -> Result<Secret> {
        let secret = Secret::from_text(&String::from_utf8_lossy(&self.run(key, command).await?));
        ensure!(!secret.0.is_empty(), "`{key}` printed nothing; run it by hand to see why");
        Ok(secret)
    }

    /// What the shell command of this setting prints.
    pub async fn run(&self, key: &str, command: &str) -> Result<Vec<u8>> {
        let mut shell = tokio::process::Command::new("sh");
        shell.args(["-c", command]).stdin(Stdio::null()).kill_on_drop(true);
        let output = tokio::time::timeout(self.timeout, shell.output())
            .await
            .with_context(|| format!("`{key}` did not finish; it must not prompt"))??;
        // What it printed may hold the secret, so only its status is reported.
        ensure!(
            output.status.success(),
            "`{key}` failed ({}); run it by hand to see why",
            output.status
        );
        Ok(output.stdout)
    }
}
