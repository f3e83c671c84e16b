//! What a newcomer sees.

use crate::harness::mail::{
    advert, from_the_internet, genuine, letter, list, news, receipt, shop_code,
};
use crate::harness::{Story, read_and_file};

#[test]
fn an_alert_is_marked_from_the_owners_own_machine_and_not_from_an_unknown_domain() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    roost.sync();
    let own = letter(
        "own",
        "root@nas.example",
        "Backup failed",
        "",
        "The nightly backup failed: no space left on device.",
    );
    let imitation = letter(
        "imitation",
        "no-reply@paypa1.example",
        "New sign-in to your account",
        "",
        "We noticed a sign-in from a new device. If this was not you, reset your password.",
    );
    owner.deliver_all([own.clone(), genuine(from_the_internet(&imitation))]);
    roost.sync();
    assert_eq!(owner.flags(&own, "INBOX"), ["$Important"]);
    assert!(owner.flags(&imitation, "INBOX").is_empty());
}

#[test]
fn the_preview_counts_the_starter_folders_in_before_and_after_they_are_made() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    assert!(roost.run(&["preview"]).contains("empty"));
    owner.append_all(
        "INBOX",
        "\\Seen",
        9,
        (0..20).flat_map(|number| [advert(number), receipt(number)]),
    );
    for is_made in [false, true] {
        let preview = roost.run(&["preview"]);
        assert!(preview.contains("would have filed 40 messages from INBOX"), "{preview}");
        assert_eq!(preview.contains("suggest --accept"), !is_made);
        roost.run(&["suggest", "--accept", "Newsletters", "Receipts"]);
    }
}

#[test]
fn top_has_neither_old_nor_swept_mail_and_no_stale_code_comes_first() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    owner.append_all("INBOX", "", 60, [shop_code(1)]);
    owner.append_all("INBOX", "", 2, (0..20).map(receipt).chain([shop_code(2)]));
    roost.run(&["suggest", "--accept", "Receipts"]);
    roost.run(&["sweep", "--yes"]);
    owner.deliver(&shop_code(3));
    roost.sync();
    let top = roost.json(&["top", "-n", "100"]);
    assert_eq!(
        Vec::from_iter(top.as_array().unwrap().iter().map(|it| it["stands_out"] == true)),
        [true, false]
    );
}

#[test]
fn a_rule_names_the_sender_and_not_its_mailers_number() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let numbered = |number| {
        advert(number).replace("Subject:", "List-Id: <723163616c646518.xt.local>\r\nSubject:")
    };
    read_and_file(&mut owner, &roost, &Vec::from_iter((0..8).map(numbered)), "Shop");
    let rules = roost.run(&["rules"]);
    assert!(
        rules.contains("outfitter.example")
            && !rules.contains("xt.local")
            && rules.matches("(proven").count() == 1,
        "{rules}"
    );
}

#[test]
fn a_list_is_exported_by_its_id_however_it_was_learned() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Bees");
    owner.append_all(
        "Bees",
        "\\Seen",
        9,
        (0..20).map(|number| {
            format!("Delivered-To: owner+bees@example.org\r\n{}", list("bees", number))
        }),
    );
    roost.sync();
    roost.run(&[
        "rules",
        "forget",
        "Bees",
        roost.json(&["rules"])["rules"][0]["clauses"][0]["text"].as_str().unwrap(),
    ]);
    assert!(roost.run(&["export", "sieve"]).contains("bees.lists.example"));
}

#[test]
fn a_near_server_is_polled_unless_that_is_switched_off() {
    let Story { mut roost, owner: _owner, dovecot: _server } = Story::trained();
    assert!(roost.run(&["sync"]).contains("polling, every 250 ms"));
    roost.stop();
    roost.configure("poll_nearby = false");
    roost.start(&[]);
    assert!(roost.run(&["sync"]).contains("(IDLE)"));
}

#[test]
fn after_three_drags_nearly_every_issue_follows() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.deliver_all((100..140).map(news));
    roost.sync();
    assert!(owner.count("INBOX") <= 4, "{}", roost.run(&["waiting"]));
}
