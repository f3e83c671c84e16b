//! Hands async-imap one whole response at a time, as `grammar` has written it out again.
//!
//! That bounds what a server can make it allocate, and keeps its reader alive, which one parse error would end for good.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, BufReader, ReadBuf};

use super::grammar::tokens::announced_literal;
use super::grammar::{self, Line, Opening};
use super::transport::Stream;

/// Literals included. Mail is fetched in far smaller parts.
const MAX_RESPONSE: usize = 16 << 20;
const MAX_LINE: usize = 1 << 20;

pub struct Frames {
    stream: BufReader<Stream>,
    frame: Vec<u8>,
    line_start: usize,
    literal_left: usize,
    strict: Vec<u8>,
    /// What the latest response is.
    pub line: Line,
    /// How much of `strict`. Set once `frame` is whole.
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
            strict: Vec::new(),
            line: Line::Other,
            handed_over: None,
            failure: None,
        }
    }

    /// The bytes of the latest response.
    pub fn latest(&self) -> &[u8] {
        &self.frame
    }

    pub fn skip_latest(&mut self) {
        self.handed_over = Some(self.strict.len());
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
            let opening = || Opening::of(&self.frame);
            let literal = announced_literal(line).filter(|_| opening().may_have_literals());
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
                // What a literal that was announced too short leaves over is mail, not responses.
                let cut_off = self.line_start > 0 && !line.trim_ascii_end().ends_with(b")");
                if !(cut_off && opening().is("FETCH")) {
                    self.line = grammar::read(&self.frame, &mut self.strict);
                    return Poll::Ready(Ok(()));
                }
                self.line_start = self.frame.len();
            }
        }
    }
}

impl AsyncRead for Frames {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        out: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.handed_over == Some(self.strict.len()) {
            self.frame.clear();
            self.line_start = 0;
            self.handed_over = None;
        }
        if self.handed_over.is_none() {
            ready!(self.poll_frame(context))
                .inspect_err(|error| self.failure = Some(error.to_string()))?;
        }
        let start = self.handed_over.unwrap_or(0);
        let end = self.strict.len().min(start + out.remaining());
        out.put_slice(&self.strict[start..end]);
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
