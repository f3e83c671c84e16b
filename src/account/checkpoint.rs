//! The models on disk, each part with its own version.

use serde::{Deserialize, Serialize};

use crate::learn::{Models, Part};
use crate::store::layout::Layout;
use crate::store::{self, Batch, Key, PIECE_BYTES, Result, Space, Store};

const HEADER: Key = (1, 0);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stored {
    version: u32,
    pieces: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The first event that it does not include.
    pub sequence: u64,
    /// 0 or 1: a new checkpoint is written beside the old one.
    slot: u64,
    /// By `Part`.
    parts: Vec<Stored>,
}

impl Checkpoint {
    pub fn find(store: &Store) -> Result<Self> {
        Ok(store.get(Space::Meta, HEADER)?.unwrap_or_default())
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Also returns the parts that are missing, damaged or of another version, which are left empty.
    pub fn read(&self, store: &Store) -> Result<(Models, Vec<Part>)> {
        let (mut models, mut lost) = (Models::default(), Vec::new());
        for part in Part::ALL {
            let stored = self.parts.get(part as usize).filter(|it| it.version == part.version());
            let bytes = stored.map(|it| read_pieces(store, self.major(part as usize), it.pieces));
            let decode = |bytes: Vec<u8>| match Layout::of_older(store.format()) {
                None => {
                    models.decode(part, &mut postcard::Deserializer::from_bytes(&bytes)).is_ok()
                }
                Some(layout) => layout
                    .reader(part.name(), &mut &*bytes)
                    .and_then(|it| models.decode(part, it))
                    .is_ok(),
            };
            if !bytes.transpose()?.flatten().is_some_and(decode) {
                lost.push(part);
            }
        }
        Ok((models, lost))
    }

    /// Writes the next checkpoint. It counts once `batch` is committed.
    pub fn replace(
        &mut self,
        store: &Store,
        batch: &mut Batch,
        models: &Models,
        sequence: u64,
    ) -> Result<()> {
        for (part, stored) in self.parts.iter().enumerate() {
            (0..stored.pieces)
                .for_each(|it| batch.discard(Space::Checkpoint, (self.major(part), it)));
        }
        *self = Self::write_ahead(store, self.slot ^ 1, models, sequence)?;
        batch.put(Space::Meta, HEADER, self)
    }

    /// For a store that is being upgraded. The `lost` parts stay lost.
    pub fn write_first(store: &Store, models: &Models, lost: &[Part], sequence: u64) -> Result<()> {
        let mut checkpoint = Self::write_ahead(store, 0, models, sequence)?;
        lost.iter().for_each(|&part| checkpoint.parts[part as usize].version = 0);
        store.put_ahead(Space::Meta, HEADER, &checkpoint)
    }

    fn write_ahead(store: &Store, slot: u64, models: &Models, sequence: u64) -> Result<Self> {
        let mut checkpoint = Self { sequence, slot, parts: Vec::new() };
        for part in Part::ALL {
            let bytes = store::deflate(&models.encode(part).map_err(std::io::Error::other)?);
            for (number, piece) in (0..).zip(bytes.chunks(PIECE_BYTES)) {
                store.write_ahead(
                    Space::Checkpoint,
                    (checkpoint.major(part as usize), number),
                    piece,
                )?;
            }
            let pieces = bytes.len().div_ceil(PIECE_BYTES) as u64;
            checkpoint.parts.push(Stored { version: part.version(), pieces });
        }
        Ok(checkpoint)
    }

    fn major(&self, part: usize) -> u64 {
        2 * part as u64 + self.slot
    }
}

/// The bytes that were stored under `major`. Nothing if they are damaged.
pub fn read_pieces(store: &Store, major: u64, pieces: u64) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(pieces as usize * PIECE_BYTES);
    for piece in store.scan_range(Space::Checkpoint, (major, 0), (major, pieces.saturating_sub(1)))
    {
        match piece {
            Ok((_, piece)) => bytes.extend_from_slice(piece.bytes()),
            Err(store::Error::Damaged(_)) => return Ok(None),
            Err(error) => return Err(error),
        }
    }
    Ok(store::inflate(&bytes).ok())
}
