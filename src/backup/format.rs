//! The backup file: the line `mailroost backup 1`, then one LZ4 frame with a checksum. The frame
//! holds `Item`s, each a little-endian 32-bit length and that many bytes of postcard.

use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use lz4_flex::frame::{FrameDecoder, FrameEncoder, FrameInfo};
use serde::{Deserialize, Serialize};

use crate::store::Row;
use crate::time::Timestamp;

const MAGIC: &str = "mailroost backup ";
const VERSION: u32 = 1;
const DAMAGED: &str = "the backup is damaged or cut short; use another";

/// The order of the variants and of their fields is part of the format.
#[derive(Serialize, Deserialize)]
pub(super) enum Item {
    /// The rows up to the next account are this one's.
    Account(Origin),
    Row(Row),
    End,
    /// Release 0.2.0 wrote this in place of `Preferences`: on or off, the digest's time and the mark.
    FirstPreferences(Option<bool>, Option<String>, Option<String>),
    /// In JSON, so that there can be more of them. It comes straight after its account.
    Preferences(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Origin {
    pub name: String,
    pub username: String,
    pub host: String,
    pub taken: Timestamp,
    /// How the rows are laid out: `store::FORMAT`.
    pub store_format: u32,
}

impl Item {
    pub(super) fn write(&self, out: &mut impl Write) -> Result<()> {
        let bytes = postcard::to_stdvec(self)?;
        out.write_all(&u32::try_from(bytes.len())?.to_le_bytes())?;
        Ok(out.write_all(&bytes)?)
    }
}

pub struct Writer<W: Write>(FrameEncoder<W>);

impl<W: Write> Writer<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        writeln!(out, "{MAGIC}{VERSION}")?;
        Ok(Self(FrameEncoder::with_frame_info(FrameInfo::new().content_checksum(true), out)))
    }

    pub fn add(&mut self, mut snapshot: impl Read) -> io::Result<()> {
        io::copy(&mut snapshot, &mut self.0).map(drop)
    }

    pub fn finish(mut self) -> Result<()> {
        Item::End.write(&mut self.0)?;
        Ok(self.0.finish()?.flush()?)
    }
}

pub(super) struct Reader<R: Read>(FrameDecoder<R>);

impl<R: BufRead> Reader<R> {
    pub fn new(mut input: R) -> Result<Self> {
        match version(&mut input) {
            Some(VERSION) => Ok(Self(FrameDecoder::new(input))),
            Some(found) => bail!(
                "the backup has format {found}, and this mailroost reads {VERSION}; upgrade mailroost"
            ),
            None => bail!("it is not a file from `mailroost backup`"),
        }
    }

    /// What came before can be trusted only once this has given `Item::End`.
    pub fn next(&mut self) -> Result<Item> {
        self.read_item().ok().context(DAMAGED)
    }

    fn read_item(&mut self) -> Result<Item> {
        let mut length = [0; 4];
        self.0.read_exact(&mut length)?;
        let mut bytes = Vec::new();
        (&mut self.0).take(u32::from_le_bytes(length).into()).read_to_end(&mut bytes)?;
        let item = postcard::from_bytes(&bytes)?;
        // Reading to the frame's end is what checks its checksum.
        ensure!(!matches!(item, Item::End) || self.0.read(&mut [0])? == 0);
        Ok(item)
    }
}

pub fn is_backup(file: impl Read) -> bool {
    version(&mut io::BufReader::new(file)).is_some()
}

fn version(input: &mut impl BufRead) -> Option<u32> {
    let mut line = String::new();
    input.take(64).read_line(&mut line).ok()?;
    line.strip_prefix(MAGIC)?.trim_end().parse().ok()
}
