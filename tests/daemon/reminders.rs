//! Snoozing the owner's own mail, and the questions that wait for an answer.

use crate::harness::mail::{from_boss, letter, news};
use crate::harness::{Story, eventually};
use crate::snooze::{reply_to, snoozer};

const OWNER: &str = "owner@example.org";
const ANN: &str = "ann@home.example";

fn own_question(name: &str) -> String {
    letter(name, OWNER, &format!("About {name}"), "", "Could you send it this week?")
        .replace(&format!("To: {OWNER}"), &format!("To: {ANN}"))
}

#[test]
fn own_mail_comes_to_inbox_only_if_nobody_has_answered() {
    let (Story { roost, mut owner, dovecot: _server }, set_clock) = snoozer(&[]);
    let mails = ["early", "answered", "silent", "away", "bounced", "nudged"].map(own_question);
    let [early, answered, unanswered @ ..] = &mails;
    let [_, away, bounced, nudged] = unanswered;
    owner.append_all("Sent", "\\Seen", 0, &mails);
    owner.deliver(&reply_to(early, "early-answer", ANN, ""));
    roost.sync();
    owner.drag_all("Sent", "Snooze/3 days");
    roost.sync();
    owner.deliver_all([
        reply_to(answered, "answer", ANN, ""),
        reply_to(away, "away-1", ANN, "Auto-Submitted: auto-replied\r\n"),
        reply_to(away, "away-2", ANN, "X-Autoreply: yes\r\n"),
        reply_to(away, "away-3", ANN, "").replace("Re: that", "Out of Office: that"),
        reply_to(bounced, "bounce", "MAILER-DAEMON@home.example", ""),
    ]);
    owner.append("Sent", "\\Seen", &reply_to(nudged, "nudge", OWNER, ""));
    roost.sync();
    assert_eq!(owner.count("Snooze/3 days"), 4);
    set_clock("+4d");
    roost.sync();
    for mail in [early, answered] {
        assert_eq!(owner.flags(mail, "Sent"), ["\\Seen"]);
    }
    for mail in unanswered {
        assert_eq!(owner.flags(mail, "INBOX"), ["$Important"]);
    }
    assert_eq!(roost.records("woken")[0]["reason"], "nobody has answered it");
    assert_eq!(roost.lessons(), [""; 0]);
}

#[test]
fn open_questions_are_listed_until_they_are_answered_or_put_away() {
    let asked = [1, 2, 3, 4].map(from_boss);
    let (Story { mut roost, mut owner, dovecot: _server }, set_clock) = snoozer(&asked);
    let own = ["rent", "keys"].map(own_question);
    owner.append_all("Sent", "\\Seen", 0, &own);
    owner.deliver(
        &news(1)
            .replace("Unsubscribe", "Enjoying it? Unsubscribe")
            .replace("Subject:", "List-Unsubscribe: <https://garden.example/leave>\r\nSubject:"),
    );
    owner.flag(&asked[0], "INBOX", "+\\Answered");
    owner.append("Sent", "\\Seen", &reply_to(&asked[1], "answer", OWNER, ""));
    owner.drag(&asked[2], "INBOX", "Trash");
    owner.deliver(&reply_to(&own[0], "paid", ANN, ""));
    owner.deliver(&reply_to(&own[1], "away", ANN, "Auto-Submitted: auto-replied\r\n"));
    roost.sync();
    let open = roost.json(&["questions"]);
    let subjects = |side: &str| -> Vec<_> {
        open[side].as_array().unwrap().iter().map(|it| it["subject"].clone()).collect()
    };
    assert_eq!(subjects("to_you"), ["Question 4"]);
    assert_eq!(subjects("from_you"), ["About keys"]);
    let lines = ["\"Question 4\" from boss@work.example", "\"About keys\" to ann@home.example"];
    let top = roost.run(&["top"]);
    assert!(lines.iter().all(|line| top.contains(line)), "{top}");

    roost.edit_config(|it| {
        it.replace("time_zone", "digest_at = \"07:00\"\nsweep_interval = \"50ms\"\ntime_zone")
    });
    set_clock("+1d");
    roost.start(&[]);
    eventually("the digest lists them", || {
        owner.select("INBOX");
        let texts = owner.command("FETCH 1:* BODY.PEEK[TEXT]").concat();
        ["* Question 4", "* About keys"].iter().all(|line| texts.contains(line))
    });
    roost.stop();
    set_clock("+31d");
    assert_eq!(roost.run(&["questions"]), "No question is waiting for an answer.\n");
}
