//! What earlier releases stored. Their binaries wrote the fixtures, which are never written again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::harness::mail::{advert, genuine, id, list, news, personal, spam};
use crate::harness::{Roost, Story, free_ports};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn unpack(name: &str, into: &Path) {
    let mut tar = Command::new("tar");
    tar.args(["--no-same-owner", "-xzf"]).arg(fixture(name)).arg("-C").arg(into);
    assert!(tar.status().unwrap().success());
}

#[track_caller]
fn expect_fixture_contents(roost: &Roost) {
    assert_eq!(roost.lessons(), ["belongs in News"; 3]);
    assert_eq!(roost.records("filed")[0]["subject"], "Garden Weekly, issue 4");
    let rules = roost.run(&["rules"]);
    assert!(rules.contains("orders@shop.example") && rules.contains("garden"), "{rules}");
    assert!(roost.run(&["explain", "issue 4"]).contains("News"));
}

#[test]
fn the_store_and_the_backup_of_format_1_still_open() {
    let roost = Roost::over_plain(free_ports(), "owner");
    unpack("format-1/store.tar.gz", &roost.path(""));
    expect_fixture_contents(&roost);

    let roost = Roost::over_plain(free_ports(), "owner");
    let backup = File::open(fixture("format-1/backup")).unwrap();
    assert!(roost.command(&["restore", "-"]).stdin(backup).output().unwrap().status.success());
    expect_fixture_contents(&roost);
}

#[test]
fn bulk_senders_are_known_from_the_mail_that_format_1_retained() {
    let mut roost = Roost::over_plain(free_ports(), "owner");
    unpack("format-1-lived-in/store.tar.gz", &roost.path(""));
    roost.fake_clock()("@2027-01-03 00:00:00");
    assert!(roost.run(&["senders"]).contains("rust.lists.example: 61 in Lists/rust"));
}

/// Every field of `old` is in `new`, with the same value.
#[track_caller]
fn expect_kept(old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), _) => old.iter().for_each(|(name, old)| match &**name {
            // A clause that drags have proven now counts those drags.
            "right" => assert!(new[name].as_u64() >= old.as_u64()),
            "unsubscribed" => assert_eq!(new[name]["at"], *old),
            // They are worded anew, from fields that are compared too.
            "remarks" => {
                assert_eq!(new[name].as_array().map(Vec::len), old.as_array().map(Vec::len))
            }
            _ => expect_kept(old, &new[name]),
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| expect_kept(old, new))
        }
        _ => assert_eq!(old, new),
    }
}

fn lived_in() -> Story {
    story_of("format-1-lived-in/")
}

/// `start` begins the names of the archives of the mail and of the store.
fn story_of(start: &str) -> Story {
    let Story { roost, mut owner, dovecot } = crate::snooze::without_tls();
    owner.select("INBOX");
    owner.command("LOGOUT");
    let (mail, home) = (dovecot.maildir("owner"), dovecot.path().join("home/owner"));
    let _ = fs::remove_dir_all(&mail);
    fs::create_dir_all(&mail).unwrap();
    unpack(&format!("{start}mail.tar.gz"), &mail);
    assert!(
        Command::new("chown")
            .args(["-R", "--reference"])
            .args([&home, &home])
            .status()
            .unwrap()
            .success()
    );
    unpack(&format!("{start}store.tar.gz"), &roost.path(""));
    Story { roost, owner: dovecot.owner("owner"), dovecot }
}

/// Its daemon was killed with lessons, sent mail and an edit not yet in a checkpoint. `answers.json` has
/// what the first release said about that store, and what it made of the next mail.
#[test]
fn a_lived_in_store_that_was_killed_carries_on_where_it_was() {
    let Story { mut roost, mut owner, dovecot: _server } = lived_in();
    let then: Value =
        serde_json::from_slice(&fs::read(fixture("format-1-lived-in/answers.json")).unwrap())
            .unwrap();

    expect_kept(&then["rules"], &roost.json(&["rules", "--all"]));
    expect_kept(&then["log"], &roost.json(&["log"]));
    expect_kept(&then["explain"], &roost.json(&["explain", "issue 5"]));
    // Unread mail is ranked afresh, by what has been learned since it came.
    let top = roost.json(&["top"]);
    for old in then["top"].as_array().unwrap() {
        let is_same = |it: &&Value| ["subject", "arrived"].iter().all(|&key| it[key] == old[key]);
        let new = top.as_array().unwrap().iter().find(is_same).expect("it is still listed");
        assert!(new["reasons"].as_array().unwrap().contains(&old["reasons"][0]), "{old} {new}");
    }
    let (lessons, threshold) = then["spam"].as_str().unwrap().split_once("; junks ").unwrap();
    let status = roost.run(&["status", "--verbose"]);
    assert!(status.contains(lessons) && status.contains(threshold), "{status}");

    roost.start(&[]);
    let next = [
        spam(2000),
        spam(2001),
        spam(2002),
        personal(200),
        news(6),
        list("bees", 4),
        list("rust", 101),
    ];
    // The fixture's scores are for the letter without its greeting.
    let bare = |mail: &String| {
        mail.replace("Hi! I was just thinking of you. ", "").replace(". See you soon, I hope.", "")
    };
    owner.deliver_all(next.iter().map(bare));
    roost.sync();
    for mail in &next {
        let now = roost.json(&["explain", &format!("{}@example.org", id(mail))]);
        let then = &then["later"][id(mail)];
        // 0.1.0 was unsure of this one.
        let place = if id(mail) == "rust-101" {
            &serde_json::json!(["Lists/rust"])
        } else {
            &then["now_in"]
        };
        assert_eq!(&now["now_in"], place, "{}", id(mail));
        // Without its text models, the filter would be off by several times this.
        let drift = now["judgement"]["spam"].as_f64().unwrap() - then["spam"].as_f64().unwrap();
        assert!(drift.abs() < 1.5, "{}: {drift}", id(mail));
    }
    for correspondent in ["spam-2001@example.org", "spam-2002@example.org"] {
        assert!(roost.run(&["explain", correspondent, "-v"]).contains("is a correspondent"));
    }
    roost.run(&["undo", "9"]);
    owner.expect(&news(5), "INBOX");
    assert!(!roost.log().contains("rebuilt") && !roost.log().contains("set aside"));
}

/// Format 1 made a message's size part of its identity.
#[test]
fn mail_that_format_1_indexed_is_known_again_when_it_moves() {
    for added in ["", "Content-Length: 200\r\nLines: 1\r\nX-TUID: 0123456789ab\r\n"] {
        let Story { roost, mut owner, dovecot: _server } = lived_in();
        let (lessons, filed) = (roost.lessons().len(), roost.records("filed").len());
        let mut upload_again = |from: &str, to: &str| {
            let stored = owner.contents(from).into_iter().find(|it| it.id == "news-5").unwrap();
            owner.append(to, "", &stored.text.replacen("\r\n\r\n", &format!("\r\n{added}\r\n"), 1));
            owner.expunge(&news(5), from);
            roost.sync();
            owner.expect(&news(5), to);
        };
        upload_again("News", "INBOX");
        assert_eq!(roost.lessons()[lessons..], ["stays in INBOX"]);
        upload_again("INBOX", "Junk");
        assert_eq!(roost.lessons().last().unwrap(), "is spam");
        assert_eq!(roost.records("filed").len(), filed);
    }
}

/// `answers` has what release 0.2.0 said about the store.
#[track_caller]
fn expect_format_2_contents(roost: &Roost, answers: &str) -> Value {
    let then: Value = serde_json::from_slice(&fs::read(fixture(answers)).unwrap()).unwrap();
    let rules = roost.run(&["rules", "--all"]);
    for clause in then["rules"]["rules"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["clauses"].as_array().unwrap())
    {
        assert!(rules.contains(clause["text"].as_str().unwrap()), "{clause} in {rules}");
    }
    let log = roost.json(&["log", "-n", "1000"]);
    for (old, new) in then["log"].as_array().unwrap().iter().zip(log.as_array().unwrap()) {
        ["id", "at", "kind", "from", "subject", "folder"]
            .iter()
            .for_each(|&key| assert_eq!(old[key], new[key]));
    }
    assert_eq!(log.as_array().map(Vec::len), then["log"].as_array().map(Vec::len));
    let status = roost.json(&["status"]);
    for key in ["snooze_on", "snoozed", "digest_at"] {
        assert_eq!(status[0][key], then["status"][0][key], "{key}");
    }
    then
}

#[test]
fn the_stores_of_format_2_carry_on_whether_they_were_stopped_or_killed() {
    for name in ["stopped", "killed"] {
        let Story { mut roost, mut owner, dovecot: _server } =
            story_of(&format!("format-2/{name}-"));
        roost.environment.push(("TZ".into(), "UTC".into()));
        let set_clock = roost.fake_clock();
        set_clock("@2027-01-04 20:00:00");
        let then = expect_format_2_contents(&roost, &format!("format-2/{name}.json"));
        expect_kept(&then["senders"], &roost.json(&["senders"]));
        assert_eq!(roost.json(&["status"])[0]["waiting"], 2);
        let learned = |status: &Value| {
            Vec::from_iter(
                status[0]["folders"].as_array().unwrap().iter().map(|it| it["learned"].clone()),
            )
        };
        assert_eq!(learned(&then["status"]), learned(&roost.json(&["status"])));

        let post = list("rust", 200)
            .replace("\r\n\r\n", "\r\nUser-Agent: Mutt\r\n\r\nHi all, I think I agree. ");
        owner.deliver_all([post, spam(900), genuine(advert(9))]);
        set_clock("@2027-01-08 20:00:00");
        roost.sync();
        owner.expect(&list("rust", 200), "Lists/rust");
        owner.expect(&spam(900), "Junk");
        owner.expect(&advert(9), "Junk");
        owner.expect(&personal(5), "INBOX");
        assert!(
            owner.contents("News").iter().any(|it| it.id == "held-1"),
            "the read code is released"
        );
        roost.run(&["undo", "5"]);
        owner.expect(&news(5), "INBOX");
    }
}

#[test]
fn the_backup_of_format_2_is_restored() {
    let roost = Roost::over_plain(free_ports(), "owner");
    roost.run(&["restore", fixture("format-2/backup").to_str().unwrap()]);
    expect_format_2_contents(&roost, "format-2/stopped.json");
}
