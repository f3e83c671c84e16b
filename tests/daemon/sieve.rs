//! The exported script, uploaded to Dovecot and filing at delivery.

use std::fs;

use crate::harness::mail::{letter, news, receipt, with_results};
use crate::harness::{Story, eventually};

const RECEIPTS: &str = "from is \"orders@shop.example\"";

fn with_pinned_receipts() -> Story {
    let mut story = Story::new();
    story.roost.configure(&format!(
        "sweep_interval = \"100ms\"\n[accounts.me.sieve]\nport = {}",
        story.dovecot.port + 3
    ));
    story.owner.create("Belege & \"Co\"");
    story.roost.sync();
    story.roost.run(&["rules", "pin", "Belege & \"Co\"", RECEIPTS]);
    story
}

#[test]
fn the_uploaded_script_files_with_the_daemon_off_and_teaches_nothing() {
    let Story { roost, mut owner, dovecot: _server } = with_pinned_receipts();
    assert!(roost.run(&["export", "sieve", "--upload"]).contains("active"));
    owner.deliver_all([receipt(1), receipt(2)]);
    owner.expect(&receipt(1), "Belege & \"Co\"");
    roost.sync();
    assert!(
        !roost.learned().0.keys().any(|folder| folder.starts_with("Belege")),
        "it was not learned from"
    );

    owner.drag(&receipt(1), "Belege & \"Co\"", "INBOX");
    roost.sync();
    owner.expect(&receipt(1), "INBOX");
    assert_eq!(roost.lessons(), ["stays in INBOX"]);
}

#[test]
fn the_owners_own_scripts_are_never_displaced() {
    let Story { roost, owner: _owner, dovecot } = with_pinned_receipts();
    roost.run(&["export", "sieve", "--upload"]);
    let home = dovecot.path().join("home/owner");
    let active = home.join(".dovecot.sieve");
    fs::write(home.join("sieve/own.sieve"), "keep;\n").unwrap();
    fs::remove_file(&active).unwrap();
    std::os::unix::fs::symlink("sieve/own.sieve", &active).unwrap();
    assert!(roost.run(&["export", "sieve", "--upload"]).contains("include :personal"));
    assert_eq!(fs::read_to_string(&active).unwrap(), "keep;\n");

    fs::write(home.join("sieve/mailroost.sieve"), "# Mine.\nkeep;\n").unwrap();
    assert!(roost.fails(&["export", "sieve", "--upload"]).contains("did not write"));
    assert_eq!(fs::read_to_string(home.join("sieve/mailroost.sieve")).unwrap(), "# Mine.\nkeep;\n");
}

#[test]
fn the_daemon_keeps_the_script_up_to_date() {
    let Story { mut roost, mut owner, dovecot } = with_pinned_receipts();
    owner.create("News");
    roost.configure("keep_updated = true");
    roost.start(&[]);
    roost.run(&["rules", "pin", "News", "from is \"letter@garden.example\""]);
    let active = dovecot.path().join("home/owner/.dovecot.sieve");
    eventually("the script has the new clause", || {
        fs::read_to_string(&active).is_ok_and(|script| script.contains("garden"))
    });
    roost.stop();
    owner.deliver(&news(1));
    owner.expect(&news(1), "News");
}

#[test]
fn a_script_is_replaced_only_while_it_is_as_mailroost_wrote_it() {
    let Story { roost, owner: _owner, dovecot } = with_pinned_receipts();
    let upload = ["export", "sieve", "--upload"];
    roost.run(&upload);
    let file = dovecot.path().join("home/owner/sieve/mailroost.sieve");
    let current = fs::read_to_string(&file).unwrap();
    for script in [current.clone(), current.replace('\n', "\r\n")] {
        let changed = [
            script.clone()
                + "# rule:[Away]\r\nif true\r\n{\r\n\tvacation \"Back in May\";\r\n}\r\n",
            script.replacen("# Spam is not filed.", "discard;", 1),
            script.replacen("\"From\" \"orders@", "\"From\" \"billing@", 1),
            script
                .replace("mailboxexists \"", "mailboxexists \"Old ")
                .replace("Sieve\" \"", "Sieve\" \"Old "),
        ];
        for changed in changed {
            fs::write(&file, &changed).unwrap();
            assert!(roost.fails(&upload).contains("did not write"));
            assert_eq!(fs::read_to_string(&file).unwrap(), changed);
        }
        fs::write(&file, script).unwrap();
        roost.run(&upload);
        assert_eq!(fs::read_to_string(&file).unwrap(), current);
    }
}

#[test]
fn the_script_files_no_forgery_however_the_server_records_it() {
    let Story { roost, mut owner, dovecot: _server } = with_pinned_receipts();
    roost.run(&["export", "sieve", "--upload"]);
    owner.deliver_all([
        with_results("dmarc=fail", &receipt(1)),
        with_results("dmarc=none header.from=shop.example policy.dmarc=reject", &receipt(2)),
        format!("X-Spamd-Result: default: False [2.00 / 15.00];\r\n\tDMARC_POLICY_REJECT(2.00)[shop.example]\r\n{}", receipt(3)),
        with_results("dmarc=none header.from=shop.example policy.dmarc=none", &receipt(4)),
    ]);
    assert_eq!(["INBOX", "Belege & \"Co\""].map(|it| owner.count(it)), [3, 1]);
}

#[test]
fn wildcards_and_attachments_mean_the_same_to_the_daemon_and_the_script() {
    for by_script in [false, true] {
        let Story { roost, mut owner, dovecot: _server } = with_pinned_receipts();
        owner.create("Papers");
        roost.sync();
        roost.run(&[
            "rules",
            "pin",
            "Papers",
            "to is owner+*@example.org and message has attachment",
        ]);
        let upload = || drop(roost.run(&["export", "sieve", "--upload"]));
        by_script.then(upload);
        let parts =
            "--b\r\n\r\nHere it is.\r\n--b\r\nContent-Type: application/pdf\r\n\r\n%PDF\r\n--b--";
        let paper = |id| {
            letter(
                id,
                "ann@home.example",
                "Lease",
                "Content-Type: multipart/mixed; boundary=b\r\n",
                parts,
            )
        };
        let tagged = |mail: String| mail.replace("To: owner@", "To: owner+flat@");
        owner.deliver_all([tagged(paper("both")), paper("untagged"), tagged(news(1))]);
        (!by_script).then(|| roost.sync());
        owner.expect(&paper("both"), "Papers");
        assert_eq!(owner.count("INBOX"), 2);
    }
}
