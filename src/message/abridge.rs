//! A long message cut down to what a reader sees of it.

use std::borrow::Cow;

use foldhash::HashSet;
use mailparse::{DispositionType, parse_content_disposition, parse_content_type};

use super::{READ_LIMIT, SEARCH_LIMIT, TEXT_LIMIT, fields, without_carriage_returns};

/// What a MIME part is to a reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Text,
    Multipart,
    /// Clients show a forwarded message even if it is marked as an attachment.
    Forwarded,
    Attachment,
}

impl Part {
    /// `mimetype` is in lower case.
    pub fn of(mimetype: &str, attached: bool) -> Self {
        match mimetype {
            "message/rfc822" | "message/global" => Self::Forwarded,
            _ if mimetype.starts_with("multipart/") => Self::Multipart,
            _ if mimetype.starts_with("text/") && !attached => Self::Text,
            _ => Self::Attachment,
        }
    }
}

/// The header with the empty line that ends it, if that is within `READ_LIMIT`.
pub fn whole_header(raw: &[u8]) -> Option<&[u8]> {
    let opening = &raw[..raw.len().min(READ_LIMIT)];
    let mut start = 0;
    memchr::memchr_iter(b'\n', opening).find_map(|end| {
        let line = &opening[std::mem::replace(&mut start, end + 1)..end];
        line.iter().all(|&byte| byte == b'\r').then(|| &opening[..=end])
    })
}

/// The message without the content of its attachments, up to `TEXT_LIMIT`. This takes one pass, where
/// mailparse would take one for each level of nesting and keep every part.
pub(super) fn abridged(raw: &[u8]) -> Cow<'_, [u8]> {
    if raw.len() <= READ_LIMIT {
        return raw.into();
    }
    let mut rest = &raw[..raw.len().min(SEARCH_LIMIT)];
    let (mut kept, mut boundaries) = (Vec::new(), Boundaries::default());
    let mut at_header = true;
    while !rest.is_empty() && kept.len() < TEXT_LIMIT {
        let mut part = Part::Attachment;
        if at_header {
            let Some(header) = whole_header(rest) else {
                kept.extend_from_slice(&rest[..rest.len().min(READ_LIMIT)]);
                break;
            };
            kept.extend_from_slice(header);
            rest = &rest[header.len()..];
            part = boundaries.enter(header);
            if part == Part::Forwarded {
                continue;
            }
        }
        let (content, delimiter);
        (content, delimiter, at_header) = boundaries.next_in(rest);
        if part != Part::Attachment {
            kept.extend_from_slice(&content[..content.len().min(TEXT_LIMIT)]);
        }
        kept.extend_from_slice(&delimiter[..delimiter.len().min(TEXT_LIMIT)]);
        rest = &rest[content.len() + delimiter.len()..];
    }
    kept.truncate(TEXT_LIMIT);
    kept.into()
}

#[derive(Default)]
struct Boundaries(HashSet<Vec<u8>>);

impl Boundaries {
    /// Notes the boundary that a part's header declares.
    fn enter(&mut self, header: &[u8]) -> Part {
        let header = without_carriage_returns(header);
        let (fields, _) = fields::split(&header);
        let value = |name| fields.iter().find(|field| field.name == name).map(|field| field.text());
        let content_type = value("content-type").map(|value| parse_content_type(&value));
        let mut content_type = content_type.unwrap_or_default();
        let attached = value("content-disposition").is_some_and(|value| {
            parse_content_disposition(&value).disposition == DispositionType::Attachment
        });
        self.0.extend(content_type.params.remove("boundary").map(String::into_bytes));
        Part::of(&content_type.mimetype, attached)
    }

    /// What comes before the next delimiter line, that line, and whether a part follows it (RFC 2046 §5.1.1).
    fn next_in<'a>(&self, bytes: &'a [u8]) -> (&'a [u8], &'a [u8], bool) {
        let starts = memchr::memmem::find_iter(bytes, b"\n--").map(|at| at + 1);
        for start in bytes.starts_with(b"--").then_some(0).into_iter().chain(starts) {
            let (content, rest) = bytes.split_at(start);
            let line = memchr::memchr(b'\n', rest).map_or(rest, |end| &rest[..=end]);
            let name = line[2..].trim_ascii_end();
            let opens = self.0.contains(name);
            if opens || name.strip_suffix(b"--").is_some_and(|name| self.0.contains(name)) {
                return (content, line, opens);
            }
        }
        (bytes, &[], false)
    }
}
