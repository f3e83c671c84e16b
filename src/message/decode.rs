//! Encoded bytes as text.

use std::borrow::Cow;

use charset::Charset;
use encodify::{base64, rfc2047};
use mailparse::ParsedMail;
use mailparse::body::Body;

/// Where no charset is named. It contains ASCII, and is what headers may hold (RFC 6532).
fn utf8() -> Charset {
    Charset::for_encoding(encoding_rs::UTF_8)
}

pub(super) fn text<'a>(bytes: &'a [u8], charset: &[u8]) -> Cow<'a, str> {
    Charset::for_label_no_replacement(charset).unwrap_or_else(utf8).decode(bytes).0
}

/// A header's value, unfolded and with its encoded words decoded (RFC 2047).
pub fn header_text(value: &[u8]) -> Cow<'_, str> {
    rfc2047::decode_text(value, |charset, bytes, out| out.push_str(&text(bytes, charset)))
}

/// A part's content without its transfer encoding.
pub(super) fn content<'a>(part: &'a ParsedMail) -> Cow<'a, [u8]> {
    match part.get_body_encoded() {
        Body::Base64(body) => {
            let mut bytes = Vec::new();
            // Lists append plain footers to base64.
            base64::MIME.decode_prefix(body.get_raw(), &mut bytes);
            bytes.into()
        }
        Body::QuotedPrintable(body) => body.get_decoded().unwrap_or_default().into(),
        Body::SevenBit(body) | Body::EightBit(body) => body.get_raw().into(),
        Body::Binary(body) => body.get_raw().into(),
    }
}

pub(super) fn part_text(part: &ParsedMail) -> String {
    // mailparse reports a missing charset as ASCII, and cron names it whatever a job prints.
    let charset = match &*part.ctype.charset.to_ascii_lowercase() {
        "us-ascii" | "ansi_x3.4-1968" => "utf-8",
        _ => &part.ctype.charset,
    };
    text(&content(part), charset.as_bytes()).into_owned()
}
