//! A real Dovecot, its owner, and the real binary, so that tests read as stories.
#![allow(dead_code, unused_imports, reason = "each test program uses its own part")]

mod audit;
mod courier;
mod cyrus;
pub mod distant;
mod dovecot;
mod link;
pub mod mail;
mod offline_client;
mod owner;
pub mod proxy;
mod roost;
mod site;

use std::time::{Duration, Instant};

pub use courier::Courier;
pub use cyrus::Cyrus;
pub use dovecot::{Dovecot, free_ports};
pub use link::{Cost, Link};
pub use offline_client::{OfflineClient, Synchroniser};
pub use owner::{Owner, Stored};
pub use roost::Roost;
pub use site::{MASTER_PASSWORD, Site};

/// Generous, so that a busy machine fails no test. Speed is the benchmarks' business.
pub const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A server with one account, and mailroost configured for it.
pub struct Story {
    pub roost: Roost,
    pub owner: Owner,
    pub dovecot: Dovecot,
}

impl Story {
    pub fn new() -> Self {
        Self::with_server(&[])
    }

    pub fn with_server(settings: &[&str]) -> Self {
        let dovecot = Dovecot::start(settings);
        Self { roost: Roost::over_tls(&dovecot, "owner"), owner: dovecot.owner("owner"), dovecot }
    }

    /// The running daemon has learned from three drags that `mail::news` belongs in News.
    pub fn trained() -> Self {
        let mut story = Self::new();
        story.roost.start(&[]);
        train(&mut story.owner, &story.roost);
        story
    }
}

/// Teaches by three drags that `mail::news` belongs in News. It uses issues 1 to 3.
pub fn train(owner: &mut Owner, roost: &Roost) {
    owner.create("News");
    owner.deliver(&mail::personal(0));
    (1..=3).for_each(|issue| owner.append("INBOX", "\\Seen", &mail::news(issue)));
    roost.sync();
    (1..=3).for_each(|issue| owner.drag(&mail::news(issue), "INBOX", "News"));
    roost.sync();
}

/// Reads each message in INBOX and then drags it to a folder, which is created if need be.
pub fn read_and_file(owner: &mut Owner, roost: &Roost, mails: &[String], folder: &str) {
    if !owner.folders().iter().any(|known| known == folder) {
        owner.create(folder);
    }
    owner.append_all("INBOX", "\\Seen", 0, mails);
    roost.sync();
    mails.iter().for_each(|mail| owner.drag(mail, "INBOX", folder));
    roost.sync();
}

/// The same behind a proxy.
pub struct Proxied {
    pub roost: Roost,
    pub proxy: proxy::Proxy,
    pub owner: Owner,
    pub dovecot: Dovecot,
}

impl Proxied {
    pub fn new(settings: &[&str]) -> Self {
        let dovecot = Dovecot::start(settings);
        let proxy = proxy::Proxy::to(dovecot.port);
        Self {
            roost: Roost::over_plain(proxy.port, "owner").served_by(&dovecot, "owner"),
            proxy,
            owner: dovecot.owner("owner"),
            dovecot,
        }
    }

    /// A trained daemon that has never known the server without this quirk.
    pub fn with_quirk(
        hidden: &[&str],
        script: impl FnMut(&proxy::Traffic) -> proxy::Verdict + Send + 'static,
    ) -> Self {
        let story = Self::new(&[]);
        story.roost.configure("timeout = \"5s\"");
        story.proxy.hide(hidden);
        story.proxy.script(script);
        story.train()
    }

    /// Starts the daemon and teaches it as `train` does.
    pub fn train(mut self) -> Self {
        self.roost.start(&[]);
        train(&mut self.owner, &self.roost);
        self
    }

    /// The issue is delivered, and lands in News without a `sync`.
    #[track_caller]
    pub fn expect_filing(&mut self, issue: usize) {
        self.owner.deliver(&mail::news(issue));
        self.owner.await_in(&mail::news(issue), "News");
        self.roost.sync_eventually();
        self.owner.expect(&mail::news(issue), "News");
    }
}

/// A month in which the owner answered one sender and nobody else.
pub fn answer_the_boss(owner: &mut Owner) {
    for day in 0..40 {
        let days_ago = 45 - day as i64;
        owner.append_all("INBOX", "\\Seen \\Answered", days_ago, [mail::from_boss(day)]);
        owner.append_all(
            "INBOX",
            "",
            days_ago,
            (day * 4..day * 4 + 4).map(|number| mail::list("chatter", number)),
        );
    }
}

/// Copies a directory with its owners and times.
pub fn copy_tree(from: &std::path::Path, to: &std::path::Path) {
    assert!(
        std::process::Command::new("cp").arg("-aT").args([from, to]).status().unwrap().success()
    );
}
