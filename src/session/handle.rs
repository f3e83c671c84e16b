//! One account as the rest of the process sees it: what is known of it, how it is, and a way to its session.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, anyhow};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, mpsc, oneshot, watch};

use super::{Belongings, Binding, Host, Login, Preferences, Shelf, Sleep, Trouble};
use crate::account::{self, Account, Note, Woken};
use crate::actions::Record;
use crate::config::{AccountConfig, Config, Start};
use crate::imap::Watch;
use crate::mailbox::Place;
use crate::policy::Shortcoming;
use crate::time::{self, Timestamp};
use crate::{allocator, private_file, store};

const MANY_ACCOUNTS: usize = 8;
/// So many accounts poll for about 1% of a core in all.
const POLLING_ACCOUNTS: usize = 3;
/// Loading takes twice the memory of what is loaded, and both cores, so accounts take turns.
static LOADING: Mutex<()> = Mutex::new(());

/// Why the account was started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Daemon,
    DryRun,
    /// For `sync` with no daemon: connects when asked, and then acts as the daemon would.
    Sync,
    /// For any other command with no daemon: connects when asked, and does nothing unasked.
    Command,
}

impl Mode {
    pub fn stays_connected(self) -> bool {
        matches!(self, Self::Daemon | Self::DryRun)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Condition {
    pub connected: bool,
    /// It is well, and takes turns with other accounts.
    pub asleep: bool,
    /// The error that keeps the account from working.
    pub problem: Option<String>,
    pub warnings: Vec<Shortcoming>,
    #[serde(default)]
    pub troubles: Vec<Trouble>,
    pub progress: Option<Progress>,
    /// Nothing unless it waits for new mail on a connection.
    pub watch: Option<Watch>,
}

impl Condition {
    fn asleep(Sleep { warnings, troubles, .. }: Sleep) -> Self {
        Self { asleep: true, warnings, troubles, ..Self::default() }
    }

    pub fn is_healthy(&self) -> bool {
        (self.connected || self.asleep) && !self.troubles.iter().any(Trouble::is_grave)
    }
}

/// Long work under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Progress {
    Learning { left: usize },
    Indexing { done: u32, total: u32 },
    Moving { left: usize },
    Reading { folder: String, done: usize, total: usize },
}

/// What a session tells whoever supervises it.
pub enum Bulletin<'a> {
    Journalled(&'a Record),
    /// Told once the judgement is on disk, so that no message is announced twice.
    Important {
        note: &'a Note,
        folder: &'a str,
    },
    Woken(&'a Woken),
    Warning(&'a Shortcoming),
    Trouble(&'a Trouble),
    Progress(&'a Progress),
}

/// Work for the account's connection. Each ends with everything on the server learned and acted on.
#[derive(Debug)]
pub enum Task {
    CatchUp,
    /// By name, with `/` between levels.
    CreateFolder(String),
    /// Adds a message of mailroost's own to INBOX.
    Append {
        message: Vec<u8>,
        arrived: Timestamp,
    },
}

pub struct Job {
    pub(super) task: Task,
    pub(super) done: oneshot::Sender<Result<(), String>>,
}

/// Moves that were offered to the owner, under a number by which they can be confirmed.
pub type Offer = (u32, Vec<(Place, Record)>);

pub struct Handle {
    pub name: String,
    /// Without the person's preferences.
    pub configured: AccountConfig,
    config: Mutex<Arc<AccountConfig>>,
    pub mode: Mode,
    pub state_dir: PathBuf,
    pub login: Login,
    /// The server is set up to tell of deliveries.
    pub is_woken: bool,
    /// Where other machines find the dashboard.
    pub dashboard_url: Option<String>,
    /// Nothing until the mailbox has been seen.
    binding: Mutex<Option<Binding>>,
    /// Held while it is found out whose mailbox this is.
    pub(super) recognising: tokio::sync::Mutex<()>,
    condition: Mutex<Condition>,
    /// Held while the account's second connection is open, so that there is never a third.
    second_connection: Mutex<()>,
    offer: Mutex<Option<Offer>>,
    account: Mutex<Option<Account>>,
    /// Counts the times that the account was thrown out of memory.
    generation: AtomicU64,
    /// Nothing unless it is asleep with no work left.
    sleep: Mutex<Option<Sleep>>,
    /// It changes only while `account` is locked.
    in_session: AtomicBool,
    /// Sessions begun.
    sessions: AtomicU64,
    delivery: Notify,
    /// Accounts in the config when this one was started.
    neighbours: usize,
    jobs: mpsc::UnboundedSender<Job>,
    stop: watch::Sender<bool>,
    listener: Box<dyn Fn(Bulletin) + Send + Sync>,
}

impl Handle {
    /// Also returns the jobs that its sessions are to serve.
    pub fn new(
        name: &str,
        config: &Config,
        mode: Mode,
        host: Arc<Host>,
        listener: impl Fn(Bulletin) + Send + Sync + 'static,
    ) -> anyhow::Result<(Self, mpsc::UnboundedReceiver<Job>)> {
        let (jobs, inbox) = mpsc::unbounded_channel();
        let own =
            config.accounts.get(name).with_context(|| format!("there is no account `{name}`"))?;
        let belongings = Belongings::of(&config.state_dir, name);
        let mut binding = Binding::read(&belongings.store);
        if binding.take_if(|it| !it.is_for(own)).is_some() {
            Shelf::of(&config.state_dir)
                .put_away(name, "its account now logs in as another user")?;
        }
        let sleep = Sleep::read(&account::directory(&config.state_dir, name));
        let condition = sleep.clone().filter(|_| host.is_crowded()).map(Condition::asleep);
        let handle = Self {
            name: name.to_owned(),
            mode,
            state_dir: config.state_dir.clone(),
            login: Login::new(own, &config.state_dir, name, host),
            dashboard_url: config
                .dashboard
                .url
                .as_ref()
                .and_then(|_| config.dashboard.base_url().ok()),
            is_woken: config.wake.listen.is_some(),
            configured: own.clone(),
            config: Mutex::new(preferred(own, &config.state_dir, name)),
            binding: Mutex::new(binding),
            recognising: Default::default(),
            condition: Mutex::new(condition.unwrap_or_default()),
            sleep: Mutex::new(sleep),
            in_session: AtomicBool::new(false),
            sessions: AtomicU64::new(0),
            delivery: Notify::new(),
            second_connection: Mutex::default(),
            offer: Mutex::default(),
            account: Mutex::default(),
            generation: AtomicU64::new(0),
            neighbours: config.accounts.len(),
            jobs,
            stop: watch::Sender::new(false),
            listener: Box::new(listener),
        };
        Ok((handle, inbox))
    }

    /// With the person's preferences as they now are.
    pub fn config(&self) -> Arc<AccountConfig> {
        Arc::clone(&self.config.lock())
    }

    /// That of its store.
    pub fn directory(&self) -> PathBuf {
        account::directory(&self.state_dir, &self.name)
    }

    pub fn condition(&self) -> Condition {
        let mut condition = self.condition.lock().clone();
        // The session cannot report this itself, since it is waiting in the middle of a command.
        let pause =
            self.login.pace.reason().filter(|_| condition.connected || condition.problem.is_none());
        condition.troubles.extend(pause.map(Trouble::AskedToWait));
        condition
    }

    pub fn note_problem(&self, problem: String) {
        let mut condition = self.condition.lock();
        (condition.connected, condition.asleep, condition.watch) = (false, false, None);
        (condition.progress, condition.problem) = (None, Some(problem));
    }

    /// Whether it moves and marks mail unasked.
    pub fn acts(&self) -> bool {
        matches!(self.mode, Mode::Daemon | Mode::Sync) && self.config().acts()
    }

    /// They hold at once.
    pub fn prefer(&self, preferences: Preferences) -> anyhow::Result<()> {
        let mut config = self.config.lock();
        let all = preferences.or(Preferences::read(&self.state_dir, &self.name));
        let preferred = all.applied_to(&self.configured)?;
        all.write(&self.state_dir, &self.name).context("cannot store the choice in `state_dir`")?;
        *config = Arc::new(preferred);
        self.wake();
        Ok(())
    }

    pub fn binding(&self) -> Option<Binding> {
        self.binding.lock().clone()
    }

    pub(super) fn bind(&self, binding: Binding) -> store::Result<()> {
        binding.write(&self.directory())?;
        *self.binding.lock() = Some(binding);
        Ok(())
    }

    /// Lets `exchange` put other files in the place of the account's, and forgets all that came from the old ones.
    pub fn exchange_belongings<T>(
        &self,
        exchange: impl FnOnce(&Shelf) -> std::io::Result<T>,
    ) -> store::Result<T> {
        let mut slot = self.account.lock();
        self.generation.fetch_add(1, Ordering::SeqCst);
        drop_account(slot.take());
        let outcome = exchange(&Shelf::of(&self.state_dir));
        (*self.sleep.lock(), *self.offer.lock()) = (None, None);
        *self.binding.lock() = Binding::read(&self.directory());
        *self.config.lock() = preferred(&self.configured, &self.state_dir, &self.name);
        self.condition.lock().warnings.clear();
        Ok(outcome?)
    }

    /// The server says that mail has come.
    pub fn wake(&self) {
        self.delivery.notify_one();
    }

    pub async fn woken(&self) {
        self.delivery.notified().await;
    }

    pub fn sleep(&self) -> Option<Sleep> {
        self.sleep.lock().clone()
    }

    pub fn sleep_on(&self, sleep: Sleep) {
        *self.condition.lock() = Condition::asleep(sleep);
    }

    /// For when its session has ended with no work left.
    pub fn fall_asleep(&self, sleep: Sleep) -> store::Result<()> {
        self.sleep_on(sleep.clone());
        // Any other mode leaves work undone.
        if self.mode.stays_connected() {
            private_file::write_json(&Sleep::file(&self.directory()), &sleep)?;
            *self.sleep.lock() = Some(sleep);
        }
        self.unload()
    }

    fn end_sleep(&self) -> store::Result<()> {
        match self.sleep.lock().take().map(|_| std::fs::remove_file(Sleep::file(&self.directory())))
        {
            Some(Err(error)) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// A user of the site who has never been logged in, and may be one whom the server refuses.
    pub fn is_unproven_user(&self) -> bool {
        self.configured.is_listed && self.binding.lock().is_none()
    }

    /// Keeps the account in memory until the result is dropped.
    pub(super) fn begin_session(&self) -> store::Result<impl Drop> {
        struct InSession<'h>(&'h AtomicBool);
        impl Drop for InSession<'_> {
            fn drop(&mut self) {
                self.0.store(false, Ordering::SeqCst);
            }
        }
        let _account = self.account()?;
        self.end_sleep()?;

        self.sessions.fetch_add(1, Ordering::SeqCst);
        self.in_session.store(true, Ordering::SeqCst);
        Ok(InSession(&self.in_session))
    }

    /// Nothing during a session. While it stays the same, so does what the server has taught the account.
    pub fn sessions_ended(&self) -> Option<u64> {
        let begun = self.sessions.load(Ordering::SeqCst);
        (!self.in_session.load(Ordering::SeqCst)).then_some(begun)
    }

    /// Frees the account's memory and descriptors, unless a session or a request is using it.
    pub fn unload(&self) -> store::Result<()> {
        let Some(mut slot) = self.account.try_lock() else { return Ok(()) };
        let Some(mut account) = slot.take_if(|_| !self.in_session.load(Ordering::SeqCst)) else {
            return Ok(());
        };
        let saved = account.commit(time::now()).and_then(|()| account.tidy(true));
        drop_account(Some(account));
        allocator::return_free_memory();
        saved
    }

    pub(super) fn condition_mut(&self) -> MutexGuard<'_, Condition> {
        self.condition.lock()
    }

    pub(super) fn tell(&self, bulletin: Bulletin) {
        (self.listener)(bulletin);
    }

    /// Runs `work`, which opens a second connection, on a runtime of its own.
    pub fn with_second_connection<T>(
        &self,
        work: impl Future<Output = anyhow::Result<T>>,
    ) -> anyhow::Result<T> {
        let _only_one = self.second_connection.lock();
        super::runtime()?.block_on(async {
            let _leave = self.login.host.connection().await;
            work.await
        })
    }

    /// It replaces any earlier one.
    pub fn make_offer(&self, offer: Offer) {
        *self.offer.lock() = Some(offer);
    }

    pub fn take_offer(&self, number: u32) -> Option<Vec<(Place, Record)>> {
        self.offer.lock().take_if(|offer| offer.0 == number).map(|offer| offer.1)
    }

    /// Opens the store if need be.
    pub fn account(&self) -> store::Result<MappedMutexGuard<'_, Account>> {
        let mut slot = self.account.lock();
        if slot.is_none() {
            let _turn = LOADING.lock();
            let mut account = Account::open(&self.directory(), &self.config(), time::now())?;
            if let Some(on) = account.take_snooze_choice() {
                let snooze = Preferences::read(&self.state_dir, &self.name).snooze.or(Some(on));
                self.prefer(Preferences { snooze, ..Preferences::default() })
                    .map_err(std::io::Error::other)?;
            }
            if self.is_one_of_many() && self.mode.stays_connected() {
                account.tidy(true)?;
            }
            *slot = Some(account);
        }
        Ok(MutexGuard::map(slot, |slot| slot.as_mut().expect("it was opened above")))
    }

    /// Changes the account and commits. If that fails, memory is not left ahead of the disk.
    pub fn amend<T>(
        &self,
        change: impl FnOnce(&mut Account) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut account = self.account()?;
        self.end_sleep()?;
        let outcome = change(&mut account);
        let committed = account.commit(time::now());
        drop(account);
        if committed.is_err() {
            self.discard_account();
        }
        committed?;
        outcome
    }

    /// Blocks until the session has done it.
    pub fn perform(&self, task: Task) -> anyhow::Result<()> {
        let (done, outcome) = oneshot::channel();
        let _ = self.jobs.send(Job { task, done });
        let outcome = outcome.blocking_recv().context("the account was stopped first")?;
        outcome.map_err(|problem| anyhow!(problem))
    }

    pub fn request_stop(&self) {
        self.stop.send_replace(true);
    }

    pub fn is_stopping(&self) -> bool {
        *self.stop.borrow()
    }

    pub async fn stopped(&self) {
        let _ = self.stop.subscribe().wait_for(|stop| *stop).await;
    }

    /// Nothing if `work` is still not done `grace` after a stop signal.
    pub async fn until_stopped_for<T>(
        &self,
        grace: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let overdue = async {
            self.stopped().await;
            tokio::time::sleep(grace).await;
        };
        tokio::select! {
            outcome = work => Some(outcome),
            () = overdue => None,
        }
    }

    pub(super) fn generation(&self) -> u64 {
        self.generation.load(Ordering::SeqCst)
    }

    /// Drops what is in memory, written or not.
    pub fn discard_account(&self) {
        let mut slot = self.account.lock();
        self.generation.fetch_add(1, Ordering::SeqCst);
        drop_account(slot.take());
    }

    pub(super) fn may_poll(&self) -> bool {
        self.configured.poll_nearby && !self.is_woken && self.neighbours <= POLLING_ACCOUNTS
    }

    /// So many accounts run that their memory matters more than their latency.
    pub(super) fn is_one_of_many(&self) -> bool {
        self.neighbours > MANY_ACCOUNTS
    }

    /// Models that are loaded take less memory than the same ones freshly grown.
    pub(super) fn reload_account(&self) -> store::Result<()> {
        if let Some(mut account) = self.account.lock().take() {
            account.commit(time::now())?;
        }
        self.account().map(drop)
    }

    /// Writes what is unwritten, if the store is open.
    pub fn save(&self, checkpoint: bool) -> store::Result<()> {
        let Some(account) = &mut *self.account.lock() else { return Ok(()) };
        account.request_checkpoint(checkpoint, time::now());
        account.commit(time::now())
    }
}

/// sled panics if its last sync fails.
fn drop_account(account: Option<Account>) {
    let _ = catch_unwind(AssertUnwindSafe(|| drop(account)));
}

fn preferred(configured: &AccountConfig, state_dir: &Path, name: &str) -> Arc<AccountConfig> {
    let preferred = Preferences::read(state_dir, name).applied_to(configured);
    Arc::new(
        preferred
            .unwrap_or_else(|_| AccountConfig { start: Some(Start::Off), ..configured.clone() }),
    )
}
