//! What the daemon costs while nothing happens.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crate::corpus::Generator;
use crate::harness::proxy::Verdict;
use crate::harness::{Dovecot, Proxied, Roost, Story, mail};
use crate::measure::{core_percent, peak_megabytes, until, written};

pub fn fifty_accounts(corpora: &Path) {
    let dovecot = Dovecot::start(&[]);
    let generator = Generator::new(corpora, 10);
    let users = (0..50).map(|number| format!("user{number}"));
    users.clone().for_each(|user| generator.fill(&dovecot, &user, 1000));
    let mut roost = Roost::with_config(
        &users.map(|user| Roost::tls_account(&user, &dovecot, &user)).collect::<String>(),
    );
    roost.start(&[]);
    roost.sync();
    let load = core_percent(roost.pid(), Duration::from_secs(60));
    println!(
        "50 accounts of 1,000 messages: peak memory {:.0} MB, {load:.2}% of a core",
        peak_megabytes(roost.pid())
    );
}

/// An hour's sixty sweeps, a quarter of a second apart.
pub fn quiet_hour(corpora: &Path) {
    for messages in [1000, 20_000] {
        let Proxied { mut roost, proxy, owner: _owner, dovecot } = Proxied::new(&[]);
        Generator::new(corpora, 20).fill(&dovecot, "owner", messages);
        roost.configure("sweep_interval = \"250ms\"");
        roost.start(&[]);
        roost.sync();
        std::thread::sleep(Duration::from_secs(3));
        let traffic = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&traffic);
        proxy.script(move |piece| {
            counter.fetch_add(piece.text.len(), SeqCst);
            Verdict::Pass
        });
        let (sweeps, before) = (proxy.count("LIST"), written(roost.pid()));
        until(|| proxy.count("LIST") >= sweeps + 60);
        println!(
            "{messages} messages: {} bytes written, {} bytes of traffic",
            written(roost.pid()) - before,
            traffic.load(SeqCst)
        );
    }
}

pub fn snoozed(_corpora: &Path) {
    for folder in ["Archive", "Snooze/3 days"] {
        let Story { mut roost, mut owner, dovecot: _server } = Story::new();
        owner.create(folder);
        owner.append_all(folder, "\\Seen", 1, (0..10_000).map(mail::personal));
        roost.configure("snooze.enabled = true");
        roost.start(&[]);
        roost.sync();
        std::thread::sleep(Duration::from_secs(3));
        let before = written(roost.pid());
        let load = core_percent(roost.pid(), Duration::from_secs(65));
        println!(
            "10,000 in {folder}, {} of them snoozed: {load:.2}% of a core, {} bytes written",
            roost.json(&["status"])[0]["snoozed"],
            written(roost.pid()) - before
        );
    }
}
