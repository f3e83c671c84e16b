//! The size of the store over a million lessons, taught through the daemon's ledger with no server.

use std::cell::Cell;
use std::path::Path;

use mailroost::account::{Ledger, Permissions};
use mailroost::config::AccountConfig;
use mailroost::folder_role::Role;
use mailroost::imap::Listed;
use mailroost::learn::{FolderId, Lesson, Strength};
use mailroost::message::{Identity, Message};
use mailroost::observe::{Entry, Errand, Place};

use crate::corpus::Generator;
use crate::measure::{disk_megabytes, timed};

const FOLDERS: usize = 200;
const STEP: usize = 100_000;

pub fn a_million(corpora: &Path) {
    let generator = Generator::new(corpora, FOLDERS);
    let (directory, config, start) =
        (tempfile::tempdir().unwrap(), AccountConfig::default(), mailroost::time::now());
    let mut ledger = Ledger::open(directory.path(), &config, start).unwrap();
    let names = ["INBOX".to_owned(), "Junk".to_owned()]
        .into_iter()
        .chain((0..FOLDERS).map(|list| format!("List {list}")));
    let listed = |name: String| Listed {
        wire: name.clone(),
        name,
        delimiter: Some('/'),
        special_use: None,
        status: None,
    };
    ledger.reconcile_folders(&names.map(listed).collect::<Vec<_>>(), &[], &[], &config, start);
    let permissions = Permissions { can_move: true, mark: None, dry_run: false };
    let largest = Cell::new(0.0);
    let mut teach = |number: usize| {
        let (raw, id, now) =
            (generator.message(number), Identity(number as u64), start + 60 * number as i64);
        let folder = ledger.observer.folders.named(&raw.folder).unwrap_or(FolderId::INBOX);
        let spam = ledger.observer.folders.role(folder) == Role::Junk;
        let lesson = if spam {
            Lesson::spam(Strength::Strong)
        } else {
            Lesson::filed(folder, Strength::Strong)
        };
        let place = Place { folder, uid: number as u32 };
        ledger.observer.index.insert(
            place,
            Entry { id, errand: Some(Box::new(Errand::Teach(lesson))), ..Entry::default() },
        );
        ledger
            .run_errand(place, Message::parse(raw.text.as_bytes(), id, now), &permissions, now)
            .unwrap();
        // The account stays the same size; only the lessons add up.
        ledger.observer.index.remove(place);
        if number.is_multiple_of(200) {
            ledger.memory.request_checkpoint(false);
            ledger.commit(now).unwrap();
            ledger.tidy(false).unwrap();
            largest.set(disk_megabytes(directory.path()).max(largest.get()));
        }
    };
    for end in (STEP..=10 * STEP).step_by(STEP) {
        let time = timed(|| (end - STEP..end).for_each(&mut teach));
        println!("{end} lessons: state at most {:.0} MB, {time:.0?}", largest.take());
    }
}
