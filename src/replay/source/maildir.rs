//! The messages of one Maildir.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::file::LineEnd;
use super::{Location, complaint};
use crate::time::Timestamp;

/// A smaller number at the start of a file name is a counter, not a time.
const EARLIEST_DELIVERY: Timestamp = 300_000_000;

/// In order of file name, which is the order of delivery.
pub fn locate(
    directory: &Path,
    files: &mut Vec<PathBuf>,
    skipped: &mut Vec<String>,
) -> io::Result<Vec<Location>> {
    let mut paths = Vec::new();
    for part in ["cur", "new"].map(|part| directory.join(part)).iter().filter(|part| part.exists())
    {
        for entry in part.read_dir()? {
            paths.push(entry?.path());
        }
    }
    paths.retain(|path| !name(path).starts_with('.') && !is_trashed(path));
    paths.sort_by_cached_key(|path| (leading_number(path), name(path)));
    let mut locations = Vec::new();
    for path in paths {
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => {
                // Copying a Maildir resets modification times, and syncing one makes new names.
                let named = leading_number(&path).filter(|&time| time >= EARLIEST_DELIVERY);
                locations.push(Location {
                    file: files.len(),
                    offset: 0,
                    length: metadata.len(),
                    stamp: Some(metadata.mtime().min(named.unwrap_or(Timestamp::MAX))),
                    doubtful: true,
                    in_mbox: false,
                    line_end: LineEnd::Lf,
                });
                files.push(path);
            }
            Ok(_) => skipped.push(complaint(&path, "it is not a file")),
            Err(error) => skipped.push(complaint(&path, error)),
        }
    }
    Ok(locations)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn leading_number(path: &Path) -> Option<Timestamp> {
    name(path).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn is_trashed(path: &Path) -> bool {
    name(path).rsplit_once(":2,").is_some_and(|(_, flags)| flags.contains('T'))
}
