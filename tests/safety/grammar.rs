//! Servers that bend the grammar. `src/imap/grammar/tests.rs` has more of it, response by response.

use crate::harness::mail::{news, personal, receipt};
use crate::harness::proxy::{Traffic, Verdict};
use crate::harness::{Proxied, eventually, train};

const WITHOUT_CONDSTORE: &[&str] = &["QRESYNC", "CONDSTORE"];

/// Changes a response up to its first literal.
fn bend(traffic: &Traffic, change: impl FnOnce(&str) -> String) -> Verdict {
    match traffic.text.split_once("\r\n").filter(|_| !traffic.from_client) {
        Some((line, rest)) => Verdict::Replace(format!("{}\r\n{rest}", change(line))),
        None => Verdict::Pass,
    }
}

/// Replaces the number or quoted string that follows `name`.
fn set(line: &str, name: &str, value: &str) -> String {
    let Some((before, after)) = line.split_once(&format!("{name} ")) else { return line.into() };
    let after = match after.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap().1,
        None => after.trim_start_matches(char::is_numeric),
    };
    format!("{before}{name} {value}{after}")
}

/// It files, knows a drag back, and has nothing to complain of.
fn works_with(
    hidden: &[&str],
    script: impl FnMut(&Traffic) -> Verdict + Send + 'static,
) -> Proxied {
    let mut story = Proxied::with_quirk(hidden, script);
    story.roost.skip_audit();
    story.expect_filing(4);
    story.owner.drag(&news(4), "News", "INBOX");
    assert!(!story.roost.run(&["sync"]).contains("Warning"));
    story.owner.expect(&news(4), "INBOX");
    assert_eq!(story.roost.lessons()[2..], ["belongs in News", "stays in INBOX"]);
    story.roost.run(&["health"]);
    story.roost.run(&["doctor"]);
    story
}

#[test]
fn davmail_has_stray_spaces() {
    let spaced = |line: &str| line.replace(' ', "  ").replace('(', "( ") + " ";
    works_with(&[], move |traffic| bend(traffic, spaced));
}

#[test]
fn numbers_are_out_of_range() {
    for validity in ["0", "-17", "1798880000000"] {
        works_with(&[], move |traffic| {
            bend(traffic, |line| {
                let line = set(&set(line, "UIDVALIDITY", validity), "UIDNEXT", "-1");
                set(&line, "HIGHESTMODSEQ", "NIL")
            })
        });
    }
}

#[test]
fn dates_sizes_and_flags_are_odd() {
    for date in ["NIL", "\"01-Jan-1970 00:00:00 +0000\""] {
        works_with(&[], move |traffic| {
            bend(traffic, |line| {
                let odd = "RFC822.SIZE -1 FLAGS (50% \"two words\" Geschäft \\* ";
                set(line, "INTERNALDATE", date).replace(" FLAGS (", &format!(" {odd}"))
            })
        });
    }
}

#[test]
fn a_literal_is_announced_too_short() {
    works_with(&[], |traffic| {
        bend(traffic, |line| match line.strip_suffix('}').and_then(|it| it.rsplit_once('{')) {
            Some((items, size)) => format!("{items}{{{}}}", size.parse::<usize>().unwrap() - 3),
            None => line.into(),
        })
    });
}

#[test]
fn plain_is_advertised_and_only_login_works() {
    let story = works_with(&[], |traffic| match traffic.asks("AUTHENTICATE") {
        true => traffic.answer("NO Unsupported authentication mechanism"),
        false => Verdict::Pass,
    });
    story.proxy.script(|traffic| match traffic.asks("AUTHENTICATE") {
        true => traffic.answer("BAD Unknown mechanism"),
        false => traffic.rewrite("AUTH=PLAIN", "AUTH=PLAIN LOGINDISABLED"),
    });
    story.proxy.cut_all();
    story.roost.await_problem("takes no login by PLAIN");
}

#[test]
fn one_messages_fetch_never_has_its_uid() {
    // That of issue 4, which follows those of `train`.
    let story =
        works_with(WITHOUT_CONDSTORE, |traffic| traffic.rewrite("FETCH (UID 5 ", "FETCH ("));
    assert!(story.proxy.commands().len() < 400, "{}", story.proxy.commands().len());
}

#[test]
fn no_fetch_has_its_uid() {
    let mut story = Proxied::with_quirk(WITHOUT_CONDSTORE, |traffic| {
        bend(traffic, |line| set(line, "FETCH (UID", "").replace("(UID  ", "("))
    });
    story.expect_filing(4);
}

#[test]
fn false_news_is_heeded_ever_more_slowly() {
    let mut story = Proxied::with_quirk(WITHOUT_CONDSTORE, |_| Verdict::Pass);
    story.proxy.script(|traffic| match traffic.completes("UID FETCH") {
        true => Verdict::Replace(format!("* STATUS INBOX (MESSAGES 1)\r\n{}", traffic.text)),
        false => Verdict::Pass,
    });
    story.expect_filing(4);
    // Dovecot reports a change only after half a second, in which a loop would send hundreds.
    let before = story.proxy.commands().len();
    let mut watcher = story.dovecot.owner("owner");
    watcher.select("Trash");
    watcher.send("t IDLE");
    watcher.read_response();
    story.owner.append("Trash", "", &receipt(1));
    watcher.read_response();
    assert!(story.proxy.commands().len() - before < 100);
}

#[test]
fn what_cannot_be_read_is_reported_until_it_can() {
    for (marker, said) in [
        ("BODY[]", "1 of the messages in INBOX"),
        ("BODY[HEADER", "1 of the messages in INBOX"),
        ("FLAGS", "FETCH response about INBOX"),
    ] {
        let Proxied { roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]).train();
        proxy.script(move |traffic| {
            match traffic.text.contains(" FETCH (") && traffic.text.contains(marker) {
                true => Verdict::Replace("* 2 FETCH <unreadable>\r\n".into()),
                false => Verdict::Pass,
            }
        });
        owner.deliver(&news(4));
        roost.sync();
        roost.expect_alarm(said);
        assert_eq!(
            roost.json(&["status"])[0]["folders"][0]["messages"],
            1 + u32::from(marker == "BODY[]")
        );

        proxy.pass_everything();
        roost.sync();
        owner.expect(&news(4), "News");
        assert!(roost.is_healthy() && roost.lessons().len() == 3);
    }
}

#[test]
fn doctor_finds_unreadable_mail_without_a_daemon() {
    let Proxied { roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    owner.deliver(&personal(0));
    assert!(roost.run(&["doctor"]).contains("1 of the newest 1 messages"));
    proxy.script(|traffic| traffic.rewrite("BODY[]<0>", "X-UNKNOWN"));
    let output = roost.output(&["doctor"]);
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stdout).contains("only 0 of")
    );
}

#[test]
fn a_server_speaks_only_imap4rev2() {
    let built_in = ["MOVE", "UIDPLUS", "IDLE", "NAMESPACE", "LIST-EXTENDED", "LIST-STATUS"];
    let story = works_with(&built_in, |traffic| {
        let text = traffic.text;
        match text.strip_prefix("* SEARCH").map(|uids| uids.trim().replace(' ', ",")) {
            Some(uids) if uids.is_empty() => Verdict::Replace("* ESEARCH UID\r\n".into()),
            Some(uids) => {
                Verdict::Replace(format!("* ESEARCH (TAG \"{}\") UID ALL {uids}\r\n", traffic.tag))
            }
            None if traffic.from_client => Verdict::Replace(text.replace('ä', "&AOQ-")),
            None => Verdict::Replace(text.replace("IMAP4rev1", "IMAP4rev2").replace("&AOQ-", "ä")),
        }
    });
    let Proxied { roost, proxy, mut owner, dovecot: _server } = story;
    owner.create("Käufe");
    roost.sync();
    roost.run(&["rules", "pin", "Käufe", "from is orders@shop.example"]);
    owner.deliver(&receipt(1));
    owner.await_in(&receipt(1), "Käufe");
    assert!(proxy.count("IDLE") > 0 && proxy.count("UID MOVE") == 2);
}

/// RFC 9738 §3.1: it answers for the newest messages, and names the lowest UID that it got to.
fn message_limit(limit: usize, advertised: bool) -> impl FnMut(&Traffic) -> Verdict {
    let mut held: Vec<String> = Vec::new();
    move |traffic| {
        if traffic.text.contains(" FETCH (UID ") && traffic.command.starts_with("UID FETCH") {
            held.push(traffic.text.into());
            return Verdict::Replace(String::new());
        }
        if !traffic.completes("UID FETCH") {
            let offer = format!("IMAP4rev1 MESSAGELIMIT={limit}");
            return if advertised { traffic.rewrite("IMAP4rev1", &offer) } else { Verdict::Pass };
        }
        let newest = held.split_off(held.len().saturating_sub(limit));
        let completion = if std::mem::take(&mut held).is_empty() {
            traffic.text.to_owned()
        } else {
            let lowest = newest[0].split_once("(UID ").unwrap().1.split(' ').next().unwrap();
            format!("{} OK [MESSAGELIMIT {limit} {lowest}] Partly done\r\n", traffic.tag)
        };
        Verdict::Replace(newest.concat() + &completion)
    }
}

#[test]
fn an_answer_cut_short_by_a_message_limit_is_continued() {
    for (hidden, advertised) in
        [(&[][..], true), (WITHOUT_CONDSTORE, true), (WITHOUT_CONDSTORE, false)]
    {
        let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
        owner.append_all("INBOX", "", 30, (1..=45).map(personal));
        proxy.hide(hidden);
        proxy.script(message_limit(10, advertised));
        roost.start(&[]);
        train(&mut owner, &roost);
        roost.stop();
        owner.deliver_all((4..29).map(news));
        roost.start(&[]);
        eventually("all are filed", || owner.count("News") == 28);
        let status = &roost.json(&["sync"])[0];
        assert_eq!(
            (&status["messages"], &status["warnings"]),
            (&74.into(), &serde_json::json!([]))
        );
        assert_eq!(proxy.count("UID MOVE"), 3);
    }
}
