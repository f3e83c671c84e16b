//! The learners on stored mail, beside the peers' own commands.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::ifile;
use crate::measure::{finish, median, ratio, timed};
use mailroost::learn::spam::SpamFilter;
use mailroost::lesson::{FolderId, Lesson, Strength};
use mailroost::people::People;
use mailroost::replay::source::Index;
use mailroost::role::Role;

const RUNS: usize = 5;

fn replay(account: &Path) -> Duration {
    timed(|| finish(Command::new(env!("CARGO_BIN_EXE_mailroost")).arg("replay").arg(account), 0))
}

/// Reads each message, scores it and learns it, on one core. Returns the whole time and the filter's part of it.
fn filter(account: &Path) -> [Duration; 2] {
    let mut own = Duration::ZERO;
    let whole = timed(|| {
        let index = Index::of(account).unwrap();
        let (mut filter, people) = (SpamFilter::default(), People::default());
        for letter in index.letters().map(Result::unwrap) {
            let lesson = match index.folders[letter.folder].role {
                Role::Junk => Lesson::spam(Strength::Ordinary),
                _ => Lesson::filed(FolderId::INBOX, Strength::Ordinary),
            };
            own += timed(|| {
                filter.assess(&people, &letter.message);
                filter.teach(&people, &letter.message, Lesson::default(), lesson);
            });
        }
    });
    [whole, own]
}

pub fn spam(corpora: &Path) {
    for name in ["spamassassin", "enron1", "ccert"] {
        let account = corpora.join("spam").join(name);
        let bogofilter = || {
            let words = tempfile::tempdir().unwrap();
            timed(|| {
                for (option, file) in
                    [("-s", "Junk"), ("-n", "INBOX"), ("-t", "Junk"), ("-t", "INBOX")]
                {
                    let mbox = File::open(account.join(file).with_extension("mbox")).unwrap();
                    finish(
                        Command::new("bogofilter")
                            .args(["-C", "-M", option, "-d"])
                            .arg(words.path())
                            .stdin(mbox),
                        2,
                    );
                }
            })
        };
        let runs =
            Vec::from_iter((0..RUNS).map(|_| (filter(&account), bogofilter(), replay(&account))));
        let theirs = median(runs.iter().map(|it| it.1));
        println!("{name}: bogofilter {theirs:.2?}");
        for (what, ours) in [
            ("the filter", median(runs.iter().map(|it| it.0[1]))),
            ("with parsing", median(runs.iter().map(|it| it.0[0]))),
            ("replay, with all learners", median(runs.iter().map(|it| it.2))),
        ] {
            println!("  {what}: {ours:.2?}, {:.1} times as fast", ratio(theirs, ours));
        }
    }
}

pub fn folders(corpora: &Path) {
    let account = corpora.join("folders/beck-s");
    let theirs = ifile::run(&account).unwrap();
    let ours = median((0..RUNS).map(|_| replay(&account)));
    println!(
        "beck-s: replay {ours:.2?}, ifile {theirs:.2?}, {:.0} times as fast",
        ratio(theirs, ours)
    );
}
