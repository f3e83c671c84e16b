//! The long-running process: one worker for each account, and the control socket.

mod accounts;
mod chores;
pub mod control;
mod digest;
mod hook;
mod metrics;

pub mod state_dir;
mod systemd;
mod worker;

pub use accounts::Accounts;

use std::sync::Arc;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};

use crate::config::Config;
use crate::session::{self, Mode};
use state_dir::StateLock;

/// Runs until SIGTERM or SIGINT. On SIGHUP, `reload` gives the config anew. `serve` starts the
/// faces that answer from these accounts.
pub fn run(
    config: Config,
    mode: Mode,
    reload: impl Fn() -> Result<Config>,
    serve: impl AsyncFnOnce(&Config, Arc<Accounts>) -> Result<()>,
) -> Result<()> {
    crate::allocator::keep_large_blocks_apart();
    let _lock = StateLock::for_daemon(&config.state_dir)?;
    let runtime = session::runtime()?;
    let accounts = Arc::new(Accounts::new(mode));
    let outcome = runtime.block_on(async {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut hang_up = signal(SignalKind::hangup())?;
        let _socket = control::listen(&config.state_dir, Arc::clone(&accounts))?;
        serve(&config, Arc::clone(&accounts)).await?;
        metrics::start(&config.metrics, Arc::clone(&accounts)).await?;
        accounts.apply(&config)?;
        tokio::spawn(systemd::keep_informed(Arc::clone(&accounts)));
        loop {
            systemd::ready();
            tokio::select! {
                _ = terminate.recv() => return Ok(()),
                _ = interrupt.recv() => return Ok(()),
                _ = hang_up.recv() => systemd::reloading(),
            }
            match reconfigure(&accounts, &config, reload()).await {
                Ok(()) => tracing::info!("reloaded the config"),
                Err(error) => tracing::error!("kept the old config: {error:#}"),
            }
        }
    });
    systemd::stopping();
    accounts.stop();
    runtime.shutdown_background();
    outcome.inspect(|()| tracing::info!("stopped"))
}

async fn reconfigure(accounts: &Arc<Accounts>, old: &Config, new: Result<Config>) -> Result<()> {
    let (accounts, new) = (Arc::clone(accounts), new?);
    anyhow::ensure!(new.state_dir == old.state_dir, "a change of `state_dir` needs a restart");
    if (&new.dashboard, &new.metrics) != (&old.dashboard, &old.metrics) {
        tracing::warn!("a change of `dashboard` or `metrics` takes effect at the next restart");
    }
    // An account may take seconds to stop, while the socket and the watchdog must be served.
    tokio::task::spawn_blocking(move || accounts.apply(&new)).await?
}
