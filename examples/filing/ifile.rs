//! ifile as a peer: each message is queried, then inserted under its folder.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use mailroost::replay::filing_score::FilingTally;
use mailroost::replay::source::Index;
use mailroost::role::Role;
use mailroost::words::percent;

const PRECISION: f64 = 0.95;

struct Guess {
    truth: String,
    folder: String,
    /// The lead over the runner-up, relative to the size of the score.
    lead: f64,
}

/// Prints its accuracy, and returns how long it took.
pub fn run(path: &Path) -> Result<Duration> {
    let (index, scratch) = (Index::of(path)?, tempfile::tempdir()?);
    let ifile = |action: &str| {
        let arguments = ["--db-file=db", "--verbosity=0", action, "message"];
        let output = Command::new("ifile").current_dir(&scratch).args(arguments).output();
        let output = output.context("cannot run ifile; is it installed?")?;
        anyhow::Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let (mut guesses, start) = (Vec::new(), Instant::now());
    for stored in index.raw() {
        let (folder, raw) = stored?;
        let truth = match index.folders[folder].role {
            Role::Inbox => "INBOX".to_owned(),
            Role::Filed => format!("folder{folder}"),
            _ => continue,
        };
        std::fs::write(scratch.path().join("message"), raw)?;
        let answer = ifile("--query")?;
        ifile(&format!("--insert={truth}"))?;
        let mut scores = answer.lines().filter_map(|line| {
            let (folder, score) = line.split_once(' ')?;
            Some((folder, score.trim().parse::<f64>().ok()?))
        });
        let (folder, best) = scores.next().unwrap_or(("INBOX", 0.0));
        let lead = scores.next().map_or(0.0, |(_, second)| (best - second) / best.abs().max(1.0));
        guesses.push(Guess { truth, folder: folder.to_owned(), lead });
    }
    ensure!(scratch.path().join("db").exists(), "ifile wrote no database");
    let elapsed = start.elapsed();

    guesses.sort_by(|a, b| b.lead.total_cmp(&a.lead));
    let (moves, mut tally) = (most_moves(&guesses), FilingTally::default());
    for (rank, Guess { truth, folder, .. }) in guesses.iter().enumerate() {
        tally.count(truth, folder, (rank < moves && folder != "INBOX").then_some(folder));
    }
    let score = tally.score();
    let [error, coverage] = [score.top_guess_error, score.coverage].map(percent);
    println!("  ifile: error {error}, coverage in hindsight {coverage}, {elapsed:.1?}");
    Ok(elapsed)
}

/// How many of the surest guesses can be acted on at `PRECISION`.
fn most_moves(guesses: &[Guess]) -> usize {
    let (mut right, mut all, mut most) = (0.0, 0.0, 0);
    for (rank, guess) in guesses.iter().enumerate().filter(|(_, guess)| guess.folder != "INBOX") {
        all += 1.0;
        right += f64::from(guess.folder == guess.truth);
        if right >= PRECISION * all {
            most = rank + 1;
        }
    }
    most
}
