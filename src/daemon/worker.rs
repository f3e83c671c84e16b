//! Keeps one account's session alive: connects, backs off, and recovers from what it can.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::accounts::Running;
use crate::session::{Failure, Handle, Job, Session, Standing};
use crate::text::printable;
use crate::{imap, store, time};

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(120);
/// How often a refused password is checked for a change, which is tried at once.
const PASSWORD_CHECK: Duration = Duration::from_secs(15);
/// A session that lasted this long resets the back-off.
const STEADY: Duration = Duration::from_secs(30);
/// After a stop signal, the time given to the command in hand.
const STOP_GRACE: Duration = Duration::from_secs(5);

struct Worker<'a> {
    handle: &'a Handle,
    standing: Standing,
    failures: u32,
    all_failures: &'a AtomicU64,
}

pub(super) fn run(runtime: &Runtime, running: &Running, jobs: UnboundedReceiver<Job>) {
    let (handle, all_failures) = (&running.handle, &running.failures);
    let mut worker = Worker { handle, all_failures, standing: Standing::new(jobs), failures: 0 };
    let mut pause = Some(Duration::ZERO);
    loop {
        runtime.block_on(worker.rest(pause.filter(|_| handle.mode.stays_connected())));
        if handle.is_stopping() {
            break;
        }
        let started = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| runtime.block_on(worker.attempt())));
        if started.elapsed() > STEADY && handle.condition().connected {
            worker.failures = 0;
        }
        pause = outcome.unwrap_or(Err(Failure::Bug)).err().map(|failure| worker.recover(failure));
    }
    if let Err(error) = handle.save(handle.mode.stays_connected()) {
        tracing::error!("{error}");
    }
}

impl Worker<'_> {
    /// Until the pause is over, a command needs the server, or it is time to stop.
    async fn rest(&mut self, pause: Option<Duration>) {
        if self.standing.has_jobs() {
            return;
        }
        tokio::select! {
            () = sleep_until(Instant::now() + pause.unwrap_or_default()), if pause.is_some() => {}
            () = self.standing.await_job() => {}
            () = self.handle.stopped() => {}
        }
    }

    async fn attempt(&mut self) -> Result<(), Failure> {
        let handle = self.handle;
        // A store that cannot be used is reported before any login is spent on it.
        drop(handle.account()?);
        let connection = tokio::select! {
            connection = handle.login.connect() => connection?,
            () = handle.stopped() => return Ok(()),
        };
        let session = Session::run(handle, connection, &mut self.standing);
        handle.until_stopped_for(STOP_GRACE, session).await.unwrap_or(Ok(()))
    }

    /// Says what went wrong, once, and returns how long to wait.
    fn recover(&mut self, failure: Failure) -> Duration {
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
        let condition = handle.condition();
        // A command reports the problem itself.
        if condition.problem.as_ref() != Some(&problem) && handle.mode.stays_connected() {
            tracing::error!("{problem}");
        }
        // A connection may have died unnoticed while idle, so a command gets one fresh attempt.
        let died_idle = condition.connected && self.failures == 0 && handle.mode.stays_connected();
        if !(self.standing.excuse_failure() || died_idle) {
            self.standing.answer(&Err(problem.clone()));
        }
        handle.note_problem(problem);
        self.failures += 1;
        self.all_failures.fetch_add(1, Ordering::Relaxed);
        match failure {
            Failure::Imap(imap::Error::Login(_)) => PASSWORD_CHECK,
            // Jitter keeps many accounts from returning to one server at the same moment.
            _ => (FIRST_RETRY * (1 << (self.failures - 1).min(10)))
                .min(LONGEST_RETRY)
                .mul_f64(0.75 + fastrand::f64() / 4.0),
        }
    }
}
