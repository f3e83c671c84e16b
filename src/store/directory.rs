//! The files around the database.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::{Error, FORMAT, Result};
use crate::time::Timestamp;

/// Creates the directory if need be, and closes it to other users.
pub fn create_private(directory: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    if fs::metadata(directory)?.permissions().mode() & 0o077 != 0 {
        fs::set_permissions(directory, Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// Moves a store out of the way, and returns where it now is. Nothing is deleted.
pub fn set_aside(directory: &Path, why: &str, now: Timestamp) -> io::Result<PathBuf> {
    let mut candidates =
        (now..).map(|number| directory.with_added_extension(format!("{why}-{number}")));
    let aside = candidates.find(|candidate| !candidate.exists()).unwrap_or_default();
    fs::rename(directory, &aside)?;
    Ok(aside)
}

/// A one-line file: the format, readable without opening the database, and how many writes it has had.
pub struct Seal {
    file: File,
    format: u32,
}

impl Seal {
    /// `format` is for a new store.
    pub fn open(directory: &Path, format: u32) -> Result<(Self, u64)> {
        create_private(directory)?;
        let path = directory.join("format");
        let mut file = OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .mode(0o600)
            .open(&path)?;
        let mut line = Vec::new();
        file.read_to_end(&mut line)?;
        let mut seal = Self { file, format };
        if line.is_empty() {
            seal.set_format(format, 0)?;
            File::open(directory.join(".."))?.sync_all()?;
            return Ok((seal, 0));
        }
        let line = String::from_utf8_lossy(&line);
        let mut numbers = line.split_whitespace();
        match (numbers.next().map(str::parse), numbers.next().map(str::parse)) {
            (Some(Ok(found)), _) if found > FORMAT => {
                Err(Error::Newer { path: directory.to_owned(), found })
            }
            (Some(Ok(format @ 1..)), Some(Ok(commits))) => Ok((Self { format, ..seal }, commits)),
            _ => Err(Error::Damaged(format!("{} is unreadable", path.display()))),
        }
    }

    /// Needs no sync of its own: it may lag behind the database, and is written only once that is on the disk.
    pub fn record(&self, commits: u64) -> io::Result<()> {
        self.file.write_all_at(format!("{} {commits:020}\n", self.format).as_bytes(), 0)
    }

    pub fn format(&self) -> u32 {
        self.format
    }

    pub fn set_format(&mut self, format: u32, commits: u64) -> io::Result<()> {
        self.format = format;
        self.record(commits)?;
        self.file.sync_all()
    }
}
