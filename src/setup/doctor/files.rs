//! Permissions and free space.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::{Level, Report};
use crate::config::{AccountConfig, Config};

/// Room for a store to be rewritten, or snapshot for a backup.
const ENOUGH_BYTES: u64 = 500 << 20;

pub fn check_files(config: &Config, config_file: &Path, report: &mut Report) {
    let accounts = || config.accounts.values().chain(config.site.iter().map(|site| &site.common));
    let secret_files = accounts().filter_map(|account| account.password_file.as_deref());
    let secret_files = secret_files
        .chain(config.wake.token_file.as_deref())
        .chain(accounts().any(has_secret).then_some(config_file));
    let problems: Vec<_> = BTreeSet::from_iter(secret_files)
        .into_iter()
        .filter(|file| anyone_can_read(file))
        .map(|file| {
            format!("every user can read the secret in {0}; run: chmod o-r {0}", file.display())
        })
        .collect();

    report.warn_of("permissions", problems, "no secret is open to other users");

    let state_dir = &config.state_dir;
    if let Ok(owner) = state_dir.metadata().map(|state| state.uid()) {
        let mut files = walkdir::WalkDir::new(state_dir).into_iter().flatten();
        let foreign = files.find(|file| {
            file.file_name() != "lost+found"
                && file.path().symlink_metadata().is_ok_and(|it| it.uid() != owner)
        });
        if let Some(foreign) = foreign {
            let (file, state_dir) = (foreign.path().display(), state_dir.display());
            let detail = format!("{file} is another user's; run: chown -R {owner} {state_dir}");
            report.add("permissions", Level::Failure, detail);
        }
    }
    if let Some(disk) = state_dir.ancestors().find_map(|path| rustix::fs::statvfs(path).ok()) {
        let free = disk.f_bavail.saturating_mul(disk.f_frsize);
        let detail = format!("{} MB are free for {}", free >> 20, state_dir.display());
        let scarce =
            (free < ENOUGH_BYTES).then(|| format!("only {detail}; make room, or move `state_dir`"));
        report.warn_of("disk", scarce.into_iter().collect(), detail);
    }
}

fn has_secret(account: &AccountConfig) -> bool {
    let AccountConfig { password, oauth, hook, .. } = account;
    [password, &oauth.client_secret, &hook.url, &hook.token].iter().any(|secret| secret.is_some())
}

fn anyone_can_read(file: &Path) -> bool {
    let allows = |path: &Path, bit: u32| path.metadata().is_ok_and(|it| it.mode() & bit != 0);
    file.canonicalize().is_ok_and(|file| {
        allows(&file, 0o004) && file.ancestors().skip(1).all(|directory| allows(directory, 0o001))
    })
}
