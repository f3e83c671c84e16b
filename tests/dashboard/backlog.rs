//! Suggested folders and sweeps.

use serde_json::json;

use crate::browser::{Browser, ENTER, row};
use crate::client::Dashboard;
use crate::harness::mail::{list, personal};
use crate::harness::proxy::Verdict;
use crate::harness::{Owner, Proxied, Roost, Story};

const DOTTED: &str = "namespace inbox {\n separator = .\n}";

fn pile_up(owner: &mut Owner) {
    for (days_ago, first) in [(40, 0), (30, 20), (20, 40), (10, 60)] {
        let posts = (first..first + 20).map(|number| list("beekeeping", number));
        let mails = posts.chain((first..first + 5).map(personal));
        owner.append_all("INBOX", "\\Seen", days_ago, mails);
    }
}

#[test]
fn a_second_accounts_backlog_is_swept_and_brought_back_in_a_browser() {
    let Story { mut roost, owner: _owner, dovecot } = Story::with_server(&[DOTTED]);
    let mut owner = dovecot.owner("club");
    pile_up(&mut owner);
    roost.configure(&Roost::tls_account("with-backlog", &dovecot, "club"));
    let dashboard = Dashboard::start(&mut roost, "");
    roost.sync();
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Backlog");
    browser.sees("INBOX holds 0 messages");
    browser.choose("with-backlog");
    browser.sees("INBOX holds 100 messages");

    browser.click("", "Suggest folders");
    let name = row("80 messages") + "//input";
    browser.enter_in(&name, &format!("bees.example{ENTER}"));
    browser.sees("cannot have '.' in it");
    browser.enter_in(&name, &format!("Lists/Bees/{ENTER}"));
    browser.sees("New mail goes here");
    browser.click("", "Plan a sweep");
    browser.sees("Move 80 messages");
    browser.click("", "Show 77 more");
    browser.press_on("(//details//input)[70]");
    assert_eq!(owner.count("Lists.Bees"), 0);
    browser.click_twice("", "Move 79 messages");
    browser.sees("INBOX holds 21 messages");
    assert_eq!(owner.count("Lists.Bees"), 79);

    browser.reload();
    browser.sees("79 messages moved");
    browser.click("", "Undo the sweep");
    browser.click("//dialog", "Move it back");
    browser.sees("Returned 79 messages");
    browser.sees("INBOX holds 100 messages");
    browser.sees_no("Undo the sweep");
    browser.assert_no_errors();
}

#[test]
fn a_sweep_that_finishes_after_an_outage_is_not_offered_again_in_a_browser() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    pile_up(&mut owner);
    owner.create("Bees");
    let dashboard = Dashboard::start(&mut roost, "");
    roost.sync();
    roost.run(&["rules", "pin", "Bees", "list is beekeeping.lists.example"]);
    let browser = Browser::open(&dashboard.link);
    browser.click("", "Backlog");
    browser.click("", "Plan a sweep");
    browser.sees("Move 80 messages");
    proxy.script(|traffic| if traffic.asks("UID MOVE") { Verdict::Cut } else { Verdict::Pass });
    browser.click("", "Move 80 messages");
    browser.sees("80 waiting for the server");
    proxy.pass_everything();
    roost.sync_eventually();
    browser.sees("80 messages moved");
    browser.sees_no("Move 80 messages");
    browser.sees_no("once the server is back");
}

#[test]
fn a_refused_name_leaves_no_folder_and_is_refused_in_plain_words() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    roost.configure("folders.Private.mode = \"exclude\"");
    let dashboard = Dashboard::start(&mut roost, "");
    let before = owner.folders();
    for name in ["Archive/Perl", "Spam", "Trash/Perl", "Private/Perl", "INBOX", "/", "use.perl.org"]
    {
        let request = json!({ "accept": { "folder": name, "clauses": ["subject has perl"] } });
        let answer = dashboard.post("/api", &[], request);
        assert_eq!(answer.status(), 422, "{name}");
        assert!(!["[", "secs", "CREATE"].iter().any(|it| answer.body().contains(it)), "{answer:?}");
    }
    assert_eq!(owner.folders(), before);
}
