//! The owners. Each reads what needs them within hours, and none ever looks inside a folder.

use std::collections::HashMap;

use mailroost::message::Kind;
use mailroost::time::DAY;

use crate::life::{Fate, Life};
use crate::post::{Group, Letter};

pub struct Habit {
    pub name: &'static str,
    pub live: fn(&mut Life),
    /// Where the owner would have a message in the end, if anywhere.
    pub folder: fn(&Letter) -> Option<String>,
}

pub const ALL: [Habit; 14] = [
    Habit { name: "three-drags", live: drags_three_adverts, folder: advert },
    Habit { name: "notices", live: |life| drags_unread(life, notice), folder: notice },
    Habit { name: "by-kind", live: |life| drags_unread(life, by_kind), folder: by_kind },
    Habit { name: "reads-first", live: |life| reads_first(life, project, "Done"), folder: project },
    Habit { name: "archives", live: |life| reads_first(life, project, "Archive"), folder: project },
    Habit {
        name: "by-sender",
        live: |life| reads_first(life, by_sender, "Dealt with"),
        folder: by_sender,
    },
    Habit { name: "tidies-up", live: tidies_up, folder: |_| None },
    Habit { name: "puts-back", live: puts_back, folder: by_kind },
    Habit { name: "has-a-filter", live: has_a_filter, folder: filtered },
    Habit { name: "snoozes", live: snoozes, folder: |_| None },
    Habit {
        name: "piled-up",
        live: |life| {
            life.history(inbox);
            accepts_starter_folders(life);
        },
        folder: by_kind,
    },
    Habit { name: "starts-empty", live: accepts_starter_folders, folder: by_kind },
    Habit { name: "has-filed", live: has_always_filed, folder: by_kind },
    Habit {
        name: "junks-adverts",
        live: junks_adverts,
        folder: |it| advert(it).map(|_| "Junk".into()),
    },
];

fn advert(letter: &Letter) -> Option<String> {
    (letter.group == Group::Shops && !letter.is_needed() && letter.kind == Kind::Newsletter)
        .then(|| "Promotions".into())
}

fn notice(letter: &Letter) -> Option<String> {
    let is_application = [Group::Machines, Group::Services].contains(&letter.group);
    (is_application && !letter.is_needed()).then(|| "Notices".into())
}

fn by_kind(letter: &Letter) -> Option<String> {
    let is_routine = !letter.is_needed() && !letter.is_by_person() && letter.group != Group::Spam;
    is_routine.then(|| folder_of(letter.kind).into())
}

fn folder_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Newsletter => "Newsletters",
        Kind::Receipt => "Receipts",
        _ => "Notifications",
    }
}

fn project(letter: &Letter) -> Option<String> {
    // Plain letters need no encoding in a folder's name.
    let plain = |name: &String| name.replace(|it: char| !it.is_ascii_alphanumeric(), "");
    letter.project.as_ref().map(|name| format!("Projects/{}", plain(name)))
}

fn by_sender(letter: &Letter) -> Option<String> {
    (!letter.is_by_person() && letter.group != Group::Spam)
        .then(|| format!("From/{}", letter.sender))
}

/// A third of the senders that are not people.
fn filtered(letter: &Letter) -> Option<String> {
    let is_named = letter.sender.len().is_multiple_of(3)
        && !letter.is_by_person()
        && letter.group != Group::Spam;
    is_named.then(|| "Filtered".into())
}

fn inbox(_: &Letter) -> String {
    "INBOX".into()
}

fn is_needed(fate: &Fate) -> bool {
    fate.letter.is_needed()
}

fn drags_three_adverts(life: &mut Life) {
    let mut drags = HashMap::<String, u32>::new();
    life.history(inbox);
    life.start_daemon();
    while life.step(inbox) {
        life.read(is_needed);
        life.file(|fate| {
            let folder = advert(&fate.letter)?;
            let count = drags.entry(fate.letter.sender.clone()).or_default();
            *count += 1;
            (*count <= 3).then_some(folder)
        });
    }
}

fn drags_unread(life: &mut Life, folder: fn(&Letter) -> Option<String>) {
    life.start_daemon();
    while life.step(inbox) {
        life.read(is_needed);
        life.file(|fate| folder(&fate.letter));
    }
}

/// After the first two weeks they fall behind, and file what they read two days ago.
fn reads_first(life: &mut Life, folder: fn(&Letter) -> Option<String>, rest: &str) {
    life.start_daemon();
    while life.step(inbox) {
        let read_by = life.now - if life.day() < 14 { 0 } else { 2 * DAY };
        life.file(|fate| {
            fate.read_at.filter(|&at| at <= read_by)?;
            Some(folder(&fate.letter).unwrap_or(rest.into()))
        });
        life.read(|_| true);
    }
}

/// They never drag anything.
fn accepts_starter_folders(life: &mut Life) {
    life.start_daemon();
    life.roost.run(&["suggest", "--accept", "Newsletters", "Receipts", "Notifications"]);
    while life.step(inbox) {
        life.read(is_needed);
    }
}

/// Their folders hold all their old mail, the bills and alerts too.
fn has_always_filed(life: &mut Life) {
    life.history(|letter| {
        if letter.is_by_person() { "INBOX" } else { folder_of(letter.kind) }.into()
    });
    life.start_daemon();
    while life.step(inbox) {
        life.read(is_needed);
    }
}

/// They press Junk to mean "unsubscribe".
fn junks_adverts(life: &mut Life) {
    life.history(inbox);
    life.start_daemon();
    while life.step(inbox) {
        life.read(is_needed);
        life.file(|fate| advert(&fate.letter).filter(|_| fate.is_new).map(|_| "Junk".into()));
    }
}

fn tidies_up(life: &mut Life) {
    life.history(inbox);
    life.start_daemon();
    life.move_all("INBOX", "1:300", "Stuff");
    while life.step(inbox) {
        life.read(is_needed);
    }
}

fn puts_back(life: &mut Life) {
    life.history(|letter| by_kind(letter).unwrap_or("INBOX".into()));
    life.start_daemon();
    life.move_all("Newsletters", "1:*", "Mistake");
    life.roost.sync();
    life.move_all("Mistake", "1:*", "Newsletters");
    while life.step(inbox) {
        life.read(is_needed);
    }
}

fn has_a_filter(life: &mut Life) {
    let filter = |letter: &Letter| {
        filtered(letter).filter(|_| !letter.is_needed()).unwrap_or("INBOX".into())
    };
    life.history(filter);
    life.start_daemon();
    while life.step(filter) {
        life.read(is_needed);
    }
}

/// Their client brings snoozed mail back six hours later.
fn snoozes(life: &mut Life) {
    life.start_daemon();
    while life.step(inbox) {
        if life.client.folders().iter().any(|folder| folder == "Snoozed") {
            life.move_all("Snoozed", "1:*", "INBOX");
        }
        let since = life.now - DAY / 4;
        life.file(|fate| {
            (fate.letter.project.is_some() && fate.arrived > since).then(|| "Snoozed".into())
        });
        life.read(is_needed);
    }
}
