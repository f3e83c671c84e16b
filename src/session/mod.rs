//! One connection's work: look at what changed, learn from it, judge new mail, act, and wait.

mod act;
mod backfill;
mod belongings;
mod brake;
mod bypass;
mod census;
mod confirm;
mod first_start;
mod flood;
mod handle;
mod host;
mod identify;
mod jobs;
mod listing;
mod login;
mod master;
mod outage;
mod preferences;
mod proxy_login;
mod recognise;
pub mod refusals;
mod rename;
mod report;
mod rival;
mod rota;
mod scan;
mod sleep;
mod snooze;
mod survey;
mod todos;
mod together;
mod trouble;
mod wait;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

pub use belongings::{Belongings, Binding, Shelf};
use brake::Brake;
use bypass::SkippedUids;
use flood::Flood;
pub use handle::{Bulletin, Condition, Handle, Job, Mode, Progress, Task};
pub use host::{Host, Visit};
pub use login::Login;
use parking_lot::MappedMutexGuard;
pub use preferences::Preferences;
use rival::Rival;
use rota::Rota;
pub use sleep::Sleep;
pub use survey::with_survey;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::Instant;
pub use trouble::Trouble;

use crate::account::{Account, Effect, Note};
use crate::config::{AccountConfig, Secret};
use crate::imap::{self, Connection, Namespaces, Unfetchable};
use crate::lesson::FolderId;
use crate::mailbox::{Look, Place};
use crate::message::Identity;
use crate::policy::Shortcoming;
use crate::store::{self, Spool};
use crate::time::{self, Timestamp};

const HOUSEKEEPING: Duration = Duration::from_secs(3600);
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
    handle: &'a Handle,
    connection: Connection,
    standing: &'a mut Standing,
    generation: u64,
    /// As of this round.
    config: Arc<AccountConfig>,
    namespaces: Namespaces,

    /// Folders to look at.
    stale: BTreeMap<FolderId, Look>,
    /// Folders whose look waits until their many arrivals are indexed.
    floods: BTreeMap<FolderId, Flood>,
    /// The visit during which INBOX was last looked at.
    inbox_visit: u64,
    rota: Rota,
    next_listing: Instant,
    next_housekeeping: Instant,
    /// When a timer runs out, by the wall clock.
    next_due: Option<Timestamp>,
    round_began: Instant,
    brake: Brake,
    last_commit: Instant,
    last_progress: Option<Instant>,
    /// The next listing trusts no summary that could hide a change.
    thorough: bool,
    /// Todos whose message could not be fetched.
    postponed: HashSet<Place>,
    /// Intents made from a look taken moments ago, which need no second one.
    fresh: BTreeSet<u32>,

    /// An intent can be sent again at once.
    has_retries: bool,
    skipped_uids: SkippedUids,
    /// Folders that the server would not open, and why.
    closed: BTreeMap<FolderId, Shortcoming>,
    /// Important mail that is announced after the next commit, each with its folder.
    important: Vec<(Note, String)>,
    /// The importance mark, if INBOX keeps it.
    mark: Option<String>,
    /// The first start's lessons, while they are being fetched.
    spool: Option<Spool>,
    /// Of the latest listing.
    fingerprint: u64,
    /// The index's revision when the session was last idle, or began. Nothing during the first start.
    revision: Option<u64>,
    /// How far the count of senders has got.
    counted: Option<Place>,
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
        let namespaces = connection.namespaces().await?;
        if handle.mode.stays_connected() {
            connection.listen_to_all_folders().await?;
        }
        let now = Instant::now();
        let mut session = Self {
            handle,
            important: Vec::new(),
            connection,
            standing,
            generation: handle.generation(),
            config: handle.config(),
            namespaces,

            stale: BTreeMap::new(),
            floods: BTreeMap::new(),
            inbox_visit: 0,
            rota: Rota::default(),
            next_listing: now,
            next_housekeeping: now,
            next_due: None,
            round_began: now,
            brake: Brake::default(),
            last_commit: now,
            last_progress: None,
            thorough: true,
            postponed: HashSet::new(),
            fresh: BTreeSet::new(),

            has_retries: false,
            skipped_uids: SkippedUids::default(),
            closed: BTreeMap::new(),
            mark: None,
            spool: None,
            fingerprint: 0,
            revision: None,
            counted: None,
        };
        session.account()?.retry_all();
        if session.account()?.server().is_unordered {
            handle.login.pace.note_unordered();
        }
        session.note_activity()?;
        let mut sleep = None;
        session.remove_spent_spool()?;
        while !handle.is_stopping() && sleep.is_none() {
            session.slow_echoes().await?;
            session.take_jobs().await?;
            match session.round().await? {
                true => visit.note_more_work(),
                false => sleep = session.wait(visit).await?,
            }
        }
        session.connection.log_out().await;
        Ok(sleep)
    }

    /// Does a bounded amount of work, so that new mail never waits long. Returns whether more is left.
    async fn round(&mut self) -> Result<bool> {
        self.round_began = Instant::now();
        self.standing.rival.expire(time::now());
        let earlier = std::mem::replace(&mut self.config, self.handle.config());
        if !Arc::ptr_eq(&earlier, &self.config) {
            (self.thorough, self.next_listing) = (true, Instant::now());
        }
        self.observe().await?;
        self.report_connected()?;
        self.review().await?;
        let mut busy = self.take_census().await? | self.run_todos().await?;
        self.act().await?;
        self.settle_moves()?;
        self.review().await?;
        busy |= !self.fresh.is_empty() || std::mem::take(&mut self.has_retries);

        busy = busy || self.drain_flood().await? || self.backfill().await?;
        self.refresh_troubles()?;
        let mut account = self.account()?;
        let due = account.is_primed() || self.last_commit.elapsed() > FIRST_START_COMMIT;
        busy |= !self.stale.is_empty()
            || !account.mailbox().index().unexplained().is_empty()
            || self.has_todos(&account)
            || (self.floods.is_empty()
                && self.handle.mode != Mode::DryRun
                && account.schedule().next_time().is_some_and(|at| at <= time::now()));
        if due {
            account.request_checkpoint(false, time::now());
            account.commit(time::now())?;
            for (note, folder) in self.important.drain(..) {
                self.handle.tell(Bulletin::Important { note: &note, folder: &folder });
            }
            self.last_commit = Instant::now();
        }
        Ok(busy)
    }

    async fn slow_echoes(&mut self) -> Result<()> {
        if self.connection.news.any() && !self.standing.has_jobs() {
            let pause = self.brake.pause(self.account()?.mailbox().index().revision());
            if !pause.is_zero() {
                let _ = tokio::time::timeout(pause, self.handle.stopped()).await;
            }
        }
        Ok(())
    }

    fn settle_moves(&mut self) -> Result<()> {
        if self.is_amid_flood() {
            return Ok(());
        }
        let hurry = !self.standing.waiting.is_empty();
        let (effects, due) = self.account()?.settle_moves(time::now(), hurry)?;
        self.next_due = due;
        self.take_effects(effects);
        Ok(())
    }

    fn take_effects(&mut self, effects: impl IntoIterator<Item = Effect>) {
        for effect in effects {
            match effect {
                Effect::Intended(id) => drop(self.fresh.insert(id)),
                Effect::Journalled(record) => self.handle.tell(Bulletin::Journalled(&record)),
                Effect::Woken(woken) => self.handle.tell(Bulletin::Woken(&woken)),
                Effect::Important { note, folder } => self.important.push((note, folder)),
            }
        }
    }

    fn account(&self) -> Result<MappedMutexGuard<'a, Account>> {
        let account = self.handle.account()?;
        if self.handle.generation() != self.generation {
            return Err(store::Error::Io(std::io::Error::other(
                "a write failed, or it has been replaced",
            ))
            .into());
        }
        Ok(account)
    }
}
