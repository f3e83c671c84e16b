//! The numbered record of actions and of the owner's lessons.

use std::collections::BTreeMap;

use super::Record;
use crate::store::{Batch, Result, Space, Store};

const PER_PAGE: u32 = 16;

const KEPT_RECORDS: u32 = 120_000;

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

    pub(super) fn next_id(&self) -> u32 {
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

    pub(super) fn get(&self, store: &Store, id: u32) -> Result<Option<Record>> {
        Ok(self.page(store, id / PER_PAGE)?.into_iter().find(|record| record.id == id))
    }

    /// Records numbered below `before`, newest first. Pages without `text` in them are passed over undecoded.
    pub fn newest_first(
        store: &Store,
        before: Option<u32>,
        text: &str,
    ) -> impl Iterator<Item = Result<Record>> + use<> {
        let before = before.unwrap_or(u32::MAX);
        let finder = memchr::memmem::Finder::new(text).into_owned();
        let pages =
            store.scan_range(Space::JournalPage, (0, 0), ((before / PER_PAGE).into(), 0)).rev();
        let pages = pages.map(move |page| match page? {
            (_, value) if finder.find(value.bytes()).is_some() => value.decode(),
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
