//! The owner's own addresses and names.

use serde::{Deserialize, Serialize};

use crate::message::{Address, Words};

const MAX_ALIASES: usize = 32;
const MIN_NAME_BYTES: usize = 3;

#[derive(Serialize, Deserialize)]
struct Alias {
    email: String,
    /// Words of the display name and of the part before the `@`.
    names: Vec<String>,
}

impl Alias {
    fn new(email: &str, display_name: &str) -> Self {
        let local_part = email.split('@').next().unwrap_or_default();
        let words = Words::of(&format!("{display_name} {local_part}"));
        let names = words.iter().filter(|word| word.text.len() >= MIN_NAME_BYTES);
        Self { email: email.to_lowercase(), names: names.map(|word| word.text.into()).collect() }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Owner {
    #[serde(skip)]
    configured: Vec<Alias>,
    /// Senders of the mail in Sent, the latest first.
    observed: Vec<Alias>,
}

impl Owner {
    pub(super) fn configure(&mut self, addresses: &[String]) {
        self.configured = addresses.iter().map(|email| Alias::new(email, "")).collect();
    }

    pub(super) fn wrote_as(&mut self, from: &Address) {
        if from.email.is_empty() {
            return;
        }
        self.observed.retain(|alias| alias.email != from.email);
        self.observed.insert(0, Alias::new(&from.email, &from.name));
        self.observed.truncate(MAX_ALIASES);
    }

    /// A `+tag` before the `@` makes no difference (RFC 5233).
    pub fn has_address(&self, email: &str) -> bool {
        let (user, domain) = untagged(email);
        // A login without a domain stands for that user at any.
        self.aliases()
            .map(|alias| untagged(&alias.email))
            .any(|own| own == (user, domain) || own == (user, ""))
    }

    /// The address or word is in nearly all of the owner's mail. An address with a `+tag` is not.
    pub fn is_named_by(&self, text: &str) -> bool {
        let in_domain = |own: &str| untagged(own).1.split(['.', '-']).any(|label| label == text);
        (self.has_address(text) && !text.contains('+'))
            || self.has_name(text)
            || self.addresses().any(in_domain)
    }

    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.aliases().map(|alias| alias.email.as_str()).filter(|email| email.contains('@'))
    }

    pub fn has_name(&self, word: &str) -> bool {
        self.aliases().flat_map(|alias| &alias.names).any(|name| name == word)
    }

    fn aliases(&self) -> impl Iterator<Item = &Alias> {
        self.configured.iter().chain(&self.observed)
    }
}

fn untagged(email: &str) -> (&str, &str) {
    let (local_part, domain) = email.rsplit_once('@').unwrap_or((email, ""));
    (local_part.split_once('+').map_or(local_part, |(user, _)| user), domain)
}
