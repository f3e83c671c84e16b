//! The owner at the dashboard. scripts/test skips `in_a_browser` where it can get none.

use crate::browser::{Browser, ENTER, ESCAPE, TOAST, row};
use crate::client::Dashboard;
use crate::harness::mail::{letter, news, receipt};
use crate::harness::{Story, eventually, train};

const HOSTILE: &str = "<img src=x onerror=document.title=1><script>document.title=1</script>";
const HOSTILE_FOLDER: &str = "<b>Bills";

#[test]
fn mail_is_questioned_undone_and_corrected_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create(HOSTILE_FOLDER);
    owner.append_all(HOSTILE_FOLDER, "\\Seen", 3, (0..5).map(receipt));
    let dashboard = Dashboard::start(&mut roost, "url = \"http://localhost:{port}/mail/\"");
    let browser = Browser::open(&format!("http://localhost:{}/mail", dashboard.port));
    browser.enter(&format!("wrong{ENTER}"));
    browser.sees("token is missing, wrong or too old");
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
    browser.sees("Say what is important");
    browser.sees(HOSTILE);
    is_inert();

    browser.click("", "Activity");
    browser.click(&row("onerror"), "Why");
    browser.sees("It is now in News");
    assert!(!browser.text().contains("log-odds"));
    browser.click("", "Details");
    browser.sees("log-odds");
    is_inert();
    browser.press(ESCAPE);
    browser.sees_no("It is now in News");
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
fn an_undo_shows_at_once_adds_no_row_and_says_what_it_taught_in_a_browser() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Bills");
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    owner.deliver_all((4..=7).map(news));
    roost.sync();
    let browser = Browser::open(&dashboard.link);
    browser.sees("100%");
    browser.sees("not noticed counts as right");
    let rows = || browser.script("return document.querySelectorAll('.record').length");
    assert_eq!(rows(), 7);

    browser.click_twice(&row("issue 4"), "Undo");
    browser.sees("Undone: it is back in INBOX. mailroost learned that it stays in INBOX");
    assert!(browser.text().contains("75%") && browser.text().contains("1 put right by you"));
    browser.finds("document.activeElement.innerText.match(/issue 4[^]*Undone[^]*now in\\sINBOX/)");
    browser.reload();
    browser.sees("75%");
    assert_eq!(rows(), 7);

    browser.click(&row("issue 5"), "Move");
    browser.click(&row("issue 5"), "Bills");
    browser.sees("Moved to Bills.");
    browser.click(TOAST, "Undo");
    browser.sees("it is back in News");
    owner.expect(&news(5), "News");
    browser.click("", "Show new activity");
    browser.sees_no("Show new activity");
    assert_eq!(rows(), 8, "one for the move");
    browser.assert_no_errors();
}
