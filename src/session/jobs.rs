//! Work that commands ask of the connection.

use super::line::verdict;
use super::{Job, Mode, Result, Session, Task};

impl Session<'_> {
    pub(super) async fn take_jobs(&mut self) -> Result<()> {
        while let Ok(job) = self.observer.line.standing.jobs.try_recv() {
            self.begin(job).await?;
        }
        // Those that came while there was no connection.
        for job in self
            .observer
            .line
            .standing
            .waiting
            .extract_if(.., |job| !matches!(job.task, Task::CatchUp))
            .collect::<Vec<_>>()
        {
            self.begin(job).await?;
        }
        Ok(())
    }

    pub(super) async fn begin(&mut self, mut job: Job) -> Result<()> {
        let outcome = match std::mem::replace(&mut job.task, Task::CatchUp) {
            Task::CatchUp => Ok(()),
            _ if self.observer.line.handle.mode == Mode::DryRun => {
                Err("a dry run changes nothing on the server".to_owned())
            }
            Task::CreateFolder(name) => self.observer.line.create_folder(&name).await?,
            Task::Append { message, arrived } => {
                verdict(self.observer.line.connection.append("INBOX", &message, arrived).await)?
            }
        };
        if outcome.is_err() {
            let _ = job.done.send(outcome);
            return Ok(());
        }
        self.observer.line.standing.waiting.push(job);
        self.observer.line.account()?.retry_all();
        self.observer.try_everything_again()
    }
}
