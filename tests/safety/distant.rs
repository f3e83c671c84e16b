//! A distant server: what work costs in commands, round trips and bytes, and what goes first.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use crate::harness::distant::{Distant, folder, post, subscribe};
use crate::harness::mail::{news, personal};
use crate::harness::proxy::{Proxy, Verdict};
use crate::harness::{Dovecot, Proxied, Roost, eventually};

/// Long enough for a pipeline to be on its way before its first answer is back.
const ROUND_TRIP_MS: u64 = 20;

fn expect_learned(roost: &Roost, lists: usize, posts: u64) {
    let expected = (0..lists).map(|list| (folder(list), posts)).collect();
    assert_eq!(roost.learned().0, expected);
}

#[test]
fn a_first_start_takes_few_round_trips_and_a_fixed_number_of_commands_a_folder() {
    let far = Distant::new(ROUND_TRIP_MS, &["LIST-STATUS"], 150, 25);
    far.roost.sync();
    let cost = far.link.take_cost();
    assert!(cost.round_trips < 100 && cost.commands < 150 * 10, "{cost:?}");
    expect_learned(&far.roost, 150, 20);
    assert!(!far.roost.path("state/accounts/me/spool").exists());
}

#[test]
fn a_first_start_that_is_cut_again_and_again_keeps_what_it_has_fetched() {
    let far = Distant::new(0, &[], 100, 5);
    far.link.cut_after(100);
    let failures = (0..20).take_while(|_| !far.roost.output(&["sync"]).status.success()).count();
    assert!((1..20).contains(&failures), "{failures}");
    expect_learned(&far.roost, 100, 5);
}

#[test]
fn first_starts_that_wait_for_their_server_hold_up_no_other() {
    let dovecot = Dovecot::start(&[]);
    let (slow, near) = (Arc::new(Proxy::to(dovecot.port)), Proxy::to(dovecot.port));
    slow.script(|traffic| match traffic.from_client && traffic.text.contains("BODY.PEEK[]") {
        true => Verdict::Replace(String::new()),
        false => Verdict::Pass,
    });
    let stalled = Arc::clone(&slow);
    near.script(move |_| {
        let fetches = || stalled.commands().iter().filter(|it| it.contains("BODY.PEEK[]")).count();
        eventually("the others are fetching their lessons", || fetches() == 2);
        Verdict::Pass
    });
    let account = |(user, port)| {
        subscribe(&mut dovecot.owner(user), 1, 5);
        Roost::plain_account(user, port, user)
            + "security = \"plain\"\ntimeout = \"10m\"\npoll_nearby = false\n"
    };
    let accounts = [("one", slow.port), ("two", slow.port), ("near", near.port)];
    let mut roost = Roost::with_config(&accounts.map(account).concat());
    roost.spawn(&[]);
    eventually("the near account is done", || near.count("IDLE") > 0);
}

#[test]
fn deliveries_to_many_folders_share_their_round_trips() {
    let mut far = Distant::new(ROUND_TRIP_MS, &["NOTIFY"], 60, 1).started();
    far.pin_lists(60);
    far.sync();
    far.owner.append_all("INBOX", "", 0, (0..60).map(|list| post(list, 1)));
    let cost = far.sync();
    assert!(cost.round_trips < 48, "{cost:?}");
    assert!((0..60).all(|list| far.owner.count(&folder(list)) == 2));
    assert!(far.roost.records("filed").iter().all(|record| record["state"] == "done"));
}

#[test]
fn one_refused_move_in_a_pipeline_holds_back_no_other() {
    for refusal in ["NO [OVERQUOTA] Quota exceeded", "NO [UNAVAILABLE] Backend is down"] {
        let Proxied { roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
        subscribe(&mut owner, 3, 20);
        roost.sync();
        proxy.script(move |traffic| {
            match traffic.asks("UID MOVE") && traffic.text.contains("Lists/1") {
                true => traffic.answer(refusal),
                false => Verdict::Pass,
            }
        });
        owner.deliver_all((0..3).map(|list| post(list, 20)));
        assert!(roost.run(&["sync"]).contains("mail for Lists/1 waits"));
        assert_eq!([0, 1, 2].map(|list| owner.count(&folder(list))), [21, 20, 21]);
        proxy.pass_everything();
        roost.sync();
        owner.expect(&post(1, 20), "Lists/1");
    }
}

#[test]
fn a_folder_that_will_not_open_is_not_given_the_mail_of_the_one_before() {
    let Proxied { roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    subscribe(&mut owner, 3, 5);
    // Dovecot never hears of it, and so answers the next command about the folder that is still open.
    proxy.script(|traffic| match traffic.asks("EXAMINE \"Lists/1") {
        true => traffic.answer("NO Not now"),
        false => Verdict::Pass,
    });
    assert!(roost.run(&["sync"]).contains("cannot read Lists/1"));
    assert_eq!(roost.json(&["status"])[0]["messages"], 10);
    proxy.pass_everything();
    roost.sync();
    expect_learned(&roost, 3, 5);
}

#[test]
fn a_server_that_answers_out_of_order_gets_one_command_at_a_time() {
    let Proxied { roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    subscribe(&mut owner, 3, 5);
    let (mut held, mut done) = (None, false);
    proxy.script(move |traffic| {
        if traffic.completes("UID SEARCH ALL") && !std::mem::replace(&mut done, true) {
            held = Some(traffic.text.to_owned());
            return Verdict::Replace(String::new());
        }
        let late = held.take_if(|_| traffic.completes(""));
        late.map_or(Verdict::Pass, |late| Verdict::Replace(traffic.text.to_owned() + &late))
    });
    roost.sync();
    assert!(roost.account().server().is_unordered);
    expect_learned(&roost, 3, 5);
}

#[test]
fn looking_for_a_trashed_message_costs_no_round_trip_for_each_folder() {
    let mut far = Distant::new(ROUND_TRIP_MS, &["LIST-STATUS", "NOTIFY"], 100, 1);
    far.owner.append("INBOX", "\\Seen", &personal(1));
    let mut far = far.started();
    far.pin_lists(1);
    far.sync();
    far.owner.drag(&personal(1), "INBOX", "Trash");
    far.owner.deliver(&post(0, 1));
    far.owner.await_in(&post(0, 1), &folder(0));
    let cost = far.link.take_cost();
    assert!(cost.commands > 100 && cost.round_trips < 30, "{cost:?}");
}

#[test]
fn a_renamed_parent_is_followed_without_reading_its_folders() {
    let mut far = Distant::new(ROUND_TRIP_MS, &[], 60, 1).started();
    far.pin_lists(1);
    far.sync();
    far.owner.rename("Lists", "Groups");
    far.owner.deliver(&post(0, 1));
    far.owner.await_in(&post(0, 1), "Groups/0");
    let cost = far.link.take_cost();
    assert!(cost.round_trips < 30 && cost.commands < 120, "{cost:?}");
    assert!(!far.roost.log().contains("is gone"));
}

#[test]
fn new_mail_goes_ahead_of_thousands_that_were_archived() {
    let Proxied { roost, proxy, mut owner, dovecot } = Proxied::new(&[]).train();
    ["Pile", "Done"].iter().for_each(|name| owner.create(name));
    owner.append_all("Pile", "\\Seen", 90, (1..=3600).map(personal));
    owner.append("INBOX", "\\Seen", &personal(0).replace("personal-0", "recent"));
    roost.sync();
    let (mut postman, mut batches) = (dovecot.owner("owner"), 0);
    let overtook = Arc::new(AtomicBool::new(false));
    proxy.script({
        let overtook = Arc::clone(&overtook);
        move |traffic| {
            if traffic.asks("UID FETCH") && traffic.text.contains("HEADER.FIELDS") {
                batches += 1;
                (batches == 1).then(|| postman.deliver(&news(4)));
            }
            overtook.fetch_or(traffic.asks("UID MOVE") && batches <= 3, SeqCst);
            Verdict::Pass
        }
    });
    owner.drag_all("Pile", "Done");
    owner.await_in(&news(4), "News");
    roost.sync();
    assert!(overtook.load(SeqCst));
    assert_eq!(roost.lessons().len(), 3);
}

#[test]
fn without_qresync_an_expunge_is_found_without_listing_the_folder() {
    let mut far = Distant::new(0, &["QRESYNC", "NOTIFY"], 1, 3000).started();
    let quiet = far.sync().bytes;
    for gone in [&[0][..], &[1500, 1501, 2000], &[2999]] {
        gone.iter().for_each(|&number| far.owner.expunge(&post(0, number), &folder(0)));
        let cost = far.sync();
        assert!(cost.bytes < 2 * quiet + 5000, "{cost:?}");
        assert_eq!(far.roost.json(&["status"])[0]["messages"], far.owner.count(&folder(0)));
    }
}

#[test]
fn without_list_status_quiet_folders_take_turns() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    proxy.hide(&["LIST-STATUS", "NOTIFY"]);
    subscribe(&mut owner, 190, 1);
    roost.configure("sweep_interval = \"200ms\"");
    roost.start(&[]);
    roost.sync();
    let before = proxy.commands().len();
    let listings = proxy.count("LIST");
    eventually("some listings have passed", || proxy.count("LIST") > listings + 4);
    for listing in proxy.commands()[before..].split(|command| command.starts_with("LIST")) {
        assert!(listing.len() < 70, "{}", listing.len());
    }
    owner.drag(&post(7, 0), &folder(7), &folder(8));
    eventually("a drag between quiet folders is noticed", || roost.lessons().len() == 1);
}
