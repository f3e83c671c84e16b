//! Waiting for the server to announce a change.

use std::pin::pin;
use std::time::Duration;

use super::connection::Step;
use super::{Connection, Error, Result};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

/// Yahoo drops an IDLE after 300 s; ending one is also what shows up a dead connection.
const LONGEST_IDLE: Duration = Duration::from_secs(240);
/// For a server without IDLE.
const DEFAULT_POLL: Duration = Duration::from_secs(5);
/// Half of the 500 ms for which Dovecot holds back its news, so that an idling client never hears of filed mail.
const QUICK_POLL: Duration = Duration::from_millis(250);
/// A server is near once it has answered a command within this time.
const NEAR: Duration = Duration::from_millis(2);
/// A gateway such as DavMail is near, but asks a distant server at each poll. So many slow ones in a row end them.
const SLOW_POLL: Duration = Duration::from_millis(20);
const SLOW_POLLS: u8 = 20;
/// Leaves out MailboxName, whose rename event is extended LIST data.
const NOTIFY: &str = "NOTIFY SET (SELECTED-DELAYED (MessageNew MessageExpunge FlagChange)) \
                      (PERSONAL (MessageNew MessageExpunge FlagChange))";

/// How a connection hears of new mail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Watch {
    Idle,
    Polling { milliseconds: u64 },
}

/// What polling costs on this connection.
#[derive(Default)]
pub(super) struct Nearness {
    is_near: bool,
    slow_polls: u8,
}

impl Nearness {
    pub(super) fn note_answer(&mut self, took: Duration) {
        self.is_near |= took <= NEAR;
    }
}

impl Connection {
    /// `given` is the owner's own interval. With `may_poll`, a server that is near is polled without one.
    pub fn watch(&self, given: Option<Duration>, may_poll: bool) -> Watch {
        let is_cheap = may_poll && self.nearness.is_near && self.nearness.slow_polls < SLOW_POLLS;
        let interval = given
            .or(is_cheap.then_some(QUICK_POLL))
            .or((!self.has("IDLE")).then_some(DEFAULT_POLL));
        interval.map_or(Watch::Idle, |it| Watch::Polling { milliseconds: it.as_millis() as u64 })
    }

    /// Asks to hear of changes in other folders (RFC 5465). The periodic listing finds them anyway.
    pub async fn listen_to_all_folders(&mut self) -> Result<()> {
        if self.has("NOTIFY") {
            Error::setback(self.ask(NOTIFY, |_| false).await).map(drop)
        } else {
            Ok(())
        }
    }

    /// Gives the server a chance to announce changes.
    pub async fn poll(&mut self) -> Result<()> {
        let began = Instant::now();
        self.ask("NOOP", |_| false).await?;
        let slow = &mut self.nearness.slow_polls;
        *slow = if began.elapsed() > SLOW_POLL || *slow >= SLOW_POLLS {
            slow.saturating_add(1)
        } else {
            0
        };
        Ok(())
    }

    /// Returns when there is news or the way of watching has changed, or with the outcome of `interruption`.
    pub async fn wait<T>(
        &mut self,
        given: Option<Duration>,
        may_poll: bool,
        interruption: impl Future<Output = T>,
    ) -> Result<Option<T>> {
        let mut interruption = pin!(interruption);
        let watch = self.watch(given, may_poll);
        while !self.news.any() && self.watch(given, may_poll) == watch {
            let outcome = if watch == Watch::Idle && self.begin_idle().await? {
                self.idle(&mut interruption).await?
            } else {
                let pause = if let Watch::Polling { milliseconds } = watch {
                    Duration::from_millis(milliseconds)
                } else {
                    DEFAULT_POLL
                };
                let outcome = tokio::time::timeout(pause, &mut interruption).await.ok();
                self.poll().await?;
                outcome
            };
            if outcome.is_some() {
                return Ok(outcome);
            }
        }
        Ok(None)
    }

    /// Returns whether the server agreed. One that says a plain no is not asked again.
    async fn begin_idle(&mut self) -> Result<bool> {
        self.begin("IDLE").await?;
        loop {
            match self.read_in_time(&mut |_| false).await? {
                Step::Untagged => {}
                Step::Continue => return Ok(true),
                Step::Done(_, status) => {
                    if !matches!(self.verdict("IDLE", &status), Err(Error::Later { .. })) {
                        self.capabilities.remove("IDLE");
                    }
                    return Ok(false);
                }
            }
        }
    }

    async fn idle<T>(
        &mut self,
        interruption: &mut (impl Future<Output = T> + Unpin),
    ) -> Result<Option<T>> {
        let mut unclaimed = |_: super::connection::Reply| false;
        let mut expiry = pin!(tokio::time::sleep(LONGEST_IDLE));
        let mut outcome = None;
        // News may have come before the continuation.
        while !self.news.any() && outcome.is_none() {
            tokio::select! {
                step = self.read(&mut unclaimed) => if let Step::Done(..) = step? {
                    return Err(Error::Lost("the server ended IDLE by itself".into()));
                },
                value = &mut *interruption => outcome = Some(value),
                () = &mut expiry => break,
            }
        }
        self.send_line(b"DONE").await?;
        self.finish("IDLE", &[], unclaimed).await?;
        Ok(outcome)
    }
}
