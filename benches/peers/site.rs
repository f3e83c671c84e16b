//! A whole server's users, on a Dovecot with its default limits and with 1,024 descriptors.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::corpus::{Generator, files_in};
use crate::harness::Site;
use crate::latency;
use crate::measure::{core_percent, median, peak_megabytes, threads, timed, until};

const FOLDER: &str = "List 0";

/// With the default of 50 connections.
const SEATS: usize = 42;
const POLL: Duration = Duration::from_millis(250);

fn users(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("user{number}@example.org")).collect()
}

fn start(site: &mut Site) {
    site.roost.spawn_after("ulimit -n 1024");
    until(|| site.roost.is_healthy());
}

fn fill(site: &Site, users: &[String], mail: &Generator) {
    users.iter().for_each(|user| mail.fill(&site.dovecot, user, 200));
    site.roost.configure("start = \"on\"");
}

/// Until every account has had its first start.
fn learn(site: &Site, users: usize) {
    while site.accounts_that_are("asleep").len() + SEATS < users {
        sleep(4 * POLL);
    }
    sleep(Duration::from_secs(5));
}

/// Some other posts are rightly held in INBOX, which would leave nothing to time.
fn routine_post(mail: &Generator) -> String {
    mail.list_post(1000, 0).text
}

/// Returns a check of whether it has been filed.
fn deliver<'s>(site: &'s Site, user: &'s str, mail: &str) -> impl Fn() -> bool + use<'s> {
    let before = files_in(&site.dovecot, user, FOLDER);
    site.dovecot.deliver(user, [mail]);
    move || files_in(&site.dovecot, user, FOLDER) > before
}

pub fn thousand(corpora: &Path) {
    let (users, mail) = (users(1000), Generator::new(corpora, 3));
    let mut site = Site::new(&users);
    fill(&site, &users, &mail);
    let first_start = watched(&mut site, |site| timed(|| learn(site, users.len())));
    println!("  every first start was over after {first_start:.0?}");
    let stop = timed(|| assert!(site.roost.stop().success()));
    let last = users.last().unwrap();
    site.dovecot.deliver(last, [routine_post(&mail)]);
    let (before, logins) = (files_in(&site.dovecot, last, FOLDER), site.logins());
    let began = Instant::now();
    watched(&mut site, |site| {
        println!("  restart: {stop:.1?} to stop, and healthy {:.1?} later", began.elapsed());
        while site.logins() < logins + users.len()
            || files_in(&site.dovecot, last, FOLDER) == before
        {
            sleep(POLL);
        }
        println!("  every account was looked at after {:.1?}", began.elapsed());
        println!(
            "  at rest: {:.2}% of a core",
            core_percent(site.roost.pid(), Duration::from_secs(200))
        );
    });
}

/// Starts the daemon. During `work` it counts threads, and a person logs in over TLS again and again.
fn watched<T>(site: &mut Site, work: impl FnOnce(&Site) -> T) -> T {
    start(site);
    let (pid, port, done) = (site.roost.pid(), site.dovecot.port + 1, AtomicBool::new(false));
    let connector = native_tls::TlsConnector::builder()
        .add_root_certificate(
            native_tls::Certificate::from_pem(&std::fs::read(site.dovecot.certificate()).unwrap())
                .unwrap(),
        )
        .build()
        .unwrap();
    let log_in = || {
        let stream = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
        let mut stream = connector.connect("localhost", stream).unwrap();
        stream.write_all(b"a LOGIN person pass\r\n").unwrap();
        assert!(
            BufReader::new(stream).lines().map_while(Result::ok).any(|it| it.starts_with("a OK"))
        );
    };
    std::thread::scope(|scope| {
        let most_threads = scope.spawn(|| {
            let samples = std::iter::repeat_with(|| (sleep(POLL / 10), threads(pid)).1);
            samples.take_while(|_| !done.load(SeqCst)).max().unwrap_or_default()
        });
        let slowest_login = scope.spawn(|| {
            let logins = std::iter::repeat_with(|| (sleep(4 * POLL), timed(log_in)).1);
            logins.take_while(|_| !done.load(SeqCst)).max().unwrap_or_default()
        });
        let outcome = work(site);
        done.store(true, SeqCst);
        println!(
            "peak memory {:.0} MB, at most {} threads; a person's slowest login took {:.0?}",
            peak_megabytes(pid),
            most_threads.join().unwrap(),
            slowest_login.join().unwrap()
        );
        outcome
    })
}

pub fn turns(corpora: &Path) {
    let (users, mail) = (users(300), Generator::new(corpora, 3));
    let mut site = Site::new(&users);
    fill(&site, &users, &mail);
    start(&mut site);
    learn(&site, users.len());
    sleep(Duration::from_secs(60));
    let post = routine_post(&mail);
    let mut waiting: Vec<_> =
        users.iter().map(|it| (deliver(&site, it, &post), Instant::now())).collect();
    let mut delays = Vec::new();
    while !waiting.is_empty() {
        assert!(waiting[0].1.elapsed() < Duration::from_secs(300), "it was never filed");
        sleep(POLL);
        delays.extend(waiting.extract_if(.., |(filed, _)| filed()).map(|(_, at)| at.elapsed()));
    }
    let worst = *delays.iter().max().unwrap();
    println!(
        "300 accounts, no wake-up call: filed after {:.1?}, at worst {worst:.1?}",
        median(delays)
    );
}

pub fn woken(corpora: &Path) {
    let (users, mail) = (users(300), Generator::new(corpora, 3));
    let (mut site, _) = Site::waking(&users, &[]);
    fill(&site, &users, &mail);
    start(&mut site);
    learn(&site, users.len());
    let post = routine_post(&mail);
    // Chosen first, since each account that is woken puts another to sleep.
    for (state, users) in ["connected", "asleep"].map(|it| (it, site.accounts_that_are(it))) {
        let delays: Vec<_> = (users.iter().take(40))
            .map(|user| {
                latency::pause();
                until(deliver(&site, user, &post))
            })
            .collect();
        let worst = *delays.iter().max().unwrap();
        println!(
            "woken while {state}: filed {:.1?} after delivery (worst {worst:.1?})",
            median(delays)
        );
    }
    latency::imapfilter();
}
