//! The first start's lessons. They are fetched folder by folder into a spool, which outlasts a lost connection or
//! a restart, and are then taught in the order of their arrival.

use tokio::sync::Semaphore;

use super::{Due, Worker};
use crate::lesson::FolderId;
use crate::session::{Progress, Result};
use crate::store::{Key, Spool};
use crate::time;

/// Teaching needs several times the memory of an account at rest, so a new site's accounts take turns.
/// No turn waits for a server.
static TEACHING: Semaphore = Semaphore::const_new(2);
const FETCHED_PER_ROUND: usize = 1000;

impl Worker<'_, '_> {
    /// `due` is in the order of the folders.
    pub(super) async fn advance_first_start(&mut self, due: Vec<Due>) -> Result<()> {
        let mut spool = self
            .spool
            .take()
            .map_or_else(|| Spool::open(&self.observer.line.handle.directory()), Ok)?;
        let missing: Vec<_> = due.iter().copied().filter(|due| !spool.has(key(due))).collect();
        if missing.is_empty() {
            return self.teach_first_lessons(due, spool).await;
        }
        self.observer.line.report_progress(Progress::Learning { left: missing.len() });
        let batch = &missing[..missing.len().min(FETCHED_PER_ROUND)];
        let mut failure = None;
        let fetch = self.fetch_messages(batch, |due, message| {
            failure = spool.put(key(due), &message).err().or(failure.take());
        });
        fetch.await?;
        failure.map_or(Ok(()), Err)?;
        self.observer
            .postpone(batch.iter().filter(|due| !spool.has(key(due))).map(|due| due.place));
        *self.spool = Some(spool);
        Ok(())
    }

    async fn teach_first_lessons(&mut self, mut due: Vec<Due>, mut spool: Spool) -> Result<()> {
        let _turn = tokio::select! {
            turn = TEACHING.acquire() => turn,
            () = self.observer.line.handle.stopped() => return Ok(()),
        };
        // The learners expect time to run forwards.
        due.sort_by_key(|due| due.arrived);
        for (taught, lesson) in due.iter().enumerate() {
            if self.observer.line.handle.is_stopping() {
                return Ok(());
            }
            self.observer.line.report_progress(Progress::Learning { left: due.len() - taught });
            self.hand_over(lesson, spool.take(key(lesson))?)?;
        }
        self.finish_first_start()?;
        self.observer.line.account()?.commit(time::now())?;
        Spool::remove(&self.observer.line.handle.directory())?;
        if self.observer.line.handle.is_one_of_many() {
            self.observer.line.handle.reload_account()?;
        }
        self.observer.look_again(FolderId::INBOX);
        Ok(())
    }

    /// For when no first lesson is due.
    pub(super) fn finish_first_start(&mut self) -> Result<()> {
        if self.observer.is_up_to_date() {
            self.observer.line.account()?.finish_first_start(time::now());
        }
        Ok(())
    }

    /// A kill can leave one behind, and so can lessons that were no longer due.
    pub fn remove_spent_spool(&self) -> Result<()> {
        if self.observer.line.account()?.is_primed() {
            Spool::remove(&self.observer.line.handle.directory())?;
        }
        Ok(())
    }
}

fn key(due: &Due) -> Key {
    (due.id.0, due.arrived as u64)
}
