//! Suggestions, sweeps and the folder map.

use std::fmt;

use crate::api::backlog::{Suggestions, SweepPlan};
use crate::api::map::{Map, Pair};
use crate::text::printable;

impl fmt::Display for Suggestions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "INBOX has no large, steady topic without a folder.");
        }
        for suggestion in &self.0 {
            writeln!(out, "{}: {} messages", printable(&suggestion.name), suggestion.count)?;
            suggestion.clauses.iter().try_for_each(|clause| writeln!(out, "  rule: {clause}"))?;
            for sample in &suggestion.samples {
                writeln!(
                    out,
                    "  {}",
                    printable(&format!("\"{}\" from {}", sample.subject, sample.from))
                )?;
            }
            writeln!(out)?;
        }
        writeln!(out, "To create a folder and pin its rule: mailroost suggest --accept NAME")
    }
}

impl fmt::Display for SweepPlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (folder, share) in &self.folders {
            writeln!(
                out,
                "{}: {} messages; the least certain are",
                printable(folder),
                share.messages
            )?;
            for (from, subject) in &share.samples {
                writeln!(out, "  {}", printable(&format!("\"{subject}\" from {from}")))?;
            }
        }
        writeln!(out, "{} messages in INBOX belong in existing folders.", self.messages)
    }
}

impl fmt::Display for Map {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.confusions.is_empty() {
            return writeln!(out, "No two folders look alike.");
        }
        self.confusions.iter().try_for_each(|Pair { folders, messages, .. }| {
            writeln!(out, "{messages:>6}  {}", printable(&folders.join(" and ")))
        })
    }
}
