//! The main scenarios against a real Cyrus.

use crate::harness::mail::{news, personal, receipt, spam};
use crate::harness::proxy::Proxy;
use crate::harness::{Cyrus, Roost};

fn main_scenarios(prefix: &str, hidden: &[&str]) {
    let cyrus = Cyrus::start(!prefix.is_empty());
    let proxy = Proxy::to(cyrus.port);
    proxy.hide(hidden);
    let (mut roost, mut owner) = (Roost::over_plain(proxy.port, "owner"), cyrus.owner("owner"));
    roost.configure("poll_interval = \"100ms\"");
    let [drafts, receipts, renamed, junk] =
        ["Entwürfe & R&D", "Receipts", "Paid", "Junk"].map(|name| format!("{prefix}{name}"));
    owner.append_all("INBOX", "\\Seen", 30, (0..200).map(news));
    owner.append("INBOX", "\\Deleted", &personal(0));
    roost.start(&[]);
    roost.sync();

    owner.create(&drafts);
    (197..200).for_each(|issue| owner.drag(&news(issue), "INBOX", &drafts));
    roost.sync();
    owner.deliver_all([
        personal(1),
        news(200),
        news(201),
        spam(1),
        receipt(1),
        receipt(2),
        receipt(3),
    ]);
    owner.await_in(&news(201), &drafts);
    roost.sync();
    assert!(owner.flags(&news(200), &drafts).is_empty());
    assert_eq!((owner.count("INBOX"), owner.count(&drafts)), (197 + 6, 5));

    roost.kill();
    owner.create(&receipts);
    (1..=3).for_each(|number| owner.drag(&receipt(number), "INBOX", &receipts));
    owner.drag(&spam(1), "INBOX", &junk);
    owner.drag(&news(200), &drafts, "INBOX");
    roost.start(&[]);
    roost.sync();
    owner.expect(&news(200), "INBOX");
    assert_eq!(roost.lessons().len(), 8);

    owner.rename(&receipts, &renamed);
    roost.sync_eventually();
    owner.deliver(&receipt(4));
    owner.await_in(&receipt(4), &renamed);
    roost.run(&["undo", "--folder", "Paid"]);
    owner.expect(&receipt(4), "INBOX");
    owner.expect(&personal(0), "INBOX");
}

#[test]
fn with_folders_beside_inbox() {
    main_scenarios("", &[]);
}

#[test]
fn with_folders_under_inbox() {
    main_scenarios("INBOX.", &[]);
}

#[test]
fn with_moves_by_copy() {
    main_scenarios("", &["MOVE"]);
}

#[test]
fn snooze_with_folders_under_inbox() {
    let cyrus = Cyrus::start(true);
    let (mut roost, mut owner) = (Roost::over_plain(cyrus.port, "owner"), cyrus.owner("owner"));
    roost.configure("snooze.enabled = true");
    let set_clock = roost.fake_clock();
    owner.append("INBOX", "\\Seen", &personal(1));
    roost.sync();
    owner.drag(&personal(1), "INBOX", "INBOX.Snooze.2 hours");
    roost.sync();
    assert_eq!(owner.count("INBOX"), 0);
    set_clock("+3h");
    roost.sync();
    assert_eq!(owner.flags(&personal(1), "INBOX"), ["$Important"]);
}
