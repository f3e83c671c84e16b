//! Long read-only jobs, on the account's second connection so that filing goes on meanwhile.

use anyhow::{Result, ensure};

use super::{Handle, Progress};
use crate::imap::{Connection, Sighting, Unfetchable};
use crate::message::Message;

/// Messages between reports of progress.
const BATCH: usize = 500;

pub struct Survey<'a> {
    handle: &'a Handle,
    pub connection: Connection,
    pub unfetchable: Unfetchable,
}

pub fn with_survey<T>(
    handle: &Handle,
    job: impl AsyncFnOnce(&mut Survey) -> Result<T>,
) -> Result<T> {
    let outcome = handle.with_second_connection(async {
        let mut survey = Survey {
            handle,
            connection: handle.login.connect().await?,
            unfetchable: Unfetchable::default(),
        };
        let outcome = job(&mut survey).await;
        survey.connection.log_out().await;
        outcome
    });
    handle.condition_mut().progress = None;
    outcome
}

impl Survey<'_> {
    /// Parses these messages of the open folder, which must be in UID order.
    pub async fn read(
        &mut self,
        name: &str,
        wanted: &[Sighting],
        mut take: impl FnMut(&Sighting, Message),
    ) -> Result<()> {
        for (number, batch) in wanted.chunks(BATCH).enumerate() {
            ensure!(!self.handle.is_stopping(), "the account was stopped first");
            let progress = Progress::Reading {
                folder: name.to_owned(),
                done: number * BATCH,
                total: wanted.len(),
            };
            self.handle.condition_mut().progress = Some(progress);
            let uids: Vec<u32> = batch.iter().map(|sighting| sighting.uid).collect();
            let read = self.connection.read_texts(&uids, &mut self.unfetchable, |content| {
                if let Ok(at) = uids.binary_search(&content.uid) {
                    take(&batch[at], Message::parse(content.raw, batch[at].id, batch[at].arrived));
                }
            });
            read.await?;
        }
        Ok(())
    }
}
