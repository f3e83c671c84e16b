//! Files that the owner saves in an editor.

use std::io::{self, ErrorKind};
use std::path::Path;

/// In UTF-8, or in whatever a byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    let bytes = std::fs::read(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(io::Error::new(ErrorKind::InvalidData, "it is not UTF-8 text"));
    }
    Ok(text.into_owned())
}

/// What to do about an error of `read_text`.
pub(super) fn remedy<'a>(error: &io::Error, if_unreadable: &'a str) -> &'a str {
    if error.kind() == ErrorKind::InvalidData { "save it as UTF-8" } else { if_unreadable }
}
