//! Editing rules, and taking edits back.

use crate::browser::{Browser, ENTER, ESCAPE, TOAST, row};
use crate::client::Dashboard;
use crate::harness::mail::{list, news, receipt};
use crate::harness::{Story, train};

#[test]
fn rules_are_counted_edited_and_disabled_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Rules");
    browser.click("", "Edit");
    browser.click("", "Save and pin");
    browser.sees("Pinned. It decides");
    assert!(roost.run(&["rules"]).contains("(pinned: 3 right"), "it keeps its record");

    browser.click("", "Edit");
    browser.enter("subject contains 請求 and body iz weekly");
    browser.finds("document.querySelector('mark')?.textContent === 'iz'");
    browser.enter("subject has weekly");
    browser.sees("Matches 3 messages");
    browser.click("", "Save and pin");
    browser.click(&row("subject has \"weekly\""), "Disable");
    browser.sees("Disabled");
    assert!(roost.run(&["rules"]).contains("subject has \"weekly\"    (disabled"));

    browser.click("", "Add a clause");
    browser.choose("News");
    browser.enter(&format!("from is orders@shop.example{ENTER}"));
    browser.sees("Pinned. It decides");
    owner.deliver(&receipt(1));
    owner.await_in(&receipt(1), "News");

    browser.click("", "Add a clause");
    browser.choose("INBOX");
    browser.enter(&format!("from is orders@shop.example{ENTER}"));
    browser.sees("is pinned to News already");
    browser.press(ESCAPE);
    browser.sees_no("Add and pin");
    browser.finds("document.activeElement.textContent === 'Add a clause'");
    browser.assert_no_errors();
}

#[test]
fn stray_clicks_and_other_edits_destroy_nothing_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    for clause in ["subject has apples", "subject has pears"] {
        roost.run(&["rules", "pin", "News", clause]);
    }
    let count = |state| roost.run(&["rules"]).matches(&format!("({state}:")).count();
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Rules");
    browser.click_twice(&row("garden"), "Pin");
    assert_eq!(count("pinned"), 3);
    browser.click_twice(&row("apples"), "Disable");
    assert_eq!((count("pinned"), count("disabled")), (2, 1));

    browser.click(&row("pears"), "Edit");
    browser.enter("subject has plums");
    browser.click(&row("garden"), "Forget");
    browser.click("//dialog", "Forget it");
    browser.sees("Forgotten.");
    assert_eq!(count("pinned"), 1);
    browser.click(TOAST, "Undo");
    browser.sees("3 right");
    assert_eq!(count("pinned"), 2);
    browser.finds("document.querySelector('input').value === 'subject has plums'");
    browser.assert_no_errors();
}

#[test]
fn every_edit_can_be_undone_even_after_a_restart() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    let before = roost.json(&["rules", "--all"]);
    let learned = before["rules"][0]["clauses"][0]["text"].as_str().unwrap();
    let edits: [&[&str]; 5] = [
        &["forget", "News", learned],
        &["disable", "News", learned],
        &["pin", "News", learned],
        &["edit", "News", learned, "subject has weekly"],
        &["pin", "INBOX", "subject has weekly"],
    ];
    for edit in edits {
        let action = roost.json(&[&["rules"], edit].concat())["action"].to_string();
        roost.stop();
        roost.run(&["undo", &action]);
        roost.start(&[]);
        assert_eq!(roost.json(&["rules", "--all"]), before, "{edit:?}");
        assert!(!roost.output(&["undo", &action]).status.success());
    }
    owner.deliver(&news(4));
    owner.await_in(&news(4), "News");
}

#[test]
fn an_undo_says_what_it_taught() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Bees");
    owner.append_all("Bees", "\\Seen", 30, (0..30).map(|number| list("bees", number)));
    roost.start(&[]);
    owner.deliver(&list("bees", 500));
    roost.sync();
    let said = roost.run(&["undo", &roost.records("filed")[0]["id"].to_string()]);
    assert!(said.contains("stays in INBOX") && !said.contains("dropped"), "{said}");
    let rules = roost.run(&["rules"]);
    let narrowed = "list is \"bees.lists.example\" and not from is \"member7@host0.example\"";
    assert!(rules.contains(&format!("{narrowed}    (proven")), "{rules}");
    assert!(!rules.contains("INBOX"), "every post is addressed to the owner: {rules}");
}
