//! Sending commands without waiting for the answers to earlier ones (RFC 9051 §5.5).
//!
//! Each still demands its own tagged OK. None may use message sequence numbers, or need a continuation.

use std::collections::BTreeMap;

use tokio::time::Instant;

use super::connection::{Claimed, Reply};
use super::{Connection, Error, Result, Scope};

/// Small enough for the sockets' buffers, so that writing never waits for a server that is waiting to be read.
const UNANSWERED_BYTES: usize = 32 * 1024;

pub(super) struct Pipeline<'a> {
    commands: &'a [String],
    first_tag: u64,
    sent: usize,
    /// How many outcomes have been handed over.
    taken: usize,
    /// A server may finish commands in another order.
    finished: BTreeMap<usize, Result<()>>,
    /// Nothing more is sent once the server has said "later".
    put_off: Option<Error>,
    in_order: bool,
}

impl Pipeline<'_> {
    pub fn has_sent_next(&self) -> bool {
        self.taken < self.sent || self.put_off.is_none()
    }

    /// For commands whose responses can be told apart only by their order.
    pub fn in_order(self) -> Self {
        Self { in_order: true, ..self }
    }
}

impl Connection {
    pub(super) fn pipeline<'a>(&mut self, commands: &'a [String]) -> Pipeline<'a> {
        self.oldest_tag = self.tag + 1;
        let (first_tag, finished) = (self.oldest_tag, BTreeMap::new());
        Pipeline {
            commands,
            first_tag,
            sent: 0,
            taken: 0,
            finished,
            put_off: None,
            in_order: false,
        }
    }

    /// The server's verdict on the next command. The outer error ends the connection.
    pub(super) async fn next_outcome(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        mut listener: impl FnMut(Reply) -> Claimed,
    ) -> Result<Result<()>> {
        let next = pipeline.taken;
        match &pipeline.put_off {
            None => self.top_up(pipeline).await?,
            Some(later) if next >= pipeline.sent => {
                pipeline.taken += 1;
                return Ok(Err(later.clone()));
            }
            Some(_) => {}
        }
        loop {
            if let Some(outcome) = pipeline.finished.remove(&next) {
                pipeline.taken += 1;
                return Ok(outcome);
            }
            self.cut_short = None;
            let began = Instant::now();
            let done = self.await_status(&pipeline.commands[next], &[], &mut listener).await;
            // The server may have dropped input that came while it was busy.
            if done.is_err() && pipeline.sent > next + 1 && began.elapsed() >= self.timeout {
                self.pace.suspend_pipelining();
            }
            let (tag, status) = done?;
            let at = (tag - pipeline.first_tag) as usize;
            if pipeline.in_order && at > next && status.word == "OK" {
                self.pace.note_unordered();
                return Err(Error::OutOfOrder);
            }
            let command = &pipeline.commands[at];
            let is_later = status.word != "OK" && Scope::of(&status, command, true).is_some();
            let outcome = match &pipeline.put_off {
                // What was already on its way neither lengthens the pause nor shows that the trouble is over.
                Some(later) if is_later => Err(later.clone()),
                Some(_) if status.word == "OK" => self.check_whole(command),
                _ => self.verdict(command, &status),
            };
            if is_later {
                pipeline.put_off = outcome.clone().err();
            }
            if at >= next {
                pipeline.finished.insert(at, outcome);
            }
        }
    }

    async fn top_up(&mut self, pipeline: &mut Pipeline<'_>) -> Result<()> {
        let depth =
            if pipeline.in_order && self.pace.is_unordered() { 1 } else { self.pace.depth() };
        let unanswered = pipeline.taken..pipeline.sent;
        if unanswered.len() > depth / 2 {
            return Ok(());
        }
        let mut bytes: usize = pipeline.commands[unanswered].iter().map(String::len).sum();
        let first = pipeline.sent;
        for command in pipeline.commands[first..].iter().take(pipeline.taken + depth - first) {
            bytes += command.len();
            if bytes > UNANSWERED_BYTES && pipeline.sent > pipeline.taken {
                break;
            }
            pipeline.sent += 1;
        }
        self.send_commands(&pipeline.commands[first..pipeline.sent]).await
    }

    /// For commands whose responses say what they are about, and so may come in any order.
    pub(super) async fn run_all(
        &mut self,
        commands: &[String],
        mut listener: impl FnMut(Reply) -> Claimed,
    ) -> Result<Vec<Result<()>>> {
        let (mut pipeline, mut outcomes) = (self.pipeline(commands), Vec::new());
        for _ in commands {
            outcomes.push(self.next_outcome(&mut pipeline, &mut listener).await?);
        }
        Ok(outcomes)
    }

    /// The same for commands that change nothing, which are repeated if the server says "later".
    /// Only setbacks are left among the outcomes.
    pub(super) async fn ask_all(
        &mut self,
        commands: &[String],
        mut listener: impl FnMut(Reply) -> Claimed,
    ) -> Result<Vec<Result<()>>> {
        let mut questions = Questions::new(commands.len());
        while !questions.open.is_empty() {
            let open: Vec<_> = questions.open.iter().map(|&at| commands[at].clone()).collect();
            let outcomes = self.run_all(&open, &mut listener).await?;
            questions.settle(outcomes, self)?;
        }
        Ok(questions.outcomes)
    }
}

/// Which of some commands are still to be asked, and what came of the others.
pub(super) struct Questions {
    pub open: Vec<usize>,
    pub outcomes: Vec<Result<()>>,
}

impl Questions {
    pub fn new(count: usize) -> Self {
        Self { open: (0..count).collect(), outcomes: vec![Ok(()); count] }
    }

    /// Takes the outcomes of the first that are open. Only the very first can be given up after a "later",
    /// since the others may not have been sent.
    pub fn settle(&mut self, outcomes: Vec<Result<()>>, connection: &Connection) -> Result<()> {
        let rest = self.open.split_off(outcomes.len());
        for (rank, (at, outcome)) in
            std::mem::take(&mut self.open).into_iter().zip(outcomes).enumerate()
        {
            match outcome {
                Err(Error::Later { scope, .. }) if rank > 0 || connection.pace.may_retry(scope) => {
                    self.open.push(at)
                }
                outcome => self.outcomes[at] = Error::setback(outcome)?,
            }
        }
        self.open.extend(rest);
        Ok(())
    }
}
