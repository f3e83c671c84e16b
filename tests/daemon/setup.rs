//! Configs and connections, good and bad. Each bad one gets a line with the cause and the remedy.

use std::fs;

use rustix::process::Signal;

use crate::harness::mail::{list, news};
use crate::harness::{Dovecot, Roost, Story, eventually, free_ports, train};

#[track_caller]
pub fn expect_one_line(roost: &Roost, command: &str, parts: &[&str]) {
    let error = roost.fails(&[command]);
    assert!(error.lines().count() == 1 && parts.iter().all(|part| error.contains(part)), "{error}");
    assert!(!error.contains('`') && !error.contains("os error"), "{error}");
}

#[test]
fn connection_faults_name_their_remedy() {
    let dovecot = Dovecot::start(&[]);
    let roost = Roost::over_tls(&dovecot, "owner");
    roost.configure("tls_name = \"elsewhere.example\"");
    expect_one_line(&roost, "sync", &["not trusted", "tls_name"]);

    let roost = Roost::with_config(&Roost::plain_account("me", dovecot.port + 1, "owner"));
    expect_one_line(&roost, "sync", &["not trusted", "ca_file"]);

    let roost = Roost::with_config(&Roost::plain_account("me", dovecot.port, "owner"));
    expect_one_line(&roost, "sync", &["does not speak TLS", "starttls"]);

    let roost = Roost::over_tls(&dovecot, "owner");
    fs::write(roost.path("password"), "wrong").unwrap();
    expect_one_line(&roost, "sync", &["refused the login", "password"]);
    fs::remove_file(roost.path("password")).unwrap();
    expect_one_line(&roost, "sync", &["password_file", "permissions"]);

    expect_one_line(
        &Roost::over_plain(free_ports(), "owner"),
        "sync",
        &["cannot reach", "\"port\""],
    );
}

#[test]
fn config_faults_name_their_remedy() {
    let cases: [(&str, &[&str]); 19] = [
        ("sieve.port = 143.7", &["accounts.me.sieve.port", "whole number"]),
        ("sieve.port = 0", &["from 1 to 65535"]),
        ("sieve.port = \"on\"", &["whole number"]),
        ("precision = true", &["accounts.me.precision", "a number"]),
        ("rules_only = 2", &["true or false"]),
        ("tls_name = 1.10", &["tls_name", "in quotes"]),
        ("spam.folder = [\"Junk\"]", &["spam.folder", "in quotes"]),
        ("spam.spam_phrases = true", &["must be a list"]),
        ("Port = 2", &["accounts.me.port", "set twice"]),
        ("pol_interval = \"1s\"", &["accounts.me.pol_interval", "did you mean \"poll_interval\""]),
        ("[accounts.me.spam]\nfoldr = \"x\"", &["did you mean \"folder\""]),
        ("security = \"ssl\"", &["choose one of: tls, starttls, plain"]),
        ("digest_at = \"dawn\"", &["digest_at", "07:00"]),
        ("hook.url = \"ntfy.example.org/mail\"", &["hook.url", "https://"]),
        ("oauth.provider = \"google\"", &["exactly one of"]),
        ("precision = 95", &["from 0.5 to 1"]),
        ("password = \"second\"", &["exactly one of"]),
        ("poll_interval = \"soon\"", &["poll_interval"]),
        ("[accounts.me.priority]\nmark = \"a) UID EXPUNGE\"", &["priority.mark"]),
    ];
    for (lines, parts) in cases {
        let roost = Roost::over_plain(1, "owner");
        roost.edit_config(|config| config.replace("security = \"plain\"\n", "") + lines);
        expect_one_line(&roost, "run", parts);
        assert_eq!(roost.output(&["run"]).status.code(), Some(78));
    }
    let roost = Roost::over_plain(1, "owner");
    roost.edit_config(|config| config.replace("127.0.0.1", "mail.example.org"));
    expect_one_line(&roost, "status", &["unprotected", "allow_plain"]);

    roost.configure("password = \"hunter2");
    expect_one_line(&roost, "status", &["line 9"]);
    assert!(!roost.fails(&["status"]).contains("hunter2"));
}

#[test]
fn a_second_daemon_is_refused() {
    let mut story = Story::new();
    story.roost.start(&[]);
    expect_one_line(&story.roost, "run", &["in use", "state_dir"]);
    assert!(story.roost.is_healthy());
}

#[test]
fn starttls_works_with_files_as_windows_saves_them() {
    let dovecot = Dovecot::start(&[]);
    let roost = Roost::with_config(&Roost::plain_account("Me", dovecot.port, "owner"));
    roost.configure(&format!("\nSecurity = \"STARTTLS\"\nca_file = {:?}", dovecot.certificate()));
    roost.edit_config(|config| format!("\u{feff}{}", config.replace('\n', "\r\n")));
    fs::write(roost.path("password"), "\u{feff}pass\r\n").unwrap();
    roost.sync();
    eventually("Dovecot logs it", || {
        dovecot.log().lines().any(|line| line.contains("user=<owner>") && line.contains("TLS"))
    });
}

#[test]
fn files_in_utf16_work_and_other_encodings_are_named() {
    let dovecot = Dovecot::start(&[]);
    let roost = Roost::over_plain(dovecot.port, "owner");
    for file in ["config.toml", "password"].map(|name| roost.path(name)) {
        let text = format!("\u{feff}{}", fs::read_to_string(&file).unwrap());
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for unreadable in [&utf16[2..], b"# caf\xe9\n"] {
            fs::write(&file, unreadable).unwrap();
            expect_one_line(&roost, "sync", &["save it as UTF-8"]);
        }
        fs::write(&file, utf16).unwrap();
        roost.sync();
    }
}

#[test]
fn a_special_folder_that_cannot_serve_is_reported() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Rubbish");
    let config = fs::read_to_string(roost.path("config.toml")).unwrap();
    for (lines, is_reported) in [
        ("spam.folder = \"INBOX\"", true),
        ("spam.folder = \"Trash\"", true),
        ("spam.folder = \"Rubbish\"\nfolders.Rubbish.mode = \"exclude\"", true),
        ("priority.later_folder = \"Sent\"", true),
        ("spam.folder = \"rubbish\"", false),
    ] {
        roost.edit_config(|_| format!("{config}{lines}\n"));
        roost.output(&["sync"]);
        for command in ["status", "doctor"] {
            let report = String::from_utf8(roost.output(&[command]).stdout).unwrap();
            assert_eq!(
                report.contains("the setting does nothing"),
                is_reported,
                "{lines}: {report}"
            );
        }
    }
}

#[test]
fn the_environment_alone_is_a_config() {
    let dovecot = Dovecot::start(&[]);
    fs::write(dovecot.path().join("passwords"), "utf8:{PLAIN}0 pä\"ss\\wörd\n").unwrap();
    let mut roost = Roost::with_config("");
    let long_state_dir = roost.path(&"deep/".repeat(30));
    let settings = [
        ("STATE_DIR", long_state_dir.to_str().unwrap()),
        ("ACCOUNTS__ME__HOST", "localhost"),
        ("ACCOUNTS__ME__PORT", &dovecot.port.to_string()),
        ("ACCOUNTS__ME__SECURITY", "plain"),
        ("ACCOUNTS__ME__USERNAME", "utf8"),
        ("ACCOUNTS__ME__PASSWORD_COMMAND", "printf '%s\\n' '0 pä\"ss\\wörd'"),
        ("ACCOUNTS__ME__GRAMMAR", "no_negation, no_conjunction"),
        ("ACCOUNTS__ME__RULES_ONLY", "true"),
    ];
    roost.environment =
        settings.map(|(key, value)| (format!("MAILROOST__{key}"), value.to_owned())).into();
    roost.start(&[]);
    roost.environment.push(("MAILROOST__ACCOUNTS__ME__PROT".into(), "1".into()));
    expect_one_line(&roost, "status", &["environment", "did you mean \"port\""]);
}

#[test]
fn a_master_user_logs_in_for_the_owner() {
    let dovecot = Dovecot::start(&[]);
    fs::write(dovecot.path().join("masters"), "admin:{PLAIN}master secret\n").unwrap();
    dovecot.owner("owner").deliver(&news(1));
    let roost = Roost::over_tls(&dovecot, "owner");
    roost.configure("master_user = \"admin\"");
    fs::write(roost.path("password"), "master secret").unwrap();
    assert_eq!(roost.json(&["sync"])[0]["messages"], 1);
}

#[test]
fn a_daemon_with_many_accounts_files_for_each() {
    let dovecot = Dovecot::start(&[]);
    let mut owners: Vec<_> =
        (0..10).map(|number| dovecot.owner(&format!("user{number}"))).collect();
    for owner in &mut owners {
        owner.create("Rust");
        owner.append_all("Rust", "\\Seen", 9, (0..30).map(|number| list("rust", number)));
    }
    let mut roost = Roost::with_config(
        &owners
            .iter()
            .map(|owner| Roost::tls_account(&owner.user, &dovecot, &owner.user))
            .collect::<String>(),
    );
    roost.start(&[]);
    roost.sync();
    owners.iter_mut().for_each(|owner| owner.deliver(&list("rust", 30)));
    owners.iter_mut().for_each(|owner| owner.await_in(&list("rust", 30), "Rust"));
    roost.sync();
    assert!(roost.run(&["log", "--account", "user9"]).contains("filed in Rust"));
    assert!(!roost.log().contains("ERROR"));
}

#[test]
fn accounts_are_independent_and_change_on_reload() {
    let Story { mut roost, mut owner, dovecot } = Story::new();
    train(&mut owner, &roost);
    let good = fs::read_to_string(roost.path("config.toml")).unwrap();
    roost.configure(&Roost::plain_account("down", free_ports(), "owner"));
    roost.spawn(&[]);
    roost.await_log("cannot reach");
    owner.deliver(&news(4));
    owner.await_in(&news(4), "News");
    assert!(!roost.is_healthy());
    assert!(roost.fails(&["rules"]).contains("--account"));

    let mut other = dovecot.owner("other");
    other.create("News");
    roost.edit_config(|_| good + &Roost::tls_account("other", &dovecot, "other"));
    roost.run(&["reload"]);
    eventually("the failing account is gone", || roost.is_healthy());
    other.deliver(&news(4));
    roost.sync();
    other.expect(&news(4), "INBOX");
    assert_eq!(
        roost.log().matches("connected to").count(),
        2,
        "the unchanged account kept its connection"
    );

    roost.configure("nonsense = 1");
    assert!(roost.fails(&["reload"]).contains("nonsense"));
    roost.signal(Signal::HUP);
    roost.await_log("kept the old config");
    owner.deliver(&news(5));
    owner.await_in(&news(5), "News");
}
