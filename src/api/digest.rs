//! What a digest has to say. Whatever was moved unread passes the owner's eye once, the most doubtful first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::questions::{Questions, questions};
use crate::account::{Account, Note};
use crate::actions::{Act, Matter, Record, State};
use crate::flags::Flags;
use crate::message::Identity;
use crate::policy::{self, Holds, Progress, Reason};
use crate::time::{DAY, Timestamp};

/// The doubtful messages that lead it, and the questions of each side.
const DOUBTFUL: usize = 5;
const QUESTIONS: usize = 5;
/// Held mail that has lain unread this long is worth a reminder.
const OVERLOOKED: i64 = 3 * DAY;

/// Each list but the first is newest first.
#[derive(Default)]
pub struct Digest {
    /// Filed unread, and closest to being held.
    pub doubtful: Vec<Note>,
    /// Filed unread, and the first from their senders.
    pub newcomers: Vec<Note>,
    pub good_in_junk: Vec<Note>,
    pub questions: Questions,
    pub overlooked: Vec<Record>,
    /// One message of each sender who waits.
    pub screened: Vec<Record>,
    /// All that was moved, by folder: each sender's name with a count, the largest first.
    pub folders: BTreeMap<String, Vec<(String, usize)>>,
    pub filed: usize,
    pub junked: usize,
    /// A question or a waiting sender is reason enough for one digest, and not for one each day.
    pub has_news: bool,
}

pub fn digest(account: &Account, since: Timestamp, now: Timestamp) -> Result<Digest> {
    let mut digest = Digest { questions: questions(account, QUESTIONS)?, ..Digest::default() };
    let moved = digest.sum_up(account, since)?;
    digest.pick_out(account, &moved, since)?;
    digest.remind(account, now)?;
    let Questions { to_you, from_you } = &digest.questions;
    digest.has_news = !moved.is_empty()
        || !digest.good_in_junk.is_empty()
        || to_you.iter().chain(from_you).any(|it| it.arrived >= since);
    Ok(digest)
}

impl Digest {
    /// Returns the messages whose automatic moves still stand, each with how it was moved.
    fn sum_up(&mut self, account: &Account, since: Timestamp) -> Result<BTreeMap<Identity, Act>> {
        let (mut moved, mut counts) = (BTreeMap::new(), BTreeMap::<_, usize>::new());
        for record in account.records(None, "") {
            let record = record?;
            if record.at < since {
                break;
            }
            let stands =
                record.kind.is_on_arrival() && matches!(record.state, State::Done | State::Pending);
            let Some(folder) = record.folder.filter(|_| stands) else { continue };
            moved.insert(record.message, record.kind);
            *counts
                .entry((folder, if record.name.is_empty() { record.from } else { record.name }))
                .or_default() += 1;
        }
        for ((folder, sender), count) in counts {
            self.folders.entry(folder).or_default().push((sender, count));
        }
        self.folders.values_mut().for_each(|senders| senders.sort_by_key(|it| Reverse(it.1)));
        self.junked = moved.values().filter(|&&it| it == Act::Junked).count();
        self.filed = moved.len() - self.junked;
        Ok(moved)
    }

    fn pick_out(
        &mut self,
        account: &Account,
        moved: &BTreeMap<Identity, Act>,
        since: Timestamp,
    ) -> Result<()> {
        let mailbox = account.mailbox();
        for note in account.notes() {
            let note = note?;
            let Some((place, entry)) = mailbox.present_copies(note.message).next() else {
                continue;
            };
            if policy::meaning(mailbox.folders().role(place.folder)).holds == Holds::Spam {
                let is_news = note.arrived.max(entry.handled.into()) >= since;
                self.good_in_junk.extend(
                    (note.is_from_known && is_news && note.reason != Reason::Blocked)
                        .then_some(note),
                );
            } else if matches!(moved.get(&note.message), Some(Act::Filed | Act::Deferred))
                && !entry.flags.contains(Flags::SEEN)
            {
                self.doubtful.push(note);
            }
        }
        self.doubtful.sort_by(|a, b| b.need.total_cmp(&a.need));
        self.newcomers = self.doubtful.split_off(DOUBTFUL.min(self.doubtful.len()));
        self.newcomers.retain(|it| it.is_first);
        Ok(())
    }

    fn remind(&mut self, account: &Account, now: Timestamp) -> Result<()> {
        for (id, wait) in account.schedule().waits() {
            if policy::progress(account.mailbox(), id) == Progress::Unread {
                self.overlooked
                    .extend(account.record(wait.record)?.filter(|it| now - it.at >= OVERLOOKED));
            }
        }
        let mut listed = BTreeSet::new();
        for (_, aside) in account.schedule().asides() {
            if matches!(aside.matter, Matter::Sender(key) if listed.insert(key)) {
                self.screened.extend(account.record(aside.record)?);
            }
        }
        [&mut self.overlooked, &mut self.screened]
            .into_iter()
            .for_each(|all| all.sort_by_key(|it| Reverse(it.id)));
        Ok(())
    }
}
