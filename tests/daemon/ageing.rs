//! `archive_after`.

use crate::harness::Story;
use crate::harness::mail::{from_boss, letter, news};
use crate::snooze::without_tls;

#[test]
fn old_mail_goes_to_archive_unless_it_is_the_owners_or_waits_for_them() {
    let Story { mut roost, mut owner, dovecot: _server } = without_tls();
    let set_clock = roost.fake_clock();
    owner.create("News");
    let bill = letter(
        "bill",
        "billing@water.example",
        "Invoice 4471 is due",
        "",
        "Your invoice for 84.20 is unpaid. Please pay it by 20 January to avoid a late fee.",
    );
    owner.append_all("News", "", 10, [news(1), news(2)]);
    owner.append_all("News", "\\Flagged", 10, [news(3)]);
    owner.append_all("INBOX", "\\Seen", 10, [news(4), news(5), from_boss(1), bill.clone()]);
    owner.append_all("INBOX", "", 10, [news(6)]);
    roost.sync();
    owner.drag(&news(5), "INBOX", "News");
    roost.configure("folders.News.archive_after = \"7d\"\nfolders.INBOX.archive_after = \"7d\"");
    assert!(roost.run(&["sync"]).contains("no Archive folder"));
    let learned = roost.learned();

    owner.create("Archive");
    roost.sync();
    assert_eq!(
        Vec::from_iter(owner.contents("Archive").into_iter().map(|it| it.id)),
        ["news-4", "news-1", "news-2"]
    );
    assert!(roost.run(&["log"]).contains(
        "old mail of News goes to Archive from now on, beginning with at most 2 messages"
    ));
    assert_eq!(roost.learned(), learned);

    roost.run(&["undo", &roost.records("aged")[0]["id"].to_string()]);
    set_clock("+8d");
    roost.sync();
    [news(5), bill].iter().for_each(|it| owner.expect(it, "Archive"));
    [news(4), news(6), from_boss(1)].iter().for_each(|it| owner.expect(it, "INBOX"));
    owner.expect(&news(3), "News");
}

#[test]
fn new_mail_goes_ahead_of_a_large_first_run() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    owner.create("Archive");
    owner.append_all("News", "\\Seen", 90, (100..3100).map(news));
    roost.sync();
    roost.stop();
    roost.configure("folders.News.archive_after = \"30d\"");
    owner.deliver(&news(4));
    roost.sync();
    assert_eq!(["News", "Archive"].map(|it| owner.count(it)), [4, 3000]);
    assert!(roost.records("filed")[0]["id"].as_u64() < roost.records("aged")[0]["id"].as_u64());
}
