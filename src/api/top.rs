//! `top`: unread mail by priority.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::questions::{Questions, questions};
use crate::flags::Flags;
use crate::learn::priority::PriorityEvidence;
use crate::policy::{self, Heeds};
use crate::session::Handle;
use crate::time::Timestamp;

#[derive(Serialize, Deserialize)]
pub struct Top {
    pub unread: Vec<Unread>,
    pub questions: Questions,
}

#[derive(Serialize, Deserialize)]
pub struct Unread {
    /// Log-odds.
    pub priority: f64,
    pub marked: bool,
    pub arrived: Timestamp,
    pub folder: String,
    pub from: String,
    pub subject: String,
    pub reasons: Vec<PriorityEvidence>,
}

pub fn top(handle: &Handle, limit: usize) -> Result<Top> {
    let account = handle.account()?;
    let mailbox = &account.mailbox();
    let mut unread = Vec::new();
    for note in account.notes() {
        let note = note?;
        let waiting = mailbox.present_copies(note.message).find(|(place, entry)| {
            policy::meaning(mailbox.folders().role(place.folder)).heeds == Heeds::Unread
                && !entry.flags.intersects(Flags::SEEN | Flags::DELETED | Flags::JUNK)
        });
        unread.extend(waiting.map(|(place, entry)| Unread {
            priority: note.priority,
            marked: entry.flags.contains(Flags::MARK),
            arrived: note.arrived,
            folder: mailbox.folders().name(place.folder).to_owned(),
            from: note.from,
            subject: note.subject,
            reasons: note.priority_evidence,
        }));
    }
    unread.sort_by(|a, b| b.priority.total_cmp(&a.priority));
    unread.truncate(limit);
    Ok(Top { unread, questions: questions(&account, limit)? })
}
