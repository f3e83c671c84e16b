//! The first start, a restart and the reporting commands on one large account, over TLS.

use std::path::Path;
use std::time::Duration;

use mailroost::imap::transport;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::corpus::{Generator, files_in};
use crate::harness::proxy::Proxy;
use crate::harness::{Dovecot, Roost, mail};
use crate::measure::{disk_megabytes, finish, median, peak_megabytes, ratio, timed, until};

const REPORTS: [&[&str]; 7] =
    [&["health"], &["status"], &["rules"], &["log"], &["explain"], &["top"], &["export", "sieve"]];

pub fn account(corpora: &Path, messages: usize, folders: usize) {
    let dovecot = Dovecot::start(&[]);
    let generator = Generator::new(corpora, folders);
    generator.fill(&dovecot, "owner", messages);
    let mut roost = Roost::over_tls(&dovecot, "owner");

    let mut owner = dovecot.owner("owner");
    let mut serial = messages;
    let mut deliver = || {
        serial += 1;
        let before = files_in(&dovecot, "owner", "List 0");
        owner.deliver(&mail::list("list0", serial));
        before
    };
    let filed = |before| {
        until(|| {
            std::thread::sleep(Duration::from_millis(10));
            files_in(&dovecot, "owner", "List 0") > before
        })
    };

    // A first start through the proxy warms Dovecot's caches, and shows what is fetched.
    let proxy = Proxy::to(dovecot.port);
    let witness = Roost::over_plain(proxy.port, "owner");
    witness.configure("timeout = \"10m\"");
    witness.sync();
    let commands = proxy.commands();
    witness.sync();
    let fetched_again = proxy.commands()[commands.len()..]
        .iter()
        .filter(|command| command.contains("BODY.PEEK"))
        .count();
    let bare = median((0..3).map(|_| bare_fetch(&roost, &commands)));

    let mut meanwhile = Duration::ZERO;
    let first_start = timed(|| {
        roost.start(&[]);
        meanwhile = filed(deliver());
        roost.sync();
    });
    println!(
        "first start on {messages}: {first_start:.2?}, bare fetch {bare:.2?}, {:.2} times as long",
        ratio(first_start, bare)
    );
    println!(
        "mail delivered during it was filed after {meanwhile:.2?}; peak memory {:.0} MB",
        peak_megabytes(roost.pid())
    );
    report_times(&roost, "through the daemon", &REPORTS);
    roost.stop();
    report_times(&roost, "with no daemon", &REPORTS[1..]);

    let before = deliver();
    roost.spawn(&[]);
    println!("restart: filing after {:.0?}; {fetched_again} fetches repeated", filed(before));
    println!(
        "peak memory {:.0} MB; state {:.0} MB",
        peak_megabytes(roost.pid()),
        disk_megabytes(&roost.path("state"))
    );
}

fn report_times(roost: &Roost, how: &str, reports: &[&[&str]]) {
    let time = |report: &&[&str]| {
        format!(
            "{} {:.0?}",
            report[0],
            median((0..5).map(|_| timed(|| finish(&mut roost.command(report), 0))))
        )
    };
    println!("{how}: {}", reports.iter().map(time).collect::<Vec<_>>().join(", "));
}

/// Sends the same fetches over one TLS connection, and throws the answers away.
fn bare_fetch(roost: &Roost, commands: &[String]) -> Duration {
    let mut script = vec!["LOGIN owner pass"];
    let mut opening = None;
    for command in commands {
        if command.starts_with("SELECT") || command.starts_with("EXAMINE") {
            opening = Some(command.as_str());
        } else if command.contains("BODY.PEEK") {
            script.extend(opening.take().into_iter().chain([command.as_str()]));
        }
    }
    let config = mailroost::config::load(Some(&roost.path("config.toml"))).unwrap();
    let account = &config.accounts["me"];
    let fetch = async {
        let stream =
            transport::secure(account, transport::connect(account, account.port()).await.unwrap())
                .await
                .unwrap();
        let (mut stream, mut line) = (BufReader::with_capacity(1 << 16, stream), Vec::new());
        for command in script {
            stream.write_all(format!("bare {command}\r\n").as_bytes()).await.unwrap();
            line.clear();
            while !line.starts_with(b"bare OK") {
                line.clear();
                assert!(stream.read_until(b'\n', &mut line).await.unwrap() > 0);
            }
        }
    };
    timed(|| mailroost::session::runtime().unwrap().block_on(fetch))
}
