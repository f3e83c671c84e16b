//! The owners. Each reads urgent mail within hours, and none ever looks inside a folder.

use std::collections::HashMap;

use mailroost::message::Kind;
use mailroost::time::DAY;

use crate::life::{Fate, Life};
use crate::post::Letter;

pub struct Habit {
    pub name: &'static str,
    pub live: fn(&mut Life),
    /// Where the owner would have a message in the end, if anywhere.
    pub folder: fn(&Letter) -> Option<String>,
}

pub const ALL: [Habit; 11] = [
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
    Habit { name: "has-a-filter", live: has_a_filter, folder: forge },
    Habit { name: "snoozes", live: snoozes, folder: |_| None },
    Habit { name: "starts-anew", live: accepts_starter_folders, folder: by_kind },
];

fn advert(letter: &Letter) -> Option<String> {
    (letter.group == "shops" && letter.kind == Kind::Newsletter).then(|| "Promotions".into())
}

fn notice(letter: &Letter) -> Option<String> {
    let is_application = ["machines", "services"].contains(&letter.group);
    (is_application && !letter.urgent).then(|| "Notices".into())
}

fn by_kind(letter: &Letter) -> Option<String> {
    let folder = match letter.kind {
        _ if letter.urgent || letter.group == "people" => return None,
        Kind::Newsletter => "Newsletters",
        Kind::Receipt => "Receipts",
        _ => "Notifications",
    };
    Some(folder.into())
}

fn project(letter: &Letter) -> Option<String> {
    letter.project.as_ref().map(|name| format!("Projects/{name}"))
}

fn by_sender(letter: &Letter) -> Option<String> {
    (letter.group != "people").then(|| format!("From/{}", letter.sender))
}

fn forge(letter: &Letter) -> Option<String> {
    ["patchharbor", "rattasobrad", "plumier"].contains(&&*letter.sender).then(|| "Forges".into())
}

fn inbox(_: &Letter) -> String {
    "INBOX".into()
}

fn is_urgent(fate: &Fate) -> bool {
    fate.letter.urgent
}

fn drags_three_adverts(life: &mut Life) {
    let mut drags = HashMap::<String, u32>::new();
    life.history(0..21, inbox);
    life.start_daemon();
    while life.step(inbox) {
        life.read(is_urgent);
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
        life.read(is_urgent);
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
    life.history(0..56, inbox);
    life.start_daemon();
    life.roost.run(&["suggest", "--accept", "Newsletters", "Receipts", "Notifications"]);
    while life.step(inbox) {
        life.read(is_urgent);
    }
}

fn tidies_up(life: &mut Life) {
    life.history(0..21, inbox);
    life.start_daemon();
    life.move_all("INBOX", "1:300", "Stuff");
    while life.step(inbox) {
        life.read(is_urgent);
    }
}

fn puts_back(life: &mut Life) {
    life.history(0..84, |letter| by_kind(letter).unwrap_or("INBOX".into()));
    life.start_daemon();
    life.move_all("Newsletters", "1:*", "Mistake");
    life.roost.sync();
    life.move_all("Mistake", "1:*", "Newsletters");
    while life.step(inbox) {
        life.read(is_urgent);
    }
}

fn has_a_filter(life: &mut Life) {
    let filter =
        |letter: &Letter| forge(letter).filter(|_| !letter.urgent).unwrap_or("INBOX".into());
    life.history(0..28, filter);
    life.start_daemon();
    while life.step(filter) {
        life.read(is_urgent);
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
        life.read(is_urgent);
    }
}
