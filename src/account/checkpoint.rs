//! The models on disk, each part with its own version.

use serde::{Deserialize, Serialize};

use crate::learn::{Models, Part};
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
            if bytes.transpose()?.flatten().is_none_or(|bytes| models.decode(part, &bytes).is_err())
            {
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
        *self = Self::write_ahead(store, self.slot ^ 1, Some(models), sequence)?;
        batch.put(Space::Meta, HEADER, self)
    }

    /// For a store that is being upgraded. Without `models`, they are rebuilt when it is opened.
    pub fn write_first(store: &Store, models: Option<&Models>, sequence: u64) -> Result<()> {
        store.put_ahead(Space::Meta, HEADER, &Self::write_ahead(store, 0, models, sequence)?)
    }

    fn write_ahead(
        store: &Store,
        slot: u64,
        models: Option<&Models>,
        sequence: u64,
    ) -> Result<Self> {
        let mut checkpoint = Self { sequence, slot, parts: Vec::new() };
        for (models, part) in models.into_iter().flat_map(|it| Part::ALL.map(|part| (it, part))) {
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
