//! One connection's work: look at what changed, learn from it, judge new mail, act, and wait.

mod act;
mod backfill;
mod errands;
mod jobs;
mod report;
mod scan;
mod sweep;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use parking_lot::MappedMutexGuard;
use tokio::sync::SemaphorePermit;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::Instant;

use super::account::{Account, Job};
use crate::account::Ledger;
use crate::imap::{self, Connection, Namespaces, Unfetchable};
use crate::learn::FolderId;
use crate::message::Identity;
use crate::observe::Place;
use crate::store;
use crate::time::{self, Timestamp};
use scan::Look;

const HOUSEKEEPING: Duration = Duration::from_secs(3600);
/// Until the first start is over, a commit means a whole checkpoint; this much work may be redone.
const FIRST_START_COMMIT: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Imap(#[from] imap::Error),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(
        "mailroost hit a fault of its own and is starting this account again; please report it"
    )]
    Bug,
}

type Result<T> = std::result::Result<T, Failure>;

/// What outlives a connection.
pub(super) struct Standing {
    pub jobs: UnboundedReceiver<Job>,
    /// Jobs that are answered when the session has caught up.
    pub waiting: Vec<Job>,
    unfetchable: Unfetchable,
    in_hand: Option<Identity>,
    /// Messages that made a learner panic.
    shunned: HashSet<Identity>,
}

impl Standing {
    pub fn new(jobs: UnboundedReceiver<Job>) -> Self {
        Self {
            jobs,
            waiting: Vec::new(),
            unfetchable: Unfetchable::default(),
            in_hand: None,
            shunned: HashSet::new(),
        }
    }

    pub fn shun_message_in_hand(&mut self) {
        self.shunned.extend(self.in_hand.take());
    }

    pub fn answer(&mut self, outcome: &std::result::Result<(), String>) {
        for job in self.waiting.drain(..) {
            let _ = job.done.send(outcome.clone());
        }
    }
}

pub(super) struct Session<'a> {
    account: &'a Account,
    connection: Connection,
    standing: &'a mut Standing,
    generation: u64,
    namespaces: Namespaces,

    /// Folders to look at.
    stale: BTreeMap<FolderId, Look>,
    next_sweep: Instant,
    next_housekeeping: Instant,
    next_copy_due: Option<Timestamp>,
    last_commit: Instant,
    last_progress: Option<Instant>,
    /// The next sweep trusts no summary that could hide a change.
    thorough: bool,
    /// Errands whose message could not be fetched.
    postponed: HashSet<Place>,
    /// Intents made from a look taken moments ago, which need no second one.
    fresh: BTreeSet<u32>,
    /// Intents that the server refused, with when to try again and why.
    held: BTreeMap<u32, (Instant, String)>,
    /// Folders that the server would not open, and why.
    closed: BTreeMap<FolderId, String>,
    /// The importance mark, if INBOX keeps it.
    mark: Option<String>,
    /// Held while the first start's mail is being learned.
    first_start_turn: Option<SemaphorePermit<'static>>,
}

impl<'a> Session<'a> {
    pub async fn run(
        account: &'a Account,
        mut connection: Connection,
        standing: &'a mut Standing,
    ) -> Result<()> {
        let namespaces = connection.namespaces().await?;
        if account.mode.stays_connected() {
            connection.listen_to_all_folders().await?;
        }
        let now = Instant::now();
        let mut session = Self {
            account,
            connection,
            standing,
            generation: account.generation(),
            namespaces,

            stale: BTreeMap::new(),
            next_sweep: now,
            next_housekeeping: now,
            next_copy_due: None,
            last_commit: now,
            last_progress: None,
            thorough: true,
            postponed: HashSet::new(),
            fresh: BTreeSet::new(),
            held: BTreeMap::new(),
            closed: BTreeMap::new(),
            mark: None,
            first_start_turn: None,
        };
        while !account.is_stopping() {
            session.take_jobs().await?;
            if !session.round().await? {
                session.wait().await?;
            }
        }
        session.connection.log_out().await;
        Ok(())
    }

    /// Does a bounded amount of work, so that new mail never waits long. Returns whether more is left.
    async fn round(&mut self) -> Result<bool> {
        self.observe().await?;
        self.report_connected()?;
        let mut busy = self.run_errands().await?;
        self.act().await?;
        busy = busy || self.backfill().await?;
        let mut ledger = self.ledger()?;
        let due = ledger.meta.primed || self.last_commit.elapsed() > FIRST_START_COMMIT;
        busy |= !self.stale.is_empty()
            || !ledger.observer.index.unexplained().is_empty()
            || self.has_errands(&ledger);
        if due {
            ledger.memory.request_checkpoint(false);
            ledger.commit(time::now())?;
            self.account.announce(std::mem::take(&mut ledger.important));
            self.last_commit = Instant::now();
        }

        if let Some(_turn) = self.first_start_turn.take_if(|_| ledger.meta.primed)
            && self.account.is_one_of_many()
        {
            drop(ledger);
            self.account.reload_ledger()?;
        }
        Ok(busy)
    }

    async fn wait(&mut self) -> Result<()> {
        self.refresh_warnings()?;
        if self.account.condition.lock().progress.take().is_some() {
            tracing::info!("caught up");
        }
        self.standing.answer(&Ok(()));
        let account = self.account;
        if !account.mode.stays_connected() {
            tokio::select! {
                Some(job) = self.standing.jobs.recv() => self.begin(job).await?,
                () = account.stopped() => {}
            }
            return Ok(());
        }
        // Leaving INBOX hides what happens in it, so coming back means looking again.
        if self.connection.selected().is_none_or(|open| open.wire != "INBOX") {
            self.stale.entry(FolderId::INBOX).or_default();
            return Ok(());
        }
        self.ledger()?.tidy(account.is_one_of_many())?;
        let copy_due = self
            .next_copy_due
            .map(|due| Instant::now() + Duration::from_secs((due - time::now()).max(0) as u64));
        let wake = self.next_sweep.min(copy_due.unwrap_or(self.next_sweep));
        let jobs = &mut self.standing.jobs;
        let waiting = &mut self.standing.waiting;
        let mut called = false;
        let interruption = async {
            tokio::select! {
                // Put away at once, so that it is not lost if the connection fails next.
                Some(job) = jobs.recv() => {
                    waiting.push(job);
                    called = true;
                }
                () = tokio::time::sleep_until(wake) => {}
                () = account.stopped() => {}
            }
        };
        self.connection.wait(account.config.poll_interval, interruption).await?;
        match self.standing.waiting.pop_if(|_| called) {
            Some(job) => self.begin(job).await,
            None => Ok(()),
        }
    }

    fn ledger(&self) -> Result<MappedMutexGuard<'a, Ledger>> {
        let ledger = self.account.ledger()?;
        if self.account.generation() != self.generation {
            return Err(store::Error::Io(std::io::Error::other("a write failed")).into());
        }
        Ok(ledger)
    }
}
