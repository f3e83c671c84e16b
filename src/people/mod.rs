//! Who the owner is, whom they deal with, and what they have said about it. No I/O, no clock.
//!
//! Every learner reads this, so they cannot disagree about a sender. It holds more than the retained
//! examples could give back, so a change to its stored form needs a migration.

mod blocks;
mod by_name;
pub mod format_1;
mod habits;
mod mutes;
mod orders;
mod owner;
mod reception;
mod screen;
mod standing;
mod witnesses;

use blocks::Blocks;
use blocks::blocks;
pub use blocks::{Sorts, is_only_a_block};
use by_name::ByName;
pub use by_name::Name;
pub use habits::{Drag, Habit, HabitChanges, Habits};
pub use mutes::Mutes;
pub use orders::{Edits, Former, FormerClause, Order, Ordered, Orders, Ruling};
pub use owner::Owner;
pub use reception::Reception;
pub use screen::{Admission, Screen};
use serde::{Deserialize, Serialize};
use standing::Standing;

pub use self::witnesses::Witnesses;
use crate::bounded_map::BoundedMap;
use crate::lesson::FolderId;
use crate::lesson::{Lesson, Strength, Verdict};
use crate::message::Message;
use crate::message::Subject;
use crate::message::organisation;
use crate::time::{DAY, Timestamp};

/// Some clients send no `References`; a subject stands in for them for this long.
const SUBJECT_THREAD_SPAN: i64 = 30 * DAY;
const RESCUE: Verdict = Verdict { spam: false, strength: Strength::Strong };
const JUNK_MARK: Verdict = Verdict { spam: true, strength: Strength::Strong };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Acquaintance {
    Stranger,
    Correspondent,
    /// The message is in a thread that the owner wrote in.
    Reply,
    Rescued,
    /// The owner keeps its sender's mail.
    Regular,
}

/// The owner's mail to one address.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Written {
    /// A message to several people is shared out among them.
    pub messages: f32,
    pub last: Timestamp,
}

/// The owner's part in a conversation.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Thread {
    pub began: bool,
    pub last_written: Timestamp,
    /// Its key is that of a message of the owner's, and not only of a thread's root.
    is_own: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Correspondent {
    written: Option<Written>,
    /// By whether the rescued message failed authentication.
    rescued: [bool; 2],
}

/// Strangers are kept apart from correspondents, so that no flood of mail pushes those out.
#[derive(Default, Serialize, Deserialize)]
pub struct People {
    owner: Owner,
    correspondents: ByName<Correspondent, 10_000>,
    /// Senders that the owner has marked as junk since last writing to them.
    disowned: ByName<(), 10_000>,
    senders: ByName<Reception, 4096>,
    standings: ByName<Standing, 4096>,
    blocks: Blocks,
    /// By the id and the topics of each of the owner's messages, by its thread's root and by its subject.
    threads: BoundedMap<Thread, 20_000>,
    last_sent: Timestamp,
    habits: Habits,
    edits: Edits,
    #[serde(default)]
    witnesses: Witnesses,
    #[serde(default)]
    pub screen: Screen,
    #[serde(default)]
    pub mutes: Mutes,
}

impl People {
    pub const VERSION: u32 = 1;

    pub fn configure(&mut self, own_addresses: &[String]) {
        self.owner.configure(own_addresses);
    }

    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    pub fn habits(&self) -> &Habits {
        &self.habits
    }

    pub fn habits_mut(&mut self) -> &mut Habits {
        &mut self.habits
    }

    pub fn edits(&self) -> &Edits {
        &self.edits
    }

    pub fn edits_mut(&mut self) -> &mut Edits {
        &mut self.edits
    }

    pub fn last_sent(&self) -> Timestamp {
        self.last_sent
    }

    pub fn acquaintance(&self, message: &Message) -> Acquaintance {
        let (sender, failed) = (Name::of(message.sender()), message.failed_authentication());
        let known = self.correspondents.get(sender);
        // A rescued message that failed authentication shows that this sender's real mail does.
        if known.is_some_and(|known| known.rescued[1] || (known.rescued[0] && !failed)) {
            Acquaintance::Rescued
        } else if failed || self.disowned.get(sender).is_some() {
            Acquaintance::Stranger
        } else if self.thread_by_id(message).is_some() {
            Acquaintance::Reply
        // Spam likes to come from its victim's own address, so a note to self earns nothing.
        } else if self.owner.has_address(&message.from.email) {
            Acquaintance::Stranger
        } else if known.is_some_and(|known| known.written.is_some()) {
            Acquaintance::Correspondent
        } else if self.standings.get(sender).is_some_and(Standing::is_regular) {
            Acquaintance::Regular
        } else {
            Acquaintance::Stranger
        }
    }

    /// Some of its sender's mail was kept, and none was spam.
    pub fn has_kept_from(&self, message: &Message) -> bool {
        !message.failed_authentication()
            && !self.owner.has_address(&message.from.email)
            && self.standings.get(Name::of(message.sender())).is_some_and(Standing::is_kept)
    }

    pub fn orders(&self, message: &Message) -> Orders {
        let blocked = self.blocks.covers(message) && self.thread_by_id(message).is_none();
        let mut clauses = self.edits.matching(message);
        let [junked, marked] = FolderId::UNLEARNED.map(|folder| {
            let own = Vec::from_iter(clauses.extract_if(.., |it| it.folder == folder));
            own.into_iter().find(|it| it.ruling == Ruling::Pinned).map(|it| it.clause)
        });
        let muted = self.mutes.thread_of(&Mutes::keys_of(message)).is_some();
        Orders { clauses, blocked, junked, marked, muted, admission: self.admission(message) }
    }

    fn admission(&self, message: &Message) -> Admission {
        let is_in_thread = self.thread_by_id(message).is_some() || self.answers_owner(message);
        if !self.screen.is_ready || is_in_thread || message.signals.local {
            return Admission::Admitted;
        }
        let is_known = self.screen.of(Name::of_sender(message).key) == Admission::Admitted
            || self.written_to(message).is_some()
            || self.has_kept_from(message)
            || (self.owner.has_address(&message.from.email) && message.signals.authenticated);
        match self.screen.of(Screen::key_of(message)) {
            Admission::Unknown if is_known => Admission::Admitted,
            admission => admission,
        }
    }

    pub fn blocked_sorts(&self, address: &str) -> Sorts {
        self.blocks.of(address)
    }

    pub fn set_blocked(&mut self, address: &str, sorts: Sorts, on: bool) {
        self.blocks.set(address, sorts, on);
    }

    /// A message is no forgery if its sender's filed mail fails DMARC in the same way, or if `lesson`
    /// is about to file it. Parsing cannot know, so this comes before the learners see it.
    pub fn excuse(&self, message: &mut Message, lesson: Lesson) {
        let standing = self.standings.get(Name::of(message.sender()));
        if lesson.is_filed() || standing.is_some_and(|it| it.fails_like(message)) {
            message.signals.sender_forged = false;
        }
        message.signals.authenticated &=
            !message.signals.witness.is_some_and(|it| self.witnesses.doubts(it));
    }

    pub fn note_arrival(&mut self, message: &Message) {
        self.witnesses.note(message);
    }

    /// The server records no checks of senders.
    pub fn lacks_verdicts(&self) -> bool {
        self.witnesses.are_absent()
    }

    /// It is authenticated, and machine mail of its organisation has been kept and never junked as spam.
    pub fn knows_organisation(&self, message: &Message) -> bool {
        organisation_of(message)
            .and_then(|it| self.standings.get(it))
            .is_some_and(Standing::is_kept)
    }

    pub fn written_to(&self, message: &Message) -> Option<Written> {
        self.correspondents.get(Name::of_sender(message))?.written
    }

    /// `counted` means that the message itself is among those received.
    pub fn is_new_sender(&self, message: &Message, counted: bool) -> bool {
        self.written_to(message).is_none() && self.reception(message).received <= f32::from(counted)
    }

    pub fn is_disowned(&self, message: &Message) -> bool {
        self.disowned.get(Name::of(message.sender())).is_some()
    }

    /// What has become of mail from the message's sender.
    pub fn reception(&self, message: &Message) -> Reception {
        self.senders.get(Name::of_sender(message)).copied().unwrap_or_default()
    }

    /// Takes back what a message from this sender counted for `before`.
    pub fn recount(&mut self, sender: Name, before: Reception, after: Reception) {
        self.senders.entry(sender).replace(before, after);
    }

    /// The owner's part in the message's conversation.
    pub fn thread(&self, message: &Message, now: Timestamp) -> Option<Thread> {
        let is_recent =
            |thread: &&Thread| now.saturating_sub(thread.last_written) < SUBJECT_THREAD_SPAN;
        let by_subject =
            || self.threads.get(Subject::read(&message.subject).thread()?).filter(is_recent);
        self.thread_by_id(message).or_else(by_subject).copied()
    }

    /// It is no automatic reply, and answers the owner: by its parent's id, or else by subject and correspondent.
    pub fn answers_owner(&self, message: &Message) -> bool {
        let by_topic = || {
            message.is_reply()
                && message.list_id.is_none()
                && message.topics(false).into_iter().any(|key| self.wrote(key))
        };
        !message.signals.automatic_reply
            && (message.ancestors.first().is_some_and(|&id| self.wrote(id)) || by_topic())
    }

    /// The owner wrote the message of this key or topic.
    pub fn wrote(&self, key: u64) -> bool {
        self.threads.get(key).is_some_and(|it| it.is_own)
    }

    /// The owner wrote it to somebody else, and it is not yet known as theirs. A forgery comes from outside.
    pub fn is_owners_own(&self, message: &Message) -> bool {
        self.owner.has_address(&message.from.email)
            && message.signals.local
            && !message.is_automatic()
            && message.to.iter().any(|to| !self.owner.has_address(&to.email))
            && !message.thread_key().is_some_and(|key| self.wrote(key))
    }

    /// Returns whether the owner wrote it: an out-of-office reply shows nothing about anyone.
    pub fn learn_sent(&mut self, message: &Message) -> bool {
        if message.signals.generated {
            return false;
        }
        let now = message.arrived;
        self.last_sent = now;
        self.owner.wrote_as(&message.from);
        let share = 1.0 / (message.to.len() + message.cc.len()) as f32;
        for recipient in message.to.iter().chain(&message.cc).filter(|to| !to.email.is_empty()) {
            let name = Name::of(&recipient.email);
            let written = self.correspondents.entry(name).written.get_or_insert_default();
            *written = Written { messages: written.messages + share, last: now.max(written.last) };
            self.disowned.remove(name);
            self.screen.meet(name.key, true);
        }
        let own =
            message.thread_key().into_iter().chain(message.topics(true)).map(|key| (key, true));
        let shared = message
            .ancestors
            .last()
            .copied()
            .into_iter()
            .chain(Subject::read(&message.subject).thread());
        for (key, is_own) in own.chain(shared.map(|key| (key, false))) {
            let thread = self.threads.entry(key);
            thread.began |= !message.is_reply();
            thread.is_own |= is_own;
            thread.last_written = now;
        }
        true
    }

    /// Takes back what the message taught `before`, and teaches `after`.
    pub fn teach(&mut self, message: &Message, before: Lesson, after: Lesson) {
        if message.from.email.is_empty() || before == after {
            return;
        }
        self.count_lesson(message, before, after);
        if before.verdict != after.verdict {
            let verdict =
                |lesson: Lesson| lesson.verdict.filter(|_| !is_only_a_block(message, lesson));
            self.change_verdict(message, verdict(before), verdict(after));
        }
    }

    pub fn count_lesson(&mut self, message: &Message, before: Lesson, after: Lesson) {
        let sender = Name::of(message.sender());
        if after.verdict.is_some_and(|it| !it.spam) {
            self.screen.meet(Screen::key_of(message), after.is_deliberate());
        }
        if blocks(message, after) {
            self.blocks.add(message);
        } else if blocks(message, before) || (after.is_deliberate() && !after.is_spam()) {
            self.blocks.lift(message);
        }
        for name in [sender].into_iter().chain(organisation_of(message)) {
            // Spam gets no entry of its own, so that a flood of it pushes nobody out.
            if after.verdict.is_some_and(|it| !it.spam) && !name.text.is_empty() {
                self.standings.entry(name);
            }
            let Some(standing) = self.standings.get_mut(name) else { continue };
            for (lesson, times) in [(before, -1), (after, 1)] {
                if !is_only_a_block(message, lesson) {
                    standing.count(message, lesson, times);
                }
            }
        }
    }

    fn change_verdict(
        &mut self,
        message: &Message,
        before: Option<Verdict>,
        after: Option<Verdict>,
    ) {
        let (sender, failed) = (Name::of(message.sender()), message.failed_authentication());
        // A forgery says nothing for or against the address that it borrowed.
        if before == Some(JUNK_MARK) && !failed {
            self.disowned.remove(sender);
        }
        if after == Some(JUNK_MARK) && !failed {
            self.disowned.entry(sender);
        }
        if after == Some(RESCUE) {
            self.correspondents.entry(sender).rescued[usize::from(failed)] = true;
        } else if let Some(known) = self.correspondents.get_mut(sender) {
            if after == Some(JUNK_MARK) {
                known.rescued = [known.rescued[0] && failed, false];
            } else if before == Some(RESCUE) && after.is_none_or(|verdict| verdict.spam) {
                known.rescued[usize::from(failed)] = false;
            }
        }
    }

    fn thread_by_id(&self, message: &Message) -> Option<&Thread> {
        message.ancestors.iter().find_map(|&id| self.threads.get(id))
    }
}

/// Anyone can write from a provider's domain, but only the organisation's own machines send its mailings.
fn organisation_of(message: &Message) -> Option<Name<'_>> {
    let domain =
        message.from.domain().filter(|_| message.signals.authenticated && message.is_automatic());
    domain.map(|it| Name::of(organisation(it)))
}
