//! Saying what is important.

use serde_json::Value;

use crate::browser::{Browser, row};
use crate::client::Dashboard;
use crate::harness::mail::{from_boss, news};
use crate::harness::{Story, answer_the_boss};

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

    browser.click("//section[h2='These can wait']//li[contains(., 'member')]", "Important");
    browser.sees("now ranks higher");
    owner.flag(&post, "INBOX", "+$Important");
    roost.sync();
    let said = top().into_iter().filter(|mail| leads(mail, "you said that it is important"));
    assert_eq!(said.count(), 2, "a mail client has a say too");
    let marked = top().into_iter().take_while(|mail| mail["called_important"] == true);
    assert_eq!(marked.filter(|mail| mail["marked"] == true).count(), 2);
    browser.assert_no_errors();
}
