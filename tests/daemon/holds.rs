//! What needs the owner stays in INBOX until they have seen it.

use crate::harness::mail::{advert, backup_report, from_boss, letter, list, personal, shop_code};
use crate::harness::{Story, read_and_file};

/// Three adverts have been dragged to Promotions.
fn shopper(config: &str) -> Story {
    let mut story = Story::new();
    story.roost.configure(config);
    read_and_file(&mut story.owner, &story.roost, &[1, 2, 3].map(advert), "Promotions");
    story
}

#[test]
fn a_code_waits_until_it_has_been_read_for_a_day_and_outlasts_restarts() {
    let Story { mut roost, mut owner, dovecot: _server } = shopper("");
    let set_clock = roost.fake_clock();
    owner.deliver_all([advert(4), shop_code(1), shop_code(2), shop_code(3)]);
    roost.sync();
    owner.expect(&advert(4), "Promotions");
    assert_eq!(owner.flags(&shop_code(1), "INBOX"), ["$Important"], "its sender is known");
    assert!(roost.run(&["waiting"]).contains("It goes to Promotions after you have read it"));
    assert!(roost.run(&["explain", "sign-in"]).contains("held in INBOX for Promotions"));

    set_clock("+2d");
    owner.flag(&shop_code(1), "INBOX", "+\\Seen");
    owner.flag(&shop_code(2), "INBOX", "+\\Seen \\Flagged");
    roost.sync();
    set_clock("+70h");
    roost.sync();
    assert_eq!(owner.count("INBOX"), 3);
    set_clock("+73h");
    roost.sync();
    owner.expect(&shop_code(1), "Promotions");
    assert_eq!(owner.count("INBOX"), 2, "one is flagged and one unread");

    set_clock("+9d");
    let learned = roost.learned();
    roost.sync();
    assert_eq!(roost.learned(), learned, "neither holding nor filing is a lesson");
}

#[test]
fn the_daemon_wakes_for_held_mail_and_undo_keeps_it_in_inbox() {
    let Story { mut roost, mut owner, dovecot: _server } = shopper("file_after_reading = \"1s\"");
    roost.start(&[]);
    owner.deliver_all([shop_code(1), shop_code(2)]);
    roost.sync();
    roost.run(&["undo", &roost.records("held")[0]["id"].to_string()]);
    (1..=2).for_each(|number| owner.flag(&shop_code(number), "INBOX", "+\\Seen"));
    owner.await_in(&shop_code(2), "Promotions");
    owner.expect(&shop_code(1), "INBOX");
}

#[test]
fn held_mail_can_be_left_in_inbox_for_good() {
    let Story { mut roost, mut owner, dovecot: _server } =
        shopper("file_after_reading = \"Never\"");
    let set_clock = roost.fake_clock();
    owner.deliver(&shop_code(1));
    roost.sync();
    owner.flag(&shop_code(1), "INBOX", "+\\Seen");
    for offset in ["+0", "+30d"] {
        set_clock(offset);
        roost.sync();
    }
    owner.expect(&shop_code(1), "INBOX");
}

#[test]
fn a_question_waits_for_its_answer() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    roost.configure("file_after_reading = \"0s\"");
    read_and_file(&mut owner, &roost, &[1, 2, 3].map(from_boss), "Work");
    owner.deliver_all([from_boss(4), from_boss(5)]);
    roost.sync();
    (4..=5).for_each(|number| owner.flag(&from_boss(number), "INBOX", "+\\Seen"));
    roost.sync();
    assert_eq!(owner.count("INBOX"), 2);
    owner.flag(&from_boss(4), "INBOX", "+\\Answered");
    let reply = letter(
        "reply",
        "owner@example.org",
        "Re: Question",
        "In-Reply-To: <boss-5@example.org>\r\n",
        "Done.",
    );
    owner.append("Sent", "\\Seen", &reply);
    roost.sync();
    assert_eq!(owner.count("INBOX"), 0);
}

#[test]
fn one_failure_among_successes_is_held_in_any_language_and_each_time() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    roost.configure("file_after_reading = \"0s\"");
    owner.create("Backups");
    let reports = [1, 2, 3].map(|night| backup_report(night, true));
    owner.deliver_all(&reports);
    roost.sync();
    reports.iter().for_each(|report| owner.drag(report, "INBOX", "Backups"));
    for night in (4..20).step_by(4) {
        let failure = backup_report(night, false);
        owner.deliver_all([&backup_report(night + 1, true), &failure]);
        roost.sync();
        assert_eq!(owner.contents("INBOX").len(), 1);
        owner.flag(&failure, "INBOX", "+\\Seen");
        roost.sync();
        owner.expect(&failure, "Backups");
    }
}

#[test]
fn the_rule_of_inbox_outranks_a_pin_and_a_correction_outlasts_later_drags() {
    let Story { roost, mut owner, dovecot: _server } = shopper("");
    roost.run(&["rules", "pin", "Promotions", "from is no-reply@outfitter.example"]);
    roost.run(&["rules", "pin", "INBOX", "subject has 77"]);
    owner.deliver_all([advert(77), shop_code(1)]);
    roost.sync();
    owner.expect(&advert(77), "INBOX");
    owner.drag(&shop_code(1), "Promotions", "INBOX");
    read_and_file(&mut owner, &roost, &[5, 6, 7].map(advert), "Promotions");
    owner.deliver_all([advert(8), shop_code(2)]);
    roost.sync();
    owner.expect(&advert(8), "Promotions");
    owner.expect(&shop_code(2), "INBOX");
}

#[test]
fn what_the_owners_filter_leaves_in_inbox_is_held() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Rust");
    roost.sync();
    owner.append_all("Rust", "", 0, (0..10).map(|number| list("rust", number)));
    roost.sync();
    owner.deliver(&list("rust", 10));
    roost.sync();
    owner.expect(&list("rust", 10), "INBOX");
    assert!(roost.run(&["waiting"]).contains("your own filter"));
}

#[test]
fn states_of_work_and_other_programs_folders_take_no_mail_unless_opted_in() {
    for (folder, config, destination) in [
        ("Done", "", "INBOX"),
        ("Snoozed", "", "INBOX"),
        ("Rejects", "", "INBOX"),
        ("Done", "folders.Done.mode = \"file\"", "Done"),
    ] {
        let Story { roost, mut owner, dovecot: _server } = Story::new();
        roost.configure(config);
        read_and_file(&mut owner, &roost, &[1, 2, 3].map(advert), folder);
        owner.deliver(&advert(4));
        roost.sync();
        owner.expect(&advert(4), destination);
    }
}

#[test]
fn an_assorted_move_is_a_tidy_up_and_a_uniform_one_a_lesson() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    ["Stuff", "Promotions"].into_iter().for_each(|folder| owner.create(folder));
    let assorted = (0..300).map(|number| {
        [personal(number), advert(number), list("rust", number)][number % 7 % 3].clone()
    });
    owner.append_all("INBOX", "\\Seen", 1, assorted);
    roost.sync();
    owner.drag_all("INBOX", "Stuff");
    roost.sync();
    assert!(roost.lessons().is_empty());
    assert!(roost.run(&["log"]).contains("you moved 300 messages from INBOX to Stuff"));

    owner.append_all("INBOX", "\\Seen", 0, (300..500).map(advert));
    roost.sync();
    owner.drag_all("INBOX", "Promotions");
    owner.deliver_all([advert(600), list("rust", 600)]);
    roost.sync();
    owner.expect(&advert(600), "Promotions");
    owner.expect(&list("rust", 600), "INBOX");
}

#[test]
fn a_move_that_is_put_back_leaves_the_models_as_they_were() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    ["Rust", "Wrong"].into_iter().for_each(|folder| owner.create(folder));
    owner.append_all("Rust", "\\Seen", 2, (0..400).map(|number| list("rust", number)));
    roost.sync();
    let models =
        || mailroost::learn::Part::ALL.map(|part| roost.account().models().encode(part).unwrap());
    let before = models();
    for mistake in ["Wrong", "Junk"] {
        owner.drag_all("Rust", mistake);
        roost.sync();
        owner.drag_all(mistake, "Rust");
        roost.sync();
        assert!(models() == before, "{mistake}");
    }
    owner.deliver(&list("rust", 400));
    roost.sync();
    owner.expect(&list("rust", 400), "Rust");
}

#[test]
fn an_export_catches_nothing_that_would_be_held() {
    let Story { roost, mut owner, dovecot: _server } =
        shopper("priority.own_addresses = [\"owner@example.org\"]");
    read_and_file(&mut owner, &roost, &[1, 2, 3].map(|number| list("rust", number)), "Rust");
    roost.run(&["rules", "pin", "INBOX", "list is rust.lists.example and body has urgent"]);
    let export = roost.json(&["export", "sieve"]);
    let clauses: Vec<_> =
        export["exported"].as_array().unwrap().iter().map(|it| it["folder"].clone()).collect();
    assert_eq!(clauses[0], "INBOX");
    assert!(!export["text"].as_str().unwrap().contains("outfitter"), "{export}");
    assert!(export["left_out"].to_string().contains("could catch a code"));
}
