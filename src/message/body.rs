//! The text that a reader of the message would see, and the form that it comes in.

use mailparse::{DispositionType, ParsedMail, parse_mail};

use super::domain::{link_host, organisation, with_ascii_domain};
use super::fields::{self, Field};
use super::{Part, Tokens, decode, html, without_carriage_returns};

const MAX_PARTS: usize = 256;
const MAX_FORWARDS: usize = 8;
const MAX_LINK_BYTES: usize = 200;
const MAX_SITES: usize = 32;
const MAX_PLAIN_LINKS: usize = 16;

/// Contexts of form tokens.
pub(super) mod form {
    pub const PART: u64 = 1;
    pub const FILE_TYPE: u64 = 2;
    pub const SITE: u64 = 3;
    pub const TAG: u64 = 4;
    pub const ATTRIBUTE: u64 = 5;
}

#[derive(Default)]
pub struct Body {
    pub text: String,
    /// The subjects and text of the messages that it encloses.
    pub forwarded: String,
    pub has_html: bool,
    pub has_delivery_status: bool,
    pub has_invitation: bool,
    pub has_plain_text: bool,
    pub deceptive_link: bool,
    /// The organisations that it links to.
    pub sites: Vec<String>,
    pub form: Tokens,
}

/// `content` starts with the empty line that ends the header.
pub(super) fn read(fields: &[Field], content: &[u8]) -> Body {
    read_within(0, fields, content)
}

/// `forwards` is the number of messages that enclose this one.
fn read_within(forwards: usize, fields: &[Field], content: &[u8]) -> Body {
    let mut body = Body::default();
    match parse_mail(&mended(fields, content)) {
        Ok(mail) => {
            for part in mail.parts().filter(|part| part.subparts.is_empty()).take(MAX_PARTS) {
                body.add_part(part, forwards);
            }
        }
        // Nested too deeply; the undecoded text still has words in it.
        Err(_) => body.text = String::from_utf8_lossy(content).into_owned(),
    }
    body.form.finish();
    body
}

/// The message without what makes mailparse refuse all of it: a header that starts with a space.
fn mended(fields: &[Field], content: &[u8]) -> Vec<u8> {
    let mut mail = Vec::with_capacity(content.len() + 256);
    for field in fields.iter().filter(|field| field.name.starts_with("content-")) {
        mail.extend_from_slice(field.line);
        mail.push(b'\n');
    }
    let mut copied = 0;
    for boundary in memchr::memmem::find_iter(content, b"\n--") {
        let Some(length) = memchr::memchr(b'\n', &content[boundary + 1..]) else { break };
        let next_line = boundary + length + 2;
        mail.extend_from_slice(&content[copied..next_line]);
        copied = next_line + content[next_line..].iter().take_while(|&&byte| byte == b' ').count();
    }
    mail.extend_from_slice(&content[copied..]);
    mail
}

impl Body {
    fn add_part(&mut self, part: &ParsedMail, forwards: usize) {
        let mimetype = part.ctype.mimetype.as_str();
        self.form.add(form::PART, mimetype.as_bytes());
        self.form.add(form::PART, part.ctype.charset.as_bytes());
        self.has_delivery_status |= mimetype.ends_with("delivery-status");
        // A booking attaches an event too, but only to publish it (RFC 5546 §1.4).
        let method = part.ctype.params.get("method").filter(|_| mimetype == "text/calendar");
        self.has_invitation |= method.is_some_and(|method| !method.eq_ignore_ascii_case("publish"));
        let disposition = part.get_content_disposition();
        let attached = disposition.disposition == DispositionType::Attachment;
        let sort = Part::of(mimetype, attached);
        if sort == Part::Forwarded && forwards < MAX_FORWARDS {
            self.add_forwarded(&without_carriage_returns(&decode::content(part)), forwards + 1);
        }
        if matches!(sort, Part::Forwarded | Part::Attachment) {
            let name = disposition.params.get("filename").or(part.ctype.params.get("name"));
            if let Some((_, extension)) = name.and_then(|name| name.rsplit_once('.')) {
                self.form.add(form::FILE_TYPE, extension.to_lowercase().as_bytes());
            }
            return;
        }
        let mut text = decode::part_text(part);
        if mimetype == "text/html" {
            self.has_html = true;
            html::read(&text, self);
        } else {
            // Such a line may have been broken within a word (RFC 3676 §4.2).
            if part.ctype.params.get("delsp").is_some_and(|it| it.eq_ignore_ascii_case("yes")) {
                text = text.replace(" \r\n", "").replace(" \n", "");
            }
            for start in memchr::memmem::find_iter(text.as_bytes(), b"http").take(MAX_PLAIN_LINKS) {
                self.add_link(&text[start..]);
            }
            self.has_plain_text = true;
            self.text.push_str(&text);
        }
        self.text.push('\n');
    }

    /// Only its words count: a forwarded advert does not make a friend's mail one.
    fn add_forwarded(&mut self, raw: &[u8], forwards: usize) {
        let (fields, header_end) = fields::split(raw);
        let subject = fields.iter().find(|field| field.name == "subject").map(Field::text);
        let inner = read_within(forwards, &fields, &raw[header_end..]);
        self.forwarded.extend([&*subject.unwrap_or_default(), "\n", &inner.text, &inner.forwarded]);
    }

    /// Returns the organisation that the link leads to.
    pub fn add_link(&mut self, link: &str) -> Option<String> {
        let site = linked_site(link)?;
        if self.sites.len() >= MAX_SITES || self.sites.contains(&site) {
            return Some(site);
        }
        self.sites.push(site.clone());
        let numeric = site.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let ending = if numeric { "0" } else { site.rsplit('.').next().unwrap_or("") };
        self.form.add(form::SITE, site.as_bytes());
        self.form.add(form::SITE, ending.as_bytes());
        Some(site)
    }
}

pub(super) fn linked_site(link: &str) -> Option<String> {
    let link = crate::text::clip(link.trim_start(), MAX_LINK_BYTES).to_ascii_lowercase();
    let host = link_host(&link)?.trim_end_matches(|c: char| c.is_ascii_punctuation());
    Some(organisation(&with_ascii_domain(host)).to_owned())
}
