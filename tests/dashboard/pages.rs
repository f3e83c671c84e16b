//! The owner at the dashboard. scripts/test skips `in_a_browser` where it can get none.

use crate::browser::{Browser, ENTER};
use crate::client::Dashboard;
use crate::harness::mail::{letter, list, news, personal, receipt};
use crate::harness::{Roost, Story, eventually, train};

const HOSTILE: &str = "<img src=x onerror=document.title=1><script>document.title=1</script>";
const HOSTILE_FOLDER: &str = "<b>Bills";

fn row(text: &str) -> String {
    format!("//li[contains(., '{text}')]")
}

#[test]
fn mail_is_questioned_undone_and_corrected_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create(HOSTILE_FOLDER);
    owner.append_all(HOSTILE_FOLDER, "\\Seen", 3, (0..5).map(receipt));
    let dashboard = Dashboard::start(&mut roost, "url = \"http://localhost:{port}/mail/\"");
    let browser = Browser::open(&format!("http://localhost:{}/mail", dashboard.port));
    browser.enter(&format!("wrong{ENTER}"));
    browser.sees("token is missing or wrong");
    browser.click("", "Dismiss");
    browser.go(&dashboard.link);
    browser.sees("drag two or three messages");
    assert!(!browser.script("return location.href").to_string().contains(&dashboard.token));

    browser.go(&dashboard.link.replace("token=", "token=wrong"));
    browser.click("", "Dismiss");

    train(&mut owner, &roost);
    roost.run(&["rules", "pin", "News", "from is letter@garden.example"]);
    let subject = format!("Garden Weekly {HOSTILE}");
    let hostile = letter("hostile", "letter@garden.example", &subject, "", "compost");
    owner.deliver_all([&hostile, &news(4), &news(5)]);
    roost.sync();
    let is_inert = || {
        let markup = "return document.querySelectorAll('main :is(img, script, b)').length";
        assert_eq!(browser.script(markup), 0);
    };
    browser.click("", "Priority");
    browser.sees("likeliest to act on");
    browser.sees(HOSTILE);
    is_inert();

    browser.click("", "Activity");
    browser.click(&row("onerror"), "Why");
    browser.sees("It is now in News");
    is_inert();
    browser.click(&row("issue 4"), "Undo");
    owner.await_in(&news(4), "INBOX");
    browser.sees("Undone");
    browser.click(&row("onerror"), "Move");
    browser.click(&row("onerror"), HOSTILE_FOLDER);
    owner.await_in(&hostile, HOSTILE_FOLDER);
    browser.sees("Show new activity");
    browser.enter("ISSUE 5");
    eventually("the search narrows the list", || !browser.text().contains("issue 4"));
    browser.sees("issue 5");

    browser.click("", "Insights");
    eventually("the charts are drawn, the hostile subject among the dots", || {
        let charts =
            "return [...document.querySelectorAll('.curve, .map')].map(it => it.textContent)";
        let charts = browser.script(charts).to_string();
        charts.contains("Week of") && charts.contains(HOSTILE)
    });
    is_inert();
    browser.assert_no_errors();
}

#[test]
fn rules_are_counted_edited_and_disabled_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    let state = || roost.json(&["rules", "--all"])["rules"][0]["clauses"][0]["state"].clone();
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Rules");
    browser.click("", "Pin");
    browser.sees("Forget");
    assert_eq!(state(), "pinned");

    browser.click("", "Edit");
    browser.enter("subject hass weekly");
    browser.sees("at column 9");
    browser.enter("subject has weekly");
    browser.sees("Matches 3 messages");
    browser.click("", "Save and pin");
    browser.click(&row("subject has \"weekly\""), "Disable");
    browser.sees("Disabled");
    assert!(roost.run(&["rules"]).contains("subject has \"weekly\"    (disabled"));

    browser.click("", "Add a clause");
    browser.enter(&format!("from is orders@shop.example{ENTER}"));
    browser.sees("from is \"orders@shop.example\"");
    owner.deliver(&receipt(1));
    owner.await_in(&receipt(1), "News");
    browser.assert_no_errors();
}

#[test]
fn a_second_accounts_backlog_is_swept_and_brought_back_in_a_browser() {
    let Story { mut roost, owner: _owner, dovecot } = Story::new();
    let mut owner = dovecot.owner("club");
    for (days_ago, first) in [(40, 0), (30, 20), (20, 40), (10, 60)] {
        let posts = (first..first + 20).map(|number| list("beekeeping", number));
        owner.append_all(
            "INBOX",
            "\\Seen",
            days_ago,
            posts.chain((first..first + 5).map(personal)),
        );
    }
    roost.configure(&Roost::tls_account("with-backlog", &dovecot, "club"));
    let dashboard = Dashboard::start(&mut roost, "");
    roost.sync();
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Backlog");
    browser.sees("INBOX holds 0 messages");
    browser.choose("with-backlog");
    browser.sees("INBOX holds 100 messages");

    browser.click("", "Suggest folders");
    browser.sees("kind is");
    browser.script("document.querySelector('.offer:last-child input').value = 'Bees'");
    browser.click("//li[contains(., '80 messages')]", "Create folder");
    browser.sees("New mail goes here");
    browser.click("", "Plan a sweep");
    browser.sees("Move 80 messages");
    assert_eq!(owner.count("Bees"), 0);
    browser.click("", "Move 80 messages");
    browser.sees("Moved 80 messages");
    assert_eq!(owner.count("Bees"), 80);
    browser.click("", "Undo the sweep");
    browser.sees("Returned 80 messages");
    assert_eq!(owner.count("INBOX"), 100);

    browser.click("", "Health");
    browser.sees("Connected");
    roost.stop();
    browser.sees("the daemon does not answer");
    browser.assert_no_errors();
}
