//! Each scenario is interrupted at every step in turn, and must end as the undisturbed run does.
//! A step is a command on its way to the server, or a reply on its way back. A pipeline is also interrupted
//! when the server has carried out all its commands from each one on, and none of their replies has come.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::harness::distant::{folder, post, subscribe};
use crate::harness::mail::from_the_internet;
use crate::harness::mail::{from_boss, letter, list, news, personal, receipt};
use crate::harness::proxy::{Proxy, Verdict};
use crate::harness::{Dovecot, Owner, Roost, answer_the_boss, copy_tree, eventually, train};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Fault {
    /// Otherwise only the connection is lost.
    kills: bool,
    /// It strikes only pipelines, and lets their commands reach the server.
    in_flight: bool,
}

/// All that must not depend on an interruption.
#[derive(Debug, PartialEq)]
struct End {
    mail: BTreeMap<String, Vec<(String, BTreeSet<String>, String)>>,
    journal: Vec<String>,
    rules: Value,
    learned: (Value, Value),
}

struct Scenario {
    dovecot: Dovecot,
    /// Its state and its owner's mail are copied for each run.
    template: Roost,
    hidden: &'static [&'static str],
    command: &'static [&'static str],
    config: &'static str,
    /// Commands that must be caught in flight with others behind them.
    pipelined: &'static [&'static str],
    runs: usize,
}

impl Scenario {
    fn new(prepare: impl FnOnce(&mut Owner, &Roost)) -> Self {
        let dovecot = Dovecot::start(&[]);
        let template = Roost::over_plain(dovecot.port, "template");
        std::fs::create_dir(template.path("state")).unwrap();
        prepare(&mut dovecot.owner("template"), &template);
        Self {
            dovecot,
            template,
            hidden: &[],
            command: &["sync"],
            config: "",
            pipelined: &[],
            runs: 0,
        }
    }

    /// Returns the undisturbed end, for the scenario's own checks.
    fn interrupt_at_every_step(mut self) -> End {
        let (undisturbed, _) = self.run(None);
        for (in_flight, kills) in [(false, false), (false, true), (true, false), (true, true)] {
            let (fault, mut steps) = (Fault { kills, in_flight }, Vec::new());
            while let (end, Some(step)) = self.run(Some((fault, steps.len()))) {
                assert_eq!(end, undisturbed, "{fault:?} at step {}: {step}", steps.len());
                steps.push(step);
            }
            let has_pipeline = |start: &&str| steps.iter().any(|step| step.contains(start));
            let enough =
                if in_flight { self.pipelined.iter().all(has_pipeline) } else { steps.len() > 10 };
            assert!(enough, "{fault:?} struck only {steps:?}");
        }
        undisturbed
    }

    fn fresh_copy(&mut self) -> (Roost, Proxy, String) {
        self.runs += 1;
        let user = format!("run{}", self.runs);
        let home = self.dovecot.path().join("home");
        copy_tree(&home.join("template"), &home.join(&user));
        let proxy = Proxy::to(self.dovecot.port);
        proxy.hide(self.hidden);
        let roost = Roost::over_plain(proxy.port, &user);
        roost.configure(self.config);
        copy_tree(&self.template.path("state"), &roost.path("state"));
        // The copy of the mailbox has another user's name.
        let _ = std::fs::remove_file(roost.path("state/accounts/me/mailbox.json"));
        (roost, proxy, user)
    }

    /// Also returns the traffic at which the fault struck, if the run had that many steps.
    fn run(&mut self, fault: Option<(Fault, usize)>) -> (End, Option<String>) {
        let (mut roost, proxy, user) = self.fresh_copy();
        let struck = Arc::new(parking_lot::Mutex::new(None));
        let (pid, armed) = (Arc::new(AtomicU32::new(0)), Arc::new(AtomicBool::new(true)));
        let mut step = 0;
        proxy.script({
            let (struck, pid, armed) = (Arc::clone(&struck), Arc::clone(&pid), Arc::clone(&armed));
            move |traffic| {
                // Until the first folder is listed, nothing has happened that could go wrong.
                let counts = match fault {
                    Some((Fault { in_flight: true, .. }, _)) => {
                        traffic.asks("") && traffic.is_pipelined
                    }
                    _ => {
                        (traffic.asks("") || traffic.completes(""))
                            && (step > 0 || traffic.asks("LIST"))
                    }
                };
                step += usize::from(counts);
                let Some((fault, _)) =
                    fault.filter(|&(_, at)| counts && step == at + 1 && armed.load(SeqCst))
                else {
                    return Verdict::Pass;
                };
                *struck.lock() = Some(format!("{} ({})", traffic.text.trim_end(), traffic.command));
                if fault.kills {
                    eventually("the daemon has started", || pid.load(SeqCst) != 0);
                    let _ =
                        kill_process(Pid::from_raw(pid.load(SeqCst) as i32).unwrap(), Signal::KILL);
                }
                if fault.in_flight { Verdict::CutUnanswered } else { Verdict::Cut }
            }
        });
        roost.spawn(&[]);
        pid.store(roost.pid(), SeqCst);
        eventually("the daemon listens", || {
            struck.lock().is_some() || roost.path("state/control.sock").exists()
        });
        // After a kill the command would go on by itself, racing the server's last command.
        if struck.lock().is_none() {
            roost.output(self.command);
        }
        armed.store(false, SeqCst);
        if struck.lock().is_some() && fault.is_some_and(|(fault, _)| fault.kills) {
            roost.kill();
            eventually("the server has finished", || proxy.open_connections() == 0);
        }
        eventually("the command succeeds", || roost.output(self.command).status.success());
        let struck = struck.lock().take();
        (self.end(&roost, &user), struck)
    }

    fn end(&self, roost: &Roost, user: &str) -> End {
        let status = roost.json(&["sync"])[0].take();
        assert_eq!(status["pending_actions"], 0);
        let mut mail = BTreeMap::new();
        for (folder, stored) in self.dovecot.owner(user).everything() {
            let mut contents: Vec<_> =
                stored.into_iter().map(|stored| (stored.id, stored.flags, stored.text)).collect();
            contents.sort();
            mail.insert(folder, contents);
        }
        assert_eq!(
            status["messages"],
            mail.values().map(Vec::len).sum::<usize>(),
            "the index matches the server"
        );
        let line = |record: &Value| {
            ["kind", "state", "subject", "folder"].map(|field| record[field].to_string()).join(" ")
        };
        let mut journal: Vec<_> =
            roost.json(&["log", "-n", "10000"]).as_array().unwrap().iter().map(line).collect();
        journal.sort();
        std::fs::remove_dir_all(self.dovecot.path().join("home").join(user)).ok();
        End {
            mail,
            journal,
            rules: roost.json(&["rules", "--all"]),
            learned: (
                status["spam"].clone(),
                Value::from_iter(status["folders"].as_array().unwrap().iter().map(without_id)),
            ),
        }
    }
}

/// Folders are numbered as the server lists them, which differs between copies of a mailbox.
fn without_id(folder: &Value) -> Value {
    let mut folder = folder.clone();
    folder["id"].take();
    folder
}

fn ids(end: &End, folder: &str) -> Vec<String> {
    end.mail[folder].iter().map(|(id, ..)| id.clone()).collect()
}

/// Two messages to file, a drag to learn from, and mail that another client has marked deleted.
fn filing(owner: &mut Owner, roost: &Roost) {
    owner.create("Receipts");
    owner.deliver(&receipt(1));
    train(owner, roost);
    owner.drag(&receipt(1), "INBOX", "Receipts");
    owner.append("INBOX", "\\Deleted", &personal(1));
    owner.deliver_all([news(4), news(5)]);
}

#[test]
fn the_first_start() {
    let scenario = Scenario::new(|owner, _| {
        owner.create("Rust");
        owner.append_all("Rust", "\\Seen", 9, (0..20).map(|number| list("rust", number)));
        owner.append_all("INBOX", "\\Seen", 8, (0..5).map(personal));
        owner.append_all("Trash", "", 8, (0..5).map(receipt));
        owner.deliver(&list("rust", 20));
    });
    let end = scenario.interrupt_at_every_step();
    assert!(
        end.journal.is_empty() && end.rules.to_string().contains("rust.lists.example"),
        "{end:?}"
    );
}

#[test]
fn a_move() {
    let end = Scenario::new(filing).interrupt_at_every_step();
    assert_eq!(
        (ids(&end, "INBOX"), end.mail["News"].len()),
        (vec!["personal-0".into(), "personal-1".into()], 5)
    );
}

#[test]
fn a_pipeline_of_moves() {
    let scenario = Scenario::new(|owner, roost| {
        subscribe(owner, 2, 20);
        roost.sync();
        owner.drag(&post(0, 0), &folder(0), "Trash");
        owner.deliver_all([post(0, 20), post(1, 20)]);
    });
    let pipelined = &["STATUS", "EXAMINE", "UID MOVE"];
    let end =
        Scenario { hidden: &["LIST-STATUS"], pipelined, ..scenario }.interrupt_at_every_step();
    assert_eq!(["INBOX", "Lists/0", "Lists/1"].map(|it| end.mail[it].len()), [0, 20, 21]);
}

#[test]
fn a_move_by_copy() {
    let scenario = Scenario { hidden: &["MOVE", "QRESYNC", "CONDSTORE"], ..Scenario::new(filing) };
    let end = scenario.interrupt_at_every_step();
    assert_eq!(
        (ids(&end, "INBOX"), end.mail["News"].len()),
        (vec!["personal-0".into(), "personal-1".into()], 5)
    );
}

#[test]
fn an_undo() {
    let filed = Scenario::new(|owner, roost| {
        filing(owner, roost);
        roost.sync();
    });
    let end =
        Scenario { command: &["undo", "--folder", "News"], ..filed }.interrupt_at_every_step();
    assert_eq!(ids(&end, "News"), ["news-1", "news-2", "news-3"]);
}

#[test]
fn a_keyword() {
    let scenario = Scenario::new(|owner, roost| {
        answer_the_boss(owner);
        roost.sync();
        owner.deliver(&from_boss(100));
    });
    let end = scenario.interrupt_at_every_step();
    assert_eq!(
        end.mail["INBOX"].iter().filter(|(_, flags, _)| flags.contains("$Important")).count(),
        1
    );
}

/// A post that mentions the owner was held, and they read it two days ago.
fn release(hidden: &'static [&'static str]) {
    let post = format!("X-Forge-Reason: mention\r\n{}", list("rust", 30));
    let mut scenario = Scenario::new(|owner, _| {
        owner.create("Rust");
        owner.append_all("Rust", "\\Seen", 9, (0..20).map(|number| list("rust", number)));
    });
    let mut owner = scenario.dovecot.owner("template");
    scenario.template.fake_clock()("-2d");
    scenario.template.sync();
    owner.append_all("INBOX", "", 2, [&post]);
    scenario.template.sync();
    owner.flag(&post, "INBOX", "+\\Seen");
    scenario.template.sync();
    owner.expect(&post, "INBOX");
    let end = Scenario { hidden, ..scenario }.interrupt_at_every_step();
    assert_eq!((end.mail["INBOX"].len(), end.mail["Rust"].len()), (0, 21));
}

#[test]
fn a_release() {
    release(&[]);
}

#[test]
fn a_release_by_copy() {
    release(&["MOVE", "QRESYNC", "CONDSTORE"]);
}

const SNOOZE: &str = "[accounts.me.snooze]\nenabled = true";

/// A read message and a reminder were snoozed three hours ago, and another is not due yet.
fn waking(hidden: &'static [&'static str]) {
    let own = letter("own", "owner@example.org", "The keys", "", "Do you have them?");
    let mut scenario = Scenario::new(|owner, roost| {
        roost.configure(SNOOZE);
        owner.append_all("INBOX", "\\Seen", 1, [personal(1), personal(2)]);
        owner.append_all("Sent", "\\Seen", 1, [&own]);
        roost.sync();
        owner.drag(&personal(1), "INBOX", "Snooze/2 hours");
        owner.drag(&own, "Sent", "Snooze/2 hours");
        owner.drag(&personal(2), "INBOX", "Snooze/3 days");
    });
    scenario.template.fake_clock()("-3h");
    scenario.template.sync();
    let end = Scenario { hidden, config: SNOOZE, ..scenario }.interrupt_at_every_step();
    assert_eq!(ids(&end, "INBOX"), ["own", "personal-1"]);
    assert!(end.mail["INBOX"].iter().all(|(_, flags, _)| flags.iter().eq(["$Important"])));
    assert_eq!(ids(&end, "Snooze/3 days"), ["personal-2"]);
}

#[test]
fn a_waking() {
    waking(&[]);
}

#[test]
fn a_waking_by_copy() {
    waking(&["MOVE", "QRESYNC", "CONDSTORE"]);
}

/// A checkpoint has no steps on the wire, so the kill comes a little later each time.
#[test]
fn a_checkpoint() {
    let mut scenario = Scenario::new(filing);
    let (undisturbed, _) = scenario.run(None);
    for delay in (0..30).map(|step| Duration::from_micros(step * step * 40)) {
        let (mut roost, _proxy, user) = scenario.fresh_copy();
        roost.start(&[]);
        roost.sync();
        roost.signal(Signal::TERM);
        std::thread::sleep(delay);
        roost.kill();
        assert_eq!(
            scenario.end(&roost, &user),
            undisturbed,
            "killed {delay:?} after the stop signal"
        );
    }
}

/// A sender has been admitted, a thread muted, and old mail is due for Archive.
#[test]
fn screening_muting_and_ageing() {
    const FOLDERS: &str = "folders.Screener.mode = \"screen\"\nfolders.Muted.mode = \"mute\"\nfolders.News.archive_after = \"9d\"";
    let note = |id, from| {
        from_the_internet(&letter(
            id,
            from,
            "Hello",
            "",
            "Hi, it was good to meet you on Saturday.",
        ))
    };
    let reply =
        list("rust", 2).replace("Subject:", "In-Reply-To: <rust-1@example.org>\r\nSubject:");
    let scenario = Scenario::new(|owner, roost| {
        ["Screener", "Muted", "News", "Archive"].iter().for_each(|it| owner.create(it));
        roost.configure(FOLDERS);
        roost.sync();
        owner.deliver_all([
            note("ann-1", "ann@far.example"),
            note("ann-2", "ann@far.example"),
            list("rust", 1),
            reply,
        ]);
        roost.sync();
        owner.drag(&note("ann-1", ""), "Screener", "INBOX");
        owner.drag(&list("rust", 1), "INBOX", "Muted");
        owner.append_all("News", "\\Seen", 30, [news(1)]);
        owner.deliver(&note("bob", "bob@far.example"));
    });
    let end = Scenario { config: FOLDERS, ..scenario }.interrupt_at_every_step();
    let places = ["INBOX", "Screener", "Muted", "Archive"].map(|it| ids(&end, it).join(" "));
    assert_eq!(places, ["ann-1 ann-2", "bob", "rust-1 rust-2", "news-1"]);
}
