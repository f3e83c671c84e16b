//! sled, made to keep its word: a commit is on the disk, and damage is an error.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::ops::RangeBounds;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sled::IVec;

use super::{Error, Result, codec};

/// The database's directory within the store's.
pub const FILES: &str = "sled";
const CACHE_BYTES: u64 = 1 << 20;
/// sled's own threads, or a scan, keep its file locked for a moment after it is closed.
const UNLOCK_PATIENCE: Duration = Duration::from_secs(10);
const COMMITS_KEY: [u8; 1] = [0];
/// The newest of sled's blob files that is known to be on the disk.
pub const SYNCED_BLOB_KEY: [u8; 2] = [0, 2];

#[derive(Clone)]
pub struct Database {
    sled: sled::Db,
    files: PathBuf,
}

impl Database {
    /// Fails if it holds fewer commits than `expected`.
    pub fn open(files: &Path, expected: u64) -> Result<Self> {
        // A snapshot only spares sled a reading of its log, yet it calls the whole database corrupt
        // if one is bad or was cut short.
        Self::open_as_it_is(files, expected).or_else(|error| match error {
            Error::Damaged(_) if remove_snapshots(files)? => Self::open_as_it_is(files, expected),
            other => Err(other),
        })
    }

    fn open_as_it_is(files: &Path, expected: u64) -> Result<Self> {
        let deadline = Instant::now() + UNLOCK_PATIENCE;
        let config = sled::Config::new().cache_capacity(CACHE_BYTES).flush_every_ms(None);
        let config = config.path(files);
        let sled = loop {
            match guarded(|| config.open()) {
                Err(error)
                    if error.to_string().contains("could not acquire lock")
                        && Instant::now() < deadline =>
                {
                    std::thread::sleep(Duration::from_millis(2));
                }
                outcome => break outcome?,
            }
        };
        let database = Self { sled, files: files.to_owned() };
        // sled silently drops a log that it cannot read, and an older state would mistake mailroost's
        // own moves for the owner's.
        match expected.saturating_sub(database.commits()?) {
            0 => Ok(database),
            lost => Err(Error::Damaged(format!("it has lost {lost} of its writes"))),
        }
    }

    pub fn commits(&self) -> Result<u64> {
        self.number(&COMMITS_KEY)
    }

    /// 0 if there is none.
    pub fn number(&self, key: &[u8]) -> Result<u64> {
        self.get(key)?.map_or(Ok(0), |number| codec::decode(&number))
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<IVec>> {
        guarded(|| self.sled.get(key))
    }

    pub fn range<K: AsRef<[u8]>>(&self, keys: impl RangeBounds<K>) -> Range {
        Range(Some(self.sled.range(keys)))
    }

    /// It is durable only after `sync`.
    pub fn insert(&self, key: &[u8], value: impl Into<IVec>) -> Result<()> {
        Ok(self.sled.insert(key, value).map(drop)?)
    }

    pub fn remove(&self, key: &[u8]) -> Result<()> {
        Ok(self.sled.remove(key).map(drop)?)
    }

    /// Applies the batch as commit number `number`, and returns once that is on the disk.
    pub fn commit(&self, mut batch: sled::Batch, number: u64) -> Result<()> {
        batch.insert(&COMMITS_KEY, codec::encode(&number)?);
        self.sled.apply_batch(batch)?;
        self.sync()
    }

    /// Lets sled reuse space. On Linux this is only `sync_file_range`, which survives no power cut.
    pub fn flush(&self) -> Result<()> {
        Ok(self.sled.flush().map(drop)?)
    }

    pub fn sync(&self) -> Result<()> {
        self.flush()?;
        // Large pages go to files of their own, named by their place in the log. sled never syncs those.
        let (blobs, synced) = (self.files.join("blobs"), self.number(&SYNCED_BLOB_KEY)?);
        let mut newest = synced;
        for blob in fs::read_dir(&blobs)? {
            let blob = blob?;
            let number = blob.file_name().to_str().and_then(|name| name.parse().ok());
            if let Some(number) = number.filter(|&number| number > synced) {
                newest = newest.max(number);
                match File::open(blob.path()) {
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    file => file?.sync_data()?,
                }
            }
        }
        if newest > synced {
            File::open(blobs)?.sync_all()?;
            self.insert(&SYNCED_BLOB_KEY, codec::encode(&newest)?)?;
        }
        Ok(File::open(self.files.join("db"))?.sync_data()?)
    }

    /// sled syncs neither the settings that it writes into a new database nor the names of its files.
    pub fn sync_names(&self) -> Result<()> {
        for path in [self.files.join("conf"), self.files.clone(), self.files.join("..")] {
            File::open(path)?.sync_all()?;
        }
        Ok(())
    }
}

/// It ends after an error.
pub struct Range(Option<sled::Iter>);

impl Range {
    fn step(
        &mut self,
        next: impl Fn(&mut sled::Iter) -> Option<sled::Result<(IVec, IVec)>>,
    ) -> Option<Result<(IVec, IVec)>> {
        let items = self.0.as_mut()?;
        guarded(|| next(items).transpose()).inspect_err(|_| self.0 = None).transpose()
    }
}

impl Iterator for Range {
    type Item = Result<(IVec, IVec)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.step(sled::Iter::next)
    }
}

impl DoubleEndedIterator for Range {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.step(sled::Iter::next_back)
    }
}

/// sled panics on some kinds of damage. It also unwraps some errors of the system, which are none.
fn guarded<T>(read: impl FnOnce() -> sled::Result<T>) -> Result<T> {
    let panic = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(outcome) => return Ok(outcome?),
        Err(panic) => panic,
    };
    Err(match panic.downcast_ref::<String>().filter(|message| message.contains("Os {")) {
        Some(message) => Error::Io(io::Error::other(message.clone())),
        None => Error::Damaged("reading it failed".into()),
    })
}

/// sled leaves freeing to its later operations, of which a closed database has none. Each round
/// frees only a few batches.
pub fn collect_garbage() {
    (0..64).for_each(|_| crossbeam_epoch::pin().flush());
}

/// Returns whether there were any.
fn remove_snapshots(files: &Path) -> io::Result<bool> {
    let mut snapshots: Vec<_> = fs::read_dir(files)?.collect::<io::Result<_>>()?;
    snapshots.retain(|file| file.file_name().as_encoded_bytes().starts_with(b"snap."));
    snapshots.iter().try_for_each(|file| fs::remove_file(file.path()))?;
    Ok(!snapshots.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_over_an_error_of_the_system_is_no_damage() {
        let spawn = || io::Result::<()>::Err(io::Error::from_raw_os_error(11));
        let no_thread = guarded(|| {
            spawn().unwrap();
            Ok(())
        });
        assert!(matches!(no_thread, Err(Error::Io(_))));
        assert!(matches!(guarded::<()>(|| panic!("a page is missing")), Err(Error::Damaged(_))));
    }
}
