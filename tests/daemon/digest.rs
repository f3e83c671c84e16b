//! The daily digest.

use std::fs;

use crate::harness::mail::news;
use crate::harness::mail::{letter, spam};
use crate::harness::proxy::Verdict;
use crate::harness::{Owner, Proxied, Stored, eventually};

/// One issue has been filed, the daemon is stopped, and its next start owes a digest.
fn owing_a_digest() -> Proxied {
    owing_a_digest_on(0)
}

fn owing_a_digest_on(day: i64) -> Proxied {
    let mut story = Proxied::new(&[]);
    let set_clock = story.roost.fake_clock();
    set_clock(&format!("{:+}d", day - 1));
    story.roost.sync();
    set_clock(&format!("{day:+}d"));
    let mut story = story.train();
    story.expect_filing(4);
    story.roost.stop();
    // Half a day away, so that no test sees the next one fall due.
    let at = &mailroost::time::local(mailroost::time::now() + 12 * 3600)[11..16];
    story.roost.configure(&format!("digest_at = \"{at}\"\nsweep_interval = \"50ms\""));
    story
}

fn digests(owner: &mut Owner) -> Vec<Stored> {
    let mut all = owner.contents("INBOX");
    all.retain(|stored| stored.text.contains("From: mailroost"));
    all
}

/// Gives the daemon many chances to send one, and stops it.
fn idle(story: &mut Proxied, arguments: &[&str]) {
    story.roost.start(arguments);
    let sweeps = story.proxy.count("LIST");
    eventually("it has swept often", || story.proxy.count("LIST") > sweeps + 15);
    story.roost.stop();
}

#[test]
fn it_comes_once_and_is_neither_judged_nor_a_lesson() {
    let mut story = owing_a_digest();
    idle(&mut story, &["--dry-run"]);
    assert_eq!(digests(&mut story.owner), []);

    story.roost.run(&["rules", "pin", "News", "from is \"digest@mailroost.invalid\""]);
    story.roost.start(&[]);
    story.roost.await_log("added the digest");
    story.expect_filing(5);
    story.roost.kill();
    idle(&mut story, &[]);
    story.roost.run(&["sweep", "--yes"]);
    let [digest] = &digests(&mut story.owner)[..] else { panic!("there is one digest") };
    for part in ["Subject: mailroost: 1 filed, 0 junked", "News (1)", "Garden Weekly, issue 4"] {
        assert!(digest.text.contains(part), "{}", digest.text);
    }
    assert!(digest.flags.is_empty());

    let lessons = story.roost.lessons();
    for (from, to) in [("INBOX", "News"), ("News", "Junk"), ("Junk", "Trash")] {
        let uid = story.owner.contents(from).iter().find(|it| it.id == digest.id).unwrap().uid;
        story.owner.select(from);
        story.owner.command(&format!("UID MOVE {uid} {to}"));
        story.roost.sync();
    }
    assert_eq!(story.roost.lessons(), lessons);
}

#[test]
fn a_copy_sent_by_a_stranger_is_judged_like_any_mail() {
    let mut story = owing_a_digest();
    story.roost.start(&[]);
    story.roost.await_log("added the digest");
    let stolen = digests(&mut story.owner).remove(0).text;
    let (id, date) = (stolen.lines().next().unwrap(), stolen.lines().nth(1).unwrap());
    let arrived = mailparse::dateparse(&date["Date: ".len()..]).unwrap();
    eventually("its second has passed", || mailroost::time::now() > arrived + 1);
    story.owner.deliver(&news(6).replace("Message-ID: <news-6@example.org>", id));
    story.roost.sync();
    assert!(story.owner.contents("News").iter().any(|stored| stored.text.contains(id)));
}

#[test]
fn a_crash_on_either_side_of_the_append_leaves_one_digest() {
    for reached_the_server in [false, true] {
        let mut story = owing_a_digest();
        story.proxy.script(move |traffic| match reached_the_server {
            true if traffic.completes("APPEND") => Verdict::Cut,
            false if traffic.asks("APPEND") => Verdict::Cut,
            _ => Verdict::Pass,
        });
        story.roost.spawn(&[]);
        story.roost.await_log("sending the digest");
        story.roost.kill();
        assert_eq!(digests(&mut story.owner).len(), usize::from(reached_the_server));
        story.proxy.pass_everything();
        story.roost.start(&[]);
        eventually("it is settled", || {
            fs::read_to_string(story.roost.path("state/digests/me.json")).unwrap().contains("null")
        });
        assert_eq!(digests(&mut story.owner).len(), 1);
    }
}

#[test]
fn a_day_without_moves_brings_no_digest_and_no_write() {
    let mut story = Proxied::new(&[]);
    story.roost.configure("digest_at = \"00:00\"\nsweep_interval = \"50ms\"");
    idle(&mut story, &[]);
    assert!(story.owner.count("INBOX") == 0 && !story.roost.path("state/digests").exists());
}

#[test]
fn it_shows_good_mail_in_junk_and_keeps_strangers_words_as_text() {
    let mut story = owing_a_digest();
    story
        .roost
        .configure("[dashboard]\nurl = \"https://example.org/roost/\"\nlisten = \"127.0.0.1:0\"");
    let own = letter("own", "owner@example.org", "Keys", "", "Thanks.")
        .replace("To: owner@example.org", "To: ann@home.example");
    story.owner.append("Sent", "\\Seen", &own);
    story.roost.sync();
    story.owner.append_all(
        "Junk",
        "",
        0,
        [letter("ann", "ann@home.example", "<img src=x> Lunch", "", "See you."), spam(1)],
    );
    story.roost.start(&[]);
    story.roost.await_log("added the digest");

    let raw = digests(&mut story.owner).remove(0).text;
    let parts = mailparse::parse_mail(raw.as_bytes()).unwrap().subparts;
    let [text, html] = [0, 1].map(|at| parts[at].get_body().unwrap());
    let order = [
        "worth a glance",
        "issue 4",
        "In Junk",
        "Lunch",
        "All that was moved",
        "drag it",
        "https://example.org/roost/",
    ];
    assert!(order.map(|it| text.find(it).expect(it)).is_sorted(), "{text}");
    assert!(!text.contains("deals") && !text.contains("mailroost --account"), "{text}");
    assert!(html.contains("&lt;img src=x&gt; Lunch") && !html.contains("<img"), "{html}");
}

#[test]
fn an_unread_digest_is_covered_by_the_next_and_none_pile_up() {
    for has_archive in [true, false] {
        // Dovecot takes no arrival time that lies in the future.
        let mut story = owing_a_digest_on(-4);
        let set_clock = story.roost.fake_clock();
        has_archive.then(|| story.owner.create("Archive"));
        for day in 0..5 {
            set_clock(&format!("-{}d", 4 - day));
            story.owner.deliver(&news(5 + day));
            story.roost.sync();
            idle(&mut story, &[]);
        }
        let all = digests(&mut story.owner);
        let (left, covered) = if has_archive { (1, "6 filed") } else { (3, "4 filed") };
        assert!(all.len() == left && all[left - 1].text.contains(covered), "{all:?}");
    }
}

#[test]
fn the_first_waits_for_its_time() {
    let mut story = Proxied::new(&[]).train();
    story.expect_filing(4);
    story.roost.stop();
    let at = &mailroost::time::local(mailroost::time::now() + 12 * 3600)[11..16];
    story.roost.configure(&format!("digest_at = \"{at}\"\nsweep_interval = \"50ms\""));
    idle(&mut story, &[]);
    assert_eq!(digests(&mut story.owner), []);
}
