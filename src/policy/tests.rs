//! The table of what teaches what, row by row, with no server.

use std::collections::VecDeque;

use super::*;
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::imap::{Listed, Sighting};
use crate::lesson::Strength::{Ordinary, Strong, Weak};
use crate::lesson::{Attention, FolderId, Lesson, Verdict};
use crate::mailbox::{Change, Cursor, Entry, Mailbox, Place, Todo};
use crate::message::Identity;
use crate::time::{DAY, Timestamp};

const NOW: Timestamp = 1000 * DAY;
pub const INBOX: FolderId = FolderId::INBOX;
pub const WORK: FolderId = FolderId(1);
const NEWS: FolderId = FolderId(2);
const JUNK: FolderId = FolderId(3);
pub const TRASH: FolderId = FolderId(4);
const ARCHIVE: FolderId = FolderId(5);
const LATER: FolderId = FolderId(6);
const SENT: FolderId = FolderId(7);
const TO_DO: FolderId = FolderId(8);
const SNOOZED: FolderId = FolderId(9);
const CONFIRMED: FolderId = FolderId(10);
pub const MAIL: Identity = Identity(7);

/// A mailbox that is shown what a server would show it.
pub struct World {
    pub mailbox: Mailbox,
    attention: Attended,
    now: Timestamp,
}

impl World {
    pub fn new() -> Self {
        let (mut mailbox, mut config) = (Mailbox::default(), AccountConfig::default());
        mailbox.set_first_start(NOW - DAY);
        config.priority.later_folder = Some("Later".into());
        let names = [
            "INBOX",
            "Work",
            "News",
            "Junk",
            "Trash",
            "Archive",
            "Later",
            "Sent",
            "To Do",
            "Snoozed",
            "Junk/Confirmed",
        ];
        for folder in describe(&names.map(Listed::named), &config) {
            mailbox.add_folder(folder, Cursor::of_new_folder());
        }
        Self { mailbox, attention: Vec::new(), now: NOW }
    }

    fn show<C: IntoIterator<Item = Change>>(&mut self, show: impl FnOnce(&mut Mailbox) -> C) {
        let changes = show(&mut self.mailbox);
        let mut changes = VecDeque::from_iter(changes);
        while let Some(change) = changes.pop_front() {
            let Reaction { amendments, attended } = react(&self.mailbox, change, self.now);
            self.attention.extend(attended);
            changes.extend(self.mailbox.amend(amendments));
        }
    }

    pub fn put(&mut self, id: Identity, folder: FolderId, flags: Flags) -> Place {
        self.put_from(NOW, id, folder, flags)
    }

    fn put_from(
        &mut self,
        arrived: Timestamp,
        id: Identity,
        folder: FolderId,
        flags: Flags,
    ) -> Place {
        let uid = self.mailbox.folders().cursor(folder).top_uid() + 1;
        self.show(|mailbox| mailbox.appeared(folder, &Sighting { uid, id, arrived, flags }, NOW));
        self.mailbox.advance(folder, |cursor| cursor.saw_uid(uid));
        Place { folder, uid }
    }

    pub fn vanish(&mut self, place: Place) {
        self.show(|mailbox| mailbox.vanished(place));
    }

    pub fn flag(&mut self, folder: FolderId, flags: impl IntoIterator<Item = (u32, Flags)>) {
        self.show(|mailbox| mailbox.flags_are(folder, flags, |_| None));
    }

    pub fn drag(&mut self, from: Place, to: FolderId) -> Place {
        let Entry { id, flags, arrived, .. } = *self.mailbox.index().get(from).unwrap();
        self.vanish(from);
        self.put_from(arrived.into(), id, to, flags)
    }

    fn settle_drags(&mut self, now: Timestamp, hurry: bool) -> Option<Timestamp> {
        let Settlement { amendments, next, .. } = settle_drags(&self.mailbox, now, hurry);
        self.mailbox.amend(amendments);
        next
    }

    fn settle_copies(&mut self, now: Timestamp, hurry: bool) -> Option<Timestamp> {
        let (amendments, next) = settle_copies(&self.mailbox, now, hurry);
        self.mailbox.amend(amendments);
        next
    }

    /// Does what is to be done as the daemon would, and returns what that taught.
    fn lessons(&mut self) -> Vec<Lesson> {
        let mut lessons = Vec::new();
        self.settle_drags(self.now, true);
        let todos = self.mailbox.index().todos().map(|(place, entry)| (place, entry.clone()));
        for (place, entry) in todos.collect::<Vec<_>>() {
            if let Some(Todo::Teach(lesson) | Todo::FirstLook(lesson) | Todo::PutBack(lesson)) =
                entry.todo()
            {
                self.mailbox.annotate_copies(entry.id, |copy| copy.history.taught = lesson);
                lessons.push(lesson);
            }
            self.mailbox.annotate(place, |entry| {
                entry.todo.take_if(|todo| !matches!(**todo, Todo::AwaitMove { .. }));
            });
        }
        lessons
    }
}

/// What the last of these drags teaches.
fn last_lesson(path: &[FolderId]) -> Option<Lesson> {
    let mut account = World::new();
    let mut place = account.put(MAIL, path[0], Flags::SEEN);
    for &folder in &path[1..] {
        account.lessons();
        account.now += 2 * DAY;
        place = account.drag(place, folder);
    }
    account.lessons().pop()
}

#[test]
fn moves_teach_by_the_table() {
    let not_spam = Some(Verdict { spam: false, strength: Strong });
    let table: [(&[FolderId], Option<Lesson>); 19] = [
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
        (&[INBOX, TO_DO], Some(Lesson::filed(INBOX, Ordinary))),
        (&[INBOX, TO_DO, INBOX], None),
        (&[INBOX, SNOOZED], None),
        (&[INBOX, SNOOZED, INBOX], None),
        (&[INBOX, JUNK, CONFIRMED], None),
    ];
    for (path, lesson) in table {
        assert_eq!(last_lesson(path), lesson, "{path:?}");
    }
}

#[test]
fn a_move_that_is_put_back_restores_the_earlier_lesson() {
    for (home, mistake) in [(INBOX, JUNK), (WORK, NEWS), (WORK, INBOX), (JUNK, INBOX)] {
        let mut account = World::new();
        let place = account.put(MAIL, home, Flags::SEEN);
        let before = account.lessons().pop().unwrap_or_default();
        let moved = account.drag(place, mistake);
        assert!(account.lessons()[0].is_deliberate());
        account.drag(moved, home);
        assert_eq!(account.lessons(), [before], "{home:?} {mistake:?}");
    }
}

/// `count` messages in `folder`, an hour apart, of which the newest is `age` old.
fn fill(account: &mut World, folder: FolderId, count: i64, age: i64) -> Vec<Place> {
    let put = |hours| {
        let arrived = NOW - age - hours * 3600;
        account.put_from(arrived, Identity(arrived as u64), folder, Flags::SEEN)
    };
    let places = (0..count).rev().map(put).collect();
    account.lessons();
    places
}

#[test]
fn mail_that_is_picked_for_its_age_teaches_no_folder() {
    // The origin, how many are moved and how old they are, what the destination holds, and the lessons.
    for (from, count, age, stored, lessons) in [
        (INBOX, 3, 90 * DAY, 0, 3),
        (INBOX, 25, DAY * 3, 0, 25),
        (INBOX, 25, 90 * DAY, 0, 0),
        (INBOX, 3, 30 * DAY, 30, 0),
        (WORK, 3, 7 * DAY, 0, 0),
    ] {
        let mut account = World::new();
        fill(&mut account, NEWS, stored, 40 * DAY);
        let old = fill(&mut account, from, count, age);
        fill(&mut account, from, 30, 0);
        for place in old {
            account.drag(place, NEWS);
        }
        assert_eq!(account.lessons().len(), lessons, "{from:?} {count} {age}");
    }
}

#[test]
fn of_a_large_move_only_a_sample_is_fetched_and_what_came_early_is_withdrawn() {
    let mut account = World::new();
    let places = fill(&mut account, INBOX, 600, 0);
    let first = account.drag(places[0], NEWS);
    assert_eq!(account.lessons().len(), 1);
    for &place in &places[1..] {
        account.drag(place, NEWS);
    }
    let due = account.settle_drags(NOW, false);
    account.settle_drags(due.expect("the move may still be running"), false);
    let index = account.mailbox.index();
    assert_eq!(index.get(first).unwrap().todo(), Some(Todo::PutBack(Lesson::default())));
    assert_eq!(
        index.todos().filter(|(_, it)| matches!(it.todo(), Some(Todo::Sample(_)))).count(),
        30
    );
    assert_eq!(index.todos().count(), 31);
}

#[test]
fn a_trickle_of_collected_mail_is_new_and_an_import_is_not() {
    let mut account = World::new();
    account.mailbox.note_quiet(NOW - 60);
    let collected = account.put_from(NOW - DAY / 2, Identity(1), INBOX, Flags::empty());
    for (number, age) in (2..).zip([90 * DAY, 30 * DAY, 9 * DAY, DAY / 2]) {
        account.put_from(NOW - age, Identity(number), INBOX, Flags::empty());
    }
    let new = account.put(Identity(9), INBOX, Flags::empty());
    assert!(account.mailbox.index().todos().map(|(place, _)| place).eq([collected, new]));
}

#[test]
fn what_is_done_to_mail_the_moment_it_comes_time_after_time_is_a_programs_doing() {
    let mut account = World::new();
    let mut deliver = |hours_ago: i64, delay: i64| {
        let arrived = NOW - 3600 * hours_ago;
        account.now = arrived + delay;
        let place = account.put_from(arrived, Identity(arrived as u64), INBOX, Flags::empty());
        let moved = account.drag(place, WORK);
        account.mailbox.index().get(moved).unwrap().lesson().is_filed()
    };
    assert_eq!([9, 8, 7, 6].map(|hours_ago| deliver(hours_ago, 2)), [true, true, false, false]);
    assert!(deliver(5, 60), "the owner still teaches");

    account.now = NOW + 1;
    let place = account.put(MAIL, INBOX, Flags::empty());
    account.flag(INBOX, [(place.uid, Flags::SEEN | Flags::FLAGGED)]);
    assert_eq!(account.attention, [(MAIL, Attention::BulkRead)]);
    assert!(!account.mailbox.index().get(place).unwrap().is_read());
}

#[test]
fn a_copy_teaches_only_once_a_move_could_have_finished() {
    let mut account = World::new();
    account.put(MAIL, INBOX, Flags::empty());
    account.put(MAIL, WORK, Flags::empty());
    let due = account.settle_copies(NOW, false).unwrap();
    assert_eq!(account.lessons(), []);
    account.settle_copies(due, false);
    assert_eq!(account.lessons(), [Lesson::filed(WORK, Strong)]);
}

#[test]
fn a_filter_that_also_keeps_a_copy_in_inbox_is_no_drag_back() {
    let mut account = World::new();
    account.put(MAIL, WORK, Flags::empty());
    account.put(MAIL, INBOX, Flags::empty());
    account.settle_copies(NOW + DAY, false);
    assert_eq!(account.lessons(), [Lesson::filed(WORK, Ordinary)]);
}

#[test]
fn a_client_that_never_expunges_can_still_change_its_mind() {
    let mut account = World::new();
    let original = account.put(MAIL, INBOX, Flags::SEEN);
    let junked = account.put(MAIL, JUNK, Flags::SEEN);
    account.flag(INBOX, [(original.uid, Flags::SEEN | Flags::DELETED)]);
    assert_eq!(account.lessons(), [Lesson::spam(Strong)]);
    account.now += 2 * DAY;
    let back = account.drag(junked, INBOX);
    assert!(account.lessons()[0].verdict.is_some_and(|verdict| !verdict.spam));

    let filed = account.put(MAIL, WORK, Flags::SEEN);
    account.flag(INBOX, [(back.uid, Flags::SEEN | Flags::DELETED)]);
    assert_eq!(account.lessons()[0].filing.unwrap().folder, WORK);
    account.flag(INBOX, [(back.uid, Flags::SEEN)]);
    account.vanish(filed);
    assert_eq!(account.lessons()[0].filing.unwrap().folder, INBOX);
}

#[test]
fn a_rescue_holds_though_the_message_keeps_a_keyword_that_it_got_in_junk() {
    let mut account = World::new();
    let junked = account.put(MAIL, JUNK, Flags::empty());
    account.lessons();
    account.vanish(junked);
    account.put(MAIL, INBOX, Flags::JUNK);
    assert_eq!(account.lessons()[0].verdict, Some(Verdict { spam: false, strength: Strong }));
}

#[test]
fn mail_stamped_not_junk_still_stays_when_archived() {
    let mut account = World::new();
    let place = account.put(MAIL, INBOX, Flags::empty());
    account.lessons();
    account.flag(INBOX, [(place.uid, Flags::NOT_JUNK)]);
    account.lessons();
    account.drag(place, ARCHIVE);
    assert_eq!(account.lessons(), [Lesson::filed(INBOX, Ordinary)]);
}

#[test]
fn sent_mail_teaches_once_however_it_is_moved() {
    let mut account = World::new();
    let sent = SENT;
    let place = account.put(MAIL, sent, Flags::SEEN);
    assert_eq!(account.mailbox.index().get(place).unwrap().todo(), Some(Todo::Sent));
    let thrown_away = account.drag(place, TRASH);
    account.drag(thrown_away, sent);
    assert_eq!(account.mailbox.index().todos().count(), 0);
}

#[test]
fn reading_everything_at_once_proves_nothing() {
    let mut account = World::new();
    let places: Vec<_> =
        (0..30).map(|id| account.put(Identity(id), INBOX, Flags::empty())).collect();
    account.lessons();
    account.flag(INBOX, [(places[0].uid, Flags::SEEN)]);
    account.flag(INBOX, places.iter().map(|place| (place.uid, Flags::SEEN)));
    let count =
        |wanted| account.attention.iter().filter(|(_, attention)| *attention == wanted).count();
    assert_eq!((count(Attention::Read), count(Attention::BulkRead)), (1, 29));
    account.mailbox.amend(age(&account.mailbox, NOW + DAY));
    assert_eq!(account.lessons(), []);
    account.mailbox.amend(age(&account.mailbox, NOW + 4 * DAY));
    assert_eq!(account.lessons(), [Lesson::filed(INBOX, Weak)]);
}

#[test]
fn only_mail_found_nowhere_was_deleted_unread() {
    let mut account = World::new();
    let places = [1, 2].map(|id| account.put(Identity(id), INBOX, Flags::empty()));
    places.into_iter().for_each(|place| account.vanish(place));
    let unexplained: Vec<_> = account.mailbox.index().unexplained().iter().copied().collect();
    account.put(Identity(1), WORK, Flags::empty());
    account.show(|mailbox| mailbox.settle_departures(&unexplained));
    assert_eq!(account.attention, [(Identity(2), Attention::DeletedUnread)]);
    assert!(account.mailbox.index().unexplained().is_empty());
}

#[test]
fn the_two_halves_of_a_move_teach_the_same_in_either_order() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let (mut orderly, mut mixed) = (World::new(), World::new());
        let mut place =
            [&mut orderly, &mut mixed].map(|account| account.put(MAIL, INBOX, Flags::SEEN))[0];
        for _ in 0..6 {
            let to = FolderId((place.folder.0 + random.u32(1..7)) % 7);
            if random.bool() {
                mixed.put(MAIL, to, Flags::SEEN);
                mixed.vanish(place);
            } else {
                mixed.drag(place, to);
            }
            place = orderly.drag(place, to);
            assert!(
                mixed.mailbox.index().todos().all(|(_, entry)| entry.todo() != Some(Todo::Judge)),
                "moved mail is never judged"
            );
            assert_eq!(mixed.lessons(), orderly.lessons());
        }
    }
}

#[test]
fn old_mail_that_comes_out_of_turn_was_brought_by_the_owner() {
    let mut account = World::new();
    for (uid, arrived) in [(1, NOW - 7200), (2, NOW), (3, NOW - 4 * DAY), (4, NOW - 5)] {
        account.put_from(arrived, Identity(uid), INBOX, Flags::empty());
    }
    assert_eq!(
        account.mailbox.index().todos().map(|(place, _)| place.uid).collect::<Vec<_>>(),
        [1, 2, 4]
    );
}

#[test]
fn the_config_can_overrule_a_name_but_never_send_mail_to_trash() {
    use crate::config::{FolderConfig, FolderMode};
    use crate::role::Role;
    let mut config = AccountConfig::default();
    let modes = [
        ("archive", FolderMode::File),
        ("trash", FolderMode::File),
        ("a", FolderMode::Exclude),
        ("b", FolderMode::Observe),
    ];
    for (name, mode) in modes {
        config.folders.insert(
            name.into(),
            FolderConfig { mode: Some(mode), precision: None, archive_after: None },
        );
    }
    let table = [
        ("Archive/2020", Role::Filed, true),
        ("Trash", Role::Trash, false),
        ("A/below", Role::Excluded, false),
        ("B", Role::Filed, false),
        ("Spam", Role::Junk, true),
        ("Junk", Role::Junk, false),
    ];
    let described = describe(&table.map(|(name, ..)| Listed::named(name)), &config);
    assert!(described.iter().map(|it| (&*it.name, it.role, it.accepts_mail)).eq(table));
}
