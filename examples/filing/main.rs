//! Fits the folder learner's shipped weights, and measures it. `benches/accuracy.md` has the commands.

mod fit;
mod ifile;
mod measure;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use fit::{Account, fit};
use mailroost::learn::filing::Tuning;
use mailroost::lesson::FolderId;
use mailroost::replay::{StoredMail, source};
use mailroost::role::Role;

#[derive(Parser)]
struct Arguments {
    #[arg(value_delimiter = ',', num_args = 1, action = clap::ArgAction::Set, required = true)]
    tasks: Vec<Task>,
    /// Stored mail, as `mailroost replay` takes it.
    #[arg(required = true)]
    accounts: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Task {
    /// Print the weights fitted on all the accounts.
    Fit,
    /// Replay with prompt, late and shuffled labels, and with drags in place of labels.
    Results,
    /// Why filed mail is not moved, and what the best threshold in hindsight would give.
    Misses,
    /// Rules alone: without suppression, in each grammar, and with each retention.
    Paper,
    /// Learn 1,200 messages, then file 300 with no more lessons.
    Start,
    /// Time lessons and scoring.
    Speed,
    /// Run Debian's ifile on the same streams.
    Ifile,
}

/// The good mail that the owner received.
fn account(mailbox: &StoredMail) -> Account<'_> {
    let names = mailbox.folders.iter().map(|folder| folder.name.clone());
    let mail =
        mailbox.letters.iter().filter_map(|letter| match mailbox.folders[letter.folder].role {
            Role::Inbox => Some((FolderId::INBOX, &letter.message)),
            Role::Filed => Some((FolderId(letter.folder as u32 + 1), &letter.message)),
            _ => None,
        });
    Account { names: ["INBOX".to_owned()].into_iter().chain(names).collect(), mail: mail.collect() }
}

/// Weights that owe nothing to the account at `left_out`, unless it is the only one.
fn fitted_without(accounts: &[Account], left_out: usize) -> Tuning {
    let others: Vec<_> = accounts[..left_out].iter().chain(&accounts[left_out + 1..]).collect();
    if others.is_empty() {
        return Tuning::default();
    }
    Tuning { weights: Arc::new(fit(&others)), ..Tuning::default() }
}

fn main() -> Result<()> {
    let Arguments { tasks, accounts: paths } = Arguments::parse();
    let mailboxes = paths.iter().map(|path| source::read(path)).collect::<Result<Vec<_>>>()?;
    let accounts: Vec<_> = mailboxes.iter().map(account).collect();
    if tasks.contains(&Task::Fit) {
        println!("{}", serde_json::to_string(&fit(&accounts.iter().collect::<Vec<_>>()))?);
        return Ok(());
    }
    for (at, path) in paths.iter().enumerate() {
        println!("{}", path.display());
        let tuning = std::cell::LazyCell::new(|| fitted_without(&accounts, at));
        for task in &tasks {
            match task {
                Task::Results => measure::results(&mailboxes[at], &accounts[at], &tuning),
                Task::Misses => measure::misses(&mailboxes[at], &tuning),
                Task::Paper => measure::paper(&accounts[at], &tuning),
                Task::Start => measure::start(&accounts[at], &tuning),
                Task::Speed => measure::speed(&accounts[at])?,
                Task::Ifile => ifile::run(path).map(drop)?,
                Task::Fit => {}
            }
        }
    }
    Ok(())
}
