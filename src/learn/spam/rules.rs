//! Domain rules as evidence. Each starts from a judged weight, which the account's own mail outweighs.

use serde::{Deserialize, Serialize};

use super::SpamSettings;
use super::counts::ByClass;
use crate::message::Message;
use crate::people::Acquaintance;

/// The shipped rates count as this many messages of each class.
const PRIOR_MESSAGES: f32 = 30.0;
const RULE_SCALE: f32 = 0.25;
/// What one of the owner's phrases adds to the log-odds.
const PHRASE_WEIGHT: f32 = 4.0;

/// Notes store these by position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    DmarcFailed,
    SpfFailed,
    DkimFailed,
    ServerSaysSpam,
    DeceptiveLink,
    Correspondent,
    Reply,
    Capitals,
    Exclamation,
    WideGap,
    HtmlOnly,
    Misdated,
    NoRecipient,
    InThread,
    RelayedBySender,
    LinksToSender,
    NumberedSender,
}

struct Rule {
    finding: Finding,
    /// How often it is expected to hold for good mail and for spam.
    rates: ByClass<f32>,
    holds: fn(&Message, Acquaintance) -> bool,
}

const RULES: [Rule; 17] = [
    Rule {
        finding: Finding::DmarcFailed,
        rates: [0.005, 0.15],
        holds: |message, _| message.signals.sender_forged,
    },
    Rule {
        finding: Finding::SpfFailed,
        rates: [0.02, 0.15],
        holds: |message, _| message.signals.spf_failed,
    },
    Rule {
        finding: Finding::DkimFailed,
        rates: [0.03, 0.08],
        holds: |message, _| message.signals.dkim_failed,
    },
    Rule {
        finding: Finding::ServerSaysSpam,
        rates: [0.005, 0.5],
        holds: |message, _| message.signals.server_says_spam,
    },
    Rule {
        finding: Finding::DeceptiveLink,
        rates: [0.02, 0.08],
        holds: |message, _| message.signals.deceptive_link,
    },
    Rule {
        finding: Finding::Correspondent,
        rates: [0.2, 0.005],
        holds: |_, known| known == Acquaintance::Correspondent,
    },
    Rule {
        finding: Finding::Reply,
        rates: [0.1, 0.002],
        holds: |_, known| known == Acquaintance::Reply,
    },
    Rule {
        finding: Finding::Capitals,
        rates: [0.01, 0.05],
        holds: |message, _| shouts(&message.subject),
    },
    Rule {
        finding: Finding::Exclamation,
        rates: [0.05, 0.15],
        holds: |message, _| message.subject.contains('!'),
    },
    Rule {
        finding: Finding::WideGap,
        rates: [0.003, 0.03],
        holds: |message, _| message.subject.contains("     "),
    },
    Rule {
        finding: Finding::HtmlOnly,
        rates: [0.15, 0.4],
        holds: |message, _| message.signals.html_only,
    },
    Rule {
        finding: Finding::Misdated,
        rates: [0.02, 0.15],
        holds: |message, _| message.signals.misdated,
    },
    Rule {
        finding: Finding::NoRecipient,
        rates: [0.03, 0.12],
        holds: |message, _| message.to.is_empty() && !message.from.email.is_empty(),
    },
    Rule {
        finding: Finding::InThread,
        rates: [0.25, 0.02],
        holds: |message, _| !message.ancestors.is_empty(),
    },
    Rule {
        finding: Finding::RelayedBySender,
        rates: [0.5, 0.15],
        holds: |message, _| message.signals.relayed_by_sender,
    },
    Rule {
        finding: Finding::LinksToSender,
        rates: [0.3, 0.1],
        holds: |message, _| message.signals.links_to_sender,
    },
    Rule {
        finding: Finding::NumberedSender,
        rates: [0.05, 0.2],
        holds: |message, _| has_numbered_sender(message),
    },
];

/// Which rules hold for a message, one bit each.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Findings(u32);

impl Findings {
    pub fn of(message: &Message, known: Acquaintance) -> Self {
        Self(
            RULES
                .iter()
                .enumerate()
                .map(|(bit, rule)| u32::from((rule.holds)(message, known)) << bit)
                .sum(),
        )
    }

    fn places(self) -> impl Iterator<Item = usize> {
        (0..RULES.len()).filter(move |bit| self.0 >> bit & 1 == 1)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rules {
    held: [ByClass<u32>; RULES.len()],
    messages: ByClass<u32>,
}

impl Rules {
    pub fn vote(&self, findings: Findings) -> f32 {
        RULE_SCALE * self.evidence(findings).map(|(_, weight)| weight).sum::<f32>()
    }

    /// Each finding, with the log of how much likelier it is in spam.
    pub fn evidence(&self, findings: Findings) -> impl Iterator<Item = (Finding, f32)> {
        findings.places().map(|place| {
            let [good, spam] = [0, 1].map(|class| {
                (self.held[place][class] as f32 + PRIOR_MESSAGES * RULES[place].rates[class])
                    / (self.messages[class] as f32 + PRIOR_MESSAGES)
            });
            (RULES[place].finding, (spam / good).ln())
        })
    }

    /// A negative `amount` takes a lesson back.
    pub fn learn(&mut self, findings: Findings, spam: bool, amount: i32) {
        let add = |counts: &mut ByClass<u32>| {
            counts[usize::from(spam)] = counts[usize::from(spam)].saturating_add_signed(amount);
        };
        add(&mut self.messages);
        findings.places().for_each(|place| add(&mut self.held[place]));
    }
}

fn has_numbered_sender(message: &Message) -> bool {
    message.from.email.bytes().take_while(|&byte| byte != b'@').filter(u8::is_ascii_digit).count()
        >= 2
}

fn shouts(subject: &str) -> bool {
    !subject.chars().any(char::is_lowercase)
        && subject.chars().filter(|c| c.is_uppercase()).count() >= 10
}

/// The owner's phrases that occur in the message, each with what it adds to the log-odds.
pub(super) fn phrases<'a>(message: &Message, settings: &'a SpamSettings) -> Vec<(&'a str, f32)> {
    if settings.spam_phrases.is_empty() && settings.good_phrases.is_empty() {
        return Vec::new();
    }
    let Message { from, subject, excerpts, .. } = message;
    let text = format!("{} {} {subject} {}", from.name, from.email, excerpts.text)
        .replace('\n', " ")
        .to_lowercase();
    let spam = settings.spam_phrases.iter().map(|phrase| (phrase.as_str(), PHRASE_WEIGHT));
    let good = settings.good_phrases.iter().map(|phrase| (phrase.as_str(), -PHRASE_WEIGHT));
    spam.chain(good)
        .filter(|(phrase, _)| !phrase.is_empty() && text.contains(&phrase.to_lowercase()))
        .collect()
}
