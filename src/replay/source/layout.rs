//! Finds the mail stores under a path, and their folder names.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::complaint;
use crate::imap::names;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Maildir,
    /// An mbox, one message or anything else.
    File,
}

pub struct Store {
    pub name: String,
    /// The name of the directory that holds it, which is the folder of a single message.
    pub parent_name: String,
    pub path: PathBuf,
    pub format: Format,
}

pub fn find(root: &Path, skipped: &mut Vec<String>) -> Vec<Store> {
    let mut stores = Vec::new();
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_maildir_part(entry.path())) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let cause =
                    error.io_error().map_or("it links to itself".into(), ToString::to_string);
                skipped.push(complaint(error.path().unwrap_or(root), cause));
                continue;
            }
        };
        let path = entry.path();
        let format = match entry.file_type() {
            kind if kind.is_file() => Format::File,
            _ if is_maildir(path) => Format::Maildir,
            _ => continue,
        };
        let relative = match (entry.depth(), format) {
            (0, Format::File) => Path::new(entry.file_name()),
            _ => path.strip_prefix(root).unwrap_or(path),
        };
        let name = folder_name(relative, format);
        let parent_name = folder_name(relative.parent().unwrap_or(relative), format);
        stores.push(Store { name, parent_name, path: path.to_owned(), format });
    }
    stores
}

fn is_maildir(path: &Path) -> bool {
    path.join("cur").is_dir() || (path.join("new").is_dir() && path.join("tmp").is_dir())
}

fn is_maildir_part(path: &Path) -> bool {
    ["cur", "new", "tmp"].iter().any(|part| path.ends_with(part))
        && path.parent().is_some_and(is_maildir)
}

fn folder_name(relative: &Path, format: Format) -> String {
    // Apple Mail exports a folder as `Name.mbox/mbox`.
    let parent = relative.parent().filter(|parent| has_extension(parent, "mbox"));
    let relative = parent.filter(|_| relative.ends_with("mbox")).unwrap_or(relative);
    let level = |part: &std::ffi::OsStr| {
        let part = Path::new(part);
        let text = part.to_string_lossy();
        if format == Format::Maildir && text.starts_with('.') {
            // Servers keep these names as IMAP sends them, in modified UTF-7.
            names::decode(&text[1..]).replace('.', "/")
        } else if ["mbox", "mbx", "sbd"].iter().any(|extension| has_extension(part, extension)) {
            part.with_extension("").to_string_lossy().into_owned()
        } else {
            text.into_owned()
        }
    };
    let name = relative.iter().map(level).collect::<Vec<_>>().join("/");
    if name.is_empty() { "INBOX".into() } else { name }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
