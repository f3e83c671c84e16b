//! Asking something of many folders in one pipeline.
//!
//! A FETCH or SEARCH response does not name its folder. But each command here follows the one that opens its
//! folder, and a server must finish commands in order where the order matters (RFC 9051 §5.5).

use super::connection::{Claimed, Reply};
use super::pipeline::Questions;
use super::{Connection, Error, Result, Selected};

/// A message on a tour: the number of its stop, and its UID.
pub type Spot = (usize, u32);

/// A folder on a tour.
#[derive(Debug)]
pub struct Stop {
    pub(super) wire: String,
    /// Under which its UIDs hold; 0 to take it as it is first found.
    validity: u32,
    writable: bool,
    /// As it was after its latest answer.
    pub seen: Option<Selected>,
    /// Once this is set, nothing more is asked of it.
    pub shut: Option<Shut>,
}

#[derive(Debug)]
pub enum Shut {
    Refused(Error),
    Renumbered,
}

/// An error that ends the connection, and the question whose answer was being read.
pub(super) struct Halt {
    pub error: Error,
    pub during: Option<usize>,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self { error, during: None }
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        halt.error
    }
}

impl Stop {
    pub fn new(wire: &str, validity: u32, writable: bool) -> Self {
        Self { wire: wire.to_owned(), validity, writable, seen: None, shut: None }
    }

    fn admit(&mut self, open: &Selected) -> bool {
        if self.validity == 0 {
            self.validity = open.validity;
        } else if self.validity != open.validity {
            self.shut = Some(Shut::Renumbered);
        }
        self.shut.is_none()
    }
}

/// These UIDs at a tour's only stop.
pub fn spots(uids: &[u32]) -> Vec<Spot> {
    uids.iter().map(|&uid| (0, uid)).collect()
}

/// Sorted spots as each stop's UIDs, at most `size` at a time.
pub(super) fn batches(spots: &[Spot], size: usize) -> impl Iterator<Item = (usize, Vec<u32>)> {
    let batches = spots.chunk_by(|a, b| a.0 == b.0).flat_map(move |run| run.chunks(size));
    batches.map(|batch| (batch[0].0, batch.iter().map(|spot| spot.1).collect()))
}

impl Connection {
    /// A tour of the open folder alone.
    pub fn here(&self) -> [Stop; 1] {
        [Stop::new(self.open_wire(), 0, false)]
    }

    /// Each question is a stop's number and a command that changes nothing. The listener is told the number of
    /// the question. The outcome of one whose stop is shut means nothing.
    pub(super) async fn tour(
        &mut self,
        stops: &mut [Stop],
        questions: &[(usize, String)],
        mut listener: impl FnMut(usize, Reply) -> Claimed,
    ) -> std::result::Result<Vec<Result<()>>, Halt> {
        let mut asked = Questions::new(questions.len());
        loop {
            asked.open.retain(|&at| stops[questions[at].0].shut.is_none());
            // Dovecot mingles its answers to two FETCH commands in one folder.
            let mut legs = asked.open.chunk_by(|&a, &b| questions[a].0 != questions[b].0);
            let Some(leg) = legs.next() else { return Ok(asked.outcomes) };
            let leg = leg.iter().map(|&at| (at, &questions[at])).collect();
            let (outcomes, unopened) = self.travel(stops, leg, &mut listener).await?;
            asked.settle(outcomes, self)?;
            for at in unopened {
                if let Err(refusal) = &asked.outcomes[at] {
                    stops[questions[at].0].shut = Some(Shut::Refused(refusal.clone()));
                }
            }
        }
    }

    /// One pipeline. Also returns the questions whose folders did not open.
    async fn travel(
        &mut self,
        stops: &mut [Stop],
        leg: Vec<(usize, &(usize, String))>,
        listener: &mut impl FnMut(usize, Reply) -> Claimed,
    ) -> std::result::Result<(Vec<Result<()>>, Vec<usize>), Halt> {
        let first = &stops[leg[0].1.0];
        let mut is_open = self.is_open(&first.wire, first.writable);
        let opening = |stop: &Stop| self.open_command(&stop.wire, stop.writable);
        let pairs = leg.iter().flat_map(|(_, (stop, it))| [opening(&stops[*stop]), it.clone()]);
        let commands: Vec<_> = pairs.skip(is_open.into()).collect();
        let mut pipeline = self.pipeline(&commands).in_order();
        let (mut outcomes, mut unopened) = (Vec::new(), Vec::new());
        for (at, (stop, _)) in leg {
            if !pipeline.has_sent_next() {
                break;
            }
            let stop = &mut stops[*stop];
            let mut opened = Ok(());
            if !std::mem::take(&mut is_open) {
                let mut opening = self.leave_for(&stop.wire, stop.writable);
                let outcome = self.next_outcome(&mut pipeline, |it| opening.hear(it)).await?;
                opened = outcome.and_then(|()| self.arrive(opening)).map(drop);
                unopened.extend(opened.is_err().then_some(at));
            }
            // If the folder did not open, the answer may be about another.
            let admitted = self.selected.as_ref().is_some_and(|open| stop.admit(open));
            let outcome = self.next_outcome(&mut pipeline, |it| admitted && listener(at, it)).await;
            let outcome =
                outcome.map_err(|error| Halt { error, during: admitted.then_some(at) })?;
            stop.seen = self.selected.clone();
            outcomes.push(opened.and(outcome));
        }
        Ok((outcomes, unopened))
    }
}
