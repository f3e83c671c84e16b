//! Recognises a folder under a new name.

use super::{Mailbox, Place};
use crate::imap::Sighting;
use crate::lesson::FolderId;

/// Whether a newly listed folder, with this UIDVALIDITY and these newest messages, is `known`.
pub fn is_same_folder(
    mailbox: &Mailbox,
    known: FolderId,
    validity: u32,
    newest: &[Sighting],
) -> bool {
    // Most servers keep UIDVALIDITY through a rename, but some give every folder the same one.
    let mut sharing = mailbox
        .folders
        .iter()
        .filter(|(_, folder)| folder.cursor.validity() == validity)
        .map(|(id, _)| id);
    if (sharing.next(), sharing.next()) == (Some(known), None) {
        return uids_agree(mailbox, known, newest);
    }
    let was_there = |sighting: &&Sighting| {
        mailbox.index.copies(sighting.id).any(|(place, _)| place.folder == known)
    };
    newest.iter().filter(was_there).count() * 2 > newest.len()
}

/// None of these UIDs stands for another message in `known`.
pub fn uids_agree(mailbox: &Mailbox, known: FolderId, sightings: &[Sighting]) -> bool {
    sightings.iter().all(|sighting| {
        mailbox
            .index
            .get(Place { folder: known, uid: sighting.uid })
            .is_none_or(|entry| entry.id == sighting.id)
    })
}
