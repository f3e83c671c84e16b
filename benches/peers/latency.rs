//! From a delivery, or a drag, to its effect.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::corpus::files_in;
use crate::harness::mail::{news, receipt};
use crate::harness::proxy::Verdict;
use crate::harness::{Dovecot, Owner, Proxied, Story};
use crate::measure::{core_percent, median, until};

const DELIVERIES: usize = 60;

/// Longer than Dovecot's own half second, and out of step with any poll.
pub fn pause() {
    std::thread::sleep(Duration::from_millis(600 + fastrand::u64(..250)));
}

/// The median time from the LMTP server's OK until the message is in News.
fn deliveries(dovecot: &Dovecot, owner: &mut Owner) -> Duration {
    median((100..100 + DELIVERIES).map(|issue| {
        pause();
        let before = files_in(dovecot, "owner", "News");
        // The text of one that was dragged, so that none is held.
        owner.deliver(&news(1).replace("news-1@", &format!("news-{issue}@")));
        until(|| files_in(dovecot, "owner", "News") > before)
    }))
}

pub fn all(_corpora: &Path) {
    imapfilter();
    under_idle();
    polling();
    drags();
}

pub fn imapfilter() {
    let Story { roost, mut owner, dovecot } = Story::new();
    owner.create("News");
    let script = format!(
        "options.starttls = false\n\
         account = IMAP {{ server = '127.0.0.1', port = {}, username = 'owner', password = 'pass' }}\n\
         repeat account.INBOX:contain_from('letter@garden.example'):move_messages(account.News) until not account.INBOX:enter_idle()",
        dovecot.port
    );
    std::fs::write(roost.path("config.lua"), script).unwrap();
    let mut command = Command::new("imapfilter");
    command
        .arg("-c")
        .arg(roost.path("config.lua"))
        .env("IMAPFILTER_HOME", roost.path(""))
        .stdout(Stdio::null());
    let mut imapfilter = command.spawn().unwrap();
    println!(
        "imapfilter under IDLE: filed {:.1?} after delivery",
        deliveries(&dovecot, &mut owner)
    );
    imapfilter.kill().unwrap();
    imapfilter.wait().unwrap();
}

fn under_idle() {
    let Proxied { roost: _daemon, proxy, mut owner, dovecot } = Proxied::new(&[]).train();
    let (sender, delays) = mpsc::channel();
    let mut announced = None;
    proxy.script(move |traffic| {
        if traffic.command == "IDLE" && traffic.text.ends_with(" EXISTS\r\n") {
            announced = announced.or(Some(Instant::now()));
        }
        if let Some(announced) = announced.take_if(|_| traffic.completes("UID MOVE")) {
            // The last one may come when nobody listens any more.
            let _ = sender.send(announced.elapsed());
        }
        Verdict::Pass
    });
    let total = deliveries(&dovecot, &mut owner);
    let delays: Vec<_> = delays.try_iter().collect();
    let worst = *delays.iter().max().unwrap();
    println!(
        "under IDLE: filed {total:.1?} after delivery, {:.1?} after the announcement (worst {worst:.1?})",
        median(delays)
    );
}

fn polling() {
    let Story { roost, mut owner, dovecot } = Story::trained();
    let mut phone = dovecot.owner("owner");
    phone.select("INBOX");
    phone.send("i IDLE");
    let total = deliveries(&dovecot, &mut owner);
    pause();
    phone.send("DONE");
    let responses = std::iter::repeat_with(|| phone.read_response())
        .take_while(|line| !line.is_empty() && !line.starts_with("i "));
    let heard = responses.filter(|line| line.ends_with(" EXISTS\r\n")).count();
    let session = dovecot
        .log()
        .lines()
        .find(|it| it.contains(", TLS") && it.contains("mpid="))
        .map(str::to_owned)
        .unwrap();
    let server = session.split_once("mpid=").unwrap().1.split(',').next().unwrap().parse().unwrap();
    let relay = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|it| {
        let is_relay = std::fs::read_to_string(it.path().join("comm")).ok()? == "imap-login\n";
        it.file_name().to_str()?.parse().ok().filter(|_| is_relay)
    });
    let loads = std::thread::scope(|scope| {
        let all = [roost.pid(), server]
            .into_iter()
            .chain(relay)
            .map(|pid| scope.spawn(move || core_percent(pid, Duration::from_secs(40))));
        Vec::from_iter(Vec::from_iter(all).into_iter().map(|it| it.join().unwrap()))
    });
    let (load, served): (f64, f64) = (loads[0], loads[1..].iter().sum());
    println!(
        "by default: filed {total:.1?} after delivery; an idling client heard of {heard} of {DELIVERIES}; {load:.2}% of a core, and {served:.2}% in Dovecot"
    );
}

fn drags() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.create("Receipts");
    (0..20).for_each(|number| owner.append("News", "\\Seen", &receipt(number)));
    roost.sync();
    let drag = |number| {
        pause();
        owner.drag(&receipt(number), "News", "Receipts");
        until(|| roost.log().matches("belongs in Receipts").count() > number)
    };
    let delays: Vec<_> = (0..20).map(drag).collect();
    println!(
        "a drag between folders: learned after {:.0?} (worst {:.0?})",
        median(delays.clone()),
        delays.iter().max().unwrap()
    );
}
