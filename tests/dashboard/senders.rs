//! The pages for senders and for what waits.

use crate::browser::Browser;
use crate::client::Dashboard;
use crate::harness::mail::{advert, from_boss, genuine};
use crate::harness::{Story, eventually};

#[test]
fn a_sender_is_filed_and_left_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Promotions");
    let dashboard = Dashboard::start(&mut roost, "");
    owner.deliver(&genuine(advert(1).replace("/leave", "/\"onclick=x")));
    roost.sync();
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Senders");
    browser.sees("1 message, 0 read");
    browser.click("", "File");
    browser.click("", "Promotions");
    browser.sees("always filed in Promotions");
    browser.click("", "Unsubscribe");
    browser.sees("Open outfitter.example");
    assert!(roost.json(&["senders"])[0]["unsubscribed"].is_null(), "the link has not been opened");
    let link = browser.script("return document.querySelector('main a').href");
    assert_eq!(link, "https://outfitter.example/%22onclick=x");
    browser.click("", "Activity");
    browser.click("//li", "Undo");
    eventually("the choice is undone", || roost.json(&["senders"])[0]["choice"] == "forget");
    browser.assert_no_errors();
}

#[test]
fn snooze_is_switched_on_and_off_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    owner.deliver_all([1, 2, 3].map(from_boss));
    roost.sync();
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Waiting");
    browser.sees("Question 3");
    browser.click("", "Switch on");
    browser.sees("Snooze is on");
    (1..=2).for_each(|number| owner.drag(&from_boss(number), "INBOX", "Snooze/Next week"));
    roost.stop();
    roost.start(&[]);
    roost.sync();
    browser.click("", "Activity");
    browser.click("//li[contains(., 'Question 1')]", "Undo");
    owner.await_in(&from_boss(1), "INBOX");
    browser.click("", "Waiting");
    browser.sees("Snoozed: 1 message");
    browser.click("", "Switch off");
    browser.click("//dialog", "Bring it all back");
    browser.sees("Snooze is off");
    owner.expect(&from_boss(2), "INBOX");
}
