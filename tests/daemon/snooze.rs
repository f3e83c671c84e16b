//! Mail that is dragged below `Snooze` comes back when it is due.

use std::fs;

use serde_json::Value;

use crate::harness::mail::{self, letter, news, personal};
use crate::harness::proxy::Verdict;
use crate::harness::{Proxied, Roost, Story, eventually, train};

pub const ENABLED: &str = "[accounts.me.snooze]\nenabled = true";

/// A certificate would not outlast the clock's jumps.
pub fn without_tls() -> Story {
    let mut story = Story::new();
    story.roost = Roost::over_plain(story.dovecot.port, "owner").served_by(&story.dovecot, "owner");
    story
}

/// Snooze is on, and these messages have been read in INBOX. Also returns the clock's setter.
pub fn snoozer(mails: &[String]) -> (Story, impl Fn(&str) + use<>) {
    let mut story = without_tls();
    story.roost.configure(&format!("time_zone = \"Europe/Berlin\"\n{ENABLED}"));
    let set_clock = story.roost.fake_clock();
    story.roost.sync();
    story.owner.deliver_all(mails);
    mails.iter().for_each(|mail| story.owner.flag(mail, "INBOX", "+\\Seen"));
    story.roost.sync();
    (story, set_clock)
}

pub fn reply_to(parent: &str, id: &str, from: &str, headers: &str) -> String {
    let headers = format!("In-Reply-To: <{}@example.org>\r\n{headers}", mail::id(parent));
    letter(id, from, "Re: that", &headers, "Thanks, that suits me well.")
}

#[test]
fn it_comes_back_unread_and_marked_stays_and_teaches_nothing() {
    let (Story { roost, mut owner, dovecot: _server }, set_clock) = snoozer(&[]);
    let subscribed = owner.command("LSUB \"\" Snooze/*").concat();
    assert!(subscribed.contains("Snooze/2 hours") && subscribed.contains("Snooze/Tomorrow"));
    let heard = roost.path("heard");
    roost.configure(&format!("[accounts.me.hook]\ncommand = [\"tee\", \"-a\", {heard:?}]"));
    train(&mut owner, &roost);
    owner.deliver(&news(4));
    roost.sync();
    owner.flag(&news(4), "News", "+\\Seen");
    let (learned, lessons) = (roost.learned(), roost.lessons());
    owner.drag(&news(4), "News", "Snooze/2 hours");
    for offset in ["+0", "+118m"] {
        set_clock(offset);
        roost.sync();
    }
    assert!(roost.run(&["waiting"]).contains("In Snooze/2 hours. It comes back to INBOX on"));
    assert_eq!(owner.flags(&news(4), "Snooze/2 hours"), ["\\Seen"]);

    set_clock("+122m");
    roost.sync();
    assert_eq!(owner.flags(&news(4), "INBOX"), ["$Important"]);
    owner.flag(&news(4), "INBOX", "+\\Seen");
    for offset in ["+3h", "+9d"] {
        set_clock(offset);
        roost.sync();
    }
    roost.run(&["sweep", "--yes"]);
    owner.expect(&news(4), "INBOX");
    assert_eq!((roost.learned(), roost.lessons()), (learned, lessons));
    let heard: Value = serde_json::from_str(&fs::read_to_string(heard).unwrap()).unwrap();
    assert_eq!(heard["message_id"], "news-4@example.org");
    assert_eq!(heard["reasons"][0], "its snooze was over");

    owner.drag(&news(4), "INBOX", "News");
    roost.sync();
    assert_eq!(roost.records("woken")[0]["state"], "done", "filing it is no correction");
}

#[test]
fn the_daemon_wakes_by_the_accounts_zone_across_daylight_saving() {
    let (Story { mut roost, mut owner, dovecot: _server }, set_clock) = snoozer(&[personal(1)]);
    roost.environment.push(("TZ".into(), "UTC".into()));
    roost.edit_config(|it| it.replace("time_zone", "sweep_interval = \"24h\"\ntime_zone"));
    set_clock("@2038-03-27 20:00:00");
    owner.drag(&personal(1), "INBOX", "Snooze/Tomorrow");
    roost.sync();
    assert!(roost.run(&["waiting"]).contains("on Sunday 2038-03-28 at 08:00"));
    set_clock("@2038-03-28 05:58:00");
    roost.sync();
    owner.expect(&personal(1), "Snooze/Tomorrow");
    set_clock("@2038-03-28 05:59:56");
    roost.start(&[]);
    owner.await_in(&personal(1), "INBOX");

    roost.edit_config(|it| it.replace("Europe/Berlin", "Europe/Atlantis"));
    let complaint = roost.fails(&["status"]);
    assert!(
        complaint.contains("Europe/Atlantis") && complaint.contains("time_zone"),
        "{complaint}"
    );
}

#[test]
fn a_drag_cancels_or_resets_it_and_undo_takes_either_step_back() {
    let mails = [1, 2, 3, 4, 5].map(personal);
    let (Story { roost, mut owner, dovecot: _server }, set_clock) = snoozer(&mails);
    let [cancelled, moved_on, again, undone, woken] = &mails;
    owner.create("Work");
    owner.drag_all("INBOX", "Snooze/2 hours");
    roost.sync();
    set_clock("+1h");
    owner.drag(cancelled, "Snooze/2 hours", "Work");
    owner.drag(moved_on, "Snooze/2 hours", "Snooze/3 days");
    owner.drag(again, "Snooze/2 hours", "INBOX");
    owner.drag(again, "INBOX", "Snooze/2 hours");
    roost.run(&["undo", &roost.records("snoozed")[3]["id"].to_string()]);
    assert_eq!(owner.flags(undone, "INBOX"), ["\\Seen"]);
    assert_eq!(roost.records("snoozed")[3]["state"], "undone");

    set_clock("+150m");
    roost.sync();
    owner.expect(woken, "INBOX");
    owner.expect(again, "Snooze/2 hours");
    roost.run(&["undo", &roost.records("woken")[0]["id"].to_string()]);
    assert_eq!(owner.flags(woken, "Snooze/2 hours"), [""; 0]);

    set_clock("+5h");
    roost.sync();
    assert_eq!(owner.count("INBOX"), 3);
    owner.expect(cancelled, "Work");
    owner.expect(moved_on, "Snooze/3 days");
    assert_eq!(roost.lessons(), ["belongs in Work"]);
}

#[test]
fn a_new_reply_brings_it_back_early() {
    let [first, second, third] = [1, 2, 3].map(personal);
    let old_reply = reply_to(&first, "old", "cy@home.example", "");
    let mails = [first.clone(), second.clone(), third.clone(), old_reply];
    let (Story { roost, mut owner, dovecot: _server }, _) = snoozer(&mails);
    owner.drag_all("INBOX", "Snooze/Next week");
    owner.deliver(&reply_to(&second, "with-the-drag", "ann@home.example", ""));
    owner.deliver(&reply_to(
        &third,
        "away",
        "bob@home.example",
        "Auto-Submitted: auto-replied\r\n",
    ));
    roost.sync();
    owner.expect(&second, "INBOX");
    assert_eq!(owner.count("Snooze/Next week"), 3);

    owner.create("Filtered");
    owner.append("Filtered", "", &reply_to(&first, "new", "bob@home.example", ""));
    roost.sync();
    assert_eq!(owner.count("Snooze/Next week"), 1, "its whole thread is back");
    assert!(roost.run(&["log"]).contains("a reply came in its thread"));
}

#[test]
fn a_timer_outlasts_a_restore_and_follows_a_renamed_folder() {
    let mails = [1, 2, 3].map(personal);
    let (Story { roost, mut owner, dovecot: _server }, set_clock) = snoozer(&mails);
    let backup = roost.path("backup").display().to_string();
    owner.drag(&mails[0], "INBOX", "Snooze/2 hours");
    owner.drag(&mails[1], "INBOX", "Snooze/3 days");
    roost.sync();
    roost.run(&["backup", &backup]);
    owner.drag(&mails[2], "INBOX", "Snooze/2 hours");
    set_clock("+3h");
    roost.run(&["restore", &backup]);
    roost.sync();
    owner.expect(&mails[0], "INBOX");
    assert_eq!(owner.count("INBOX"), 1);

    owner.rename("Snooze/3 days", "Snooze/5 hours");
    set_clock("+310m");
    roost.sync();
    assert_eq!(owner.count("INBOX"), 3);
}

#[test]
fn no_mail_is_stranded_and_other_programs_folders_are_left_alone() {
    let mails = [1, 2, 3, 4, 5].map(personal);
    let (Story { roost, mut owner, dovecot: _server }, set_clock) = snoozer(&mails);
    roost.configure("[accounts.me.folders.\"Snooze/1 hour\"]\nmode = \"exclude\"");
    let folders = ["Snooze/Someday", "Snoozed", "Snooze/1 hour", "Snooze/1 year"];
    for (mail, folder) in mails.iter().zip(folders) {
        owner.create(folder);
        owner.drag(mail, "INBOX", folder);
    }
    owner.delete_folder("Snooze/3 days");
    assert!(roost.run(&["sync"]).contains("Snooze/Someday cannot be read as a time"));
    let diagnosis = String::from_utf8(roost.output(&["doctor"]).stdout).unwrap();
    assert!(diagnosis.contains("Snooze/Someday cannot be read"), "{diagnosis}");
    owner.expect(&mails[0], "INBOX");
    assert!(!owner.folders().contains(&"Snooze/3 days".to_owned()));

    set_clock("+30d");
    roost.edit_config(|it| it.replace("enabled = true", "enabled = false"));
    roost.sync();
    owner.expect(&mails[3], "INBOX");
    owner.drag(&mails[4], "INBOX", "Snooze/Tomorrow");
    roost.sync();
    assert_eq!(folders.map(|folder| owner.count(folder)), [0, 1, 1, 0]);
    owner.expect(&mails[4], "INBOX");
}

#[test]
fn nothing_is_created_or_moved_until_it_is_switched_on_for_real() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let set_clock = roost.fake_clock();
    owner.create("Snooze/1 hour");
    owner.append("Snooze/1 hour", "\\Seen", &personal(1));
    let before = owner.everything();
    roost.sync();
    set_clock("+1d");
    assert!(roost.run(&["sync"]).contains("snooze is off"));
    roost.configure(ENABLED);
    roost.start(&["--dry-run"]);
    roost.sync();
    set_clock("+2d");
    roost.sync();
    assert_eq!(owner.everything(), before);
}

#[test]
fn what_the_server_refuses_is_reported_and_never_given_up() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    roost.configure(ENABLED);
    let set_clock = roost.fake_clock();
    let refuse = |command: &'static str| {
        proxy.script(move |traffic| match traffic.asks(command) {
            true => traffic.answer("NO [OVERQUOTA] full"),
            false => Verdict::Pass,
        })
    };
    refuse("CREATE");
    assert!(roost.run(&["sync"]).contains("there is no folder below Snooze"));
    refuse("UID MOVE");
    roost.sync();
    owner.append("Snooze/2 hours", "\\Seen", &personal(1));
    roost.sync();
    for offset in ["+3h", "+2d"] {
        set_clock(offset);
        assert!(roost.run(&["sync"]).contains("mail for INBOX waits where it is"));
    }
    proxy.script(|_| Verdict::Pass);
    roost.sync();
    assert_eq!(owner.flags(&personal(1), "INBOX"), ["$Important"]);
}

#[test]
fn sleeping_mail_is_not_fetched_again_and_touches_no_disk() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    roost.configure(&format!("sweep_interval = \"20ms\"\n{ENABLED}"));
    roost.start(&[]);
    roost.sync();
    owner.append_all("Snooze/3 days", "", 1, (0..600).map(personal));
    assert_eq!(roost.json(&["sync"])[0]["snoozed"], 600);
    let reads = || proxy.commands().iter().filter(|it| it.contains("BODY.PEEK")).count();
    let toil = || (reads(), fs::read(roost.path("state/accounts/me/format")).unwrap());
    let (before, listings) = (toil(), proxy.count("LIST"));
    eventually("it has looked often", || proxy.count("LIST") > listings + 20);
    assert_eq!(toil(), before);
}

#[test]
fn copies_come_back_one_at_a_time() {
    let (Story { roost, mut owner, dovecot: _server }, set_clock) = snoozer(&[personal(1)]);
    owner.copy(&personal(1), "INBOX", "Snooze/Tomorrow");
    owner.copy(&personal(1), "INBOX", "Snooze/2 hours");
    owner.drag(&personal(1), "INBOX", "Snooze/2 hours");
    roost.sync();
    set_clock("+3d");
    roost.sync();
    for _ in 0..3 {
        assert_eq!(owner.count("INBOX"), 1);
        owner.expunge(&personal(1), "INBOX");
        roost.sync();
    }
    assert_eq!(owner.everything().into_values().flatten().count(), 0);
}

#[test]
fn snoozed_mail_outlasts_an_earlier_backup_and_a_damaged_store() {
    for loses in ["to a backup", "the store", "everything"] {
        let Story { mut roost, mut owner, dovecot: _server } = without_tls();
        let set_clock = roost.fake_clock();
        owner.append("INBOX", "\\Seen", &personal(1));
        roost.sync();
        let backup = roost.path("backup").display().to_string();
        roost.run(&["backup", &backup]);
        fs::create_dir(roost.path("state/preferences")).unwrap();
        fs::write(roost.path("state/preferences/me.json"), r#"{"snooze": true}"#).unwrap();
        roost.sync();
        owner.drag(&personal(1), "INBOX", "Snooze/3 days");
        roost.sync();
        match loses {
            "to a backup" => drop(roost.run(&["restore", &backup])),
            "the store" => fs::write(roost.path("state/accounts/me/format"), "?").unwrap(),
            _ => fs::remove_dir_all(roost.path("state")).unwrap(),
        }
        roost.sync_eventually();
        assert!(
            loses == "everything" || roost.run(&["waiting"]).contains("In Snooze/3 days"),
            "{loses}"
        );
        set_clock("+4d");
        roost.sync();
        owner.expect(&personal(1), "INBOX");
    }
}

#[test]
fn a_clock_that_is_corrected_neither_keeps_mail_nor_returns_it_early() {
    let (Story { mut roost, mut owner, dovecot: _server }, set_clock) =
        snoozer(&[personal(1), personal(2)]);
    set_clock("-30d");
    roost.start(&[]);
    owner.drag(&personal(1), "INBOX", "Snooze/3 days");
    for offset in ["-30d", "+0", "+365d"] {
        set_clock(offset);
        if offset == "+365d" {
            owner.expect(&personal(1), "Snooze/3 days");
            owner.drag(&personal(2), "INBOX", "Snooze/2 hours");
        }
        roost.sync();
    }
    for (offset, folder) in [("+0", "Snooze/2 hours"), ("+121m", "INBOX")] {
        set_clock(offset);
        roost.sync();
        owner.expect(&personal(2), folder);
    }
}

#[test]
fn a_copy_in_a_snooze_folder_reminds_by_its_original() {
    let (Story { roost, mut owner, dovecot: _server }, set_clock) = snoozer(&[personal(1)]);
    owner.copy(&personal(1), "INBOX", "Snooze/2 hours");
    roost.sync();
    set_clock("+3h");
    roost.sync();
    assert_eq!(
        (owner.count("INBOX"), owner.flags(&personal(1), "INBOX")),
        (1, vec!["$Important".into()])
    );
    owner.flag(&personal(1), "INBOX", "+\\Seen");
    set_clock("+5h");
    roost.sync();
    assert!(owner.flags(&personal(1), "INBOX").contains(&"\\Seen".into()), "it reminds once");
    owner.expunge(&personal(1), "INBOX");
    roost.sync();
    owner.expect(&personal(1), "INBOX");
}

#[test]
fn a_full_folder_that_is_dragged_under_snooze_keeps_its_mail() {
    let (Story { roost, mut owner, dovecot: _server }, set_clock) = snoozer(&[]);
    for name in ["Receipts", "Friday"] {
        owner.create(name);
        owner.append_all(name, "\\Seen", 3, (0..5).map(|it| mail::list(name, it)));
        roost.sync();
        owner.rename(name, &format!("Snooze/{name}"));
    }
    roost.sync();
    set_clock("+9d");
    roost.sync();
    assert_eq!(owner.count("INBOX"), 0);
    let said = roost.run(&["doctor"]);
    assert!(
        said.contains("Snooze/Friday had mail before") && said.contains("Snooze/Receipts"),
        "{said}"
    );
}
