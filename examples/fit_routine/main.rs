//! Fits the judgement of what is routine, on the tuning households as owners of several habits would treat their mail.

#[path = "../common/cipher.rs"]
mod cipher;
mod life;
#[path = "../common/logistic.rs"]
mod logistic;
#[allow(dead_code)]
#[path = "../../benches/owners/post.rs"]
mod post;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Parser;
use mailroost::fitted::Fitted;
use mailroost::learn::routine::RoutineJudge;

use self::life::{Habit, Seen};
use self::logistic::Sample;
use self::post::Household;

/// What is held depends on the weights, and what the owner does on what is held.
const ROUNDS: usize = 3;
/// The households have too few cases of these to fit them, and each can only speak for holding.
const FLOORS: [(&str, f32); 6] = [
    ("usual need", 0.0),
    ("swapped", 4.0),
    ("added", 1.5),
    ("greater need", 0.5),
    ("left by filter", 4.0),
    ("priority", 0.1),
];

#[derive(Parser)]
struct Arguments {
    /// Where to write the weights: src/learn/routine.json.
    #[arg(long)]
    write: Option<PathBuf>,
    /// List what is hidden from, and held for, the owner who reads only what they need.
    #[arg(long)]
    errors: bool,
}

/// A language that the wording model does not know, so that the other evidence has to decide.
fn unknown_language(text: String) -> String {
    cipher::shifted(&text, 13).replace(&cipher::shifted("Owner", 13), "Owner")
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let households = Household::all("tuning");
    let languages =
        [("known", std::convert::identity as fn(_) -> _, 1.0), ("unknown", unknown_language, 0.25)];
    let mut fitted = Fitted(vec![("bias".into(), 0.0), ("wording".into(), 5.0)]);
    for round in 0..=ROUNDS {
        let (judge, mut samples) = (Arc::new(fitted.clone()), Vec::new());
        for (language, spell, share) in languages {
            for (habit, seed) in Habit::ALL.into_iter().zip(1..) {
                let live = |it: &Household| {
                    life::live(
                        habit,
                        it.post(life::START, seed, spell),
                        RoutineJudge(Arc::clone(&judge)),
                    )
                };
                let seen = Vec::from_iter(households.iter().flat_map(live));
                if round == ROUNDS {
                    report(
                        &format!("{habit:?}, {language} language"),
                        &seen,
                        arguments.errors && habit == Habit::Skims,
                    );
                }
                let sample = |it: &Seen| Sample {
                    inputs: it.cues.clone(),
                    label: it.is_needed,
                    weight: share * it.weight,
                };
                samples.extend(seen.iter().filter(|it| it.is_judged).map(sample));
            }
        }
        if round < ROUNDS {
            fitted = logistic::fit(&RoutineJudge::cue_names(), &samples, 1.0, &FLOORS);
        }
    }
    print!("{}", logistic::json(&fitted));
    arguments.write.map(|path| std::fs::write(path, logistic::json(&fitted))).transpose()?;
    Ok(())
}

fn report(name: &str, seen: &[Seen], with_errors: bool) {
    let share = |counts: &dyn Fn(&&Seen) -> bool| {
        let (part, whole) = seen
            .iter()
            .filter(counts)
            .fold((0, 0), |(part, whole), it| (part + u32::from(it.hold.is_none()), whole + 1));
        format!("{part:>5} of {whole:<5}{:>5.1}%", 100.0 * f64::from(part) / f64::from(whole))
    };
    println!(
        "{name:<34}needed and let go {}   routine and let go {}",
        share(&|it| it.is_needed),
        share(&|it| !it.is_needed && it.day >= 14)
    );
    for it in seen.iter().filter(|it| {
        with_errors && it.is_needed == it.hold.is_none() && (it.is_needed || it.day >= 14)
    }) {
        println!("  {:?} {:.2} {}", it.hold, it.cues[1], it.about);
    }
}
