//! Mail that is set aside in the folder for screening or muting, and what the owner says by taking it out.

use super::lessons::meaning_of;
use super::roles::Says;
use crate::flags::{Flags, Marker};
use crate::lesson::FolderId;
use crate::mailbox::{Mailbox, Marks, Place};
use crate::message::Identity;

#[derive(Debug, PartialEq)]
pub enum Whereabouts {
    There(Place),
    /// It is on its way, or being looked for.
    Unknown,
    TakenTo(FolderId),
    Junked,
    /// It has left in a way that says nothing.
    Over,
}

/// `has_arrived` means that it has been seen in the `folder`.
pub fn whereabouts(
    mailbox: &Mailbox,
    id: Identity,
    folder: FolderId,
    has_arrived: bool,
) -> Whereabouts {
    let is_sought = mailbox.index().copies(id).any(|(_, it)| {
        it.history.bound_for.is_some() || it.history.marks.contains(Marks::UNEXPLAINED)
    });
    let live = mailbox.present_copies(id).filter(|(_, it)| !it.flags.contains(Flags::DELETED));
    let Some((place, entry)) = live.max_by_key(|(place, _)| place.folder == folder) else {
        return if is_sought { Whereabouts::Unknown } else { Whereabouts::Over };
    };
    let was_taken = (has_arrived || entry.drag.as_ref().is_some_and(|it| it.from == folder))
        && !entry.history.marks.contains(Marks::AUTO_PLACED);
    match meaning_of(mailbox, place.folder).says {
        _ if is_sought => Whereabouts::Unknown,
        _ if entry.teaches_spam() && entry.lesson().is_deliberate() => Whereabouts::Junked,
        _ if place.folder == folder => Whereabouts::There(place),
        _ if !was_taken => Whereabouts::Over,
        // A client's own filter may have moved it.
        Says::Spam if entry.flags.junk_mark() == Some(Marker::Program) => Whereabouts::Over,
        Says::Spam => Whereabouts::Junked,
        Says::Discard => Whereabouts::Over,
        Says::BelongsHere | Says::Done | Says::Unimportant | Says::Keep | Says::Nothing => {
            Whereabouts::TakenTo(place.folder)
        }
    }
}
