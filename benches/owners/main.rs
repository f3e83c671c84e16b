//! Untidy owners, played against the real daemon on each household's mail for five simulated weeks.
//!
//! `cargo bench --bench owners -- [OPTIONS] [OWNER...]`; docs/accuracy.md has the figures.

#[path = "../../tests/harness/mod.rs"]
mod harness;

mod habits;
mod life;
mod post;
mod tally;

use std::process::ExitCode;

use clap::Parser;

use habits::Habit;
use harness::Dovecot;
use life::Life;
use post::Household;
use tally::Tally;

/// The most mail that needs its owner and may leave INBOX unread.
const HIDDEN: f64 = 0.02;

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Play the households that nothing is tuned on.
    #[arg(long, conflicts_with = "misses")]
    unseen: bool,
    /// Play only the household of this name.
    #[arg(long)]
    household: Option<String>,
    /// Stop after this many days.
    #[arg(long, default_value_t = post::DAYS)]
    days: i64,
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
    let mut households = Household::all(if arguments.unseen { "unseen" } else { "tuning" });
    households.retain(|it| arguments.household.as_ref().is_none_or(|name| *name == it.name));
    let is_wanted = |habit: &Habit| {
        arguments.owners.is_empty() || arguments.owners.iter().any(|it| it == habit.name)
    };
    println!("{}", Tally::heading());
    let (mut all, mut all_safe) = (Tally::default(), true);
    for (habit, seed) in
        habits::ALL.iter().zip(100 * arguments.seed..).filter(|(habit, _)| is_wanted(habit))
    {
        let live = |household: &Household| {
            let mut life =
                Life::new(&dovecot, &format!("{}-{}", habit.name, household.name), household, seed);
            life.days = arguments.days;
            (habit.live)(&mut life);
            Tally::of(habit, &life, arguments.misses)
        };
        let tally = std::thread::scope(|scope| {
            let lives = Vec::from_iter(households.iter().map(|it| scope.spawn(|| live(it))));
            lives.into_iter().fold(Tally::default(), |sum, it| sum.plus(it.join().unwrap()))
        });
        println!("{}", tally.row(habit.name));
        all_safe &= tally.hidden() <= HIDDEN;
        all = all.plus(tally);
    }
    println!("{}", all.row("all"));
    // With nothing counted, the share is not a number.
    if all_safe && all.hidden() <= HIDDEN { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
