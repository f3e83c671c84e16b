//! sled's file grows to many times its contents and never shrinks. A copy of it does.

use std::fs::{self, File};
use std::ops::Bound;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::database::{Database, FILES, SYNCED_BLOB_KEY};
use super::{Result, Store, codec};

/// A smaller file is not worth the work.
const LEAST_BYTES: u64 = 128 << 20;
/// sled keeps in memory whatever passes through it, so both databases are closed after this much.
const SLICE_BYTES: usize = 8 << 20;
/// sled reuses space only after a flush.
const FLUSH_BYTES: usize = 512 << 10;
/// Holds the file's size after the latest compaction.
const SIZE_KEY: [u8; 2] = [0, 1];

impl Store {
    pub(super) fn compact_if_bloated(&mut self) -> Result<()> {
        let (current, fresh) = (self.directory.join(FILES), self.directory.join("compacted"));
        let compacted = self.database()?.number(&SIZE_KEY)?;
        if file_size(&current)? < LEAST_BYTES.max(compacted * 3 / 2) {
            return Ok(());
        }
        // Whatever is there is left from a compaction that was cut short.
        let _ = fs::remove_dir_all(&fresh);
        let exchanged = self.copy_into(&fresh).and_then(|()| {
            Ok(renameat_with(CWD, &fresh, CWD, &current, RenameFlags::EXCHANGE)
                .map_err(std::io::Error::from)?)
        });
        File::open(&self.directory)?.sync_all()?;
        let _ = fs::remove_dir_all(&fresh);
        if let Err(error) = exchanged {
            tracing::warn!("the store could not be compacted, and stays as it is: {error}");
            self.database()?.insert(&SIZE_KEY, codec::encode(&file_size(&current)?)?)?;
        }
        Ok(())
    }

    /// Leaves both databases closed.
    fn copy_into(&mut self, fresh: &Path) -> Result<()> {
        let mut next = Some(Bound::Unbounded);
        while let Some(start) = next.take() {
            let target = Database::open(fresh, 0)?;
            let (mut copied, mut flushed) = (0, 0);
            for item in self.database()?.range::<sled::IVec>((start, Bound::Unbounded)) {
                let (key, value) = item?;
                copied += value.len();
                if key != SYNCED_BLOB_KEY {
                    target.insert(&key, value)?;
                }
                if copied > SLICE_BYTES {
                    next = Some(Bound::Excluded(key));
                    break;
                }
                if copied > flushed + FLUSH_BYTES {
                    target.flush()?;
                    flushed = copied;
                }
            }
            target.insert(&SIZE_KEY, codec::encode(&file_size(fresh)?)?)?;
            target.sync()?;
            drop(target);
            self.close(false)?;
        }
        // Waits until sled has let go of the copy, and checks it.
        Database::open(fresh, self.commits)?.sync_names()
    }
}

fn file_size(files: &Path) -> Result<u64> {
    Ok(fs::metadata(files.join("db"))?.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Batch, PIECE_BYTES, Space};

    #[test]
    fn a_bloated_store_shrinks_and_keeps_every_value() {
        let directory = tempfile::tempdir().unwrap();
        let mut store = Store::open(directory.path()).unwrap();
        let piece = |number: u64| number.to_le_bytes().repeat(PIECE_BYTES / 8);
        (0..3000).for_each(|number| {
            store.write_ahead(Space::Example, (number, 0), &piece(number)).unwrap()
        });
        store.commit(Batch::default()).unwrap();
        let files = directory.path().join(FILES);
        File::options()
            .write(true)
            .open(files.join("db"))
            .unwrap()
            .set_len(2 * LEAST_BYTES)
            .unwrap();
        fs::create_dir(directory.path().join("compacted")).unwrap();

        store.compact_if_bloated().unwrap();
        assert!(file_size(&files).unwrap() < LEAST_BYTES / 2);
        store.commit(Batch::default()).unwrap();
        drop(store);
        let store = Store::open(directory.path()).unwrap();
        let stored = store.scan(Space::Example).map(|item| item.unwrap().1.bytes().to_vec());
        assert!(stored.eq((0..3000).map(piece)));
    }
}
