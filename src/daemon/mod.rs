//! The long-running process: its accounts, the site's users, and the control socket.

mod accounts;
mod chores;
pub mod control;
mod digest;
mod hook;
mod metrics;
mod passwords;
mod running;
pub mod state_dir;
mod systemd;
mod threads;
mod users;
mod wake;
mod worker;

use std::sync::Arc;

pub use accounts::Accounts;
use anyhow::Result;
pub use passwords::{Denial, Passwords};
use state_dir::StateLock;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::spawn_blocking;
pub use users::Users;

use crate::config::Config;
use crate::session::{self, Mode, Shelf};
use crate::text::{count, printable};

/// Runs until SIGTERM or SIGINT. On SIGHUP, `reload` gives the config anew. `serve` starts the
/// faces that answer from these accounts.
pub fn run(
    config: Config,
    mode: Mode,
    reload: impl Fn() -> Result<Config>,
    serve: impl AsyncFnOnce(&Config, Arc<Accounts>) -> Result<()>,
) -> Result<()> {
    crate::allocator::keep_large_blocks_apart();
    let mut users = Users::of(&config);
    let _lock = StateLock::for_daemon(&config.state_dir)?;
    let runtime = session::runtime()?;
    let accounts = Arc::new(Accounts::new(mode)?);
    let outcome = runtime.block_on(async {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut hang_up = signal(SignalKind::hangup())?;
        let _socket = control::listen(&config.state_dir, Arc::clone(&accounts))?;
        serve(&config, Arc::clone(&accounts)).await?;
        metrics::start(&config.metrics, Arc::clone(&accounts)).await?;
        wake::start(&config.wake, Arc::clone(&accounts)).await?;
        // Before anything is awaited, so that no request finds the accounts missing.
        enlist(&accounts, &config, &users)?;
        let mut current = config.clone();
        tokio::spawn(systemd::keep_informed(Arc::clone(&accounts)));
        systemd::ready();
        loop {
            let interval = Users::interval(&current);
            let look = async {
                tokio::time::sleep(interval.unwrap_or_default()).await;
                refresh(&accounts, &current, Some(users.clone())).await
            };
            tokio::select! {
                _ = terminate.recv() => return Ok(()),
                _ = interrupt.recv() => return Ok(()),
                listed = look, if interval.is_some() => users = listed?,
                _ = hang_up.recv() => {
                    systemd::reloading();
                    match reload().and_then(|new| check_change(&config, new)) {
                        Ok(new) => {
                            (users, current) = (refresh(&accounts, &new, None).await?, new);
                            tracing::info!("reloaded the config");
                        }
                        Err(error) => tracing::error!("kept the old config: {error:#}"),
                    }
                    systemd::ready();
                }
            }
        }
    });
    systemd::stopping();
    accounts.stop();
    runtime.shutdown_background();
    outcome.inspect(|()| tracing::info!("stopped"))
}

fn check_change(old: &Config, new: Config) -> Result<Config> {
    anyhow::ensure!(new.state_dir == old.state_dir, "a change of `state_dir` needs a restart");
    let fixed = |it: &Config| {
        (it.dashboard.clone(), it.metrics.clone(), it.wake.clone(), it.connections_per_host)
    };
    if fixed(&new) != fixed(old) {
        tracing::warn!(
            "a change of `dashboard`, `metrics`, `wake` or `connections_per_host` takes effect at the next restart"
        );
    }
    Ok(new)
}

/// Reads the site's users, and applies the config with them unless they are the `known` ones.
async fn refresh(accounts: &Arc<Accounts>, config: &Config, known: Option<Users>) -> Result<Users> {
    // A command may take seconds, and so may an account that stops, while the socket and the watchdog must be served.
    let (accounts, config) = (Arc::clone(accounts), config.clone());
    let listed = config.clone();
    let mut users = spawn_blocking(move || Users::of(&listed)).await?;
    // What is on disk is older if the disk was full.
    if let Some(known) = known.as_ref().filter(|_| users.problem.is_some()) {
        users.names.clone_from(&known.names);
    }
    if known.as_ref() == Some(&users) {
        return Ok(users);
    }
    spawn_blocking(move || enlist(&accounts, &config, &users).map(|()| users)).await?
}

fn enlist(accounts: &Accounts, config: &Config, users: &Users) -> Result<()> {
    match &users.problem {
        Some(problem) => tracing::error!("{problem}; the users stay as they were"),
        None if config.site.is_some() => {
            tracing::info!("the site has {}", count(users.names.len(), "user"));
            if let Err(error) = users.remember(config) {
                tracing::warn!("cannot keep the list of users in `state_dir`: {error}");
            }
        }
        None => {}
    }
    accounts.note_list(users);
    let config = config.clone().with_users(&users.names);
    config.clashes.iter().for_each(|clash| tracing::error!("{}", printable(clash)));
    accounts.apply(&config)?;
    if config.site.is_some()
        && users.problem.is_none()
        && let Err(error) =
            Shelf::of(&config.state_dir).put_away_leavers(|name| config.accounts.contains_key(name))
    {
        tracing::error!("cannot put away what was learned for a user who has left: {error}");
    }
    Ok(())
}
