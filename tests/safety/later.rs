//! Servers that say "later".

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use crate::harness::mail::{list, news};
use crate::harness::proxy::{Proxy, Traffic, Verdict};
use crate::harness::{Proxied, eventually};

const THROTTLED: &str = "BAD Request is throttled. Suggested Backoff Time: 1500 milliseconds";
const LATER: [&str; 3] = [THROTTLED, "NO [LIMIT] Slow down", "NO [UNAVAILABLE] Backend is down"];

/// Refuses so many commands in a row, from the first that `begins` picks. Returns how many are left.
fn refuse(
    proxy: &Proxy,
    commands: usize,
    reply: &'static str,
    mut begins: impl FnMut(&Traffic) -> bool + Send + 'static,
) -> Arc<AtomicUsize> {
    let left = Arc::new(AtomicUsize::new(commands));
    proxy.script({
        let (left, mut begun) = (Arc::clone(&left), false);
        move |traffic| {
            begun = begun || begins(traffic);
            let refused = begun
                && traffic.asks("")
                && left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok();
            if refused { traffic.answer(reply) } else { Verdict::Pass }
        }
    });
    left
}

#[test]
fn a_first_start_waits_and_learns_the_folder_whole() {
    for reply in LATER {
        let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
        owner.create("Rust");
        owner.append_all("Rust", "\\Seen", 9, (0..100).map(|number| list("rust", number)));
        refuse(&proxy, 3, reply, |traffic| traffic.asks("UID FETCH"));
        roost.spawn(&[]);
        roost.await_problem(reply.split_once("] ").map_or("is throttled", |(_, words)| words));
        roost.await_log("caught up");
        assert_eq!(roost.learned().0["Rust"], 100, "{reply}");
        assert_eq!(proxy.count("AUTHENTICATE"), 1);
    }
}

#[test]
fn nothing_is_sent_while_the_server_asks_for_quiet() {
    let Proxied { roost, proxy, mut owner, dovecot } = Proxied::new(&[]).train();
    let reply = "BAD Request is throttled. Suggested Backoff Time: 600000 milliseconds";
    refuse(&proxy, 1, reply, |traffic| traffic.asks("UID FETCH"));
    owner.deliver(&news(4));
    roost.await_problem("asks mailroost to wait");
    // Commands that were sent along with the refused one may still be on their way.
    eventually("it falls silent", || {
        let sent = proxy.commands();
        assert!(!roost.is_healthy() && roost.run(&["status"]).contains("throttled"));
        proxy.commands() == sent
    });
    let sent = proxy.commands();
    // Dovecot tells of a delivery only after a delay, so the silence must last until another client has heard twice.
    let mut phone = dovecot.owner("owner");
    phone.select("INBOX");
    phone.send("idle IDLE");
    for issue in [5, 6] {
        owner.deliver(&news(issue));
        while !phone.read_response().contains("EXISTS") {}
    }
    owner.expect(&news(4), "INBOX");
    assert!(!roost.is_healthy() && proxy.commands() == sent);
    roost.expect_alarm("throttled");
}

#[test]
fn a_move_that_was_put_off_is_made_unless_the_owner_has_come_meanwhile() {
    for reply in LATER {
        let Proxied { mut roost, proxy, mut owner, dovecot } = Proxied::new(&[]).train();
        roost.stop();
        owner.deliver_all([news(4), news(5)]);
        let mut phone = dovecot.owner("owner");
        refuse(&proxy, 1, reply, move |traffic| {
            traffic.asks("UID MOVE").then(|| phone.flag(&news(4), "INBOX", "+\\Seen")).is_some()
        });
        roost.spawn(&[]);
        owner.await_in(&news(5), "News");
        owner.expect(&news(4), "INBOX");
    }
}

#[test]
fn a_look_from_before_a_pause_is_taken_again() {
    let Proxied { roost, proxy, mut owner, dovecot } = Proxied::new(&[]).train();
    let mut phone = dovecot.owner("owner");
    let left = refuse(&proxy, 1, THROTTLED, move |traffic| {
        traffic.asks("STATUS \"News").then(|| phone.flag(&news(4), "INBOX", "+\\Seen")).is_some()
    });
    owner.deliver(&news(4));
    roost.sync();
    assert_eq!(left.load(SeqCst), 0);
    owner.expect(&news(4), "INBOX");
}

#[test]
fn a_folder_that_is_unavailable_is_reported_and_learned_when_it_is_back() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]);
    owner.create("Rust");
    owner.append_all("Rust", "\\Seen", 9, (0..30).map(|number| list("rust", number)));
    proxy.script(|traffic| match traffic.asks("EXAMINE \"Rust") {
        true => traffic.answer("NO [UNAVAILABLE] Backend is down"),
        false => Verdict::Pass,
    });
    roost.spawn(&[]);
    roost.await_problem("cannot read Rust");
    proxy.pass_everything();
    eventually("it is learned", || roost.learned().0.get("Rust") == Some(&30));
}

#[test]
fn gmails_connection_limit_is_no_wrong_password() {
    let Proxied { mut roost, proxy, owner: _owner, dovecot: _server } = Proxied::new(&[]);
    proxy.script(|traffic| match traffic.asks("AUTHENTICATE") {
        true => traffic.answer("NO [ALERT] Too many simultaneous connections. (Failure)"),
        false => Verdict::Pass,
    });
    roost.spawn(&[]);
    roost.await_problem("cannot take a login now");
    proxy.pass_everything();
    eventually("it connects", || roost.is_healthy());
    assert!(!roost.log().contains("password") && proxy.count("LOGIN") == 0);
}

#[test]
fn a_message_that_brought_down_connections_is_tried_again() {
    let Proxied { mut roost, proxy, mut owner, dovecot: _server } = Proxied::new(&[]).train();
    roost.stop();
    owner.deliver_all((4..=7).map(news));
    proxy.script(|traffic| {
        match traffic.text.contains("BODY[]") && traffic.text.contains("news-6@") {
            true => Verdict::Cut,
            false => Verdict::Pass,
        }
    });
    assert!(roost.run(&["sync"]).contains("1 of the messages in INBOX"));
    assert_eq!(owner.count("News"), 6);

    roost.spawn(&[]);
    roost.await_problem("1 of the messages in INBOX");
    proxy.pass_everything();
    owner.await_in(&news(6), "News");
    eventually("all is well", || roost.is_healthy());
}
