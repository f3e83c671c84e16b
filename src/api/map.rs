//! The folder map: recently filed mail on a plane, and the folders that look alike.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::learn::topics::Collection;
use crate::lesson::FolderId;
use crate::message::Identity;
use crate::policy;
use crate::session::Handle;
use crate::text::clip;

/// All retained mail shapes the map, but only each folder's newest is drawn.
const DOTS_PER_FOLDER: usize = 100;
const LABEL_BYTES: usize = 120;

#[derive(Default, Serialize, Deserialize)]
pub struct Map {
    pub folders: BTreeMap<String, Vec<Dot>>,
    /// The worst first.
    pub confusions: Vec<Pair>,
}

/// `x` and `y` are between -1 and 1.
#[derive(Serialize, Deserialize)]
pub struct Dot {
    pub x: f32,
    pub y: f32,
    pub from: String,
    pub subject: String,
}

#[derive(Serialize, Deserialize)]
pub struct Pair {
    pub folders: [String; 2],
    /// Messages of either folder that look more like the other's.
    pub messages: usize,
    pub share: f32,
}

pub fn map(handle: &Handle) -> Result<Map> {
    let account = handle.account()?;
    let folders = &account.folders();
    let names: HashMap<FolderId, String> = folders
        .iter()
        .filter(|&(id, _)| id != FolderId::INBOX && policy::is_taught(folders, id))
        .map(|(id, folder)| (id, folder.name.clone()))
        .collect();
    let retained = account.examples();
    drop(account);

    // A message's last lesson is the one that stands.
    let mut filed = BTreeMap::new();
    for example in retained {
        let (message, lesson) = example?;
        match lesson.filing.filter(|filing| names.contains_key(&filing.folder)) {
            Some(filing) => filed.insert(message.id, (message, filing.folder)),
            None => filed.remove(&message.id),
        };
    }
    let mut collection = Collection::default();
    let mut labels = HashMap::<Identity, [String; 2]>::new();
    for (message, folder) in filed.into_values() {
        collection.add_filed(&message, folder);
        let label = [&message.from.email, &message.subject];
        labels.insert(message.id, label.map(|text| clip(text, LABEL_BYTES).to_owned()));
    }

    let plane = collection.folder_map();
    let mut map = Map::default();
    for point in plane.points.iter().rev() {
        let dots = map.folders.entry(names[&point.folder].clone()).or_default();
        if dots.len() < DOTS_PER_FOLDER {
            let [from, subject] = labels.remove(&point.id).unwrap_or_default();
            dots.push(Dot { x: point.x, y: point.y, from, subject });
        }
    }
    map.confusions.extend(plane.confusions.iter().map(|confusion| Pair {
        folders: confusion.folders.map(|id| names[&id].clone()),
        messages: confusion.messages,
        share: confusion.share,
    }));
    Ok(map)
}
