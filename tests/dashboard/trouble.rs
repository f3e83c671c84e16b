//! Outages, and signing out.

use crate::browser::{Browser, ESCAPE, TAB, row};
use crate::client::Dashboard;
use crate::harness::mail::news;
use crate::harness::{Story, train};

#[test]
fn an_outage_is_shown_alike_everywhere_and_then_goes_away_in_a_browser() {
    let Story { mut roost, mut owner, dovecot } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    owner.deliver(&news(4));
    roost.sync();
    let browser = Browser::open(&dashboard.link);
    browser.sees("issue 4");
    dovecot.stop();
    roost.await_problem("cannot reach");

    browser.click(&row("issue 4"), "Undo");
    browser.sees("Dismiss");
    assert!(!browser.text().contains(['`']) && !browser.text().contains("os error"));
    browser.assert_usable();
    browser.press(TAB);
    browser.finds("document.activeElement.textContent === 'Dismiss'");
    browser.press(ESCAPE);
    browser.finds("document.activeElement.ariaLabel === 'Undo: Garden Weekly, issue 4'");

    browser.click("", "Health");
    browser.click("", "Sync now");
    browser.sees("Dismiss");
    assert!(!browser.text().contains("Connected"));
    dovecot.resume();
    roost.sync_eventually();
    browser.sees("Connected");
    browser.sees_no("Not connected");
    browser.sees_no("Dismiss");

    roost.stop();
    browser.sees("mailroost cannot be reached");
    browser.sees_no("Connected");
    browser.assert_no_errors();
}

#[test]
fn signing_out_empties_every_tab_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    let browser = Browser::open(&dashboard.link);
    browser.sees("Garden Weekly");
    let back = browser.open_tab(&format!("http://127.0.0.1:{}/#page=settings", dashboard.port));
    browser.click("", "Sign out");
    browser.click("//dialog", "Sign out");
    browser.sees("Sign in");
    back();
    browser.sees("Sign in");
    assert!(!browser.script("return document.body.textContent").to_string().contains("Garden"));
}
