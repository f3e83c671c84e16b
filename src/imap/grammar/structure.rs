//! `BODYSTRUCTURE`, written out again strictly. Its sender chose much of what is in it.

use std::io::Write;

use async_imap::imap_proto::Response;

use super::mend::{is_atom, literal};
use super::tokens::Token;

/// The item, with a space before it. Nothing if the parser would reject it, and the rest of its response with it.
pub(super) fn item(structure: &Token) -> Option<Vec<u8>> {
    let mut item = b" BODYSTRUCTURE ".to_vec();
    write(structure, &mut item)?;
    let trial = [b"* 1 FETCH (UID 1", &item[..], b")\r\n"].concat();
    Response::parse(&trial).is_ok_and(|(rest, _)| rest.is_empty()).then_some(item)
}

fn write(token: &Token, out: &mut Vec<u8>) -> Option<()> {
    let Some(list) = token.list() else {
        return match token.text() {
            Some(text) if matches!(token, Token::Atom(_)) && is_atom(text) => {
                write!(out, "{text}").ok()
            }
            // The parser knows "TEXT" and "MESSAGE" only in quotes, and leaves escapes as they are.
            Some(text) if is_atom(text) => write!(out, "\"{text}\"").ok(),
            _ => literal("", token.bytes()?, out),
        };
    };
    // No space stands between the parts that a multipart begins with (RFC 9051 §9).
    let parts = list.iter().take_while(|it| it.list().is_some()).count();
    out.push(b'(');
    for (at, token) in list.iter().enumerate() {
        out.extend((at >= parts.max(1)).then_some(b' '));
        write(token, out)?;
    }
    write!(out, ")").ok()
}
