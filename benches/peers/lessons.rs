//! What lessons cost with no server: the time for one message, and the size of the store over a million.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use mailroost::account::{Account, Listing, Permissions};
use mailroost::config::AccountConfig;
use mailroost::flags::Flags;
use mailroost::imap::{Listed, Sighting};
use mailroost::learn::Models;
use mailroost::lesson::{FolderId, Lesson, Strength};
use mailroost::mailbox::{Place, Todo};
use mailroost::message::{Identity, Message};
use mailroost::role::Role;

use crate::corpus::Generator;
use crate::measure::{disk_megabytes, median, timed};

const FOLDERS: usize = 200;
const STEP: usize = 100_000;

/// On one core, with models that are full.
pub fn one_message(corpora: &Path) {
    const FOLDERS: usize = 100;
    const FILLING: usize = 10_000;
    const TIMED: usize = 5000;
    let (generator, mut models) = (Generator::new(corpora, FOLDERS), Models::default());
    let names: Vec<_> = (0..FOLDERS).map(|list| format!("List {list}")).collect();
    let folders = || (1..).map(FolderId).zip(&names);
    folders().for_each(|(id, name)| models.name_folder(id, name));
    let costs = (0..FILLING + TIMED).map(|number| {
        let (raw, now) = (generator.message(number), 300 * number as i64);
        let folder = folders().find(|it| *it.1 == raw.folder).map_or(FolderId::INBOX, |it| it.0);
        let lesson = match &*raw.folder {
            "Junk" => Lesson::spam(Strength::Ordinary),
            _ => Lesson::filed(folder, Strength::Ordinary),
        };
        let mut message = Message::default();
        let judging = timed(|| {
            message = Message::parse(raw.text.as_bytes(), Identity(number as u64), now);
            models.assess(&message, now);
        });
        [judging, judging + timed(|| drop(models.teach(&message, Lesson::default(), lesson, now)))]
    });
    let costs = costs.collect::<Vec<_>>().split_off(FILLING);
    for (at, work) in ["parsed and judged", "parsed, judged and learned"].into_iter().enumerate() {
        let times = || costs.iter().map(|cost| cost[at]);
        let mean = times().sum::<Duration>() / TIMED as u32;
        println!(
            "a message among {FOLDERS} folders, {work}: mean {mean:.0?}, median {:.0?}",
            median(times())
        );
    }
}

pub fn a_million(corpora: &Path) {
    let generator = Generator::new(corpora, FOLDERS);
    let (directory, config, start) =
        (tempfile::tempdir().unwrap(), AccountConfig::default(), mailroost::time::now());
    let mut account = Account::open(directory.path(), &config, start).unwrap();
    let names = ["INBOX".to_owned(), "Junk".to_owned()]
        .into_iter()
        .chain((0..FOLDERS).map(|list| format!("List {list}")));
    let listing = Listing { folders: names.map(Listed::named).collect(), ..Listing::default() };
    account.reconcile(&listing, &config, start);
    let largest = Cell::new(0.0);
    let mut teach = |number: usize| {
        let (raw, id, now) =
            (generator.message(number), Identity(number as u64), start + 60 * number as i64);
        let folder = account.folders().named(&raw.folder).unwrap_or(FolderId::INBOX);
        let spam = account.folders().role(folder) == Role::Junk;
        let lesson = if spam {
            Lesson::spam(Strength::Strong)
        } else {
            Lesson::filed(folder, Strength::Strong)
        };
        let place = Place { folder, uid: number as u32 };
        let sighting = Sighting { uid: place.uid, id, arrived: now, flags: Flags::empty() };
        account.mailbox_mut().found(folder, &sighting);
        account.mailbox_mut().annotate(place, |entry| entry.set_todo(Todo::Teach(lesson)));
        let message = Message::parse(raw.text.as_bytes(), id, now);
        account
            .carry_out(place, message, &AccountConfig::default(), &Permissions::default(), now)
            .unwrap();
        // The account stays the same size; only the lessons add up.
        account.observe(now, |mailbox| mailbox.vanished(place));
        let gone: Vec<_> = account.mailbox().index().unexplained().iter().copied().collect();
        account.observe(now, |mailbox| mailbox.settle_departures(&gone));
        if number.is_multiple_of(200) {
            account.request_checkpoint(false, now);
            account.commit(now).unwrap();
            account.tidy(false).unwrap();
            largest.set(disk_megabytes(directory.path()).max(largest.get()));
        }
    };
    for end in (STEP..=10 * STEP).step_by(STEP) {
        let time = timed(|| (end - STEP..end).for_each(&mut teach));
        println!("{end} lessons: state at most {:.0} MB, {time:.0?}", largest.take());
    }
}
