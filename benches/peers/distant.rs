//! A server behind a link that delays everything, with round trips and bytes beside each time.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::corpus::files_in;
use crate::harness::distant::{Distant, folder, post, subscribe};
use crate::harness::{Cost, Dovecot, Link, Roost, mail};
use crate::measure::{finish, timed, until};

const FAR_MS: u64 = 100;

fn report(what: &str, time: Duration, Cost { commands, round_trips, bytes }: Cost) {
    let kilobytes = bytes as f64 / 1e3;
    println!(
        "{what}: {time:.2?}, {commands} commands, {round_trips} round trips, {kilobytes:.1} kB"
    );
}

/// Delivers a post of the first list, and waits until it is under this parent.
fn file_one(far: &mut Distant, parent: &str) -> Duration {
    let files = || files_in(&far.dovecot, "owner", &format!("{parent}.0"));
    let before = files();
    far.owner.deliver(&post(0, 1000 + before));
    until(|| {
        std::thread::sleep(Duration::from_millis(5));
        files() > before
    })
}

pub fn beside_mbsync(_: &Path) {
    let far = Distant::new(50, &[], 200, 10);
    report("first start, 200 folders of 10", timed(|| far.roost.sync()), far.link.take_cost());
    let (copy, config) = (far.roost.path("copy"), far.roost.path("mbsyncrc"));
    fs::create_dir(&copy).unwrap();
    let (port, copy) = (far.link.port, copy.display());
    let settings = format!(
        "FSync no\n\nIMAPStore far\nHost 127.0.0.1\nPort {port}\nUser owner\nPass pass\nSSLType None\n\
         AuthMechs LOGIN\n\nMaildirStore near\nPath {copy}/\nInbox {copy}/INBOX\nSubFolders Verbatim\n\n\
         Channel all\nFar :far:\nNear :near:\nPatterns *\nCreate Near\nSync Pull\nSyncState *\n"
    );
    fs::write(&config, settings).unwrap();
    let pull = || finish(Command::new("mbsync").args(["-qq", "-a", "-c"]).arg(&config), 0);
    report("mbsync's pull", timed(pull), far.link.take_cost());
}

pub fn first_start(folders: usize) {
    let mut far = Distant::new(FAR_MS, &[], folders, 25);
    let time = timed(|| {
        far.roost.start(&[]);
        file_one(&mut far, "Lists");
    });
    report(&format!("{folders} folders of 25, until filing"), time, far.link.take_cost());
}

pub fn cut(_: &Path) {
    let far = Distant::new(FAR_MS, &[], 200, 25);
    far.link.cut_after(300);
    let mut runs = 1;
    let time = timed(|| {
        while !far.roost.output(&["sync"]).status.success() {
            runs += 1;
            assert!(runs <= 20, "it never finished");
        }
    });
    let learned: u64 = far.roost.learned().0.values().sum();
    report(&format!("{learned} learned in {runs} runs of `sync`"), time, far.link.take_cost());
}

pub fn ahead(_: &Path) {
    let mut far = Distant::new(FAR_MS, &["LIST-STATUS", "NOTIFY"], 200, 20);
    far.owner.create("Archive");
    far.owner.append_all("INBOX", "\\Seen", 60, (0..20_001).map(mail::personal));
    let mut far = far.started();
    let mut measure = |what: &str, parent: &str, act: &dyn Fn(&mut Distant)| {
        act(&mut far);
        report(what, file_one(&mut far, parent), far.link.take_cost());
        far.sync();
    };
    measure("new mail", "Lists", &|_| {});
    measure("after one was trashed", "Lists", &|far| {
        far.owner.drag(&mail::personal(0), "INBOX", "Trash")
    });
    measure("after 20,000 were archived", "Lists", &|far| far.owner.drag_all("INBOX", "Archive"));
    measure("after the parent was renamed", "Groups", &|far| far.owner.rename("Lists", "Groups"));
}

pub fn neighbours(_: &Path) {
    let dovecot = Dovecot::start(&["mail_fsync = never"]);
    let link = Link::to(dovecot.port, Duration::from_millis(FAR_MS));
    let account = |name, port| Roost::plain_account(name, port, name) + "security = \"plain\"\n";
    for (user, folders) in [("one", 200), ("two", 200), ("near", 10)] {
        subscribe(&mut dovecot.owner(user), folders, 25);
    }
    let distant = account("one", link.port) + &account("two", link.port);
    for (company, others) in [("alone", ""), ("beside two distant ones", &distant)] {
        let mut roost = Roost::with_config(others);
        roost.configure(&account("near", dovecot.port));
        roost.spawn(&[]);
        until(|| roost.path("state/control.sock").exists());
        let time = timed(|| drop(roost.run(&["sync", "--account", "near"])));
        println!("a local account's first start, {company}: {time:.2?}");
    }
}

pub fn deliveries(_: &Path) {
    let mut far = Distant::new(FAR_MS, &[], 200, 1).started();
    far.pin_lists(200);
    far.sync();
    far.owner.append_all("INBOX", "", 0, (0..200).map(|list| post(list, 1)));
    let time = until(|| files_in(&far.dovecot, "owner", "Lists.199") == 2);
    report("200 deliveries to 200 folders, with a `sync` after", time, far.sync());
    assert!((0..200).all(|list| far.owner.count(&folder(list)) == 2));
}

pub fn expunge(_: &Path) {
    let mut far = Distant::new(FAR_MS, &["QRESYNC", "NOTIFY"], 0, 0);
    far.owner.create("All Mail");
    far.owner.append_all("All Mail", "\\Seen", 60, (0..20_000).map(mail::personal));
    let mut far = far.started();
    far.owner.expunge(&mail::personal(12_345), "All Mail");
    report("a `sync` after one expunge among 20,000", timed(|| far.roost.sync()), far.await_idle());
}

pub fn idle(_: &Path) {
    let mut far = Distant::new(FAR_MS, &["LIST-STATUS", "NOTIFY"], 1000, 1);
    far.roost.configure("sweep_interval = \"1s\"");
    far.roost.start(&[]);
    far.sync();
    until(|| !far.link.is_idling());
    report(
        "an idle listing of 1,000 folders",
        until(|| far.link.is_idling()),
        far.link.take_cost(),
    );
}
