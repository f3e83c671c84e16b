//! One account's part of a backup. A sandboxed daemon can write nowhere but its state directory,
//! so it leaves the snapshot there for the command to collect.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::fs::OFlags;

use super::format::{Item, Origin};
use super::restore;
use crate::session::{Handle, Preferences};
use crate::{private_file, store, time};

const PREFIX: &str = "snapshot-";
/// A command collects its snapshot at once, so one this old was left by a command that died.
const ABANDONED: Duration = Duration::from_secs(60);

/// Returns the snapshot's number, or nothing if the account has learned nothing.
pub fn snapshot(handle: &Handle) -> Result<Option<u32>> {
    remove_abandoned(&handle.state_dir)?;
    // Held throughout, so that no commit falls between two rows.
    let account = handle.account()?;
    if account.folders().iter().next().is_none() {
        return Ok(None);
    }
    let origin = Origin {
        name: handle.name.clone(),
        username: handle.config().username.clone(),
        host: handle.config().host.clone(),
        taken: time::now(),
        store_format: store::FORMAT,
    };
    let number = fastrand::u32(..);
    let path = path(&handle.state_dir, number);
    private_file::replace(&path, move |file| {
        let mut out = BufWriter::new(file);
        Item::Account(origin).write(&mut out)?;
        let preferences = Preferences::read(&handle.state_dir, &handle.name);
        Item::Preferences(serde_json::to_string(&preferences)?).write(&mut out)?;
        account.rows().try_for_each(|row| Item::Row(row?).write(&mut out))?;
        anyhow::Ok(out.flush()?)
    })?;
    remove_later(path);
    Ok(Some(number))
}

/// One thread serves all of a site's snapshots.
fn remove_later(snapshot: PathBuf) {
    static QUEUE: LazyLock<mpsc::Sender<(Instant, PathBuf)>> = LazyLock::new(|| {
        let (queue, snapshots) = mpsc::channel::<(Instant, PathBuf)>();
        std::thread::spawn(move || {
            for (made, snapshot) in snapshots {
                std::thread::sleep(ABANDONED.saturating_sub(made.elapsed()));
                let _ = fs::remove_file(snapshot);
            }
        });
        queue
    });
    let _ = QUEUE.send((Instant::now(), snapshot));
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

/// Removes what a killed `backup` or `restore` left. No restore is running, as the caller holds the state lock.
pub(super) fn remove_abandoned(state_dir: &Path) -> Result<()> {
    for entry in fs::read_dir(state_dir)?.flatten() {
        let age =
            entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(PREFIX) && age > Some(ABANDONED) {
            // Its own timer may just have removed it.
            let _ = fs::remove_file(entry.path());
        } else if name.starts_with(restore::PREFIX) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}
