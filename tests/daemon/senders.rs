//! Bulk senders are listed, and kept, filed, blocked or left.

use serde_json::{Value, json};

use crate::harness::Story;
use crate::harness::mail::{advert, genuine, list, personal, receipt, shop_code};
use crate::snooze::without_tls;

const SHOP: &str = "no-reply@outfitter.example";

/// The shop has sent three adverts, of which one was read.
fn shopper() -> Story {
    let mut story = without_tls();
    story.owner.create("Promotions");
    story.roost.sync();
    story.owner.deliver_all([1, 2, 3].map(advert).map(genuine));
    story.owner.flag(&advert(1), "INBOX", "+\\Seen");
    story.roost.sync();
    story
}

#[test]
fn they_are_listed_by_unread_mail_with_where_it_lies() {
    let Story { roost, mut owner, dovecot: _server } = shopper();
    owner.append_all("INBOX", "\\Seen", 0, (0..5).map(|number| list("rust", number)));
    owner.deliver_all([personal(1), shop_code(1)]);
    owner.drag(&advert(2), "INBOX", "Trash");
    roost.sync();
    let Value::Array(lines) = roost.json(&["senders"]) else { panic!("they are a list") };
    let brief = |it: &Value| json!([it["sender"], it["messages"], it["read"], it["folders"]]);
    assert_eq!(
        lines.iter().map(brief).collect::<Vec<_>>(),
        [
            json!([SHOP, 3, 1, [["INBOX", 2], ["Trash", 1]]]),
            json!(["rust.lists.example", 5, 5, [["INBOX", 5]]])
        ]
    );

    roost.run(&["senders", "file", "rust.lists.example", "Promotions"]);
    owner.deliver(&list("rust", 5));
    roost.sync();
    owner.expect(&list("rust", 5), "Promotions");
    assert!(roost.fails(&["senders", "block", "rust.lists.example"]).contains("no block applies"));
    assert!(roost.fails(&["senders", "keep", "nobody"]).contains("no bulk mail has come"));
    assert!(roost.fails(&["senders", "file", SHOP, "Trash"]).contains("files no mail in"));
}

#[test]
fn a_choice_replaces_the_last_can_be_undone_and_hides_no_code_or_receipt() {
    let Story { roost, mut owner, dovecot: _server } = shopper();
    let order = |number| receipt(number).replace("orders@shop.example", SHOP);
    owner.deliver(&order(0));
    roost.sync();
    let mut number = 10;
    let mut expect_adverts_in = |folder: &str| {
        number += 1;
        owner.deliver_all([advert(number), shop_code(number), order(number)]);
        roost.sync();
        owner.expect(&advert(number), folder);
        owner.expect(&shop_code(number), "INBOX");
        owner.expect(&order(number), "INBOX");
    };
    roost.run(&["senders", "file", SHOP, "promotions"]);
    assert!(roost.run(&["rules"]).contains(SHOP));
    expect_adverts_in("Promotions");
    let blocked = roost.json(&["senders", "block", SHOP]);
    expect_adverts_in("Junk");
    roost.run(&["undo", &blocked["id"].to_string()]);
    expect_adverts_in("Promotions");
    roost.run(&["senders", "keep", SHOP]);
    expect_adverts_in("INBOX");
    roost.run(&["senders", "forget", SHOP]);
    assert_eq!(roost.json(&["senders"])[0]["choice"], "forget");
}

#[test]
fn unsubscribing_hands_on_the_address_and_mail_that_keeps_coming_is_pointed_out() {
    let Story { mut roost, mut owner, dovecot: _server } = shopper();
    let forged = advert(4).replace("outfitter.example/leave", "thief.example/");
    owner.deliver(&forged);
    roost.sync();
    roost.fake_clock()("-3d");
    let said = roost.run(&["senders", "unsubscribe", SHOP]);
    assert!(said.ends_with("\nhttps://outfitter.example/leave\n"), "{said}");
    roost.environment.clear();
    assert!(roost.run(&["senders"]).contains("still sending: 4 more after you took its"));
    roost.run(&["senders", "unsubscribe", SHOP]);
    owner.deliver(&advert(5));
    roost.sync();
    assert_eq!(roost.json(&["senders"])[0]["still_coming"], 0, "it has two days to heed it");

    (1..=3).for_each(|number| owner.drag(&advert(number), "INBOX", "Junk"));
    assert!(roost.fails(&["senders", "unsubscribe", SHOP]).contains("authenticated and not spam"));
}
