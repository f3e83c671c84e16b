//! The main job: drags in, filed mail out.

use crate::harness::mail::{list, news, personal, receipt, spam};
use crate::harness::{Story, eventually};

#[test]
fn three_drags_out_of_a_backlog_file_the_next_one() {
    const FOLDER: &str = "Entwürfe & R&D";
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.append_all("INBOX", "\\Seen", 30, (0..200).map(news));
    owner.append_all("INBOX", "\\Seen", 20, (0..20).map(personal));
    roost.start(&[]);
    roost.sync();

    owner.create(FOLDER);
    (197..200).for_each(|issue| owner.drag(&news(issue), "INBOX", FOLDER));
    eventually("the drags are logged", || {
        roost.log().matches("belongs in Entwürfe & R&D").count() == 3
    });
    owner.deliver_all([personal(20), receipt(1), news(200)]);
    owner.await_in(&news(200), FOLDER);

    roost.sync();
    assert!(owner.flags(&news(200), FOLDER).is_empty(), "it is still unread");
    assert_eq!((owner.count("INBOX"), owner.count(FOLDER)), (197 + 22, 4));
    assert!(roost.run(&["rules"]).contains("garden.example"));
    assert!(!roost.log().contains("Garden Weekly, issue"), "the daemon's log holds no subject");
    assert!(roost.stop().success());
}

#[test]
fn the_first_start_learns_from_the_folders_and_moves_nothing() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    for name in ["rust", "bees"] {
        owner.create(&format!("Lists/{name}"));
        owner.append_all(
            &format!("Lists/{name}"),
            "\\Seen",
            10,
            (0..60).map(|number| list(name, number)),
        );
    }
    owner.deliver(&list("rust", 60));
    roost.start(&[]);
    owner.deliver_all([list("rust", 61), list("bees", 61), list("chess", 1), personal(1)]);
    roost.sync();

    owner.expect(&list("rust", 60), "INBOX");
    owner.expect(&list("rust", 61), "Lists/rust");
    owner.expect(&list("bees", 61), "Lists/bees");
    assert_eq!(owner.count("INBOX"), 3);
    assert!(roost.log().contains("messages to go"), "progress is shown");
}

#[test]
fn a_message_dragged_back_stays_for_good() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    owner.deliver(&news(4));
    roost.sync();
    owner.drag(&news(4), "News", "INBOX");
    roost.sync();
    roost.kill();
    roost.sync();
    owner.expect(&news(4), "INBOX");
    assert_eq!(roost.lessons().last().unwrap(), "stays in INBOX");
    assert_eq!(roost.records("filed")[0]["state"], "corrected");
}

#[test]
fn three_drags_reroute_a_sender_out_of_a_full_folder() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Old");
    owner.create("New");
    owner.append_all("Old", "\\Seen", 30, (0..150).map(news));
    roost.start(&[]);
    roost.sync();
    (147..150).for_each(|issue| owner.drag(&news(issue), "Old", "New"));
    roost.sync();
    owner.deliver(&news(150));
    roost.sync();
    owner.expect(&news(150), "New");
}

#[test]
fn after_a_kill_it_keeps_what_it_knew_and_catches_up() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    owner.deliver_all((1..=3).map(receipt));
    roost.sync();
    roost.kill();
    assert!(roost.run(&["rules"]).contains("garden.example"));

    owner.create("Receipts");
    (1..=3).for_each(|number| owner.drag(&receipt(number), "INBOX", "Receipts"));
    owner.deliver_all([news(4), receipt(4)]);
    roost.start(&[]);
    owner.await_in(&news(4), "News");
    owner.await_in(&receipt(4), "Receipts");
    assert_eq!(roost.lessons().len(), 6);
}

#[test]
fn mail_that_the_owner_has_touched_or_that_is_old_is_left() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    roost.stop();
    owner.deliver(&news(9));
    for (issue, flag) in (4..).zip(["\\Seen", "\\Flagged", "\\Answered", "\\Deleted"]) {
        owner.append("INBOX", flag, &news(issue));
    }
    owner.append_all("INBOX", "", 400, [news(8)]);
    roost.sync();
    (4..=8).for_each(|issue| owner.expect(&news(issue), "INBOX"));
    owner.expect(&news(9), "News");
}

#[test]
fn a_dry_run_decides_and_logs_but_changes_nothing() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    roost.stop();
    owner.deliver(&news(4));
    let before = owner.everything();
    roost.start(&["--dry-run"]);
    roost.sync();
    assert!(roost.run(&["log"]).contains("filed in News (dry run)"));
    assert!(roost.fails(&["undo", "--since", "1h"]).contains("dry run"));
    assert_eq!(owner.everything(), before);
}

#[test]
fn a_rule_follows_a_renamed_folder_and_retires_with_a_deleted_one() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.rename("News", "Reading/Garden");
    owner.create("News");
    roost.sync();
    owner.deliver(&news(4));
    roost.sync();
    owner.expect(&news(4), "Reading/Garden");
    assert_eq!(roost.lessons().len(), 3, "a rename is no drag: {}", roost.run(&["log"]));

    owner.delete_folder("Reading/Garden");
    owner.deliver(&news(5));
    roost.sync();
    owner.expect(&news(5), "INBOX");
    assert!(!owner.folders().contains(&"Reading/Garden".into()));
    assert!(!roost.run(&["rules", "--all"]).contains("garden.example"));
}

#[test]
fn a_folder_thrown_into_trash_gets_no_more_mail() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.rename("News", "Trash/News");
    owner.deliver(&news(4));
    roost.sync();
    owner.expect(&news(4), "INBOX");
}

#[test]
fn observed_and_excluded_folders_get_no_mail() {
    for (mode, learned) in [("observe", true), ("exclude", false)] {
        let Story { roost, mut owner, dovecot: _server } = Story::new();
        roost.configure(&format!("[accounts.me.folders.News]\nmode = \"{mode}\""));
        crate::harness::train(&mut owner, &roost);
        owner.deliver(&news(4));
        roost.sync();
        owner.expect(&news(4), "INBOX");
        assert_eq!(roost.run(&["rules"]).contains("garden.example"), learned);
    }
}

#[test]
fn broken_mail_stops_nothing() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.append("INBOX", "", "\u{1}\u{2} no header at all\r\n");
    let broken = news(4).replace(
        "\r\n\r\n",
        "\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n broken\r\n\r\n",
    );
    owner.deliver_all([&broken, &news(5)]);
    roost.sync();
    owner.expect(&broken, "News");
    owner.expect(&news(5), "News");
}

#[test]
fn spam_is_junked_once_the_record_supports_it_and_a_rescue_holds() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Friends");
    for day in 0..30 {
        let numbers = day * 10..day * 10 + 10;
        owner.append_all("Friends", "\\Seen", 60 - day as i64, numbers.clone().map(personal));
        owner.append_all(
            "INBOX",
            "\\Seen",
            60 - day as i64,
            numbers.clone().map(|number| list("talk", number)),
        );
        owner.append_all("Junk", "", 60 - day as i64, numbers.map(spam));
    }
    roost.start(&[]);
    owner.deliver_all([spam(1000), list("talk", 1000)]);
    roost.sync();
    owner.expect(&spam(1000), "Junk");
    owner.expect(&list("talk", 1000), "INBOX");
    let why = roost.run(&["explain", "spam-1000@example.org"]);
    assert!(why.contains("moved to Junk because it is spam. Above all, "), "{why}");
    assert!(why.contains("If it is not spam") && !why.contains("SVM"), "{why}");

    owner.drag(&spam(1000), "Junk", "INBOX");
    roost.sync();
    let next = spam(1001).replace("offer1001@deals12", "offer1000@deals11");
    owner.deliver(&next);
    roost.sync();
    owner.expect(&spam(1000), "INBOX");
    owner.expect(&next, "INBOX");
    assert_eq!(roost.lessons(), ["is not spam"]);
}

#[test]
fn a_new_account_junks_nothing() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    for number in 0..3 {
        owner.deliver(&spam(number));
        roost.sync();
        owner.drag(&spam(number), "INBOX", "Junk");
    }
    assert!(roost.records("junked").is_empty());
}
