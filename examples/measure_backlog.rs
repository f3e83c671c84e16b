//! Pours a sorted account into one INBOX, and measures how well its folders are found again.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use mailroost::clause::Clause;
use mailroost::flags::Flags;
use mailroost::learn::Models;
use mailroost::learn::topics::{Collection, Ground};
use mailroost::lesson::{FolderId, Lesson, Strength};
use mailroost::message::Identity;
use mailroost::policy::{Occasion, is_ordinary_name};
use mailroost::replay::{Letter, StoredMail, route_on_any_account, source};
use mailroost::role::Role;

/// A suggestion finds a folder when this share of its matches are that folder's, and half of those.
const MIN_PURITY: f64 = 0.95;

#[derive(Parser)]
struct Arguments {
    account: PathBuf,
    /// Pour in the Junk folder too.
    #[arg(long)]
    with_junk: bool,
    /// How many of each folder's messages, picked at random, are filed before the sweep.
    #[arg(long, default_value_t = 3)]
    filed: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Only time a backlog of this many messages, made by repeating the account.
    #[arg(long)]
    time: Option<usize>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut mailbox = source::read(&arguments.account)?;
    mailbox.letters.retain(|letter| match mailbox.folders[letter.folder].role {
        Role::Inbox | Role::Filed => true,
        Role::Junk => arguments.with_junk,
        _ => false,
    });
    mailbox.letters.iter_mut().zip(0..).for_each(|(letter, n)| letter.message.id = Identity(n));
    let mut shuffled: Vec<&Letter> = mailbox.letters.iter().collect();
    fastrand::Rng::with_seed(arguments.seed).shuffle(&mut shuffled);
    let mut counts = vec![0; mailbox.folders.len()];
    let (mut examples, backlog): (Vec<_>, Vec<_>) = shuffled.into_iter().partition(|letter| {
        counts[letter.folder] += 1;
        is_filed(&mailbox, letter) && counts[letter.folder] <= arguments.filed
    });
    examples.sort_by_key(|letter| letter.message.arrived);
    if let Some(size) = arguments.time {
        time(&examples, &backlog, size);
        return Ok(());
    }
    suggest(&mailbox)?;
    sweep(&mailbox, &examples, &backlog);
    map(&mailbox);
    Ok(())
}

fn is_filed(mailbox: &StoredMail, letter: &Letter) -> bool {
    mailbox.folders[letter.folder].role == Role::Filed
}

fn folder_id(letter: &Letter) -> FolderId {
    FolderId(letter.folder as u32 + 1)
}

fn with_examples<'a>(examples: impl IntoIterator<Item = &'a Letter>) -> Collection {
    let mut collection = Collection::default();
    examples
        .into_iter()
        .for_each(|letter| collection.add_filed(&letter.message, folder_id(letter)));
    collection
}

fn suggest(mailbox: &StoredMail) -> Result<()> {
    let mut collection = Collection::default();
    mailbox.letters.iter().for_each(|letter| collection.add_backlog(&letter.message, None));
    let mut found = 0;
    for suggestion in collection.suggestions(&[], is_ordinary_name) {
        let clauses = suggestion
            .clauses
            .iter()
            .map(|text| text.parse())
            .collect::<Result<Vec<Clause>, _>>()?;
        let mut counts = BTreeMap::<usize, f64>::new();
        for letter in &mailbox.letters {
            if clauses.iter().any(|clause| clause.matches(&letter.message)) {
                *counts.entry(letter.folder).or_default() += 1.0;
            }
        }
        let Some((&folder, count)) = counts.iter().max_by(|a, b| a.1.total_cmp(b.1)) else {
            continue;
        };
        let purity = count / counts.values().sum::<f64>();
        let recall = count / mailbox.letters.iter().filter(|it| it.folder == folder).count() as f64;
        let folder = &mailbox.folders[folder];
        found += usize::from(folder.role == Role::Filed && purity >= MIN_PURITY && recall > 0.5);
        let (name, count, rule) =
            (suggestion.name, suggestion.count, suggestion.clauses.join(" or "));
        println!(
            "{name:<20}{count:>5}  {:<25} purity {purity:.3} recall {recall:.3}  {rule}",
            folder.name
        );
    }
    let folders = mailbox.folders.iter().filter(|folder| folder.role == Role::Filed).count();
    println!("suggest: found {found} of {folders} folders");
    Ok(())
}

fn sweep(mailbox: &StoredMail, examples: &[&Letter], backlog: &[&Letter]) {
    let mut models = Models::default();
    for letter in examples {
        let (message, folder) = (&letter.message, folder_id(letter));
        models.assess(message, message.arrived);
        models.name_folder(folder, &mailbox.folders[letter.folder].name);
        models.teach(
            message,
            Lesson::default(),
            Lesson::filed(folder, Strength::Ordinary),
            message.arrived,
        );
    }
    let now = mailbox.letters.last().map_or(0, |letter| letter.message.arrived);
    let mut collection = with_examples(examples.iter().copied());
    for letter in backlog {
        let facts = models.estimate(&letter.message, now);
        let route = route_on_any_account(
            &models,
            &letter.message,
            &facts,
            Occasion::Arrival(Flags::empty()),
        );
        collection.add_backlog(&letter.message, route.allowed_move());
    }
    let plan = collection.sweep();
    let wanted = backlog.iter().filter(|letter| is_filed(mailbox, letter)).count();
    for grounds in [&[Ground::Gate, Ground::Neighbours][..], &[Ground::Gate]] {
        let placed = plan.iter().filter(|placement| grounds.contains(&placement.ground));
        let right =
            placed.clone().filter(|it| folder_id(&mailbox.letters[it.id.0 as usize]) == it.folder);
        let (right, placed) = (right.count() as f64, placed.count());
        let (precision, coverage) = (right / placed.max(1) as f64, right / wanted as f64);
        println!(
            "sweep by {grounds:?}: {placed} placed, precision {precision:.3}, coverage {coverage:.3}"
        );
    }
}

fn map(mailbox: &StoredMail) {
    let collection =
        with_examples(mailbox.letters.iter().filter(|letter| is_filed(mailbox, letter)));
    let started = Instant::now();
    let map = collection.folder_map();
    println!("map: {} points in {:.2?}", map.points.len(), started.elapsed());
    for confusion in map.confusions.iter().take(3) {
        let names = confusion.folders.map(|folder| &mailbox.folders[folder.0 as usize - 1].name);
        println!("  {names:?}: {} messages, share {:.3}", confusion.messages, confusion.share);
    }
}

fn time(examples: &[&Letter], backlog: &[&Letter], size: usize) {
    let started = Instant::now();
    let mut collection = with_examples(examples.iter().copied());
    backlog.iter().cycle().take(size).for_each(|it| collection.add_backlog(&it.message, None));
    println!("sketched {size} in {:.2?}", started.elapsed());
    let started = Instant::now();
    println!(
        "{} suggestions in {:.2?}",
        collection.suggestions(&[], is_ordinary_name).len(),
        started.elapsed()
    );
    let started = Instant::now();
    println!("{} placements in {:.2?}", collection.sweep().len(), started.elapsed());
}
