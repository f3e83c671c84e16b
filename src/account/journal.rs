//! The numbered record of actions and of the owner's lessons.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::needle::CaselessFinder;
use crate::learn::FolderId;
use crate::message::Identity;
use crate::store::{Batch, Result, Space, Store};
use crate::text::clip;
use crate::time::Timestamp;

const PER_PAGE: u32 = 16;
const TEXT_BYTES: usize = 120;
const KEPT_RECORDS: u32 = 120_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Filed,
    Junked,
    /// Moved to Later.
    Deferred,
    /// Marked important and left in INBOX.
    Marked,
    /// Moved by `sweep`.
    Swept,
    Undo,
    /// Moved because the owner asked mailroost to.
    Correction,
    /// The owner's own drag or junk mark.
    Lesson,
}

impl Kind {
    pub fn is_automatic(self) -> bool {
        matches!(self, Self::Filed | Self::Junked | Self::Deferred | Self::Marked)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Done,
    DryRun,
    /// Given up, and why.
    Dropped(String),
    Undone,
    /// The owner has since put the message elsewhere.
    Corrected,
}

impl State {
    /// What to add to the description of a deed.
    pub fn remark(&self) -> String {
        match self {
            Self::Done => String::new(),
            Self::Pending => " (pending)".into(),
            Self::DryRun => " (dry run)".into(),
            Self::Dropped(why) => format!(" (not done: {why})"),
            Self::Undone => " (undone)".into(),
            Self::Corrected => " (you corrected it)".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: u32,
    pub at: Timestamp,
    pub kind: Kind,
    pub state: State,
    pub message: Identity,
    pub from: String,
    pub subject: String,
    /// The destination, by its name at the time.
    pub folder: Option<String>,
    pub folder_id: Option<FolderId>,
    /// Where it was moved from, and where an undo returns it.
    pub origin: FolderId,
    /// The importance mark that was set, or by an undo removed.
    pub mark: Option<String>,
    pub reason: String,
    pub confidence: Option<f64>,
    /// The first record of the sweep that this one is part of.
    pub batch: Option<u32>,
}

impl Record {
    pub fn new(kind: Kind, message: Identity, at: Timestamp) -> Self {
        Self {
            id: 0,
            at,
            kind,
            state: State::Pending,
            message,
            from: String::new(),
            subject: String::new(),
            folder: None,
            folder_id: None,
            origin: FolderId::INBOX,
            mark: None,
            reason: String::new(),
            confidence: None,
            batch: None,
        }
    }

    pub fn about(self, from: &str, subject: &str) -> Self {
        Self {
            from: clip(from, TEXT_BYTES).to_owned(),
            subject: clip(subject, TEXT_BYTES).to_owned(),
            ..self
        }
    }

    /// Such as "filed in Lists/rust".
    pub fn deed(&self) -> String {
        let folder = self.folder.as_deref().unwrap_or_default();
        match self.kind {
            Kind::Filed if self.mark.is_some() => format!("marked important and filed in {folder}"),
            Kind::Filed => format!("filed in {folder}"),
            Kind::Junked | Kind::Deferred | Kind::Correction => format!("moved to {folder}"),
            Kind::Marked => "marked important".into(),
            Kind::Swept => format!("swept into {folder}"),
            Kind::Undo if self.folder.is_none() => "unmarked".into(),
            Kind::Undo => format!("returned to {folder}"),
            Kind::Lesson => "learned".into(),
        }
    }
}

pub struct Journal {
    next_id: u32,
    unsaved: BTreeMap<u32, Vec<Record>>,
}

impl Journal {
    pub(super) fn load(store: &Store) -> Result<Self> {
        let last_page = store.load::<Vec<Record>>(Space::JournalPage).next_back().transpose()?;
        let last_id = last_page.and_then(|(_, page)| page.last().map(|record| record.id));
        Ok(Self { next_id: last_id.unwrap_or(0) + 1, unsaved: BTreeMap::new() })
    }

    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    pub(super) fn append(&mut self, store: &Store, record: Record) -> Result<u32> {
        let id = self.next_id;
        self.page_mut(store, id)?.push(Record { id, ..record });
        self.next_id += 1;
        Ok(id)
    }

    pub(super) fn update(
        &mut self,
        store: &Store,
        id: u32,
        change: impl FnOnce(&mut Record),
    ) -> Result<()> {
        if let Some(record) = self.page_mut(store, id)?.iter_mut().find(|record| record.id == id) {
            change(record);
        }
        Ok(())
    }

    pub fn get(&self, store: &Store, id: u32) -> Result<Option<Record>> {
        Ok(self.page(store, id / PER_PAGE)?.into_iter().find(|record| record.id == id))
    }

    /// Records numbered below `before`, newest first. Pages without `text` in them, in any letter
    /// case, are passed over undecoded.
    pub fn newest_first(
        store: &Store,
        before: Option<u32>,
        text: &str,
    ) -> impl Iterator<Item = Result<Record>> + use<> {
        let before = before.unwrap_or(u32::MAX);
        let needle = CaselessFinder::new(text);
        let pages =
            store.scan_range(Space::JournalPage, (0, 0), ((before / PER_PAGE).into(), 0)).rev();
        let pages = pages.map(move |page| match page? {
            (_, value) if needle.occurs_in(value.bytes()) => value.decode(),
            _ => Ok(Vec::<Record>::new()),
        });
        pages.flat_map(move |page| match page {
            Ok(records) => {
                records.into_iter().rev().filter(|record| record.id < before).map(Ok).collect()
            }
            Err(error) => vec![Err(error)],
        })
    }

    pub(super) fn save(&mut self, batch: &mut Batch) -> Result<()> {
        for (number, page) in
            std::mem::take(&mut self.unsaved).into_iter().filter(|(_, page)| !page.is_empty())
        {
            batch.put(Space::JournalPage, (number.into(), 0), &page)?;
            if let Some(expired) = number.checked_sub(KEPT_RECORDS / PER_PAGE) {
                batch.remove(Space::JournalPage, (expired.into(), 0));
            }
        }
        Ok(())
    }

    fn page(&self, store: &Store, number: u32) -> Result<Vec<Record>> {
        match self.unsaved.get(&number) {
            Some(page) => Ok(page.clone()),
            None => Ok(store.get(Space::JournalPage, (number.into(), 0))?.unwrap_or_default()),
        }
    }

    fn page_mut(&mut self, store: &Store, id: u32) -> Result<&mut Vec<Record>> {
        let number = id / PER_PAGE;
        if !self.unsaved.contains_key(&number) {
            self.unsaved.insert(number, self.page(store, number)?);
        }
        Ok(self.unsaved.entry(number).or_default())
    }
}
