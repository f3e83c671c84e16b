//! Reading messages of the selected folder, always with BODY.PEEK.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::connection::Reply;
use super::items::Items;
use super::{Connection, Error, Result, Unfetchable, names};
use crate::flags::Flags;
use crate::message::READ_LIMIT;

/// The opening of a message.
pub struct Content<'a> {
    pub uid: u32,
    pub flags: Option<Flags>,
    pub raw: &'a [u8],
}

/// What one FETCH command left to do.
struct Round {
    outcome: Result<()>,
    missing: Vec<u32>,
    /// Some message came without its UID.
    unnamed: bool,
}

impl Connection {
    /// Hands over the opening of each message that can be fetched.
    pub async fn read_contents(
        &mut self,
        uids: &[u32],
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(Content),
    ) -> Result<()> {
        let items = format!("FLAGS BODY.PEEK[]<0.{READ_LIMIT}>");
        let read = self.fetch_each(uids, &items, unfetchable, |uid, items| {
            let raw = items.section.filter(|raw| !raw.is_empty());
            raw.map(|raw| take(Content { uid, flags: items.flags, raw })).is_some()
        });
        let read = read.await?;
        unfetchable.forget(self.open_wire(), read.into_iter().map(|uid| uid..=uid));
        Ok(())
    }

    /// `take` says whether its message is now complete, and those that are are returned. A refused batch is halved
    /// until only the message at fault is missing.
    pub(super) async fn fetch_each(
        &mut self,
        uids: &[u32],
        items: &str,
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(u32, Items) -> bool,
    ) -> Result<BTreeSet<u32>> {
        let wire = self.open_wire().to_owned();
        let wanted = uids.iter().filter(|&&uid| !unfetchable.is_passed_over(&wire, uid));
        let mut read: BTreeSet<u32> = wanted.copied().collect();
        // Alone, so that the next lost connection tells whose fault it is.
        let (suspects, others): (Vec<u32>, Vec<u32>) =
            read.iter().partition(|&&uid| unfetchable.is_suspect(&wire, uid));
        let mut batches: VecDeque<Vec<u32>> =
            suspects.chunks(1).chain(others.chunks(self.batch_size())).map(Vec::from).collect();
        let mut causes = BTreeMap::new();
        while let Some(batch) = batches.pop_front() {
            let Round { outcome, missing, unnamed } = self.fetch(&batch, items, &mut take).await;
            let cause = match Error::setback(outcome) {
                Ok(Ok(())) if unnamed && batch.len() > 1 => {
                    batches.extend(missing.chunks(1).map(Vec::from));
                    continue;
                }
                Ok(Err(_)) if batch.len() > 1 => {
                    batches.extend(missing.chunks(batch.len() / 2).map(Vec::from));
                    continue;
                }
                Ok(Ok(())) => "the server sent nothing that could be read".to_owned(),
                Ok(Err(refusal)) => refusal.to_string(),
                Err(error) => {
                    if let (Error::Lost(cause), Some(&suspect)) = (&error, missing.first()) {
                        unfetchable.blame(&wire, suspect, cause);
                    }
                    return Err(error);
                }
            };
            causes.extend(missing.into_iter().map(|uid| (uid, cause.clone())));
        }
        // Most often another client has just taken the message away.
        let missing: Vec<u32> = causes.keys().copied().collect();
        let present = Error::setback(self.present(&missing).await)?.ok();
        let is_gone = |uid| present.as_ref().is_some_and(|present| !present.contains(&uid));
        for (&uid, cause) in causes.iter().filter(|(uid, _)| !is_gone(**uid)) {
            unfetchable.pass_over(&wire, uid, cause);
        }
        read.retain(|uid| !causes.contains_key(uid));
        Ok(read)
    }

    async fn fetch(
        &mut self,
        batch: &[u32],
        items: &str,
        take: &mut impl FnMut(u32, Items) -> bool,
    ) -> Round {
        let (mut done, mut unnamed, mut latest) = (vec![false; batch.len()], false, None);
        let mark = self.mark.clone();
        let listener = |reply: Reply| {
            let Some(items) = Items::read(&reply, &mark) else {
                latest = None;
                return false;
            };
            // Flags alone are as likely to be news as part of the answer.
            let asked_for = items.section.is_some() || items.server_id.is_some();
            let continued = latest.filter(|&(position, _)| position == items.position);
            let only = (asked_for && batch.len() == 1).then_some(batch[0]);
            let uid = items.uid.or(continued.map(|(_, uid)| uid)).or(only);
            latest = uid.filter(|_| items.position > 0).map(|uid| (items.position, uid));
            unnamed |= asked_for && uid.is_none();
            if let Some(at) = uid.and_then(|uid| batch.binary_search(&uid).ok()) {
                done[at] |= (!done[at] || !asked_for) && take(batch[at], items);
            }
            asked_for
        };
        let command = format!("UID FETCH {} ({items})", names::uid_set(batch));
        let outcome = self.ask(&command, listener).await;
        let missing = batch.iter().zip(done).filter(|(_, done)| !done).map(|(&uid, _)| uid);
        Round { outcome, missing: missing.collect(), unnamed }
    }
}
