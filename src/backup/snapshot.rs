//! One account's part of a backup. A sandboxed daemon can write nowhere but its state directory,
//! so it leaves the snapshot there for the command to collect.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::OFlags;

use super::format::{Item, Origin};
use crate::session::Handle;
use crate::{store, time};

const PREFIX: &str = "snapshot-";
/// A snapshot this old was left by a command that died.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Returns the snapshot's number, or nothing if the account has learned nothing.
pub fn snapshot(handle: &Handle) -> Result<Option<u32>> {
    remove_abandoned(&handle.state_dir)?;
    // Held throughout, so that no commit falls between two rows.
    let account = handle.account()?;
    if account.folders().iter().next().is_none() {
        return Ok(None);
    }
    let mut file = tempfile::Builder::new().prefix(PREFIX).tempfile_in(&handle.state_dir)?;
    let mut out = BufWriter::new(file.as_file_mut());
    let origin = Origin {
        name: handle.name.clone(),
        username: handle.config.username.clone(),
        host: handle.config.host.clone(),
        taken: time::now(),
        store_format: store::FORMAT,
    };
    Item::Account(origin).write(&mut out)?;
    account.rows().try_for_each(|row| Item::Row(row?).write(&mut out))?;
    out.flush()?;
    drop(out);
    let number = fastrand::u32(..);
    file.persist(path(&handle.state_dir, number))?;
    Ok(Some(number))
}

/// Opens a snapshot and removes its name.
pub fn open_snapshot(state_dir: &Path, number: u32) -> Result<File> {
    let path = path(state_dir, number);
    // Root reads this from a directory of the service's user.
    let file = File::options().read(true).custom_flags(OFlags::NOFOLLOW.bits() as i32).open(&path);
    file.and_then(|file| fs::remove_file(&path).map(|()| file))
        .with_context(|| format!("cannot collect {}", path.display()))
}

/// Reads every stored value, checking its checksum, and returns how many there are.
pub fn verify(handle: &Handle) -> Result<usize> {
    let mut rows = handle.account()?.rows();
    Ok(rows.try_fold(0, |count, row| row.map(|_| count + 1))?)
}

fn path(state_dir: &Path, number: u32) -> PathBuf {
    state_dir.join(format!("{PREFIX}{number}"))
}

fn remove_abandoned(state_dir: &Path) -> Result<()> {
    for entry in fs::read_dir(state_dir)?.flatten() {
        let age =
            entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && age > Some(ABANDONED) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
