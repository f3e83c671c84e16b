//! A made-up account with a long history, written through the daemon's own ledger.

use std::path::Path;

use anyhow::Result;
use mailroost::account::{Event, Kind, Ledger, Permissions, Record, State};
use mailroost::config::AccountConfig;
use mailroost::folder_role::Role;
use mailroost::learn::{FolderId, Lesson, Strength};
use mailroost::message::{Identity, Message};
use mailroost::observe::{Entry, Errand, Folder, Phase, Place};
use mailroost::time::{self, MINUTE, Timestamp};

pub const ACTIONS: u32 = 100_000;
const FOLDERS: u32 = 20;
const FILED: u32 = 2000;
/// As many as mailroost keeps notes on.
const UNREAD: u32 = 3000;
/// The daemon commits often, which leaves the store less tidy than one large write would.
const ACTIONS_PER_COMMIT: u32 = 50;
const WORDS: &str = "invoice order meeting release patch review weekly digest reminder booking \
    statement question update delivery minutes agenda receipt ticket renewal счета заказ новости";

pub fn fill(directory: &Path) -> Result<()> {
    let now = time::now();
    let mut ledger = Ledger::open(directory, &AccountConfig::default(), now)?;
    for number in 0..=FOLDERS {
        let name = if number == 0 { "INBOX".into() } else { format!("Lists/topic-{number}") };
        let folder = Folder::new(name.clone(), Phase::Complete);
        let role = Role::by_name(&name);
        let id = ledger.observer.folders.add(Folder { name: name.clone(), role, ..folder });
        if role == Role::Filed {
            ledger.memory.learn(Event::FolderNamed(id, name), now);
        }
    }
    let at = |number: u32| now - Timestamp::from(ACTIONS + FILED + UNREAD - number) * 10 * MINUTE;
    for number in 1..=ACTIONS {
        log_action(&mut ledger, number, at(number))?;
        if number % ACTIONS_PER_COMMIT == 0 {
            ledger.commit(now)?;
        }
    }
    for number in ACTIONS + 1..=ACTIONS + FILED + UNREAD {
        let folder = if number <= ACTIONS + FILED { folder_of(number) } else { FolderId::INBOX };
        find_message(&mut ledger, folder, number, at(number))?;
    }
    ledger.memory.request_checkpoint(true);
    Ok(ledger.commit(now)?)
}

fn log_action(ledger: &mut Ledger, number: u32, at: Timestamp) -> Result<()> {
    let folder = folder_of(number);
    let record = Record {
        folder_id: Some(folder),
        reason: format!("list is \"topic-{}.lists.example\"", folder.0),
        confidence: Some(0.99),
        ..Record::new(Kind::Filed, Identity(number.into()), at)
            .about(&sender(number), &subject(number))
    };
    let id = ledger.intend(Place { folder: FolderId::INBOX, uid: number }, record, false)?;
    Ok(ledger.conclude(id, State::Done)?)
}

fn find_message(ledger: &mut Ledger, folder: FolderId, uid: u32, at: Timestamp) -> Result<()> {
    let (from, subject, list) = (sender(uid), subject(uid), folder.0);
    let raw = format!(
        "From: {from}\nSubject: {subject}\nList-Id: <topic-{list}.lists.example>\n\n{}\n",
        words(uid, 60)
    );
    let message = Message::parse(raw.as_bytes(), Identity(uid.into()), at);
    let mut entry = Entry { id: message.id, ..Entry::default() };
    entry.set_errand(Errand::FirstLook(Lesson::filed(folder, Strength::Ordinary)));
    let place = Place { folder, uid };
    ledger.observer.index.insert(place, entry);
    let permissions = Permissions { can_move: false, mark: None, dry_run: true };
    Ok(ledger.run_errand(place, message, &permissions, at)?)
}

fn folder_of(number: u32) -> FolderId {
    FolderId(1 + number % FOLDERS)
}

fn sender(number: u32) -> String {
    format!("desk-{}@company-{}.example", number % 701, number % 53)
}

fn subject(number: u32) -> String {
    format!("no. {number} {}", words(number, 5))
}

fn words(seed: u32, count: usize) -> String {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let mut random = fastrand::Rng::with_seed(seed.into());
    (0..count).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ")
}
