//! The few commands that change anything. None can touch a message other than those it names.

use std::collections::BTreeMap;

use super::connection::Reply;
use super::grammar::{Line, read_uid_set};
use super::{Connection, Error, Result, names};
use crate::time::Timestamp;

/// What the server said that a move did (RFC 4315 §3).
#[derive(Debug, Default)]
pub struct Copies {
    /// The new UID of each message that it moved.
    pub made: BTreeMap<u32, u32>,
    /// It moved no others.
    pub complete: bool,
}

impl Connection {
    /// Without either extension, a move would need a plain EXPUNGE, which purges other mail too.
    pub fn can_move(&self) -> bool {
        self.has("MOVE") || self.has("UIDPLUS")
    }

    /// Such a move is never left half done (RFC 6851 §3.3).
    pub fn moves_in_one_step(&self) -> bool {
        self.has("MOVE")
    }

    /// Moves messages out of the selected folder. OK is no proof: a missing UID is not an error.
    /// A refused MOVE is never retried as a copy.
    pub async fn move_to(&mut self, uids: &[u32], wire: &str, copies: &mut Copies) -> Result<()> {
        if self.moves_in_one_step() {
            return self.transfer("MOVE", uids, wire, copies).await;
        }
        self.check_removable()?;
        self.transfer("COPY", uids, wire, copies).await?;
        self.remove_copied(uids).await
    }

    async fn transfer(
        &mut self,
        verb: &str,
        uids: &[u32],
        wire: &str,
        copies: &mut Copies,
    ) -> Result<()> {
        let (mut outcome, mut unreadable) = (Ok(()), false);
        for batch in uids.chunks(self.batch_size()) {
            let listener = |reply: Reply| {
                if reply.data.is_none() && memchr::memmem::find(reply.raw, b"COPYUID").is_some() {
                    let made = copies_in(reply.line, batch.len());
                    unreadable |= made.is_none();
                    copies.made.extend(made.into_iter().flatten());
                }
                false
            };
            let command = format!("UID {verb} {} {}", names::uid_set(batch), names::quote(wire));
            outcome = self.run(&command, &[], listener).await;
            if outcome.is_err() {
                break;
            }
        }
        self.reports_copies |= !copies.made.is_empty();
        copies.complete = self.reports_copies && !unreadable;
        outcome
    }

    /// The second half of a move by copy (RFC 4315 §2.1).
    pub async fn remove_copied(&mut self, uids: &[u32]) -> Result<()> {
        self.check_removable()?;
        self.set_flag(uids, "\\Deleted", true).await?;
        self.for_uids("EXPUNGE", uids, "").await
    }

    pub async fn set_flag(&mut self, uids: &[u32], flag: &str, on: bool) -> Result<()> {
        self.for_uids(
            "STORE",
            uids,
            &format!("{}FLAGS.SILENT ({flag})", if on { '+' } else { '-' }),
        )
        .await
    }

    pub async fn create(&mut self, wire: &str) -> Result<()> {
        self.command(&format!("CREATE {}", names::quote(wire))).await?;
        self.subscribe(wire).await
    }

    /// Many clients show only subscribed folders, but a folder serves without it.
    pub async fn subscribe(&mut self, wire: &str) -> Result<()> {
        Error::setback(self.command(&format!("SUBSCRIBE {}", names::quote(wire))).await).map(drop)
    }

    pub async fn append(&mut self, wire: &str, message: &[u8], arrived: Timestamp) -> Result<()> {
        let date = chrono::DateTime::from_timestamp(arrived, 0).unwrap_or_default();
        let date = date.format("%d-%b-%Y %H:%M:%S %z");
        self.run(
            &format!("APPEND {} \"{date}\" {{{}}}", names::quote(wire), message.len()),
            &[message],
            |_| false,
        )
        .await
    }

    fn check_removable(&self) -> Result<()> {
        if self.has("UIDPLUS") && self.selected().is_some_and(|folder| folder.keeps("\\Deleted")) {
            return Ok(());
        }
        Err(Error::Refused {
            command: "the move".into(),
            reply: "the original could not be removed".into(),
        })
    }

    async fn for_uids(&mut self, verb: &str, uids: &[u32], arguments: &str) -> Result<()> {
        for batch in uids.chunks(self.batch_size()) {
            self.command(format!("UID {verb} {} {arguments}", names::uid_set(batch)).trim_end())
                .await?;
        }
        Ok(())
    }
}

/// Each old UID with its new one.
fn copies_in(line: &Line, at_most: usize) -> Option<Vec<(u32, u32)>> {
    let Line::Status(status) = line else { return None };
    let [_, old, new] = status.code("COPYUID")?[..] else { return None };
    let uids = |set| Some(read_uid_set(set)?.into_iter().flatten().take(at_most + 1).collect());
    let (old, new): (Vec<u32>, Vec<u32>) = (uids(old)?, uids(new)?);
    (old.len() == new.len() && old.len() <= at_most).then(|| old.into_iter().zip(new).collect())
}
