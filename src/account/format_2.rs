//! The way up from format 2. Its layout file lets the present types read it, so most values are only written again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::snoozing::{SWITCH, Switch};
use super::{Event, META, Meta, Note, Timer};
use crate::actions::{Intent, Record, Tally, Wait};
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Folder};
use crate::policy::{Letter, Mailing};
use crate::store::{self, Result, Space, Store, Stored};
use crate::time::Timestamp;

#[derive(Deserialize)]
struct OldSwitch {
    /// The dashboard had set it against the config, which said this.
    overruled: Option<bool>,
}

pub fn convert(store: &Store) -> Result<()> {
    let mut snooze_choice = None;
    if let Some(value) = store.value(Space::Meta, SWITCH)? {
        let old: OldSwitch = store::decode_older(2, Switch::NAME, value.bytes())?;
        snooze_choice = old.overruled.map(|said| !said);
        store.put_ahead(Space::Meta, SWITCH, &value.decode::<Switch>()?)?;
    }
    if let Some(meta) = store.get(Space::Meta, META)? {
        store.put_ahead(Space::Meta, META, &Meta { snooze_choice, ..meta })?;
    }
    carry_over::<Folder>(store, Space::Folder)?;
    carry_over::<Vec<(u32, Entry)>>(store, Space::IndexPage)?;
    carry_over::<Vec<Record>>(store, Space::JournalPage)?;
    carry_over::<Intent>(store, Space::Intent)?;
    carry_over::<Note>(store, Space::Note)?;
    carry_over::<BTreeMap<FolderId, Tally>>(store, Space::Tally)?;
    carry_over::<Wait>(store, Space::Wait)?;
    carry_over::<Timer>(store, Space::Snooze)?;
    carry_over::<Letter>(store, Space::Letter)?;
    carry_over::<Mailing>(store, Space::Mailing)?;
    carry_over::<(String, Timestamp)>(store, Space::Unsubscribed)?;
    for space in [Space::Example, Space::Event] {
        for row in store.scan(space) {
            let (key, value) = row?;
            let event: (Timestamp, Event) = value.unpack()?;
            store.write_ahead(space, key, &store::compress(&event)?)?;
        }
    }
    let checkpoint = Checkpoint::find(store)?;
    let (models, lost) = checkpoint.read(store)?;
    Checkpoint::write_first(store, &models, &lost, checkpoint.sequence)
}

fn carry_over<T: Stored + Serialize>(store: &Store, space: Space) -> Result<()> {
    store
        .load::<T>(space)
        .try_for_each(|row| row.and_then(|(key, it)| store.put_ahead(space, key, &it)))
}
