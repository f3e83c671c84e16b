//! Reads what servers really send.
//!
//! async-imap's parser rejects a whole response for one stray space, passes over an item that it cannot read, and
//! panics on `INTERNALDATE NIL`. So it is given only data about mail and folders, written out again strictly.

mod dates;
mod mend;
mod structure;
pub(super) mod tokens;

pub(super) use dates::read_date;
pub(super) use mend::{read_uid_set, read_validity};

/// What a response turned out to be.
#[derive(Debug, Default, PartialEq)]
pub(super) enum Line {
    Continue,
    Status(Status),
    /// CAPABILITY, ENABLED or NAMESPACE, and what follows the name.
    Trait(&'static str, String),
    /// For the parser, under this name.
    Data(&'static str),
    /// Data of this name that cannot be read.
    Garbled(&'static str),
    /// Nothing that mailroost uses.
    #[default]
    Other,
}

/// OK, NO, BAD, BYE or PREAUTH (RFC 9051 §7.1).
#[derive(Debug, PartialEq)]
pub(super) struct Status {
    pub tag: String,
    pub word: &'static str,
    /// All that follows the word, with the code.
    pub text: String,
}

impl Status {
    /// The words that follow the name, if this is its response code.
    pub fn code(&self, name: &str) -> Option<Vec<&str>> {
        let code = self.text.strip_prefix('[')?;
        // A keyword in a list of flags may have a bracket in it.
        let end = code.find(")]").or_else(|| code.find(']')).unwrap_or(code.len());
        let mut words =
            code[..end].split([' ', '\t', '(', ')', '"', ']']).filter(|it| !it.is_empty());
        words.next()?.eq_ignore_ascii_case(name).then(|| words.collect())
    }

    pub fn has_code_among(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.code(name).is_some())
    }
}

const STATUSES: [&str; 5] = ["OK", "NO", "BAD", "BYE", "PREAUTH"];
const TRAITS: [&str; 3] = ["CAPABILITY", "ENABLED", "NAMESPACE"];

/// The start of a response, such as `* 3 FETCH`.
pub(super) struct Opening<'a> {
    tag: &'a [u8],
    number: Option<u32>,
    name: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Opening<'a> {
    pub fn of(response: &'a [u8]) -> Self {
        let take = |from: &'a [u8], belongs: fn(&u8) -> bool| {
            let from = from.trim_ascii_start();
            from.split_at(from.iter().position(|byte| !belongs(byte)).unwrap_or(from.len()))
        };
        let (tag, rest) = match response.trim_ascii_start() {
            marked @ [b'*' | b'+', ..] => marked.split_at(1),
            tagged => take(tagged, |byte| !byte.is_ascii_whitespace()),
        };
        let (number, rest) = take(rest, |byte| byte.is_ascii_digit() || b"+-".contains(byte));
        let (name, rest) = take(rest, u8::is_ascii_alphabetic);
        Self { tag, number: String::from_utf8_lossy(number).parse().ok(), name, rest }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }

    /// Free text may end in braces without announcing anything.
    pub fn may_have_literals(&self) -> bool {
        self.tag == b"*" && self.among(&STATUSES).is_none()
    }

    fn among(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.is(name))
    }
}

/// Fills `strict` with what the parser is to be given, which is always one whole response.
pub(super) fn read(response: &[u8], strict: &mut Vec<u8>) -> Line {
    let opening = Opening::of(response);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes.trim_ascii()).into_owned();
    strict.clear();
    let line = if opening.tag == b"+" {
        Line::Continue
    } else if let Some(word) = opening.among(&STATUSES) {
        Line::Status(Status { tag: text(opening.tag), word, text: text(opening.rest) })
    } else if opening.tag != b"*" {
        // Exchange follows a good MOVE with a COPYUID line that has no tag at all.
        Line::Other
    } else if let Some(name) = opening.among(&TRAITS) {
        Line::Trait(name, text(opening.rest))
    } else if let Some(name) = opening.among(&mend::NAMES) {
        tokens::split(opening.rest)
            .and_then(|tokens| mend::write(name, opening.number, &tokens, strict))
            .map_or(Line::Garbled(name), |()| Line::Data(name))
    } else {
        Line::Other
    };
    if !matches!(line, Line::Data(_)) {
        strict.clear();
        strict.extend(b"* OK");
    }
    strict.extend(b"\r\n");
    line
}

#[cfg(test)]
mod tests;
