//! Fits the shipped model of kinds, and measures it on each source with a fit that leaves that source out.

mod svm;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use mailroost::message::{Identity, Kind, KindModel, Message};
use mailroost::replay::source::Index;
use mailroost::words::percent;
use svm::Case;

#[derive(Parser)]
struct Arguments {
    /// Where to write the weights fitted on everything: src/message/kind/weights.bin.
    #[arg(long)]
    write: Option<PathBuf>,
    /// List each message that is named wrongly.
    #[arg(long)]
    errors: bool,
    /// Directories that each hold one source's mail, in an mbox file for each kind.
    sources: Vec<PathBuf>,
}

#[derive(Default)]
struct Counts {
    all: usize,
    right: usize,
    alerts: usize,
    alerts_found: usize,
    false_alerts: usize,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let written = written_mail()?;
    let sources = arguments.sources.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let case = |(kind, raw): &(Kind, Vec<u8>)| {
        let message = Message::parse(raw, Identity(0), 0);
        Case::new(*kind, &message.subject, &message.excerpts.text)
    };
    let cases: Vec<Vec<Case>> =
        sources.iter().map(|mail| mail.iter().map(case).collect()).collect();
    let fit_without = |left_out| {
        let others = cases.iter().enumerate().filter(|&(at, _)| Some(at) != left_out);
        svm::fit(&others.flat_map(|(_, cases)| cases).chain(&written).collect::<Vec<_>>())
    };

    let mut counts = BTreeMap::<String, Counts>::new();
    for (at, (path, mail)) in arguments.sources.iter().zip(&sources).enumerate() {
        let (weights, name) =
            (fit_without(Some(at)), path.file_name().unwrap_or_default().to_string_lossy());
        for (truth, raw) in mail {
            let Message { kind, subject, .. } =
                Message::parse_with(KindModel(&weights), raw, Identity(0), 0);
            if arguments.errors && kind != *truth {
                println!("{name}: {} as {}: {subject:?}", truth.name(), kind.name());
            }
            for name in [&*name, "~ all"] {
                counts.entry(name.into()).or_default().add(*truth, kind);
            }
        }
    }
    println!("Source          Messages   Right  Alerts found  False alerts");
    counts.iter().for_each(|(name, counts)| counts.print(name));
    if let Some(path) = arguments.write {
        std::fs::write(path, fit_without(None))?;
    }
    Ok(())
}

/// The model-written mail in `training/kinds`: kind, subject and text, with tabs between.
fn written_mail() -> Result<Vec<Case>> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("training/kinds");
    let mut cases = Vec::new();
    for file in walkdir::WalkDir::new(directory).min_depth(1).sort_by_file_name() {
        let path = file?.into_path();
        for (number, line) in (1..).zip(std::fs::read_to_string(&path)?.lines()) {
            let mut fields = line.split('\t');
            let case =
                (|| Some(Case::new(Kind::named(fields.next()?)?, fields.next()?, fields.next()?)))(
                );
            cases.push(case.with_context(|| format!("{}:{number} is no message", path.display()))?);
        }
    }
    Ok(cases)
}

fn read(path: &Path) -> Result<Vec<(Kind, Vec<u8>)>> {
    let index = Index::of(path)?;
    let labelled = |(folder, raw): (usize, _)| {
        let name = &index.folders[folder].name;
        Ok((Kind::named(name).with_context(|| format!("{name} is no kind"))?, raw))
    };
    index.raw().map(|message| labelled(message?)).collect()
}

impl Counts {
    fn add(&mut self, truth: Kind, guess: Kind) {
        self.all += 1;
        self.right += usize::from(guess == truth);
        self.alerts += usize::from(truth.is_alert());
        self.alerts_found += usize::from(truth.is_alert() && guess.is_alert());
        self.false_alerts += usize::from(!truth.is_alert() && guess.is_alert());
    }

    fn print(&self, name: &str) {
        let shares = [
            (self.right, self.all),
            (self.alerts_found, self.alerts),
            (self.false_alerts, self.all - self.alerts),
        ];
        let [right, found, wrongly] =
            shares.map(|(part, whole)| percent((whole > 0).then(|| part as f64 / whole as f64)));
        println!("{name:<15}{:>9}{right:>8}{found:>14}{wrongly:>14}", self.all);
    }
}
