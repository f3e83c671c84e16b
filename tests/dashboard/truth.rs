//! The pages say what happened, show all that there is, and keep to one zone.

use std::net::TcpListener;

use serde_json::json;

use crate::browser::{Browser, ENTER, TOAST, row};
use crate::client::{Dashboard, https_proxy};
use crate::harness::mail::{advert, from_boss, letter, list, news, receipt, shop_code};
use crate::harness::proxy::Verdict;
use crate::harness::{Proxied, Site, Story, eventually, train};

#[test]
fn an_undo_that_no_longer_applies_says_so_and_a_pin_shows_what_overrides_it_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    let [added, disabled] = ["pin", "disable"].map(|verb| {
        roost.json(&["rules", verb, "News", "subject has plums"])["action"].to_string()
    });
    let browser = Browser::open(&dashboard.link);
    browser.click(&row(&format!("#{added}")), "Undo");
    browser.sees("undo that change first");
    roost.run(&["undo", &disabled]);
    roost.run(&["undo", &added]);
    assert!(!roost.run(&["rules", "--all"]).contains("plums"));

    roost.run(&["rules", "pin", "INBOX", "subject has weekly"]);
    browser.click("", "Rules");
    browser.click(&row("garden.example"), "Pin");
    browser.sees("the rule of INBOX keeps such mail there");
    browser.click(TOAST, "Forget that");
    browser.sees("It decides about matching mail");
    owner.deliver(&news(4));
    owner.await_in(&news(4), "News");
    browser.assert_no_errors();
}

#[test]
fn a_correction_that_is_undone_no_longer_counts_against_the_move() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Bills");
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    owner.deliver(&news(4));
    roost.sync();
    let before = dashboard.ask(json!("trends"))["overall"]["total"].take();
    let moved = dashboard.ask(
        json!({ "correct": { "record": roost.records("filed")[0]["id"], "folder": "Bills" } }),
    );
    roost.run(&["undo", &moved["actions"][0]["id"].to_string()]);
    assert_eq!(dashboard.ask(json!("trends"))["overall"]["total"], before);
    assert_eq!(roost.records("filed")[0]["state"], "done");
}

#[test]
fn long_lists_go_on_and_are_searched_and_what_waits_can_be_dismissed_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    roost.run(&["suggest", "--accept", "Notifications"]);
    let shops =
        (0..60).map(|number| advert(number).replace("@outfitter", &format!("@shop{number}")));
    let long =
        letter("long", "ann@home.example", &"Nouveautés".repeat(30), "", "Hi, see you soon.");
    owner.deliver_all(shops.chain([long, from_boss(1), shop_code(1)]));
    roost.sync();
    let browser = Browser::open(&dashboard.link);
    browser.pose_as(360, "light");
    for page in ["Senders", "Priority"] {
        browser.click("", page);
        browser.finds(&format!("document.querySelector('h1').textContent === '{page}' && document.querySelectorAll('.record').length === 50"));
        browser.click("", "Show more");
        browser.finds("document.querySelectorAll('.record').length >= 60 && document.activeElement.matches('.record')");
    }
    browser.enter("\"nouveautes\"");
    browser.finds("document.querySelectorAll('.record').length === 1");
    browser.reload();
    browser.finds("document.querySelectorAll('.record').length === 1");
    browser.assert_usable();

    browser.click("", "Waiting");
    browser.click(&row("Question 1"), "Dismiss");
    browser.sees_no("Waiting for your answer");
    browser.click(&row("sign-in code"), "Keep in INBOX");
    browser.sees("It stays in INBOX.");
    browser.click(TOAST, "Undo");
    browser.sees("In INBOX until read: 1 message");
    browser.assert_no_errors();
}

#[test]
fn a_search_and_a_count_miss_nothing() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Rust");
    owner.append_all("Rust", "\\Seen", 9, (0..400).map(|number| list("rust", number)));
    roost.start(&[]);
    owner.deliver(&list("rust", 400).replace("Subject: ", "Subject: Nouveautés "));
    roost.sync();
    assert_eq!(roost.json(&["rules", "try", "list is rust.lists.example"])["folders"]["Rust"], 401);
    assert!(roost.run(&["log", "--search", "“nouveautes”"]).contains("filed in Rust"));
}

#[test]
fn a_plan_outlasts_a_setting_and_a_deleted_folder_and_keeps_its_unticks_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.append_all(
        "INBOX",
        "\\Seen",
        9,
        (0..10).flat_map(|number| [advert(number), receipt(number)]),
    );
    let dashboard = Dashboard::start(&mut roost, "");
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Backlog");
    browser.click("", "Plan a sweep");
    browser.sees("Nothing in INBOX belongs");
    roost.run(&["suggest", "--accept", "Newsletters", "Receipts"]);
    browser.sees_no("Nothing in INBOX belongs");
    browser.click("", "Plan a sweep");
    browser.press_on("//label[contains(., 'Receipts')]");
    browser.click("", "Plan a sweep");
    browser.finds("!document.querySelector('[aria-busy]')");
    dashboard.ask(json!({ "prefer": { "digest_at": "07:00" } }));
    owner.delete_folder("Receipts");
    browser.click("", "Move 10 messages");
    browser.sees("Moved 10 messages");
    owner.drag_all("Newsletters", "Trash");
    roost.sync();
    browser.sees_no("Undo the sweep");
}

#[test]
fn switches_make_their_folders_and_times_are_in_the_persons_zone_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.append_all("INBOX", "\\Seen", 40, (0..3).map(news));
    let dashboard = Dashboard::start(&mut roost, "");
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Settings");
    for what in ["screening", "muting"] {
        browser.click("", &format!("Start {what}"));
        browser.sees(&format!("Stop {what}"));
    }
    browser.choose("INBOX");
    browser.click("", "Archive its old mail");
    browser.sees("Up to 3 messages");
    browser.click("//dialog", "Archive it");
    browser.sees("after 30 days");
    assert_eq!(["Screener", "Muted", "Archive"].map(|it| owner.count(it)), [0, 0, 3]);

    browser.choose("Asia/Tokyo");
    browser.click("", "Save the zone");
    browser.sees("Times are in Asia/Tokyo");
    browser.assert_usable();
    let at =
        jiff::Timestamp::from_second(roost.records("aged")[0]["at"].as_i64().unwrap()).unwrap();
    browser.click("", "Activity");
    browser.sees(
        &at.to_zoned_datetime(jiff::tz::TimeZone::get("Asia/Tokyo").unwrap())
            .strftime("%-I:%M")
            .to_string(),
    );
    let weeks = dashboard.ask(json!("trends"));
    assert!(weeks["overall"]["weeks"].as_object().unwrap().is_empty(), "ageing is no filing");
    browser.assert_no_errors();
}

#[test]
fn a_page_outlasts_a_restart_and_a_server_that_hangs_in_a_browser() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    roost.configure("timeout = \"2s\"");
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    owner.deliver(&news(4));
    roost.sync();
    let browser = Browser::open(&dashboard.link);
    browser.sees("issue 4");
    roost.stop();
    browser.sees("cannot be reached");
    roost.start(&[]);
    browser.sees_no("cannot be reached");

    proxy.script(|traffic| {
        if traffic.asks("UID MOVE") { Verdict::Replace(String::new()) } else { Verdict::Pass }
    });
    browser.click(&row("issue 4"), "Undo");
    browser.sees("once the server is back");
    assert!(!browser.text().contains("Undone"));
    proxy.pass_everything();
    owner.await_in(&news(4), "INBOX");
    browser.sees("Undone");
}

#[test]
fn a_person_signs_in_by_address_through_https_and_is_offered_the_digest_in_a_browser() {
    let mut site = Site::new(&["ann"]);
    let front = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://localhost:{}/", front.local_addr().unwrap().port());
    let dashboard = Dashboard::start(&mut site.roost, &format!("url = {url:?}"));
    https_proxy(front, dashboard.port, &site.dovecot);
    let browser = Browser::open(&url);
    browser.enter("ann@example.org");
    browser.enter_in("//input[@autocomplete='current-password']", &format!("pass{ENTER}"));
    browser.click("", "Switch on");
    browser.click("//dialog", "Switch it on");
    eventually("the digest is set up", || site.roost.json(&["status"])[0]["digest_at"] == "07:00");
    browser.assert_no_errors();
}
