//! The messages of one mbox file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::file::{LineEnd, is_header};
use super::{Location, dates, takeout, without_bom};

/// Longer lines are taken in pieces, so that a file without line breaks costs no memory.
const LINE_BYTES: u64 = 4096;
const MOZILLA_EXPUNGED: u16 = 0x0008;

pub struct Found {
    pub location: Location,
    /// The value of Takeout's header.
    pub labels: Option<Vec<u8>>,
    /// Takeout writes Gmail's number for the message where the sender belongs.
    pub gmail_id: Option<u64>,
}

/// `file` is the number by which locations name `path`.
pub fn locate(path: &Path, file: usize, line_end: LineEnd) -> io::Result<Vec<Found>> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut scan = Scan::default();
    let (mut line, mut offset, mut at_line_start) = (Vec::new(), 0, true);
    while reader.by_ref().take(LINE_BYTES).read_until(line_end as u8, &mut line)? > 0 {
        let end = offset + line.len() as u64;
        if at_line_start {
            let next = Location {
                file,
                offset: end,
                length: 0,
                stamp: None,
                doubtful: false,
                in_mbox: true,
                line_end,
            };
            scan.take_line(if offset == 0 { without_bom(&line) } else { &line }, next);
        }
        (offset, at_line_start) = (end, line.ends_with(&[line_end as u8]));
        line.clear();
    }
    scan.close(offset - scan.blank_bytes);
    Ok(scan.found)
}

#[derive(Default)]
struct Scan {
    found: Vec<Found>,
    open: Option<Found>,
    /// A From line that starts a message if a header follows, and where the message before ends.
    suspect: Option<(Found, u64)>,
    in_header: bool,
    in_labels: bool,
    /// The open message is deleted, or is a server's bookkeeping.
    void: bool,
    /// The length of the previous line, if that was blank.
    blank_bytes: u64,
}

impl Scan {
    /// `after` is where a message would lie that began after this line.
    fn take_line(&mut self, line: &[u8], after: Location) {
        if let Some((next, previous_end)) = self.suspect.take()
            && is_header(line)
        {
            self.begin(next, previous_end);
        }
        let blank = matches!(line, b"\n" | b"\r\n" | b"\r");
        if let Some(envelope) = line.strip_prefix(b"From ") {
            let envelope = String::from_utf8_lossy(envelope);
            let stamp = dates::in_from_line(&envelope);
            // Thunderbird writes a dash for the sender, and the time of download.
            let doubtful = envelope.starts_with("- ");
            let gmail_id = envelope.split_once("@xxx ").and_then(|(id, _)| id.parse().ok());
            let previous_end = after.offset - line.len() as u64 - self.blank_bytes;
            let next =
                Found { location: Location { stamp, doubtful, ..after }, labels: None, gmail_id };
            if self.open.is_none() || (stamp.is_some() && self.blank_bytes > 0) {
                self.begin(next, previous_end);
            } else if stamp.is_some() || self.blank_bytes > 0 || envelope.trim_ascii().len() <= 1 {
                // Some writers escape no From in a body, and some leave out the blank line.
                self.suspect = Some((next, previous_end));
            }
        } else if self.in_header {
            self.in_header = !blank;
            self.void |= voids_message(line);
            self.note_labels(line);
        }
        self.blank_bytes = if blank { line.len() as u64 } else { 0 };
    }

    /// Mail that Thunderbird has imported keeps its old labels wherever it is filed afterwards.
    fn note_labels(&mut self, line: &[u8]) {
        let Some(open) = self.open.as_mut().filter(|open| !open.location.doubtful) else { return };
        let continued = self.in_labels && matches!(line.first(), Some(b' ' | b'\t'));
        let first = line.strip_prefix(takeout::HEADER).filter(|_| open.labels.is_none());
        let value = if continued { Some(line) } else { first };
        self.in_labels = value.is_some();
        if let Some(value) = value {
            open.labels.get_or_insert_default().extend_from_slice(value);
        }
    }

    fn begin(&mut self, next: Found, previous_end: u64) {
        self.close(previous_end);
        (self.open, self.in_header, self.in_labels, self.void) = (Some(next), true, false, false);
    }

    fn close(&mut self, end: u64) {
        if let Some(mut open) = self.open.take().filter(|_| !self.void) {
            open.location.length = end.saturating_sub(open.location.offset);
            self.found.push(open);
        }
    }
}

fn voids_message(header: &[u8]) -> bool {
    let status = header
        .strip_prefix(b"X-Mozilla-Status:")
        .and_then(|value| u16::from_str_radix(std::str::from_utf8(value).ok()?.trim(), 16).ok());
    status.is_some_and(|flags| flags & MOZILLA_EXPUNGED != 0)
        || header.starts_with(b"Subject: DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA")
}

/// Takes one `>` off each line that has `From ` after nothing but `>` (mboxrd).
pub fn unescape(message: &mut Vec<u8>) {
    let escapes: Vec<usize> = memchr::memmem::find_iter(message, b">From ")
        .filter(|&at| {
            message[..at].iter().rfind(|&&byte| byte != b'>').is_none_or(|&byte| byte == b'\n')
        })
        .collect();
    let ends = escapes.iter().skip(1).copied().chain([message.len()]);
    for (removed, (&at, end)) in escapes.iter().zip(ends).enumerate() {
        message.copy_within(at + 1..end, at - removed);
    }
    message.truncate(message.len() - escapes.len());
}
