//! The first five minutes: folders by kind, the sweep, and typing a rule.

use crate::harness::mail::{advert, from_boss, letter, list, personal, receipt, shop_code};
use crate::harness::{Story, read_and_file};

fn cluttered() -> Story {
    let mut story = Story::new();
    for week in 0..5 {
        let makers = [advert, receipt, personal, from_boss, |number| list("bees", number)];
        let mails = (week * 5..week * 5 + 5).flat_map(|number| makers.map(|make| make(number)));
        story.owner.append_all("INBOX", "\\Seen", 40 - 7 * week as i64, mails);
    }
    story
}

#[test]
fn starter_folders_file_routine_mail_with_no_drag_and_are_refined_by_one() {
    let Story { roost, mut owner, dovecot: _server } = cluttered();
    assert!(roost.run(&["preview"]).contains("mailroost suggest"));
    let names = || -> Vec<_> {
        let all = roost.json(&["suggest"]);
        all.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(names()[..4], ["Newsletters", "Receipts", "Notifications", "bees"]);
    assert!(!names().iter().any(|name| name.to_lowercase().contains("boss")));
    assert!(roost.fails(&["suggest", "--accept", "Receipts", "Nonsense"]).contains("Nonsense"));
    assert!(!owner.folders().contains(&"Receipts".into()));

    roost.run(&["suggest", "--accept", "newsletters", "Receipts", "Notifications", "bees"]);
    assert!(names().is_empty(), "{:?}", names());
    owner.deliver_all([advert(30), receipt(30), personal(30), shop_code(1)]);
    roost.sync();
    owner.expect(&advert(30), "Newsletters");
    owner.expect(&receipt(30), "Receipts");
    owner.expect(&personal(30), "INBOX");
    owner.expect(&shop_code(1), "INBOX");

    let number = roost.json(&["sweep"])["folders"]["Receipts"]["samples"][0][2].to_string();
    roost.run(&["sweep", "--yes", "--except", "bees", "--leave", &number]);
    assert_eq!(["Newsletters", "Receipts", "bees"].map(|it| owner.count(it)), [26, 25, 0]);

    owner.create("Promotions");
    owner.drag(&advert(30), "Newsletters", "Promotions");
    owner.deliver(&advert(31));
    roost.sync();
    owner.expect(&advert(31), "Promotions");
}

#[test]
fn a_name_that_cannot_take_mail_leaves_no_folder_behind() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let before = owner.folders().len();
    for name in ["Archive/Perl", "Spam", "/"] {
        roost.fails(&["suggest", "--accept", "Receipts", "--as", name]);
    }
    assert_eq!(owner.folders().len(), before);
    assert!(
        roost.run(&["suggest", "--accept", "Receipts", "--as", "Bills/"]).starts_with("Bills\n")
    );
}

#[test]
fn trying_a_clause_counts_mail_that_has_taught_nothing() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let ticket = |number| {
        letter(&format!("ticket-{number}"), "rail@trains.example", "Your e-ticket", "", "")
    };
    owner.append_all("INBOX", "", 9, (0..4).map(ticket).chain((0..600).map(personal)));
    roost.sync();
    let found = roost.json(&["rules", "try", "subject has “e-ticket”"]);
    assert_eq!(
        (&found["folders"]["INBOX"], &found["samples"][0]["subject"]),
        (&4.into(), &"Your e-ticket".into())
    );
    assert_eq!(found["clause"], "subject contains \"e-ticket\"");
}

#[test]
fn headers_subdomains_and_new_senders_can_be_tested() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    ["Forge", "Strangers"].into_iter().for_each(|folder| owner.create(folder));
    roost.sync();
    roost.run(&[
        "rules",
        "pin",
        "Forge",
        "domain is *.forge.example and header has 'X-Forge-Reason: Push'",
    ]);
    roost.run(&["rules", "pin", "Strangers", "sender is new and subject has hello"]);
    let forge = |reason| {
        letter(reason, "bot@eu.forge.example", "News", &format!("X-Forge-Reason: {reason}\r\n"), "")
    };
    let greeting = |id| letter(id, "someone@far.example", "Hello", "", "");
    owner.deliver_all([forge("push"), forge("pushed"), greeting("first"), greeting("second")]);
    roost.sync();
    owner.expect(&forge("push"), "Forge");
    owner.expect(&greeting("first"), "Strangers");
    assert_eq!(owner.count("INBOX"), 2);
}

#[test]
fn a_years_folder_hands_its_rule_to_the_next() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let year = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).year();
    let [last, this, next] = [-1, 0, 1].map(|later| format!("Receipts {}", year + later));
    read_and_file(&mut owner, &roost, &[1, 2, 3].map(receipt), &last);
    [&this, &next].into_iter().for_each(|folder| owner.create(folder));
    owner.deliver(&receipt(4));
    roost.sync();
    owner.expect(&receipt(4), &this);
    assert!(roost.run(&["rules"]).starts_with(&this));

    owner.delete_folder(&last);
    owner.deliver(&receipt(5));
    roost.sync();
    owner.expect(&receipt(5), &this);
}

#[test]
fn picking_out_old_posts_does_not_move_a_list_that_has_its_folder() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    ["Bees", "Keep"].into_iter().for_each(|folder| owner.create(folder));
    owner.append_all("INBOX", "\\Seen", 90, (0..40).map(|number| list("bees", number)));
    owner.append_all("Bees", "\\Seen", 2, (40..80).map(|number| list("bees", number)));
    roost.sync();
    (0..6).for_each(|number| owner.drag(&list("bees", number), "INBOX", "Keep"));
    assert!(roost.json(&["sweep"])["folders"].get("Keep").is_none());
}
