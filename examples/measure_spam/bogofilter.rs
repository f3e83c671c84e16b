//! bogofilter with its default settings, scoring and then learning each message in turn.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use mailroost::replay::StoredMail;
use mailroost::replay::spam_score::SpamScore;
use mailroost::role::Role;

/// Its score, whether the message was spam, and whether it said so.
type Verdicts = Vec<(f64, bool, bool)>;

pub fn score(account: &Path, mailbox: &StoredMail, cache: &Path) -> Result<SpamScore> {
    if !cache.exists() {
        std::fs::create_dir_all(cache.parent().context("the cache needs a directory")?)?;
        std::fs::write(cache, postcard::to_stdvec(&run(account, mailbox)?)?)?;
    }
    let mut score = SpamScore::default();
    for (spamicity, spam, junked) in postcard::from_bytes::<Verdicts>(&std::fs::read(cache)?)? {
        score.add(spamicity, spam, junked);
    }
    Ok(score)
}

fn run(account: &Path, mailbox: &StoredMail) -> Result<Verdicts> {
    let files = mailbox
        .folders
        .iter()
        .map(|folder| std::fs::read(account.join(format!("{}.mbox", folder.name))));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let folders: Vec<_> = files.iter().map(|file| messages(file)).collect();
    let directory = tempfile::tempdir()?;
    let input = directory.path().join("message");
    let bogofilter = |flag| -> Result<Output> {
        let mut command = Command::new("bogofilter");
        command.args(["-C", flag, "-d"]).arg(directory.path()).arg("-I").arg(&input);
        command.output().context("cannot run bogofilter")
    };
    let mut verdicts = Vec::new();
    for letter in &mailbox.letters {
        let spam = mailbox.folders[letter.folder].role == Role::Junk;
        std::fs::write(
            &input,
            folders[letter.folder].get(letter.index).context("a message is missing")?,
        )?;
        // It cannot score before it has a word list.
        if verdicts.is_empty() {
            verdicts.push((0.5, spam, false));
        } else {
            let output = bogofilter("-TT")?;
            let spamicity = str::from_utf8(&output.stdout)?.trim().parse()?;
            verdicts.push((spamicity, spam, output.status.success()));
        }
        ensure!(
            bogofilter(if spam { "-s" } else { "-n" })?.status.success(),
            "bogofilter did not learn"
        );
    }
    Ok(verdicts)
}

/// Each message of an mbox file, without its `From ` line.
fn messages(mbox: &[u8]) -> Vec<&[u8]> {
    let ends = memchr::memmem::find_iter(mbox, b"\nFrom ").map(|at| at + 1).chain([mbox.len()]);
    let whole = ends.scan(0, |start, end| Some(&mbox[std::mem::replace(start, end)..end]));
    whole
        .map(|message| &message[memchr::memchr(b'\n', message).map_or(0, |end| end + 1)..])
        .collect()
}
