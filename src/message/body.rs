//! The text that a reader of the message would see, and the form that it comes in.

use mailparse::{DispositionType, ParsedMail, parse_mail};

use super::domain::{link_host, organisation, with_ascii_domain};
use super::fields::{self, Field};
use super::{Part, Tokens, decode, html, without_carriage_returns};
use openssl::pkcs7::{Pkcs7, Pkcs7Flags};
use openssl::stack::Stack;
use openssl::x509::store::X509StoreBuilder;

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
    /// Where its first text ends. Any others repeat it in another form, or were added on the way.
    pub first_text_end: usize,
    /// The subjects and text of the messages that it encloses.
    pub forwarded: String,
    pub has_html: bool,
    pub has_delivery_status: bool,
    pub has_invitation: bool,
    pub has_attachment: bool,
    pub has_plain_text: bool,
    /// It reports that a message was read (RFC 8098).
    pub has_disposition: bool,
    pub is_encrypted: bool,
    pub deceptive_link: bool,
    /// In its HTML, before any quotation.
    pub links: usize,
    pub tables: usize,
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
    body.add_parts(fields, content, forwards);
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
    fn add_parts(&mut self, fields: &[Field], content: &[u8], forwards: usize) {
        match parse_mail(&mended(fields, content)) {
            Ok(mail) => {
                for part in mail.parts().filter(|part| part.subparts.is_empty()).take(MAX_PARTS) {
                    self.add_part(part, forwards);
                }
            }
            // Nested too deeply; the undecoded text still has words in it.
            Err(_) => self.text.push_str(&String::from_utf8_lossy(content)),
        }
    }

    fn add_wrapped(&mut self, raw: &[u8], forwards: usize) {
        let (fields, header_end) = fields::split(raw);
        self.add_parts(&fields, &raw[header_end..], forwards);
    }

    fn add_part(&mut self, part: &ParsedMail, forwards: usize) {
        let mimetype = part.ctype.mimetype.as_str();
        self.form.add(form::PART, mimetype.as_bytes());
        self.form.add(form::PART, part.ctype.charset.as_bytes());
        self.has_delivery_status |= mimetype.ends_with("delivery-status");
        self.has_disposition |= mimetype.ends_with("disposition-notification");
        if mimetype.ends_with("pkcs7-mime") {
            match signed_content(&decode::content(part)).filter(|_| forwards < MAX_FORWARDS) {
                Some(content) => {
                    return self.add_wrapped(&without_carriage_returns(&content), forwards + 1);
                }
                None => self.is_encrypted = true,
            }
        }
        self.is_encrypted |= mimetype == "application/pgp-encrypted";
        // A booking attaches an event too, but only to publish it (RFC 5546 §1.4).
        let method = part.ctype.params.get("method").filter(|_| mimetype == "text/calendar");
        self.has_invitation |= method.is_some_and(|method| !method.eq_ignore_ascii_case("publish"));
        let disposition = part.get_content_disposition();
        let attached = disposition.disposition == DispositionType::Attachment;
        // Some clients send documents inline.
        self.has_attachment |= attached || mimetype.starts_with("application/");
        let sort = Part::of(mimetype, attached);
        if sort == Part::Forwarded && forwards < MAX_FORWARDS {
            // A list or a relay wraps a message that it must not change, and adds no words of its own.
            let add = if self.text.trim().is_empty() && !attached {
                Self::add_wrapped
            } else {
                Self::add_forwarded
            };
            add(self, &without_carriage_returns(&decode::content(part)), forwards + 1);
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
            self.is_encrypted |= text.trim_start().starts_with("-----BEGIN PGP MESSAGE-----");
            self.text.push_str(clear_signed(&text).unwrap_or(&text));
        }
        self.text.push('\n');
        if self.text[..self.first_text_end].trim().is_empty() {
            self.first_text_end = self.text.len();
        }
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

/// What S/MIME has signed without encrypting it (RFC 8551 §3.5.2). The signature is not checked, and earns nothing.
fn signed_content(der: &[u8]) -> Option<Vec<u8>> {
    let (mut content, flags) = (Vec::new(), Pkcs7Flags::NOVERIFY | Pkcs7Flags::NOSIGS);
    let (certificates, store) = (Stack::new().ok()?, X509StoreBuilder::new().ok()?.build());
    Pkcs7::from_der(der)
        .ok()?
        .verify(&certificates, &store, None, Some(&mut content), flags)
        .ok()?;
    Some(content)
}

/// The text inside OpenPGP's cleartext signature (RFC 9580 §7).
fn clear_signed(text: &str) -> Option<&str> {
    let armoured = text.trim_start().strip_prefix("-----BEGIN PGP SIGNED MESSAGE-----")?;
    let (_, signed) = armoured.split_once("\n\n").or(armoured.split_once("\r\n\r\n"))?;
    signed.split("-----BEGIN PGP SIGNATURE-----").next()
}
