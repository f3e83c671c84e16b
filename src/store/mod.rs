//! The only code that touches the database: one sled store for each account.

mod codec;
mod compaction;
mod database;
mod directory;
mod dump;
pub mod layout;
mod spool;
mod upgrade;

use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use codec::{compress, decode_older, decompress, deflate, inflate};
use database::Database;
use directory::Seal;
pub use directory::{create_private, set_aside};
pub use dump::Row;
pub use layout::Stored;
use parking_lot::Mutex;
use serde::Serialize;
pub use spool::Spool;

/// The layout of everything but the models' checkpoints, which have their own versions.
pub const FORMAT: u32 = 3;
/// sled wastes disk on values much larger than this.
pub const PIECE_BYTES: usize = 4000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the store in {} has format {found}, newer than this mailroost's {FORMAT}; upgrade mailroost", path.display())]
    Newer { path: PathBuf, found: u32 },
    #[error(
        "the store is damaged ({0}); the daemon or `mailroost sync` sets it aside and starts afresh"
    )]
    Damaged(String),
    #[error(
        "mailroost hit a fault of its own while it read the store, which is sound; please report it"
    )]
    Fault,
    #[error("cannot use the store ({0}); {remedy}", remedy = remedy(.0))]
    Io(#[from] std::io::Error),
}

/// sled passes some errors on only as text.
fn remedy(error: &std::io::Error) -> &'static str {
    match error.to_string().contains("Too many open files") {
        true => "raise the limit on open files (`LimitNOFILE`), or lower `connections_per_host`",
        false => "check the free space and the permissions of `state_dir`",
    }
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<sled::Error> for Error {
    fn from(error: sled::Error) -> Self {
        match error {
            sled::Error::Io(error)
                if !matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof) =>
            {
                Self::Io(error)
            }
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// These numbers are part of the format. Each format has its own range of keys.
#[derive(Clone, Copy, Debug)]
pub enum Space {
    Meta = 1,
    Folder = 2,
    IndexPage = 3,
    JournalPage = 4,
    Intent = 5,
    Note = 6,
    Tally = 7,
    /// Events since the checkpoint.
    Event = 8,
    /// Events kept to rebuild the models from.
    Example = 9,
    Checkpoint = 10,
    /// Format 2 kept held mail here, by the number of its record.
    Wait = 11,
    /// And snoozed mail here, by folder and message.
    Snooze = 12,
    /// Recent replies and questions.
    Letter = 13,
    /// Recent bulk mail.
    Mailing = 14,
    Unsubscribed = 15,
    /// By message.
    Schedule = 16,
}

/// Two numbers, by which a space is ordered.
pub type Key = (u64, u64);

#[derive(Default)]
pub struct Batch {
    changes: sled::Batch,
    count: usize,
    garbage: Vec<(Space, Key)>,
}

impl Batch {
    pub fn put_or_remove(
        &mut self,
        space: Space,
        key: Key,
        value: Option<&impl Serialize>,
    ) -> Result<()> {
        match value {
            Some(value) => self.put(space, key, value)?,
            None => self.remove(space, key),
        }
        Ok(())
    }

    pub fn put(&mut self, space: Space, key: Key, value: &impl Serialize) -> Result<()> {
        self.put_bytes(space, key, &codec::encode(value)?);
        Ok(())
    }

    pub fn put_bytes(&mut self, space: Space, key: Key, bytes: &[u8]) {
        self.changes.insert(&codec::key(FORMAT, space, key), codec::checksummed(bytes));
        self.count += 1;
    }

    pub fn remove(&mut self, space: Space, key: Key) {
        self.changes.remove(&codec::key(FORMAT, space, key));
        self.count += 1;
    }

    /// For what nothing refers to once the batch is in. It is removed afterwards, a little at a time.
    pub fn discard(&mut self, space: Space, key: Key) {
        self.garbage.push((space, key));
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }
}

/// A stored value whose checksum is right.
pub struct Value {
    checksummed: sled::IVec,
    format: u32,
}

impl Value {
    pub fn bytes(&self) -> &[u8] {
        &self.checksummed[codec::CHECKSUM_BYTES..]
    }

    pub fn decode<T: Stored>(&self) -> Result<T> {
        codec::decode_stored(self.format, self.bytes())
    }

    /// For one that was compressed.
    pub fn unpack<T: Stored>(&self) -> Result<T> {
        codec::decode_stored(self.format, &inflate(self.bytes())?)
    }
}

pub struct Store {
    /// Opened when it is needed.
    database: Mutex<Option<Database>>,
    directory: PathBuf,
    seal: Seal,
    commits: u64,
}

impl Store {
    /// It may be of an older format, which can be read but must be upgraded before it is changed.
    pub fn open(directory: &Path) -> Result<Self> {
        Self::open_or_create(directory, FORMAT)
    }

    /// A store that is not there yet gets this format.
    pub fn open_or_create(directory: &Path, format: u32) -> Result<Self> {
        let (seal, sealed_commits) = Seal::open(directory, format)?;
        let database = Database::open(&directory.join(database::FILES), sealed_commits)?;
        let commits = database.commits()?;
        if sealed_commits == 0 {
            database.sync_names()?;
        }
        Ok(Self {
            database: Mutex::new(Some(database)),
            directory: directory.to_owned(),
            seal,
            commits,
        })
    }

    pub fn format(&self) -> u32 {
        self.seal.format()
    }

    /// Frees sled's memory: whatever its cache's capacity, it keeps megabytes of what was last read
    /// or written. Unless `reopen`, the next use opens it again.
    pub fn close(&mut self, reopen: bool) -> Result<()> {
        *self.database.get_mut() = None;
        database::collect_garbage();
        if reopen { self.database().map(drop) } else { Ok(()) }
    }

    pub fn is_open(&self) -> bool {
        self.database.lock().is_some()
    }

    fn database(&self) -> Result<Database> {
        let mut slot = self.database.lock();
        match &*slot {
            Some(database) => Ok(database.clone()),
            None => Ok(slot
                .insert(Database::open(&self.directory.join(database::FILES), self.commits)?)
                .clone()),
        }
    }

    fn range(
        &self,
        keys: RangeInclusive<[u8; 17]>,
    ) -> impl DoubleEndedIterator<Item = Result<(sled::IVec, Value)>> + use<> {
        let (items, failure) = match self.database() {
            Ok(database) => (Some(database.range(keys)), None),
            Err(error) => (None, Some(Err(error))),
        };
        let format = self.format();
        let verified = move |item: Result<_>| {
            item.and_then(|(key, value)| Ok((key, codec::verify(value, format)?)))
        };
        items.into_iter().flatten().map(verified).chain(failure)
    }

    /// All or nothing, and on disk when it returns.
    pub fn commit(&mut self, batch: Batch) -> Result<()> {
        let database = self.database()?;
        self.commits += 1;
        database.commit(batch.changes, self.commits)?;
        self.seal.record(self.commits)?;
        for &(space, key) in &batch.garbage {
            database.remove(&codec::key(FORMAT, space, key))?;
        }
        if !batch.garbage.is_empty() {
            database.flush()?;
            drop(database);
            self.compact_if_bloated()?;
        }
        Ok(())
    }

    /// For bulk that counts only once a later commit refers to it. Within one batch sled frees no
    /// memory, and needs several times the batch's size.
    pub fn write_ahead(&self, space: Space, key: Key, bytes: &[u8]) -> Result<()> {
        self.database()?.insert(&codec::key(FORMAT, space, key), codec::checksummed(bytes))
    }

    /// `write_ahead` for a value that is not encoded yet.
    pub fn put_ahead(&self, space: Space, key: Key, value: &impl Serialize) -> Result<()> {
        self.write_ahead(space, key, &codec::encode(value)?)
    }

    pub fn get<T: Stored>(&self, space: Space, key: Key) -> Result<Option<T>> {
        self.value(space, key)?.map(|value| value.decode()).transpose()
    }

    pub fn value(&self, space: Space, key: Key) -> Result<Option<Value>> {
        let found = self.database()?.get(&codec::key(self.format(), space, key))?;
        found.map(|value| codec::verify(value, self.format())).transpose()
    }

    pub fn scan(
        &self,
        space: Space,
    ) -> impl DoubleEndedIterator<Item = Result<(Key, Value)>> + use<> {
        self.scan_range(space, (0, 0), (u64::MAX, u64::MAX))
    }

    /// From `first` to `last`, both included.
    pub fn scan_range(
        &self,
        space: Space,
        first: Key,
        last: Key,
    ) -> impl DoubleEndedIterator<Item = Result<(Key, Value)>> + use<> {
        self.range(codec::key(self.format(), space, first)..=codec::key(self.format(), space, last))
            .map(|item| {
                let (key, value) = item?;
                Ok((codec::split_key(&key)?, value))
            })
    }

    pub fn load<T: Stored>(
        &self,
        space: Space,
    ) -> impl DoubleEndedIterator<Item = Result<(Key, T)>> + use<T> {
        self.scan(space).map(|item| item.and_then(|(key, value)| Ok((key, value.decode()?))))
    }
}
