//! Stored mail through `learn` and `policy::route`: each message is scored before its label is taught.

pub mod filing_score;
mod labels;
pub mod priority_score;
mod report;
pub mod source;
pub mod spam_score;

mod stored;
mod stream;
mod trace;

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::Scope;
use std::time::Duration;

use anyhow::Result;
use filing_score::FilingTally;
use priority_score::PriorityScore;
pub use report::Report;
use spam_score::SpamScore;
pub use stored::{Letter, StoredFolder, StoredMail};
pub use stream::{Outcome, Replayer, receive, route_on_any_account};
use trace::Trace;

use crate::learn::Settings;
use crate::learn::filing::RuleEdit;
use crate::learn::topics::Headline;
use crate::role::Role;

/// Letters cross between the threads in batches, so that neither is woken for each one.
const BATCH: usize = 32;
const BATCHES_AHEAD: usize = 4;
const JUNKED_SHOWN: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How long after its arrival a message's folder is taught.
    pub lesson_delay: Duration,
    pub trace: Option<PathBuf>,
    pub settings: Settings,
    /// The owner's own clauses, each with the name of its folder.
    pub orders: Vec<(String, RuleEdit)>,
}

impl Options {
    fn delay(&self) -> i64 {
        i64::try_from(self.lesson_delay.as_secs()).unwrap_or(i64::MAX)
    }
}

/// Has another thread work out `items` ahead of their use.
fn ahead<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    mut items: impl Iterator<Item = T> + Send + 'scope,
) -> impl Iterator<Item = T> + Send + 'scope {
    let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
    scope.spawn(move || {
        let batches = std::iter::repeat_with(|| items.by_ref().take(BATCH).collect::<Vec<_>>());
        batches.take_while(|batch| !batch.is_empty()).try_for_each(|batch| sender.send(batch).ok())
    });
    receiver.into_iter().flatten()
}

/// Replays the mail stored under `path`. Parsing has a thread of its own.
pub fn run(path: &Path, options: &Options) -> Result<Report> {
    let index = source::Index::of(path)?;
    let mut skipped = index.skipped.clone();
    let report = std::thread::scope(|scope| {
        let readable =
            |letter: Result<_>| letter.map_err(|error| skipped.push(error.to_string())).ok();
        let letters = ahead(scope, index.letters()).filter_map(readable);
        run_letters(&index.folders, letters, options)
    })?;
    skipped.dedup();
    anyhow::ensure!(
        report.messages > 0,
        "found no received mail that can be read in {}",
        path.display()
    );
    Ok(Report { skipped, ..report })
}

/// Replays letters that come in arrival order.
pub fn run_letters(
    folders: &[StoredFolder],
    letters: impl Iterator<Item = Letter>,
    options: &Options,
) -> Result<Report> {
    let mut replayer = Replayer::new(folders, &options.settings, options.delay());
    options.orders.iter().for_each(|(folder, edit)| replayer.order(folder, edit));
    let mut junked = Vec::new();
    let mut trace = options.trace.as_deref().map(Trace::create).transpose()?;
    let (mut messages, mut filing) = (0, FilingTally::default());
    let (mut spam, mut priority) = (SpamScore::default(), PriorityScore::default());
    for letter in letters {
        if folders[letter.folder].role == Role::Sent {
            priority.record(&letter, None);
        }
        let Some(outcome) = replayer.step(letter) else { continue };
        if let Some(letter) = replayer.newest() {
            priority.record(letter, Some(&outcome));
            if outcome.assessment.spam.confident && outcome.folder.role != Role::Junk {
                let message = &letter.message;
                junked.push(Headline {
                    id: message.id,
                    from: message.from.email.clone(),
                    subject: message.subject.clone(),
                });
            }
        }
        spam.record(&outcome);
        messages += 1;
        filing.add(&outcome);
        if let Some(trace) = &mut trace {
            trace.add(&outcome)?;
        }
    }
    trace.map(Trace::finish).transpose()?;
    let rules = replayer.finish().filer().rules(crate::time::now());
    Ok(Report {
        messages,
        filing: filing.score(),
        spam: spam.summary(),
        priority: priority.summary(),
        rules,
        good_junked: junked.into_iter().rev().take(JUNKED_SHOWN).collect(),
        supposed: Vec::new(),
        skipped: Vec::new(),
    })
}
