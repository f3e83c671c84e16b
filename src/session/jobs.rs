//! Work that commands ask of the connection.

use tokio::time::Instant;

use super::{Job, Mode, Result, Session, Task};
use crate::imap;

impl Session<'_> {
    pub(super) async fn take_jobs(&mut self) -> Result<()> {
        while let Ok(job) = self.standing.jobs.try_recv() {
            self.begin(job).await?;
        }
        // Those that came while there was no connection.
        for job in self
            .standing
            .waiting
            .extract_if(.., |job| !matches!(job.task, Task::CatchUp))
            .collect::<Vec<_>>()
        {
            self.begin(job).await?;
        }
        Ok(())
    }

    /// By name, with `/` between levels. Also returns why the server would not.
    pub(super) async fn create_folder(
        &mut self,
        name: &str,
    ) -> Result<std::result::Result<(), String>> {
        let delimiter = self
            .account()?
            .folders()
            .iter()
            .find_map(|(_, folder)| folder.delimiter)
            .unwrap_or('/');
        let wire = self.namespaces.wire_name(&name.replace('/', &delimiter.to_string()));
        Ok(if delimiter != '/' && name.contains(delimiter) {
            Err(format!("on this server a folder's name cannot have {delimiter:?} in it"))
        } else {
            let refusal = verdict(self.connection.create(&wire).await)?;
            refusal.map_err(|why| {
                format!("the server would not create the folder {name:?}; try another name ({why})")
            })
        })
    }

    pub(super) async fn begin(&mut self, mut job: Job) -> Result<()> {
        let outcome = match std::mem::replace(&mut job.task, Task::CatchUp) {
            Task::CatchUp => Ok(()),
            _ if self.handle.mode == Mode::DryRun => {
                Err("a dry run changes nothing on the server".to_owned())
            }
            Task::CreateFolder(name) => self.create_folder(&name).await?,
            Task::Append { message, arrived } => {
                verdict(self.connection.append("INBOX", &message, arrived).await)?
            }
        };
        if outcome.is_err() {
            let _ = job.done.send(outcome);
            return Ok(());
        }
        self.standing.waiting.push(job);
        (self.thorough, self.next_listing) = (true, Instant::now());
        self.postponed.clear();
        self.account()?.retry_all();
        self.retry_unfetchable(true)
    }
}

/// A "later" too is the answer to the command, which is told why.
fn verdict(outcome: imap::Result<()>) -> imap::Result<std::result::Result<(), String>> {
    match outcome {
        Err(later @ imap::Error::Later { .. }) => Ok(Err(later.to_string())),
        outcome => imap::Error::refusal(outcome),
    }
}
