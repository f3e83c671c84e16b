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
        self.standing.unfetchable.forget_released();
        self.refresh_warnings()?;
        self.report_idle();
        self.note_activity()?;
        let handle = self.handle;
        // Leaving INBOX hides what happens in it, so coming back means looking again.
        let is_away = self.connection.selected().is_none_or(|open| open.visit != self.inbox_visit);
        let watch = self.connection.watch(self.config.poll_interval, handle.may_poll());
        handle.condition_mut().watch = handle.mode.stays_connected().then_some(watch);
        self.standing.answer(&Ok(()));
        if !visit.claim_seat(self.standing.last_active) {
            return Ok(Some(self.sleep()));
        }
        if !handle.mode.stays_connected() {
            tokio::select! {
                Some(job) = self.standing.jobs.recv() => self.begin(job).await?,
                () = visit.unseated() => {}
                () = handle.stopped() => {}
            }
        } else if is_away {
            self.stale.entry(FolderId::INBOX).or_default();
        } else {
            self.account()?.tidy(handle.is_one_of_many())?;
            self.listen(visit).await?;
        }
        Ok(None)
    }

    async fn listen(&mut self, visit: &Visit<'_>) -> Result<()> {
        let wake = self.next_timer().map_or(self.next_listing, |at| at.min(self.next_listing));
        let (handle, jobs, waiting) =
            (self.handle, &mut self.standing.jobs, &mut self.standing.waiting);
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
            .connection
            .wait(handle.config().poll_interval, handle.may_poll(), interruption)
            .await?
        {
            Some(Call::Job) => match self.standing.waiting.pop() {
                Some(job) => self.begin(job).await,
                None => Ok(()),
            },
            // Dovecot holds back what it tells an IDLE, but answers a question at once.
            Some(Call::Delivery) if !self.connection.news.any() => {
                Ok(self.connection.poll().await?)
            }
            _ => Ok(()),
        }
    }

    fn next_timer(&self) -> Option<Instant> {
        let scheduled = self.account().ok().and_then(|it| it.schedule().next_time());
        let next_due =
            [self.next_due, scheduled, self.standing.rival.until()].into_iter().flatten().min();
        let seconds_left = next_due.map(|due| (due - time::now()).max(0) as u64);
        let due = seconds_left.map(|left| Instant::now() + Duration::from_secs(left));
        due.into_iter().chain(self.standing.unfetchable.next_retry()).min()
    }

    pub(super) fn note_activity(&mut self) -> Result<()> {
        let account = self.account()?;
        let revision = account.is_primed().then(|| account.mailbox().index().revision());
        let earlier = std::mem::replace(&mut self.revision, revision);
        // An account that is switched off has no need of a seat.
        if earlier.is_some() && earlier != revision && self.config.acts() {
            self.standing.last_active = time::now();
        }
        Ok(())
    }

    fn sleep(&self) -> Sleep {
        let left =
            self.next_timer().map(|at| at.duration_since(Instant::now()).as_secs() as i64 + 1);
        // Accounts that began together must not all come due together.
        let longest = fastrand::i64(LONGEST_SLEEP / 2..LONGEST_SLEEP);
        let condition = self.handle.condition_mut();
        Sleep {
            fingerprint: self.fingerprint,
            due: time::now() + left.map_or(longest, |left| left.min(longest)),
            last_active: self.standing.last_active,
            warnings: condition.warnings.clone(),
            troubles: condition.troubles.clone(),
        }
    }
}
