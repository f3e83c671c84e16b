//! The way up from format 1. `tests/fixtures` holds stores that it must open whole.

mod rows;

use std::collections::BTreeMap;

use rows::{OldEvent, OldIntent, OldNote, OldRecord};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoint::{Checkpoint, read_pieces};
use super::learning::name_folders;
use super::retention::sequence_of;
use super::{Event, META, Meta, Note, ServerTraits};
use crate::actions::{Intent, Record, Tally};
use crate::learn::Part;
use crate::learn::format_1::OldModels;
use crate::lesson::FolderId;
use crate::mailbox::Folders;
use crate::mailbox::format_1::{OldEntry, OldFolder};
use crate::policy;
use crate::store::{self, Key, Result, Space, Store, Stored, decode_older};
use crate::time::Timestamp;

const MODEL_VERSION: u32 = 1;
const CHECKPOINT_HEADER: Key = (1, 0);

pub fn convert(store: &Store) -> Result<()> {
    if let Some((salt, first_start, primed, utf8_names, mark)) = get(store, META, "meta")? {
        let server = ServerTraits { utf8_names, ..ServerTraits::default() };
        let meta = Meta {
            salt,
            first_start,
            primed,
            server,
            mark,
            has_sized_identities: true,
            ..Meta::default()
        };
        store.put_ahead(Space::Meta, META, &meta)?;
    }
    let mut folders = BTreeMap::new();
    each(store, Space::Folder, |(id, _), old: OldFolder| {
        let folder = old.upgrade(|role| policy::meaning(role).view);
        folders.insert(FolderId(id as u32), folder.clone());
        folder
    })?;
    each(store, Space::IndexPage, |_, page: Vec<(u32, OldEntry)>| {
        page.into_iter().map(|(uid, old)| (uid, old.upgrade())).collect::<Vec<_>>()
    })?;
    each(store, Space::JournalPage, |_, page: Vec<OldRecord>| {
        page.into_iter().map(Record::from).collect::<Vec<_>>()
    })?;
    each(store, Space::Intent, |_, old: OldIntent| Intent::from(old))?;
    each(store, Space::Note, |_, old: OldNote| Note::from(old))?;
    each(store, Space::Tally, |_, week: BTreeMap<FolderId, Tally>| week)?;
    convert_models(store, &Folders::restore(folders))
}

fn get<Old: DeserializeOwned>(store: &Store, key: Key, name: &str) -> Result<Option<Old>> {
    store.value(Space::Meta, key)?.map(|value| decode_older(1, name, value.bytes())).transpose()
}

fn each<Old: DeserializeOwned, New: Stored + Serialize>(
    store: &Store,
    space: Space,
    mut upgrade: impl FnMut(Key, Old) -> New,
) -> Result<()> {
    store.scan(space).try_for_each(|row| {
        let (key, old) = row?;
        store.put_ahead(space, key, &upgrade(key, decode_older(1, New::NAME, old.bytes())?))
    })
}

fn convert_models(store: &Store, folders: &Folders) -> Result<()> {
    let (version, sequence, slot, pieces): (u32, u64, u64, u64) =
        get(store, CHECKPOINT_HEADER, "checkpoint")?.unwrap_or_default();
    let (mut edits, mut retained) = (Vec::new(), Vec::new());
    for space in [Space::Example, Space::Event] {
        for row in store.scan(space) {
            let (key, value) = row?;
            let (at, old): (Timestamp, OldEvent) =
                decode_older(1, "event", &store::inflate(value.bytes())?)?;
            let event = Event::from(old);
            store.write_ahead(space, key, &store::compress(&(at, &event))?)?;
            match event {
                _ if matches!(space, Space::Event) || sequence_of(key) >= sequence => {}
                Event::RuleEdited(folder, edit) => edits.push((folder, edit)),
                Event::Received { message, lesson, .. } => retained.push((message, lesson)),
                _ => {}
            }
        }
    }
    let bytes = read_pieces(store, slot, pieces)?.filter(|_| version == MODEL_VERSION);
    let old = bytes.and_then(|bytes| decode_older::<OldModels>(1, "models", &bytes).ok());
    let models = old.map(|old| {
        let mut models = old.upgrade(&retained);
        // Format 1 had the owner's clauses only in the rules, and erased them with a folder's.
        models.restore_edits(&edits, folders.ever_known().map(|(id, it)| (id, it.name.as_str())));
        name_folders(&mut models, folders);
        models
    });
    let lost = if models.is_some() { &[][..] } else { &Part::ALL };
    Checkpoint::write_first(store, &models.unwrap_or_default(), lost, sequence)
}
