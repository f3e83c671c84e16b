//! The site's list of users. One that is empty or cannot be read is taken for a fault, and the last good one holds.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::config::{Config, SiteConfig, account_name};
use crate::text::printable;
use crate::{private_file, session};

const MOST_USERS: usize = 20_000;
const FILE_INTERVAL: Duration = Duration::from_secs(2);
const COMMAND_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Users {
    pub names: Vec<String>,
    /// By account, a hash of what follows the name, which is the password where the list has one.
    pub stamps: HashMap<String, u64>,
    /// Why these are only the names that were last read.
    pub problem: Option<String>,
}

impl Users {
    /// It may run a command, so it must not be called on an async runtime's own thread.
    pub fn of(config: &Config) -> Self {
        match config.site.as_ref().map(read) {
            None => Self::default(),
            Some(Ok(users)) => users,
            Some(Err(error)) => Self {
                names: private_file::read_json(&last_good(config))
                    .ok()
                    .flatten()
                    .unwrap_or_default(),
                stamps: HashMap::new(),
                problem: Some(printable(&format!("{error:#}"))),
            },
        }
    }

    pub(super) fn remember(&self, config: &Config) -> std::io::Result<()> {
        private_file::write_json(&last_good(config), &self.names)
    }

    /// How often they are read again.
    pub(super) fn interval(config: &Config) -> Option<Duration> {
        let site = config.site.as_ref()?;
        Some(if site.users_file.is_some() { FILE_INTERVAL } else { COMMAND_INTERVAL })
    }
}

fn last_good(config: &Config) -> PathBuf {
    config.state_dir.join("users.json")
}

fn read(site: &SiteConfig) -> Result<Users> {
    let (source, list) = match (&site.users_file, &site.users_command) {
        (Some(file), _) => {
            let source = format!("`users_file` {}", file.display());
            let remedy = || format!("cannot read {source}; check its path and permissions");
            let list = std::fs::read(file).with_context(remedy)?;
            (source, list)
        }
        (None, command) => {
            let run = site.common.run("users_command", command.as_deref().unwrap_or_default());
            ("`users_command`".to_owned(), session::runtime()?.block_on(run)?)
        }
    };
    let users = users_in(&list);
    let names = &users.names;
    ensure!(!names.is_empty(), "{source} lists no user; check it");
    ensure!(names.len() <= MOST_USERS, "{source} lists more than the limit of {MOST_USERS} users");
    Ok(users)
}

/// The rest of a line may be a password or in any encoding, and is only hashed.
fn users_in(list: &[u8]) -> Users {
    let text = encoding_rs::UTF_8.decode(list).0;
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == char::REPLACEMENT_CHARACTER;
    let (mut names, mut stamps) = (BTreeSet::new(), HashMap::new());
    for line in text.split(['\r', '\n']) {
        let (name, rest) = line.split_once([':', '|']).unwrap_or((line, ""));
        let (name, password) = (name.trim(), rest.split(':').next().unwrap_or_default());
        if !name.is_empty() && !name.starts_with('#') && !name.contains(is_odd) {
            names.insert(name.to_owned());
            *stamps.entry(account_name(name)).or_default() ^= xxh3_64(password.trim().as_bytes());
        }
    }
    Users { names: names.into_iter().collect(), stamps, problem: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_of_dovecot_and_docker_mailserver_are_read_as_they_are() {
        let list = b"\xef\xbb\xbfann:{PLAIN}a|b:1000:1000:J\xf6rg:/home\r\n\n# old\n#bob:x\n\
                     cy@x.org|{SHA512-CRYPT}$6$a:b\n  dee@x.org \nann\n:x\nnot a user\n";
        assert_eq!(users_in(list).names, ["ann", "cy@x.org", "dee@x.org"]);
    }
}
