//! Untidy owners, played against the real daemon for four simulated weeks.
//!
//! `cargo bench --bench owners -- [--seed N] [--misses] [OWNER...]`; docs/accuracy.md has the figures.

#[path = "../../tests/harness/mod.rs"]
mod harness;

mod habits;
mod life;
mod post;

use std::process::ExitCode;

use clap::Parser;
use habits::Habit;
use harness::Dovecot;
use life::{Fate, Life};
use mailroost::clause::Clause;
use mailroost::time::DAY;
use mailroost::words::percent;

/// The most urgent mail that may leave INBOX unread.
const HIDDEN: f64 = 0.01;

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Explain each message that was hidden, or filed late or wrongly.
    #[arg(long)]
    misses: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
    owners: Vec<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let dovecot = Dovecot::start(&[]);
    let is_wanted = |habit: &&Habit| {
        arguments.owners.is_empty() || arguments.owners.iter().any(|it| it == habit.name)
    };
    println!(
        "{:<14}{:>20}{:>20}{:>20}{:>20}{:>20}{:>20}",
        "Owner",
        "Urgent hidden",
        "Routine on arrival",
        "Urgent once read",
        "Wrong folder",
        "Alerts marked",
        "By a short clause"
    );
    let mut all_safe = true;
    for (habit, seed) in
        habits::ALL.iter().zip(100 * arguments.seed..).filter(|(habit, _)| is_wanted(habit))
    {
        let mut life = Life::new(&dovecot, habit.name, seed);
        (habit.live)(&mut life);
        all_safe &= report(habit, &life, arguments.misses);
    }
    if all_safe { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Filing is counted in the last two weeks. Returns whether urgent mail was safe.
fn report(habit: &Habit, life: &Life, with_misses: bool) -> bool {
    let new = || life.fates.iter().filter(|fate| fate.is_new);
    let folder = |fate: &Fate| (habit.folder)(&fate.letter);
    let is_counted = |fate: &&Fate| {
        (life.start + 14 * DAY..life.now - 2 * DAY).contains(&fate.arrived)
            && folder(fate).is_some()
    };
    let went = |fate: &Fate, once_read| fate.moved == folder(fate).map(|to| (to, once_read));
    let is_hidden =
        |fate: &Fate| fate.letter.urgent && fate.moved.as_ref().is_some_and(|(_, read)| !read);
    // An urgent message may follow its sender once it is read.
    let is_astray = |fate: &Fate| {
        fate.moved
            .as_ref()
            .is_some_and(|(to, read)| folder(fate).map_or(!read, |right| right != *to))
    };
    let routine = || new().filter(is_counted).filter(|fate| !fate.letter.urgent);
    let hidden = share(new().filter(|fate| fate.letter.urgent), is_hidden);
    let columns = [
        hidden,
        share(routine(), |fate| went(fate, false)),
        share(new().filter(is_counted).filter(|fate| fate.letter.urgent), |fate| went(fate, true)),
        share(new().filter(|fate| fate.moved.is_some()), is_astray),
        share(new().filter(|fate| fate.letter.kind.is_alert()), |fate| fate.marked),
        explained(life),
    ];
    let cell = |(part, whole): (usize, usize)| {
        format!(
            "{:>20}",
            format!("{part}/{whole} {}", percent((whole > 0).then(|| part as f64 / whole as f64)))
        )
    };
    println!("{:<14}{}", habit.name, columns.map(cell).concat());
    if with_misses {
        print!(
            "{}",
            life.roost.run(&["rules"]).lines().map(|it| format!("  | {it}\n")).collect::<String>()
        );
    }
    let is_late = |fate: &Fate| is_counted(&fate) && !went(fate, fate.letter.urgent);
    for fate in
        new().filter(|fate| with_misses && (is_hidden(fate) || is_astray(fate) || is_late(fate)))
    {
        let Fate { letter, moved, .. } = fate;
        let note =
            &life.roost.json(&["explain", &format!("{}@example.org", letter.id)])["judgement"];
        let fault = if is_hidden(fate) {
            "HIDDEN"
        } else if is_astray(fate) {
            "astray"
        } else {
            "late"
        };
        println!(
            "  {fault}: {} {} {:?} went {moved:?}; as {} for {}: {} {}",
            letter.sender,
            letter.kind.name(),
            letter.subject,
            note["kind"],
            note["guess"],
            note["reason"],
            note["filing_evidence"][0]
        );
    }
    hidden.0 as f64 <= HIDDEN * hidden.1 as f64
}

/// Of the moves on arrival, those whose reason is a clause of at most three tests.
fn explained(life: &Life) -> (usize, usize) {
    let records = life.roost.records("filed");
    let reasons =
        records.iter().filter_map(|it| it["reason"].as_str()).filter(|it| !it.contains("held as"));
    let is_short = |reason: &str| reason.parse().is_ok_and(|it: Clause| it.literals.len() <= 3);
    reasons.fold((0, 0), |(part, whole), reason| (part + usize::from(is_short(reason)), whole + 1))
}

fn share<'a>(
    fates: impl Iterator<Item = &'a Fate>,
    holds: impl Fn(&Fate) -> bool,
) -> (usize, usize) {
    fates.fold((0, 0), |(part, whole), fate| (part + usize::from(holds(fate)), whole + 1))
}
