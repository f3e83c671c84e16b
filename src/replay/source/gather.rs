//! Sorts the messages under a path into folders, and accounts for whatever is left out.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use super::file::{self, Contents, LineEnd};
use super::layout::{self, Format, Store};
use super::takeout::Labels;
use super::{Index, Located, Location, complaint, maildir, mbox};
use crate::policy::{self, Holds};
use crate::replay::StoredFolder;
use crate::role::Role;

/// Its entries are not yet in order.
pub fn index(root: &Path) -> Index {
    let mut gathering = Gathering::default();
    for store in layout::find(root, &mut gathering.index.skipped) {
        if let Err(error) = gathering.add_store(&store) {
            gathering.index.skipped.push(complaint(&store.path, error));
        }
    }
    let Gathering { mut index, unused, not_mail, .. } = gathering;
    for (folder, count) in unused {
        let cause = format!("mail is never filed there ({count} in all)");
        index.skipped.push(complaint(folder.as_ref(), cause));
    }
    for (first, count) in not_mail.into_values() {
        let others =
            if count > 1 { format!(" (and {} more beside it)", count - 1) } else { "".into() };
        let cause = format!("it is not an mbox or a message as mail programs save them{others}");
        index.skipped.push(complaint(&first, cause));
    }
    index
}

#[derive(Default)]
struct Gathering {
    index: Index,
    /// For each name, its place among the folders. Nothing if its mail teaches nothing.
    places: HashMap<String, Option<usize>>,
    sizes: Vec<usize>,
    /// How many messages each such folder has.
    unused: BTreeMap<String, usize>,
    /// For each directory, the first file that is no mail and the number of them.
    not_mail: BTreeMap<PathBuf, (PathBuf, usize)>,
    /// The file in which each was first seen: an export by label repeats a message for each label.
    gmail_ids: HashMap<u64, usize>,
}

impl Gathering {
    fn add_store(&mut self, store: &Store) -> io::Result<()> {
        if store.format == Format::Maildir {
            let Index { files, skipped, .. } = &mut self.index;
            for location in maildir::locate(&store.path, files, skipped)? {
                self.add(&store.name, location);
            }
            return Ok(());
        }
        match file::examine(&store.path)? {
            Contents::Mbox(line_end) => self.add_mbox(store, line_end)?,
            Contents::Message(line_end) => {
                let (file, length) = (self.add_file(&store.path), store.path.metadata()?.len());
                // The file's own time is only that of saving it.
                let location = Location {
                    file,
                    offset: 0,
                    length,
                    stamp: None,
                    doubtful: true,
                    in_mbox: false,
                    line_end,
                };
                self.add(&store.parent_name, location);
            }
            Contents::Nothing => {}
            Contents::Other => {
                let beside = self.not_mail.entry(store.path.with_file_name(""));
                beside.or_insert_with(|| (store.path.clone(), 0)).1 += 1;
            }
        }
        Ok(())
    }

    fn add_mbox(&mut self, store: &Store, line_end: LineEnd) -> io::Result<()> {
        let file = self.add_file(&store.path);
        let found = mbox::locate(&store.path, file, line_end)?;
        let labels = || found.iter().filter_map(|one| one.labels.as_deref()).map(Labels::read);
        if !labels().any(|it| it.show_known_language()) && labels().any(|it| it.are_ambiguous()) {
            return Err(io::Error::other(
                "Gmail's own labels cannot be told from yours in its language; set Gmail to English and export again",
            ));
        }
        for mbox::Found { location, labels, gmail_id } in found {
            if gmail_id.is_none_or(|id| *self.gmail_ids.entry(id).or_insert(file) == file) {
                let labels = labels.as_deref().map(Labels::read);
                self.add(labels.as_ref().map_or(&store.name, Labels::folder), location);
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path) -> usize {
        self.index.files.push(path.to_owned());
        self.index.files.len() - 1
    }

    fn add(&mut self, name: &str, location: Location) {
        let Some(folder) = self.place_of(name) else {
            *self.unused.entry(name.to_owned()).or_default() += 1;
            return;
        };
        let index = self.sizes[folder];
        self.sizes[folder] += 1;
        self.index.entries.push(Located { folder, index, arrived: 0, location });
    }

    /// Stores of the same name, such as `Inbox` and `INBOX.mbox`, make one folder.
    fn place_of(&mut self, name: &str) -> Option<usize> {
        if let Some(&place) = self.places.get(name) {
            return place;
        }
        let role = policy::role_by_name(name);
        let place = if role == Role::Inbox && name != "INBOX" {
            self.place_of("INBOX")
        } else if policy::meaning(role).holds == Holds::Anything {
            None
        } else {
            self.index.folders.push(StoredFolder { name: name.to_owned(), role });
            self.sizes.push(0);
            Some(self.sizes.len() - 1)
        };
        self.places.insert(name.to_owned(), place);
        place
    }
}
