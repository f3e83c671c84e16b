//! Suggestions, sweeps and the folder map.

use std::fmt;

use crate::api::backlog::Suggestions;
use crate::api::map::{Map, Pair};
use crate::api::sweep::SweepPlan;
use crate::learn::topics::{Headline, Suggestion};
use crate::text::{count, printable};

/// For an account that has no folders to learn from.
pub const FIRST_STEP: &str =
    "To start without any lesson, see the folders that \"mailroost suggest\" offers.";
const SHOWN: usize = 3;

impl fmt::Display for Headline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&printable(&format!("\"{}\" from {}", self.subject, self.from)))
    }
}

impl fmt::Display for Suggestions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "INBOX has no large, steady topic without a folder.");
        }
        for suggestion in &self.0 {
            let messages = count(suggestion.count, "message");
            writeln!(out, "{}: {messages}", printable(&suggestion.name))?;
            suggestion.clauses.iter().try_for_each(|clause| writeln!(out, "  rule: {clause}"))?;
            suggestion.samples.iter().try_for_each(|sample| writeln!(out, "  {sample}"))?;
            writeln!(out)?;
        }
        let starters: Vec<_> = self
            .0
            .iter()
            .map(|it| &*it.name)
            .filter(|it| Suggestion::starter(it).is_some())
            .collect();
        let names = if starters.is_empty() { "NAME...".into() } else { starters.join(" ") };
        writeln!(
            out,
            "To create folders, which then get new mail: mailroost suggest --accept {names}"
        )?;
        writeln!(out, "To move the old mail there afterwards:       mailroost sweep")
    }
}

/// The alternate form lists every message that the plan names.
impl fmt::Display for SweepPlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (folder, share) in &self.folders {
            let messages = count(share.messages, "message");
            writeln!(out, "{}: {messages}, the least certain first", printable(folder))?;
            for (from, subject, number) in
                share.samples.iter().take(if out.alternate() { usize::MAX } else { SHOWN })
            {
                writeln!(out, "{number:>8}  {}", printable(&format!("\"{subject}\" from {from}")))?;
            }
        }
        writeln!(
            out,
            "A sweep would move {} from INBOX to your folders.",
            count(self.messages, "message")
        )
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
