//! Values that wait on disk for a short while, beside the database. Losing them costs only time.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Key, Result, compress, decompress};

/// A record begins with four words: its checksum, the length of its value and the two halves of its key.
const HEAD: usize = 32;

pub struct Spool {
    file: File,
    /// The offset and length of each value.
    values: HashMap<Key, (u64, usize)>,
    end: u64,
}

impl Spool {
    /// Keeps what an earlier run of this version has left, up to the first record that is not whole.
    pub fn open(directory: &Path) -> Result<Self> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false).mode(0o600);
        let file = options.open(path(directory))?;
        let (mut values, mut end, mut reader) = (HashMap::new(), 0, BufReader::new(&file));
        while let Some((key, length)) = read_record(&mut reader) {
            values.insert(key, (end + HEAD as u64, length));
            end += (HEAD + length) as u64;
        }
        file.set_len(end)?;
        Ok(Self { file, values, end })
    }

    pub fn remove(directory: &Path) -> Result<()> {
        match fs::remove_file(path(directory)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub fn has(&self, key: Key) -> bool {
        self.values.contains_key(&key)
    }

    pub fn put(&mut self, key: Key, value: &impl Serialize) -> Result<()> {
        let value = compress(value)?;
        let words = [value.len() as u64, key.0, key.1].map(u64::to_le_bytes);
        let rest = [words.as_flattened(), &value].concat();
        self.file.write_all_at(&[&checksum(&rest).to_le_bytes(), &*rest].concat(), self.end)?;
        self.values.insert(key, (self.end + HEAD as u64, value.len()));
        self.end += (HEAD + value.len()) as u64;
        Ok(())
    }

    /// Nothing if it is missing or has another type. It is forgotten either way.
    pub fn take<T: DeserializeOwned>(&mut self, key: Key) -> Result<Option<T>> {
        let Some((offset, length)) = self.values.remove(&key) else { return Ok(None) };
        let mut value = vec![0; length];
        self.file.read_exact_at(&mut value, offset)?;
        Ok(decompress(&value).ok())
    }
}

fn path(directory: &Path) -> PathBuf {
    directory.join("spool")
}

fn read_record(reader: &mut impl Read) -> Option<(Key, usize)> {
    let mut words = [[0; 8]; HEAD / 8];
    reader.read_exact(words.as_flattened_mut()).ok()?;
    let [sum, length, major, minor] = words.map(u64::from_le_bytes);
    let mut rest = words[1..].as_flattened().to_vec();
    let length = reader.take(length).read_to_end(&mut rest).ok()?;
    (checksum(&rest) == sum).then_some(((major, minor), length))
}

fn checksum(bytes: &[u8]) -> u64 {
    xxh3_64_with_seed(bytes, xxh3_64(env!("CARGO_PKG_VERSION").as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_record_is_dropped_and_those_before_it_are_kept() {
        let directory = tempfile::tempdir().unwrap();
        let mut spool = Spool::open(directory.path()).unwrap();
        spool.put((1, 1), &"first").unwrap();
        spool.put((2, 2), &"second").unwrap();
        spool.file.set_len(spool.end - 1).unwrap();
        Spool::open(directory.path()).unwrap().put((3, 3), &"third").unwrap();

        let mut spool = Spool::open(directory.path()).unwrap();
        let values = [1, 2, 3].map(|it| spool.take::<String>((it, it)).unwrap());
        assert_eq!(values, [Some("first".into()), None, Some("third".into())]);
    }
}
