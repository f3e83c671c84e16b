//! The state directory, which one process at a time may use.

use std::fs::{File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::fs::{Gid, Mode, Uid};

use super::control;
use crate::config::{Config, Secret};
use crate::store;

/// How long to wait for a command that is using the store.
pub const PATIENCE: Duration = Duration::from_secs(10);
pub const RETRY: Duration = Duration::from_millis(25);

/// Held for as long as any store in the directory is open.
pub struct StateLock(#[expect(dead_code, reason = "closing it releases the lock")] File);

impl StateLock {
    /// Nothing while another process holds it.
    pub fn try_take(state_dir: &Path) -> Result<Option<Self>> {
        let unusable = || {
            format!(
                "cannot use the state directory {}; check `state_dir` and its permissions",
                state_dir.display()
            )
        };
        // sled creates its files with the default mode.
        rustix::process::umask(Mode::from_raw_mode(0o077));
        store::create_private(state_dir).with_context(unusable)?;
        let directory = File::open(state_dir).with_context(unusable)?;
        match directory.try_lock() {
            Ok(()) => Ok(Some(Self(directory))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(unusable),
        }
    }

    pub fn for_daemon(state_dir: &Path) -> Result<Self> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(lock) = Self::try_take(state_dir)? {
                return Ok(lock);
            }
            if Instant::now() > deadline || control::connect(state_dir)?.is_some() {
                bail!(in_use(state_dir));
            }
            std::thread::sleep(RETRY);
        }
    }
}

pub fn in_use(state_dir: &Path) -> String {
    format!(
        "the state directory {} is in use by another mailroost; stop that one, or set another `state_dir`",
        state_dir.display()
    )
}

/// The directory's owner, if this process is root and the owner is not.
fn other_owner(state_dir: &Path) -> Option<(Uid, Gid)> {
    let owner = std::fs::metadata(state_dir)
        .ok()
        .filter(|owner| owner.uid() != 0 && rustix::process::geteuid().is_root())?;
    Some((Uid::from_raw(owner.uid()), Gid::from_raw(owner.gid())))
}

/// `become_owner`, after reading the passwords that systemd would hand the service as credentials.
pub fn act_as_owner(config: &mut Config) -> Result<()> {
    if other_owner(&config.state_dir).is_some() {
        for account in config.tables_mut() {
            if let Some(file) = &account.password_file {
                account.password = Secret::from_file(file).ok();
            }
        }
    }
    become_owner(&config.state_dir)
}

/// Makes root the directory's owner, so that it leaves no file there that the service cannot open.
/// It holds for this thread and those that it starts afterwards.
pub fn become_owner(state_dir: &Path) -> Result<()> {
    if let Some((user, group)) = other_owner(state_dir) {
        rustix::thread::set_thread_groups(&[])
            .and_then(|()| rustix::thread::set_thread_res_gid(group, group, group))
            .and_then(|()| rustix::thread::set_thread_res_uid(user, user, user))
            .with_context(|| format!("cannot act as the owner of {}", state_dir.display()))?;
    }
    Ok(())
}
