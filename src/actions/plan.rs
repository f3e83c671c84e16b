//! An action's next step.
//!
//! A crash may come before or after a command is sent. So the next step is always worked out from where the
//! message is now, and a first attempt, a retry and recovery after a crash are the same code.

use serde::{Deserialize, Serialize};

use super::{Act, State};
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Index, Mailbox, Place};
use crate::message::Identity;
use crate::policy::{self, Licence, Obstacle, Receives};
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MarkChange {
    pub flag: String,
    pub on: bool,
}

/// An action from the moment it is journalled until the server is seen to have done it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intent {
    pub kind: Act,
    pub message: Identity,
    pub place: Place,
    pub to: Option<FolderId>,
    /// The destination's highest UID beforehand. Only a copy above it can be this action's.
    pub destination_top: u32,
    pub mark: Option<MarkChange>,
    pub since: Timestamp,
    /// The latest attempt was refused as a whole or put off, so no copy in the destination is this action's.
    pub refused: bool,
    /// The record that this one undoes.
    pub undoes: Option<u32>,
    /// The message was held, and goes because it is read.
    pub after_reading: bool,
}

impl Intent {
    pub fn is_automatic_move(&self) -> bool {
        self.kind.is_automatic() && self.to.is_some()
    }

    /// The copies of its message that have come to the destination since.
    pub fn arrivals<'a>(&self, mailbox: &'a Mailbox) -> impl Iterator<Item = (Place, &'a Entry)> {
        mailbox.index().copies(self.message).filter(|(place, entry)| {
            Some(place.folder) == self.to
                && *place != self.place
                && place.uid > self.destination_top
                && !entry.flags.contains(Flags::DELETED)
        })
    }

    /// What is stored on the message, in this order, before it is moved.
    pub fn marks(&self) -> Vec<MarkChange> {
        let unread = || MarkChange { flag: "\\Seen".into(), on: false };
        self.mark.iter().cloned().chain((self.kind == Act::Woken).then(unread)).collect()
    }
}

#[derive(Debug, PartialEq)]
pub enum Plan {
    Send,
    /// A move by copy was cut short, and has left the message in both places.
    RemoveOriginal {
        copy: Place,
    },
    Conclude(State),
}

/// The index must be up to date for the intent's folders. `may_be_half_done` means that an attempt may
/// have been made, on a server that moves by copying.
pub fn plan(mailbox: &Mailbox, intent: &Intent, may_be_half_done: bool) -> Plan {
    let give_up = |obstacle| Plan::Conclude(State::Dropped(obstacle));
    let index = mailbox.index();
    let original = index.get(intent.place).filter(|entry| entry.id == intent.message);
    let arrived = intent.arrivals(mailbox).next();
    let Some(original) = original else {
        let passed_through = index.copies(intent.message).any(|(place, entry)| {
            place.folder == Index::DEPARTED && Some(entry.history.home) == intent.to
        });
        return if arrived.is_some() || passed_through {
            Plan::Conclude(State::Done)
        } else {
            give_up(Obstacle::MessageGone)
        };
    };
    if let Some((place, copy)) = arrived.filter(|_| may_be_half_done && !intent.refused) {
        return match policy::may_finish_move(original.flags, copy.flags) {
            true => Plan::RemoveOriginal { copy: place },
            false => give_up(Obstacle::LeftInBoth),
        };
    }
    let ours = intent.mark.as_ref().map_or(Flags::empty(), |mark| Flags::named(&mark.flag, ""));
    let licence = match intent.kind {
        _ if intent.after_reading => Licence::Read,
        kind if kind.is_on_arrival() => Licence::Untouched,
        Act::Followed | Act::Aged => Licence::Ordered,
        _ => Licence::Asked,
    };
    if arrived.is_some() || policy::owner_came_first(mailbox, intent.place, original, ours, licence)
    {
        return give_up(Obstacle::OwnerCameFirst);
    }
    let as_a = match intent.kind {
        Act::Undo | Act::Woken | Act::PutAway | Act::Followed | Act::Aged => Receives::Undo,
        Act::Correction => Receives::Corrections,
        _ => Receives::Automatic,
    };
    match intent.to {
        Some(to) if !policy::may_move_to(mailbox.folders(), to, as_a) => {
            give_up(Obstacle::NoDestination)
        }
        _ => Plan::Send,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::tests::{INBOX, MAIL, TRASH, WORK, World};

    /// A new message in INBOX, and the intent to file it in `WORK`.
    fn filing() -> (World, Intent) {
        let mut world = World::new();
        let place = world.put(MAIL, INBOX, Flags::empty());
        world.mailbox.annotate(place, |entry| entry.history.bound_for = Some(WORK));
        let intent = Intent {
            kind: Act::Filed,
            message: MAIL,
            place,
            to: Some(WORK),
            destination_top: 0,
            mark: None,
            since: 0,
            refused: false,
            undoes: None,
            after_reading: false,
        };
        (world, intent)
    }

    fn dropped(obstacle: Obstacle) -> Plan {
        Plan::Conclude(State::Dropped(obstacle))
    }

    #[test]
    fn it_is_sent_until_the_message_is_seen_to_have_arrived() {
        let (mut world, intent) = filing();
        assert_eq!(plan(&world.mailbox, &intent, true), Plan::Send);
        let arrived = world.drag(intent.place, WORK);
        assert_eq!(plan(&world.mailbox, &intent, true), Plan::Conclude(State::Done));
        world.vanish(arrived);
        assert_eq!(plan(&world.mailbox, &intent, true), Plan::Conclude(State::Done));

        let (mut world, intent) = filing();
        world.vanish(intent.place);
        assert_eq!(plan(&world.mailbox, &intent, true), dropped(Obstacle::MessageGone));
    }

    #[test]
    fn the_owners_touch_stops_an_automatic_move_but_not_one_that_they_asked_for() {
        for flags in [Flags::SEEN, Flags::FLAGGED, Flags::ANSWERED, Flags::named("$Junk", "")] {
            let (mut world, intent) = filing();
            world.flag(INBOX, [(intent.place.uid, flags)]);
            assert_eq!(plan(&world.mailbox, &intent, false), dropped(Obstacle::OwnerCameFirst));
            let asked = Intent { kind: Act::Correction, ..intent };
            assert_eq!(plan(&world.mailbox, &asked, false), Plan::Send);
        }
    }

    #[test]
    fn the_original_is_removed_only_if_a_copy_can_be_half_of_this_move() {
        let (mut world, intent) = filing();
        let (original, copy) = (intent.place, world.put(MAIL, WORK, Flags::empty()));
        let next = |world: &World, intent: &Intent| plan(&world.mailbox, intent, true);
        assert_eq!(next(&world, &intent), Plan::RemoveOriginal { copy });
        assert_eq!(plan(&world.mailbox, &intent, false), dropped(Obstacle::OwnerCameFirst));
        for other in [
            Intent { refused: true, ..intent.clone() },
            Intent { destination_top: copy.uid, ..intent.clone() },
        ] {
            assert_eq!(next(&world, &other), dropped(Obstacle::OwnerCameFirst));
        }
        world.flag(INBOX, [(original.uid, Flags::SEEN)]);
        assert_eq!(next(&world, &intent), dropped(Obstacle::LeftInBoth));
    }

    #[test]
    fn nothing_goes_to_trash_or_to_a_folder_that_is_gone() {
        let (mut world, intent) = filing();
        for kind in [Act::Filed, Act::Undo, Act::Correction] {
            let intent = Intent { kind, to: Some(TRASH), ..intent.clone() };
            assert_eq!(plan(&world.mailbox, &intent, false), dropped(Obstacle::NoDestination));
        }
        world.mailbox.delete_folder(WORK);
        assert_eq!(plan(&world.mailbox, &intent, false), dropped(Obstacle::NoDestination));
    }
}
