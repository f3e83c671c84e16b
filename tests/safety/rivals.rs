//! Two instances on one mailbox, such as a laptop's and a server's.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};

use rustix::process::Signal;

use crate::harness::mail::news;
use crate::harness::proxy::{Proxy, Verdict};
use crate::harness::{Proxied, Roost, Story, eventually};

const STANDING_BY: &str = "standing by";

fn stands_by(roost: &Roost) -> bool {
    roost.run(&["status"]).contains(STANDING_BY)
}

#[test]
fn one_stands_by_and_takes_over_when_the_other_stops() {
    let Story { roost, mut owner, dovecot } = Story::new();
    owner.create("News");
    let mut both = [roost, Roost::over_tls(&dovecot, "owner")];
    for roost in &mut both {
        // Under IDLE both hear of a message at once, so that they race for it.
        roost.configure("poll_nearby = false");
        roost.start(&[]);
        roost.run(&["rules", "pin", "News", "from is letter@garden.example"]);
    }
    let mut issues = 0;
    eventually("one notices", || {
        issues += 1;
        owner.deliver(&news(issues));
        eventually("it is filed", || owner.count("INBOX") == 0);
        both.iter().any(stands_by)
    });
    both.sort_by_key(stands_by);
    let [active, reserve] = &mut both;
    reserve.expect_alarm(STANDING_BY);
    // The move that showed the rival may have left a double.
    let issues = owner.count("News");
    owner.deliver_all((100..150).map(news));
    eventually("each is filed once", || {
        (owner.count("INBOX"), owner.count("News")) == (0, issues + 50)
    });
    assert!(stands_by(reserve) || stands_by(active));

    active.stop();
    owner.deliver(&news(200));
    owner.await_in(&news(200), "News");
    eventually("the other has taken over", || reserve.is_healthy());
    assert_eq!((owner.count("News"), reserve.lessons().len()), (issues + 51, 0));
}

/// The proxies let the two moves go at the same instant.
#[test]
fn moves_that_collide_lose_nothing_and_report_each_double() {
    for hidden in [&[][..], &["MOVE"]] {
        let Proxied { roost, proxy, mut owner, dovecot } = Proxied::new(&[]);
        let other_proxy = Proxy::to(dovecot.port);
        let both =
            [roost, Roost::over_plain(other_proxy.port, "owner").served_by(&dovecot, "owner")];
        owner.create("News");
        let together = Arc::new(Barrier::new(2));
        for (roost, proxy) in both.iter().zip([&proxy, &other_proxy]) {
            proxy.hide(hidden);
            roost.sync();
            roost.run(&["rules", "pin", "News", "from is letter@garden.example"]);
            let together = Arc::clone(&together);
            proxy.script(move |traffic| {
                if traffic.asks("UID MOVE") || traffic.asks("UID COPY") {
                    together.wait();
                }
                Verdict::Pass
            });
        }
        for round in 0..10 {
            owner.deliver_all((round * 5..round * 5 + 5).map(news));
            std::thread::scope(|scope| {
                both.iter().for_each(|roost| drop(scope.spawn(|| roost.sync())))
            });
        }
        let filed: BTreeSet<_> =
            owner.contents("News").into_iter().map(|stored| stored.id).collect();
        assert_eq!((filed.len(), owner.count("INBOX")), (50, 0));
        assert!(both.iter().all(|roost| roost.lessons().is_empty()));
        let reported = BTreeSet::from_iter(
            both.iter().flat_map(|it| it.records("doubled")).map(|it| it["subject"].to_string()),
        );
        assert_eq!(reported.len(), owner.count("News") - 50);
        assert!(hidden.is_empty() || !reported.is_empty(), "no copy was ever doubled");
    }
}

/// The other's copy lands just before this instance's, or just after it.
#[test]
fn of_two_copies_both_stay_and_the_later_ones_maker_stands_by() {
    for (hidden, other_first) in [(&[][..], true), (&["MOVE"], true), (&["MOVE"], false)] {
        let Proxied { roost, proxy, mut owner, dovecot } =
            Proxied::with_quirk(hidden, |_| Verdict::Pass);
        let (mut other, copied) = (dovecot.owner("owner"), Arc::new(AtomicBool::new(false)));
        proxy.script({
            let copied = Arc::clone(&copied);
            move |traffic| {
                let now = match other_first {
                    true => traffic.asks("UID MOVE") || traffic.asks("UID COPY"),
                    false => traffic.completes("UID COPY"),
                };
                if now && !copied.swap(true, SeqCst) {
                    other.copy(&news(4), "INBOX", "News");
                    if !hidden.is_empty() {
                        other.flag(&news(4), "INBOX", "+\\Deleted");
                    }
                }
                Verdict::Pass
            }
        });
        owner.deliver(&news(4));
        roost.sync();
        let uids: Vec<_> = owner.contents("News").iter().skip(3).map(|stored| stored.uid).collect();
        assert_eq!((uids, roost.records("doubled").len()), (vec![4, 5], 1));
        assert_eq!((stands_by(&roost), roost.lessons().len()), (other_first, 3));
    }
}

#[test]
fn coming_second_once_may_be_the_owners_doing() {
    let mut story = Proxied::new(&[]).train();
    story.expect_filing(4);
    for (issue, expected) in [(5, false), (6, true)] {
        let mut other = Some(story.dovecot.owner("owner"));
        story.proxy.script(move |traffic| {
            if let Some(mut other) = other.take_if(|_| traffic.asks("UID MOVE")) {
                other.drag(&news(issue), "INBOX", "News");
            }
            Verdict::Pass
        });
        story.expect_filing(issue);
        assert_eq!(stands_by(&story.roost), expected);
    }
    assert_eq!(story.owner.count("News"), 6);
}

#[test]
fn mail_filed_before_it_is_seen_shows_a_rival_unless_it_never_was_in_inbox() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    for (issue, through_inbox) in [(4, false), (5, false), (6, true), (7, true)] {
        assert!(!stands_by(&roost));
        roost.signal(Signal::STOP);
        owner.append(if through_inbox { "INBOX" } else { "News" }, "", &news(issue));
        if through_inbox {
            owner.drag(&news(issue), "INBOX", "News");
        }
        roost.signal(Signal::CONT);
        roost.sync();
    }
    assert!(stands_by(&roost));
}

#[test]
fn an_owner_who_removes_the_older_of_two_copies_is_left_with_one() {
    let Proxied { roost, proxy, mut owner, dovecot } = Proxied::new(&[]).train();
    let mut phone = dovecot.owner("owner");
    proxy.script(move |traffic| {
        if traffic.asks("UID MOVE") {
            phone.copy(&news(4), "INBOX", "News");
        } else if traffic.asks("UID STORE") {
            phone.select("News");
            phone.command("UID STORE 4 +FLAGS (\\Deleted)");
            phone.command("UID EXPUNGE 4");
        }
        Verdict::Pass
    });
    owner.deliver(&news(4));
    roost.sync();
    assert_eq!((owner.count("News"), proxy.count("UID EXPUNGE")), (5, 0));
    assert!(roost.run(&["log"]).contains("left twice in News"));
}

#[test]
fn a_move_that_was_cut_short_is_not_finished_if_its_copy_goes_at_that_moment() {
    let Proxied { roost, proxy, mut owner, dovecot } =
        Proxied::with_quirk(&["MOVE"], |_| Verdict::Pass);
    let (mut phone, mut is_cut) = (Some(dovecot.owner("owner")), false);
    proxy.script(move |traffic| {
        if traffic.completes("UID COPY") && !std::mem::replace(&mut is_cut, true) {
            return Verdict::Cut;
        }
        if let Some(mut phone) = phone.take_if(|_| traffic.asks("UID STORE")) {
            phone.expunge(&news(4), "News");
        }
        Verdict::Pass
    });
    owner.deliver(&news(4));
    eventually("the copy was removed under it", || proxy.count("UID STORE") > 0);
    roost.sync_eventually();
    let all = owner.everything().into_values().flatten();
    let left = Vec::from_iter(all.filter(|it| it.id == "news-4"));
    assert!(left.len() == 1 && left[0].flags.is_empty(), "{left:?}");
}

#[test]
fn standing_by_after_one_coincidence_ends_by_itself() {
    let mut story = Proxied::new(&[]);
    story.roost.configure("sweep_interval = \"1s\"");
    let set_clock = story.roost.fake_clock();
    let mut story = story.train();
    let mut phone = Some(story.dovecot.owner("owner"));
    story.proxy.script(move |traffic| {
        if let Some(mut phone) = phone.take_if(|_| traffic.asks("UID MOVE")) {
            phone.copy(&news(4), "INBOX", "News");
        }
        Verdict::Pass
    });
    story.owner.deliver(&news(4));
    story.roost.expect_alarm(STANDING_BY);
    set_clock("+11m");
    eventually("it has taken over", || story.roost.is_healthy());
}

#[test]
fn a_move_that_is_refused_after_a_rename_follows_the_folder_at_once() {
    let Proxied { mut roost, proxy, mut owner, dovecot } = Proxied::new(&[]).train();
    roost.stop();
    let mut phone = Some(dovecot.owner("owner"));
    proxy.script(move |traffic| {
        if let Some(mut phone) = phone.take_if(|_| traffic.asks("UID MOVE")) {
            phone.rename("News", "Garden");
        }
        Verdict::Pass
    });
    owner.deliver(&news(4));
    assert_eq!(roost.json(&["sync"])[0]["pending_actions"], 0);
    owner.expect(&news(4), "Garden");
}
