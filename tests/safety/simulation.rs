//! Two clients do random things to an account while the daemon is killed and the server restarted.
//!
//! `SIMULATION_OPERATIONS` and `SIMULATION_SEED` make it longer or different.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use parking_lot::Mutex;

use crate::harness::mail::{self, list, personal};
use crate::harness::proxy::Verdict;
use crate::harness::{Owner, Proxied};

const OPERATIONS_PER_KILL: usize = 60;
const OPERATIONS_PER_RESTART: usize = 700;
const OPERATIONS_PER_CHECK: usize = 500;
const TOPICS: usize = 5;
/// Its time has always passed, so its mail is woken while the clients are still at work.
const DUE: &str = "Snooze/2020-01-01";
const THREAD: &str = "thread-";
const NOT_DUE: &str = "Snooze/Next week";

/// Its mail goes to Archive after a second.
const AGEING: &str = "Ageing";
const ASIDE: &str = "folders.Screener.mode = \"screen\"\nfolders.Muted.mode = \"mute\"\nfolders.Ageing.archive_after = \"1s\"";

/// What the clients have done to one message, and so what the server must hold.
#[derive(Debug, Default)]
struct Expected {
    text: String,
    copies: usize,

    /// The daemon has had the chance to see it.
    known: bool,
    /// The owner has had the last word on where its only copy is.
    settled_in: Option<String>,
}

struct World {
    random: Rng,
    /// The first `TOPICS` are where each list belongs.
    folders: Vec<String>,
    messages: BTreeMap<String, Expected>,
    serial: usize,
}

impl World {
    fn operate(&mut self, client: &mut Owner) {
        self.serial += 1;
        let crowded = self.messages.len() > 400;
        match self.random.usize(..1000) {
            0..4 => self.rename_folder(client),
            4..6 => self.replace_folder(client),
            6..300 if !crowded => self.deliver(client),
            _ => self.handle_message(client, crowded),
        }
    }

    fn deliver(&mut self, client: &mut Owner) {
        let topic = self.random.usize(..=TOPICS);
        let text = if topic == TOPICS {
            self.letter()
        } else {
            list(&format!("topic{topic}"), self.serial)
        };
        // A post that mentions the owner is held, and released once a client has read it.
        let mention = if topic < TOPICS && self.random.usize(..4) == 0 { "@owner " } else { "" };
        let text = text.replacen("\r\n\r\n", &format!("\r\n\r\n{mention}"), 1);
        let read = self.random.usize(..8) == 0;
        if read {
            client.append("INBOX", "\\Seen", &text)
        } else {
            client.deliver(&text)
        }
        let settled_in = read.then(|| "INBOX".to_owned());
        self.messages.insert(
            mail::id(&text).to_owned(),
            Expected { text, copies: 1, settled_in, ..Expected::default() },
        );
    }

    /// From someone known, from one of a few strangers, or in one of a few threads.
    fn letter(&mut self) -> String {
        let (text, spell) = (personal(self.serial), self.serial / 300);
        match self.random.usize(..3) {
            0 => text,
            1 => mail::from_the_internet(&mail::letter(
                mail::id(&text),
                &format!("new{spell}@far.example"),
                "Hello",
                "",
                "Hi, it was good to meet you.",
            )),
            _ => text.replace(
                "Subject:",
                &format!(
                    "Cc: ann@far.example\r\nIn-Reply-To: <{THREAD}{spell}@example.org>\r\nSubject:"
                ),
            ),
        }
    }

    fn handle_message(&mut self, client: &mut Owner, crowded: bool) {
        let from = if self.random.usize(..3) == 0 { "INBOX".to_owned() } else { self.any_folder() };
        let count = client.count(&from);
        if count == 0 {
            return;
        }
        client.select(&from);
        let position = self.random.usize(1..=count);
        let fetched = client
            .command(&format!("FETCH {position} (UID FLAGS BODY.PEEK[HEADER.FIELDS (MESSAGE-ID)])"))
            .concat();
        let uid = fetched.split_once("UID ").unwrap().1.split(' ').next().unwrap();
        let id = mail::id(&fetched);
        // Mostly the owner files a list where it belongs, so that there is something to learn.
        let topic = id.strip_prefix("topic").and_then(|rest| rest[..1].parse::<usize>().ok());
        let to = match topic {
            Some(topic) if self.random.usize(..60) > 0 => self.folders[topic].clone(),
            _ => self.any_folder(),
        };
        let to = if self.random.usize(..15) == 0 { DUE.to_owned() } else { to };
        // Left to itself the owner would file nearly every held post before it can be released.
        if from == "INBOX" && topic.is_some() && self.random.usize(..3) == 0 {
            return drop(client.command(&format!("UID STORE {uid} +FLAGS (\\Seen)")));
        }
        let to = if topic.is_none() && self.folders[..TOPICS].contains(&to) {
            "INBOX".to_owned()
        } else {
            to
        };
        let (copy, mark, purge) = (
            format!("COPY {uid} \"{to}\""),
            format!("STORE {uid} +FLAGS (\\Deleted)"),
            format!("EXPUNGE {uid}"),
        );
        // Mail that is marked deleted is not woken.
        let is_deleted = fetched.contains("\\Deleted");
        let (commands, change, lands) = match self.random.usize(..if crowded { 30 } else { 20 }) {
            0..7 if to != from => (vec![format!("MOVE {uid} \"{to}\"")], 0, true),
            7..10 if to != from => (vec![copy, mark, purge], 0, true),
            10 => (vec![copy], 1, false),
            11 => (vec![mark], 0, false),
            0..17 => {
                let flag = ["\\Seen", "\\Seen", "\\Flagged", "\\Answered", "$NotJunk"]
                    [self.random.usize(..5)];
                (
                    vec![format!(
                        "STORE {uid} {}FLAGS ({flag})",
                        if self.random.usize(..4) == 0 { '-' } else { '+' }
                    )],
                    0,
                    false,
                )
            }
            _ => (vec![mark, purge], -1, false),
        };
        commands.iter().for_each(|command| drop(client.command(&format!("UID {command}"))));
        let expected = self.messages.get_mut(id).unwrap_or_else(|| panic!("{id} should be gone"));
        expected.copies = expected.copies.strict_add_signed(change);
        if lands || change != 0 || !expected.known {
            let rests_in = if to == DUE && !is_deleted { "INBOX".to_owned() } else { to };
            expected.settled_in =
                (lands && expected.copies == 1 && expected.known).then_some(rests_in);
        }
        // It was marked deleted before the daemon could wake it.
        if from == DUE && matches!(&commands[..], [only] if only.contains("\\Deleted")) {
            expected.settled_in = None;
        }
        self.messages.retain(|_, expected| expected.copies > 0);
    }

    fn rename_folder(&mut self, client: &mut Owner) {
        let name = format!("Renamed {}", self.serial);
        let old = std::mem::replace(&mut self.folders[self.random.usize(..TOPICS)], name.clone());
        client.rename(&old, &name);
        for settled in self
            .messages
            .values_mut()
            .filter_map(|expected| expected.settled_in.as_mut())
            .filter(|settled| **settled == old)
        {
            settled.clone_from(&name);
        }
    }

    fn replace_folder(&mut self, client: &mut Owner) {
        let name = format!("Fresh {}", self.serial);
        let old = std::mem::replace(&mut self.folders[self.random.usize(..TOPICS)], name.clone());
        for stored in client.contents(&old) {
            self.messages.get_mut(&stored.id).unwrap().copies -= 1;
        }
        self.messages.retain(|_, expected| expected.copies > 0);
        client.delete_folder(&old);
        client.create(&name);
    }

    fn any_folder(&mut self) -> String {
        self.folders[self.random.usize(..self.folders.len())].clone()
    }

    fn check(&mut self, story: &mut Proxied) {
        story.roost.sync_eventually();
        // A held message may fall due at any moment, and must not move while the folders are counted.
        story.roost.stop();
        story.roost.sync();
        assert_eq!(story.roost.json(&["status"])[0]["pending_actions"], 0);
        let everything = story.dovecot.owner("owner").everything();
        let mut copies: BTreeMap<&str, usize> = BTreeMap::new();
        for (folder, stored) in everything
            .iter()
            .flat_map(|(folder, all)| all.iter().map(move |stored| (folder, stored)))
        {
            let expected = self
                .messages
                .get(&stored.id)
                .unwrap_or_else(|| panic!("{} came back in {folder}", stored.id));
            assert!(stored.text.ends_with(&expected.text), "{} was changed", stored.id);
            // Muting and ageing are the owner's word too.
            let is_ordered = |settled: &&String| match settled.as_str() {
                "INBOX" => folder == "Muted" && expected.text.contains(THREAD),
                settled => settled == AGEING && folder == "Archive",
            };
            assert_eq!(
                expected.settled_in.as_ref().filter(|it| !is_ordered(it)).unwrap_or(folder),
                folder,
                "{} with the flags {:?} was moved against the owner",
                stored.id,
                stored.flags
            );
            *copies.entry(&stored.id).or_default() += 1;
        }
        for (id, expected) in &mut self.messages {
            let found = copies.get(id.as_str()).copied().unwrap_or_default();
            assert_eq!(found, expected.copies, "copies of {id}: {expected:?}");
            expected.known = true;
        }
        let live =
            |folder: &str| everything[folder].iter().filter(|it| !it.flags.contains("\\Deleted"));
        for due in live(DUE) {
            assert!(
                live("INBOX").any(|it| it.id == due.id),
                "{} is due, and INBOX has no copy",
                due.id
            );
        }
        assert_eq!(everything.len(), self.folders.len(), "no folder came back");
        let status = story.roost.json(&["status"]);
        assert_eq!(
            status[0]["messages"],
            copies.values().sum::<usize>(),
            "the index matches the server"
        );
        story.roost.start(&[]);
    }
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn no_message_is_lost_doubled_or_changed() {
    let (operations, seed) =
        (setting("SIMULATION_OPERATIONS", 2000), setting("SIMULATION_SEED", 1));
    let mut story = Proxied::new(&[]);
    story.roost.configure(
        "poll_interval = \"10ms\"\nsweep_interval = \"1s\"\nfile_after_reading = \"1s\"",
    );
    let mut folders: Vec<_> = (0..TOPICS).map(|topic| format!("Topic {topic}")).collect();
    folders.extend(["Screener", "Muted", AGEING, "Archive"].map(String::from));
    story.roost.configure(ASIDE);
    folders.iter().for_each(|folder| story.owner.create(folder));
    folders.extend(["INBOX", "Junk", "Trash", "Sent"].map(String::from));
    story.roost.configure("[accounts.me.snooze]\nenabled = true");
    story.roost.sync();
    let unused =
        story.owner.folders().into_iter().filter(|it| it.starts_with("Snooze/") && it != NOT_DUE);
    unused.for_each(|folder| story.owner.delete_folder(&folder));
    story.owner.create(DUE);
    folders.extend([DUE, NOT_DUE].map(String::from));
    let mut world = World {
        random: Rng::with_seed(seed as u64),
        folders,
        messages: BTreeMap::new(),
        serial: 0,
    };

    // Dovecot itself can double a message that two sessions move in the same instant, so a client
    // takes its turn before or after each of the daemon's moves. A killed daemon's turn lapses.
    let moving_since = Arc::new(Mutex::new(None::<Instant>));
    story.proxy.script({
        let moving_since = Arc::clone(&moving_since);
        move |traffic| {
            if traffic.asks("UID MOVE") || traffic.completes("UID MOVE") {
                *moving_since.lock() = traffic.from_client.then(Instant::now);
            }
            Verdict::Pass
        }
    });
    let take_turn = || loop {
        let turn = moving_since.lock();
        if turn.is_none_or(|since| since.elapsed() > Duration::from_secs(3)) {
            return turn;
        }
        drop(turn);
        std::thread::sleep(Duration::from_millis(1));
    };

    story.roost.start(&[]);
    let mut clients = [story.dovecot.owner("owner"), story.dovecot.owner("owner")];
    let (mut kills, mut restarts) = (0, 0);
    let mut fate = Rng::with_seed(!seed as u64);
    for operation in 1..=operations {
        let turn = take_turn();
        if operation % OPERATIONS_PER_RESTART == 0 {
            story.dovecot.stop();
            story.dovecot.resume();
            clients = [story.dovecot.owner("owner"), story.dovecot.owner("owner")];
            restarts += 1;
        }
        let client = &mut clients[fate.usize(..2)];
        world.operate(client);
        // Dovecot hangs up on a client whose open folder the other one deletes.
        client.select("INBOX");
        parking_lot::MutexGuard::unlock_fair(turn);
        if fate.usize(..OPERATIONS_PER_KILL) == 0 {
            story.roost.kill();
            story.roost.spawn(&[]);
            kills += 1;
        }
        // Without a pause the clients would outrun a daemon that is still starting.
        if fate.usize(..20) == 0 {
            story.roost.sync_eventually();
        }
        if operation % OPERATIONS_PER_CHECK == 0 || operation == operations {
            world.check(&mut story);
        }
    }

    let moves: Vec<_> =
        ["filed", "junked"].iter().flat_map(|kind| story.roost.records(kind)).collect();
    let mut moved = HashSet::new();
    assert!(
        moves.iter().all(|record| moved.insert(record["message"].as_u64())),
        "a message was moved twice"
    );
    let made = moves.iter().filter(|record| record["state"].get("dropped").is_none()).count();
    assert!(made > operations / 100, "the daemon made only {made} moves");
    let released = story.roost.records("held").iter().filter(|it| it["state"] == "done").count();
    assert!(released > 0, "the daemon released no held mail");
    let woken = story.roost.records("woken").iter().filter(|it| it["state"] == "done").count();
    assert!(woken > operations / 400, "the daemon woke only {woken} messages");
    let aside =
        ["screened", "muted", "followed", "aged"].map(|kind| story.roost.records(kind).len());
    assert!(aside[0] > 0 && aside[3] > 0, "screened, muted, followed and aged: {aside:?}");
    println!("screened, muted, followed and aged: {aside:?}");
    assert!(!story.roost.log().contains("panicked") && !story.roost.log().contains("damaged"));
    println!(
        "{operations} operations, {kills} kills, {restarts} server restarts, {made} moves, {released} releases and {woken} wakings by the daemon"
    );
}
