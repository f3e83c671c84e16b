use base64::prelude::{BASE64_STANDARD, Engine};
use mailroost::clause::Template;
use mailroost::export::{Folder, Format};
use mailroost::message::{Identity, Message};

use crate::pigeonhole::{Pigeonhole, by_clauses};
use crate::{clause, hostile_text, pinned, write};

/// Checks where each header block is filed, and that the clauses themselves agree.
fn expect(folders: &[Folder], cases: &[(&str, Option<&str>)]) {
    let export = write(Format::Sieve, folders);
    assert_eq!(export.left_out, []);
    let names: Vec<_> = folders.iter().map(|folder| &*folder.server_name).collect();
    let server = Pigeonhole::compile(&export.text, &names).unwrap();
    for &(headers, folder) in cases {
        let raw = format!("{headers}\n\ntext\n").into_bytes();
        assert_eq!(server.deliver(&raw).unwrap().as_deref(), folder, "{headers}\n{}", export.text);
        let message = Message::parse(&raw, Identity(0), 0);
        assert_eq!(by_clauses(&export, &message).unwrap().as_deref(), folder, "{headers}");
    }
}

#[test]
fn each_test_matches_what_its_clause_matches() {
    let cases = [
        ("list is a.example.org", "List-Id: Talk\n <A.example.org>", "List-Id: <b.a.example.org>"),
        ("list is a*", "List-Id: a*", "List-Id: <ab>"),
        (
            "from is a@example.org",
            "From: Desk <A@example.org>",
            "From: \"a@example.org\" <b@example.org>",
        ),
        ("domain is example.org", "From: a@example.org", "From: a@mail.example.org"),
        ("delivered-to is a@example.org", "X-Original-To: a@example.org", "To: a@example.org"),
        ("to is a@example.org", "To: b@example.org, a@example.org", "Cc: a@example.org"),
        ("cc is a@example.org", "Cc: a@example.org", "To: a@example.org"),
        ("recipient is a@example.org", "Cc: a@example.org", "Cc: ba@example.org"),
        ("from has desk", "From: Help Desk <a@example.org>", "From: helpdesk@example.org"),
        ("to has desk", "To: help_desk@example.org", "Cc: desk@example.org"),
        ("cc has desk", "Cc: desk@example.org", "To: desk@example.org"),
        ("recipient has desk", "Cc: desk@example.org", "From: desk@example.org"),
        ("subject has caf", "Subject: [CAF] open", "Subject: café"),
        ("subject has café", "Subject: =?iso-8859-1?q?CAF=C9?=", "Subject: cafés"),
        ("subject has 請求", "Subject: ご請求書", "Subject: 請 求"),
        ("subject contains \"é (a\"", "Subject: CAFÉ (Avril)", "Subject: é a"),
        (
            "cc has desk and not subject has re",
            "Cc: desk@x\nSubject: red",
            "Cc: desk@x\nSubject: “Re”",
        ),
        ("list is a and not to is a@x", "List-Id: <a>", "List-Id: <a>\nTo: b@x, a@x"),
    ];
    for (clause, hit, miss) in cases {
        expect(&[pinned("A/b", clause)], &[(hit, Some("A/b")), (miss, None)]);
    }
}

#[test]
fn the_script_reads_as_far_down_a_recipient_list_as_mailroost() {
    let after = |others| format!("To: {}desk@x", "\"Team, b@x\" <b@x>,\n ".repeat(others));
    for clause in ["to is desk@x", "recipient has desk"] {
        expect(&[pinned("A", clause)], &[(&after(31), Some("A")), (&after(32), None)]);
    }
}

#[test]
fn spam_and_forgeries_are_not_filed() {
    let forged = "Authentication-Results: mx.example.org; dmarc=fail\nFrom: bank@example.org";
    let folders = [pinned("Bank", "from is bank@example.org"), pinned("List", "list is a")];
    expect(
        &folders,
        &[
            ("X-Spam-Status: No, tests=BAYES_00\nFrom: bank@example.org", Some("Bank")),
            ("X-Spam-Status: Yes, score=9\nFrom: bank@example.org", None),
            ("X-Spam-Flag: YES\nList-Id: <a>", None),
            ("X-Rspamd-Action: add header\nList-Id: <a>", None),
            (forged, None),
            (&format!("{forged}\nList-Id: <a>"), Some("List")),
        ],
    );
}

#[test]
fn the_first_clause_wins_even_when_it_is_for_inbox() {
    let folders = [
        pinned("Wide", "list is a"),
        pinned("Narrow", "list is a and cc is b@x"),
        pinned("INBOX", "list is a and to is owner@x"),
    ];
    expect(
        &folders,
        &[
            ("List-Id: <a>", Some("Wide")),
            ("List-Id: <a>\nCc: b@x", Some("Narrow")),
            ("List-Id: <a>\nTo: owner@x", None),
        ],
    );
}

#[test]
fn mail_stays_in_inbox_when_its_folder_is_gone_or_its_word_in_doubt() {
    let folders = [
        pinned("Gone", "list is a"),
        pinned("Word", "subject has bill"),
        pinned("Rest", "to is b@x"),
    ];
    let server =
        Pigeonhole::compile(&write(Format::Sieve, &folders).text, &["Word", "Rest"]).unwrap();
    for headers in ["List-Id: <a>", "Subject: “bill”"] {
        assert_eq!(server.deliver(format!("{headers}\nTo: b@x\n\n").as_bytes()).unwrap(), None);
    }
}

#[test]
fn an_empty_script_is_valid() {
    expect(&[], &[("From: a@example.org", None)]);
}

#[test]
fn hostile_text_stays_text() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let (name, text) = (format!("F{}", hostile_text(&mut random)), hostile_text(&mut random));
        let subject =
            format!("Subject: =?utf-8?b?{}?=", BASE64_STANDARD.encode(text.to_uppercase()));
        let folders = [pinned(&name, &clause(Template::SubjectContains, &text))];
        expect(&folders, &[(&subject, Some(&name)), ("Subject: plain", None)]);
    }
}
