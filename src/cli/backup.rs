//! `backup` and `restore`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::client;
use crate::api::{Answer, Request};
use crate::backup::{self, Choice, Writer};
use crate::config::Config;
use crate::daemon::state_dir::{self, StateLock};
use crate::private_file;
use crate::words::Worded;

/// Returns nothing where the backup itself went to standard output.
pub fn backup(config: Config, named: Option<&str>, path: &Path) -> Result<Option<Worded>> {
    let names = config.pick_accounts(named)?;
    if path == "-" {
        ensure!(!io::stdout().is_terminal(), "a backup is binary; redirect it to a file");
        return write(config, &names, io::stdout()).map(|_| None);
    }
    let replaceable = |old: std::fs::Metadata| {
        old.is_file() && (old.len() == 0 || File::open(path).is_ok_and(backup::is_backup))
    };
    ensure!(
        path.metadata().map_or(true, replaceable),
        "{} exists and is no backup; choose another name",
        path.display()
    );
    let saved = private_file::replace(path, |file| write(config, &names, file))
        .with_context(|| format!("cannot back up to {}", path.display()))?;
    Ok(Some(Worded::done(&format!("Saved {} to {}", saved.join(", "), path.display()))))
}

fn write(config: Config, names: &[String], out: impl Write + Send) -> Result<Vec<String>> {
    let state_dir = config.state_dir.clone();
    let mut writer = Writer::new(out)?;
    let mut saved = Vec::new();
    client::apart(config, |client| {
        for name in names {
            let answer = client.ask(name, Request::Snapshot).with_context(|| name.clone())?;
            if let Answer::Snapshot(Some(number)) = answer {
                writer.add(backup::open_snapshot(&state_dir, number)?)?;
                saved.push(name.clone());
            }
        }
        Ok(())
    })?;
    // It would replace a backup that is worth more.
    ensure!(
        !saved.is_empty(),
        "nothing is learned yet; check `state_dir`, or run `mailroost sync`"
    );
    writer.finish().map(|()| saved)
}

pub fn restore(config: &Config, named: Option<&str>, path: &Path, by_name: bool) -> Result<Worded> {
    let only = named.map(|_| config.pick_account(named)).transpose()?;
    let failed = || format!("cannot restore {}", path.display());
    // Opened first: the state directory's owner may not be allowed to.
    let input: Box<dyn BufRead> = match path == "-" {
        true => Box::new(io::stdin().lock()),
        false => Box::new(BufReader::new(File::open(path).with_context(failed)?)),
    };
    state_dir::become_owner(&config.state_dir)?;
    let _lock = StateLock::try_take(&config.state_dir)?
        .context("mailroost is running; stop it, restore, and start it again")?;
    backup::restore(input, config, &Choice { only, by_name }).with_context(failed).map(Worded::of)
}
