//! The settings, from a TOML file and the environment. Doc comments here are the config reference.

mod account;
mod dashboard;
mod delay;
mod hook;
pub mod keys;
mod load;
mod oauth;
mod priority;
mod scalar;
mod secret;
mod sieve;
mod site;
mod snooze;
mod spam;
mod text_file;
mod time_of_day;
mod zone;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;

pub use account::{AccountConfig, FolderConfig, FolderMode, Restriction, Security, Start};
use anyhow::{Result, bail};
pub use dashboard::{DashboardConfig, PublicUrl};
pub use delay::Delay;
pub use hook::{HookConfig, HookFormat};
pub use load::{SYSTEM_FILE, check_account_name, default_file, load, parse};
pub use oauth::{OauthConfig, Provider};
pub use priority::PrioritySettings;
use schemars::JsonSchema;
pub use secret::Secret;
use serde::Deserialize;
pub use sieve::SieveConfig;
pub use site::{SiteConfig, account_name};
pub use snooze::SnoozeSettings;
pub use spam::{Member, SpamSettings};
pub use text_file::read_text;
pub use time_of_day::TimeOfDay;
pub use zone::Zone;

const NAMES_SHOWN: usize = 10;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    /// Where mailroost keeps what it has learned. By default `/var/lib/mailroost` with the system's
    /// config file, else `~/.local/state/mailroost`.
    pub state_dir: PathBuf,
    /// One table for each account, under a short name of your choice.
    pub accounts: BTreeMap<String, AccountConfig>,
    /// The most connections that are held to one host. Where there are more accounts, they take turns. A change
    /// needs a restart.
    #[schemars(range(min = 3))]
    pub connections_per_host: u16,
    pub site: Option<SiteConfig>,
    pub dashboard: DashboardConfig,
    pub metrics: MetricsConfig,
    pub wake: WakeConfig,
    /// Why some of the site's users are not served.
    #[serde(skip)]
    pub clashes: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            state_dir: PathBuf::new(),
            accounts: BTreeMap::new(),
            // Half of what a default Dovecot allows all its TLS clients together.
            connections_per_host: 50,
            site: None,
            dashboard: DashboardConfig::default(),
            metrics: MetricsConfig::default(),
            wake: WakeConfig::default(),
            clashes: Vec::new(),
        }
    }
}

/// An endpoint by which the mail server tells of a delivery. A change here needs a restart.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WakeConfig {
    /// Serve `/wake` here, such as `"127.0.0.1:8144"`. It speaks plain HTTP.
    pub listen: Option<SocketAddr>,
    /// A file that holds the secret that callers must give, of at least 16 characters. Required with `listen`.
    pub token_file: Option<PathBuf>,
}

/// Prometheus metrics and a health endpoint.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MetricsConfig {
    /// Serve `/metrics` and `/health` here, such as `"127.0.0.1:9154"`. A change needs a restart.
    pub listen: Option<SocketAddr>,
}

impl Config {
    /// Every table of account settings, the site's included.
    pub fn tables_mut(&mut self) -> impl Iterator<Item = &mut AccountConfig> {
        let site = self.site.iter_mut();
        let site = site.flat_map(|site| site.overrides.values_mut().chain([&mut site.common]));
        self.accounts.values_mut().chain(site)
    }

    /// The named account, or all of them.
    pub fn pick_accounts(&self, name: Option<&str>) -> Result<Vec<String>> {
        Ok(match name {
            Some(_) => vec![self.pick_account(name)?.to_owned()],
            None => self.accounts.keys().cloned().collect(),
        })
    }

    /// The account that a command means: the named one, or the only one.
    pub fn pick_account(&self, name: Option<&str>) -> Result<&str> {
        let names = || self.accounts.keys().map(String::as_str);
        let all = || {
            let more = if self.accounts.len() > NAMES_SHOWN { ", …" } else { "" };
            names().take(NAMES_SHOWN).collect::<Vec<_>>().join(", ") + more
        };
        match (name, names().next()) {
            (Some(name), _) => match names()
                .find(|known| known.eq_ignore_ascii_case(name) || *known == account_name(name))
            {
                Some(known) => Ok(known),
                None => bail!("there is no account `{name}`; choose one of: {}", all()),
            },
            (None, Some(only)) if self.accounts.len() == 1 => Ok(only),
            (None, _) => bail!("there are several accounts; choose one with --account: {}", all()),
        }
    }
}
