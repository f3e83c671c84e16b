//! A secret that opens the dashboard. The administrator's is kept in the state directory.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

const FILE: &str = "dashboard-token";

type Secret = [u8; 32];

/// It has no `Debug` or `Display`, so that it cannot slip into a log.
pub struct Token(Secret);

impl Token {
    pub fn read(state_dir: &Path) -> Result<Self> {
        Self::stored(state_dir)?.context("the dashboard has no token yet; start the daemon first")
    }

    /// The caller holds the state lock. A damaged token is replaced.
    pub fn read_or_create(state_dir: &Path) -> Result<Self> {
        Self::stored(state_dir)?.map_or_else(|| Self::create(state_dir), Ok).with_context(|| {
            format!("cannot write the dashboard's token in {}", state_dir.display())
        })
    }

    pub fn random() -> io::Result<Self> {
        let mut token = Self(Secret::default());
        getrandom::fill(&mut token.0).map_err(io::Error::other)?;
        Ok(token)
    }

    pub fn reveal(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.0)
    }

    /// Takes the same time wherever the two differ.
    pub fn admits(&self, offered: &[u8]) -> bool {
        decode(offered).is_some_and(|offered| openssl::memcmp::eq(&self.0, &offered))
    }

    fn stored(state_dir: &Path) -> Result<Option<Self>> {
        let path = state_dir.join(FILE);
        match std::fs::read(&path) {
            Ok(text) => Ok(decode(text.trim_ascii()).map(Self)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).with_context(|| {
                format!("cannot read {}; run this as the daemon's user or as root", path.display())
            }),
        }
    }

    fn create(state_dir: &Path) -> io::Result<Self> {
        let token = Self::random()?;
        // A temporary file is private from the start.
        let mut file = tempfile::NamedTempFile::new_in(state_dir)?;
        writeln!(file, "{}", token.reveal())?;
        file.persist(state_dir.join(FILE))?.sync_all()?;
        Ok(token)
    }
}

fn decode(text: &[u8]) -> Option<Secret> {
    BASE64_URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok()
}
