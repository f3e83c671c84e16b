//! What a file holds, told from its first lines.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::layout::has_extension;
use super::without_bom;

const SAMPLE_BYTES: u64 = 16 * 1024;
/// Every message has one of these, and a text that merely begins `Note:` has none.
const MAIL_FIELDS: [&str; 5] = ["from:", "date:", "subject:", "received:", "message-id:"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEnd {
    /// With or without a CR before it.
    Lf = b'\n' as isize,
    /// As classic Mac OS saved text.
    Cr = b'\r' as isize,
}

pub enum Contents {
    Mbox(LineEnd),
    Message(LineEnd),
    /// White space at most, or the bookkeeping of a client or server.
    Nothing,
    Other,
}

pub fn examine(path: &Path) -> io::Result<Contents> {
    let mut sample = Vec::new();
    File::open(path)?.take(SAMPLE_BYTES).read_to_end(&mut sample)?;
    let text = without_bom(&sample).trim_ascii_start();
    let first_break = text.iter().skip_while(|byte| !b"\r\n".contains(byte));
    let mut first_break = first_break.take_while(|byte| b"\r\n".contains(byte)).peekable();
    let only_cr = first_break.peek().is_some() && first_break.all(|&byte| byte == b'\r');
    let line_end = if only_cr { LineEnd::Cr } else { LineEnd::Lf };
    let header =
        || text.split(|&byte| byte == line_end as u8).take_while(|it| !it.trim_ascii().is_empty());
    let is_mail_field = |line: &[u8]| {
        let starts = |name: &&str| {
            line.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()))
        };
        MAIL_FIELDS.iter().any(starts)
    };
    let has_envelope = text.starts_with(b"From ");
    Ok(match () {
        () if has_envelope && !has_extension(path, "eml") => Contents::Mbox(line_end),
        () if text.is_empty() || is_bookkeeping(path) => Contents::Nothing,
        () if has_extension(path, "mbox") => {
            return Err(io::Error::other("it does not begin with a From line"));
        }
        () if (has_envelope || is_header(text)) && header().any(is_mail_field) => {
            Contents::Message(line_end)
        }
        () => Contents::Other,
    })
}

pub fn is_header(line: &[u8]) -> bool {
    let name =
        line.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
    name > 0 && line.get(name) == Some(&b':') && !line[name..].starts_with(b"://")
}

fn is_bookkeeping(path: &Path) -> bool {
    const STARTS: [&str; 6] =
        [".", "dovecot", "courier", "maildir", "subscriptions", "table_of_contents"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    STARTS.iter().any(|start| name.starts_with(start))
        && !has_extension(path, "mbox")
        && !has_extension(path, "eml")
        || ["msf", "dat", "plist"].iter().any(|extension| has_extension(path, extension))
}
