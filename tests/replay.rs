//! `replay` over mail as people have it stored.

use std::fs;
use std::path::Path;
use std::time::Duration;

use mailroost::replay::{self, Options, source};
use serde_json::Value;
use tempfile::TempDir;

fn tree(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, content) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    root
}

/// An mbox entry that arrived on this day of January.
fn entry(day: u32, subject: &str) -> String {
    format!("From MAILER-DAEMON Mon Jan {day:2} 10:00:00 2024\nSubject: {subject}\n\nText.\n\n")
}

/// `folder#index subject` for each message, in arrival order.
fn contents(root: &Path) -> Vec<String> {
    let mailbox = source::read(root).unwrap();
    let describe = |letter: &replay::Letter| {
        format!(
            "{}#{} {}",
            mailbox.folders[letter.folder].name, letter.index, letter.message.subject
        )
    };
    mailbox.letters.iter().map(describe).collect()
}

/// Forty posts to each of two lists, and as many personal messages, one an hour.
fn two_lists() -> TempDir {
    let folder = |hour: u32, name: &str| -> String {
        let post = |number: u32| {
            let (day, hour) = (1 + number / 8, number % 8 * 3 + hour);
            let list = if name == "me" {
                String::new()
            } else {
                format!("List-Id: <{name}.example.org>\n")
            };
            format!(
                "From x Mon Jan {day} {hour:02}:00:00 2024\nFrom: user{number}@example.org\n\
                 To: {name}@example.org\n{list}Subject: item{number}{name}\n\nAbout {name}.\n\n"
            )
        };
        (0..40).map(post).collect()
    };
    let [inbox, dev, users] = [folder(0, "me"), folder(1, "dev"), folder(2, "users")];
    let sent = entry(2, "mine");
    tree(&[
        ("INBOX.mbox", &inbox),
        ("Lists/dev.mbox", &dev),
        ("Lists/users.mbox", &users),
        ("Sent.mbox", &sent),
    ])
}

#[test]
fn an_mbox_tree_is_merged_in_arrival_order() {
    let inbox = format!("\u{feff}{}{}", entry(1, "a"), entry(4, "d")).replace('\n', "\r\n");
    let root = tree(&[
        ("inbox.MBOX", &inbox),
        ("Lists/dev.mbox", &entry(3, "c")),
        ("Exported.mbox/mbox", &entry(2, "b")),
        ("Trash.mbox", &entry(5, "deleted")),
        ("Drafts.mbox", &entry(6, "unsent")),
        ("Empty.mbox", ""),
    ]);
    assert_eq!(contents(root.path()), ["INBOX#0 a", "Exported#0 b", "Lists/dev#0 c", "INBOX#1 d"]);
    assert_eq!(contents(&root.path().join("Lists/dev.mbox")), ["dev#0 c"]);
}

#[test]
fn from_lines_are_told_from_text_and_unescaped() {
    let mbox = "From a@example.org Mon Jan 1 12:00 +0300 2024\nSubject: zone\n\n\
        >From one\n>>From two\nsee >From three\n\nFrom here on, text.\nMore.\n\n\
        From \nDate: Mon, 1 Jan 2024 10:00:00 +0000\nSubject: bare\n\nNo blank line follows.\n\
        From \"odd name\"@example.org Mon Jan  1 11:00:00 UTC 2024 remote from relay\nSubject: odd\n\nEnd";
    let root = tree(&[("INBOX", mbox)]);
    assert_eq!(contents(root.path()), ["INBOX#0 zone", "INBOX#1 bare", "INBOX#2 odd"]);
    let first = &source::read(root.path()).unwrap().letters[0].message;
    assert_eq!(first.arrived, 1_704_099_600);
    let text = first.excerpts.text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(text, "From one >From two see >From three From here on, text. More.");
}

#[test]
fn thunderbird_folders_are_read_without_deleted_mail_and_by_their_own_dates() {
    let downloaded = |status: &str, year: u32, subject: &str| {
        format!(
            "From - Mon Jan  1 10:00:00 2024\nX-Mozilla-Status: {status}\n\
             Date: 1 Jan {year} 10:00:00 +0000\nSubject: {subject}\n\nText.\n\n"
        )
    };
    let root = tree(&[
        ("Inbox", &(downloaded("0009", 2019, "deleted") + &downloaded("0001", 2022, "later"))),
        ("Inbox.msf", "// <!-- <mdb:mork:z v=\"1.4\"/> -->"),
        ("Work", ""),
        ("Work.sbd/v1.2", &downloaded("0000", 2020, "earlier")),
    ]);
    assert_eq!(contents(root.path()), ["Work/v1.2#0 earlier", "INBOX#0 later"]);
    assert!(source::Index::of(root.path()).unwrap().skipped.is_empty());
}

#[test]
fn maildirs_are_read_in_both_layouts() {
    let root = tree(&[
        ("cur/1700000004.a.host:2,S", "Subject: d\n\n"),
        ("cur/1700000005.a.host:2,ST", "Subject: trashed\n\n"),
        ("new/1700000001.a.host", "Subject: a\n\n"),
        ("tmp/1700000000.a.host", "Subject: unfinished\n\n"),
        ("dovecot-uidlist", "3 V1 N1\n"),
        (".Lists.B&APw-ro/cur/1700000002.a.host:2,", "Subject: b\n\n"),
        ("Work/Plans/cur/1700000003.a.host:2,", "Subject: c\n\n"),
    ]);
    assert_eq!(
        contents(root.path()),
        ["INBOX#0 a", "Lists/Büro#0 b", "Work/Plans#0 c", "INBOX#1 d"]
    );
}

#[test]
fn an_unreadable_file_is_named_and_skipped() {
    let root = tree(&[("INBOX.mbox", &entry(1, "a")), ("Garbled.mbox", "\0\x01\x02")]);
    std::os::unix::fs::symlink("nowhere", root.path().join("Dangling.mbox")).unwrap();
    let report = replay::run(root.path(), &Options::default()).unwrap();
    assert_eq!(report.messages, 1);
    let shown = report.to_string();
    assert!(shown.contains("Garbled.mbox: ") && shown.contains("Dangling.mbox: "), "{shown}");
}

#[test]
fn a_path_without_mail_is_an_error() {
    let root = tree(&[("notes.txt", "No mail here.\n")]);
    let error = |path: &Path| replay::run(path, &Options::default()).unwrap_err().to_string();
    assert!(error(root.path()).starts_with("found no mail"));
    assert!(error(&root.path().join("missing")).starts_with("cannot read"));
}

#[test]
fn any_mbox_keeps_the_messages_before_its_damage() {
    let pieces =
        ["From ", "\n", "\r\n", ">", "Jan 1 10:00:00 2024", "Date: 9", "\u{feff}", "- ", "x:"];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let damage: String =
            (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let root = tree(&[("INBOX.mbox", &(entry(1, "whole") + &damage))]);
        assert!(contents(root.path()).contains(&"INBOX#0 whole".to_owned()), "{damage:?}");
    }
}

#[test]
fn the_trace_has_a_line_for_each_received_message_and_agrees_with_the_report() {
    let (root, out) = (two_lists(), TempDir::new().unwrap());
    let path = out.path().join("trace");
    let report =
        replay::run(root.path(), &Options { trace: Some(path.clone()), ..Options::default() })
            .unwrap();
    let trace = fs::read_to_string(path).unwrap();
    let lines: Vec<Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 120);
    // A folder's first message is scored before the folder is known.
    let second = r#"{"folder":"Lists/dev","index":0,"guess":"INBOX","moved_to":null,"when":null,"kind":"discussion","spam":"#;
    assert!(trace.lines().nth(1).unwrap().starts_with(second), "{}", lines[1]);
    assert!(lines.iter().all(|line| line["spam"].is_f64() && line["priority"].is_f64()));

    let right = lines.iter().filter(|line| line["moved_to"] == line["folder"]).count();
    assert!(right >= 60, "{report}");
    assert_eq!((report.filing.right_moves, report.filing.wrong_moves), (right, 0));
    assert_eq!(report.filing.coverage, Some(right as f64 / 80.0));
    assert!(report.to_string().contains(r#"list is "dev.example.org""#), "{report}");
}

#[test]
fn late_labels_teach_nothing_until_they_are_due() {
    let options = Options { lesson_delay: Duration::MAX, ..Options::default() };
    let report = replay::run(two_lists().path(), &options).unwrap();
    assert_eq!((report.filing.right_moves, report.filing.neutral), (0, Some(1.0)));
    assert_eq!(report.rules.len(), 2);
}

#[test]
fn any_line_end_gives_the_same_mail() {
    let mbox = entry(1, "a").replace("Text.", "One\n>From two") + &entry(2, "b");
    let read = |line_end: &str| {
        let saved = "\nSubject: c\n\nText.\n".replace('\n', line_end);
        let root = tree(&[("INBOX", &mbox.replace('\n', line_end)), ("Work/c.eml", &saved)]);
        assert_eq!(contents(root.path()), ["INBOX#0 a", "INBOX#1 b", "Work#0 c"], "{line_end:?}");
        let letters = source::read(root.path()).unwrap().letters;
        letters.into_iter().map(|letter| letter.message).collect::<Vec<_>>()
    };
    assert_eq!(read("\n")[0].excerpts.text, "One\nFrom two");
    assert_eq!(read("\r"), read("\n"));
    assert_eq!(read("\r\n"), read("\n"));
}

#[test]
fn a_directory_of_saved_messages_is_a_folder_and_other_files_are_named() {
    let saved = |day: u32, subject: &str| {
        format!("Date: {day} Jan 2024 10:00:00 +0000\nSubject: {subject}\n\nText.\n")
    };
    let root = tree(&[
        ("first.eml", &saved(1, "a")),
        ("Work/Plans/x.EML", &format!("\u{feff}{}", saved(4, "d"))),
        ("Work/Plans/y.eml", &format!("From someone\n{}", saved(2, "b"))),
        ("Lists/17", &saved(3, "c")),
        ("Lists/.mh_sequences", "unseen: 17\n"),
        ("Lists/notes.txt", "Note: no mail here.\n"),
        ("Lists/outlook.msg", "\0\x01"),
    ]);
    assert_eq!(
        contents(root.path()),
        ["INBOX#0 a", "Work/Plans#1 b", "Lists#0 c", "Work/Plans#0 d"]
    );
    let skipped = source::Index::of(root.path()).unwrap().skipped;
    assert!(
        skipped.len() == 1 && skipped[0].contains("notes.txt: ") && skipped[0].contains("1 more"),
        "{skipped:?}"
    );
}

fn labelled(day: u32, labels: &str) -> String {
    format!(
        "From 170{day}@xxx Mon Jan {day:02} 10:00:00 +0000 2024\r\nX-GM-THRID: 1\r\nX-Gmail-Labels: {labels}\r\nSubject: {day}\r\n\r\nText.\r\n\r\n"
    )
}

#[test]
fn takeout_is_sorted_by_its_labels() {
    let cases = [
        ("Inbox,Important,Opened,Category Updates", Some("INBOX#0")),
        ("Archived,Opened,Work,\r\n Work/Plans,IMAP_$Forwarded", Some("Work/Plans#0")),
        ("Inbox,\"Bills, paid\",Starred", Some("Bills, paid#0")),
        ("=?UTF-8?Q?Archiviert,Ge=C3=B6ffnet,B=C3?=\r\n =?UTF-8?Q?=BCro?=", Some("Büro#0")),
        ("Work,Sent", Some("Sent#0")),
        ("Spam,Unread", Some("Spam#0")),
        ("Posteingang,Kategorie Werbung", Some("INBOX#1")),
        ("Trash,Work", None),
        ("Archived,Opened", None),
        ("Chat", None),
    ];
    let all: String = (1..).zip(cases).map(|(day, (labels, _))| labelled(day, labels)).collect();
    let root = tree(&[
        ("All mail Including Spam and Trash.mbox", &all),
        ("Work.mbox", &labelled(5, "Work,Sent")),
    ]);
    let expected =
        (1..).zip(cases).filter_map(|(day, (_, place))| Some(format!("{} {day}", place?)));
    assert_eq!(contents(root.path()), expected.collect::<Vec<_>>());
    let skipped = source::Index::of(root.path()).unwrap().skipped;
    assert!(skipped.len() == 3 && skipped[0].starts_with("Archive: "), "{skipped:?}");
}

#[test]
fn takeout_in_an_unknown_language_is_refused() {
    let root = tree(&[("Post.mbox", &labelled(1, "Mewnflwch,Agorwyd"))]);
    assert!(source::read(root.path()).unwrap_err().to_string().contains("set Gmail to English"));
}

#[test]
fn text_after_a_large_attachment_is_read() {
    let parts = format!(
        "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: image/gif\n\n{}--b\n\nText.\n--b--",
        "R0lGODlh\n".repeat(200_000)
    );
    let root = tree(&[("INBOX", &entry(1, "a").replace("\nText.", &parts))]);
    assert_eq!(source::read(root.path()).unwrap().letters[0].message.excerpts.text, "Text.");
}
