//! Snoozed mail: which folders hold it, and when and why it comes back.

mod delay;

use delay::Delay;
use serde::{Deserialize, Serialize};

use super::conversations::Letter;
use super::roles::Shortcoming;
use crate::config::AccountConfig;
use crate::lesson::FolderId;
use crate::mailbox::{Description, Entry, Folder, Folders};
use crate::message::Message;
use crate::people::Owner;
use crate::role::Role;
use crate::time::{Moment, Timestamp};

const PARENT: &str = "Snooze";
/// Those that are created when snooze is switched on.
pub const SNOOZE_FOLDERS: [&str; 4] =
    ["Snooze/2 hours", "Snooze/Tomorrow", "Snooze/3 days", "Snooze/Next week"];

/// The rest of a folder's name, if it lies below `Snooze`.
pub(super) fn below_snooze(name: &str) -> Option<&str> {
    let (top, rest) = name.strip_prefix("INBOX/").unwrap_or(name).split_once('/')?;
    top.eq_ignore_ascii_case(PARENT).then_some(rest)
}

/// When the mail in one snooze folder is due.
pub struct Timetable<'a> {
    delay: Option<Delay>,
    config: &'a AccountConfig,
}

impl<'a> Timetable<'a> {
    pub fn of(folder: &str, config: &'a AccountConfig) -> Self {
        let read = |name| Delay::read(name, config.snooze.morning.0);
        let delay = below_snooze(folder)
            .and_then(|rest| read(rest).or_else(|| read(rest.rsplit_once('/')?.1)));
        Self { delay, config }
    }

    /// Whether this message of the folder was put there to be snoozed. Mail that came with its folder was not.
    pub fn applies_to(&self, folder: &Folder, uid: u32, entry: &Entry) -> bool {
        uid > folder.uid_at_last_role() && (self.delay.is_some() || entry.drag.is_some())
    }

    /// Nothing if the folder's name is no time.
    pub fn due(&self, since: Timestamp) -> Option<Moment> {
        self.delay?.due(&self.config.time_zone.at(since)).map(Moment::from)
    }
}

/// Why snoozed mail leaves its folder. The journal stores these by position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Waking {
    Due,
    Reply,
    /// It is the owner's own, and due.
    Unanswered,
    /// It is the owner's own, and needs no reminder any more.
    Answered,
    NoTime,
    SwitchedOff,
}

/// A snoozed message's place in its conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listening {
    key: Option<u64>,
    root: Option<u64>,
    /// They link only the letters that come after it `arrived`.
    #[serde(default)]
    topics: Vec<u64>,
    #[serde(default)]
    arrived: Timestamp,
    /// The owner sent it.
    pub is_reminder: bool,
    pub has_reply: bool,
}

impl Listening {
    pub fn of(message: &Message, owner: &Owner) -> Self {
        // A note to self, or a forgery, was delivered like any other mail.
        let is_reminder = owner.has_address(&message.from.email) && message.delivered_to.is_empty();
        Self {
            key: message.thread_key(),
            topics: message.topics(is_reminder),
            arrived: message.arrived,
            root: message.ancestors.last().copied(),
            is_reminder,
            has_reply: false,
        }
    }

    /// `is_news` means that the letter came after the snooze began.
    pub fn is_ended_by(&self, letter: &Letter, is_news: bool) -> bool {
        let topics = self.topics.iter().copied().filter(|_| letter.arrived > self.arrived);
        let mut keys =
            self.key.into_iter().chain(self.root.filter(|_| !self.is_reminder)).chain(topics);
        !self.has_reply && (self.is_reminder || is_news) && keys.any(|key| letter.answers(key))
    }
}

/// Why a message is to leave its snooze folder now, if it is.
pub fn waking(
    is_on: bool,
    due: Option<Moment>,
    listening: Option<&Listening>,
    now: Timestamp,
) -> Option<Waking> {
    let (is_reminder, has_reply) =
        listening.map_or((false, false), |it| (it.is_reminder, it.has_reply));
    match due {
        _ if has_reply && is_reminder => Some(Waking::Answered),
        _ if has_reply => Some(Waking::Reply),
        _ if !is_on => Some(Waking::SwitchedOff),
        None => Some(Waking::NoTime),
        Some(due) if due.at > now => None,
        Some(_) if is_reminder => Some(Waking::Unanswered),
        Some(_) => Some(Waking::Due),
    }
}

/// Where the owner's own mail belongs once it needs no reminder.
pub fn sent_folder(folders: &Folders) -> Option<FolderId> {
    let all = folders.iter().filter(|(_, folder)| folder.role == Role::Sent);
    // The one in use, where clients have each made their own.
    all.max_by_key(|(_, it)| {
        (std::cmp::Reverse(it.name.matches('/').count()), it.cursor().messages())
    })
    .map(|(id, _)| id)
}

/// What is amiss with one folder. `is_stranded` means that it holds mail that has no timer, and `is_served` that
/// mailroost brings its mail back.
pub fn snooze_shortcoming(
    folder: &Description,
    config: &AccountConfig,
    is_stranded: bool,
    is_served: bool,
) -> Option<Shortcoming> {
    let (name, is_on) = (|| folder.name.clone(), config.snooze.enabled);
    if folder.role != Role::Snooze {
        let is_parent = folder.role == Role::Managed && folder.name.eq_ignore_ascii_case(PARENT);
        return (is_parent && is_on && is_stranded).then(|| Shortcoming::SnoozeParent(name()));
    }
    match Timetable::of(&folder.name, config).delay {
        None => is_on.then(|| Shortcoming::NoSnoozeTime(name())),
        Some(_) if !is_stranded => None,
        Some(_) if is_on || is_served => Some(Shortcoming::NeverSnoozed(name())),
        Some(_) => Some(Shortcoming::SnoozeOff(name())),
    }
}
