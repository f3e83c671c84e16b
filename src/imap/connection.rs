//! Commands and their replies over one connection.

use std::collections::BTreeSet;
use std::time::Duration;

use async_imap::Client;
use async_imap::imap_proto::Response;
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, timeout};

use super::frames::Frames;
use super::grammar::{Line, Status};
use super::transport::Stream;
use super::wait::Nearness;
use super::{Error, Garbled, News, Pace, Result, Scope, Selected};
use crate::text::{clip, printable};

/// However much it chatters, a server gets this many time-outs to finish one command.
const TIMEOUTS_PER_COMMAND: u32 = 10;

/// One response, as the caller of a command sees it.
#[derive(Clone, Copy)]
pub(super) struct Reply<'a> {
    pub line: &'a Line,
    /// Where the line is data about mail or folders.
    pub data: Option<&'a Response<'a>>,
    pub raw: &'a [u8],
}

/// A listener's answer: whether the response was what its command asked for, and so no news.
pub(super) type Claimed = bool;

pub(super) enum Step {
    Untagged,
    Continue,
    /// With the number in its tag.
    Done(u64, Status),
}

pub struct Connection {
    /// Empty only while the reader is being replaced.
    client: Option<Client<Frames>>,
    pub(super) tag: u64,
    /// That of the earliest command whose answer may still be awaited.
    pub(super) oldest_tag: u64,
    pub(super) timeout: Duration,
    pub(super) capabilities: BTreeSet<String>,
    pub(super) qresync: bool,
    pub(super) selected: Option<Selected>,
    /// Counts the folders that have been opened.
    pub(super) visits: u64,
    /// The keyword that stands for "important" on this account.
    pub(super) mark: String,
    /// Scrubbed from whatever the server says, in case it echoes a login.
    pub(super) secrets: Vec<String>,
    pub(super) logged_in: bool,
    pub(super) pace: Pace,
    /// The most messages that the server takes in one command.
    pub(super) message_limit: usize,
    /// The latest command ran into that limit, and got down to this UID.
    pub(super) cut_short: Option<Option<u32>>,
    /// Counts the messages that have left open folders. Each shifts the positions of others.
    pub(super) departures: u64,
    /// It has been seen to say which messages a move moved.
    pub(super) reports_copies: bool,
    pub(super) nearness: Nearness,
    pub news: News,
    pub garbled: BTreeSet<Garbled>,
}

impl Connection {
    pub(super) fn new(stream: Stream, timeout: Duration, mark: &str) -> Self {
        Self {
            client: Some(Client::new(Frames::new(stream))),
            tag: 0,
            oldest_tag: 1,
            timeout,
            capabilities: BTreeSet::new(),
            qresync: false,
            selected: None,
            visits: 0,
            mark: mark.to_owned(),
            secrets: Vec::new(),
            logged_in: false,
            pace: Pace::default(),
            message_limit: usize::MAX,
            cut_short: None,
            departures: 0,
            reports_copies: false,
            nearness: Nearness::default(),
            news: News::default(),
            garbled: BTreeSet::new(),
        }
    }

    pub(super) fn into_drained_stream(self) -> Option<Stream> {
        self.client?.into_inner().into_drained_stream()
    }

    pub(super) async fn command(&mut self, command: &str) -> Result<()> {
        self.run(command, &[], |_| false).await
    }

    /// For a command that changes nothing, and so can be repeated if the server says "later".
    pub(super) async fn ask(
        &mut self,
        command: &str,
        mut listener: impl FnMut(Reply) -> Claimed,
    ) -> Result<()> {
        loop {
            match self.run(command, &[], &mut listener).await {
                Err(Error::Later { scope, .. }) if self.pace.may_retry(scope) => {}
                outcome => return outcome,
            }
        }
    }

    /// Asks about every UID from `first` on. A server with a limit answers for the newest
    /// messages and names the lowest UID that it got to (RFC 9738 §3.1).
    pub(super) async fn ask_from(
        &mut self,
        first: u32,
        command: impl Fn(&str) -> String,
        mut listener: impl FnMut(Reply) -> Claimed,
    ) -> Result<()> {
        let mut last = None;
        loop {
            let end = last.map_or("*".to_owned(), |last: u32| last.to_string());
            let outcome = self.ask(&command(&format!("{first}:{end}")), &mut listener).await;
            match self.cut_short.flatten().filter(|_| matches!(outcome, Err(Error::Refused { .. })))
            {
                Some(lowest) if lowest <= first => return Ok(()),
                Some(lowest) if last.is_none_or(|last| lowest <= last) => last = Some(lowest - 1),
                _ => return outcome,
            }
        }
    }

    /// Succeeds only on the tagged OK. Each of `continuations` is sent when the server asks for more.
    pub(super) async fn run(
        &mut self,
        command: &str,
        continuations: &[&[u8]],
        listener: impl FnMut(Reply) -> Claimed,
    ) -> Result<()> {
        let began = Instant::now();
        self.begin(command).await?;
        self.finish(command, continuations, listener).await?;
        self.nearness.note_answer(began.elapsed());
        Ok(())
    }

    pub(super) async fn begin(&mut self, command: &str) -> Result<()> {
        (self.oldest_tag, self.cut_short) = (self.tag + 1, None);
        self.send_commands(&[command]).await
    }

    pub(super) async fn send_commands(&mut self, commands: &[impl AsRef<str>]) -> Result<()> {
        if commands.is_empty() {
            return Ok(());
        }
        self.pace.wait().await;
        let mut lines = Vec::new();
        for command in commands.iter().map(AsRef::as_ref) {
            self.tag += 1;
            tracing::trace!("sending {}", verb(command));
            lines.push(format!("m{} {command}", self.tag));
        }
        self.send_line(lines.join("\r\n").as_bytes()).await
    }

    pub(super) async fn finish(
        &mut self,
        command: &str,
        continuations: &[&[u8]],
        listener: impl FnMut(Reply) -> Claimed,
    ) -> Result<()> {
        let (_, status) = self.await_status(command, continuations, listener).await?;
        self.verdict(command, &status)
    }

    /// Reads up to the next tagged response.
    pub(super) async fn await_status(
        &mut self,
        command: &str,
        continuations: &[&[u8]],
        mut listener: impl FnMut(Reply) -> Claimed,
    ) -> Result<(u64, Status)> {
        let deadline = Instant::now() + self.timeout * TIMEOUTS_PER_COMMAND;
        let mut continuations = continuations.iter();
        while Instant::now() < deadline {
            match self.read_in_time(&mut listener).await? {
                Step::Untagged => {}
                // An empty line gets the verdict of a failed SASL exchange (RFC 7628 §3.2.3).
                Step::Continue => self.send_line(continuations.next().unwrap_or(&&[][..])).await?,
                Step::Done(tag, status) => return Ok((tag, status)),
            }
        }
        Err(Error::Lost(format!("the server never finished {}", verb(command))))
    }

    pub(super) fn verdict(&mut self, command: &str, status: &Status) -> Result<()> {
        if status.word == "OK" {
            self.pace.note_success();
            return self.check_whole(command);
        }
        let later = self.heed(command, status);
        let (command, reply) = (verb(command), self.quotable(&status.text));
        self.cut_short = None;
        Err(match later {
            Some(scope) => Error::Later { command, reply, scope },
            None => Error::Refused { command, reply },
        })
    }

    /// An OK for a part of what was asked counts as a refusal, or the rest would seem to be gone.
    pub(super) fn check_whole(&self, command: &str) -> Result<()> {
        let reply = || format!("it takes only {} messages at a time", self.message_limit);
        let refusal = |_| Err(Error::Refused { command: verb(command), reply: reply() });
        self.cut_short.map_or(Ok(()), refusal)
    }

    /// Begins a pause if the server has said "later".
    fn heed(&self, command: &str, status: &Status) -> Option<Scope> {
        let (scope, reply) =
            (Scope::of(status, command, self.logged_in)?, self.quotable(&status.text));
        if self.logged_in && self.pace.refusals_in_a_row() == 0 {
            tracing::warn!("the server asks mailroost to wait: {reply}");
        }
        self.pace.slow_down(scope, &reply);
        Some(scope)
    }

    pub(super) async fn send_line(&mut self, line: &[u8]) -> Result<()> {
        let limit = self.timeout;
        let stream = self.client()?.get_mut();
        let write = async {
            stream.write_all(&[line, b"\r\n"].concat()).await?;
            stream.flush().await
        };
        Ok(timeout(limit, write).await.map_err(|_| stalled(limit))??)
    }

    pub(super) async fn read_in_time(
        &mut self,
        listener: &mut impl FnMut(Reply) -> Claimed,
    ) -> Result<Step> {
        let limit = self.timeout;
        timeout(limit, self.read(listener)).await.map_err(|_| stalled(limit))?
    }

    /// Reads one response. Dropping the future loses nothing.
    pub(super) async fn read(
        &mut self,
        listener: &mut impl FnMut(Reply) -> Claimed,
    ) -> Result<Step> {
        // The parser's errors quote raw mail, so they are never passed on.
        let response = self.client()?.read_response().await.ok().flatten();
        let mut client = self.client.take().ok_or_else(closed)?;
        if let Some(failure) = client.get_mut().failure.take() {
            return Err(Error::Lost(format!("the connection failed: {failure}")));
        }
        if response.is_none() {
            client.get_mut().skip_latest();
            client = Client::new(client.into_inner());
        }
        let line = std::mem::take(&mut client.get_mut().line);
        let data = response.as_ref().filter(|_| matches!(line, Line::Data(_)));
        let reply =
            Reply { line: &line, data: data.map(|it| it.parsed()), raw: client.get_ref().latest() };
        self.absorb(reply, listener(reply));
        self.client = Some(client);
        match line {
            Line::Continue => Ok(Step::Continue),
            Line::Status(status) if status.word == "BYE" => {
                self.heed("", &status);
                Err(Error::Lost(format!("the server hung up: {}", self.quotable(&status.text))))
            }
            Line::Status(status) => {
                let tag = status.tag.strip_prefix(['m', 'M']).and_then(|it| it.parse().ok());
                let awaited = tag.filter(|tag| (self.oldest_tag..=self.tag).contains(tag));
                Ok(awaited.map_or(Step::Untagged, |tag| Step::Done(tag, status)))
            }
            _ => Ok(Step::Untagged),
        }
    }

    fn quotable(&self, text: &str) -> String {
        let text = self.secrets.iter().fold(text.to_owned(), |text, secret| scrub(&text, secret));
        printable(clip(&text, 300))
    }

    fn client(&mut self) -> Result<&mut Client<Frames>> {
        self.client.as_mut().ok_or_else(closed)
    }
}

/// Whole words only: a password such as `pass` must not garble "password" and so give itself away.
fn scrub(text: &str, secret: &str) -> String {
    let mut scrubbed = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(secret) {
        let inside_word =
            before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        scrubbed
            .extend([before, if inside_word && secret.len() < 8 { secret } else { "<secret>" }]);
        rest = after;
    }
    scrubbed + rest
}

/// A command's name without its arguments, which may be secret.
fn verb(command: &str) -> String {
    let words = if command.starts_with("UID ") { 2 } else { 1 };
    command.split(' ').take(words).collect::<Vec<_>>().join(" ")
}

fn stalled(limit: Duration) -> Error {
    Error::Lost(format!("the server did not answer for {}", humantime::format_duration(limit)))
}

fn closed() -> Error {
    Error::Lost("the connection is closed".into())
}
