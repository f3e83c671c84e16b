//! Reading messages, always with BODY.PEEK.

use std::collections::{BTreeMap, BTreeSet};

use super::connection::{Claimed, Reply};
use super::items::Items;
use super::tour::{Halt, batches};
use super::{Connection, Error, Result, Spot, Stop, Unfetchable, names, spots};
use crate::flags::Flags;
use crate::message::READ_LIMIT;

/// The opening of a message.
pub struct Content<'a> {
    /// The number of its folder on the tour.
    pub stop: usize,
    pub uid: u32,
    pub flags: Option<Flags>,
    pub raw: &'a [u8],
}

/// One FETCH command, and how far its answer has got.
struct Batch {
    stop: usize,
    uids: Vec<u32>,
    done: Vec<bool>,
    /// Some message came without its UID.
    unnamed: bool,
    /// The position and UID of the latest response.
    latest: Option<(u32, u32)>,
}

impl Batch {
    fn new((stop, uids): (usize, Vec<u32>)) -> Self {
        Self { stop, done: vec![false; uids.len()], uids, unnamed: false, latest: None }
    }

    fn hear(
        &mut self,
        items: Option<Items>,
        take: &mut impl FnMut(Spot, Items) -> bool,
    ) -> Claimed {
        let Some(items) = items else {
            self.latest = None;
            return false;
        };
        // Flags alone are as likely to be news as part of the answer.
        let asked_for = items.section.is_some() || items.server_id.is_some();
        let continued = self.latest.filter(|&(position, _)| position == items.position);
        let only = (asked_for && self.uids.len() == 1).then_some(self.uids[0]);
        let uid = items.uid.or(continued.map(|(_, uid)| uid)).or(only);
        self.latest = uid.filter(|_| items.position > 0).map(|uid| (items.position, uid));
        self.unnamed |= asked_for && uid.is_none();
        if let Some(at) = uid.and_then(|uid| self.uids.binary_search(&uid).ok()) {
            self.done[at] |=
                (!self.done[at] || !asked_for) && take((self.stop, self.uids[at]), items);
        }
        asked_for
    }

    fn missing(&self) -> Vec<Spot> {
        let missing = self.uids.iter().zip(&self.done).filter(|(_, done)| !**done);
        missing.map(|(&uid, _)| (self.stop, uid)).collect()
    }
}

impl Connection {
    /// Hands over the opening of each message in the open folder that can be fetched.
    pub async fn read_contents(
        &mut self,
        uids: &[u32],
        unfetchable: &mut Unfetchable,
        take: impl FnMut(Content),
    ) -> Result<()> {
        self.read_contents_in(&mut self.here(), &spots(uids), unfetchable, take).await
    }

    pub(super) async fn read_contents_in(
        &mut self,
        stops: &mut [Stop],
        spots: &[Spot],
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(Content),
    ) -> Result<()> {
        let items = format!("FLAGS BODY.PEEK[]<0.{READ_LIMIT}>");
        let read = self.fetch_each(stops, spots, &items, unfetchable, |(stop, uid), items| {
            let raw = items.section.filter(|raw| !raw.is_empty());
            raw.map(|raw| take(Content { stop, uid, flags: items.flags, raw })).is_some()
        });
        for (stop, uid) in read.await? {
            unfetchable.forget(&stops[stop].wire, [uid..=uid]);
        }
        Ok(())
    }

    /// Hands over the headers that say whom each message is from and to, with the number of its stop.
    pub async fn read_addresses(
        &mut self,
        stops: &mut [Stop],
        spots: &[Spot],
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        let items = "BODY.PEEK[HEADER.FIELDS (FROM TO CC REPLY-TO LIST-ID)]<0.8192>";
        let read = self.fetch_each(stops, spots, items, unfetchable, |(stop, _), items| {
            items.section.map(|header| take(stop, header)).is_some()
        });
        for (stop, uid) in read.await? {
            unfetchable.forget(&stops[stop].wire, [uid..=uid]);
        }
        Ok(())
    }

    /// `take` says whether its message is now complete, and those that are are returned. A refused batch is halved
    /// until only the message at fault is missing.
    pub(super) async fn fetch_each(
        &mut self,
        stops: &mut [Stop],
        spots: &[Spot],
        items: &str,
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(Spot, Items) -> bool,
    ) -> Result<BTreeSet<Spot>> {
        let wanted = spots.iter().filter(|it| !unfetchable.is_passed_over(&stops[it.0].wire, it.1));
        let mut read: BTreeSet<Spot> = wanted.copied().collect();
        let (suspects, others): (Vec<Spot>, Vec<Spot>) =
            read.iter().partition(|it| unfetchable.is_suspect(&stops[it.0].wire, it.1));
        let mut tours = vec![batches(&others, self.batch_size()).map(Batch::new).collect()];
        // First and alone, so that the next lost connection tells whose fault it is.
        tours.extend(batches(&suspects, 1).map(|it| vec![Batch::new(it)]));
        tours[1..].reverse();
        let mut causes = BTreeMap::new();
        while let Some(mut tour) = tours.pop() {
            let outcomes = self.fetch(stops, &mut tour, items, unfetchable, &mut take).await?;
            let mut again = Vec::new();
            for (batch, outcome) in tour.iter().zip(outcomes) {
                let (missing, size) = (batch.missing(), batch.uids.len());
                match outcome {
                    _ if stops[batch.stop].shut.is_some() => {}
                    Ok(()) if batch.unnamed && size > 1 => again.extend(batches(&missing, 1)),
                    Err(_) if size > 1 => again.extend(batches(&missing, size / 2)),
                    outcome => {
                        let silence = || "the server sent nothing that could be read".to_owned();
                        let cause = outcome.err().map_or_else(silence, |it| it.to_string());
                        causes.extend(missing.into_iter().map(|spot| (spot, cause.clone())));
                    }
                }
            }
            if !again.is_empty() {
                tours.push(again.into_iter().map(Batch::new).collect());
            }
        }
        // Most often another client has just taken the message away.
        let presence = self.presence(stops, &Vec::from_iter(causes.keys().copied())).await?;
        for (spot, cause) in causes.iter().filter(|(spot, _)| presence.get(spot) != Some(&false)) {
            unfetchable.pass_over(&stops[spot.0].wire, spot.1, cause);
        }
        read.retain(|spot| !causes.contains_key(spot) && stops[spot.0].shut.is_none());
        Ok(read)
    }

    async fn fetch(
        &mut self,
        stops: &mut [Stop],
        tour: &mut [Batch],
        items: &str,
        unfetchable: &mut Unfetchable,
        take: &mut impl FnMut(Spot, Items) -> bool,
    ) -> Result<Vec<Result<()>>> {
        let questions: Vec<_> = tour.iter().map(|it| (it.stop, command(&it.uids, items))).collect();
        let mark = self.mark.clone();
        let listener = |at: usize, reply: Reply| tour[at].hear(Items::read(&reply, &mark), take);
        self.tour(stops, &questions, listener).await.map_err(|Halt { error, during }| {
            let suspect = during.and_then(|at| tour[at].missing().first().copied());
            if let (Error::Lost(cause), Some((stop, uid))) = (&error, suspect) {
                unfetchable.blame(&stops[stop].wire, uid, cause);
            }
            error
        })
    }
}

pub(super) fn command(uids: &[u32], items: &str) -> String {
    format!("UID FETCH {} ({items})", names::uid_set(uids))
}
