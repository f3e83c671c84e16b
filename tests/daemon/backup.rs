//! `backup` and `restore`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;

use crate::harness::mail::{news, receipt};
use crate::harness::proxy::Verdict;
use crate::harness::{Proxied, Roost, Story, free_ports};
use crate::upgrade::fixture;

const PINNED: &str = "from is \"orders@shop.example\"";

fn path_in(roost: &Roost, name: &str) -> String {
    roost.path(name).to_str().unwrap().to_owned()
}

fn count_in(roost: &Roost, directory: &str) -> usize {
    fs::read_dir(roost.path(directory)).unwrap().count()
}

#[test]
fn an_old_backup_mistakes_nothing_that_happened_since() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    let file = path_in(&roost, "backup");
    owner.deliver(&receipt(1));
    roost.sync();
    roost.run(&["backup", &file]);
    assert_eq!(fs::metadata(&file).unwrap().mode() & 0o777, 0o600);
    let lessons = roost.lessons();

    owner.deliver_all([news(4), news(5)]);
    owner.create("Receipts");
    roost.sync();
    owner.drag(&news(5), "News", "INBOX");
    roost.run(&["rules", "pin", "Receipts", PINNED]);
    roost.run(&["sweep", "--yes", "--folder", "Receipts"]);
    owner.expect(&receipt(1), "Receipts");
    assert!(roost.fails(&["restore", &file]).contains("stop it"));
    roost.stop();

    let before = owner.everything();
    assert!(roost.run(&["restore", &file]).contains("me.replaced-"));
    assert_eq!(count_in(&roost, "state/accounts"), 2, "the newer store is kept");
    roost.sync();
    assert_eq!(owner.everything(), before);
    assert_eq!(roost.lessons(), lessons);

    owner.deliver(&news(6));
    roost.sync();
    owner.expect(&news(6), "News");
    owner.drag(&news(4), "News", "INBOX");
    roost.sync();
    assert_eq!(roost.lessons().len(), lessons.len() + 1, "drags count again");
}

#[test]
fn a_move_that_was_pending_in_the_backup_is_dropped() {
    let mut story = Proxied::new(&[]).train();
    story.proxy.script(|traffic| match traffic.asks("UID MOVE") {
        true => traffic.answer("NO [OVERQUOTA] full"),
        false => Verdict::Pass,
    });
    story.owner.deliver(&news(4));
    assert_eq!(story.roost.json(&["sync"])[0]["pending_actions"], 1);
    let file = path_in(&story.roost, "backup");
    story.roost.run(&["backup", &file]);
    story.proxy.pass_everything();
    story.roost.sync();
    story.roost.stop();
    story.owner.drag(&news(4), "News", "INBOX");
    story.roost.run(&["restore", &file]);
    assert_eq!(story.roost.json(&["sync"])[0]["pending_actions"], 0);
    story.owner.expect(&news(4), "INBOX");
}

#[test]
fn bad_backups_and_bad_targets_change_nothing() {
    let roost = Roost::over_plain(free_ports(), "owner");
    let file = path_in(&roost, "backup");
    assert!(roost.fails(&["backup", &file]).contains("nothing is learned"));
    assert!(roost.fails(&["backup", &path_in(&roost, "password")]).contains("no backup"));
    let good = fs::read(fixture("format-1/backup")).unwrap();
    let mut bad_checksum = good.clone();
    bad_checksum[good.len() - 1] ^= 1;
    let cases: [(&[u8], &str); 5] = [
        (&bad_checksum, "damaged"),
        (&good[..good.len() / 2], "cut short"),
        (&good[..good.len() - 2], "cut short"),
        (b"mailroost backup 2\n", "upgrade"),
        (b"", "not a file from"),
    ];
    for (bytes, complaint) in cases {
        fs::write(&file, bytes).unwrap();
        let error = roost.fails(&["restore", &file]);
        assert!(error.contains(complaint) && error.lines().count() == 1, "{error}");
    }
    fs::write(&file, good).unwrap();
    roost.edit_config(|config| config.replace("\"owner\"", "\"other\""));
    assert!(roost.fails(&["restore", &file]).contains("--by-name"));
    assert_eq!(
        [count_in(&roost, "state"), count_in(&roost, "state/accounts")],
        [1, 1],
        "nothing is left over"
    );
    roost.run(&["restore", &file, "--by-name"]);
}

#[test]
fn a_killed_backup_or_restore_leaves_no_copy_behind() {
    let roost = Roost::over_plain(free_ports(), "owner");
    ["state/restoring-killed", "backups"]
        .iter()
        .for_each(|it| fs::create_dir_all(roost.path(it)).unwrap());
    // A daemon that never answers holds the command while its file is open.
    let daemon = UnixListener::bind(roost.path("state/control.sock")).unwrap();
    let mut command = roost.command(&["backup", &path_in(&roost, "backups/mail")]).spawn().unwrap();
    let _question = daemon.accept().unwrap();
    command.kill().unwrap();
    command.wait().unwrap();
    assert_eq!(count_in(&roost, "backups"), 0);

    roost.run(&["restore", fixture("format-1/backup").to_str().unwrap()]);
    assert!(!roost.path("state/restoring-killed").exists());
}
