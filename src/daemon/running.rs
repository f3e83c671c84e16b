//! One account's tasks: its sessions, its chores and its hook.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, mpsc};

use anyhow::Result;
use parking_lot::Mutex;
use tracing::Instrument;

use super::metrics::KeptStatus;
use super::threads::{self, Threads};
use super::{chores, hook, worker};
use crate::actions::Act;
use crate::config::Config;
use crate::session::{Bulletin, Handle, Host, Job, Mode};
use crate::text::printable;
use crate::words;

pub(super) struct Running {
    pub handle: Handle,

    /// Sessions that failed or could not begin.
    pub failures: AtomicU64,
    pub kept_status: KeptStatus,
    /// Hangs up when its last task has ended.
    tasks: Mutex<mpsc::Receiver<()>>,
}

/// An account whose tasks are yet to be started.
pub(super) struct Prepared {
    pub account: Arc<Running>,
    jobs: tokio::sync::mpsc::UnboundedReceiver<Job>,
    important: tokio::sync::mpsc::Receiver<hook::Important>,
    alive: mpsc::Sender<()>,
}

impl Running {
    pub fn prepare(name: &str, config: &Config, mode: Mode, host: Arc<Host>) -> Result<Prepared> {
        let (queue, important) = hook::queue();
        let (handle, jobs) = Handle::new(name, config, mode, host, move |news| hear(news, &queue))?;
        let (alive, tasks) = mpsc::channel();
        let account = Arc::new(Self {
            handle,

            failures: AtomicU64::new(0),
            kept_status: KeptStatus::default(),
            tasks: Mutex::new(tasks),
        });
        Ok(Prepared { account, jobs, important, alive })
    }

    /// After `request_stop`, waits for the action in hand to finish and the store to close.
    pub fn join(&self) {
        let _ = self.tasks.lock().recv();
        self.handle.discard_account();
    }
}

impl Prepared {
    /// Chores and hooks run `aside`, so that filing never waits for them.
    pub fn start(self, rank: usize, filing: &Threads, aside: &Threads) {
        let Self { account, jobs, important, alive } = self;
        // Not `name`, under which JSON logs give the span's own.
        let span = tracing::error_span!("account", id = %account.handle.name);
        let (own, own_alive) = (Arc::clone(&account), alive.clone());
        let sessions = async move {
            threads::blocking(worker::run(&own, jobs, rank)).await;
            drop(own_alive);
        };
        filing.spawn(sessions.instrument(span.clone()));
        if account.handle.mode != Mode::DryRun && account.handle.configured.hook.is_set() {
            let (own, alive) = (Arc::clone(&account), alive.clone());
            let calls = async move {
                hook::run(&own.handle, important).await;
                drop(alive);
            };
            aside.spawn(calls.instrument(span.clone()));
        }
        if account.handle.mode == Mode::Daemon {
            let rounds = async move {
                chores::run(&account.handle).await;
                drop(alive);
            };
            aside.spawn(rounds.instrument(span));
        }
    }
}

fn hear(bulletin: Bulletin, hook: &hook::Queue) {
    match bulletin {
        Bulletin::Journalled(record) if matches!(record.kind, Act::Swept | Act::Aged) => {}
        Bulletin::Journalled(record) => tracing::info!("{}", words::log_line(record)),
        Bulletin::Important { note, folder } => hook.add(note, folder),
        Bulletin::Woken(woken) => {
            tracing::info!("{}", words::log_line(&woken.record));
            hook.add_woken(woken)
        }
        Bulletin::Warning(warning) => tracing::warn!("{}", printable(&warning.to_string())),
        Bulletin::Trouble(trouble) => tracing::warn!("{}", printable(&trouble.to_string())),
        Bulletin::Progress(progress) => tracing::info!("{progress}"),
    }
}
