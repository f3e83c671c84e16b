//! Reads stored mail: Maildir, Maildir++, trees of mbox or .eml files, Thunderbird's folders and Google Takeout.
//!
//! Only an index is held in memory. Messages are read one at a time, in arrival order.

mod dates;
mod file;
mod gather;
mod layout;
mod maildir;
mod mbox;
mod takeout;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use file::LineEnd;

use super::{Letter, StoredFolder, StoredMail};
use crate::message::{Identity, Message, READ_LIMIT, SEARCH_LIMIT};
use crate::text::printable;
use crate::time::Timestamp;

const MAX_OPEN_FILES: usize = 128;

/// Where a message is stored.
struct Location {
    file: usize,
    offset: u64,
    length: u64,
    /// When the store says that it arrived.
    stamp: Option<Timestamp>,
    /// The stamp may be the time of a copy or download instead.
    doubtful: bool,
    in_mbox: bool,
    line_end: LineEnd,
}

struct Located {
    folder: usize,
    index: usize,
    arrived: Timestamp,
    location: Location,
}

#[derive(Default)]
pub struct Index {
    pub folders: Vec<StoredFolder>,
    /// What was left out, each with the reason.
    pub skipped: Vec<String>,
    files: Vec<PathBuf>,
    entries: Vec<Located>,
}

/// Loads a whole account into memory.
pub fn read(path: &Path) -> Result<StoredMail> {
    let index = Index::of(path)?;
    let letters = index.letters().collect::<Result<_>>()?;
    Ok(StoredMail { folders: index.folders, letters })
}

impl Index {
    pub fn of(path: &Path) -> Result<Self> {
        let shown = printable(&path.to_string_lossy());
        path.metadata().with_context(|| format!("cannot read {shown}"))?;
        let mut index = gather::index(path);
        if index.entries.is_empty() {
            let cause = index.skipped.first().map_or(String::new(), |first| format!(" ({first})"));
            bail!(
                "found no mail in {shown}{cause}; give a Maildir, or a directory of mbox or .eml files"
            );
        }
        index.put_in_order();
        Ok(index)
    }

    /// In arrival order. An error names a file that could no longer be read.
    pub fn letters(&self) -> impl Iterator<Item = Result<Letter>> {
        self.read_each(|id, &Located { folder, index, arrived, .. }, raw| Letter {
            folder,
            index,
            message: Message::parse(raw, id, arrived),
        })
    }

    /// Like `letters`, but each is its folder and its bytes, to be given to another program.
    pub fn raw(&self) -> impl Iterator<Item = Result<(usize, Vec<u8>)>> {
        self.read_each(|_, entry, raw| (entry.folder, raw.to_vec()))
    }

    fn read_each<T>(
        &self,
        make: fn(Identity, &Located, &[u8]) -> T,
    ) -> impl Iterator<Item = Result<T>> {
        let mut reader = Reader::new(&self.files);
        (0..).zip(&self.entries).map(move |(number, entry)| {
            match reader.read(&entry.location, SEARCH_LIMIT) {
                Ok(raw) => Ok(make(Identity(number), entry, raw)),
                Err(error) => bail!(complaint(&self.files[entry.location.file], error)),
            }
        })
    }

    fn put_in_order(&mut self) {
        let mut reader = Reader::new(&self.files);
        let mut header_date =
            |location: &Location| dates::in_header(reader.read(location, READ_LIMIT).ok()?);
        let doubtful: Vec<_> =
            self.entries.iter().map(|one| &one.location).filter(|one| one.doubtful).collect();
        let sample = doubtful.iter().step_by(doubtful.len() / dates::SAMPLE + 1);
        let pairs: Vec<_> =
            sample.filter_map(|one| Some((one.stamp?, header_date(one)?))).collect();
        let imported = dates::look_imported(&pairs);
        let mut previous = 0;
        for Located { arrived, location, .. } in &mut self.entries {
            let trusted = location.stamp.filter(|_| !(imported && location.doubtful));
            *arrived =
                trusted.or_else(|| header_date(location)).or(location.stamp).unwrap_or(previous);
            previous = *arrived;
        }
        self.entries.sort_by_key(|entry| entry.arrived);
    }
}

fn complaint(path: &Path, cause: impl std::fmt::Display) -> String {
    printable(&format!("{}: {cause}", path.display()))
}

struct Reader<'a> {
    files: &'a [PathBuf],
    open: BTreeMap<usize, File>,
    buffer: Vec<u8>,
}

impl<'a> Reader<'a> {
    fn new(files: &'a [PathBuf]) -> Self {
        Self { files, open: BTreeMap::new(), buffer: Vec::new() }
    }

    fn read(&mut self, location: &Location, limit: usize) -> io::Result<&[u8]> {
        let file = match self.open.remove(&location.file) {
            Some(file) => file,
            None => File::open(&self.files[location.file])?,
        };
        self.buffer.resize(location.length.min(limit as u64) as usize, 0);
        file.read_exact_at(&mut self.buffer, location.offset)?;
        if location.line_end == LineEnd::Cr {
            self.buffer.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        if location.in_mbox {
            mbox::unescape(&mut self.buffer);
            if self.open.len() < MAX_OPEN_FILES {
                self.open.insert(location.file, file);
            }
        }
        let raw = without_bom(&self.buffer);
        // A message that was saved by hand may begin with empty lines.
        Ok(if location.in_mbox { raw } else { raw.trim_ascii_start() })
    }
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
