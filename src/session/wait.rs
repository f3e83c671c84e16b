//! What a session does when it has no work: wait for some, or give up its connection.

use std::time::Duration;

use tokio::time::Instant;

use super::sleep::LONGEST_SLEEP;
use super::{Result, Session, Sleep, Visit};
use crate::lesson::FolderId;
use crate::time;

enum Call {
    Job,
    Delivery,
    Other,
}

impl Session<'_> {
    /// Returns what to sleep on if the account has no seat.
    pub(super) async fn wait(&mut self, visit: &mut Visit<'_>) -> Result<Option<Sleep>> {
        self.observer.line.standing.unfetchable.forget_released();
        self.refresh_warnings()?;
        self.report_idle();
        self.note_activity()?;
        let handle = self.observer.line.handle;

        let watch = self
            .observer
            .line
            .connection
            .watch(self.observer.line.config.poll_interval, handle.may_poll());
        handle.condition_mut().watch = handle.mode.stays_connected().then_some(watch);
        self.observer.line.standing.answer(&Ok(()));
        if !visit.claim_seat(self.observer.line.standing.last_active) {
            return Ok(Some(self.sleep()));
        }
        if !handle.mode.stays_connected() {
            tokio::select! {
                Some(job) = self.observer.line.standing.jobs.recv() => self.begin(job).await?,
                () = visit.unseated() => {}
                () = handle.stopped() => {}
            }
        } else if self.observer.has_left_inbox() {
            self.observer.look_again(FolderId::INBOX);
        } else {
            self.observer.line.account()?.tidy(handle.is_one_of_many())?;
            self.listen(visit).await?;
        }
        Ok(None)
    }

    async fn listen(&mut self, visit: &Visit<'_>) -> Result<()> {
        let listing = self.observer.next_listing();
        let wake = self.next_timer().map_or(listing, |at| at.min(listing));
        let (handle, jobs, waiting) = (
            self.observer.line.handle,
            &mut self.observer.line.standing.jobs,
            &mut self.observer.line.standing.waiting,
        );
        let interruption = async {
            tokio::select! {
                // Put away at once, so that it is not lost if the connection fails next.
                Some(job) = jobs.recv() => {
                    waiting.push(job);
                    Call::Job
                }
                () = handle.woken() => Call::Delivery,
                () = tokio::time::sleep_until(wake) => Call::Other,
                () = visit.unseated() => Call::Other,
                () = handle.stopped() => Call::Other,
            }
        };
        match self
            .observer
            .line
            .connection
            .wait(handle.config().poll_interval, handle.may_poll(), interruption)
            .await?
        {
            Some(Call::Job) => match self.observer.line.standing.waiting.pop() {
                Some(job) => self.begin(job).await,
                None => Ok(()),
            },
            // Dovecot holds back what it tells an IDLE, but answers a question at once.
            Some(Call::Delivery) if !self.observer.line.connection.news.any() => {
                Ok(self.observer.line.connection.poll().await?)
            }
            _ => Ok(()),
        }
    }

    fn next_timer(&self) -> Option<Instant> {
        let scheduled = self.observer.line.account().ok().and_then(|it| it.schedule().next_time());
        let next_due =
            [self.observer.next_settling(), scheduled, self.observer.line.standing.rival.until()]
                .into_iter()
                .flatten()
                .min();
        let seconds_left = next_due.map(|due| (due - time::now()).max(0) as u64);
        let due = seconds_left.map(|left| Instant::now() + Duration::from_secs(left));
        due.into_iter().chain(self.observer.line.standing.unfetchable.next_retry()).min()
    }

    pub(super) fn note_activity(&mut self) -> Result<()> {
        let account = self.observer.line.account()?;
        let revision = account.is_primed().then(|| account.mailbox().index().revision());
        let earlier = std::mem::replace(&mut self.revision, revision);
        // An account that is switched off has no need of a seat.
        if earlier.is_some() && earlier != revision && self.observer.line.config.acts() {
            self.observer.line.standing.last_active = time::now();
        }
        Ok(())
    }

    fn sleep(&self) -> Sleep {
        let left =
            self.next_timer().map(|at| at.duration_since(Instant::now()).as_secs() as i64 + 1);
        // Accounts that began together must not all come due together.
        let longest = fastrand::i64(LONGEST_SLEEP / 2..LONGEST_SLEEP);
        let condition = self.observer.line.handle.condition_mut();
        Sleep {
            fingerprint: self.observer.fingerprint(),
            due: time::now() + left.map_or(longest, |left| left.min(longest)),
            last_active: self.observer.line.standing.last_active,
            warnings: condition.warnings.clone(),
            troubles: condition.troubles.clone(),
        }
    }
}
