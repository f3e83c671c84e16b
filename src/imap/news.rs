//! What the server says unasked, or beside an answer.

use std::collections::BTreeSet;

use async_imap::imap_proto::{MailboxDatum, Response};

use super::Connection;
use super::connection::{Claimed, Reply};
use super::grammar::Line;

/// What the server has announced. These are hints: only a look at the folder is believed.
#[derive(Debug, Default)]
pub struct News {
    /// Mail came to or left the selected folder.
    pub messages: bool,
    /// Flags changed in the selected folder.
    pub flags: bool,
    /// Wire names of other folders that changed.
    pub folders: BTreeSet<String>,
}

impl News {
    pub fn any(&self) -> bool {
        self.messages || self.flags || !self.folders.is_empty()
    }
}

/// A response that mailroost needs and could not read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Garbled {
    /// Such as FETCH. The response itself may hold mail, and is not kept.
    pub name: &'static str,
    /// The folder whose mail it was about.
    pub wire: Option<String>,
}

impl Connection {
    pub(super) fn absorb(&mut self, reply: Reply, claimed: Claimed) {
        match (reply.line, reply.data) {
            (Line::Trait("CAPABILITY", names), _) => {
                self.set_capabilities(names.split_whitespace())
            }
            (Line::Status(status), _) => {
                if let Some(names) = status.code("CAPABILITY") {
                    self.set_capabilities(names);
                }
                if let Some(numbers) = status.code("MESSAGELIMIT") {
                    self.heed_message_limit(numbers.first().unwrap_or(&""));
                    let lowest = numbers.get(1).and_then(|uid| uid.parse().ok());
                    self.cut_short = Some(lowest);
                }
            }
            (Line::Garbled(name), _) | (Line::Data(name), None) => self.note_garbled(name),
            (_, Some(data)) => self.absorb_data(data, claimed),
            _ => {}
        }
    }

    pub(super) fn note_garbled(&mut self, name: &'static str) {
        let open = self.selected.as_ref().filter(|_| !matches!(name, "LIST" | "STATUS"));
        self.garbled.insert(Garbled { name, wire: open.map(|folder| folder.wire.clone()) });
    }

    fn absorb_data(&mut self, data: &Response, claimed: Claimed) {
        match data {
            Response::MailboxData(MailboxDatum::Status { mailbox, .. }) if !claimed => {
                self.news.folders.insert(mailbox.to_string());
            }
            Response::Fetch(..) if !claimed => self.news.flags = true,
            Response::MailboxData(MailboxDatum::Exists(count)) => self.recount(|_| *count),
            Response::Expunge(_) => self.note_departures(1),
            Response::Vanished { earlier: false, uids } => {
                let counts =
                    uids.iter().map(|range| (range.end() - range.start()).saturating_add(1));
                self.note_departures(counts.fold(0, u32::saturating_add));
            }
            _ => {}
        }
    }

    fn note_departures(&mut self, gone: u32) {
        self.departures += u64::from(gone);
        self.recount(|count| count.saturating_sub(gone));
    }

    fn recount(&mut self, count: impl FnOnce(u32) -> u32) {
        if let Some(selected) = &mut self.selected {
            let before = selected.exists;
            selected.exists = count(before);
            self.news.messages |= selected.exists != before;
        }
    }
}
