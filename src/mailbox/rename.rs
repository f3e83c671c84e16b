//! Recognises a folder under a new name.

use super::{Mailbox, Place};
use crate::imap::{Listed, Sighting};
use crate::lesson::FolderId;

/// Whether a newly listed folder, with this UIDVALIDITY and these newest messages, is `known`.
pub fn is_same_folder(
    mailbox: &Mailbox,
    known: FolderId,
    validity: u32,
    newest: &[Sighting],
) -> bool {
    if sole_bearer(mailbox, validity) == Some(known) {
        return uids_agree(mailbox, known, newest);
    }
    let was_there = |sighting: &&Sighting| {
        mailbox.index.copies(sighting.id).any(|(place, _)| place.folder == known)
    };
    newest.iter().filter(was_there).count() * 2 > newest.len()
}

/// The known folder that a newly listed one is, if all that has changed is the name of a parent.
pub fn moved_with_parent(mailbox: &Mailbox, listed: &Listed) -> Option<FolderId> {
    let id = sole_bearer(mailbox, listed.status?.validity)?;
    let known = mailbox.folders.get(id)?;
    let same_leaf = known.name.rsplit('/').next() == listed.name.rsplit('/').next();
    (same_leaf && known.cursor.status() == listed.status).then_some(id)
}

/// Most servers keep UIDVALIDITY through a rename, but some give every folder the same one.
fn sole_bearer(mailbox: &Mailbox, validity: u32) -> Option<FolderId> {
    let mut bearers = mailbox.folders.iter().filter(|(_, it)| it.cursor.validity() == validity);
    bearers.next().filter(|_| bearers.next().is_none()).map(|(id, _)| id)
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
