//! One account on Dovecot, with the real daemon beside it and a clock that can be put forward.

use std::collections::{BTreeMap, HashMap};

use mailroost::time::{self, DAY, HOUR, Timestamp};

use crate::harness::{Dovecot, Owner, Roost, mail};
use crate::post::{ADDRESS, DAYS, Group, Household, Letter, Post};
use mailroost::clause::Clause;
use mailroost::message::{Identity, Message};
use serde_json::Value;

const STEP: i64 = 6 * HOUR;

/// A message, and what has become of it.
pub struct Fate {
    pub letter: Letter,
    pub arrived: Timestamp,
    pub read_at: Option<Timestamp>,
    /// Where mailroost moved it, and whether it had been read by then.
    pub moved: Option<(String, bool)>,
    pub marked: bool,
    /// It was delivered to INBOX while the daemon ran.
    pub is_new: bool,
    /// The script that was last exported would have filed it.
    pub is_sieved: bool,
}

pub struct Life {
    pub roost: Roost,
    pub client: Owner,
    pub start: Timestamp,
    pub now: Timestamp,
    /// How long it lasts.
    pub days: i64,
    pub fates: Vec<Fate>,
    /// Of the rows that `top` has put first, those that were over a week old, and all.
    pub stale_in_top: (usize, usize),
    /// What has yet to be delivered.
    post: Post,
    set_clock: Box<dyn Fn(&str)>,
    /// The UID of each message in INBOX, by its position in `fates`.
    inbox: BTreeMap<usize, u32>,
    positions: HashMap<String, usize>,
    /// Each clause with its folder, as of the week's beginning.
    exported: Vec<(String, Clause)>,
}

impl Life {
    pub fn new(dovecot: &Dovecot, user: &str, household: &Household, seed: u64) -> Self {
        let mut roost = Roost::over_plain(dovecot.port, user).served_by(dovecot, user);
        roost.configure(&format!("priority.own_addresses = [\"{ADDRESS}\"]"));
        let start = time::now() - (DAYS + 1) * DAY;
        Self {
            set_clock: Box::new(roost.fake_clock()),
            roost,
            client: dovecot.owner(user),
            start,
            now: start,
            days: DAYS,
            fates: Vec::new(),
            post: household.post(start, seed, |text| text),
            inbox: BTreeMap::new(),
            positions: HashMap::new(),
            exported: Vec::new(),
            stale_in_top: (0, 0),
        }
    }

    pub fn day(&self) -> i64 {
        (self.now - self.start) / DAY
    }

    /// Mail from before the first start, all of it read. The owner has junked its spam.
    pub fn history(&mut self, folder: impl Fn(&Letter) -> String) {
        let past = std::mem::take(&mut self.post.past);
        self.deliver(past, true, |letter| {
            if letter.group == Group::Spam { "Junk".into() } else { folder(letter) }
        });
    }

    pub fn start_daemon(&mut self) {
        self.wind_clock();
        self.roost.start(&[]);
        self.roost.sync();
        self.look();
    }

    /// Some hours pass, in which mail comes and the daemon does its work. Returns false at the end.
    pub fn step(&mut self, filter: impl Fn(&Letter) -> String) -> bool {
        self.roost.sync();
        self.look();
        if (self.now - self.start) % (7 * DAY) == 0 {
            let clause = |it: &Value| {
                (
                    it["folder"].as_str().unwrap().into(),
                    it["clause"].as_str().unwrap().parse().unwrap(),
                )
            };
            self.exported = self.roost.json(&["export", "sieve"])["exported"]
                .as_array()
                .unwrap()
                .iter()
                .map(clause)
                .collect();
        }
        self.now += STEP;
        self.wind_clock();
        let due = self.post.coming.partition_point(|it| it.arrived <= self.now);
        let letters = self.post.coming.drain(..due).collect();
        self.deliver(letters, false, filter);
        self.roost.sync();
        self.look();
        if (self.now - self.start) % DAY == 0 {
            for row in self
                .roost
                .json(&["top"])
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["stands_out"] == true)
            {
                self.stale_in_top.0 +=
                    usize::from(self.now - row["arrived"].as_i64().unwrap() > 7 * DAY);
                self.stale_in_top.1 += 1;
            }
        }
        self.day() < self.days
    }

    /// Positions in `fates` of the mail in INBOX.
    pub fn in_inbox(&self, wanted: impl Fn(&Fate) -> bool) -> Vec<usize> {
        self.inbox.keys().copied().filter(|&at| wanted(&self.fates[at])).collect()
    }

    /// A question from a person gets its answer.
    pub fn read(&mut self, wanted: impl Fn(&Fate) -> bool) {
        for at in self.in_inbox(|fate| fate.read_at.is_none() && wanted(fate)) {
            let fate = &mut self.fates[at];
            let answers = fate.letter.group == Group::People
                && fate.letter.is_needed()
                && fate.letter.raw.contains('?');
            let flags = if answers { "\\Seen \\Answered" } else { "\\Seen" };
            self.client.command(&format!("UID STORE {} +FLAGS ({flags})", self.inbox[&at]));
            fate.read_at = Some(self.now);
        }
    }

    /// Drags each message in INBOX that is given a folder, all for one folder at once.
    pub fn file(&mut self, mut folder: impl FnMut(&Fate) -> Option<String>) {
        let mut drags = BTreeMap::<String, Vec<String>>::new();
        self.inbox.retain(|&at, uid| {
            folder(&self.fates[at])
                .map(|to| drags.entry(to).or_default().push(uid.to_string()))
                .is_none()
        });
        for (to, uids) in drags {
            self.create(&to);
            self.client.command(&format!("UID MOVE {} \"{to}\"", uids.join(",")));
        }
    }

    pub fn move_all(&mut self, from: &str, uids: &str, to: &str) {
        self.create(to);
        self.client.select(from);
        self.client.command(&format!("UID MOVE {uids} \"{to}\""));
        self.client.select("INBOX");
    }

    fn create(&mut self, folder: &str) {
        let _exists = self.client.try_command(&format!("CREATE \"{folder}\""));
    }

    fn wind_clock(&self) {
        (self.set_clock)(&format!("{:+}", self.now - time::now()));
    }

    fn deliver(&mut self, letters: Vec<Letter>, is_old: bool, folder: impl Fn(&Letter) -> String) {
        for letter in letters {
            let arrived = letter.arrived;
            let (folder, flags) = (folder(&letter), if is_old { "\\Seen" } else { "" });
            let date = time::rfc_3501(arrived);
            self.create(&folder);
            let text = &letter.raw;
            self.client.command(&format!(
                "APPEND \"{folder}\" ({flags}) \"{date}\" {{{}+}}\r\n{text}",
                text.len()
            ));
            let is_new = !is_old && folder == "INBOX";
            if is_new {
                self.inbox.insert(self.fates.len(), 0);
            }
            self.positions.insert(letter.id.clone(), self.fates.len());
            let read_at = is_old.then_some(arrived);
            let message = Message::parse(letter.raw.as_bytes(), Identity(0), arrived);
            let is_sieved = self
                .exported
                .iter()
                .find(|it| it.1.matches(&message))
                .is_some_and(|it| it.0 != "INBOX");
            self.fates.push(Fate {
                letter,
                arrived,
                read_at,
                moved: None,
                marked: false,
                is_new,
                is_sieved,
            });
        }
    }

    /// Whatever has left INBOX without the owner's doing was moved by mailroost.
    fn look(&mut self) {
        let before = std::mem::take(&mut self.inbox);
        for (at, uid, marked) in self.list("INBOX") {
            self.inbox.insert(at, uid);
            self.fates[at].marked |= marked;
        }
        let is_gone =
            |at: &usize, inbox: &BTreeMap<_, _>| before.contains_key(at) && !inbox.contains_key(at);
        if before.keys().any(|at| is_gone(at, &self.inbox)) {
            for folder in self.client.folders() {
                for (at, ..) in
                    self.list(&folder).into_iter().filter(|(at, ..)| is_gone(at, &self.inbox))
                {
                    self.fates[at].moved = Some((folder.clone(), self.fates[at].read_at.is_some()));
                }
            }
        }
        self.client.select("INBOX");
    }

    /// Each message's position in `fates`, its UID, and whether it is marked important.
    fn list(&mut self, folder: &str) -> Vec<(usize, u32, bool)> {
        self.client.select(folder);
        let lines =
            self.client.command("UID FETCH 1:* (FLAGS BODY.PEEK[HEADER.FIELDS (Message-ID)])");
        let read = |line: &String| {
            let uid = line.split_once("UID ")?.1.split(' ').next()?.parse().ok()?;
            line.contains("Message-ID: <")
                .then(|| (self.positions[mail::id(line)], uid, line.contains("$Important")))
        };
        lines.iter().filter_map(read).collect()
    }
}
