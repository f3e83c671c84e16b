//! The accounts that this process runs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use parking_lot::{Mutex, RwLock};
use tokio::runtime::Runtime;

use super::{chores, hook, worker};
use crate::actions::Act;
use crate::api::status::Health;
use crate::api::{self, Answer, Request};
use crate::config::Config;
use crate::session::{self, Bulletin, Handle, Mode, Progress};
use crate::text::printable;
use crate::words;

/// One account with its threads, so that its learning and disk writes stall no other.
pub(super) struct Running {
    pub handle: Handle,
    /// Sessions that failed or could not begin.
    pub failures: AtomicU64,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

pub struct Accounts {
    mode: Mode,
    running: RwLock<BTreeMap<String, Arc<Running>>>,
}

impl Accounts {
    pub fn new(mode: Mode) -> Self {
        Self { mode, running: RwLock::default() }
    }

    /// Starts, restarts and stops accounts to match `config`. An unchanged one is not disturbed.
    pub fn apply(&self, config: &Config) -> Result<()> {
        let mut outdated = self.all();
        outdated.retain(|it| config.accounts.get(&it.handle.name) != Some(&it.handle.config));
        self.stop_these(&outdated);
        let mut running = self.running.write();
        for name in config.accounts.keys() {
            if !running.contains_key(name) {
                running.insert(name.clone(), Running::start(name, config, self.mode)?);
            }
        }
        Ok(())
    }

    pub fn stop(&self) {
        self.stop_these(&self.all());
    }

    /// Blocks until the answer is ready, so it must not be called on an async runtime's own thread.
    pub fn answer(&self, account: &str, request: Request) -> Result<Answer> {
        match request {
            Request::Health => Ok(Answer::Health(self.health())),
            request => api::answer(&self.get(account)?.handle, request),
        }
    }

    pub fn health(&self) -> Health {
        api::status::health(self.all().iter().map(|it| &it.handle))
    }

    pub fn progress(&self, account: &str) -> Option<Progress> {
        self.get(account).ok()?.handle.condition().progress
    }

    pub(super) fn all(&self) -> Vec<Arc<Running>> {
        self.running.read().values().cloned().collect()
    }

    fn get(&self, name: &str) -> Result<Arc<Running>> {
        let account = self.running.read().get(name).cloned();
        account.with_context(|| format!("the daemon has no account `{name}`; reload or restart it"))
    }

    /// Waits for each one's action in hand to finish and its store to close.
    fn stop_these(&self, accounts: &[Arc<Running>]) {
        for account in accounts {
            self.running.write().remove(&account.handle.name);
            account.handle.request_stop();
        }
        for account in accounts {
            account.threads.lock().drain(..).for_each(|thread| drop(thread.join()));
            account.handle.discard_account();
        }
    }
}

impl Running {
    fn start(name: &str, config: &Config, mode: Mode) -> Result<Arc<Self>> {
        let has_hook = config.accounts.get(name).is_some_and(|account| account.hook.is_set());
        let calls_hook = has_hook && matches!(mode, Mode::Daemon | Mode::Sync);
        let (queue, important) = calls_hook.then(hook::queue).unzip();
        let (handle, jobs) =
            Handle::new(name, config, mode, move |news| hear(news, queue.as_ref()))?;
        let running =
            Arc::new(Self { handle, failures: AtomicU64::new(0), threads: Mutex::default() });
        running.spawn(move |runtime, running| worker::run(runtime, running, jobs))?;
        let chores = chores::of(&running.handle);
        if !chores.is_empty() {
            running.spawn(move |runtime, running| chores::run(runtime, &running.handle, chores))?;
        }
        if let Some(important) = important {
            running
                .spawn(move |runtime, running| hook::run(runtime, &running.handle, important))?;
        }
        Ok(running)
    }

    fn spawn(
        self: &Arc<Self>,
        work: impl FnOnce(&Runtime, &Self) + Send + 'static,
    ) -> std::io::Result<()> {
        let (runtime, running) = (session::runtime()?, Arc::clone(self));
        let thread =
            std::thread::Builder::new().name(self.handle.name.clone()).spawn(move || {
                // Not `name`, under which JSON logs give the span's own.
                let _span = tracing::error_span!("account", id = %running.handle.name).entered();
                work(&runtime, &running)
            })?;
        self.threads.lock().push(thread);
        Ok(())
    }
}

fn hear(bulletin: Bulletin, hook: Option<&hook::Queue>) {
    match bulletin {
        Bulletin::Journalled(record) if record.kind == Act::Swept => {}
        Bulletin::Journalled(record) => tracing::info!("{}", words::log_line(record)),
        Bulletin::Important { note, folder } => {
            hook.into_iter().for_each(|it| it.add(note, folder))
        }
        Bulletin::Woken(woken) => {
            tracing::info!("{}", words::log_line(&woken.record));
            hook.into_iter().for_each(|it| it.add_woken(woken))
        }
        Bulletin::Warning(warning) => tracing::warn!("{}", printable(&warning.to_string())),
        Bulletin::Trouble(trouble) => tracing::warn!("{}", printable(&trouble.to_string())),
        Bulletin::Progress(progress) => tracing::info!("{progress}"),
    }
}
