//! Splits a response into atoms, strings and lists, however it is spaced.

use std::borrow::Cow;

/// The parser recurses into each list of a `BODYSTRUCTURE`, whose depth a message's sender chooses.
const MAX_DEPTH: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    Atom(&'a [u8]),
    /// A quoted string without its escapes, or a literal.
    Text(Cow<'a, [u8]>),
    List(Vec<Token<'a>>),
}

impl Token<'_> {
    /// Servers quote what should be bare, and leave bare what should be quoted.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Atom(bytes) => Some(bytes),
            Self::Text(bytes) => Some(bytes),
            Self::List(_) => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes()?).ok()
    }

    pub fn number<T: std::str::FromStr>(&self) -> Option<T> {
        self.text()?.trim().parse().ok()
    }

    pub fn is(&self, word: &str) -> bool {
        matches!(self, Self::Atom(atom) if atom.eq_ignore_ascii_case(word.as_bytes()))
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The atoms and strings in it, at any depth.
    pub fn leaves(&self) -> Vec<&Self> {
        self.list().map_or_else(|| vec![self], |list| list.iter().flat_map(Self::leaves).collect())
    }
}

/// A list that is left open ends with the response. One that is closed too often gives nothing,
/// since what it seemed to hold may be only a part. Lists that lie too deep are flattened.
pub fn split(mut rest: &[u8]) -> Option<Vec<Token<'_>>> {
    let (mut open, mut current, mut too_deep) = (Vec::new(), Vec::new(), 0_usize);
    loop {
        rest = rest.trim_ascii_start();
        let token = match rest.first() {
            None if open.is_empty() => return Some(current),
            Some(b'(') if open.len() == MAX_DEPTH => {
                (rest, too_deep) = (&rest[1..], too_deep + 1);
                continue;
            }
            Some(b')') if too_deep > 0 => {
                (rest, too_deep) = (&rest[1..], too_deep - 1);
                continue;
            }
            Some(b'(') => {
                rest = &rest[1..];
                open.push(std::mem::take(&mut current));
                continue;
            }
            None | Some(b')') => {
                rest = rest.get(1..).unwrap_or_default();
                Token::List(std::mem::replace(&mut current, open.pop()?))
            }
            Some(_) => {
                let token;
                (token, rest) =
                    quoted(rest).or_else(|| literal(rest)).unwrap_or_else(|| atom(rest));
                token
            }
        };
        current.push(token);
    }
}

/// The length of the literal that this line announces at its end.
pub fn announced_literal(line: &[u8]) -> Option<usize> {
    let line = line.strip_suffix(b"\n")?.trim_ascii_end();
    length_in(&line[memchr::memrchr(b'{', line)?..])
}

fn length_in(braces: &[u8]) -> Option<usize> {
    let digits = braces.strip_prefix(b"{")?.strip_suffix(b"}")?.trim_ascii();
    let digits = digits.strip_suffix(b"+").unwrap_or(digits);
    let numeric = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    numeric.then(|| String::from_utf8_lossy(digits).parse().unwrap_or(usize::MAX))
}

fn literal(input: &[u8]) -> Option<(Token<'_>, &[u8])> {
    let input =
        Some(input.strip_prefix(b"~").unwrap_or(input)).filter(|it| it.starts_with(b"{"))?;
    let (line, rest) = input.split_at(input.iter().take(32).position(|&byte| byte == b'\n')? + 1);
    let (text, rest) = rest.split_at_checked(length_in(line.trim_ascii_end())?)?;
    Some((Token::Text(text.into()), rest))
}

fn quoted(input: &[u8]) -> Option<(Token<'_>, &[u8])> {
    let (mut text, mut rest) = (Vec::new(), input.strip_prefix(b"\"")?);
    loop {
        match rest {
            [] | [b'\n', ..] => return None,
            [b'"', after @ ..] => return Some((Token::Text(text.into()), after)),
            // A backslash before anything else was not escaped, and stands for itself.
            [b'\\', byte @ (b'"' | b'\\'), after @ ..] | [byte, after @ ..] => {
                text.push(*byte);
                rest = after;
            }
        }
    }
}

fn atom(input: &[u8]) -> (Token<'_>, &[u8]) {
    let ends = |byte: &u8| byte.is_ascii_whitespace() || b"()".contains(byte);
    let length = section_length(input).or_else(|| input.iter().position(ends));
    let (atom, rest) = input.split_at(length.unwrap_or(input.len()));
    (Token::Atom(atom), rest)
}

/// `BODY[HEADER.FIELDS (TO)]<0>` is one name, with all its spaces and brackets.
fn section_length(input: &[u8]) -> Option<usize> {
    let opens =
        |name: &[u8]| input.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name));
    let end_of = |close: u8, from: usize| {
        Some(from + input[from..].iter().take(256).position(|&byte| byte == close)? + 1)
    };
    let end = (opens(b"BODY[") || opens(b"BODY.PEEK[")).then(|| end_of(b']', 0))??;
    if input[end..].trim_ascii_start().starts_with(b"<") { end_of(b'>', end) } else { Some(end) }
}
