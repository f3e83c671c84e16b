//! A header as a list of fields. Unlike mailparse, this reads on past a broken line.

use super::decode;

/// No more of one field than this is decoded.
const MAX_DECODED_BYTES: usize = 4096;
const MAX_NAME_BYTES: usize = 76;

pub struct Field<'a> {
    /// Lower-cased.
    pub name: String,
    /// Neither unfolded nor decoded.
    pub value: &'a [u8],
    /// Name and value as they were written.
    pub line: &'a [u8],
}

impl<'a> Field<'a> {
    fn new(line: &'a [u8]) -> Option<Self> {
        let colon = memchr::memchr(b':', line).filter(|&colon| colon <= MAX_NAME_BYTES)?;
        let name = str::from_utf8(&line[..colon]).ok()?.trim_end();
        (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic())).then(|| Self {
            name: name.to_ascii_lowercase(),
            value: line[colon + 1..].trim_ascii(),
            line,
        })
    }

    pub fn bounded_value(&self) -> &'a [u8] {
        let Some(start) = self.value.get(..MAX_DECODED_BYTES) else { return self.value };
        // Ending at a comma keeps the last address whole.
        &start[..memchr::memrchr(b',', start).unwrap_or(start.len())]
    }

    /// Unfolded, with encoded words decoded.
    pub fn text(&self) -> String {
        decode::header_text(self.bounded_value()).into_owned()
    }

    /// For fields that are read by machines.
    pub fn lower_case(&self) -> String {
        String::from_utf8_lossy(self.value).to_ascii_lowercase()
    }
}

/// The fields of a message whose lines end in LF, and the offset at which its header ends.
pub(super) fn split(raw: &[u8]) -> (Vec<Field<'_>>, usize) {
    let mut fields = Vec::with_capacity(32);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', raw).chain([raw.len()]) {
        if end <= start {
            break;
        }
        if !matches!(raw.get(end + 1), Some(b' ' | b'\t')) {
            fields.extend(Field::new(&raw[start..end]));
            start = end + 1;
        }
    }
    (fields, start.min(raw.len()))
}

/// Drops comments and quoted strings, which hold text of the sender's choosing, and unfolds.
pub(super) fn without_comments(value: &str) -> String {
    let mut plain = String::with_capacity(value.len());
    let (mut depth, mut quoted) = (0_usize, false);
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '"' if depth == 0 => quoted = !quoted,
            _ if quoted => {}
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            _ => plain.push(if c.is_whitespace() { ' ' } else { c }),
        }
    }
    // A sender's stray bracket, echoed by the server, must not swallow the failures after it.
    if depth > 0 || quoted { value.replace("=pass", "") } else { plain }
}
