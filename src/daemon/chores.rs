//! An account's periodic work beside filing. It has a thread of its own, so filing never waits for it.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::runtime::Runtime;

use super::digest::Digest;
use crate::api::export;
use crate::session::{Handle, Mode, Trouble};
use crate::text::printable;

/// A chore may fail by a refused login, which must not be repeated soon.
const RETRY: Duration = Duration::from_secs(15 * 60);

type Work = Box<dyn FnMut(&Handle) -> Result<()> + Send>;

pub(super) struct Chore {
    name: &'static str,
    work: Work,
    failed: Option<Instant>,
}

/// Those that the account's config asks for.
pub(super) fn of(handle: &Handle) -> Vec<Chore> {
    let mut chores = Vec::new();
    if handle.config.sieve.keep_updated && handle.mode == Mode::Daemon {
        let mut uploaded = export::Uploaded::default();
        let work = Box::new(move |handle: &Handle| {
            let installed = export::keep_updated(handle, &mut uploaded)?;
            installed.inspect(|it| tracing::info!("{}", printable(&it.to_string())));
            Ok(())
        });
        chores.push(Chore { name: "updating the Sieve script", work, failed: None });
    }
    if let Some(at) = handle.config.digest_at.filter(|_| handle.mode == Mode::Daemon) {
        let mut digest = Digest::new(at, &handle.state_dir, &handle.name);
        let work = Box::new(move |handle: &Handle| digest.send_if_due(handle));
        chores.push(Chore { name: "sending the digest", work, failed: None });
    }
    chores
}

/// Runs them after every `sweep_interval` while the account is connected and caught up.
pub(super) fn run(runtime: &Runtime, handle: &Handle, mut chores: Vec<Chore>) {
    while runtime
        .block_on(async {
            tokio::time::timeout(handle.config.sweep_interval, handle.stopped()).await
        })
        .is_err()
    {
        let condition = handle.condition();
        let standing_by = condition.troubles.contains(&Trouble::StandingBy);
        if !condition.connected || condition.progress.is_some() || standing_by {
            continue;
        }
        for chore in
            chores.iter_mut().filter(|chore| chore.failed.is_none_or(|at| at.elapsed() > RETRY))
        {
            if let Err(error) = (chore.work)(handle) {
                tracing::error!("{}: {}", chore.name, printable(&format!("{error:#}")));
                chore.failed = Some(Instant::now());
            }
        }
    }
}
