//! Opening a folder. It is never closed with CLOSE, which would purge mail that others marked deleted.

use async_imap::imap_proto::{MailboxDatum, Response};

use super::connection::{Claimed, Reply};
use super::grammar::{Line, Status, read_validity};
use super::{Connection, Error, Result, names};

#[derive(Clone, Debug, Default)]
pub struct Selected {
    pub wire: String,
    pub validity: u32,
    /// Follows what the server announces.
    pub exists: u32,
    /// As of the moment it was opened; 0 where the server keeps none.
    pub modseq: u64,
    pub writable: bool,
    /// Differs each time that a folder is opened.
    pub visit: u64,
    asked_writable: bool,
    /// Nothing means that every flag is kept (RFC 9051 §6.3.2).
    permanent_flags: Option<Vec<String>>,
}

impl Selected {
    pub fn keeps(&self, flag: &str) -> bool {
        let covers = |kept: &String| {
            kept.eq_ignore_ascii_case(flag) || (kept == "\\*" && !flag.starts_with('\\'))
        };
        self.writable && self.permanent_flags.as_ref().is_none_or(|kept| kept.iter().any(covers))
    }

    fn heed(&mut self, status: &Status) {
        let first = |name| status.code(name)?.first().copied();
        self.validity = first("UIDVALIDITY").map_or(self.validity, read_validity);
        self.modseq = first("HIGHESTMODSEQ").and_then(|it| it.parse().ok()).unwrap_or(self.modseq);
        self.writable &= status.code("READ-ONLY").is_none();
        if let Some(flags) = status.code("PERMANENTFLAGS") {
            self.permanent_flags = Some(flags.into_iter().map(str::to_owned).collect());
        }
    }
}

/// A folder whose SELECT or EXAMINE is being answered.
pub(super) struct Opening {
    folder: Selected,
    counted: bool,
}

impl Opening {
    pub fn hear(&mut self, reply: Reply) -> Claimed {
        match (reply.line, reply.data) {
            (_, Some(Response::MailboxData(MailboxDatum::Exists(count)))) => {
                (self.folder.exists, self.counted) = (*count, true)
            }
            (Line::Status(status), _) => self.folder.heed(status),
            _ => {}
        }
        false
    }
}

fn verb(writable: bool) -> &'static str {
    if writable { "SELECT" } else { "EXAMINE" }
}

impl Connection {
    pub fn selected(&self) -> Option<&Selected> {
        self.selected.as_ref()
    }

    pub(super) fn open_wire(&self) -> &str {
        self.selected.as_ref().map_or("", |folder| &folder.wire)
    }

    /// Opens the folder unless it is open already.
    pub async fn enter(&mut self, wire: &str, writable: bool) -> Result<Selected> {
        match &self.selected {
            Some(open) if self.is_open(wire, writable) => Ok(open.clone()),
            _ => self.select(wire, writable).await,
        }
    }

    pub(super) fn is_open(&self, wire: &str, writable: bool) -> bool {
        self.selected().is_some_and(|open| open.wire == wire && (open.asked_writable || !writable))
    }

    pub async fn select(&mut self, wire: &str, writable: bool) -> Result<Selected> {
        let mut opening = self.leave_for(wire, writable);
        self.ask(&self.open_command(wire, writable), |reply| opening.hear(reply)).await?;
        self.arrive(opening)
    }

    pub(super) fn open_command(&self, wire: &str, writable: bool) -> String {
        let condstore = if self.has("CONDSTORE") && !self.qresync { " (CONDSTORE)" } else { "" };
        format!("{} {}{condstore}", verb(writable), names::quote(wire))
    }

    pub(super) fn leave(&mut self) {
        // What was announced for the folder being left must not be forgotten.
        if let Some(left) = self.selected.take().filter(|_| self.news.messages || self.news.flags) {
            self.news.folders.insert(left.wire);
        }
    }

    pub(super) fn leave_for(&mut self, wire: &str, writable: bool) -> Opening {
        self.leave();
        self.visits += 1;
        let folder = Selected {
            wire: wire.to_owned(),
            writable,
            visit: self.visits,
            asked_writable: writable,
            ..Selected::default()
        };
        Opening { folder, counted: false }
    }

    /// For when the server has said OK.
    pub(super) fn arrive(&mut self, Opening { mut folder, counted }: Opening) -> Result<Selected> {
        if !counted || folder.validity == 0 {
            return Err(Error::Refused {
                command: verb(folder.asked_writable).into(),
                reply: "it gave no message count or no UIDVALIDITY that could be read".into(),
            });
        }
        if !self.tracks_changes() {
            folder.modseq = 0;
        }
        (self.news.messages, self.news.flags) = (false, false);
        Ok(self.selected.insert(folder).clone())
    }

    pub fn reports_vanished(&self) -> bool {
        self.qresync
    }

    pub(super) fn tracks_changes(&self) -> bool {
        self.qresync || self.has("CONDSTORE")
    }
}
