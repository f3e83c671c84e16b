//! A made-up account with a long history, written through the daemon's own account.

use std::path::Path;

use anyhow::Result;
use mailroost::account::{Account, Listing, Permissions};
use mailroost::actions::{Act, Cause, Record, State};
use mailroost::config::AccountConfig;
use mailroost::flags::Flags;
use mailroost::imap::{Listed, Sighting};
use mailroost::lesson::{FolderId, Lesson, Strength};
use mailroost::mailbox::{Place, Todo};
use mailroost::message::{Identity, Message};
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
    let config = AccountConfig::default();
    let mut account = Account::open(directory, &config, now)?;
    let names =
        (0..=FOLDERS).map(|it| if it == 0 { "INBOX".into() } else { format!("Lists/topic-{it}") });
    account.reconcile(
        &Listing { folders: names.map(Listed::named).collect(), ..Listing::default() },
        &config,
        now,
    );
    let at = |number: u32| now - Timestamp::from(ACTIONS + FILED + UNREAD - number) * 10 * MINUTE;
    for number in 1..=ACTIONS {
        log_action(&mut account, number, at(number))?;
        if number % ACTIONS_PER_COMMIT == 0 {
            account.commit(now)?;
        }
    }
    for number in ACTIONS + 1..=ACTIONS + FILED + UNREAD {
        let folder = if number <= ACTIONS + FILED { folder_of(number) } else { FolderId::INBOX };
        find_message(&mut account, folder, number, at(number))?;
    }
    account.request_checkpoint(true, time::now());
    Ok(account.commit(now)?)
}

fn log_action(account: &mut Account, number: u32, at: Timestamp) -> Result<()> {
    let folder = folder_of(number);
    let record = Record {
        folder_id: Some(folder),

        confidence: Some(0.99),
        ..Record::new(
            Act::Filed,
            Cause::Clause(format!("list is \"topic-{}.lists.example\"", folder.0)),
            Identity(number.into()),
            at,
        )
        .about(&sender(number), "", &subject(number))
    };
    let id = account.intend(Place { folder: FolderId::INBOX, uid: number }, record)?.id;
    Ok(account.conclude(id, State::Done, time::now()).map(drop)?)
}

fn find_message(account: &mut Account, folder: FolderId, uid: u32, at: Timestamp) -> Result<()> {
    let (from, subject, list) = (sender(uid), subject(uid), folder.0);
    let raw = format!(
        "From: {from}\nSubject: {subject}\nList-Id: <topic-{list}.lists.example>\n\n{}\n",
        words(uid, 60)
    );
    let message = Message::parse(raw.as_bytes(), Identity(uid.into()), at);
    let (place, todo) =
        (Place { folder, uid }, Todo::FirstLook(Lesson::filed(folder, Strength::Ordinary)));
    let sighting = Sighting { uid, id: message.id, arrived: at, flags: Flags::empty() };
    account.mailbox_mut().found(folder, &sighting);
    account.mailbox_mut().annotate(place, |entry| entry.set_todo(todo));
    Ok(account
        .carry_out(place, message, &AccountConfig::default(), &Permissions::default(), at)
        .map(drop)?)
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
