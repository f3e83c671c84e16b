//! The main scenarios against a real Courier, which has neither MOVE nor CONDSTORE.

use crate::harness::mail::{news, personal, receipt};
use crate::harness::proxy::Proxy;
use crate::harness::{Courier, Owner, Roost};

const NEWS: &str = "INBOX.Listen.Gärten";

fn drag(owner: &mut Owner, mail: &str, from: &str, to: &str) {
    owner.copy(mail, from, to);
    owner.expunge(mail, from);
}

#[test]
fn it_learns_files_and_undoes() {
    let courier = Courier::start();
    let proxy = Proxy::to(courier.port);
    let (mut roost, mut owner) = (Roost::over_plain(proxy.port, "owner"), courier.owner());
    roost.configure("poll_interval = \"100ms\"");
    (0..50).for_each(|issue| courier.deliver(&news(issue)));
    courier.deliver(&personal(0));
    owner.flag(&personal(0), "INBOX", "+\\Deleted");
    owner.create(NEWS);
    roost.start(&[]);
    roost.sync();

    (47..50).for_each(|issue| drag(&mut owner, &news(issue), "INBOX", NEWS));
    roost.sync();
    assert_eq!(roost.lessons(), ["belongs in Listen/Gärten"; 3]);
    [receipt(1), news(50), news(51)].iter().for_each(|mail| courier.deliver(mail));
    owner.await_in(&news(51), NEWS);
    roost.sync();
    assert!(owner.flags(&news(50), NEWS).is_empty());
    assert_eq!((owner.count("INBOX"), owner.count(NEWS)), (47 + 2, 5));

    roost.kill();
    drag(&mut owner, &news(50), NEWS, "INBOX");
    roost.start(&[]);
    roost.sync();
    assert_eq!(roost.lessons()[3..], ["stays in INBOX"]);
    roost.run(&["undo", "--folder", "Listen/Gärten"]);
    [news(50), news(51), personal(0)].iter().for_each(|mail| owner.expect(mail, "INBOX"));
    roost.run(&["doctor"]);
    assert_eq!(
        (proxy.count("UID MOVE"), roost.json(&["status"])[0]["messages"].as_u64()),
        (0, Some(54))
    );
}
