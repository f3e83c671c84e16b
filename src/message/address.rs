//! Mail addresses, read leniently.

use encodify::{base64, rfc2047};
use mail_parser::parsers::MessageStream;
use serde::{Deserialize, Serialize};

use super::fields::Field;
use super::unicode::composed;
use super::{decode, with_ascii_domain};
use crate::text::clip;

/// Addresses past this many in one header are ignored.
const MAX_ADDRESSES: usize = 32;
const MAX_PART_BYTES: usize = 254;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Address {
    /// Lower-cased, with its domain in ASCII; empty when the header has none.
    pub email: String,
    pub name: String,
}

impl Address {
    fn new(email: &str, name: &str) -> Self {
        let email = with_ascii_domain(&clip(email.trim(), MAX_PART_BYTES).to_lowercase());
        Self { email, name: clip(composed(name).trim(), MAX_PART_BYTES).to_owned() }
    }

    pub fn domain(&self) -> Option<&str> {
        self.email.rsplit_once('@').map(|(_, domain)| domain)
    }
}

/// Repeated `To` and `Cc` fields make one list (RFC 5322 §4.5.3).
pub(super) fn extend(addresses: &mut Vec<Address>, field: &Field) {
    let room = MAX_ADDRESSES - addresses.len();
    addresses.extend(list(field).into_iter().take(room));
}

pub(super) fn list(field: &Field) -> Vec<Address> {
    let line = with_whole_encoded_words(field.bounded_value()) + "\n";
    let Some(parsed) = MessageStream::new(line.as_bytes()).parse_address().into_address() else {
        return Vec::new();
    };
    let (mut addresses, mut name) = (Vec::new(), Vec::new());
    for entry in parsed.iter() {
        // `Doe, John <j@example.org>` is read as a name alone and then a mailbox.
        name.extend(entry.name());
        if let Some(email) = entry.address().filter(|email| email.contains('@')) {
            let email = match email.strip_prefix('@').map(|rest| rest.split_once(':')) {
                // Before the colon stands a source route (RFC 5322 §4.4).
                Some(Some((_, email))) => email.to_owned(),
                // A quoted local part is read as a name.
                Some(None) => name.pop().unwrap_or_default().to_owned() + email,
                None => email.to_owned(),
            };
            addresses.push(Address::new(&email, &name.join(", ")));
            name.clear();
        }
        if addresses.len() == MAX_ADDRESSES {
            break;
        }
    }
    addresses
}

/// Unfolds a list and makes each run of encoded words one word that stands apart. mail-parser decodes
/// them singly, and a name must stay encoded until then so that it cannot pass for an address.
fn with_whole_encoded_words(value: &[u8]) -> String {
    let rejoin = |charset: &[u8], bytes: &[u8], line: &mut String| {
        let gap = if line.ends_with([' ', '"', '=']) { "" } else { " " };
        let text = base64::STANDARD.encode(decode::text(bytes, charset).as_bytes());
        line.extend([gap, "=?utf-8?b?", &text, "?="]);
    };
    rfc2047::decode_text(value, rejoin).into_owned()
}
