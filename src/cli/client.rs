//! Gets a request answered: by the daemon if one runs, else by opening the store here.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::api::{Answer, Request};
use crate::config::Config;
use crate::daemon::state_dir::{self, PATIENCE, RETRY, StateLock};
use crate::daemon::{Accounts, control};
use crate::session::{Mode, Progress};
use crate::words::Worded;

pub struct Client {
    config: Config,
    local: Option<(Accounts, StateLock)>,
}

impl Client {
    pub fn new(config: Config) -> Self {
        Self { config, local: None }
    }

    pub fn ask(&mut self, account: &str, request: Request) -> Result<Answer> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some((accounts, _)) = &self.local {
                return answer_here(accounts, account, request);
            }
            if let Some(stream) = control::connect(&self.config.state_dir)? {
                return control::ask(stream, account, request, show_progress);
            }
            // A daemon that is starting, or another command, may hold the lock for a moment.
            if !self.open_here(&request)? {
                ensure!(Instant::now() < deadline, state_dir::in_use(&self.config.state_dir));
                std::thread::sleep(RETRY);
            }
        }
    }

    pub fn ask_in_words(&mut self, account: &str, request: Request) -> Result<Worded> {
        self.ask(account, request).map(Worded::from)
    }

    fn open_here(&mut self, request: &Request) -> Result<bool> {
        let Some(lock) = StateLock::try_take(&self.config.state_dir)? else { return Ok(false) };
        state_dir::act_as_owner(&mut self.config)?;
        let accounts = Accounts::new(if matches!(request, Request::Sync) {
            Mode::Sync
        } else {
            Mode::Command
        })?;
        accounts.apply(&self.config)?;
        self.local = Some((accounts, lock));
        Ok(true)
    }
}

/// Runs `job` on a thread of its own, so that the caller keeps root's rights if the client gives them up.
pub fn apart(config: Config, job: impl FnOnce(&mut Client) -> Result<()> + Send) -> Result<()> {
    let outcome = std::thread::scope(|scope| scope.spawn(|| job(&mut Client::new(config))).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Drop for Client {
    fn drop(&mut self) {
        if let Some((accounts, _)) = &self.local {
            accounts.stop();
        }
    }
}

fn answer_here(accounts: &Accounts, name: &str, request: Request) -> Result<Answer> {
    let (finished, watch) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while watch.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                accounts.progress(name).iter().for_each(show_progress);
            }
        });
        let _finished = finished;
        accounts.answer(name, request)
    })
}

fn show_progress(progress: &Progress) {
    eprintln!("{progress}");
}
