//! What other servers are reported to do, played by a proxy in front of Dovecot.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use crate::harness::mail::{news, personal, receipt};
use crate::harness::proxy::{Traffic, Verdict};
use crate::harness::{Proxied, eventually, train};

const ALL_MAIL: &str = "[Gmail]/All Mail";

/// Sends each message's items in two FETCH responses.
fn gmail(traffic: &Traffic) -> Verdict {
    let text = traffic.text;
    if text.contains("CAPABILITY ") {
        return traffic.rewrite("IMAP4rev1", "IMAP4rev1 X-GM-EXT-1");
    }
    match text.split_once(" BODY[HEADER.FIELDS") {
        Some((items, header)) => {
            let start = items.split_once(" FLAGS").unwrap().0;
            Verdict::Replace(format!("{start} BODY[HEADER.FIELDS{header}{items})\r\n"))
        }
        None => Verdict::Pass,
    }
}

#[test]
fn gmail_labels_teach_and_all_mail_is_the_archive() {
    let special = |name: &str, role: &str| {
        format!(
            "namespace inbox {{\n mailbox \"{name}\" {{\n auto = create\n special_use = \\{role}\n }}\n}}"
        )
    };
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } =
        Proxied::new(&[&special(ALL_MAIL, "All"), &special("[Gmail]/Starred", "Flagged")]);
    proxy.hide(&["QRESYNC", "NOTIFY"]);
    proxy.script(gmail);
    owner.create("News");
    roost.start(&[]);
    let mut receive = |mail: &str| {
        owner.append(ALL_MAIL, "", mail);
        roost.sync();
        owner.append("INBOX", "", mail);
        roost.sync();
    };
    [news(1), news(2), news(3), receipt(1)].iter().for_each(|mail| receive(mail));
    // A label leaves the message in INBOX; archiving only takes it out of there.
    (1..=3).for_each(|issue| owner.copy(&news(issue), "INBOX", "News"));
    owner.copy(&receipt(1), "INBOX", "[Gmail]/Starred");
    owner.expunge(&receipt(1), "INBOX");
    roost.sync();
    assert_eq!(roost.lessons(), ["belongs in News"; 3]);
    assert_eq!(roost.learned().0["INBOX"], 1, "archived from INBOX means it stays");

    owner.append(ALL_MAIL, "", &news(4));
    owner.append("INBOX", "", &news(4));
    owner.append("INBOX", "", &receipt(1));
    roost.sync();
    assert_eq!((owner.count("INBOX"), owner.count("News"), owner.count(ALL_MAIL)), (4, 4, 5));
    assert!(!proxy.commands().iter().any(|command| command.contains("Starred")));
}

#[test]
fn microsoft_says_bad_just_after_a_login_and_bye_when_the_token_expires() {
    let mut bad_left = 2;
    let mut story = Proxied::with_quirk(&[], move |traffic| {
        if traffic.asks("LIST") && bad_left > 0 {
            bad_left -= 1;
            return traffic.answer("BAD User is authenticated but not connected.");
        }
        Verdict::Pass
    });
    let mut expired = false;
    story.proxy.script(move |traffic| {
        match traffic.asks("UID MOVE") && !std::mem::replace(&mut expired, true) {
            true => Verdict::Reply("* BYE Session invalidated - AccessTokenExpired\r\n".into()),
            false => Verdict::Pass,
        }
    });
    story.expect_filing(4);
    assert!(story.roost.log().contains("AccessTokenExpired"));
}

#[test]
fn exchange_garbles_copyuid_after_a_good_move() {
    for garbled in ["[COPYUID 14 7 9]\r\n", "* OK [COPYUID 14  ]\r\n", "* [COPYUID 14 7 9] é\r\n"]
    {
        let mut story =
            Proxied::with_quirk(&[], move |traffic| match traffic.text.contains("[COPYUID") {
                true => Verdict::Replace(garbled.into()),
                false => Verdict::Pass,
            });
        story.expect_filing(4);
        assert_eq!((story.proxy.count("UID MOVE"), story.proxy.count("UID COPY")), (1, 0));
        assert_eq!(
            (story.roost.records("filed")[0]["state"].as_str(), story.roost.lessons().len()),
            (Some("done"), 3)
        );
        assert_eq!(story.proxy.count("AUTHENTICATE"), 1, "{garbled:?} cost a connection");
    }
}

#[test]
fn yahoo_has_a_message_that_can_never_be_fetched() {
    for hangs_up in [false, true] {
        let Proxied { mut roost, proxy, mut owner, dovecot: _server } =
            Proxied::with_quirk(&[], |_| Verdict::Pass);
        roost.stop();
        owner.deliver_all((4..=8).map(news));
        let bad = format!("(UID {} ", owner.find(&news(5), "INBOX").unwrap());
        let mut failed = false;
        proxy.script(move |traffic| {
            if !traffic.from_client
                && traffic.text.contains(&bad)
                && traffic.text.contains("BODY[]")
            {
                failed = true;
            }
            match (failed, hangs_up, traffic.completes("")) {
                (false, ..) => return Verdict::Pass,
                (_, false, false) => return Verdict::Replace(String::new()),
                _ => failed = false,
            }
            if hangs_up {
                Verdict::Cut
            } else {
                Verdict::Replace(format!("{} NO [UNAVAILABLE] Server error\r\n", traffic.tag))
            }
        });
        roost.spawn(&[]);
        roost.await_daemon();
        roost.sync_eventually();
        [4, 6, 7, 8].into_iter().for_each(|issue| owner.expect(&news(issue), "News"));
        owner.expect(&news(5), "INBOX");
        roost.expect_alarm("1 of the messages in INBOX");
    }
}

#[test]
fn yahoo_shows_only_part_of_a_folder() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    owner.append_all("INBOX", "", 30, (100..130).map(news));
    let hiding = Arc::new(AtomicBool::new(true));
    proxy.hide(&["QRESYNC", "CONDSTORE"]);
    proxy.script({
        let hiding = Arc::clone(&hiding);
        let mut in_inbox = false;
        move |traffic| {
            in_inbox = traffic.asks("SELECT \"INBOX") || (in_inbox && !traffic.asks("EXAMINE"));
            let oldest = (1..=20).any(|uid| traffic.text.contains(&format!(" FETCH (UID {uid} ")));
            if in_inbox && oldest && hiding.load(SeqCst) {
                Verdict::Replace(String::new())
            } else {
                Verdict::Pass
            }
        }
    });
    roost.start(&[]);
    train(&mut owner, &roost);
    hiding.store(false, SeqCst);
    owner.deliver(&news(4));
    roost.sync();
    assert_eq!(
        (owner.count("INBOX"), owner.count("News")),
        (31, 4),
        "old mail that comes into view is not new mail"
    );
    assert_eq!(roost.json(&["status"])[0]["messages"], 35);
}

#[test]
fn yahoo_drops_an_idle() {
    let mut story = Proxied::with_quirk(&[], |_| Verdict::Pass);
    eventually("it idles", || story.proxy.commands().last().unwrap() == "IDLE");
    story.proxy.cut_all();
    story.expect_filing(4);
}

#[test]
fn courier_keeps_folders_under_an_inbox_prefix() {
    let Proxied { mut roost, proxy: _proxy, mut owner, dovecot: _server } =
        Proxied::new(&["namespace inbox {\n prefix = INBOX.\n separator = .\n}"]);
    owner.create("INBOX.Lists.News");
    owner.deliver_all((1..=3).map(news));
    roost.start(&[]);
    (1..=3).for_each(|issue| owner.drag(&news(issue), "INBOX", "INBOX.Lists.News"));
    owner.deliver(&news(4));
    roost.sync();
    owner.expect(&news(4), "INBOX.Lists.News");
    assert_eq!(roost.lessons(), ["belongs in Lists/News"; 3]);
}

#[test]
fn proton_bridge_changes_every_uidvalidity() {
    let mut story = Proxied::with_quirk(&[], |_| Verdict::Pass);
    story.expect_filing(4);
    story.owner.drag(&news(4), "News", "Trash");
    story.owner.append("INBOX", "\\Seen", &news(5));
    story.roost.sync();
    story.roost.stop();
    story.owner.flag(&news(5), "INBOX", "-\\Seen");
    let rules = story.roost.run(&["rules", "--all"]);
    story
        .proxy
        .script(|traffic| Verdict::Replace(traffic.text.replace("UIDVALIDITY 1", "UIDVALIDITY 2")));
    story.roost.start(&[]);
    story.roost.sync();
    assert!(story.roost.log().contains("INBOX was renumbered"));
    story.owner.expect(&news(5), "INBOX");
    assert_eq!((story.roost.lessons().len(), story.roost.run(&["rules", "--all"])), (3, rules));
    story.expect_filing(6);
}

/// Takes ` UIDNEXT 12` out of a response, or sets it to `replacement`.
fn rewrite_uidnext(traffic: &Traffic, replacement: &str) -> Verdict {
    match traffic.text.split_once("UIDNEXT ").filter(|_| !traffic.from_client) {
        Some(("* OK [", _)) if replacement.is_empty() => Verdict::Replace(String::new()),
        Some((before, after)) => {
            let after = after.trim_start_matches(char::is_numeric);
            Verdict::Replace(
                format!(
                    "{before}{replacement}{}",
                    if replacement.is_empty() { after.trim_start() } else { after }
                )
                .replace(" )", ")"),
            )
        }
        None => Verdict::Pass,
    }
}

#[test]
fn netease_wants_id_before_select_and_has_no_uidnext() {
    let mut identified = false;
    let mut story = Proxied::with_quirk(&["QRESYNC", "CONDSTORE", "NOTIFY"], move |traffic| {
        identified = (identified || traffic.asks("ID ")) && !traffic.asks("AUTHENTICATE");
        if !identified && (traffic.asks("SELECT") || traffic.asks("EXAMINE")) {
            return traffic.answer("NO SELECT Unsafe Login");
        }
        rewrite_uidnext(traffic, "")
    });
    story.expect_filing(4);
}

#[test]
fn others_reject_id_notify_and_idle() {
    let story = Proxied::new(&[]);
    story.proxy.script(|traffic| {
        match ["ID ", "NOTIFY", "IDLE", "ENABLE"].iter().any(|verb| traffic.asks(verb)) {
            true => traffic.answer("BAD Unknown command"),
            false => Verdict::Pass,
        }
    });
    story.train().expect_filing(4);
}

#[test]
fn gmx_lowers_uidnext() {
    let mut next = 1000u32;
    let mut story = Proxied::with_quirk(&["QRESYNC", "CONDSTORE"], move |traffic| {
        next = next.saturating_sub(7).max(1);
        rewrite_uidnext(traffic, &format!("UIDNEXT {next}"))
    });
    story.expect_filing(4);
    assert_eq!((story.roost.lessons().len(), story.owner.count("INBOX")), (3, 1));
}

#[test]
fn an_idle_dies_without_a_close() {
    let story = Proxied::new(&[]);
    story.roost.configure("timeout = \"2s\"\nsweep_interval = \"1s\"");
    let mut story = story.train();
    let (mut dead, mut died) = (false, false);
    story.proxy.script(move |traffic| {
        dead = (dead || (traffic.command == "IDLE" && !std::mem::replace(&mut died, true)))
            && !traffic.command.is_empty();
        if dead { Verdict::Replace(String::new()) } else { Verdict::Pass }
    });
    story.roost.await_log("did not answer");
    story.expect_filing(4);
}

#[test]
fn mail_lands_between_the_last_look_and_idle() {
    let story = Proxied::new(&[]);
    story.roost.configure("sweep_interval = \"1h\"");
    story.proxy.hide(&["NOTIFY"]);
    let Proxied { mut roost, proxy, mut owner, dovecot } = story.train();
    roost.stop();
    let mut postman = Some(dovecot.owner("owner"));
    proxy.script(move |traffic| {
        if let Some(mut postman) = postman.take_if(|_| traffic.asks("IDLE")) {
            postman.deliver(&news(4));
        }
        Verdict::Pass
    });
    roost.spawn(&[]);
    owner.await_in(&news(4), "News");
}

#[test]
fn a_range_past_the_end_returns_an_old_message() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } =
        Proxied::with_quirk(&["QRESYNC", "CONDSTORE"], |_| Verdict::Pass);
    roost.stop();
    owner.append_all("INBOX", "", 30, [news(50)]);
    roost.start(&[]);
    owner.deliver(&news(4));
    owner.await_in(&news(4), "News");
    roost.sync();
    assert!(
        proxy
            .commands()
            .iter()
            .any(|command| command.contains(":* (FLAGS)") && !command.contains(" 1:*"))
    );
    owner.expect(&news(50), "INBOX");
    owner.expect(&personal(0), "INBOX");
}

#[test]
fn a_failed_listing_is_not_an_emptied_folder() {
    let Proxied { roost, proxy, mut owner, dovecot: _server } =
        Proxied::with_quirk(&["QRESYNC", "CONDSTORE"], |_| Verdict::Pass);
    let rules = roost.run(&["rules", "--all"]);
    proxy.script(|traffic| {
        match traffic.text.starts_with("* LIST") && traffic.text.contains("News") {
            true => Verdict::Replace("* LIST () \"/\" News (\"UNKNOWN\" (x))\r\n".into()),
            false if traffic.asks("UID FETCH") => traffic.answer("BAD Try later"),
            false => Verdict::Pass,
        }
    });
    roost.output(&["sync"]);
    proxy.pass_everything();
    owner.deliver(&news(4));
    roost.sync_eventually();
    owner.expect(&news(4), "News");
    assert_eq!((roost.run(&["rules", "--all"]), roost.lessons().len()), (rules, 3));
}
