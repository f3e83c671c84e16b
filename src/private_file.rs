//! Files that only their owner can read, and that are replaced whole or not at all.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use serde::Serialize;
use serde::de::DeserializeOwned;

const DESCRIPTORS: &str = "/proc/self/fd";

/// `fill` writes a new file, which takes the place of `path` once it is on disk. Until then it has no
/// name, so that even a kill leaves nothing behind; where that cannot be, it is `NAME.partial-…`.
pub fn replace<T, E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    let path = std::path::absolute(path)?;
    let directory = path.parent().unwrap_or(&path);
    let prefix = format!("{}.partial-", path.file_name().unwrap_or_default().display());
    let mut builder = tempfile::Builder::new();
    builder.prefix(&prefix);
    let (mut file, name) = match unnamed_in(directory) {
        Some(file) => (file, None),
        None => builder
            .tempfile_in(directory)
            .map(|it| it.into_parts())
            .map(|(file, name)| (file, Some(name)))?,
    };
    let outcome = fill(&mut file)?;
    file.sync_all()?;
    let link = |name: &Path| {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    };
    let name = match name {
        Some(name) => name,
        None => builder.make_in(directory, link)?.into_temp_path(),
    };
    name.persist(&path).map_err(io::Error::from)?;
    File::open(directory)?.sync_all()?;
    Ok(outcome)
}

/// Not every file system has `O_TMPFILE`, and naming such a file takes /proc (open(2)).
fn unnamed_in(directory: &Path) -> Option<File> {
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = rustix::fs::open(directory, flags, Mode::RUSR | Mode::WUSR).ok()?;
    Path::new(DESCRIPTORS).is_dir().then(|| file.into())
}

/// Creates the file's directory too.
pub fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    path.parent().map_or(Ok(()), crate::store::create_private)?;
    replace(path, |file| file.write_all(&serde_json::to_vec(value)?))
}

/// Nothing if the file is missing or malformed. The parser's complaint is dropped, as it may quote a secret.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => Ok(serde_json::from_slice(&bytes?).ok()),
    }
}
