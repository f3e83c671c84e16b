//! Writes data out again by the strict grammar, without the parts that mailroost does not use.

use std::io::Write;
use std::ops::RangeInclusive;

use super::structure;
use super::tokens::Token;

pub(super) const NAMES: [&str; 8] =
    ["EXISTS", "EXPUNGE", "FETCH", "LIST", "STATUS", "SEARCH", "ESEARCH", "VANISHED"];

/// A few bytes of ESEARCH can stand for any number of messages.
const MAX_FOUND: usize = 200_000;
/// The parser takes the start of a longer attribute for one of these, and then fails.
const MATCHED_BY_PREFIX: [&str; 11] = [
    "\\noinferiors",
    "\\noselect",
    "\\marked",
    "\\unmarked",
    "\\all",
    "\\archive",
    "\\drafts",
    "\\flagged",
    "\\junk",
    "\\sent",
    "\\trash",
];

/// Nothing if the response cannot be read.
pub(super) fn write(
    name: &str,
    number: Option<u32>,
    tokens: &[Token],
    out: &mut Vec<u8>,
) -> Option<()> {
    match name {
        "FETCH" => fetch(number.unwrap_or(0), tokens, out),
        "LIST" => list(tokens, out),
        "STATUS" => status(tokens, out),
        // A list at the end is the MODSEQ of RFC 7162 §3.1.5.
        "SEARCH" => {
            let found = tokens.iter().filter(|it| it.list().is_none() && !it.is("NIL"));
            search(sets_in(found)?, out)
        }
        // IMAP4rev2 answers every search so (RFC 9051 §7.3.4).
        "ESEARCH" => search(sets_in(tokens.iter().skip_while(|it| !it.is("ALL")).nth(1))?, out),
        "VANISHED" => vanished(tokens, out),
        _ => write!(out, "* {} {name}", number?).ok(),
    }
}

/// UIDVALIDITY is only ever compared, so any value will do as long as it stays the same. Here 0 means "none".
pub(in crate::imap) fn read_validity(text: &str) -> u32 {
    match text.trim().parse() {
        Ok(0) | Err(_) => xxhash_rust::xxh3::xxh3_64(text.trim().as_bytes()) as u32 | 1,
        Ok(validity) => validity,
    }
}

/// Such as `1:3,7`. Each range ascends.
pub(in crate::imap) fn read_uid_set(text: &str) -> Option<Vec<RangeInclusive<u32>>> {
    let range = |range: &str| {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        Some(first.min(last)..=first.max(last))
    };
    text.split(',').filter(|range| !range.is_empty()).map(range).collect()
}

fn sets_in<'a>(
    tokens: impl IntoIterator<Item = &'a Token<'a>>,
) -> Option<Vec<RangeInclusive<u32>>> {
    let sets = tokens.into_iter().map(|token| read_uid_set(token.text()?));
    Some(sets.collect::<Option<Vec<_>>>()?.concat())
}

fn fetch(position: u32, tokens: &[Token], out: &mut Vec<u8>) -> Option<()> {
    let items = tokens.first()?.list()?;
    let pairs = || items.iter().zip(items.iter().skip(1));
    let value = |name: &str| pairs().find(|(key, _)| key.is(name)).map(|(_, value)| value);
    // The parser wants one item at least.
    write!(out, "* {position} FETCH (MODSEQ (1)").ok()?;
    if let Some(uid) = value("UID").filter(|uid| !uid.is("NIL")) {
        // Two of them mean that a literal of the wrong length has run two responses together.
        let alone = pairs().all(|(key, other)| !key.is("UID") || other == uid);
        write!(out, " UID {}", uid.number::<u32>().filter(|&uid| uid > 0 && alone)?).ok()?;
    }
    if let Some(flags) = value("FLAGS") {
        write!(out, " FLAGS ({})", flags_in(flags).collect::<Vec<_>>().join(" ")).ok()?;
    }
    if let Some(size) = value("RFC822.SIZE").and_then(Token::number::<u32>) {
        write!(out, " RFC822.SIZE {size}").ok()?;
    }
    if let Some(id) = value("X-GM-MSGID").and_then(Token::number::<u64>) {
        write!(out, " X-GM-MSGID {id}").ok()?;
    }
    if let Some(id) = value("EMAILID").and_then(|id| flags_in(id).find(|id| is_atom(id))) {
        write!(out, " EMAILID ({id})").ok()?;
    }
    if let Some(Token::Text(date)) = value("INTERNALDATE") {
        literal(" INTERNALDATE ", date, out)?;
    }
    out.extend(value("BODYSTRUCTURE").and_then(structure::item).unwrap_or_default());
    for (section, value) in pairs().filter_map(|(key, value)| Some((section_named(key)?, value))) {
        let text = match value {
            Token::Text(text) => text,
            _ => value.is("NIL").then_some(&[][..])?,
        };
        literal(&format!(" BODY[{section}] "), text, out)?;
    }
    write!(out, ")").ok()
}

/// Such as `1.2.MIME`. Any other section is asked for alone, and so needs no name.
fn section_named(key: &Token) -> Option<String> {
    let name = key.text().filter(|_| matches!(key, Token::Atom(_)))?.to_ascii_uppercase();
    let ("BODY" | "BODY.PEEK", rest) =
        name.split_once('[').or(key.is("RFC822").then_some(("BODY", "]")))?
    else {
        return None;
    };
    let section = rest.split_once(']')?.0.trim();
    let is_number = |it: &str| !it.starts_with('+') && it.parse::<u32>().is_ok();
    let mut path = section.rsplit('.');
    let is_path = path
        .next()
        .is_some_and(|last| is_number(last) || ["HEADER", "MIME", "TEXT"].contains(&last))
        && path.all(is_number);
    Some(if is_path { section.to_owned() } else { String::new() })
}

/// A keyword that is no atom is none of those that mailroost follows.
fn flags_in<'a>(list: &'a Token) -> impl Iterator<Item = &'a str> {
    let names = list.leaves().into_iter().filter(|it| !it.is("NIL")).filter_map(Token::text);
    names.filter(|name| is_atom(name.strip_prefix('\\').unwrap_or(name)))
}

pub(super) fn is_atom(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_graphic() && !b"(){%*\"\\]".contains(&byte))
}

fn list(tokens: &[Token], out: &mut Vec<u8>) -> Option<()> {
    let [attributes, delimiter, name @ ..] = tokens else { return None };
    let parses = |attribute: &&str| {
        let attribute = attribute.to_ascii_lowercase();
        let trips = |known: &&str| attribute.strip_prefix(known).is_some_and(|it| !it.is_empty());
        attribute.starts_with('\\') && !MATCHED_BY_PREFIX.iter().any(trips)
    };
    let attributes: Vec<_> = flags_in(attributes).filter(parses).collect();
    let delimiter = match delimiter.text()? {
        text if text.is_empty() || delimiter.is("NIL") => "NIL".to_owned(),
        text if text.chars().count() == 1 => crate::imap::names::quote(text),
        _ => return None,
    };
    literal(&format!("* LIST ({}) {delimiter} ", attributes.join(" ")), &folder_name(name)?, out)
}

fn status(tokens: &[Token], out: &mut Vec<u8>) -> Option<()> {
    let (items, name) = tokens.split_last()?;
    let items = items.list()?;
    let item = |(key, value): (&Token, &Token)| {
        let name = key.text()?.to_ascii_uppercase();
        let value: u64 = match &*name {
            "UIDVALIDITY" => read_validity(value.text()?).into(),
            "MESSAGES" | "UIDNEXT" | "UNSEEN" => value.number::<u32>()?.into(),
            "HIGHESTMODSEQ" => value.number()?,
            _ => return None,
        };
        Some(format!("{name} {value}"))
    };
    let items: Vec<_> = items.iter().zip(items.iter().skip(1)).filter_map(item).collect();
    literal("* STATUS ", &folder_name(name)?, out)?;
    write!(out, " ({})", items.join(" ")).ok()
}

/// It may have spaces and no quotes. A list after it is extended data (RFC 5258 §3.4).
fn folder_name(tokens: &[Token]) -> Option<Vec<u8>> {
    let words: Vec<_> = tokens.iter().map_while(Token::bytes).collect();
    (!words.is_empty()).then(|| words.join(&b' '))
}

fn search(found: Vec<RangeInclusive<u32>>, out: &mut Vec<u8>) -> Option<()> {
    let mut found = found.into_iter().flatten().filter(|&uid| uid > 0);
    out.extend(b"* SEARCH");
    found.by_ref().take(MAX_FOUND).try_for_each(|uid| write!(out, " {uid}")).ok()?;
    found.next().is_none().then_some(())
}

fn vanished(tokens: &[Token], out: &mut Vec<u8>) -> Option<()> {
    let earlier = tokens.first().is_some_and(|first| first.list().is_some());
    let uids = sets_in(&tokens[usize::from(earlier)..])?;
    let uids: Vec<_> = uids.iter().map(|it| format!("{}:{}", it.start(), it.end())).collect();
    match (earlier, uids.is_empty()) {
        (_, true) => write!(out, "* OK"),
        (true, _) => write!(out, "* VANISHED (EARLIER) {}", uids.join(",")),
        (false, _) => write!(out, "* VANISHED {}", uids.join(",")),
    }
    .ok()
}

pub(super) fn literal(before: &str, bytes: &[u8], out: &mut Vec<u8>) -> Option<()> {
    write!(out, "{before}{{{}}}\r\n", bytes.len()).ok()?;
    out.write_all(bytes).ok()
}
