//! One connection's work: look at what changed, learn from it, judge new mail, act, and wait.

mod act;

mod belongings;
mod brake;

mod census;

mod handle;
mod host;
mod identify;
mod jobs;

mod line;
mod login;
mod master;
mod observer;
mod outage;
mod preferences;
mod proxy_login;
mod recognise;
pub mod refusals;

mod report;
mod rival;

mod sleep;
mod snooze;
mod survey;
mod todos;

mod trouble;
mod wait;

use std::collections::HashSet;
use std::time::Duration;

pub use belongings::{Belongings, Binding, Shelf};
use brake::Brake;

pub use handle::{Bulletin, Condition, Handle, Job, Mode, Progress, Task};
pub use host::{Host, Visit};
pub use login::Login;

pub use preferences::Preferences;
use rival::Rival;

pub use sleep::Sleep;
pub use survey::with_survey;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::Instant;
pub use trouble::Trouble;

use crate::config::Secret;
use crate::imap::{self, Connection, Unfetchable};
use crate::message::Identity;
use crate::store::{self, Spool};
use crate::time::{self, Timestamp};
use census::Census;
use line::Line;
use observer::Observer;
use todos::Worker;

/// Until the first start is over, commits are few; this much work may be redone.
const FIRST_START_COMMIT: Duration = Duration::from_secs(20);
/// Connections that a command waits through while messages bring them down.
const EXCUSES: u32 = 6;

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

/// Whether the server takes this as the user's own password. If so, the account's store is then theirs.
pub async fn admit(handle: &Handle, password: Secret) -> Result<bool> {
    let _leave = handle.login.host.connection().await;
    let Some(mut connection) = handle.login.as_person(password).await? else { return Ok(false) };
    recognise::recognise(handle, &mut connection).await?;
    connection.log_out().await;
    Ok(true)
}

pub fn runtime() -> std::io::Result<Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

type Result<T> = std::result::Result<T, Failure>;

/// What outlives a connection.
pub struct Standing {
    jobs: UnboundedReceiver<Job>,
    /// Jobs that are answered when the session has caught up.
    waiting: Vec<Job>,
    /// Lost connections that they have waited through.
    excused: u32,
    unfetchable: Unfetchable,
    rival: Rival,
    in_hand: Option<Identity>,
    /// Messages that made a learner panic.
    shunned: HashSet<Identity>,
    /// When something last changed in the mailbox, after its first start.
    pub last_active: Timestamp,
}

impl Standing {
    pub fn new(jobs: UnboundedReceiver<Job>, last_active: Timestamp) -> Self {
        Self {
            last_active,
            jobs,
            waiting: Vec::new(),
            excused: 0,
            unfetchable: Unfetchable::default(),
            rival: Rival::default(),
            in_hand: None,
            shunned: HashSet::new(),
        }
    }

    pub fn has_jobs(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Dropping the future loses nothing.
    pub async fn await_job(&mut self) {
        let job = self.jobs.recv().await;
        self.waiting.extend(job);
    }

    pub fn shun_message_in_hand(&mut self) {
        self.shunned.extend(self.in_hand.take());
    }

    /// Whether the latest failure was one message's doing, so that another connection will get further.
    pub fn excuse_failure(&mut self) -> bool {
        let excused = self.unfetchable.take_blame() && self.excused < EXCUSES;
        self.excused += u32::from(excused);
        excused
    }

    pub fn answer(&mut self, outcome: &std::result::Result<(), String>) {
        self.excused = 0;
        for job in self.waiting.drain(..) {
            let _ = job.done.send(outcome.clone());
        }
    }
}

pub struct Session<'a> {
    observer: Observer<'a>,
    census: Census,
    spool: Option<Spool>,
    brake: Brake,
    last_commit: Instant,
    /// The index's revision when the session was last idle, or began. Nothing during the first start.
    revision: Option<u64>,
}

impl<'a> Session<'a> {
    /// Until it is told to stop, or has no work left and no seat. Then it returns what to sleep on.
    pub async fn run(
        handle: &'a Handle,
        mut connection: Connection,
        standing: &'a mut Standing,
        visit: &mut Visit<'_>,
    ) -> Result<Option<Sleep>> {
        recognise::recognise(handle, &mut connection).await?;
        let _in_session = handle.begin_session()?;
        let mut line = Line::new(handle, connection, standing).await?;
        if handle.mode.stays_connected() {
            line.connection.listen_to_all_folders().await?;
        }
        line.account()?.retry_all();
        if line.account()?.server().is_unordered {
            handle.login.pace.note_unordered();
        }
        let mut session = Self {
            observer: Observer::new(line),
            census: Census::default(),
            spool: None,
            brake: Brake::default(),
            last_commit: Instant::now(),
            revision: None,
        };
        session.note_activity()?;
        let mut sleep = None;
        session.worker().remove_spent_spool()?;
        while !handle.is_stopping() && sleep.is_none() {
            session.slow_echoes().await?;
            session.take_jobs().await?;
            match session.round().await? {
                true => visit.note_more_work(),
                false => sleep = session.wait(visit).await?,
            }
        }
        session.observer.line.connection.log_out().await;
        Ok(sleep)
    }

    /// Does a bounded amount of work, so that new mail never waits long. Returns whether more is left.
    async fn round(&mut self) -> Result<bool> {
        if self.observer.line.begin_round() {
            self.observer.list_thoroughly();
        }
        self.observer.observe().await?;
        self.report_connected()?;
        self.review().await?;
        let mut busy =
            self.census.advance(&mut self.observer.line).await? | self.worker().run_todos().await?;
        busy |= act::act(&mut self.observer).await?;
        self.observer.settle_moves()?;
        self.review().await?;
        busy |= !self.observer.line.fresh.is_empty();
        busy = busy || self.observer.drain_flood().await? || self.observer.backfill().await?;
        self.refresh_troubles()?;
        busy |= !self.observer.is_up_to_date() || self.worker().has_todos()?;

        let mut account = self.observer.line.account()?;
        busy |= !account.mailbox().index().unexplained().is_empty()
            || (!self.observer.has_floods()
                && self.observer.line.handle.mode != Mode::DryRun
                && account.schedule().next_time().is_some_and(|at| at <= time::now()));
        if account.is_primed() || self.last_commit.elapsed() > FIRST_START_COMMIT {
            account.request_checkpoint(false, time::now());
            account.commit(time::now())?;
            self.observer.line.announce_important();
            self.last_commit = Instant::now();
        }
        Ok(busy)
    }

    fn worker(&mut self) -> Worker<'_, 'a> {
        Worker { observer: &mut self.observer, spool: &mut self.spool }
    }

    async fn slow_echoes(&mut self) -> Result<()> {
        if self.observer.line.connection.news.any() && !self.observer.line.standing.has_jobs() {
            let pause =
                self.brake.pause(self.observer.line.account()?.mailbox().index().revision());
            if !pause.is_zero() {
                let _ = tokio::time::timeout(pause, self.observer.line.handle.stopped()).await;
            }
        }
        Ok(())
    }
}
