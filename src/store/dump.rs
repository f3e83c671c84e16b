//! A store's whole contents as plain values, which owe nothing to sled.

use serde::{Deserialize, Serialize};

use super::{Batch, Key, Result, Store, codec};

#[derive(Serialize, Deserialize)]
pub struct Row {
    /// The first byte of its key.
    pub space: u8,
    pub key: Key,
    pub bytes: Vec<u8>,
}

impl Store {
    /// Checks every value as it goes. The rows agree with each other only if nothing is committed meanwhile.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row>> + use<> {
        self.range(codec::keys_of(self.format()..=self.format())).map(|item| {
            let (raw_key, value) = item?;
            let key = codec::split_key(&raw_key)?;
            Ok(Row { space: raw_key[0], key, bytes: value.bytes().to_vec() })
        })
    }

    pub fn put_rows(&mut self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        let mut batch = Batch::default();
        for Row { space, key, bytes } in rows {
            batch.changes.insert(&codec::numbered_key(space, key), codec::checksummed(&bytes));
        }
        self.commit(batch)
    }
}
