//! An account's periodic work beside filing. Filing never waits for it.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::Semaphore;

use super::digest::Digest;
use crate::api::export;
use crate::session::{Handle, Trouble};
use crate::text::printable;

/// A chore may fail by a refused login, which must not be repeated soon.
const RETRY: Duration = Duration::from_secs(15 * 60);

/// Chores wait for servers, and must leave threads for the hooks.
static TURNS: Semaphore = Semaphore::const_new(4);

type Work = Box<dyn FnMut(&Handle) -> Result<()> + Send>;

struct Chore {
    name: &'static str,
    work: Work,
    failed: Option<Instant>,
}

fn of(handle: &Handle) -> Vec<Chore> {
    let mut chores = Vec::new();
    if handle.config().sieve.keep_updated {
        let (mut uploaded, mut seen) = (export::Uploaded::default(), None);
        let work = Box::new(move |handle: &Handle| {
            let sessions = handle.sessions_ended();
            if sessions.is_some() && sessions == seen {
                return Ok(());
            }
            let installed = export::keep_updated(handle, &mut uploaded)?;
            seen = sessions;
            installed.inspect(|it| tracing::info!("{}", printable(&it.to_string())));
            Ok(())
        });
        chores.push(Chore { name: "updating the Sieve script", work, failed: None });
    }
    let mut digest = Digest::new(&handle.state_dir, &handle.name);
    let work = Box::new(move |handle: &Handle| digest.send_if_due(handle));
    chores.push(Chore { name: "sending the digest", work, failed: None });
    chores
}

/// Runs them after every `sweep_interval` while the account is well and caught up.
pub(super) async fn run(handle: &Handle) {
    let mut chores = of(handle);
    while tokio::time::timeout(handle.config().sweep_interval, handle.stopped()).await.is_err() {
        let config = handle.config();
        if !config.acts() || (config.digest_at.is_none() && !config.sieve.keep_updated) {
            continue;
        }
        let _turn = tokio::select! {
            turn = TURNS.acquire() => turn,
            () = handle.stopped() => return,
        };
        let condition = handle.condition();
        let standing_by = condition.troubles.contains(&Trouble::StandingBy);
        if (condition.connected || condition.asleep) && condition.progress.is_none() && !standing_by
        {
            tokio::task::block_in_place(|| do_all(handle, &mut chores));
        }
    }
}

fn do_all(handle: &Handle, chores: &mut [Chore]) {
    for chore in chores.iter_mut().filter(|it| it.failed.is_none_or(|at| at.elapsed() > RETRY)) {
        if let Err(error) = (chore.work)(handle) {
            tracing::error!("{}: {}", chore.name, printable(&format!("{error:#}")));
            chore.failed = Some(Instant::now());
        }
    }
    // A write that fails has been reported above.
    let _ = handle.unload();
}
