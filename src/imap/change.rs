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

/// Ascending UIDs in the selected folder, and the wire name of their destination.
pub type Consignment<'a> = (&'a [u32], &'a str);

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
    pub async fn move_all(
        &mut self,
        consignments: &[Consignment<'_>],
        copies: &mut Copies,
    ) -> Result<Vec<Result<()>>> {
        if self.moves_in_one_step() {
            return self.transfer("MOVE", consignments, copies).await;
        }
        let mut outcomes = Vec::new();
        for &consignment in consignments {
            outcomes.push(self.move_by_copy(consignment, copies).await);
        }
        Ok(outcomes)
    }

    /// Never in one pipeline: the original must stay unless the copy has had its OK.
    async fn move_by_copy(
        &mut self,
        consignment: Consignment<'_>,
        copies: &mut Copies,
    ) -> Result<()> {
        self.check_removable()?;
        self.transfer("COPY", &[consignment], copies).await?.remove(0)?;
        // Another session may have taken a message away first, but one that was not copied is never removed.
        let is_copied = |uid: &u32| !copies.complete || copies.made.contains_key(uid);
        let copied = Vec::from_iter(consignment.0.iter().copied().filter(is_copied));
        self.mark_copied(&copied).await?;
        self.expunge_copied(&copied).await
    }

    async fn transfer(
        &mut self,
        verb: &str,
        consignments: &[Consignment<'_>],
        copies: &mut Copies,
    ) -> Result<Vec<Result<()>>> {
        let (mut commands, mut owners, size) = (Vec::new(), Vec::new(), self.batch_size());
        for (at, (uids, wire)) in consignments.iter().enumerate() {
            for batch in uids.chunks(size) {
                commands.push(format!(
                    "UID {verb} {} {}",
                    names::uid_set(batch),
                    names::quote(wire)
                ));
                owners.push(at);
            }
        }
        let largest = consignments.iter().map(|(uids, _)| uids.len().min(size)).max().unwrap_or(0);
        let mut unreadable = false;
        let listener = |reply: Reply| {
            if reply.data.is_none() && memchr::memmem::find(reply.raw, b"COPYUID").is_some() {
                let made = copies_in(reply.line, largest);
                unreadable |= made.is_none();
                copies.made.extend(made.into_iter().flatten());
            }
            false
        };
        let mut outcomes = vec![Ok(()); consignments.len()];
        for (at, outcome) in owners.into_iter().zip(self.run_all(&commands, listener).await?) {
            if outcomes[at].is_ok() {
                outcomes[at] = outcome;
            }
        }
        self.reports_copies |= !copies.made.is_empty();
        copies.complete = self.reports_copies && !unreadable;
        Ok(outcomes)
    }

    /// With `expunge_copied`, the second half of a move by copy (RFC 4315 §2.1).
    pub async fn mark_copied(&mut self, uids: &[u32]) -> Result<()> {
        self.check_removable()?;
        self.set_flag(uids, "\\Deleted", true).await
    }

    pub async fn expunge_copied(&mut self, uids: &[u32]) -> Result<()> {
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
        let date = crate::time::rfc_3501(arrived);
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
