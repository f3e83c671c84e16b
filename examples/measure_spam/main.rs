//! Measures the spam filter on stored accounts, and prints the tables of `benches/accuracy.md`.

mod bogofilter;
mod plot;
mod untidy;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use mailroost::config::{Member, SpamSettings};
use mailroost::learn::spam::SpamFilter;
use mailroost::lesson::{FolderId, Lesson, Strength};
use mailroost::message::Message;
use mailroost::people::People;
use mailroost::replay::spam_score::SpamScore;
use mailroost::replay::{StoredMail, source};
use mailroost::role::Role;

#[derive(Parser)]
struct Arguments {
    /// Directories of mbox files, with the spam in `Junk.mbox`.
    #[arg(required = true)]
    accounts: Vec<PathBuf>,
    /// Run bogofilter too, and keep its scores in this directory for the next run.
    #[arg(long, value_name = "DIR")]
    bogofilter: Option<PathBuf>,
    /// Draw the ROC curves into this SVG file.
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Measure each member alone, and the default set with that member added or removed.
    #[arg(long)]
    members: bool,
    /// Also measure with spam left as good mail, with wrong lessons, and after a first start.
    #[arg(long)]
    untidy: bool,
}

#[derive(Default)]
struct Run {
    score: SpamScore,
    good_held: usize,
    spam_held: usize,
    /// Spam that came before the filter's record allowed any junking.
    spam_too_early: usize,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let defaults = SpamSettings::default().members;
    let (mut panels, mut notes) = (Vec::new(), Vec::new());
    println!("| Corpus | Filter | hm% | sm% | 1−ROCA% | Precision | Recall | F1 | Break-even |");
    println!("|---|---|---|---|---|---|---|---|---|");
    for path in &arguments.accounts {
        let name = path.file_name().context("an account needs a name")?.to_string_lossy();
        let mailbox = source::read(path)?;
        let Run { score, good_held, spam_held, spam_too_early } = run(&mailbox, &defaults);
        notes.push(format!("{name}: {good_held} good and {spam_held} spam messages were held back as suspect; {spam_too_early} spam came too early to be junked"));
        let mut curves = vec![("mailroost", score)];
        if let Some(cache) = &arguments.bogofilter {
            curves.push(("bogofilter", bogofilter::score(path, &mailbox, &cache.join(&*name))?));
        }
        curves.iter().for_each(|(filter, score)| print_row(&name, filter, score));
        if arguments.untidy {
            notes.extend(untidy::notes(&mailbox).map(|note| format!("{name}: {note}")));
        }
        if arguments.members {
            notes.extend(
                Member::ALL
                    .map(|member| format!("{name}: {}", member_note(&mailbox, &defaults, member))),
            );
        }
        panels.push((name, curves));
    }
    println!("\n{}", notes.join("\n"));
    if let Some(file) = &arguments.plot {
        std::fs::write(file, plot::svg(&panels)?)?;
    }
    Ok(())
}

/// Scores each message and then teaches it, as `mailroost replay` does.
fn run(mailbox: &StoredMail, members: &[Member]) -> Run {
    let (mut filter, mut people) = (SpamFilter::default(), People::default());
    filter.configure(&SpamSettings { members: members.to_vec(), ..SpamSettings::default() });

    let mut run = Run::default();
    for letter in &mailbox.letters {
        let (message, role) = (&letter.message, mailbox.folders[letter.folder].role);
        if role == Role::Sent {
            people.learn_sent(message);
            continue;
        }
        let spam = role == Role::Junk;
        let estimate = filter.assess(&people, message);
        run.score.add(estimate.log_odds, spam, estimate.confident);
        run.good_held += usize::from(estimate.suspect && !spam);
        run.spam_held += usize::from(estimate.suspect && spam);
        run.spam_too_early += usize::from(spam && filter.junk_threshold().is_none());
        teach(&mut filter, &mut people, message, spam, Strength::Ordinary);
        filter.maintain();
    }
    run
}

/// `kept` is the strength of a lesson that the message is good.
fn teach(
    filter: &mut SpamFilter,
    people: &mut People,
    message: &Message,
    spam: bool,
    kept: Strength,
) {
    let lesson =
        if spam { Lesson::spam(Strength::Ordinary) } else { Lesson::filed(FolderId::INBOX, kept) };
    filter.teach(people, message, Lesson::default(), lesson);
    people.teach(message, Lesson::default(), lesson);
}

fn print_row(corpus: &str, filter: &str, score: &SpamScore) {
    let Some(summary) = score.summary() else { return };
    println!(
        "| {corpus} | {filter} | {:.3} ({}) | {:.1} | {:.4} | {:.2} | {:.1} | {:.1} | {:.2} |",
        summary.ham_misfiled,
        summary.good_junked,
        summary.spam_missed,
        summary.one_minus_roca.unwrap_or(f64::NAN),
        summary.precision.unwrap_or(f64::NAN),
        summary.recall,
        summary.f1,
        summary.break_even
    );
}

fn member_note(mailbox: &StoredMail, defaults: &[Member], member: Member) -> String {
    let measure = |members: &[Member]| {
        let summary = run(mailbox, members).score.summary()?;
        Some(format!(
            "1−ROCA {:.4}, precision {:.2}, recall {:.1}, break-even {:.2}",
            summary.one_minus_roca?,
            summary.precision.unwrap_or(f64::NAN),
            summary.recall,
            summary.break_even
        ))
    };
    // The samples have no vote of their own.
    let unit =
        if member == Member::Samples { vec![Member::SvmWords, member] } else { vec![member] };
    let differs = |other: &Member| defaults.contains(other) != unit.contains(other);
    let toggled: Vec<_> = Member::ALL.into_iter().filter(differs).collect();
    let change = if defaults.contains(&member) { "removed" } else { "added" };
    let [alone, toggled] = [measure(&unit), measure(&toggled)].map(Option::unwrap_or_default);
    format!("{member:?} alone: {alone}; {change}: {toggled}")
}
