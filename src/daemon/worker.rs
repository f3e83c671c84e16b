//! Keeps one account going: connects, sleeps between turns, backs off, and recovers from what it can.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::running::Running;
use super::threads::surviving;
use crate::session::refusals::Prompt;
use crate::session::{Failure, Handle, Job, Session, Standing};
use crate::text::printable;
use crate::{imap, store, time};

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(120);
/// How often a refused password is checked for a change, which is tried at once.
const PASSWORD_CHECK: Duration = Duration::from_secs(15);
/// Users who have logged in before try the master password first, since a refusal makes everyone wait.
const HEAD_START: Duration = Duration::from_secs(1);
/// Keeps the first few of the others in their order.
const FIRST_IN_LINE: Duration = Duration::from_millis(100);
/// A session that lasted this long resets the back-off.
const STEADY: Duration = Duration::from_secs(30);
/// After a stop signal, the time given to the command in hand.
const STOP_GRACE: Duration = Duration::from_secs(5);

struct Worker<'a> {
    handle: &'a Handle,
    standing: Standing,
    failures: u32,
    all_failures: &'a AtomicU64,
    has_slept: bool,
}

/// What an attempt is made for.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Due,
    /// A command, or a delivery.
    Called,
}

/// `rank` is its place among the accounts that start together.
pub(super) async fn run(running: &Running, jobs: UnboundedReceiver<Job>, rank: usize) {
    let (handle, all_failures) = (&running.handle, &running.failures);
    let standing = Standing::new(jobs, handle.sleep().map_or(0, |sleep| sleep.last_active));
    let mut worker = Worker { handle, all_failures, standing, failures: 0, has_slept: false };
    let mut due = Instant::now();
    if handle.is_unproven_user() {
        due += HEAD_START + FIRST_IN_LINE * rank.min(5) as u32;
    }
    loop {
        let occasion = worker.rest(due).await;
        if handle.is_stopping() {
            break;
        }
        let started = Instant::now();
        // Boxed, so that a sleeping account does not hold a session's memory.
        let outcome = surviving(Box::pin(worker.attempt(occasion))).await;
        let was_steady = started.elapsed() > STEADY && handle.condition().connected;
        if was_steady || matches!(outcome, Some(Ok(()))) {
            worker.failures = 0;
        }
        due = match outcome.unwrap_or(Err(Failure::Bug)) {
            Ok(()) => Instant::now() + worker.until_next_turn(),
            Err(failure) => {
                // Asking in vain must not put off the next try.
                let is_extra = worker.failures > 0 && Instant::now() < due;
                let pause = worker.recover(failure, is_extra);
                if is_extra { due } else { Instant::now() + pause }
            }
        };
    }
    if let Err(error) = handle.save(handle.mode.stays_connected()) {
        tracing::error!("{error}");
    }
}

impl Worker<'_> {
    /// Until it is due, it is called, or it is time to stop.
    async fn rest(&mut self, due: Instant) -> Occasion {
        let handle = self.handle;
        tokio::select! {
            biased;
            () = self.called() => Occasion::Called,
            () = sleep_until(due), if handle.mode.stays_connected() => Occasion::Due,
            () = handle.stopped() => Occasion::Due,
        }
    }

    async fn called(&mut self) {
        if !self.standing.has_jobs() {
            tokio::select! {
                () = self.standing.await_job() => {}
                () = self.handle.woken() => {}
            }
        }
    }

    async fn attempt(&mut self, mut occasion: Occasion) -> Result<(), Failure> {
        let (handle, host) = (self.handle, &self.handle.login.host);
        if !host.is_crowded() {
            // A store that cannot be used is reported before any login is spent on it.
            drop(handle.account()?);
        }
        let connect = async {
            let urgent = async {
                if occasion == Occasion::Due {
                    self.called().await;
                    occasion = Occasion::Called;
                }
            };
            let visit = host.visit(&handle.name, urgent).await;
            let prompt = if self.standing.has_jobs() { Prompt::Asked } else { Prompt::Unasked };
            handle.login.connect_for(prompt).await.map(|connection| (visit, connection))
        };
        let (mut visit, mut connection) = tokio::select! {
            connected = connect => connected?,
            () = handle.stopped() => return Ok(()),
        };
        host.is_news(None);
        let work = async {
            if let Some(sleep) = handle.sleep().filter(|_| occasion == Occasion::Due)
                && !visit.claim_seat(sleep.last_active)
                && sleep.goes_on(handle, &mut connection).await?
            {
                connection.log_out().await;
                handle.sleep_on(sleep);
                return Ok(handle.unload()?);
            }
            let sleep = Session::run(handle, connection, &mut self.standing, &mut visit).await?;
            Ok(sleep.map_or(Ok(()), |sleep| handle.fall_asleep(sleep))?)
        };
        handle.until_stopped_for(STOP_GRACE, work).await.unwrap_or(Ok(()))
    }

    fn until_next_turn(&mut self) -> Duration {
        let mut interval = self.interval();
        // Accounts that began together spread out.
        if !std::mem::replace(&mut self.has_slept, true) {
            interval = interval.mul_f64(fastrand::f64());
        }
        let due = self.handle.sleep().map(|sleep| (sleep.due - time::now()).max(1) as u64);
        due.map_or(interval, |due| interval.min(Duration::from_secs(due)))
    }

    fn interval(&self) -> Duration {
        let handle = self.handle;
        handle.login.host.interval(handle.config().sweep_interval, self.standing.last_active)
    }

    /// Says what went wrong, once, and returns how long to wait.
    fn recover(&mut self, failure: Failure, is_extra: bool) -> Duration {
        let handle = self.handle;
        let mut problem = printable(&failure.to_string());
        match &failure {
            Failure::Imap(_) => {
                if handle.save(false).is_err() {
                    handle.discard_account();
                }
            }
            Failure::Store(store::Error::Damaged(_)) => {
                handle.discard_account();
                problem += &match store::set_aside(&handle.directory(), "damaged", time::now()) {
                    Ok(aside) => format!(": it was set aside as {}", aside.display()),
                    Err(error) => format!("; it could not be set aside ({error})"),
                };
            }
            Failure::Store(_) => handle.discard_account(),
            Failure::Bug => {
                self.standing.shun_message_in_hand();
                handle.discard_account();
            }
        }
        let host = &handle.login.host;
        if host.is_crowded() && handle.unload().is_err() {
            handle.discard_account();
        }
        let condition = handle.condition();
        let is_own =
            !handle.config().is_listed || matches!(failure, Failure::Imap(imap::Error::Login(_)));
        let is_news = condition.problem.as_ref() != Some(&problem)
            && (is_own || host.is_news(Some(&problem)));
        // A command reports the problem itself.
        if is_news && handle.mode.stays_connected() {
            tracing::error!("{problem}");
        }
        // A connection may have died unnoticed while idle, so a command gets one fresh attempt.
        let died_idle = condition.connected && self.failures == 0 && handle.mode.stays_connected();
        let is_mended = matches!(failure, Failure::Imap(imap::Error::OutOfOrder));
        if !(self.standing.excuse_failure() || died_idle || is_mended) {
            self.standing.answer(&Err(problem.clone()));
        }
        handle.note_problem(problem);
        self.failures += u32::from(!is_extra);
        self.all_failures.fetch_add(1, Ordering::Relaxed);
        match failure {
            Failure::Imap(imap::Error::Login(_) | imap::Error::MasterLogin(_)) => PASSWORD_CHECK,
            // Jitter keeps many accounts from returning to one server at the same moment.
            _ => (FIRST_RETRY * (1 << (self.failures - 1).min(10)))
                .min(if host.is_crowded() {
                    LONGEST_RETRY.max(self.interval())
                } else {
                    LONGEST_RETRY
                })
                .mul_f64(0.75 + fastrand::f64() / 4.0),
        }
    }
}
