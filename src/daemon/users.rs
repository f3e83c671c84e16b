//! The site's list of users. One that is empty or cannot be read is taken for a fault, and the last good one holds.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::config::{Config, SiteConfig};
use crate::text::printable;
use crate::{private_file, session};

const MOST_USERS: usize = 20_000;
const FILE_INTERVAL: Duration = Duration::from_secs(2);
const COMMAND_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Users {
    pub names: Vec<String>,
    /// Why these are only the names that were last read.
    pub problem: Option<String>,
}

impl Users {
    /// It may run a command, so it must not be called on an async runtime's own thread.
    pub fn of(config: &Config) -> Self {
        match config.site.as_ref().map(read) {
            None => Self::default(),
            Some(Ok(names)) => Self { names, problem: None },
            Some(Err(error)) => Self {
                names: private_file::read_json(&last_good(config))
                    .ok()
                    .flatten()
                    .unwrap_or_default(),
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

fn read(site: &SiteConfig) -> Result<Vec<String>> {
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
    let names = names_in(&list);
    ensure!(!names.is_empty(), "{source} lists no user; check it");
    ensure!(names.len() <= MOST_USERS, "{source} lists more than the limit of {MOST_USERS} users");
    Ok(names)
}

/// The rest of a line may be a password or in any encoding, and is never looked at.
fn names_in(list: &[u8]) -> Vec<String> {
    let text = encoding_rs::UTF_8.decode(list).0;
    let names = text.split(['\r', '\n']).filter_map(|line| line.split([':', '|']).next());
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == char::REPLACEMENT_CHARACTER;
    let names = names.map(str::trim);
    let names = names.filter(|it| !it.is_empty() && !it.starts_with('#') && !it.contains(is_odd));
    BTreeSet::from_iter(names).into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_of_dovecot_and_docker_mailserver_are_read_as_they_are() {
        let list = b"\xef\xbb\xbfann:{PLAIN}a|b:1000:1000:J\xf6rg:/home\r\n\n# old\n#bob:x\n\
                     cy@x.org|{SHA512-CRYPT}$6$a:b\n  dee@x.org \nann\n:x\nnot a user\n";
        assert_eq!(names_in(list), ["ann", "cy@x.org", "dee@x.org"]);
    }
}
