//! What a person has chosen for their own account. It outranks the config, and is kept beside the store, so that
//! a store that is set aside switches nothing on.

use std::io;
use std::path::Path;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::Belongings;
use crate::config::{AccountConfig, Start, TimeOfDay};
use crate::private_file;

/// Whatever is missing is left to the config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preferences {
    pub on: Option<bool>,
    /// Empty for none.
    pub digest_at: Option<String>,
    pub mark: Option<String>,
    pub snooze: Option<bool>,
}

impl Preferences {
    /// A file that cannot be read may have said "off", so it is taken to.
    pub fn read(state_dir: &Path, account: &str) -> Self {
        let file = Belongings::of(state_dir, account).preferences;
        match private_file::read_json(&file) {
            Ok(Some(preferences)) => preferences,
            Ok(None) if !file.exists() => Self::default(),
            _ => Self { on: Some(false), ..Self::default() },
        }
    }

    pub fn write(&self, state_dir: &Path, account: &str) -> io::Result<()> {
        private_file::write_json(&Belongings::of(state_dir, account).preferences, self)
    }

    pub fn or(self, earlier: Self) -> Self {
        Self {
            on: self.on.or(earlier.on),
            digest_at: self.digest_at.or(earlier.digest_at),
            mark: self.mark.or(earlier.mark),
            snooze: self.snooze.or(earlier.snooze),
        }
    }

    pub fn applied_to(&self, config: &AccountConfig) -> Result<AccountConfig> {
        let mut config = config.clone();
        if let Some(on) = self.on {
            config.start = Some(if on { Start::On } else { Start::Off });
        }
        if let Some(time) = &self.digest_at {
            let time = (!time.is_empty()).then(|| TimeOfDay::try_from(time.clone())).transpose();
            config.digest_at = time.map_err(|_| anyhow!("give the digest a time such as 07:00"))?;
        }
        if let Some(mark) = &self.mark {
            config.priority.mark = mark.clone();
        }
        config.snooze.enabled = self.snooze.unwrap_or(config.snooze.enabled);
        config.validate().map(|()| config)
    }
}
