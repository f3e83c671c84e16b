//! The tests that a rule can make of a message.

use serde::{Deserialize, Serialize};

use crate::message::{
    Address, Kind, Labels, Message, VIA, Words, organisation, visible, with_ascii_domain,
};

/// `Is` compares a whole address or identifier, `Has` looks for one whole word as `Words` splits
/// them, and `Contains` for any text. All ignore letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Template {
    /// The identifier between the brackets of `List-Id`.
    ListIs,
    FromIs,
    /// All of the sender's address after the `@`; subdomains do not match.
    DomainIs,
    /// An address in `Delivered-To` or `X-Original-To`.
    DeliveredToIs,
    ToIs,
    CcIs,
    /// An address in `To` or `Cc`.
    RecipientIs,
    /// A word of the sender's name or address.
    FromHas,
    ToHas,
    CcHas,
    RecipientHas,
    SubjectHas,
    BodyHas,
    /// Only owners write this one; it is never learned.
    SubjectContains,
    KindIs,
    /// A field's name, or its name and whole value.
    HeaderHas,
    /// The sender's domain is this one or lies below it.
    DomainUnder,
    /// `new` or `known`.
    SenderIs,
    /// `attachment`.
    MessageHas,
}

impl Template {
    pub const ALL: [Self; 19] = [
        Self::ListIs,
        Self::FromIs,
        Self::DomainIs,
        Self::DeliveredToIs,
        Self::ToIs,
        Self::CcIs,
        Self::RecipientIs,
        Self::FromHas,
        Self::ToHas,
        Self::CcHas,
        Self::RecipientHas,
        Self::SubjectHas,
        Self::BodyHas,
        Self::SubjectContains,
        Self::KindIs,
        Self::HeaderHas,
        Self::DomainUnder,
        Self::SenderIs,
        Self::MessageHas,
    ];

    /// The field and the verb in the rule syntax.
    pub fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::ListIs => ("list", "is"),
            Self::FromIs => ("from", "is"),
            Self::DomainIs => ("domain", "is"),
            Self::DeliveredToIs => ("delivered-to", "is"),
            Self::ToIs => ("to", "is"),
            Self::CcIs => ("cc", "is"),
            Self::RecipientIs => ("recipient", "is"),
            Self::FromHas => ("from", "has"),
            Self::ToHas => ("to", "has"),
            Self::CcHas => ("cc", "has"),
            Self::RecipientHas => ("recipient", "has"),
            Self::SubjectHas => ("subject", "has"),
            Self::BodyHas => ("body", "has"),
            Self::SubjectContains => ("subject", "contains"),
            Self::KindIs => ("kind", "is"),
            Self::HeaderHas => ("header", "has"),
            Self::DomainUnder => ("domain", "under"),
            Self::SenderIs => ("sender", "is"),
            Self::MessageHas => ("message", "has"),
        }
    }

    pub fn takes_word(self) -> bool {
        self.spelling().1 == "has" && !matches!(self, Self::HeaderHas | Self::MessageHas)
    }

    pub fn takes_address(self) -> bool {
        matches!(
            self,
            Self::FromIs | Self::ToIs | Self::CcIs | Self::RecipientIs | Self::DeliveredToIs
        )
    }

    /// Lower-cased `text` as a parsed message has it.
    pub(super) fn spelled(self, text: &str) -> String {
        match self.spelling().1 {
            "is" | "under" if text.contains('.') && !text.contains(VIA) => with_ascii_domain(text),
            _ => text.to_owned(),
        }
    }

    pub fn names_sender(self) -> bool {
        matches!(self, Self::FromIs | Self::DomainIs | Self::DomainUnder | Self::FromHas)
    }

    /// Its text comes from the subject or body, and so stays out of logs.
    pub fn quotes_content(self) -> bool {
        matches!(self, Self::SubjectHas | Self::BodyHas | Self::SubjectContains)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Predicate {
    pub template: Template,
    /// Lower-cased.
    pub text: String,
}

impl Predicate {
    pub fn kind_is(kind: Kind) -> Self {
        Self { template: Template::KindIs, text: kind.name().into() }
    }

    /// Examples can be looked up by it.
    pub fn is_indexed(&self) -> bool {
        match self.template {
            Template::SubjectContains | Template::SenderIs | Template::MessageHas => false,
            _ if self.has_wildcard() => false,
            Template::HeaderHas => Labels::is_telling(&self.text),
            Template::DomainUnder => {
                self.text.contains('.') && organisation(&self.text) == self.text
            }
            _ => true,
        }
    }

    pub fn has_wildcard(&self) -> bool {
        self.template.takes_address() && self.text.contains('*')
    }

    pub fn holds(&self, message: &Message) -> bool {
        let text = self.text.as_str();
        let among =
            |addresses: &[Address]| addresses.iter().any(|address| fits(&address.email, text));
        let has = |words: &Words| words.iter().any(|word| word.text == text);
        let named = |addresses: &[Address]| has(&address_words(addresses));
        match self.template {
            Template::ListIs => message.list_id.as_deref() == Some(text),
            Template::FromIs => fits(&message.from.email, text) || message.sender() == text,
            Template::DomainIs => message.from.domain() == Some(text),
            Template::DeliveredToIs => message.delivered_to.iter().any(|email| fits(email, text)),
            Template::ToIs => among(&message.to),
            Template::CcIs => among(&message.cc),
            Template::RecipientIs => among(&message.to) || among(&message.cc),
            Template::FromHas => named(std::slice::from_ref(&message.from)),
            Template::ToHas => named(&message.to),
            Template::CcHas => named(&message.cc),
            Template::RecipientHas => named(&message.to) || named(&message.cc),
            Template::SubjectHas => has(&message.subject_words),
            Template::BodyHas => has(&message.body_words),
            Template::SubjectContains => {
                visible(&message.subject).to_lowercase().contains(&*visible(text))
            }
            Template::KindIs => message.kind.name() == text,
            Template::HeaderHas => message.labels.has(text),
            Template::DomainUnder => message
                .from
                .domain()
                .and_then(|it| it.strip_suffix(text))
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
            Template::SenderIs => message.signals.new_sender == (text == "new"),
            Template::MessageHas => message.signals.attachment,
        }
    }
}

pub fn address_words(addresses: &[Address]) -> Words {
    let parts = addresses.iter().flat_map(|address| [&address.name, " ", &address.email, " "]);
    Words::of(&parts.collect::<String>())
}

/// A `*` in `pattern` stands for any text.
fn fits(address: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return address == pattern };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = address.strip_prefix(start).and_then(|it| it.strip_suffix(end));
    inner
        .and_then(|inner| {
            middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))
        })
        .is_some()
}
