//! The table of what teaches what, row by row, with no server.

use super::*;
use crate::folder_role::Role;
use crate::learn::Strength::{Ordinary, Strong, Weak};
use crate::learn::{FolderId, Lesson, Verdict};
use crate::time::DAY;

const NOW: Timestamp = 1000 * DAY;
const INBOX: FolderId = FolderId::INBOX;
const WORK: FolderId = FolderId(1);
const NEWS: FolderId = FolderId(2);
const JUNK: FolderId = FolderId(3);
const TRASH: FolderId = FolderId(4);
const ARCHIVE: FolderId = FolderId(5);
const LATER: FolderId = FolderId(6);
const MAIL: Identity = Identity(7);

fn account() -> Observer {
    let mut observer = Observer { first_start: NOW - DAY, ..Observer::default() };
    for role in
        [Role::Inbox, Role::Filed, Role::Filed, Role::Junk, Role::Trash, Role::Archive, Role::Later]
    {
        let wire = if role == Role::Inbox { "INBOX" } else { "other" };
        observer.folders.add(Folder { role, ..Folder::new(wire.into(), Phase::Complete) });
    }
    observer
}

impl Observer {
    fn put(&mut self, id: Identity, folder: FolderId, flags: Flags) -> Place {
        let uid = self.folders.get(folder).unwrap().top_uid + 1;
        self.appeared(folder, &Sighting { uid, id, arrived: NOW, flags }, NOW);
        self.folders.update(folder, |folder| folder.top_uid = uid);
        Place { folder, uid }
    }

    fn drag(&mut self, from: Place, to: FolderId) -> Place {
        let Entry { id, flags, .. } = *self.index.get(from).unwrap();
        self.vanished(from);
        self.put(id, to, flags)
    }

    /// Runs the errands as the daemon would, and returns what they taught.
    fn lessons(&mut self) -> Vec<Lesson> {
        let mut lessons = Vec::new();
        for (place, entry) in
            self.index.errands().map(|(place, entry)| (place, entry.clone())).collect::<Vec<_>>()
        {
            if let Some(Errand::Teach(lesson) | Errand::FirstLook(lesson)) = entry.errand() {
                self.index.update_copies(entry.id, |copy| copy.history.taught = lesson);
                lessons.push(lesson);
            }
            self.index.update(place, |entry| {
                drop(entry.errand.take_if(|errand| !matches!(**errand, Errand::AwaitMove { .. })))
            });
        }
        lessons
    }
}

/// What the last of these drags teaches.
fn last_lesson(path: &[FolderId]) -> Option<Lesson> {
    let mut account = account();
    let mut place = account.put(MAIL, path[0], Flags::SEEN);
    for &folder in &path[1..] {
        account.lessons();
        place = account.drag(place, folder);
    }
    account.lessons().pop()
}

#[test]
fn moves_teach_by_the_table() {
    let not_spam = Some(Verdict { spam: false, strength: Strong });
    let table: [(&[FolderId], Option<Lesson>); 14] = [
        (&[INBOX], None),
        (&[WORK], Some(Lesson::filed(WORK, Ordinary))),
        (&[JUNK], Some(Lesson::spam(Weak))),
        (&[INBOX, WORK], Some(Lesson::filed(WORK, Strong))),
        (&[WORK, NEWS], Some(Lesson::filed(NEWS, Strong))),
        (&[WORK, INBOX], Some(Lesson::filed(INBOX, Strong))),
        (&[WORK, JUNK], Some(Lesson::spam(Strong))),
        (&[JUNK, WORK], Some(Lesson { verdict: not_spam, ..Lesson::filed(WORK, Strong) })),
        (&[JUNK, ARCHIVE], Some(Lesson { verdict: not_spam, filing: None })),
        (&[INBOX, JUNK, TRASH], None),
        (&[WORK, TRASH], None),
        (&[WORK, ARCHIVE], None),
        (&[INBOX, ARCHIVE], Some(Lesson::filed(INBOX, Ordinary))),
        (&[INBOX, LATER, INBOX], None),
    ];
    for (path, lesson) in table {
        assert_eq!(last_lesson(path), lesson, "{path:?}");
    }
}

#[test]
fn a_copy_teaches_only_once_a_move_could_have_finished() {
    let mut account = account();
    account.put(MAIL, INBOX, Flags::empty());
    account.put(MAIL, WORK, Flags::empty());
    let due = account.settle_copies(NOW, false).unwrap();
    assert_eq!(account.lessons(), []);
    account.settle_copies(due, false);
    assert_eq!(account.lessons(), [Lesson::filed(WORK, Strong)]);
}

#[test]
fn a_filter_that_also_keeps_a_copy_in_inbox_is_no_drag_back() {
    let mut account = account();
    account.put(MAIL, WORK, Flags::empty());
    account.put(MAIL, INBOX, Flags::empty());
    account.settle_copies(NOW + DAY, false);
    assert_eq!(account.lessons(), [Lesson::filed(WORK, Ordinary)]);
}

#[test]
fn a_client_that_never_expunges_can_still_change_its_mind() {
    let mut account = account();
    let original = account.put(MAIL, INBOX, Flags::SEEN);
    let junked = account.put(MAIL, JUNK, Flags::SEEN);
    account.flags_changed(INBOX, [(original.uid, Flags::SEEN | Flags::DELETED)], NOW);
    assert_eq!(account.lessons(), [Lesson::spam(Strong)]);
    let back = account.drag(junked, INBOX);
    assert!(account.lessons()[0].verdict.is_some_and(|verdict| !verdict.spam));

    let filed = account.put(MAIL, WORK, Flags::SEEN);
    account.flags_changed(INBOX, [(back.uid, Flags::SEEN | Flags::DELETED)], NOW);
    assert_eq!(account.lessons()[0].filing.unwrap().folder, WORK);
    account.flags_changed(INBOX, [(back.uid, Flags::SEEN)], NOW);
    account.vanished(filed);
    assert_eq!(account.lessons()[0].filing.unwrap().folder, INBOX);
}

#[test]
fn a_rescue_holds_though_the_message_keeps_a_keyword_that_it_got_in_junk() {
    let mut account = account();
    let junked = account.put(MAIL, JUNK, Flags::empty());
    account.lessons();
    account.vanished(junked);
    account.put(MAIL, INBOX, Flags::JUNK);
    assert_eq!(account.lessons()[0].verdict, Some(Verdict { spam: false, strength: Strong }));
}

#[test]
fn mail_stamped_not_junk_still_stays_when_archived() {
    let mut account = account();
    let place = account.put(MAIL, INBOX, Flags::empty());
    account.lessons();
    account.flags_changed(INBOX, [(place.uid, Flags::NOT_JUNK)], NOW);
    account.lessons();
    account.drag(place, ARCHIVE);
    assert_eq!(account.lessons(), [Lesson::filed(INBOX, Ordinary)]);
}

#[test]
fn sent_mail_teaches_once_however_it_is_moved() {
    let mut account = account();
    let sent = account
        .folders
        .add(Folder { role: Role::Sent, ..Folder::new("Sent".into(), Phase::Complete) });
    let place = account.put(MAIL, sent, Flags::SEEN);
    assert_eq!(account.index.get(place).unwrap().errand(), Some(Errand::Sent));
    let thrown_away = account.drag(place, TRASH);
    account.drag(thrown_away, sent);
    assert_eq!(account.index.errands().count(), 0);
}

#[test]
fn reading_everything_at_once_proves_nothing() {
    let mut account = account();
    let places: Vec<_> =
        (0..30).map(|id| account.put(Identity(id), INBOX, Flags::empty())).collect();
    account.lessons();
    account.flags_changed(INBOX, [(places[0].uid, Flags::SEEN)], NOW);
    account.flags_changed(INBOX, places.iter().map(|place| (place.uid, Flags::SEEN)), NOW);
    let count =
        |wanted| account.attention.iter().filter(|(_, attention)| *attention == wanted).count();
    assert_eq!((count(Attention::Read), count(Attention::BulkRead)), (1, 29));
    account.age(NOW + DAY);
    assert_eq!(account.lessons(), []);
    account.age(NOW + 4 * DAY);
    assert_eq!(account.lessons(), [Lesson::filed(INBOX, Weak)]);
}

#[test]
fn only_mail_found_nowhere_was_deleted_unread() {
    let mut account = account();
    let places = [1, 2].map(|id| account.put(Identity(id), INBOX, Flags::empty()));
    places.into_iter().for_each(|place| account.vanished(place));
    let unexplained: Vec<_> = account.index.unexplained().iter().copied().collect();
    account.put(Identity(1), WORK, Flags::empty());
    account.settle_departures(&unexplained);
    assert_eq!(account.attention, [(Identity(2), Attention::DeletedUnread)]);
    assert!(account.index.unexplained().is_empty());
}

#[test]
fn the_two_halves_of_a_move_teach_the_same_in_either_order() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let (mut orderly, mut mixed) = (account(), account());
        let mut place =
            [&mut orderly, &mut mixed].map(|account| account.put(MAIL, INBOX, Flags::SEEN))[0];
        for _ in 0..6 {
            let to = FolderId((place.folder.0 + random.u32(1..7)) % 7);
            if random.bool() {
                mixed.put(MAIL, to, Flags::SEEN);
                mixed.vanished(place);
            } else {
                mixed.drag(place, to);
            }
            place = orderly.drag(place, to);
            assert!(
                mixed.index.errands().all(|(_, entry)| entry.errand() != Some(Errand::Judge)),
                "moved mail is never judged"
            );
            assert_eq!(mixed.lessons(), orderly.lessons());
        }
    }
}

#[test]
fn mail_that_comes_out_of_turn_was_brought_by_the_owner() {
    let mut account = account();
    for (uid, arrived) in [(1, NOW - 7200), (2, NOW), (3, NOW - 3600), (4, NOW - 5)] {
        account.appeared(
            INBOX,
            &Sighting { uid, id: Identity(uid.into()), arrived, flags: Flags::empty() },
            NOW,
        );
    }
    assert_eq!(account.index.errands().map(|(place, _)| place.uid).collect::<Vec<_>>(), [1, 2, 4]);
}
