//! `top`: unread mail by priority.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::questions::{Questions, questions};
use super::undo::{Outcome, outcome};
use crate::actions::State;
use crate::flags::Flags;
use crate::learn::priority::PriorityEvidence;
use crate::learn::routine::Concern;
use crate::lesson::FolderId;
use crate::mailbox::Marks;
use crate::message::Kind;
use crate::policy::{self, Heeds, Hold};
use crate::session::{Handle, Mode, Task};
use crate::time::{self, Timestamp};
use crate::time::{DAY, HOUR};

/// Older mail is a backlog, which is the sweep's business.
const RECENT: i64 = 14 * DAY;
/// How long a code, and any other message, can be among those to read first.
const CODE_IS_FRESH: i64 = HOUR;
const MAIL_IS_FRESH: i64 = 7 * DAY;
/// What a day of age takes off the log-odds, in the order of the list.
const DAILY_DECAY: f64 = 0.3;

#[derive(Serialize, Deserialize)]
pub struct Top {
    pub unread: Vec<Unread>,
    pub questions: Questions,
}

#[derive(Serialize, Deserialize)]
pub struct Unread {
    /// By which it is rated. It is text, since JavaScript rounds large numbers.
    pub key: String,
    /// Log-odds.
    pub priority: f64,
    pub stands_out: bool,
    /// The owner's own word, which outranks `priority`.
    pub called_important: Option<bool>,
    pub marked: bool,
    pub arrived: Timestamp,
    pub folder: String,
    pub from: String,
    pub name: String,
    pub subject: String,
    pub reasons: Vec<PriorityEvidence>,
    pub claim: Option<Hold>,
}

pub fn top(handle: &Handle, limit: usize) -> Result<Top> {
    let account = handle.account()?;
    let (mailbox, ranker) = (account.mailbox(), account.models().ranker());
    let (mut unread, now) = (Vec::new(), time::now());
    for note in account.notes() {
        let note = note?;
        let waiting = mailbox.present_copies(note.message).find(|(place, entry)| {
            policy::meaning(mailbox.folders().role(place.folder)).heeds == Heeds::Unread
                && !entry.flags.intersects(Flags::SEEN | Flags::DELETED | Flags::JUNK)
                && !entry.history.marks.contains(Marks::SWEPT)
        });
        let Some((place, entry)) = waiting else { continue };
        let age = now - note.arrived;
        let is_needed =
            note.claim.is_some() || (note.is_needed() && place.folder == FolderId::INBOX);
        let is_fresh =
            age < if note.kind == Some(Kind::Code) { CODE_IS_FRESH } else { MAIL_IS_FRESH };
        // What was filed as routine ranks high only because its like is opened.
        let is_in_sight =
            place.folder == FolderId::INBOX || is_needed || entry.flags.contains(Flags::MARK);
        let look = ranker.second_look(
            note.message,
            note.priority,
            note.priority_evidence,
            is_needed,
            is_fresh && is_in_sight,
        );
        if age > RECENT && look.called_important != Some(true) {
            continue;
        }
        let claim = note.claim.or(is_needed.then_some(Hold::NotRoutine(Concern::Wording)));
        unread.push(Unread {
            key: note.message.0.to_string(),
            priority: look.log_odds,
            stands_out: look.stands_out,
            called_important: look.called_important,
            marked: entry.flags.contains(Flags::MARK),
            arrived: note.arrived,
            folder: mailbox.folders().name(place.folder).to_owned(),
            from: note.from,
            name: note.name,
            subject: note.subject,
            reasons: look.reasons,
            claim: claim.filter(|_| look.stands_out && look.called_important.is_none()),
        });
    }
    let group = |it: &Unread| {
        (
            it.stands_out,
            it.called_important.map_or(0, |yes| if yes { 1 } else { -1 }),
            it.claim.is_some(),
        )
    };
    let weight = |it: &Unread| it.priority + DAILY_DECAY * it.arrived as f64 / DAY as f64;
    unread.sort_by(|a, b| group(b).cmp(&group(a)).then(weight(b).total_cmp(&weight(a))));
    unread.truncate(limit);
    Ok(Top { unread, questions: questions(&account, limit)? })
}

/// Takes the owner's word on a message of `top`, and sets or removes the mark to match.
pub fn rate(handle: &Handle, key: &str, important: bool) -> Result<Outcome> {
    let mark = Some(handle.config().priority.mark.clone());
    let mark = mark.filter(|mark| !mark.is_empty() && handle.mode != Mode::DryRun);
    let record = handle.amend(|account| {
        let note = account.notes().flatten().find(|note| note.message.0.to_string() == key);
        let note = note.context("that message is too old to be ranked")?;
        account.rate(&note, important, mark, time::now())
    })?;
    if record.state == State::Pending {
        handle
            .perform(Task::CatchUp)
            .context("it is noted; the mark follows once the server is back")?;
    }
    outcome(&*handle.account()?, &[record.id])
}
