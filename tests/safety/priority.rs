//! Importance marks, the only change that mailroost makes to a message.

use mailroost::learn::Part;

use crate::harness::mail::{from_boss, list};
use crate::harness::proxy::Verdict;
use crate::harness::{Proxied, answer_the_boss};

fn with_a_boss(config: &str) -> Proxied {
    let mut story = Proxied::new(&[]);
    story.roost.configure(&format!("[accounts.me.priority]\n{config}"));
    story.owner.create("Later");
    answer_the_boss(&mut story.owner);
    story.roost.start(&[]);
    story.roost.sync();
    story
}

fn deliver_one_of_each(story: &mut Proxied) {
    story.owner.deliver_all([from_boss(100), list("chatter", 1000)]);
    story.roost.sync();
}

#[test]
fn important_mail_gets_the_keyword_and_nothing_else_changes() {
    let mut story = with_a_boss("");
    deliver_one_of_each(&mut story);
    let Proxied { roost, proxy, mut owner, dovecot: _server } = story;
    assert_eq!(owner.flags(&from_boss(100), "INBOX"), ["$Important"]);
    assert!(owner.flags(&list("chatter", 1000), "INBOX").is_empty());
    assert_eq!((proxy.count("UID STORE"), proxy.count("UID MOVE")), (1, 0));
    let top = roost.json(&["top"]);
    assert_eq!(top[0]["subject"], "Question 100");
    assert!(top[0]["reasons"].to_string().contains("you often act on"), "{top}");

    let standing = roost.json(&["status"])[0]["priority"].clone();
    roost.run(&["undo", "--since", "1h"]);
    assert!(owner.flags(&from_boss(100), "INBOX").is_empty());
    assert_eq!(
        roost.json(&["sync"])[0]["priority"],
        standing,
        "its own mark and its undo teach nothing"
    );
}

#[test]
fn the_flag_and_a_later_folder_are_opt_in() {
    let mut story = with_a_boss("mark = '\\Flagged'\nlater_folder = \"Later\"");
    deliver_one_of_each(&mut story);
    assert_eq!(story.owner.flags(&from_boss(100), "INBOX"), ["\\Flagged"]);
    story.owner.expect(&list("chatter", 1000), "Later");
    story.owner.drag(&list("chatter", 1000), "Later", "INBOX");
    story.roost.sync();
    story.owner.expect(&list("chatter", 1000), "INBOX");
}

#[test]
fn removing_marks_stops_them() {
    let Proxied { roost, proxy: _proxy, mut owner, dovecot: _server } = with_a_boss("");
    let marked_ones = (100..115).take_while(|&number| {
        owner.deliver(&from_boss(number));
        roost.sync();
        let marked = !owner.flags(&from_boss(number), "INBOX").is_empty();
        owner.flag(&from_boss(number), "INBOX", "-$Important");
        marked
    });
    assert!((1..15).contains(&marked_ones.count()));
}

#[test]
fn a_server_without_keywords_is_no_error() {
    // Exchange lists no `\*` among its permanent flags; others refuse the STORE.
    for announces_it in [true, false] {
        let mut story = with_a_boss("");
        story.proxy.script(move |traffic| match traffic.asks("UID STORE") {
            true => traffic.answer("NO Keywords are not supported"),
            false if announces_it => Verdict::Replace(traffic.text.replace(" \\*)]", ")]")),
            false => Verdict::Pass,
        });
        story.roost.sync();
        deliver_one_of_each(&mut story);
        let status = story.roost.json(&["sync"]);
        assert!(
            status[0]["pending_actions"] == 0 && status[0]["warnings"] == serde_json::json!([]),
            "{status}"
        );
        assert_eq!(story.proxy.count("UID STORE"), usize::from(!announces_it));
    }
}

#[test]
fn priority_survives_a_rebuild_of_the_models() {
    let mut story = with_a_boss("");
    story.roost.stop();
    story.roost.lose_checkpoint(&[Part::Priority]);
    deliver_one_of_each(&mut story);
    assert_eq!(story.owner.flags(&from_boss(100), "INBOX"), ["$Important"]);
}

#[test]
fn a_change_of_mark_is_no_correction_and_the_old_one_can_still_be_undone() {
    let mut story = with_a_boss("");
    deliver_one_of_each(&mut story);
    story.roost.stop();
    story.roost.configure("mark = \"$Other\"");
    story.owner.flag(&from_boss(100), "INBOX", "+$Unrelated");
    let standing = story.roost.json(&["status"])[0]["priority"].clone();
    assert_eq!(story.roost.json(&["sync"])[0]["priority"], standing);
    story.roost.run(&["undo", "--since", "1h"]);
    assert_eq!(story.owner.flags(&from_boss(100), "INBOX"), ["$Unrelated"]);
}
