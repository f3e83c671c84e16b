//! Learns an account's rules, exports them, and asks `sieve-test` about every message.

#[path = "../tests/export/pigeonhole.rs"]
mod pigeonhole;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use mailroost::export::{Account, Folder, Format, export};
use mailroost::learn::filing::FilingSettings;
use mailroost::message::{Identity, Message};
use mailroost::replay;
use pigeonhole::{Pigeonhole, by_clauses};

#[derive(Parser)]
struct Arguments {
    /// A tree of `.mbox` files.
    account: PathBuf,
}

fn main() -> Result<()> {
    let path = Arguments::parse().account;
    let rules = replay::run(&path, &replay::Options::default())?.rules;
    let precision = FilingSettings::default().precision;
    let folder = |rule: mailroost::learn::filing::FolderRule| {
        let [name, server_name, wire_name] = [&rule.folder; 3].map(String::clone);
        Folder {
            name,
            server_name,
            wire_name,
            delimiter: Some('/'),
            precision,
            clauses: rule.clauses,
        }
    };
    let folders: Vec<Folder> = rules.into_iter().map(folder).collect();
    let [sieve, ..] = [Format::Sieve, Format::Thunderbird, Format::Gmail].map(|format| {
        let export = export(format, &Account::default(), &folders);
        println!(
            "{format:?}: {} clauses, {} left out",
            export.exported.len(),
            export.left_out.len()
        );
        export
    });
    let names: Vec<&str> = folders.iter().map(|folder| &*folder.server_name).collect();
    let server = Pigeonhole::compile(&sieve.text, &names)?;

    let (mut messages, mut filed, mut disagreements) = (0, 0, 0);
    for file in walkdir::WalkDir::new(&path).sort_by_file_name() {
        let file = file?.into_path();
        if file.extension().is_none_or(|extension| extension != "mbox") {
            continue;
        }
        for (index, raw) in split_mbox(&std::fs::read(&file)?).into_iter().enumerate() {
            let expected = by_clauses(&sieve, &Message::parse(raw, Identity(0), 0))?;
            let actual = server.deliver(raw)?;
            messages += 1;
            filed += usize::from(actual.is_some());
            if actual != expected {
                disagreements += 1;
                println!("{} #{index}: script {actual:?}, clauses {expected:?}", file.display());
            }
        }
    }
    println!("{messages} messages, {filed} filed by the script, {disagreements} disagreements");
    ensure!(messages > 0 && disagreements == 0, "the script and the clauses do not agree");
    Ok(())
}

/// Whole messages as they were delivered, which `replay` does not keep.
fn split_mbox(mbox: &[u8]) -> Vec<&[u8]> {
    let separators = memchr::memmem::find_iter(mbox, b"\nFrom ").map(|at| at + 1);
    let bounds: Vec<usize> = [0].into_iter().chain(separators).chain([mbox.len()]).collect();
    let entries = bounds.windows(2).map(|pair| &mbox[pair[0]..pair[1]]);
    entries.filter_map(|entry| Some(&entry[memchr::memchr(b'\n', entry)? + 1..])).collect()
}
