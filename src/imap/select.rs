//! Opening a folder. It is never closed with CLOSE, which would purge mail that others marked deleted.

use async_imap::imap_proto::{MailboxDatum, Response};

use super::connection::Reply;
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
            Some(open) if open.wire == wire && (open.asked_writable || !writable) => {
                Ok(open.clone())
            }
            _ => self.select(wire, writable).await,
        }
    }

    pub async fn select(&mut self, wire: &str, writable: bool) -> Result<Selected> {
        // What was announced for the folder being left must not be forgotten.
        if let Some(left) = self.selected.take().filter(|_| self.news.messages || self.news.flags) {
            self.news.folders.insert(left.wire);
        }
        let verb = if writable { "SELECT" } else { "EXAMINE" };
        let condstore = if self.has("CONDSTORE") && !self.qresync { " (CONDSTORE)" } else { "" };
        let mut folder = Selected {
            wire: wire.to_owned(),
            writable,
            asked_writable: writable,
            ..Selected::default()
        };
        let mut counted = false;
        let listener = |reply: Reply| {
            match (reply.line, reply.data) {
                (_, Some(Response::MailboxData(MailboxDatum::Exists(count)))) => {
                    (folder.exists, counted) = (*count, true)
                }
                (Line::Status(status), _) => folder.heed(status),
                _ => {}
            }
            false
        };
        self.ask(&format!("{verb} {}{condstore}", names::quote(wire)), listener).await?;
        if !counted || folder.validity == 0 {
            return Err(Error::Refused {
                command: verb.into(),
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
