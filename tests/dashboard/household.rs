//! A site's users and its administrator, at the pages.

use std::net::TcpListener;

use serde_json::json;

use crate::browser::{Browser, ENTER};
use crate::client::{Dashboard, proxy};
use crate::harness::mail::list;
use crate::harness::{Site, eventually};

const PASSWORD: &str = "//input[@autocomplete='current-password']";

#[test]
fn a_person_signs_in_looks_and_switches_on_in_a_browser() {
    let mut site = Site::new(&["ann@x.org", "bob@x.org"]);
    let mut ann = site.tidy_owner("ann@x.org");
    let set_clock = site.roost.fake_clock();
    let dashboard = Dashboard::start(&mut site.roost, "");
    site.roost.sync();
    ann.deliver(&list("rust", 30));
    site.roost.sync();
    let browser = Browser::open(&format!("http://127.0.0.1:{}/", dashboard.port));
    browser.pose_as(360, "light");
    browser.enter("ann@x.org");
    browser.enter_in(PASSWORD, &format!("wrong{ENTER}"));
    browser.sees("the password is wrong");
    browser.assert_usable();
    browser.enter_in(PASSWORD, &format!("pass{ENTER}"));
    browser.sees("switched off for this account");
    browser.sees("Would be filed in");
    assert!(!browser.script("return document.body.textContent").to_string().contains("bob"));

    browser.click("", "see what it would do");
    browser.click("", "Show what it would do");
    browser.sees("where you keep them");
    browser.assert_usable();
    browser.click("", "Send me one");
    browser.sees("That begins once mailroost is switched on");
    browser.press_on("//label[contains(., 'A flag or star')]");
    browser.click("", "Save the mark");
    browser.sees("Saved.");
    browser.click("", "Switch on");
    browser.sees("nothing is deleted");
    browser.click("//dialog", "Switch it on");
    browser.sees("It deals with new mail");
    browser.sees_no("switched off for this account");
    let status = &site.roost.json(&["-a", "ann@x.org", "status"])[0];
    let chosen = json!([status["on"], status["digest_at"], status["mark"]]);
    assert_eq!(chosen, json!([true, "07:00", "\\Flagged"]));
    ann.deliver(&list("rust", 31));
    ann.await_in(&list("rust", 31), "Rust");
    ann.expect(&list("rust", 30), "INBOX");

    set_clock("+2d");
    browser.sees("Your sign-in has ended");
    browser.enter("ann@x.org");
    browser.enter_in(PASSWORD, &format!("pass{ENTER}"));
    browser.sees("On or off");
    let token = browser.script("return Object.values(localStorage)[0]");
    browser.click("", "Sign out");
    browser.click("//dialog", "Sign out");
    browser.sees("same name and password");
    let own = Dashboard { token: token.as_str().unwrap().to_owned(), ..dashboard };
    eventually("the token is ended", || own.post("/api", &[], json!("health")).status() == 401);
    browser.assert_no_errors();
}

#[test]
fn from_afar_no_password_is_asked_for_and_the_administrator_sees_all_in_a_browser() {
    let users: Vec<_> = (0..6).map(|number| format!("user{number}")).collect();
    let mut site = Site::new(&users);
    site.limit_connections(4);
    let front = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://localhost:{}/mail/", front.local_addr().unwrap().port());
    let dashboard = Dashboard::start(&mut site.roost, &format!("url = {url:?}"));
    proxy(front, dashboard.port);
    let browser = Browser::open(&url);
    browser.sees("no password is taken");
    browser.finds("!document.querySelector('[autocomplete=current-password]')");

    browser.enter(&format!("{}{ENTER}", dashboard.link));
    browser.click("", "Health");
    browser.sees("takes turns with other accounts");
    assert!(!browser.text().contains("Not connected"));
    browser.choose("user3");
    browser.sees("What it knows of user3");
    std::fs::remove_file(site.roost.path("users")).unwrap();
    browser.sees("For all users:");
    browser.assert_usable();
    browser.assert_no_errors();
}
