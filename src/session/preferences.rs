//! What a person has chosen for their own account. It outranks the config, and is kept beside the store, so that
//! a store that is set aside switches nothing on.

use std::io;
use std::path::Path;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::Belongings;
use crate::config::FolderMode;
use crate::config::{AccountConfig, Start, TimeOfDay};
use crate::private_file;
use crate::time::Timestamp;
use std::collections::BTreeMap;

/// Whatever is missing is left to the config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preferences {
    pub on: Option<bool>,
    /// Empty for none.
    pub digest_at: Option<String>,
    pub mark: Option<String>,
    pub snooze: Option<bool>,
    pub screen: Option<bool>,
    pub mute: Option<bool>,
    /// By folder, a time such as `30d`, or `never`.
    #[serde(default)]
    pub archive_after: BTreeMap<String, String>,
    pub time_zone: Option<String>,
    /// No digest is owed for the time before this, when one was last asked for.
    pub digest_since: Option<Timestamp>,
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
            screen: self.screen.or(earlier.screen),
            mute: self.mute.or(earlier.mute),
            archive_after: earlier
                .archive_after
                .into_iter()
                .chain(self.archive_after)
                .map(|(name, age)| (name.to_lowercase(), age))
                .collect(),
            time_zone: self.time_zone.or(earlier.time_zone),
            digest_since: self.digest_since.or(earlier.digest_since),
        }
    }

    /// Each with its folder's mode, and the name that the folder gets where the config has none.
    pub fn switches(&self) -> [(Option<bool>, FolderMode, &'static str); 2] {
        [(self.screen, FolderMode::Screen, "Screener"), (self.mute, FolderMode::Mute, "Muted")]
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
        for (on, mode, name) in self.switches() {
            if on.is_some() && config.folders.values().all(|it| it.mode != Some(mode)) {
                config.folders.entry(name.to_lowercase()).or_default().mode = Some(mode);
            }
            config.paused.extend((on == Some(false)).then_some(mode));
        }
        let plainly = |problem: String| anyhow!("{}", problem.trim_end_matches(','));
        for (name, age) in &self.archive_after {
            config.folders.entry(name.clone()).or_default().archive_after =
                Some(age.clone().try_into().map_err(plainly)?);
        }
        if let Some(zone) = &self.time_zone {
            config.time_zone = zone.clone().try_into().map_err(plainly)?;
        }
        config.validate().map(|()| config)
    }
}
