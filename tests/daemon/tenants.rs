//! A name may pass from one person to another, and what was learned must stay with the first.

use std::fs;

use crate::harness::mail::{list, news};
use crate::harness::proxy::{Proxy, Verdict};
use crate::harness::{Roost, Site, Story, eventually};

fn knows_the_list(roost: &Roost, account: &str) -> bool {
    roost.run(&["sync", "-a", account]);
    roost.run(&["senders", "-a", account]).contains("rust.lists.example")
}

/// Ann has filed a list and switched on, and has then left the site.
fn after_ann_has_left() -> Site {
    let mut site = Site::new(&["ann", "bob"]);
    site.tidy_owner("ann");
    site.roost.start(&[]);
    site.roost.run(&["on", "-a", "ann"]);
    assert!(knows_the_list(&site.roost, "ann"));
    site.list(&["bob"]);
    site.roost.await_log("is put away as ann-");
    site
}

fn enlist_ann(site: &Site) {
    site.list(&["ann", "bob"]);
    eventually("she is served", || site.accounts_that_are("connected") == ["ann", "bob"]);
}

#[test]
fn a_list_that_briefly_lacks_someone_costs_them_nothing() {
    let site = after_ann_has_left();
    enlist_ann(&site);
    let mut ann = site.dovecot.owner("ann");
    ann.deliver(&list("rust", 30));
    ann.await_in(&list("rust", 30), "Rust");
    assert_eq!(fs::read_dir(site.roost.path("state/left")).unwrap().count(), 0);
}

#[test]
fn a_new_person_under_an_old_name_gets_nothing_until_the_administrator_says_so() {
    let site = after_ann_has_left();
    site.wipe("ann");
    site.dovecot.owner("ann").deliver(&news(1));
    enlist_ann(&site);
    assert!(!knows_the_list(&site.roost, "ann"));
    assert_eq!(site.roost.json(&["status", "-a", "ann"])[0]["on"], false);

    let refusal = site.roost.fails(&["reinstate", "-a", "ann", "../accounts/bob"]);
    let entry = refusal.trim().rsplit(' ').next().unwrap();
    site.roost.run(&["reinstate", "-a", "ann", entry]);
    site.roost.sync_eventually();
    assert!(knows_the_list(&site.roost, "ann"));
}

#[test]
fn a_mailbox_that_is_replaced_unseen_is_told_from_one_that_is_renumbered() {
    let site = Site::new(&["ann", "bob"]);
    ["ann", "bob"].into_iter().for_each(|user| drop(site.tidy_owner(user)));
    site.roost.sync();
    site.wipe("ann");
    fs::write(site.dovecot.maildir("bob").join("dovecot-uidlist"), "3 V77 N1\n").unwrap();
    for index in ["dovecot.index.log", "dovecot.list.index.log"] {
        fs::remove_file(site.dovecot.maildir("bob").join(index)).unwrap();
    }
    assert!(!knows_the_list(&site.roost, "ann") && knows_the_list(&site.roost, "bob"));
}

#[test]
fn a_table_that_hides_a_user_is_reported_and_leaves_them_nothing() {
    let mut site = Site::new(&["Ann", "ann", "info"]);
    site.tidy_owner("boss");
    let without_table = fs::read_to_string(site.roost.path("config.toml")).unwrap();
    fs::write(site.roost.path("own"), "pass").unwrap();
    site.roost.configure(
        &Roost::tls_account("info", &site.dovecot, "boss").replace("\"password\"", "\"own\""),
    );
    site.roost.start(&[]);
    assert!(knows_the_list(&site.roost, "info"));
    for command in ["health", "status", "doctor"] {
        let output = site.roost.output(&[command]);
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            said.contains("user info is not served") && said.contains("user Ann is not served"),
            "{said}"
        );
    }
    site.roost.stop();
    fs::write(site.roost.path("config.toml"), without_table).unwrap();
    assert!(!site.roost.run(&["senders", "-a", "info"]).contains("rust"));
    assert!(!knows_the_list(&site.roost, "info"));
    site.list(&["boss"]);
    site.roost.run(&["sync", "-a", "boss"]);
    assert_eq!(
        fs::read_dir(site.roost.path("state/left")).unwrap().count(),
        0,
        "the boss has it back"
    );
}

#[test]
fn another_name_for_the_host_or_the_user_orphans_no_store() {
    let Story { mut roost, owner: _owner, dovecot } = Story::trained();
    roost.stop();
    roost.edit_config(|it| it.replace("127.0.0.1", "localhost"));
    assert_eq!(roost.lessons().len(), 3);
    let home = dovecot.path().join("home");
    std::os::unix::fs::symlink(home.join("owner"), home.join("owner@example.org")).unwrap();
    roost.edit_config(|it| it.replace("\"owner\"", "\"owner@example.org\""));
    roost.sync();
    assert_eq!(roost.lessons().len(), 3);
}

#[test]
fn refused_users_at_the_head_of_the_list_keep_nobody_waiting() {
    let mut site = Site::new(&["a1", "a2", "a3", "a4", "bob", "cy"]);
    let proxy = site.refusing("a");
    site.roost.spawn(&[]);
    eventually("the others connect", || site.accounts_that_are("connected") == ["bob", "cy"]);
    site.roost.await_problem("a4: the server refused the login");
    assert!(!site.roost.log().contains("master login") && proxy.count("LOGIN \"a") <= 4);
}

#[test]
fn a_server_that_is_down_is_tried_by_one_user_at_a_time() {
    let mut site = Site::new(&Vec::from_iter((0..300).map(|it| format!("user{it}"))));
    let (proxy, tries) =
        (Proxy::to(site.dovecot.port), std::sync::Arc::new(parking_lot::Mutex::new(0)));
    proxy.script({
        let tries = tries.clone();
        move |_| {
            *tries.lock() += 1;
            Verdict::Cut
        }
    });
    site.connect_through(proxy.port);
    site.roost.spawn(&[]);
    site.roost.await_problem("300 accounts");
    eventually("none is still to try", || {
        !String::from_utf8_lossy(&site.roost.output(&["health"]).stdout).contains("connecting")
    });
    assert!(*tries.lock() < 30, "{} connections", tries.lock());
}
