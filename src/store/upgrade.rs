//! Takes a store from an older format to the present one, whole or not at all.
//!
//! The new rows are written beside the old ones, in their own range of keys. Changing the `format` file
//! is the one step that counts; until then the older release can still open the store.

use std::ops::RangeInclusive;

use super::{Batch, FORMAT, Result, Store, codec};

impl Store {
    /// `convert` reads the old rows as usual, and gives the new ones to `write_ahead`.
    pub fn upgrade(&mut self, convert: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        if self.format() < FORMAT {
            // They are from an attempt that was cut short, and may be out of date.
            self.remove_formats(FORMAT..=FORMAT)?;
            convert(self)?;
            self.commit(Batch::default())?;
            self.seal.set_format(FORMAT, self.commits)?;
            tracing::info!("upgraded the store to format {FORMAT}");
        }
        self.remove_formats(1..=FORMAT - 1)
    }

    fn remove_formats(&mut self, formats: RangeInclusive<u32>) -> Result<()> {
        let database = self.database()?;
        let mut rows = database.range(codec::keys_of(formats));
        if rows.try_fold(false, |_, row| database.remove(&row?.0).map(|()| true))? {
            database.sync()?;
            drop((rows, database));
            self.close(true)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Error, Row, Space};

    #[test]
    fn an_upgrade_that_is_cut_short_leaves_the_old_store_and_no_trace() {
        let directory = tempfile::tempdir().unwrap();
        let mut store = Store::open_or_create(directory.path(), 1).unwrap();
        store.put_rows([Row { space: Space::Note as u8, key: (1, 0), bytes: vec![7] }]).unwrap();
        let cut_short = store.upgrade(|store| {
            store.write_ahead(Space::Note, (2, 0), &[0])?;
            Err(Error::Fault)
        });
        assert!(cut_short.is_err());
        drop(store);

        let mut store = Store::open(directory.path()).unwrap();
        assert_eq!(store.format(), 1);
        let raise = |store: &Store| {
            let old = store.value(Space::Note, (1, 0))?.unwrap().bytes()[0];
            store.write_ahead(Space::Note, (1, 0), &[old + 1])
        };
        store.upgrade(raise).unwrap();
        drop(store);

        let store = Store::open(directory.path()).unwrap();
        let notes: Vec<_> = store
            .scan(Space::Note)
            .map(Result::unwrap)
            .map(|(key, it)| (key, it.bytes()[0]))
            .collect();
        assert_eq!((store.format(), notes), (FORMAT, vec![((1, 0), 8)]));
        assert_eq!(store.range(codec::keys_of(1..=1)).count(), 0);
    }
}
