//! Who has answered whom, and which questions are still open.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::roles::{Holds, Says, meaning};
use crate::flags::Flags;
use crate::learn::Assessment;
use crate::lesson::FolderId;
use crate::mailbox::Mailbox;
use crate::mailbox::Marks;
use crate::message::{Identity, Message};
use crate::people::Owner;
use crate::time::{DAY, Timestamp};
use std::collections::HashMap;

/// An older question is taken to need no answer any more.
const OPEN_FOR: i64 = 30 * DAY;

/// A reply or a question, to the owner or from them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Letter {
    pub message: Identity,
    key: Option<u64>,
    /// See `Message::references`.
    ancestors: Vec<u64>,
    #[serde(default)]
    topics: Vec<u64>,
    pub arrived: Timestamp,
    pub is_own: bool,
    /// It was unread when mailroost found it.
    pub was_unread: bool,
    pub question: Option<Question>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    /// Its sender, or the first recipient of the owner's own.
    pub correspondent: String,
    pub subject: String,
}

impl Letter {
    pub fn received(
        message: &Message,
        assessment: &Assessment,
        flags: Flags,
        owner: &Owner,
    ) -> Option<Self> {
        let counts = !assessment.spam.suspect
            && !is_from_machine(message)
            && !owner.has_address(&message.from.email);
        let asker = assessment.needs.question.then_some(&message.from.email);
        let letter = Self::new(message, asker, false).filter(|_| counts)?;
        Some(Self { was_unread: !flags.contains(Flags::SEEN), ..letter })
    }

    pub fn sent(message: &Message, owner: &Owner) -> Option<Self> {
        let mut recipients = message.to.iter().chain(&message.cc).map(|to| &to.email);
        let asked =
            recipients.find(|to| !owner.has_address(to)).filter(|_| message.questions() > 0);
        Self::new(message, asked, true).filter(|_| !message.signals.generated)
    }

    fn new(message: &Message, correspondent: Option<&String>, is_own: bool) -> Option<Self> {
        (correspondent.is_some() || message.is_reply()).then(|| Self {
            message: message.id,
            key: message.thread_key(),
            ancestors: message.references(is_own),
            topics: message.topics(is_own),
            arrived: message.arrived,
            is_own,
            was_unread: false,
            question: correspondent
                .map(|it| Question { correspondent: it.clone(), subject: message.subject.clone() }),
        })
    }

    /// Its message, and the keys that tie that to its thread.
    pub fn thread(&self) -> (Identity, Vec<u64>) {
        let ids = self.ancestors.iter().filter(|key| !self.topics.contains(key));
        (self.message, ids.copied().chain(self.key).collect())
    }

    /// Somebody else wrote it, below the message of this key or topic.
    pub(super) fn answers(&self, key: u64) -> bool {
        !self.is_own && self.ancestors.contains(&key)
    }
}

/// An out-of-office reply, a bounce or the like. A list's or a forge's mail speaks for a person.
fn is_from_machine(message: &Message) -> bool {
    message.signals.automatic_reply || (message.list_id.is_none() && message.is_automatic())
}

/// The questions among `letters` that still wait for an answer, each with its folder. Newest first.
pub fn open_questions<'a>(
    letters: &'a [Letter],
    mailbox: &Mailbox,
    now: Timestamp,
) -> Vec<(&'a Letter, FolderId)> {
    // The other side's reply closes a question, and so does asking again.
    let mut closed = HashMap::new();
    for letter in letters {
        let sides = [Some(!letter.is_own), letter.question.is_some().then_some(letter.is_own)];
        for key in letter
            .ancestors
            .iter()
            .flat_map(|&key| sides.iter().flatten().map(move |&side| (key, side)))
        {
            let latest = closed.entry(key).or_insert(letter.arrived);
            *latest = letter.arrived.max(*latest);
        }
    }
    let is_closed = |letter: &Letter| {
        let closed_at = |&key: &u64| closed.get(&(key, letter.is_own));
        letter.key.iter().any(|key| closed_at(key).is_some())
            || letter.topics.iter().filter_map(closed_at).any(|&at| at > letter.arrived)
    };
    let mut listed = HashSet::new();
    let is_open = |letter: &&Letter| {
        letter.question.is_some()
            && now - letter.arrived < OPEN_FOR
            && !is_closed(letter)
            && listed.insert(letter.message)
    };
    let placed = |letter| Some((letter, awaits_in(letter, mailbox)?));
    let mut open: Vec<_> = letters.iter().filter(is_open).filter_map(placed).collect();
    open.sort_by_key(|(letter, _)| std::cmp::Reverse(letter.arrived));
    open
}

/// Nothing once the owner has answered, archived, snoozed, junked or deleted it.
fn awaits_in(letter: &Letter, mailbox: &Mailbox) -> Option<FolderId> {
    let mut copies = mailbox.index().copies(letter.message);
    let waiting = copies.find(|(place, entry)| {
        let meaning = meaning(mailbox.folders().role(place.folder));
        (matches!(meaning.says, Says::BelongsHere | Says::Unimportant)
            || (meaning.holds == Holds::Sent && letter.is_own))
            && !entry.flags.contains(Flags::DELETED)
            && (letter.is_own || !entry.flags.contains(Flags::ANSWERED))
            && !entry.teaches_spam()
            && !entry.history.marks.contains(Marks::DISMISSED)
    });
    waiting.map(|(place, _)| place.folder)
}
