//! Mail as it really arrives: collected, forwarded, unchecked, and handled by other programs.

use crate::harness::mail::{advert, genuine, news, personal};
use crate::harness::{Site, Story, eventually, read_and_file};

#[test]
fn collected_mail_is_filed_though_it_bears_an_earlier_time() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    roost.stop();
    owner.deliver(&personal(1));
    roost.sync();
    let (mail, arrived) = (news(4), mailroost::time::rfc_3501(mailroost::time::now() - 240));
    owner.command(&format!("APPEND INBOX () \"{arrived}\" {{{}+}}\r\n{mail}", mail.len()));
    roost.sync();
    owner.expect(&mail, "News");
}

#[test]
fn senders_behind_one_forwarder_are_blocked_and_filed_apart() {
    for folder in ["Junk", "Shop"] {
        let Story { roost, mut owner, dovecot: _server } = Story::new();
        let from = |name: &str, number| {
            let sender =
                format!("{name} <no-reply@forwarder.example>\r\nReply-To: news@{name}.example");
            genuine(advert(number).replace("no-reply@outfitter.example", &sender))
        };
        read_and_file(&mut owner, &roost, &[1, 2, 3].map(|it| from("outfitter", it)), folder);
        owner.deliver_all([from("outfitter", 4), from("bookshop", 5)]);
        roost.sync();
        owner.expect(&advert(4), folder);
        owner.expect(&advert(5), "INBOX");
    }
}

#[test]
fn a_server_that_checks_nothing_is_reported_and_a_block_still_works() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let unchecked = |mail: String| {
        format!(
            "Received: from out.example (out.example [203.0.113.5]) by mx.example.org with ESMTP\r\n{mail}"
        )
    };
    owner.deliver_all((0..6).map(personal).map(unchecked));
    assert!(roost.run(&["doctor"]).contains("records no checks"));
    read_and_file(&mut owner, &roost, &[unchecked(advert(1))], "Junk");
    owner.deliver(&unchecked(advert(2)));
    roost.sync();
    owner.expect(&advert(2), "Junk");
    assert!(roost.run(&["status"]).contains("records no checks"));
}

#[test]
fn a_chat_programs_moves_teach_nothing() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let chat =
        |number: usize| personal(21 * number).replace("Subject:", "Chat-Version: 1.0\r\nSubject:");
    read_and_file(&mut owner, &roost, &[1, 2, 3, 4, 5, 6].map(chat), "Talk");
    assert!(!roost.learned().0.contains_key("Talk"));
}

#[test]
fn a_folder_that_is_made_again_and_filled_meanwhile_is_learned() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    roost.stop();
    owner.delete_folder("News");
    let second = mailroost::time::now();
    eventually("a new folder gets another UIDVALIDITY", || mailroost::time::now() > second + 2);
    owner.create("News");
    owner.append_all("News", "\\Seen", 9, (0..20).map(advert));
    roost.sync();
    assert!(roost.learned().0["News"] >= 20);
}

#[test]
fn a_master_login_that_acls_shut_out_is_told_the_remedy() {
    let mut site = Site::on(&["acl"], &["ann"]);
    site.roost.skip_audit();
    let said = site.roost.output(&["doctor"]).stdout;
    assert!(
        String::from_utf8_lossy(&said).contains("acl_user"),
        "{}",
        String::from_utf8_lossy(&said)
    );

    let site = Site::on(&["acl", "plugin {\nacl_user = %u\n}"], &["ann"]);
    site.roost.sync();
}
