//! Seeing and steering, with and without the daemon.

use std::os::unix::fs::PermissionsExt;

use mailroost::api::Request;
use mailroost::daemon::control;
use mailroost::words::Worded;

use crate::harness::mail::{letter, list, news, personal, receipt};
use crate::harness::{Roost, Story};

#[test]
fn reports_are_the_same_with_and_without_the_daemon() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    owner.deliver(&news(4));
    roost.sync();
    let commands = [&["rules"][..], &["log"], &["explain", "issue 4"], &["top"]];
    let through_daemon = commands.map(|command| (roost.run(command), roost.json(command)));
    assert_eq!(roost.json(&["status"])[0]["daemon"], true);
    roost.stop();
    assert_eq!(commands.map(|command| (roost.run(command), roost.json(command))), through_daemon);
    assert_eq!(roost.json(&["status"])[0]["messages"], 5);
    assert!(roost.fails(&["health"]).contains("no daemon"));

    let explanation = &through_daemon[2].0;
    for part in ["It was filed in News because", "garden.example", "If that is wrong", "undo"] {
        assert!(explanation.contains(part), "{part} is missing from {explanation}");
    }
    let figures = roost.run(&["explain", "issue 4", "--verbose"]);
    for part in ["Folder: News", "Spam:", "Priority:", "log-odds"] {
        assert!(figures.contains(part) && !explanation.contains(part), "{part} in {figures}");
    }
    assert!(roost.run(&["explain", "personal-0@example.org"]).contains("left in INBOX because"));
}

#[test]
fn undo_works_by_action_folder_and_time() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    owner.deliver_all((4..=7).map(news));
    roost.sync();
    let first = roost.records("filed")[0]["id"].to_string();
    roost.run(&["undo", &first]);
    owner.expect(&news(4), "INBOX");
    assert!(!roost.output(&["undo", &first]).status.success());

    roost.stop();
    owner.drag(&news(5), "News", "Trash");
    assert_eq!(roost.json(&["undo", "--until", "1h"])["done"], 0);
    assert_eq!(roost.json(&["undo", "--folder", "news", "--since", "1h"])["done"], 2);
    roost.sync();
    owner.expect(&news(5), "Trash");
    [4, 6, 7].into_iter().for_each(|issue| owner.expect(&news(issue), "INBOX"));
    assert_eq!(owner.count("News"), 3, "the owner's own drags are not undone");
    assert!(roost.fails(&["undo"]).contains("say what to undo"));
}

#[test]
fn a_mistyped_undo_does_nothing_and_says_why() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.deliver(&news(4));
    roost.sync();
    let action = roost.records("filed")[0]["id"].to_string();
    let cases: [(&[&str], &str); 6] = [
        (&["undo", "--since", "27-01-07"], "year first and in full"),
        (&["undo", "--since", "1h", "--until", "2h"], "later than --until"),
        (&["undo", "--folder", "Nwes"], "did you mean \"News\""),
        (&["log", "--folder", "Nwes"], "did you mean \"News\""),
        (&["undo", "--batch", "77"], "no sweep"),
        (&["undo", &action, "--folder", "INBOX"], "does not fit"),
    ];
    for (arguments, cause) in cases {
        assert!(roost.fails(arguments).contains(cause), "{arguments:?}");
    }
    owner.expect(&news(4), "News");

    owner.rename("News", "Garden");
    roost.sync();
    assert_eq!(roost.json(&["undo", "--folder", "News"])["done"], 1, "by the name that it had");
}

#[test]
fn an_action_is_undone_once_however_often_it_is_named() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.deliver(&news(4));
    roost.sync();
    let action = roost.records("filed")[0]["id"].to_string();
    roost.run(&["undo", &action, &action]);
    assert_eq!(roost.records("undo").len(), 1);
}

#[test]
fn a_command_without_the_daemon_files_nothing_on_the_side() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    roost.stop();
    owner.deliver(&news(4));
    roost.run(&["suggest"]);
    owner.expect(&news(4), "INBOX");
    roost.sync();
    owner.expect(&news(4), "News");
}

#[test]
fn pinned_clauses_act_and_disabled_ones_do_not() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    owner.create("Receipts");
    roost.sync();
    roost.run(&["rules", "add", "Receipts", "from is \"orders@shop.example\""]);
    let learned =
        roost.json(&["rules"])["rules"][0]["clauses"][0]["text"].as_str().unwrap().to_owned();
    assert_eq!(roost.json(&["rules", "try", &learned])["folders"]["News"], 3);
    roost.run(&["rules", "disable", "News", &learned]);
    assert!(roost.fails(&["rules", "add", "News", "from iz \"x\""]).contains('^'));
    assert!(roost.fails(&["rules", "add", "Newz", &learned]).contains("did you mean \"News\""));
    roost.kill();

    owner.deliver_all([receipt(1), news(4)]);
    roost.sync();
    owner.expect(&receipt(1), "Receipts");
    owner.expect(&news(4), "INBOX");
}

#[test]
fn preview_reports_on_the_live_account_and_changes_nothing() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Rust");
    owner.append_all("Rust", "", 9, (0..80).map(|number| list("rust", number)));
    owner.append_all("INBOX", "", 9, (0..40).map(personal));
    let before = owner.everything();
    let report = roost.json(&["preview"]);
    assert_eq!(report["messages"], 120);
    assert!(report["filing"]["folders"]["Rust"]["filed"].as_u64().unwrap() > 40, "{report}");
    assert_eq!(owner.everything(), before);
    assert!(!roost.path("state/accounts").exists(), "a preview is not a first start");
}

#[test]
fn a_suggestion_is_accepted_swept_and_undone_as_one_batch() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    for day in 0..20 {
        owner.append_all(
            "INBOX",
            "\\Seen",
            60 - day as i64 * 3,
            (day * 4..day * 4 + 4).map(|number| list("beekeeping", number)),
        );
        owner.append_all(
            "INBOX",
            "\\Seen",
            60 - day as i64 * 3,
            [personal(day), receipt(day % 3 + day * 3)],
        );
    }
    roost.start(&[]);
    let suggestion = roost.json(&["suggest"])[3].clone();
    assert_eq!(suggestion["count"], 80);
    roost.run(&[
        "suggest",
        "--accept",
        suggestion["name"].as_str().unwrap(),
        "--as",
        "Lists/Bienen & Co",
    ]);
    owner.deliver(&list("beekeeping", 80));
    owner.await_in(&list("beekeeping", 80), "Lists/Bienen & Co");

    let learned = roost.learned();
    assert!(roost.run(&["sweep"]).contains("Nothing was moved"));
    assert_eq!(owner.count("INBOX"), 120);
    let batch = roost.json(&["sweep", "--yes"])["batch"].to_string();
    assert_eq!(owner.count("INBOX"), 40);
    roost.run(&["undo", "--batch", &batch]);
    assert_eq!(owner.count("INBOX"), 120);
    assert!(roost.lessons().is_empty(), "neither the sweep nor its undo is a lesson");
    assert_eq!(roost.learned(), learned);
}

#[test]
fn mail_cannot_steer_the_terminal() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    let subject = "=?utf-8?q?Garden_Weekly_=1B[2J=0Aforged=C2=9B?=";
    roost.run(&["rules", "pin", "News", "from is letter@garden.example"]);
    owner.deliver(&letter("hostile", "letter@garden.example", subject, "", "compost"));
    roost.sync();
    for command in [&["log"][..], &["explain"], &["top"], &["log", "--json"]] {
        let output = roost.run(command);
        assert!(
            output.contains("forged")
                && !output.contains(['\x1b', '\u{9b}'])
                && !output.contains("\nforged"),
            "{output}"
        );
    }
}

#[test]
fn the_state_is_private_and_holds_no_body_after_a_clean_stop() {
    let Story { mut roost, owner: _owner, dovecot: _server } = Story::trained();
    roost.stop();
    for entry in walkdir::WalkDir::new(roost.path("state")) {
        let entry = entry.unwrap();
        assert_eq!(
            std::fs::metadata(entry.path()).unwrap().permissions().mode() & 0o077,
            0,
            "{entry:?}"
        );
    }
    let retained: Vec<_> = roost.account().examples().map(Result::unwrap).collect();
    assert_eq!(retained.len(), 4);
    assert!(retained.iter().all(|(message, _)| message.excerpts == Default::default()));
}

/// As the dashboard asks, with other things happening between one request and the next.
fn ask(roost: &Roost, request: Request) -> Worded {
    let daemon = control::connect(&roost.path("state")).unwrap().unwrap();
    control::ask(daemon, "me", request, |_| ()).unwrap().into()
}

#[test]
fn a_sweep_whose_folder_has_been_thrown_away_moves_nothing() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.append_all("INBOX", "\\Seen", 30, (10..20).map(news));
    let plan = ask(&roost, Request::PlanSweep { folder: None, except: Default::default() }).json;
    assert_eq!(plan["messages"], 10);
    owner.rename("News", "Trash/News");
    assert!(
        !ask(
            &roost,
            Request::Sweep {
                plan: plan["plan"].as_u64().unwrap() as u32,
                except: Default::default()
            }
        )
        .succeeded
    );
    assert_eq!(owner.count("Trash/News"), 3);
}

#[test]
fn undoing_a_correction_returns_the_message_and_the_lesson() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.create("Other");
    owner.deliver(&news(4));
    roost.sync();
    let record = roost.records("filed")[0]["id"].as_u64().unwrap() as u32;
    let correction = ask(&roost, Request::Correct { record, folder: "Other".into() }).json;
    roost.run(&["undo", &correction["actions"][0]["id"].to_string()]);
    owner.expect(&news(4), "News");
    assert_eq!(
        roost.lessons()[3..],
        ["belongs in Other", "was put back, so its last move teaches nothing"]
    );
    assert!(!roost.learned().0.contains_key("Other"));
}
