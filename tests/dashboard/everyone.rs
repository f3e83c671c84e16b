//! Every page, for every eye and hand, and in unusual settings.

use std::net::TcpListener;

use crate::browser::{Browser, ESCAPE, row};
use crate::client::{Dashboard, proxy};
use crate::harness::mail::{advert, from_boss, genuine, letter, news, receipt};
use crate::harness::{Story, train};

#[test]
fn weeks_of_mail_are_accessible_on_a_desktop_and_a_phone_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let set_clock = roost.fake_clock();
    owner.create("Receipts/From the shop with a long name");
    owner.append_all("Receipts/From the shop with a long name", "\\Seen", 9, (0..20).map(receipt));
    owner.append_all("INBOX", "\\Seen", 9, (20..25).map(receipt));
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    for week in 0..3 {
        set_clock(&format!("+{}d", (7 * week).min(13)));
        owner.deliver_all([news(4 + week), receipt(30 + week), genuine(advert(week))]);
        roost.sync();
    }
    let long = format!("Garden Weekly: {}and so to the end", "more and ".repeat(20));
    owner.deliver_all([letter("long", "letter@garden.example", &long, "", "soil"), from_boss(1)]);
    roost.sync();
    roost.run(&["rules", "pin", "News", "from is letter@garden.example"]);

    let browser = Browser::open(&dashboard.link);
    for (width, scheme) in [(1280, "light"), (360, "dark")] {
        browser.pose_as(width, scheme);
        let visit = |page: &str, text: &str| {
            browser.script(&format!("location.hash = 'page={}'", page.to_lowercase()));
            browser.finds(&format!("document.querySelector('h1')?.textContent === '{page}'"));
            browser.sees(text);
        };
        visit("Activity", "issue 6");
        browser.click(&row("issue 6"), "Why");
        browser.click("", "Details");
        browser.assert_usable();
        for (page, text) in [
            ("Priority", "so to the end"),
            ("Waiting", "Snooze"),
            ("Senders", "outfitter"),
            ("Health", "News"),
            ("Settings", "digest"),
        ] {
            visit(page, text);
            browser.assert_usable();
        }
        visit("Insights", "Easily confused");
        browser.finds("document.querySelectorAll('.curve.precision circle').length === 3");
        browser.assert_usable();
        visit("Backlog", "INBOX holds");
        browser.click("", "Suggest folders");
        browser.click("", "Plan a sweep");
        browser.sees("least certain");
        browser.finds("!document.querySelector('[aria-busy]')");
        browser.assert_usable();
        visit("Rules", "Pinned");
        browser.click("", "Forget");
        browser.sees("Forget it");
        browser.assert_usable();
        browser.press(ESCAPE);
        browser.click("", "Edit");
        browser.sees("Matches");
        browser.assert_usable();
    }
    browser.click("", "More");
    browser.assert_usable();
    browser.click("", "Health");
    browser.sees("Sync now");
    browser.assert_no_errors();
}

#[test]
fn a_dry_run_behind_a_proxy_offers_no_moves_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let front = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("url = \"http://localhost:{}/mail/\"", front.local_addr().unwrap().port());
    let dashboard = Dashboard::start(&mut roost, &url);
    proxy(front, dashboard.port);
    train(&mut owner, &roost);
    roost.stop();
    roost.start(&["--dry-run"]);
    owner.deliver(&news(4));
    roost.sync();

    let browser = Browser::open(&dashboard.link);
    browser.sees("This is a dry run");
    browser.sees("Would be filed in");
    assert!(!["Undo", "Move"].iter().any(|verb| browser.text().contains(verb)));
    browser.click(&row("issue 4"), "Why");
    browser.sees("It would have been filed in News");
    browser.assert_usable();
    browser.click("", "Priority");
    browser.click(&row("issue 4"), "Important");
    browser.sees("You said that it is important");
    assert!(owner.flags(&news(4), "INBOX").is_empty());
    browser.assert_no_errors();
}
