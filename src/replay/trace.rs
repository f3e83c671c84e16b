//! One JSON line for each received message.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::Outcome;
use crate::message::Kind;

#[derive(Serialize)]
struct Line<'a> {
    folder: &'a str,
    index: usize,
    guess: &'a str,
    moved_to: Option<&'a str>,
    when: Option<&'a str>,
    kind: Kind,
    spam: f64,
    priority: f64,
}

pub struct Trace {
    file: BufWriter<File>,
    failure: String,
}

impl Trace {
    pub fn create(path: &Path) -> Result<Self> {
        let failure = format!("cannot write the trace to {}", path.display());
        let file = File::create(path).with_context(|| failure.clone())?;
        Ok(Self { file: BufWriter::new(file), failure })
    }

    pub fn add(&mut self, outcome: &Outcome) -> Result<()> {
        let line = serde_json::to_string(&Line {
            folder: &outcome.folder.name,
            index: outcome.index,
            guess: outcome.guess,
            moved_to: outcome.moved_to,
            when: outcome.moved_to.map(|_| if outcome.hold.is_some() { "read" } else { "now" }),
            kind: outcome.assessment.needs.kind,
            spam: outcome.assessment.spam.log_odds,
            priority: outcome.assessment.priority.log_odds,
        })?;
        writeln!(self.file, "{line}").with_context(|| self.failure.clone())
    }

    pub fn finish(mut self) -> Result<()> {
        self.file.flush().context(self.failure)
    }
}
