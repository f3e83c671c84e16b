//! All that is known about a message at delivery, from which the cues are read.

use super::history::{Contact, Groups, History, Part, Tally};
use super::wording::{Subject, Wording};
use crate::learn::FolderId;
use crate::message::{Address, Message};
use crate::time::{DAY, Timestamp};

/// A tally counts for as much as the account's average once it holds this many messages.
const PRIOR_MESSAGES: f32 = 8.0;
/// Some clients send no `References`; a subject stands in for them for this long.
const SUBJECT_THREAD_SPAN: i64 = 30 * DAY;

pub(super) struct Evidence<'a> {
    pub message: &'a Message,
    pub history: &'a History,
    pub now: Timestamp,
    pub groups: Groups,
    pub subject: Subject,
    pub wording: Wording<'a>,
    pub sender: Tally,
    pub contact: Option<Contact>,
    pub part: Option<Part>,
    /// Its direct parent is the owner's, and it is no automatic reply.
    pub answers_owner: bool,
}

impl<'a> Evidence<'a> {
    pub fn gather(
        message: &'a Message,
        folder: FolderId,
        history: &'a History,
        now: Timestamp,
    ) -> Self {
        let subject = Subject::read(&message.subject);
        let groups = Groups::of(message, &subject, folder);
        let parent = message.ancestors.first().and_then(|&id| history.threads.get(id).copied());
        let automatic = message.signals.bulk && message.list_id.is_none();
        let by_id = message.ancestors.iter().find_map(|&id| history.threads.get(id).copied());
        let by_subject = || {
            let part = history.threads.get(subject.thread?).copied()?;
            (now.saturating_sub(part.last_written) < SUBJECT_THREAD_SPAN).then_some(part)
        };
        Self {
            message,
            history,
            now,
            groups,
            wording: Wording::read(&message.excerpts.text),
            sender: history.senders.get(groups.sender).copied().unwrap_or_default(),
            contact: history.contacts.get(groups.sender).copied(),
            part: by_id.or_else(by_subject),
            answers_owner: !automatic && parent.is_some(),
            subject,
        }
    }

    /// How many times likelier than the account's average such mail is to be acted on.
    pub fn action_lift(&self, tally: Option<Tally>) -> f32 {
        self.lift(tally.unwrap_or_default(), |tally| tally.acted)
    }

    pub fn lift(&self, tally: Tally, count: fn(&Tally) -> f32) -> f32 {
        let all = &self.history.all;
        let average = (count(all) + 1.0) / (all.received + 20.0);
        (count(&tally) / average + PRIOR_MESSAGES) / (tally.received + PRIOR_MESSAGES)
    }

    pub fn is_owner(&self, address: &Address) -> bool {
        self.history.owner.has_address(&address.email)
    }

    /// The largest number if it never happened.
    pub fn days_since(&self, then: Option<Timestamp>) -> f32 {
        then.map_or(f32::MAX, |then| self.now.saturating_sub(then) as f32 / DAY as f32)
    }
}
