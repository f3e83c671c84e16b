//! What a message may need of its reader. `policy` decides what follows from it.

use serde::{Deserialize, Serialize};

use super::routine::Routineness;
use super::usual::Likeness;
use crate::message::{Kind, Message};
use crate::people::{Acquaintance, Owner, People};
use crate::text::clip;
use crate::time::Timestamp;

/// A mention further into a text is likelier a footer's.
const MENTION_BYTES: usize = 400;
/// Under 0, since a bill that is filed too soon costs more than a notice that stays too long.
const ACTION: f32 = -0.25;

/// Under 0, since a real question that is missed costs more than a pitch that is listed.
const PITCH: f32 = -0.25;

/// Imitations seldom come so often from one authenticated address without being junked.
const REGULAR: f32 = 10.0;

/// How a message is written to the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Addressed {
    ByPerson,
    InThread,
    /// It mentions them, or asks something of them.
    ByName,
}

#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub kind: Kind,
    pub addressed: Option<Addressed>,
    /// A person asks the owner something.
    pub question: bool,
    /// Something remains to be done after reading it.
    pub action: bool,
    pub encrypted: bool,
    /// It is to the owner alone, or mentions them.
    pub singles_out: bool,
    /// Its sender is known or the owner's own machine. Passing DMARC shows only who sent it.
    pub credible: bool,
    /// A machine sent it, whose mail has shown no sign yet of being wanted.
    pub is_new_source: bool,
    /// The owner keeps dragging away unread mail that it closely resembles.
    pub is_dismissed: bool,
    pub routine: Routineness,
}

impl Addressed {
    pub(super) fn of(message: &Message, people: &People, now: Timestamp) -> Option<Self> {
        // The rest of a list's thread is left to its priority.
        let is_in_thread = || match message.kind {
            Kind::Discussion => people.answers_owner(message),
            _ => message.is_reply() && people.thread(message, now).is_some(),
        };
        if message.kind == Kind::Personal {
            Some(Self::ByPerson)
        } else if is_in_thread() {
            Some(Self::InThread)
        } else {
            names_owner(message, people.owner()).then_some(Self::ByName)
        }
    }
}

impl Needs {
    pub fn asks_for_action(message: &Message) -> bool {
        message.kind != Kind::Discussion
            && message.reading.need > 0.0
            && message.reading.action > ACTION
    }

    pub(super) fn of(
        message: &Message,
        people: &People,
        addressed: Option<Addressed>,
        likeness: &Likeness,
        routine: Routineness,
    ) -> Self {
        let (signals, reception) = (&message.signals, people.reception(message));
        let is_known = people.acquaintance(message) != Acquaintance::Stranger
            || people.has_kept_from(message)
            || people.knows_organisation(message);
        let is_heeded = reception.acted > 0.0
            || reception.opened >= 2.0
            || (signals.authenticated && reception.received > REGULAR);
        let is_distrusted = message.failed_authentication()
            || signals.server_says_spam
            || people.is_disowned(message);
        let is_to_owner = match message.kind {
            // A stranger's sales pitch ends in a question too.
            Kind::Personal => is_known || signals.local || message.reading.need > PITCH,
            kind => kind == Kind::Discussion && addressed == Some(Addressed::InThread),
        };
        Self {
            kind: message.kind,
            addressed,
            question: is_to_owner && message.questions() > 0,
            action: Self::asks_for_action(message),
            singles_out: is_to_owner_alone(message, people.owner())
                || names_owner(message, people.owner()),
            encrypted: signals.encrypted,
            credible: !is_distrusted && (is_known || is_heeded || signals.local),
            is_new_source: likeness.is_new_source
                && message.is_automatic()
                && !is_known
                && !signals.local,
            is_dismissed: likeness.is_dismissed,
            routine,
        }
    }
}

/// Some lists address every post to each member.
fn is_to_owner_alone(message: &Message, owner: &Owner) -> bool {
    let mut recipients = message.to.iter().chain(&message.cc).map(|it| &it.email);
    message.list_id.is_none()
        && recipients.all(|it| owner.has_address(it) || message.delivered_to.contains(it))
}

fn names_owner(message: &Message, owner: &Owner) -> bool {
    let is_post = message.kind == Kind::Discussion;
    let text = clip(message.worded_text(), MENTION_BYTES);
    // A machine writes to one person at a time, whose handle is often the start of their address.
    let recipient =
        message.to.first().filter(|_| !is_post).and_then(|to| to.email.split('@').next());
    let mut handles =
        text.split_whitespace().chain(message.subject.split_whitespace()).filter_map(|word| {
            let handle = word.trim_start_matches(['(', '"', '*']).strip_prefix('@')?;
            Some(handle.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
        });

    // Such as "Ann, could you", among many readers.
    let is_called = |word: &str| {
        word.strip_suffix([',', ':']).is_some_and(|name| {
            name.starts_with(char::is_uppercase) && owner.has_name(&name.to_lowercase())
        })
    };
    message.signals.summons
        || (!message.is_automatic() && text.split_whitespace().any(is_called))
        || handles.any(|handle| owner.has_name(&handle) || Some(&*handle) == recipient)
}
