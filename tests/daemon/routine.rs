//! Mail goes unread only when it is known to be routine, on every occasion.

use crate::harness::mail::{advert, from_boss, genuine, letter, personal, shop_code};
use crate::harness::{Story, read_and_file};

const SHOP: &str = "no-reply@outfitter.example";
const LISTED: &str = "List-Unsubscribe: <https://outfitter.example/leave>\r\n";

fn recall() -> String {
    let text = "We are recalling the camping stove that you bought. Stop using it at once, and return it to any shop for a refund.";
    letter("recall", SHOP, "Product recall: your camping stove", LISTED, text)
}

fn bill() -> String {
    letter(
        "bill",
        SHOP,
        "Invoice 4471 is due on 20 January",
        "",
        "Your invoice for 84.20 is unpaid. Please pay it by 20 January to avoid a late fee.",
    )
}

fn shopper() -> Story {
    let mut story = Story::new();
    read_and_file(&mut story.owner, &story.roost, &[1, 2, 3].map(advert), "Shop");
    story
}

#[test]
fn a_notice_waits_though_its_senders_adverts_are_filed_or_blocked() {
    for folder in ["Shop", "Junk"] {
        let Story { roost, mut owner, dovecot: _server } = Story::new();
        read_and_file(&mut owner, &roost, &[1, 2, 3].map(advert).map(genuine), folder);
        let encrypted =
            letter("sealed", SHOP, "...", LISTED, "-----BEGIN PGP MESSAGE-----\r\n\r\nAAAA");
        owner.deliver_all([advert(4), recall(), encrypted].map(genuine));
        roost.sync();
        owner.expect(&advert(4), folder);
        assert_eq!(owner.count("INBOX"), 2);
    }
}

#[test]
fn what_asks_for_action_stays_two_weeks_after_reading() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let set_clock = roost.fake_clock();
    roost.run(&["suggest", "--accept", "Newsletters", "Receipts", "Notifications"]);
    owner.deliver_all([bill(), shop_code(1)]);
    roost.sync();
    [bill(), shop_code(1)].iter().for_each(|it| owner.flag(it, "INBOX", "+\\Seen"));
    for offset in ["+0", "+13d"] {
        set_clock(offset);
        roost.sync();
    }
    roost.run(&["sweep", "--yes"]);
    owner.expect(&bill(), "INBOX");
    set_clock("+15d");
    roost.sync();
    assert_eq!(owner.count("INBOX"), 0);
    owner.expect(&shop_code(1), "Notifications");
}

#[test]
fn a_code_that_comes_through_a_group_is_no_discussion() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let group = "List-Id: <team.example.org>\r\nList-Post: <mailto:team@example.org>\r\nSubject:";
    let post = |number| personal(number).replace("Subject:", group);
    read_and_file(&mut owner, &roost, &[1, 2, 3].map(post), "Team");
    owner.deliver_all([post(4), shop_code(1).replace("Subject:", group)]);
    roost.sync();
    owner.expect(&post(4), "Team");
    owner.expect(&shop_code(1), "INBOX");
}

#[test]
fn a_sweep_leaves_what_the_owner_kept_an_open_question_and_alerts_that_were_all_marked_read() {
    let Story { roost, mut owner, dovecot: _server } = shopper();
    roost.configure("file_after_reading = \"0s\"");
    read_and_file(&mut owner, &roost, &[1, 2, 3].map(from_boss), "Work");
    owner.deliver_all((0..12).map(shop_code).chain([from_boss(4)]));
    roost.sync();
    roost.run(&["undo", &roost.records("held")[0]["id"].to_string()]);
    [shop_code(0), from_boss(4)].iter().for_each(|it| owner.flag(it, "INBOX", "+\\Seen"));
    roost.sync();
    owner.command("STORE 1:* +FLAGS (\\Seen)");
    roost.sync();
    roost.run(&["sweep", "--yes"]);
    assert_eq!(owner.count("INBOX"), 13);
}

#[test]
fn a_choice_about_a_sender_obeys_holds() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Shop");
    owner.deliver_all([1, 2, 3].map(advert));
    roost.sync();
    roost.run(&["senders", "file", SHOP, "Shop"]);
    owner.deliver_all([advert(4), recall()]);
    roost.sync();
    owner.expect(&advert(4), "Shop");
    owner.expect(&recall(), "INBOX");
}

#[test]
fn a_sweep_knows_who_was_new() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Known");
    let greeting = |id| letter(id, &format!("{id}@far.example"), "Hello", "", "");
    owner.deliver_all([greeting("once"), from_boss(1), from_boss(2)]);
    roost.sync();
    roost.run(&["rules", "pin", "Known", "sender is known"]);
    roost.run(&["sweep", "--yes"]);
    owner.expect(&greeting("once"), "INBOX");
    owner.expect(&from_boss(2), "Known");
}
