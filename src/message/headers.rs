//! The header's contribution to a message's features.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Witness;
use super::fields::Field;
use super::unicode::composed;
use super::{Message, address, organisation, with_ascii_domain};
use crate::text::clip;
use crate::time::{DAY, HOUR};

const MAX_VALUE_BYTES: usize = 400;
const PLAUSIBLE_DELAY: Range<i64> = -2 * HOUR..2 * DAY;
const MAX_ANCESTORS: usize = 12;
const MAX_DELIVERY_ADDRESSES: usize = 4;
/// Out-of-office replies and receipts that say so in no header start like this.
const AUTOMATIC_SUBJECTS: [&str; 7] = [
    "auto:",
    "automatic reply",
    "autoreply",
    "auto-reply",
    "out of office",
    "out of the office",
    "read:",
];

/// Facts about a message. Verdicts count only where the owner's own server gave them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signals {
    /// DMARC failed, so the sender is no ground for filing or trusting it.
    pub sender_forged: bool,
    /// If DMARC failed, a hash of whose checks passed instead. It stays when the failure is excused.
    pub dmarc_failure: Option<u32>,
    /// It says that a program made it (RFC 3834).
    #[serde(default)]
    pub generated: bool,
    /// Such as an out-of-office reply or a read receipt.
    #[serde(default)]
    pub automatic_reply: bool,
    #[serde(default)]
    pub encrypted: bool,
    #[serde(default)]
    pub attachment: bool,
    /// It never crossed the internet: a client saved it, or it was submitted by a login or from the owner's network.
    #[serde(default)]
    pub local: bool,
    /// Nothing if the server recorded no check of its sender.
    #[serde(default)]
    pub witness: Option<Witness>,
    /// The server's own spam filter called it spam.
    pub server_says_spam: bool,
    /// SPF failed, and DMARC did not pass in spite of it.
    pub spf_failed: bool,
    /// Every DKIM signature failed, and DMARC did not pass in spite of it.
    pub dkim_failed: bool,
    /// A link shows one site's address and leads to another's.
    pub deceptive_link: bool,
    /// A link leads to the organisation in the sender's address.
    pub links_to_sender: bool,
    /// A relay found that it came from a host of that organisation.
    pub relayed_by_sender: bool,
    /// It has HTML and no plain text.
    pub html_only: bool,
    /// Its `Date` is unreadable, after its arrival or long before it.
    pub misdated: bool,
    /// DMARC passed, or a DKIM signature of the sender's organisation did.
    pub authenticated: bool,
    /// It has `List-Id` or `List-Unsubscribe`.
    pub listed: bool,
    /// A header says that it was sent because the owner was mentioned, assigned or asked.
    pub summons: bool,

    /// Nothing had come from its sender, nor gone to them. Parsing cannot know, and leaves it false.
    pub new_sender: bool,
}

pub(super) fn thread_key(message_id: &str) -> u64 {
    xxh3_64(message_id.as_bytes())
}

pub(super) fn read(fields: &[Field], message: &mut Message) {
    for field in fields {
        note(field, message);
    }
    if let Some(sender) = message.from.domain().map(organisation) {
        let mut hops = fields.iter().filter(|field| field.name == "received");
        message.signals.relayed_by_sender = hops.any(|hop| came_from(&hop.lower_case(), sender));
    }
    if message.ancestors.len() > MAX_ANCESTORS {
        message.ancestors.drain(MAX_ANCESTORS - 1..message.ancestors.len() - 1);
    }
    message.delivered_to.truncate(MAX_DELIVERY_ADDRESSES);
    let starts_with = |start: &&str| {
        message.subject.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
    };
    message.signals.automatic_reply |= AUTOMATIC_SUBJECTS.iter().any(starts_with);
    message.signals.generated |= message.signals.automatic_reply;
}

fn note(field: &Field, message: &mut Message) {
    let value = || clip(composed(&field.text()).trim(), MAX_VALUE_BYTES).to_owned();
    let first_address = || address::list(field).into_iter().next();
    match field.name.as_str() {
        "from" if message.from.email.is_empty() => {
            message.from = first_address().unwrap_or_default()
        }

        "to" => address::extend(&mut message.to, field),
        "cc" => address::extend(&mut message.cc, field),
        "delivered-to" | "x-original-to" => {
            message.delivered_to.extend(first_address().map(|a| a.email))
        }
        "subject" if message.subject.is_empty() => message.subject = value(),
        "message-id" => message.message_id = Some(last_bracketed(&value()).to_owned()),
        "date" => {
            let written = mailparse::dateparse(&value());
            let delay = written.map(|written| message.arrived.saturating_sub(written));
            message.signals.misdated = !delay.is_ok_and(|delay| PLAUSIBLE_DELAY.contains(&delay));
        }
        "list-id" => {
            let id = with_ascii_domain(&last_bracketed(&value()).to_lowercase());
            message.list_id = Some(id).filter(|id| !id.is_empty());
            message.signals.listed = true;
        }
        "in-reply-to" => {
            if let Some(parent) = message_ids(&field.text()).next() {
                message.ancestors.insert(0, thread_key(parent));
            }
        }
        "references" => {
            let ids = String::from_utf8_lossy(field.value);
            let mut ids = message_ids(&ids);
            let root = ids.next();
            message.ancestors.extend(ids.rev().take(MAX_ANCESTORS).chain(root).map(thread_key));
        }
        "list-unsubscribe" => message.signals.listed = true,
        "auto-submitted" => {
            message.signals.generated |= field.lower_case().starts_with("auto-g");
            message.signals.automatic_reply |= ["auto-replied", "auto-notified"]
                .iter()
                .any(|it| field.lower_case().starts_with(it));
        }
        "x-autoreply" | "x-autorespond" => message.signals.automatic_reply = true,
        "precedence" => message.signals.automatic_reply |= field.lower_case() == "auto_reply",
        "content-type" => {
            message.signals.automatic_reply |=
                field.lower_case().contains("disposition-notification")
        }
        // Such as `X-GitHub-Reason: mention` and `X-GitLab-NotificationReason: assigned`.
        name if name.starts_with("x-") && name.ends_with("reason") => {
            let reason = field.lower_case();
            message.signals.summons |=
                ["mention", "assign", "request"].iter().any(|it| reason.contains(it));
        }
        _ => {}
    }
}

/// Relays write `from greeting (reverse-lookup [address])`, and only the greeting is free to choose.
fn came_from(hop: &str, sender: &str) -> bool {
    let looked_up = hop.split_once('(').and_then(|(_, rest)| rest.split_once('['));
    looked_up.is_some_and(|(host, _)| {
        organisation(host.trim().rsplit('@').next().unwrap_or("")) == sender
    })
}

/// Some clients leave the brackets out. Old ones put a phrase beside them (RFC 5322 §4.5.4).
fn message_ids(value: &str) -> impl DoubleEndedIterator<Item = &str> {
    let bare = value.split([' ', '\t', '\n', ',']).filter(|it| it.contains('@'));
    let has_brackets = value.contains('<');
    bracketed(value).chain(bare.filter(move |_| !has_brackets))
}

fn bracketed(value: &str) -> impl DoubleEndedIterator<Item = &str> {
    value.split('<').filter_map(|piece| piece.split_once('>').map(|(inside, _)| inside.trim()))
}

fn last_bracketed(value: &str) -> &str {
    bracketed(value).next_back().unwrap_or(value)
}
