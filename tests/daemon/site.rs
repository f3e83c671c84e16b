//! Every user of one server.

use std::fs;

use crate::harness::mail::list;
use crate::harness::proxy::{Proxy, Verdict};
use crate::harness::{Dovecot, MASTER_PASSWORD, Roost, Site, eventually};

fn users(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("user{number}@example.org")).collect()
}

#[test]
fn nothing_moves_until_a_user_is_switched_on_or_after_they_switch_off() {
    let mut site = Site::new(&["ann", "Bob", "cy"]);
    site.roost.configure("[accounts.cy]\nstart = \"on\"");
    let [mut ann, mut bob, mut cy] = ["ann", "bob", "cy"].map(|user| site.tidy_owner(user));
    site.roost.start(&[]);
    site.roost.sync();
    assert!(site.roost.run(&["status", "-a", "ann"]).contains("switched off"));
    [&mut ann, &mut bob, &mut cy].into_iter().for_each(|owner| owner.deliver(&list("rust", 30)));
    site.roost.sync();
    ann.expect(&list("rust", 30), "INBOX");
    cy.expect(&list("rust", 30), "Rust");

    site.roost.run(&["on", "-a", "ann"]);
    site.roost.stop();
    site.roost.run(&["off", "-a", "cy"]);
    site.roost.start(&[]);
    [&mut ann, &mut bob, &mut cy].into_iter().for_each(|owner| owner.deliver(&list("rust", 31)));
    site.roost.sync();
    ann.expect(&list("rust", 30), "INBOX");
    ann.expect(&list("rust", 31), "Rust");
    bob.expect(&list("rust", 31), "INBOX");
    cy.expect(&list("rust", 31), "INBOX");
    assert!(!site.roost.log().contains("ERROR"));
}

#[test]
fn a_backup_keeps_what_each_person_chose() {
    let site = Site::new(&["ann", "bob"]);
    site.roost.configure("start = \"on\"");
    site.roost.sync();
    site.roost.run(&["off", "-a", "ann"]);
    let backup = site.roost.path("backup");
    site.roost.run(&["backup", backup.to_str().unwrap()]);
    fs::remove_dir_all(site.roost.path("state")).unwrap();
    site.roost.run(&["restore", backup.to_str().unwrap()]);
    let status = site.roost.json(&["status"]);
    assert!(status[0]["on"] == false && status[1]["on"] == true, "{status}");
}

#[track_caller]
fn expect_alarm(site: &Site, text: &str) {
    site.roost.await_problem(text);
    let (doctor, status) = (site.roost.output(&["doctor"]), site.roost.output(&["status"]));
    assert!(!site.roost.is_healthy() && !doctor.status.success() && status.status.success());
    assert!(
        [doctor.stdout, status.stderr].iter().all(|it| String::from_utf8_lossy(it).contains(text))
    );
}

#[test]
fn the_list_is_followed_but_an_empty_or_missing_one_removes_nobody() {
    let mut site = Site::new(&["ann", "bob"]);
    site.roost.start(&[]);
    site.roost.sync();
    site.list(&["bob", "cy"]);
    eventually("the list is followed", || site.accounts_that_are("connected") == ["bob", "cy"]);
    eventually("her store is put away", || !site.roost.path("state/accounts/ann").exists());

    fs::write(site.roost.path("users"), "").unwrap();
    expect_alarm(&site, "lists no user");
    fs::remove_file(site.roost.path("users")).unwrap();
    site.roost.stop();
    site.roost.spawn(&[]);
    expect_alarm(&site, "cannot read");
    eventually("the last list holds", || site.accounts_that_are("connected") == ["bob", "cy"]);
    site.list(&["ann"]);
    eventually("it is well again", || site.roost.is_healthy());
    assert_eq!(site.accounts_that_are("connected"), ["ann"]);
}

#[test]
fn the_users_may_come_from_doveadm() {
    let site = Site::on(&["userdb-file"], &["unused"]);
    fs::write(
        site.dovecot.path().join("passwords"),
        "ann@x.org:{PLAIN}a::::::\nbob@x.org:{PLAIN}b::::::\n",
    )
    .unwrap();
    let command = format!("doveadm -c {}/dovecot.conf user '*'", site.dovecot.path().display());
    site.roost.edit_config(|it| {
        it.replace("users_file = \"users\"", &format!("users_command = {command:?}"))
    });
    let status = site.roost.json(&["sync"]);
    assert!(status[0]["account"] == "ann@x.org" && status[1]["account"] == "bob@x.org", "{status}");
}

#[test]
fn a_wrong_master_password_is_one_failure() {
    let mut site = Site::new(&users(30));
    fs::write(site.roost.path("password"), "wrong").unwrap();
    site.roost.spawn(&[]);
    site.roost.await_problem("27 accounts: the server refused the master login");
    eventually("Dovecot has logged it", || site.refusals() > 0);
    // Three users try it and then a fourth, in case the first are at fault. fail2ban would ban at five.
    assert!(site.refusals() <= 4 && site.roost.log().matches("ERROR").count() <= 6);
    assert!(!site.roost.is_healthy());

    fs::write(site.roost.path("password"), MASTER_PASSWORD).unwrap();
    eventually("all connect", || site.accounts_that_are("connected").len() == 30);
    assert!(site.roost.is_healthy());
}

#[test]
fn a_master_password_that_stops_working_gets_no_host_banned() {
    let mut site = Site::new(&users(20));
    site.roost.start(&[]);
    site.roost.sync();
    site.dovecot.stop();
    fs::write(site.dovecot.path().join("masters"), "admin:{PLAIN}another\n").unwrap();
    site.dovecot.resume();
    site.roost.await_problem("accounts: the server refused the master login");
    eventually("all have heard", || {
        let health = String::from_utf8(site.roost.output(&["health"]).stdout).unwrap();
        !health.contains("cannot reach") && !health.contains("connection")
    });
    assert!((1..5).contains(&site.refusals()), "{}", site.dovecot.log());
}

/// Each user's place in the list decides whether their refusal comes before any login has worked.
#[test]
fn users_who_cannot_log_in_stop_nobody_else() {
    let mut site = Site::new(&["abe", "ann", "bob"]);
    let proxy = Proxy::to(site.dovecot.port);
    proxy.hide(&["AUTH=PLAIN"]);
    proxy.script(|it| match it.asks("LOGIN \"abe") || it.asks("LOGIN \"zed") {
        true => it.answer("NO [AUTHENTICATIONFAILED] Authentication failed."),
        false => Verdict::Pass,
    });
    site.connect_through(proxy.port);
    site.roost.spawn(&[]);
    eventually("the others connect", || site.accounts_that_are("connected") == ["ann", "bob"]);
    site.list(&["abe", "ann", "bob", "zed"]);
    site.roost.await_problem("zed: the server refused the login");
    site.roost.await_problem("abe: the server refused the login");
    assert!(site.roost.is_healthy());
    assert_eq!((proxy.count("LOGIN \"abe"), proxy.count("LOGIN \"zed")), (1, 1));

    site.roost.stop();
    let earlier = proxy.commands().len();
    site.roost.start(&[]);
    let first = proxy.commands().into_iter().skip(earlier).find(|it| it.starts_with("LOGIN"));
    let first = first.unwrap();
    assert!(
        first.contains("ann") || first.contains("bob"),
        "who has logged in goes first: {first}"
    );
}

#[test]
fn more_accounts_than_connections_take_turns_and_sleep_outside_memory() {
    let names = users(12);
    let mut site = Site::new(&names);
    let mut owners: Vec<_> = names.iter().map(|user| site.tidy_owner(user)).collect();
    let proxy = Proxy::to(site.dovecot.port);
    site.connect_through(proxy.port);
    site.limit_connections(4);
    site.roost.configure("start = \"on\"\nsweep_interval = \"1s\"");
    site.roost.start(&[]);
    site.await_asleep(9);
    site.roost.sync();
    owners.iter_mut().for_each(|owner| owner.deliver(&list("rust", 30)));
    owners.iter_mut().for_each(|owner| owner.await_in(&list("rust", 30), "Rust"));

    let (name, owner) = (&names[5], &mut owners[5]);
    eventually("the one that is active has a seat", || {
        owner.append("INBOX", "\\Seen", &list("chatter", fastrand::usize(..1 << 30)));
        site.roost.run(&["sync", "-a", name]);
        site.accounts_that_are("connected").contains(name)
    });
    let descriptors = format!("/proc/{}/fd", site.roost.pid());
    eventually("sleeping accounts have closed their stores", || {
        let open = fs::read_dir(&descriptors)
            .unwrap()
            .filter_map(|it| fs::read_link(it.ok()?.path()).ok());
        open.filter(|path| path.ends_with("format")).count() <= 2
    });
    eventually("turns open no folder", || {
        let (looks, lists) =
            (proxy.count("EXAMINE") + proxy.count("SELECT"), proxy.count("AUTHENTICATE"));
        eventually("ten turns pass", || proxy.count("AUTHENTICATE") > lists + 10);
        looks == proxy.count("EXAMINE") + proxy.count("SELECT")
    });
    // The proxy notices a moment late that a connection has ended.
    assert!(proxy.most_connections() <= 5, "{}", proxy.most_connections());

    site.roost.stop();
    owners.iter_mut().for_each(|owner| owner.deliver(&list("rust", 31)));
    site.roost.start(&[]);
    owners.iter_mut().for_each(|owner| owner.await_in(&list("rust", 31), "Rust"));
    assert!(!site.roost.log().contains("ERROR"));
}

#[test]
fn a_sleeping_account_wakes_for_its_snoozed_mail() {
    let names = users(5);
    let mut site = Site::new(&names);
    site.limit_connections(3);
    site.roost.configure("start = \"on\"\nsweep_interval = \"1s\"\nsnooze.enabled = true");
    let set_clock = site.roost.fake_clock();
    let mut owners: Vec<_> = names.iter().map(|user| site.dovecot.owner(user)).collect();
    owners.iter_mut().for_each(|owner| owner.deliver(&list("rust", 1)));
    site.roost.start(&[]);
    site.roost.sync();
    owners.iter_mut().for_each(|owner| owner.drag(&list("rust", 1), "INBOX", "Snooze/2 hours"));
    site.roost.sync();
    site.await_asleep(4);
    set_clock("+130m");
    owners.iter_mut().for_each(|owner| owner.await_in(&list("rust", 1), "INBOX"));
}

#[test]
fn hundreds_of_accounts_need_few_descriptors() {
    let names = users(150);
    let mut site = Site::new(&names);
    site.limit_connections(10);
    site.roost.spawn_after("ulimit -n 160");
    site.await_asleep(142);
    assert_eq!(site.roost.json(&["status"]).as_array().unwrap().len(), 150);
    assert!(site.roost.is_healthy() && !site.roost.log().contains("ERROR"));
    site.roost.stop();
    let mut status = std::process::Command::new("sh");
    let command = site.roost.command(&["status"]);
    status.args(["-c", "ulimit -n 80; exec \"$@\"", "sh"]).arg(command.get_program());
    assert!(status.args(command.get_args()).output().unwrap().status.success());
}

#[test]
fn dovecots_delivery_wakes_a_sleeping_account() {
    let names = users(5);
    let (mut site, port) = Site::waking(&names, &[]);
    let mut owners: Vec<_> = names.iter().map(|user| site.tidy_owner(user)).collect();
    site.limit_connections(3);
    site.roost.configure("start = \"on\"\nsweep_interval = \"24h\"");
    // With no daemon, mail is delivered all the same.
    owners[0].deliver(&list("chatter", 0));
    site.roost.start(&[]);
    site.roost.sync();
    site.await_asleep(4);
    for owner in &mut owners {
        owner.deliver(&list("rust", 30));
        owner.await_in(&list("rust", 30), "Rust");
    }
    assert_eq!(site.dovecot.log().matches("cannot wake mailroost").count(), 1);

    let call = |secret: &str, body: &str| {
        let url = format!("http://127.0.0.1:{port}/wake");
        let patience = crate::harness::PATIENCE;
        mailroost::http::post(&url, &[("Authorization", secret)], body, patience).unwrap().status
    };
    let (bearer, known) =
        (format!("Bearer {}", "t".repeat(32)), r#"{"user": "User1@example.org"}"#);
    assert_eq!(
        [call(&bearer, known), call(&bearer, r#"{"user": "x"}"#), call(&bearer, "{")],
        [200, 404, 400]
    );
    assert_eq!([call("Bearer t", known), call("", known)], [401, 401]);
}

#[test]
fn a_server_that_ignores_master_user_has_nothing_done_in_the_masters_mailbox() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let dovecot = Dovecot::start(&[]);
    let mut admin = dovecot.owner("admin");
    admin.deliver(&list("rust", 1));
    let proxy = Proxy::to(dovecot.port);
    let as_master = BASE64_STANDARD.encode("owner\0admin\0pass");
    proxy.script(move |it| match it.from_client && it.text.trim() == as_master {
        true => Verdict::Replace(BASE64_STANDARD.encode("\0admin\0pass") + "\r\n"),
        false => Verdict::Pass,
    });
    let roost = Roost::over_plain(proxy.port, "owner");
    roost.configure("master_user = \"admin\"");
    assert!(roost.fails(&["sync"]).contains("{user}%admin"));
    assert_eq!(proxy.count("SELECT") + proxy.count("EXAMINE"), 0);

    // A master who has a mailbox is no fault where the server heeds the name.
    proxy.pass_everything();
    fs::write(dovecot.path().join("masters"), "admin:{PLAIN}pass\n").unwrap();
    dovecot.stop();
    dovecot.resume();
    assert_eq!(roost.json(&["sync"])[0]["messages"], 0);
    let logins = proxy.count("AUTHENTICATE");
    roost.sync();
    assert_eq!(proxy.count("AUTHENTICATE"), logins + 1, "the check is not repeated");
}

#[test]
fn init_and_doctor_set_up_a_site() {
    let site = Site::new(&users(60));
    let (roost, dovecot) = (&site.roost, &site.dovecot);
    fs::write(roost.path("config.toml"), "state_dir = \"state\"\n").unwrap();
    let init = |password: &str| {
        fs::write(roost.path("typed"), password).unwrap();
        let mut init = roost.command(&["init", "--host", "127.0.0.1", "--login", "{user}*admin"]);
        init.args(["--port", &(dovecot.port + 1).to_string(), "--ca-file"])
            .arg(dovecot.certificate());
        init.arg("--users-file")
            .arg(roost.path("users"))
            .arg("--password-file")
            .arg(roost.path("typed"));
        let output = init.output().unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let (done, said) = init("wrong");
    assert!(!done && said.contains("nothing was written"), "{said}");
    let (done, said) = init(MASTER_PASSWORD);
    assert!(done && said.contains("60 users"), "{said}");
    assert!(init(MASTER_PASSWORD).1.contains("already has a site"));

    roost.configure("[accounts.nobody]\nstart = \"on\"");
    let logins = site.logins();
    let said = roost.run(&["doctor"]);
    for text in ["60 users", "take turns", "imap-login", "accounts.nobody"] {
        assert!(said.contains(text), "{said}");
    }
    assert!(site.logins() <= logins + 2, "one user stands for all");
    assert!(roost.run(&["doctor", "-a", "user7@example.org"]).contains("as user7@example.org"));
}
