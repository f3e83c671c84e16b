//! The route that a message took and the way its header is written, for the spam filter.

use xxhash_rust::xxh3::xxh3_64;

use super::fields::Field;
use super::{Message, excerpt, verdicts};

const MAX_FIELD_BYTES: usize = 400;
const MAX_FIELD_TOKENS: usize = 10;
const MAX_SHAPE_BYTES: usize = 24;

pub(super) fn read(fields: &[Field], message: &mut Message) {
    let mut text = Vec::with_capacity(super::EXCERPT_BYTES);
    let mut previous = 0;
    let tokens = &mut message.header_tokens;
    for field in fields.iter().filter(|field| is_evidence(&field.name)) {
        let context = xxh3_64(field.name.as_bytes());
        tokens.add(std::mem::replace(&mut previous, context), field.name.as_bytes());
        let value = telling_part(field);
        if text.len() < super::EXCERPT_BYTES {
            text.extend_from_slice(&field.line[..=field.name.len()]);
            text.push(b' ');
            text.extend_from_slice(value);
            text.push(b'\n');
        }
        if tokens.is_full() {
            continue;
        }
        tokens.add(!context, &shape(value));
        let (value, recurs) = (value.to_ascii_lowercase(), recurring(&field.name));
        let words = value.split(|&byte| !(byte.is_ascii_alphanumeric() || b".-+".contains(&byte)));
        for word in words.filter(|word| recurs(word)).take(MAX_FIELD_TOKENS) {
            tokens.add(context, word);
        }
    }
    tokens.finish();
    message.excerpts.header = excerpt(&String::from_utf8_lossy(&text));
}

/// What clients and mail stores add after delivery would give away where a message was filed.
pub(super) fn is_evidence(name: &str) -> bool {
    const ADDED_LATER: [&str; 8] = [
        "status",
        "x-status",
        "x-keywords",
        "x-uid",
        "x-uidl",
        "x-label",
        "content-length",
        "lines",
    ];
    const PREFIXES: [&str; 6] =
        ["x-mozilla-", "x-imap", "x-evolution", "x-kmail-", "x-gmail-", "x-tuid"];
    !(ADDED_LATER.contains(&name)
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || verdicts::is_verdict(name))
}

/// Signatures and tracking blobs would crowd everything else out of the excerpt.
fn telling_part<'a>(field: &Field<'a>) -> &'a [u8] {
    let value = &field.value[..field.value.len().min(MAX_FIELD_BYTES)];
    if field.name.ends_with("-signature") {
        let mut tags = value.split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
        return tags.find(|tag| tag.starts_with(b"d=")).unwrap_or_default();
    }
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=\n\t ".contains(byte);
    let is_blob = field.name.starts_with("x-") && value.len() > 100 && value.iter().all(is_base64);
    if is_blob { &[] } else { value }
}

/// The test for those words of a field that could be seen again in another message.
fn recurring(name: &str) -> fn(&[u8]) -> bool {
    match name {
        "subject" => |_| false,
        "received" | "message-id" | "references" | "in-reply-to" => |word| word.contains(&b'.'),
        "date" | "delivery-date" => |word| word.starts_with(b"+") || word.starts_with(b"-"),
        _ => |word| word.len() > 1,
    }
}

/// `<20a.7@Host>` becomes `<9a.9@Aa>`: each program has its own way to write ids and dates.
fn shape(value: &[u8]) -> Vec<u8> {
    let mut shape = Vec::with_capacity(MAX_SHAPE_BYTES);
    for &byte in value {
        let class = match byte {
            b'0'..=b'9' => b'9',
            b'a'..=b'z' => b'a',
            b'A'..=b'Z' => b'A',
            0x80.. => 0x80,
            other => other,
        };
        if shape.last() != Some(&class) {
            shape.push(class);
        }
        if shape.len() == MAX_SHAPE_BYTES {
            break;
        }
    }
    shape
}
