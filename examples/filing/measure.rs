//! The experiments on one account.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use mailroost::config::Restriction;
use mailroost::learn::filing::{Filer, FilingSettings, Tuning};
use mailroost::learn::{Models, Settings};
use mailroost::lesson::{Filing, FolderId, Lesson, Strength};
use mailroost::people::People;
use mailroost::replay::filing_score::{FilingScore, FilingTally};
use mailroost::replay::{Replayer, StoredMail, receive};
use mailroost::time::{DAY, HOUR};
use mailroost::words::percent;

use crate::fit::Account;
use mailroost::role::Role;

/// When and how a message is taught, given its number, its folder and where it was left.
type Owner<'a> = &'a dyn Fn(usize, FolderId, FolderId) -> Option<(i64, Strength)>;

const AT_ONCE: Option<(i64, Strength)> = Some((0, Strength::Ordinary));
/// The messages that are already in their folders when the dragging owner starts.
const FOUND_AT_START: usize = 300;

struct Experiment<'a> {
    tuning: Tuning,
    settings: FilingSettings,
    owner: Owner<'a>,
    /// Every clause that matches moves its mail, however unsure it is.
    is_unsuppressed: bool,
    /// Earlier messages are not scored.
    first_scored: usize,
}

impl Experiment<'_> {
    fn new(tuning: &Tuning) -> Self {
        Self {
            tuning: tuning.clone(),
            settings: FilingSettings::default(),
            owner: &|_, _, _| AT_ONCE,
            is_unsuppressed: false,
            first_scored: 0,
        }
    }

    fn run(&self, label: &str, account: &Account) {
        let mut models = Models::default();
        models.configure(&Settings { filing: self.settings.clone(), ..Settings::default() });
        models.tune(&self.tuning);
        let name = |folder: FolderId| account.names[folder.0 as usize].as_str();
        let (mut tally, mut due) = (FilingTally::default(), BTreeMap::new());
        for (number, &(folder, message)) in account.mail.iter().enumerate() {
            while let Some(next) =
                due.first_entry().filter(|next| *next.key() < (message.arrived, number))
            {
                let ((now, number), strength) = next.remove_entry();
                let (folder, message) = account.mail[number];
                models.name_folder(folder, name(folder));
                models.teach(message, Lesson::default(), Lesson::filed(folder, strength), now);
            }
            let (facts, route) = receive(&mut models, message, message.arrived);
            let by_any_clause =
                route.candidate.as_ref().filter(|it| self.is_unsuppressed && it.clause.is_some());
            let moved_to = route.destination().or(by_any_clause.map(|it| it.folder));
            if number >= self.first_scored {
                tally.count(name(folder), name(facts.filing.likeliest), moved_to.map(name));
            }
            if let Some((delay, strength)) =
                (self.owner)(number, folder, moved_to.unwrap_or_default())
            {
                due.insert((message.arrived + delay, number), strength);
            }
        }
        print(label, &tally.score(), models.filer());
    }
}

fn print(label: &str, score: &FilingScore, filer: &Filer) {
    let [error, coverage, precision, correct, wrong, neutral] = [
        score.top_guess_error,
        score.coverage,
        score.precision,
        score.correct,
        score.wrong,
        score.neutral,
    ]
    .map(percent);
    let clauses: usize =
        filer.rules(mailroost::time::now()).iter().map(|rule| rule.clauses.len()).sum();
    println!(
        "  {label:26} error {error:>6}  coverage {coverage:>6}  precision {precision:>6}  moves {:4} +{:4} wrong  \
         correct/wrong/neutral {correct} {wrong} {neutral}  clauses {clauses}",
        score.right_moves, score.wrong_moves,
    );
}

pub fn results(mailbox: &StoredMail, account: &Account, tuning: &Tuning) {
    for (label, delay) in [("replay", 0), ("labels 24 h late", DAY)] {
        let mut replayer = Replayer::new(&mailbox.folders, &Settings::default(), delay);

        replayer.models.tune(tuning);
        let mut tally = FilingTally::default();
        let outcomes = mailbox.letters.iter().filter_map(|letter| replayer.step(letter.clone()));
        outcomes.for_each(|outcome| tally.add(&outcome));
        print(label, &tally.score(), replayer.finish().filer());
    }

    let mut labels: Vec<_> = account.mail.iter().map(|&(folder, _)| folder).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut labels);
    let mail = labels.into_iter().zip(account.mail.iter().map(|&(_, message)| message)).collect();
    Experiment::new(tuning).run("labels shuffled", &Account { names: account.names.clone(), mail });

    for (label, confirms) in [("drags and confirmations", true), ("drags alone", false)] {
        let owner = |number, folder, left_in| match number {
            ..FOUND_AT_START => AT_ONCE,
            _ if folder != left_in => Some((HOUR, Strength::Strong)),
            _ => confirms.then_some((3 * DAY, Strength::Weak)),
        };
        Experiment { owner: &owner, ..Experiment::new(tuning) }.run(label, account);
    }
}

pub fn misses(mailbox: &StoredMail, tuning: &Tuning) {
    for (label, delay) in [("misses", 0), ("misses, labels late", DAY)] {
        let mut replayer = Replayer::new(&mailbox.folders, &Settings::default(), delay);
        replayer.models.tune(tuning);
        let (mut fates, mut guesses, mut tally) =
            (BTreeMap::new(), Vec::new(), FilingTally::default());
        for outcome in mailbox.letters.iter().filter_map(|letter| replayer.step(letter.clone())) {
            tally.add(&outcome);
            let (filing, is_right) =
                (&outcome.assessment.filing, outcome.guess == outcome.folder.name);
            if outcome.guess != "INBOX" {
                guesses.push((filing.confidence, is_right));
            }
            let fate = match filing.guesses.first() {
                _ if outcome.moved_to == Some(&outcome.folder.name) => "moved",
                _ if !is_right => "wrong guess",
                Some(it) if it.confidence >= it.threshold => "vetoed",
                _ => "doubted",
            };
            *fates.entry(fate).or_insert(0_u32) += u32::from(outcome.folder.role == Role::Filed);
        }
        guesses.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut right, mut best) = (0, 0);
        for ((_, is_right), all) in guesses.into_iter().zip(1..) {
            right += u32::from(is_right);
            if 100 * right >= 95 * all {
                best = right;
            }
        }
        let filed = f64::from(fates.values().sum::<u32>());
        let shares = fates
            .into_iter()
            .chain([("in hindsight", best)])
            .map(|(fate, count)| format!("{fate} {:.1}%", 100.0 * f64::from(count) / filed));
        println!(
            "  {label:26} {}, precision {}",
            Vec::from_iter(shares).join(", "),
            percent(tally.score().precision)
        );
    }
}

pub fn paper(account: &Account, tuning: &Tuning) {
    let unsuppressed = |grammar: &[Restriction], retention| Experiment {
        settings: FilingSettings {
            rules_only: true,
            grammar: grammar.to_vec(),
            ..Default::default()
        },
        is_unsuppressed: true,
        ..Experiment::new(&Tuning { retention, ..tuning.clone() })
    };
    Experiment { is_unsuppressed: false, ..unsuppressed(&[], tuning.retention) }
        .run("rules with suppression", account);
    for retention in [10, 20, 50, 100, 200] {
        unsuppressed(&[], retention).run(&format!("rules, retention {retention}"), account);
    }
    for restriction in
        [Restriction::NoNegation, Restriction::NoConjunction, Restriction::NoDisjunction]
    {
        unsuppressed(&[restriction], tuning.retention)
            .run(&format!("rules, {restriction:?}"), account);
    }
}

pub fn start(account: &Account, tuning: &Tuning) {
    const FOUND: usize = 1200;
    const DELIVERED: usize = 300;
    let mut mail: Vec<_> = account.mail.iter().copied().take(FOUND + DELIVERED).collect();
    // Mail for a folder that does not exist yet belongs in INBOX.
    let existing: Vec<_> = mail.iter().take(FOUND).map(|&(folder, _)| folder).collect();
    mail.iter_mut()
        .filter(|(folder, _)| !existing.contains(folder))
        .for_each(|one| one.0 = FolderId::INBOX);
    let account = Account { names: account.names.clone(), mail };
    for (label, inbox_read) in [("start, INBOX read", true), ("start, INBOX unread", false)] {
        let owner = |number, folder, _| match folder {
            _ if number >= FOUND => None,
            FolderId::INBOX => inbox_read.then_some((0, Strength::Weak)),
            _ => AT_ONCE,
        };
        Experiment { owner: &owner, first_scored: FOUND, ..Experiment::new(tuning) }
            .run(label, &account);
    }
}

pub fn speed(account: &Account) -> Result<()> {
    let (mut filer, people) = (Filer::default(), People::default());
    let (mut updates, mut totals) = (Vec::new(), Vec::new());
    for &(folder, message) in &account.mail {
        filer.name_folder(folder, &account.names[folder.0 as usize], &[]);
        let start = Instant::now();
        filer.assess(&people, message, message.arrived);
        let scored = Instant::now();
        let lesson = Filing { folder, strength: Strength::Ordinary };
        let changes =
            filer.teach(&people, message, None, Some(lesson), false, message.arrived).changes;
        updates.extend((!changes.is_empty()).then(|| scored.elapsed()));
        totals.push(start.elapsed());
    }
    updates.sort_unstable();
    if let (Some(median), Some(worst)) = (updates.get(updates.len() / 2), updates.last()) {
        println!(
            "  {} lessons that changed a rule: median {median:.0?}, worst {worst:.1?}",
            updates.len()
        );
    }
    let mean = |times: &[Duration]| times.iter().sum::<Duration>() / times.len().max(1) as u32;
    let quarters: Vec<_> = totals.chunks(totals.len().div_ceil(4).max(1)).map(mean).collect();
    println!("  score and learn: {:.0?} a message; by quarter {quarters:.0?}", mean(&totals));
    let checkpoint = postcard::to_stdvec(&filer)?;
    let start = Instant::now();
    postcard::from_bytes::<Filer>(&checkpoint)?;
    println!("  checkpoint: {} kB, loaded in {:.1?}", checkpoint.len() / 1000, start.elapsed());
    Ok(())
}
