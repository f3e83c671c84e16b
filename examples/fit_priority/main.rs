//! Fits the global priority weights, and scores each account with a fit that leaves it out.

mod binning;
mod fit;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use fit::Observation;
use foldhash::HashSet;
use mailroost::learn::priority::{GlobalModel, Ranker};
use mailroost::lesson::{Attention, FolderId};
use mailroost::message::Message;
use mailroost::people::People;
use mailroost::replay::priority_score::PriorityScore;
use mailroost::replay::source;
use mailroost::role::Role;

/// The simulated owner corrects one wrong mark or miss in this many.
const ERRORS_PER_CORRECTION: u32 = 3;

#[derive(Parser)]
struct Arguments {
    /// Where to write the weights fitted on all the accounts: src/learn/priority/global.json.
    #[arg(long)]
    write: Option<PathBuf>,
    /// Directories that each hold an account's received mail and its Sent folder.
    #[arg(required = true, num_args = 2..)]
    accounts: Vec<PathBuf>,
}

struct Account {
    /// In arrival order, each with whether the owner wrote it.
    mail: Vec<(Message, bool)>,
    /// One for each received message.
    samples: Vec<Observation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Variant {
    GlobalAlone,
    PlusPersonal,
    PlusThreshold,
    PlusCorrections,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let accounts = arguments.accounts.iter().map(|path| load(path)).collect::<Result<Vec<_>>>()?;
    let fit_without = |left_out: Option<usize>| {
        let kept = accounts.iter().enumerate().filter(|(at, _)| Some(*at) != left_out);
        fit::fit(&kept.map(|(_, account)| &account.samples[..]).collect::<Vec<_>>())
    };
    let models: Vec<_> = (0..accounts.len()).map(|at| Arc::new(fit_without(Some(at)))).collect();
    use Variant::*;
    for variant in [GlobalAlone, PlusPersonal, PlusThreshold, PlusCorrections] {
        println!(
            "{:<20}     AUC  top fifth  precision     recall      error  µs/message  ans. wait  rest wait",
            format!("{variant:?}")
        );
        let mut mean = [0.0; 8];
        for ((path, account), model) in arguments.accounts.iter().zip(&accounts).zip(&models) {
            let figures = measure(account, model, variant)?;
            print_row(&path.file_name().unwrap_or_default().to_string_lossy(), figures);
            mean.iter_mut().zip(figures).for_each(|(sum, x)| *sum += x / accounts.len() as f64);
        }
        print_row("mean", mean);
    }
    if let Some(path) = arguments.write {
        std::fs::write(
            path,
            serde_json::to_string(&fit_without(None))?.replace("{\"factor", "\n{\"factor") + "\n",
        )?;
    }
    Ok(())
}

fn print_row(name: &str, figures: [f64; 8]) {
    println!("  {name:<15}{}", figures.map(|figure| format!("{figure:>11.3}")).concat());
}

fn load(path: &Path) -> Result<Account> {
    let mailbox = source::read(path)?;
    let mut mail = Vec::new();
    for letter in mailbox.letters {
        match mailbox.folders[letter.folder].role {
            Role::Junk => {}
            role => mail.push((letter.message, role == Role::Sent)),
        }
    }
    let sent = mail.iter().filter(|(_, sent)| *sent);
    let parents: HashSet<_> =
        sent.filter_map(|(reply, _)| reply.ancestors.first().copied()).collect();
    ensure!(!parents.is_empty(), "{} has no replies in Sent", path.display());

    let (mut ranker, mut people, mut samples) = (Ranker::default(), People::default(), Vec::new());
    for (message, sent) in &mail {
        if *sent {
            if people.learn_sent(message) {
                ranker.learn_sent(&mut people, message);
            }
            continue;
        }
        samples.push(Observation {
            readings: ranker.readings(&people, message, FolderId::INBOX, message.arrived),
            answered: message.thread_key().is_some_and(|key| parents.contains(&key)),
        });
        ranker.assess(&mut people, message, FolderId::INBOX, message.arrived);
    }
    Ok(Account { mail, samples })
}

fn measure(account: &Account, global: &Arc<GlobalModel>, variant: Variant) -> Result<[f64; 8]> {
    let (mut ranker, mut people) = (Ranker::with_global(Arc::clone(global)), People::default());
    let fixed_threshold = f64::from(ranker.bounds().important);
    let mut score = PriorityScore::default();
    let mut samples = account.samples.iter();
    let (mut marks, mut hits, mut errors) = (0, 0, 0);
    // Of the posts that were not answered and of those that were: how many waited, and how many there were.
    let mut posts = [[0_u32; 2]; 2];
    let started = Instant::now();
    for (message, sent) in &account.mail {
        if *sent {
            if people.learn_sent(message) {
                ranker.learn_sent(&mut people, message);
            }
            score.sent(message);
            continue;
        }
        let sample = samples.next().context("a sample for each received message")?;
        let estimate = ranker.assess(&mut people, message, FolderId::INBOX, message.arrived);
        let log_odds = match variant {
            Variant::GlobalAlone => global.score(&sample.readings).into(),
            _ => estimate.log_odds,
        };
        let marked = match variant {
            Variant::GlobalAlone | Variant::PlusPersonal => log_odds >= fixed_threshold,
            _ => estimate.important,
        };
        score.received(message, log_odds);
        if sample.is_post() {
            let [waited, all] = &mut posts[usize::from(sample.answered)];
            (*waited, *all) = (
                *waited + u32::from(estimate.invites_answer || people.answers_owner(message)),
                *all + 1,
            );
        }
        marks += u32::from(marked);
        hits += u32::from(marked && sample.answered);
        if marked != sample.answered {
            errors += 1;
            if variant == Variant::PlusCorrections && errors % ERRORS_PER_CORRECTION == 0 {
                let correction =
                    if marked { Attention::MarkedUnimportant } else { Attention::MarkedImportant };
                ranker.attend(&mut people, message.id, correction, message.arrived);
            }
        }
    }
    let micros = started.elapsed().as_secs_f64() * 1e6 / account.mail.len() as f64;
    let summary = score.summary().context("no received message was answered")?;
    let precision = f64::from(hits) / f64::from(marks.max(1));
    let recall = f64::from(hits) / summary.answered as f64;
    let error = f64::from(errors) / summary.received as f64;
    let [rest, answered] = posts.map(|[waited, all]| f64::from(waited) / f64::from(all.max(1)));
    Ok([summary.auc, summary.top_fifth, precision, recall, error, micros, answered, rest])
}
