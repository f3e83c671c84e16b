//! A bad disk, store, server or clock: it stops where it must, says why, and recovers where it can.

use std::fs;
use std::process::Command;

use mailroost::learn::Part;
use rustix::process::{Pid, Resource, Rlimit, prlimit};

use crate::harness::mail::{news, personal, receipt};
use crate::harness::proxy::Verdict;
use crate::harness::{Proxied, Roost, Story, copy_tree, eventually, train};

#[test]
fn with_a_full_disk_nothing_moves_until_there_is_room() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    // A limit on file size stands in for a full disk: each write fails.
    roost.spawn_after("trap '' XFSZ");
    eventually("it is healthy", || roost.is_healthy());
    train(&mut owner, &roost);
    let limit = |current| {
        prlimit(
            Pid::from_raw(roost.pid() as i32),
            Resource::Fsize,
            Rlimit { current, maximum: None },
        )
        .unwrap()
    };
    limit(Some(0));
    owner.deliver(&news(4));
    roost.await_problem("check the free space");
    owner.expect(&news(4), "INBOX");

    limit(None);
    owner.await_in(&news(4), "News");
    roost.sync_eventually();
    assert_eq!((roost.lessons().len(), roost.records("filed").len()), (3, 1));
}

#[test]
fn a_damaged_store_is_set_aside_and_old_mail_left_alone() {
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 100),
        |bytes| bytes.fill(0x5a),
        |bytes| bytes.iter_mut().step_by(97).for_each(|byte| *byte ^= 1),
    ];
    for damage in damages {
        let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
        roost.stop();
        let file = roost.path("state/accounts/me/sled/db");
        let mut bytes = fs::read(&file).unwrap();
        damage(&mut bytes);
        fs::write(&file, bytes).unwrap();
        owner.deliver(&news(4));

        roost.start(&[]);
        roost.sync();
        assert!(roost.log().contains("was set aside"));
        let stores = fs::read_dir(roost.path("state/accounts")).unwrap();
        assert!(
            stores.map(Result::unwrap).any(|store| store
                .file_name()
                .to_string_lossy()
                .contains("damaged")
                && store.path().join("sled/db").exists())
        );
        owner.expect(&news(4), "INBOX");
        assert!(
            roost.run(&["rules", "--all"]).contains("News"),
            "it learns from the folders again"
        );
    }
}

#[test]
fn a_bad_or_unfinished_snapshot_does_the_store_no_harm() {
    let Story { mut roost, owner: _owner, dovecot: _server } = Story::trained();
    roost.kill();
    for (name, bytes) in [("FFFFFFFF.generating", 0), ("FFFFFFFF", 5), ("FFFFFFFF", 500)] {
        let snapshot = roost.path(&format!("state/accounts/me/sled/snap.00000000{name}"));
        fs::write(snapshot, vec![7; bytes]).unwrap();
        roost.sync();
        assert_eq!(roost.lessons().len(), 3);
    }
}

#[test]
fn the_journal_is_synced_before_the_move_is_sent_and_before_it_is_counted() {
    let Proxied { mut roost, proxy: _proxy, mut owner, dovecot: _server } =
        Proxied::new(&[]).train();
    roost.stop();
    owner.deliver(&news(4));
    let (sync, trace) = (roost.command(&["sync"]), roost.path("trace"));
    let mut strace = Command::new("strace");
    strace.args(["-f", "-y", "-e", "trace=pwrite64,fdatasync,sendto", "-o"]).arg(&trace);
    assert!(
        strace.arg(sync.get_program()).args(sync.get_args()).output().unwrap().status.success()
    );
    owner.expect(&news(4), "News");

    let (mut unsynced, mut commits_before_move, mut commits) = (false, None, 0);
    for call in fs::read_to_string(trace).unwrap().lines() {
        if call.contains("/sled/db>") {
            unsynced = call.contains("pwrite64");
        } else if call.contains("/format>") {
            assert!(!unsynced, "the count of commits led the database");
            commits += 1;
        } else if call.contains("UID MOVE") {
            assert!(!unsynced, "the move led the journal");
            commits_before_move = Some(commits);
        }
    }
    assert!(commits_before_move > Some(0));
}

#[test]
fn a_newer_store_is_refused_untouched() {
    let Story { mut roost, owner: _owner, dovecot: _server } = Story::trained();
    roost.stop();
    let store = roost.path("state/accounts/me");
    fs::write(store.join("format"), "99 a later layout\n").unwrap();
    copy_tree(&store, &roost.path("before"));
    roost.skip_audit();
    for command in ["sync", "rules"] {
        assert!(roost.fails(&[command]).contains("upgrade mailroost"));
    }
    assert!(
        Command::new("diff")
            .arg("-r")
            .args([store, roost.path("before")])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_lost_checkpoint_is_rebuilt_from_the_retained_examples() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    owner.create("Receipts");
    roost.sync();
    roost.run(&["rules", "pin", "Receipts", "from is \"orders@shop.example\""]);
    roost.stop();
    roost.lose_checkpoint(&Part::ALL[1..]);

    owner.deliver_all([news(4), receipt(1)]);
    roost.start(&[]);
    roost.sync();
    assert!(roost.log().contains("rebuilt the models"));
    owner.expect(&news(4), "News");
    owner.expect(&receipt(1), "Receipts");
}

#[test]
fn the_loss_of_the_owners_orders_is_damage() {
    let Story { mut roost, owner: _owner, dovecot: _server } = Story::trained();
    roost.stop();
    roost.lose_checkpoint(&[Part::People]);
    assert!(roost.fails(&["rules"]).contains("damaged (the owner's orders cannot be read)"));
    roost.start(&[]);
    assert!(roost.log().contains("set aside") && !roost.log().contains("rebuilt"));
}

#[test]
fn one_learners_loss_leaves_the_others_as_they_were() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    owner.append("Sent", "", &personal(1));
    owner.append_all("Junk", "", 0, (0..5).map(crate::harness::mail::spam));
    roost.sync();
    roost.stop();
    let parts =
        |roost: &Roost| Part::ALL.map(|part| roost.account().models().encode(part).unwrap());
    let before = parts(&roost);
    roost.lose_checkpoint(&[Part::Filing]);
    let after = parts(&roost);
    for part in [Part::People, Part::Spam, Part::Priority] {
        assert!(before[part as usize] == after[part as usize], "{part:?}");
    }
    assert_eq!(roost.learned().0["News"], 3);
}

#[test]
fn a_read_only_destination_holds_the_move_until_it_opens() {
    for hidden in [&[][..], &["MOVE"]] {
        let story = Proxied::new(&["acl"]);
        story.proxy.hide(hidden);
        let Proxied { mut roost, proxy: _proxy, mut owner, dovecot } = story.train();
        roost.stop();
        let rights = dovecot.maildir("owner").join(".News/dovecot-acl");
        fs::write(&rights, "owner lr\n").unwrap();
        owner.deliver(&news(4));
        assert!(roost.run(&["sync"]).contains("mail for News waits where it is"));
        owner.expect(&news(4), "INBOX");
        assert!(owner.flags(&news(4), "INBOX").is_empty());

        fs::remove_file(rights).unwrap();
        roost.sync();
        owner.expect(&news(4), "News");
    }
}

#[test]
fn over_quota_a_move_is_not_retried_as_a_copy_nor_made_once_the_mail_is_read() {
    let Proxied { roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]).train();
    proxy.script(|traffic| {
        if traffic.asks("UID MOVE") {
            traffic.answer("NO [OVERQUOTA] Quota exceeded")
        } else {
            Verdict::Pass
        }
    });
    owner.deliver_all([news(4), news(5)]);
    assert!(roost.run(&["sync"]).contains("Quota exceeded"));
    owner.flag(&news(4), "INBOX", "+\\Seen");
    proxy.pass_everything();
    assert!(!roost.run(&["sync"]).contains("Quota exceeded"));
    owner.expect(&news(4), "INBOX");
    owner.expect(&news(5), "News");
    assert_eq!(proxy.count("UID COPY"), 0);
}

#[test]
fn the_connection_limit_is_waited_out() {
    let Story { mut roost, owner, dovecot } =
        Story::with_server(&["mail_max_userip_connections = 2"]);
    let phone = dovecot.owner("owner");
    roost.spawn(&[]);
    roost.await_problem("Maximum number of connections");
    drop((phone, owner));
    eventually("it connects", || roost.is_healthy());
}

#[test]
fn a_stalled_server_is_given_up_and_the_move_made_once() {
    let story = Proxied::new(&[]);
    story.roost.configure("timeout = \"2s\"");
    let mut story = story.train();
    story.proxy.script(|traffic| {
        if traffic.completes("UID MOVE") { Verdict::Replace(String::new()) } else { Verdict::Pass }
    });
    story.expect_filing(4);
    assert!(story.roost.log().contains("did not answer"));
    assert_eq!((story.proxy.count("UID MOVE"), story.roost.lessons().len()), (1, 3));
}

#[test]
fn a_restarted_server_is_found_again() {
    let Story { roost, owner: _, dovecot } = Story::trained();
    dovecot.stop();
    eventually("it notices", || !roost.is_healthy());
    // If each of these doubled the pause, it would outlast the test's patience.
    (0..12).for_each(|_| drop(roost.fails(&["sync"])));
    dovecot.resume();
    let mut owner = dovecot.owner("owner");
    owner.deliver(&news(4));
    owner.await_in(&news(4), "News");
}

#[test]
fn a_wrong_password_is_tried_once_and_a_new_one_at_once() {
    let Proxied { mut roost, proxy, owner: _owner, dovecot: _server } = Proxied::new(&[]);
    fs::write(roost.path("password"), "wrong").unwrap();
    roost.spawn(&[]);
    roost.await_problem("refused the login");
    for command in ["sync", "preview", "sync"] {
        assert!(roost.fails(&[command]).contains("refused the login"));
    }
    assert_eq!((proxy.count("AUTHENTICATE"), roost.log().lines().count()), (1, 1));
    fs::write(roost.path("password"), "pass").unwrap();
    roost.sync();
}

#[test]
fn a_restored_mailbox_is_neither_drags_nor_new_mail() {
    let Story { mut roost, mut owner, dovecot } = Story::trained();
    roost.stop();
    owner.deliver_all([news(4), personal(1)]);
    owner.select("INBOX");
    let (maildir, backup) = (dovecot.maildir("owner"), dovecot.path().join("backup"));
    copy_tree(&maildir, &backup);
    roost.sync();
    owner.drag(&personal(1), "INBOX", "Junk");
    roost.sync();

    dovecot.stop();
    fs::remove_dir_all(&maildir).unwrap();
    fs::rename(backup, &maildir).unwrap();
    dovecot.resume();
    let mut owner = dovecot.owner("owner");
    roost.sync();
    owner.expect(&news(4), "INBOX");
    assert_eq!(roost.lessons().len(), 4);
    owner.deliver(&news(5));
    roost.sync();
    owner.expect(&news(5), "News");
    assert_eq!(roost.json(&["status"])[0]["messages"], 7);
}

#[test]
fn filing_goes_on_when_the_clock_jumps() {
    let Proxied { mut roost, proxy: _proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    let set_clock = roost.fake_clock();
    set_clock("+400d");
    roost.start(&[]);
    set_clock("+0");
    owner.append_all("INBOX", "", 30, [news(50)]);
    train(&mut owner, &roost);
    for (issue, offset) in (4..).zip(["+0", "-30d", "+0", "+30d", "+0"]) {
        set_clock(offset);
        owner.deliver(&news(issue));
        roost.sync();
        owner.expect(&news(issue), "News");
    }
    owner.expect(&news(50), "INBOX");
}

#[test]
fn mail_read_and_left_for_days_teaches_but_unread_mail_does_not() {
    let Proxied { mut roost, proxy: _proxy, mut owner, dovecot: _server } =
        Proxied::new(&[]).train();
    owner.deliver_all([news(4), news(5), receipt(1), receipt(2)]);
    roost.sync();
    owner.flag(&news(4), "News", "+\\Seen");
    owner.flag(&receipt(1), "INBOX", "+\\Seen");
    roost.sync();
    roost.stop();
    let learned =
        |roost: &Roost| ["News", "INBOX"].map(|folder| roost.learned().0.get(folder).copied());
    assert_eq!(learned(&roost), [Some(3), None]);
    roost.fake_clock()("+4d");
    roost.sync();
    assert_eq!(learned(&roost), [Some(4), Some(1)]);
}

#[test]
fn a_copy_that_the_owners_filter_delivered_is_not_doubled() {
    let story = Proxied::new(&[]);
    story.proxy.hide(&["NOTIFY"]);
    let Proxied { roost, proxy: _proxy, mut owner, dovecot } = story.train();
    let script = "require [\"fileinto\", \"copy\"];\nfileinto :copy \"News\";\n";
    fs::write(dovecot.path().join("home/owner/.dovecot.sieve"), script).unwrap();
    owner.deliver(&news(4));
    eventually("it is judged", || roost.output(&["explain", "issue 4"]).status.success());
    roost.sync();
    assert_eq!((owner.count("INBOX"), owner.count("News")), (2, 4));
}

#[test]
fn a_copy_that_the_owner_makes_is_not_taken_for_half_a_move() {
    // The command is refused, or never reaches the server.
    for (hidden, refused) in [(&["MOVE"][..], true), (&[], true), (&[], false)] {
        let story = Proxied::new(&[]);
        story.proxy.hide(hidden);
        let Proxied { mut roost, proxy, mut owner, dovecot: _server } = story.train();
        roost.stop();
        proxy.script(move |traffic| match traffic.asks("UID MOVE") || traffic.asks("UID COPY") {
            true if refused => traffic.answer("NO Not now"),
            true => Verdict::Cut,
            false => Verdict::Pass,
        });
        owner.deliver(&news(4));
        assert_eq!(roost.output(&["sync"]).status.success(), refused);
        owner.copy(&news(4), "INBOX", "News");
        proxy.pass_everything();
        roost.sync();
        assert_eq!((owner.count("INBOX"), owner.count("News")), (2, 4));
    }
}

#[test]
fn an_original_flagged_during_a_half_finished_move_stays_and_so_does_its_copy() {
    let story = Proxied::new(&[]);
    story.proxy.hide(&["MOVE"]);
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = story.train();
    roost.stop();
    proxy
        .script(|traffic| if traffic.completes("UID COPY") { Verdict::Cut } else { Verdict::Pass });
    owner.deliver(&news(4));
    roost.fails(&["sync"]);
    assert_eq!(owner.count("News"), 4);
    owner.flag(&news(4), "INBOX", "+\\Flagged");
    roost.sync();
    assert!(owner.count("News") == 4 && roost.run(&["log"]).contains("it is in both folders"));
    assert_eq!(
        (owner.flags(&news(4), "INBOX"), roost.lessons().len()),
        (vec!["\\Flagged".to_owned()], 3)
    );
}
