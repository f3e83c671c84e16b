//! Saying what is important.

use serde_json::Value;

use crate::browser::{Browser, row};
use crate::client::Dashboard;
use crate::harness::mail::from_the_internet;
use crate::harness::mail::{advert, from_boss, genuine, letter, news, shop_code};
use crate::harness::{Story, answer_the_boss};

#[test]
fn on_the_first_day_people_and_codes_come_first_and_no_habit_is_alleged() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    owner.append_all("INBOX", "", 1, (0..40).map(advert));
    roost.sync();
    let note = letter("note", "ann@home.example", "Keys", "", "Under the mat.");
    let imitation = genuine(from_the_internet(&shop_code(2).replace("outfitter", "stranger")));
    owner.deliver_all([
        note.replace("To: owner@", "To: family@"),
        genuine(shop_code(1)),
        imitation,
    ]);
    roost.sync();
    let top = roost.run(&["top", "-n", "500"]);
    let (first, rest) = top.split_once("The rest:").unwrap();
    assert!(first.contains("a person wrote it to you") && first.contains("it is a code"), "{top}");
    assert!(!first.contains("Sale") && rest.contains("stranger.example"), "{top}");
    assert!(!top.contains("you seldom act"), "{top}");
}

#[test]
fn the_owners_word_changes_rank_reason_and_mark_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    answer_the_boss(&mut owner);
    let dashboard = Dashboard::start(&mut roost, "");
    roost.sync();
    let post = news(1);
    owner.deliver_all([&from_boss(100), &post]);
    roost.sync();
    let top = || roost.json(&["top", "-n", "500"]).as_array().unwrap().clone();
    let leads = |mail: &Value, reason: &str| mail["reasons"][0].as_str().unwrap().contains(reason);
    assert!(top()[0]["subject"] == "Question 100" && top()[0]["stands_out"] == true);

    let browser = Browser::open(&dashboard.link);
    browser.click("", "Priority");
    browser.click(&row("Question 100"), "Not important");
    browser.sees("now ranks lower");
    assert!(owner.flags(&from_boss(100), "INBOX").is_empty());
    assert!(leads(top().last().unwrap(), "you said that it is not important"));

    browser.click("//section[h2='The rest']//li[contains(., 'member')]", "Important");
    browser.sees("now ranks higher");
    owner.flag(&post, "INBOX", "+$Important");
    roost.sync();
    let said = top().into_iter().filter(|mail| leads(mail, "you said that it is important"));
    assert_eq!(said.count(), 2, "a mail client has a say too");
    let marked = top().into_iter().take_while(|mail| mail["called_important"] == true);
    assert_eq!(marked.filter(|mail| mail["marked"] == true).count(), 2);
    browser.assert_no_errors();
}
