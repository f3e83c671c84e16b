//! What a message may need of its reader. `policy` decides what follows from it.

use serde::{Deserialize, Serialize};

use super::priority::Wording;
use super::usual::Familiarity;
use crate::message::{Address, Kind, Message};
use crate::people::{Acquaintance, Owner, People, Subject};
use crate::text::clip;
use crate::time::Timestamp;

/// A mention further into a text is likelier a footer's.
const MENTION_BYTES: usize = 400;

/// How a message is written to the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Addressed {
    ByPerson,
    InThread,
    /// It mentions them, asks something of them, or is a post with a copy to them.
    ByName,
}

#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub kind: Kind,
    pub addressed: Option<Addressed>,
    /// A person asks the owner something.
    pub question: bool,
    /// Its sender is authenticated or known, and nothing about it is deceptive.
    pub credible: bool,
    pub familiarity: Familiarity,
    /// The owner keeps dragging its like to its folder unread.
    pub waived: bool,
}

impl Needs {
    pub(super) fn of(
        message: &Message,
        people: &People,
        familiarity: Familiarity,
        now: Timestamp,
    ) -> Self {
        let subject = Subject::read(&message.subject);
        let is_reply = subject.is_reply || !message.ancestors.is_empty();
        let is_post = message.kind == Kind::Discussion;
        // Without any sign of a machine, it must read like a machine's and like its sender's other mail.
        let by_person = !is_post
            && !message.is_automatic()
            && (is_reply
                || message.kind == Kind::Personal
                || people.written_to(message).is_some()
                || !(familiarity.templated || familiarity.routine_source));
        let addressed = if by_person {
            Some(Addressed::ByPerson)
        } else if is_reply && people.thread(message, &subject, now).is_some() {
            Some(Addressed::InThread)
        } else {
            names_owner(message, people.owner()).then_some(Addressed::ByName)
        };
        let is_to_owner = by_person || (is_post && people.answers_owner(message));
        let signals = &message.signals;
        let known = people.acquaintance(message) != Acquaintance::Stranger
            || familiarity.known_sender
            || people.reception(message).acted > 0.0
            || people.reception(message).opened >= 2.0;
        let distrusted = message.failed_authentication()
            || signals.server_says_spam
            || people.is_disowned(message);
        Self {
            waived: familiarity.dragged_unread[usize::from(addressed.is_some())],
            kind: message.kind,
            addressed,
            question: is_to_owner && asks(message),
            // Many honest senders route their links through a tracker.
            credible: !distrusted && (known || (signals.authenticated && !signals.deceptive_link)),
            familiarity,
        }
    }
}

/// Its writer's own words have a question in them.
pub fn asks(message: &Message) -> bool {
    message.subject.ends_with(['?', '？']) || Wording::questions_in(&message.excerpts.text) > 0
}

fn names_owner(message: &Message, owner: &Owner) -> bool {
    // The topmost one is from the owner's own server.
    let delivered_to = message.delivered_to.first();
    let is_own = |to: &Address| owner.has_address(&to.email) || Some(&to.email) == delivered_to;
    let is_post = message.kind == Kind::Discussion;
    let text = clip(Wording::fresh(&message.excerpts.text), MENTION_BYTES);
    // A machine writes to one person at a time, whose handle is often the start of their address.
    let recipient =
        message.to.first().filter(|_| !is_post).and_then(|to| to.email.split('@').next());
    let mut handles =
        text.split_whitespace().chain(message.subject.split_whitespace()).filter_map(|word| {
            let handle = word.trim_start_matches(['(', '"', '*']).strip_prefix('@')?;
            Some(handle.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
        });
    // Some lists address every post to each member alone.
    let is_copied = is_post
        && message.to.len() + message.cc.len() > 1
        && message.to.iter().chain(&message.cc).any(is_own);
    message.signals.summons
        || is_copied
        || handles.any(|handle| owner.has_name(&handle) || Some(&*handle) == recipient)
}
