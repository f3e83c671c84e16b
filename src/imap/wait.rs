//! Waiting for the server to announce a change.

use std::pin::pin;
use std::time::Duration;

use super::connection::Step;
use super::{Connection, Error, Result};

/// Yahoo drops an IDLE after 300 s; ending one is also what shows up a dead connection.
const LONGEST_IDLE: Duration = Duration::from_secs(240);
/// For a server without IDLE.
const DEFAULT_POLL: Duration = Duration::from_secs(5);
/// Leaves out MailboxName, whose rename event is extended LIST data.
const NOTIFY: &str = "NOTIFY SET (SELECTED-DELAYED (MessageNew MessageExpunge FlagChange)) \
                      (PERSONAL (MessageNew MessageExpunge FlagChange))";

impl Connection {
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
        self.ask("NOOP", |_| false).await
    }

    /// Returns when there is news, or with the outcome of `interruption`.
    pub async fn wait<T>(
        &mut self,
        poll_interval: Option<Duration>,
        interruption: impl Future<Output = T>,
    ) -> Result<Option<T>> {
        let mut interruption = pin!(interruption);
        while !self.news.any() {
            let outcome =
                if poll_interval.is_none() && self.has("IDLE") && self.begin_idle().await? {
                    self.idle(&mut interruption).await?
                } else {
                    let pause = poll_interval.unwrap_or(DEFAULT_POLL);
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
