//! Input at and past the stated limits, with the daemon's memory and processor time capped.

use std::fs;

use crate::harness::mail::{news, personal};
use crate::harness::proxy::Verdict;
use crate::harness::{Proxied, eventually};

fn capped() -> Proxied {
    let mut story = Proxied::new(&[]).train();
    story.roost.stop();
    story.roost.spawn_after("ulimit -d 262144; ulimit -t 120");
    eventually("it is healthy", || story.roost.is_healthy());
    story
}

#[test]
fn huge_and_deeply_nested_messages_are_sorted_from_their_opening() {
    let mut story = capped();
    story.roost.run(&["rules", "pin", "News", "from is letter@garden.example"]);
    let with_header =
        |issue, header: &str| news(issue).replacen("\r\n\r\n", &format!("\r\n{header}\r\n\r\n"), 1);
    let recipients: Vec<_> =
        (0..10_000).map(|number| format!("reader{number}@example.org")).collect();
    let nesting: String = (0..5000)
        .map(|depth| {
            format!("Content-Type: multipart/mixed; boundary=b{depth}\r\n\r\n--b{depth}\r\n")
        })
        .collect();
    let hostile = [
        news(10) + &format!("{}\r\n", "x".repeat(98)).repeat(1 << 20),
        with_header(11, &format!("Cc: {}", recipients.join(",\r\n "))),
        with_header(12, &format!("X-Padding: {}", "y".repeat(1 << 20))),
        with_header(13, &nesting),
    ];
    hostile.iter().for_each(|mail| story.owner.append("INBOX", "", mail));
    story.roost.sync();
    assert_eq!(story.owner.count("News"), 7);
    story.expect_filing(4);
}

#[test]
fn a_huge_literal_or_line_is_refused_before_it_is_read() {
    for response in [
        "* 1 FETCH (UID 1 BODY[] {500000000}\r\n".to_owned(),
        format!("* SEARCH {}", "1 ".repeat(1 << 20)),
    ] {
        let mut story = capped();
        let mut response = Some(response);
        story.proxy.script(move |traffic| {
            response.take_if(|_| traffic.asks("UID FETCH")).map_or(Verdict::Pass, Verdict::Reply)
        });
        story.expect_filing(4);
        assert!(story.roost.log().contains("over the limit"));
    }
}

#[test]
fn five_thousand_folders() {
    let mut story = capped();
    story.roost.stop();
    story.owner.create("Empty");
    let maildir = story.dovecot.maildir("owner");
    let owner = std::os::unix::fs::MetadataExt::uid(&fs::metadata(&maildir).unwrap());
    for number in 0..5000 {
        let folder = maildir.join(format!(".Project {number}"));
        for directory in
            [folder.clone(), folder.join("cur"), folder.join("new"), folder.join("tmp")]
        {
            fs::create_dir(&directory).unwrap();
            std::os::unix::fs::chown(directory, Some(owner), None).unwrap();
        }
    }
    story.roost.spawn_after("ulimit -d 262144; ulimit -t 120");
    story.owner.deliver(&news(4));
    story.roost.sync_eventually();
    assert_eq!(story.owner.count("News"), 4);
    assert_eq!(story.roost.json(&["status"])[0]["folders"].as_array().unwrap().len(), 5006);
    assert!(story.roost.is_healthy());
}

#[test]
fn a_burst_of_ten_thousand_deliveries() {
    let Proxied { roost, proxy, mut owner, dovecot: _server } = capped();
    owner.append_all(
        "INBOX",
        "",
        0,
        (0..10_000).map(|number| {
            if number % 2 == 0 {
                news(10).replace("news-10", &format!("news-{}", number + 10))
            } else {
                personal(number)
            }
        }),
    );
    roost.sync();

    assert_eq!((owner.count("INBOX"), owner.count("News")), (5001, 5003));
    assert!(proxy.count("UID MOVE") < 200, "moves are sent in batches");
    assert!(roost.is_healthy());
}
