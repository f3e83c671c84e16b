//! Screening and muting, and the owner's clauses for Junk and for the mark.

use crate::harness::mail::{
    advert, from_the_internet, genuine, letter, list, shop_code, with_results,
};
use crate::harness::{Site, Story, eventually};
use crate::snooze::reply_to;

const FOLDERS: &str = "folders.Screener.mode = \"screen\"\nfolders.Muted.mode = \"mute\"";

fn note(name: &str, number: usize) -> String {
    let text = "Hi, we met at the market on Saturday. It was good to talk to you, and I hope we meet again.";
    from_the_internet(&letter(
        &format!("{name}-{number}"),
        &format!("{name}@far.example"),
        "Hello",
        "",
        text,
    ))
}

fn post(id: &str, parent: Option<&str>, text: &str) -> String {
    let parent =
        parent.map(|it| format!("In-Reply-To: <{it}@example.org>\r\n")).unwrap_or_default();
    letter(
        id,
        "old@far.example",
        "The hall",
        &format!("Cc: ann@far.example, bob@far.example\r\n{parent}"),
        text,
    )
}

/// The sender `old` is in the mailbox, further back than any first lesson.
fn screening() -> Story {
    let mut story = Story::new();
    ["Screener", "Muted", "Friends", "Archive"].iter().for_each(|it| story.owner.create(it));
    story.owner.append_all("Archive", "\\Seen", 900, [note("old", 0)]);
    story.roost.configure(FOLDERS);
    story.roost.sync();
    story
}

#[test]
fn only_strangers_wait_and_none_whose_mail_needs_the_owner() {
    let Story { roost, mut owner, dovecot: _server } = screening();
    let own = letter("own", "owner@example.org", "Keys", "", "Have you got them?")
        .replace("To: owner@example.org", "To: written@far.example");
    owner.append("Sent", "\\Seen", &own);
    let machine =
        letter("nas", "root@nas.example", "Backup finished", "", "All 12 jobs succeeded.");
    let passing = [
        note("old", 1),
        note("written", 1),
        from_the_internet(&shop_code(1)),
        machine,
        from_the_internet(&reply_to(&own, "reply", "helper@far.example", "")),
    ];
    let waiting = [
        note("new", 1),
        from_the_internet(&advert(1)),
        with_results("dmarc=fail", &note("old", 2)),
    ];
    owner.deliver_all(passing.iter().chain(&waiting));
    roost.sync();
    passing.iter().for_each(|it| owner.expect(it, "INBOX"));
    waiting.iter().for_each(|it| owner.expect(it, "Screener"));
    assert!(roost.run(&["explain", "new-1@example.org"]).contains("yet to admit"));
}

#[test]
fn a_drag_admits_or_blocks_for_good_and_takes_the_senders_other_mail_along() {
    let Story { mut roost, mut owner, dovecot: _server } = screening();
    let cases = [
        ("ann", "INBOX", "INBOX"),
        ("bob", "Friends", "Friends"),
        ("cy", "Junk", "Junk"),
        ("dee", "Trash", "Screener"),
    ];
    roost.start(&[]);
    owner.deliver_all(cases.iter().flat_map(|it| [note(it.0, 1), note(it.0, 2)]));
    eventually("all wait", || owner.count("Screener") == 8);
    roost.kill();
    cases.iter().for_each(|(name, to, _)| owner.drag(&note(name, 1), "Screener", to));
    roost.sync();
    cases.iter().for_each(|(name, _, rest)| owner.expect(&note(name, 2), rest));
    owner.deliver_all(["ann", "cy", "dee"].map(|name| note(name, 3)));
    roost.sync();
    [("ann", "INBOX"), ("cy", "Junk"), ("dee", "Screener")]
        .iter()
        .for_each(|(name, place)| owner.expect(&note(name, 3), place));
    assert!(
        roost.json(&["status"])[0]["folders"].as_array().unwrap().iter().all(|it| it["wrong"] == 0)
    );

    let block = roost
        .records("ordered")
        .into_iter()
        .find(|it| it["reason"] == "you blocked cy@far.example")
        .unwrap();
    roost.run(&["undo", &block["id"].to_string()]);
    owner.deliver(&note("cy", 4));
    roost.sync();
    owner.expect(&note("cy", 4), "Screener");

    roost.edit_config(|it| it.replace("folders.Screener.mode = \"screen\"", ""));
    roost.sync();
    assert_eq!(owner.count("Screener"), 0, "what waited comes back when screening ends");
}

#[test]
fn a_muted_thread_follows_now_and_later_until_one_is_dragged_out() {
    let Story { roost, mut owner, dovecot: _server } = screening();
    let text = "Hi all, I have booked the hall for the spring, as we agreed.";
    let thread = [
        post("a", None, text),
        post("b", Some("a"), text),
        post("c", Some("b"), text),
        post("flagged", Some("c"), text),
    ];
    let other = post("other", None, text);
    owner.deliver_all(thread.iter().chain([&other]));
    roost.sync();
    owner.flag(&thread[3], "INBOX", "+\\Flagged");
    let learned = roost.learned();
    owner.drag(&thread[1], "INBOX", "Muted");
    let later = post("d", Some("c"), text);
    let exempt = [
        post("mention", Some("c"), "@owner what do you think of the date?"),
        reply_to(&thread[0], "alone", "old@far.example", ""),
    ];
    roost.sync();
    owner.deliver_all(exempt.iter().chain([&later]));
    roost.sync();
    thread[..3].iter().chain([&later]).for_each(|it| owner.expect(it, "Muted"));
    exempt.iter().chain([&other, &thread[3]]).for_each(|it| owner.expect(it, "INBOX"));

    owner.drag(&later, "Muted", "INBOX");
    owner.deliver(&post("e", Some("d"), text));
    roost.sync();
    assert_eq!(owner.count("Muted"), 3);
    assert_eq!((roost.learned(), roost.lessons()), (learned, vec![]));
}

#[test]
fn undoing_the_drag_ends_the_muting() {
    let Story { roost, mut owner, dovecot: _server } = screening();
    owner.deliver(&post("a", None, "Hi all, the hall is booked."));
    roost.sync();
    owner.drag_all("INBOX", "Muted");
    roost.sync();
    roost.run(&["undo", &roost.records("ordered")[0]["id"].to_string()]);
    owner.deliver(&post("b", Some("a"), "Thanks, I will be there."));
    roost.sync();
    assert_eq!(owner.count("INBOX"), 2);
}

#[test]
fn a_sleeping_account_screens_mutes_and_ages() {
    let users = Vec::from_iter((0..6).map(|number| format!("user{number}")));
    let mut site = Site::new(&users);
    site.limit_connections(3);
    site.roost.configure(&format!("start = \"on\"\nsweep_interval = \"300ms\"\nfolders.Muted.archive_after = \"5s\"\n{FOLDERS}"));
    users.iter().for_each(|user| {
        ["Screener", "Muted", "Archive"].iter().for_each(|it| site.dovecot.owner(user).create(it))
    });
    site.roost.start(&[]);
    site.await_asleep(5);
    let mut owner = site.dovecot.owner(&site.accounts_that_are("asleep")[0]);
    owner.deliver_all([note("ann", 1), note("ann", 2)]);
    owner.await_in(&note("ann", 2), "Screener");
    owner.drag(&note("ann", 1), "Screener", "Muted");
    owner.await_in(&note("ann", 2), "INBOX");
    owner.await_in(&note("ann", 1), "Archive");
}

#[test]
fn clauses_junk_a_leaked_alias_and_mark_what_the_owner_wants_to_hear_of() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let heard = roost.path("heard");
    roost.configure(&format!("hook.command = [\"tee\", {heard:?}]"));
    roost.run(&["suggest", "--accept", "Newsletters"]);
    let pin =
        roost.json(&["rules", "pin", "Junk", "to is owner+leak@example.org"])["action"].to_string();
    roost.run(&["rules", "mark", "domain is outfitter.example"]);
    let leaked = |number| list("rust", number).replace("To: owner@", "To: owner+leak@");
    owner.deliver_all([leaked(1), genuine(advert(1))]);
    roost.sync();
    owner.expect(&leaked(1), "Junk");
    assert_eq!(owner.flags(&advert(1), "INBOX"), ["$Important"]);
    assert!(std::fs::read_to_string(heard).unwrap().contains("a clause by which you mark"));
    assert!(roost.run(&["export", "sieve"]).contains("owner+leak@example.org"));
    assert!(roost.run(&["rules"]).contains("Marked important\n  domain is"));

    roost.run(&["undo", &pin]);
    roost.run(&["rules", "unmark", "domain is outfitter.example"]);
    owner.deliver_all([leaked(2), genuine(advert(2))]);
    roost.sync();
    owner.expect(&leaked(2), "INBOX");
    assert_eq!(roost.records("marked").len(), 1);
}
