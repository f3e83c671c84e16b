//! Clients that move a message by uploading it again, with headers of their own.

use crate::harness::mail::{letter, news};
use crate::harness::proxy::Proxy;
use crate::harness::{Cyrus, Dovecot, OfflineClient, Owner, Roost, Story, Synchroniser};

/// `added` is a header that the uploads must turn out to have.
fn drags_teach_and_what_is_taken_back_stays(
    client: &OfflineClient,
    owner: &mut Owner,
    mut roost: Roost,
    added: &str,
) {
    owner.create("News");
    roost.start(&[]);
    owner.deliver_all((1..=3).map(news));
    roost.sync();
    client.synchronise();
    (1..=3).for_each(|issue| client.save(&news(issue), "INBOX", "News"));
    client.synchronise();
    roost.sync();
    assert!(owner.contents("News").iter().all(|stored| stored.text.contains(added)));
    assert_eq!(roost.lessons(), ["belongs in News"; 3]);

    owner.deliver(&news(4));
    roost.sync();
    owner.expect(&news(4), "News");
    client.synchronise();
    client.save(&news(4), "News", "INBOX");
    client.synchronise();
    roost.sync();
    owner.expect(&news(4), "INBOX");
    assert_eq!(roost.lessons()[3..], ["stays in INBOX"]);
    assert_eq!(roost.records("filed").len(), 1);
}

#[test]
fn neomutt_with_mbsync() {
    let dovecot = Dovecot::start(&[]);
    let client = OfflineClient::new(Synchroniser::Mbsync, dovecot.port);
    let (mut owner, roost) = (dovecot.owner("owner"), Roost::over_tls(&dovecot, "owner"));
    drags_teach_and_what_is_taken_back_stays(&client, &mut owner, roost, "\nContent-Length: ");
}

/// Cyrus gives the upload a new EMAILID.
#[test]
fn neomutt_with_mbsync_on_cyrus() {
    let cyrus = Cyrus::start(false);
    let client = OfflineClient::new(Synchroniser::Mbsync, cyrus.port);
    let (mut owner, roost) = (cyrus.owner("owner"), Roost::over_plain(cyrus.port, "owner"));
    drags_teach_and_what_is_taken_back_stays(&client, &mut owner, roost, "\nX-TUID: ");
}

#[test]
fn neomutt_with_offlineimap() {
    let dovecot = Dovecot::start(&[]);
    // It adds its header only where the server does not say which UID an upload got.
    let proxy = Proxy::to(dovecot.port);
    proxy.hide(&["UIDPLUS"]);
    let client = OfflineClient::new(Synchroniser::OfflineImap, proxy.port);
    let (mut owner, roost) = (dovecot.owner("owner"), Roost::over_tls(&dovecot, "owner"));
    drags_teach_and_what_is_taken_back_stays(&client, &mut owner, roost, "\nX-OfflineIMAP: ");
}

#[test]
fn undelivered_mail_with_the_same_header_is_told_apart_by_its_text() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    for issue in [4, 5] {
        let text = news(issue).split_once("\r\n\r\n").unwrap().1.to_owned();
        let from = "Garden Weekly <letter@garden.example>";
        owner.append("INBOX", "", &letter("same", from, "Garden Weekly, issue 4", "", &text));
        roost.sync();
    }
    assert_eq!((owner.count("News"), roost.lessons().len()), (5, 3));
}
