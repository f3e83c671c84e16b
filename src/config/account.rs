//! One account's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Delay, HookConfig, OauthConfig, PrioritySettings, Secret, SieveConfig, SnoozeSettings,
    SpamSettings, TimeOfDay, Zone,
};
use crate::text::lineage;
use crate::time::DAY;
use crate::{flags, http};

/// Stands for the user's name in `login`.
pub(super) const USER: &str = "{user}";

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AccountConfig {
    /// The IMAP server. Required.
    pub host: String,
    /// By default 993 with `tls`, else 143.
    #[schemars(range(min = 1))]
    pub port: Option<u16>,
    /// How the connection is protected. The certificate is always checked.
    pub security: Security,
    /// Allow `security = "plain"` beyond loopback. The password and all mail then travel unprotected.
    pub allow_plain: bool,
    /// A PEM file of certificates to trust instead of the system's.
    pub ca_file: Option<PathBuf>,
    /// The name to check the certificate against, where it is not `host`.
    pub tls_name: Option<String>,
    /// The login name. Required.
    pub username: String,
    /// What is sent as the login name, with `{user}` for the user's. A master user's login is such as `"{user}*admin"`.
    pub login: Option<String>,
    /// Log in to `username`'s mail as this Dovecot master user, with the master's password.
    pub master_user: Option<String>,
    /// The password itself. Prefer `password_file`.
    pub password: Option<Secret>,
    /// A file that holds the password. A final newline is dropped.
    pub password_file: Option<PathBuf>,
    /// A shell command that prints the password.
    pub password_command: Option<String>,
    /// A shell command that prints an OAuth2 access token. It is run for each login.
    pub token_command: Option<String>,
    pub oauth: OauthConfig,
    /// With `off`, it learns but moves and marks nothing until `mailroost on` or the dashboard switches it on. By
    /// default `off` for a site's users, else `on`.
    pub start: Option<Start>,
    /// Poll INBOX this often rather than wait on IDLE, such as `"100ms"`. Only for a server close by.
    #[serde(with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    pub poll_interval: Option<Duration>,
    /// Poll four times a second if the server answers within 2 ms, there are at most three accounts, and `[wake]` is not set.
    pub poll_nearby: bool,
    /// How often every folder is checked for changes that the server did not announce. Without
    /// LIST-STATUS, the quiet folders of a large account are checked at least every tenth time.
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    pub sweep_interval: Duration,
    /// How long the server may stay silent before the connection is given up.
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    pub timeout: Duration,
    /// The share of moves that must be right. Higher files less.
    pub precision: f64,
    /// Mail that you need to see waits in INBOX, and is filed once it has been read for this long. `"never"` leaves it there.
    #[schemars(with = "String", extend("default" = "1d"))]
    pub file_after_reading: Delay,
    /// Move mail only when a readable rule matches.
    pub rules_only: bool,
    /// Forms of rule to do without, to suit a client that you export to.
    pub grammar: Vec<Restriction>,
    /// Settings for a folder and those below it, under its name with `/` between levels.
    pub folders: BTreeMap<String, FolderConfig>,
    pub spam: SpamSettings,
    pub priority: PrioritySettings,
    pub sieve: SieveConfig,
    pub snooze: SnoozeSettings,
    /// The zone of snooze times and of `digest_at`, such as `"Europe/Berlin"`. By default the machine's.
    #[schemars(with = "Option<String>")]
    pub time_zone: Zone,
    /// Put a digest of the day's moves in INBOX at this time, such as `"07:00"`.
    #[schemars(with = "Option<String>")]
    pub digest_at: Option<TimeOfDay>,
    pub hook: HookConfig,
    /// It is one of the site's users.
    #[serde(skip)]
    pub is_listed: bool,
    /// The person has switched these off. Their folders keep their roles, and get no mail.
    #[serde(skip)]
    pub paused: Vec<FolderMode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    On,
    Off,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Security {
    Tls,
    Starttls,
    Plain,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FolderConfig {
    /// `file` moves mail there (the default, and how a folder that is no destination opts in), `observe` only learns it,
    /// `exclude` does neither. With `screen`, first-time senders wait there. With `mute`, a thread that is dragged there goes on
    /// there. These two are not for the folders below.
    pub mode: Option<FolderMode>,
    /// Overrides the account's `precision`.
    pub precision: Option<f64>,
    /// Move its mail to Archive at this age, such as `"30d"`. On INBOX it takes only read mail, and is not for the folders below.
    #[schemars(with = "Option<String>")]
    pub archive_after: Option<Delay>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FolderMode {
    File,
    Observe,
    Exclude,
    Screen,
    Mute,
}

/// A form of rule that the learner may be told to do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Restriction {
    NoNegation,
    NoConjunction,
    NoDisjunction,
}

impl Default for AccountConfig {
    fn default() -> Self {
        Self {
            host: String::new(),
            port: None,
            security: Security::Tls,
            allow_plain: false,
            ca_file: None,
            tls_name: None,
            username: String::new(),
            login: None,
            master_user: None,
            start: None,
            password: None,
            password_file: None,
            password_command: None,
            token_command: None,
            oauth: OauthConfig::default(),
            poll_interval: None,
            poll_nearby: true,
            sweep_interval: Duration::from_secs(60),
            timeout: Duration::from_secs(60),
            precision: 0.95,
            file_after_reading: Delay(Some(DAY)),
            rules_only: false,
            grammar: Vec::new(),
            folders: BTreeMap::new(),
            spam: SpamSettings::default(),
            priority: PrioritySettings::default(),
            sieve: SieveConfig::default(),
            snooze: SnoozeSettings::default(),
            time_zone: Zone::default(),
            digest_at: None,
            hook: HookConfig::default(),
            is_listed: false,
            paused: Vec::new(),
        }
    }
}

impl AccountConfig {
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(if self.security == Security::Tls { 993 } else { 143 })
    }

    pub fn acts(&self) -> bool {
        self.start != Some(Start::Off)
    }

    pub fn login_name(&self) -> String {
        self.login.as_deref().unwrap_or(USER).replace(USER, &self.username)
    }

    /// Whether its password is likely to be other accounts' too.
    pub fn uses_master(&self) -> bool {
        !self.uses_token() && (self.is_listed || self.login.is_some() || self.master_user.is_some())
    }

    /// Whether its user may sign in to the dashboard with their own password. `site` is the site's host.
    pub fn takes_sign_in(&self, site: Option<&str>) -> bool {
        self.uses_master() || site.is_some_and(|host| host.eq_ignore_ascii_case(&self.host))
    }

    /// The same server, entered by this user with a password of their own.
    pub fn as_user(&self, username: &str) -> Self {
        Self { username: username.to_owned(), login: None, master_user: None, ..self.clone() }
    }

    pub fn uses_token(&self) -> bool {
        self.oauth.is_set() || self.token_command.is_some()
    }

    pub fn is_loopback(&self) -> bool {
        http::is_loopback(&self.host)
    }

    pub fn folder_mode(&self, folder: &str) -> Option<FolderMode> {
        let own = self.folders.get(&folder.to_lowercase()).and_then(|config| config.mode);
        own.or_else(|| {
            self.inherited(folder, |config| {
                config.mode.filter(|mode| !matches!(mode, FolderMode::Screen | FolderMode::Mute))
            })
        })
    }

    /// In seconds.
    pub fn archive_after(&self, folder: &str) -> Option<i64> {
        let folder = folder.to_lowercase();
        let mut levels = lineage(&folder).filter(|&name| name != "inbox" || folder == "inbox");
        levels.find_map(|name| self.folders.get(name)?.archive_after)?.0
    }

    pub fn folder_precision(&self, folder: &str) -> f64 {
        self.inherited(folder, |config| config.precision).unwrap_or(self.precision)
    }

    /// The setting of the folder or of its nearest ancestor that has one.
    fn inherited<T>(
        &self,
        folder: &str,
        setting: impl Fn(&FolderConfig) -> Option<T>,
    ) -> Option<T> {
        let folder = folder.to_lowercase();
        lineage(&folder).find_map(|name| self.folders.get(name).and_then(&setting))
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(!self.host.is_empty(), "`host` is missing; set it to the IMAP server's name");
        ensure!(!self.username.is_empty(), "`username` is missing; set it to the login name");
        let secrets = [
            self.password.is_some(),
            self.password_file.is_some(),
            self.password_command.is_some(),
            self.token_command.is_some(),
            self.oauth.is_set(),
        ];
        ensure!(
            secrets.into_iter().filter(|&given| given).count() == 1,
            "set exactly one of `password_file`, `password_command`, `password`, `token_command` and the `oauth` table"
        );
        if self.oauth.is_set() {
            self.oauth.validate()?;
        }
        ensure!(
            self.login.as_ref().is_none_or(|login| login.contains(USER)),
            "`login` must have {USER} in it, or it would open the same mailbox for everyone"
        );
        ensure!(
            self.login.is_none() || self.master_user.is_none(),
            "set `login` or `master_user`, not both"
        );
        ensure!(
            self.master_user.is_none() || !self.uses_token(),
            "`master_user` needs a password; remove it to log in with a token"
        );
        ensure!(
            self.hook.url.as_ref().is_none_or(|url| http::host(url.expose()).is_some()),
            "`hook.url` must be an address that starts with https:// or http://"
        );
        ensure!(
            self.security != Security::Plain || self.allow_plain || self.is_loopback(),
            "`security = \"plain\"` would send the password to {} unprotected; use \"tls\", or set `allow_plain = true`",
            self.host
        );
        for precision in
            self.folders.values().filter_map(|folder| folder.precision).chain([self.precision])
        {
            ensure!(
                (0.5..=1.0).contains(&precision),
                "`precision` is {precision}; it must be from 0.5 to 1, such as 0.95"
            );
        }
        let intervals = [
            ("poll_interval", self.poll_interval),
            ("sweep_interval", Some(self.sweep_interval)),
            ("timeout", Some(self.timeout)),
            ("hook.timeout", Some(self.hook.timeout)),
        ];
        let allowed = Duration::from_millis(10)..=Duration::from_secs(24 * 3600);
        for (key, interval) in intervals {
            ensure!(
                interval.is_none_or(|interval| allowed.contains(&interval)),
                "`{key}` must be from 10ms to 24h"
            );
        }
        let mark = &self.priority.mark;
        ensure!(
            mark.is_empty() || flags::is_safe_mark(mark),
            "`priority.mark` is {mark:?}; it must be `\\Flagged` or one IMAP keyword, such as `$Important`, and no junk keyword"
        );
        Ok(())
    }
}
