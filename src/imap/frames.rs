//! Hands async-imap one whole response at a time.
//!
//! That bounds what a server can make it allocate, and lets a response that it cannot parse be
//! looked at and skipped, where its reader would otherwise be dead for good.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, BufReader, ReadBuf};

use super::transport::Stream;

/// Literals included. Mail is fetched in far smaller parts.
const MAX_RESPONSE: usize = 16 << 20;
const MAX_LINE: usize = 1 << 20;

pub struct Frames {
    stream: BufReader<Stream>,
    frame: Vec<u8>,
    line_start: usize,
    literal_left: usize,
    /// Set once `frame` is whole.
    handed_over: Option<usize>,
    /// An error that `Frames` itself returned, as opposed to one of the parser's.
    pub failure: Option<String>,
}

impl Frames {
    pub fn new(stream: Stream) -> Self {
        let stream = BufReader::with_capacity(32 * 1024, stream);
        Self {
            stream,
            frame: Vec::new(),
            line_start: 0,
            literal_left: 0,
            handed_over: None,
            failure: None,
        }
    }

    /// The bytes of the latest response.
    pub fn latest(&self) -> &[u8] {
        &self.frame
    }

    pub fn skip_latest(&mut self) {
        self.handed_over = Some(self.frame.len());
    }

    /// Nothing if the server has sent more than was read, which before STARTTLS is an injection.
    pub fn into_drained_stream(self) -> Option<Stream> {
        self.stream.buffer().is_empty().then(|| self.stream.into_inner())
    }

    fn poll_frame(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        loop {
            let available = ready!(Pin::new(&mut self.stream).poll_fill_buf(context))?;
            if available.is_empty() {
                return Poll::Ready(Err(io::Error::other("the server closed it")));
            }
            let in_literal = self.literal_left > 0;
            let taken = if in_literal {
                available.len().min(self.literal_left)
            } else {
                memchr::memchr(b'\n', available).map_or(available.len(), |end| end + 1)
            };
            self.frame.extend_from_slice(&available[..taken]);
            Pin::new(&mut self.stream).consume(taken);
            if in_literal {
                self.literal_left -= taken;
                self.line_start = self.frame.len();
                continue;
            }
            let line = &self.frame[self.line_start..];
            let literal = announced_literal(line).filter(|_| !is_status(&self.frame));
            if line.len() > MAX_LINE
                || literal.unwrap_or(0).saturating_add(self.frame.len()) > MAX_RESPONSE
            {
                let limits = format!(
                    "a response is over the limit of {MAX_RESPONSE} bytes, or {MAX_LINE} a line"
                );
                return Poll::Ready(Err(io::Error::other(limits)));
            }
            if let Some(length) = literal {
                self.literal_left = length;
                self.line_start = self.frame.len();
            } else if line.ends_with(b"\n") {
                if !is_status(&self.frame) && super::nesting::is_too_deep(&self.frame) {
                    self.frame = b"* OK too deeply nested\r\n".to_vec();
                }
                return Poll::Ready(Ok(()));
            }
        }
    }
}

fn announced_literal(line: &[u8]) -> Option<usize> {
    let line = line.strip_suffix(b"}\r\n")?;
    let digits = &line[memchr::memrchr(b'{', line)? + 1..];
    let numeric = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    numeric.then(|| String::from_utf8_lossy(digits).parse().unwrap_or(usize::MAX))
}

/// The text of a status response may end in braces without announcing anything (RFC 9051 §7.1).
fn is_status(frame: &[u8]) -> bool {
    let word = frame.split(|&byte| byte == b' ').nth(1).unwrap_or_default();
    [&b"OK"[..], b"NO", b"BAD", b"BYE"].iter().any(|status| word.eq_ignore_ascii_case(status))
}

impl AsyncRead for Frames {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        out: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.handed_over == Some(self.frame.len()) {
            self.frame.clear();
            self.line_start = 0;
            self.handed_over = None;
        }
        if self.handed_over.is_none() {
            ready!(self.poll_frame(context))
                .inspect_err(|error| self.failure = Some(error.to_string()))?;
        }
        let start = self.handed_over.unwrap_or(0);
        let end = self.frame.len().min(start + out.remaining());
        out.put_slice(&self.frame[start..end]);
        self.handed_over = Some(end);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Frames {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl fmt::Debug for Frames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Frames")
    }
}
