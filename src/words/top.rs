//! Unread mail by priority, and why it ranks where it does.

use std::fmt;

use serde_json::{Value, json};

use super::evidence::priority_phrases;
use super::{overlay, priority_reasons, question_lines};
use crate::api::top::{Top, Unread};
use crate::text::printable;
use crate::time;

pub fn json(top: &Top) -> Value {
    let worded = |it: &Unread| overlay(it, json!({ "reasons": reasons(it) }));
    top.unread.iter().map(worded).collect()
}

/// Only those that account for its place, so that no row argues with itself.
fn reasons(mail: &Unread) -> Vec<String> {
    let agreeing = mail.reasons.iter().take_while(|it| it.raises() != Some(!mail.stands_out));
    let agreeing = &mail.reasons[..agreeing.count()];
    match mail.claim {
        Some(claim) => [claim.to_string()].into_iter().chain(priority_phrases(agreeing)).collect(),
        None => priority_reasons(agreeing),
    }
}

pub fn details(top: &Top) -> Vec<String> {
    let line = |it: &Unread| format!("{:>8.2}  \"{}\"", it.priority, it.subject);
    ["log-odds  message".to_owned()].into_iter().chain(top.unread.iter().map(line)).collect()
}

impl fmt::Display for Top {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        if self.unread.is_empty() {
            lines.push("No recent mail is unread.".to_owned());
        }
        for group in self.unread.chunk_by(|a, b| a.stands_out == b.stands_out) {
            lines.push(if group[0].stands_out { "Read these first:" } else { "The rest:" }.into());
            for mail @ Unread { arrived, folder, from, subject, .. } in group {
                let arrived = time::local(*arrived);
                lines.push(format!("  \"{subject}\" from {from}, in {folder}, {arrived}"));
                lines.push(format!("    {}", reasons(mail).join("; ")));
            }
        }
        lines.extend(question_lines(&self.questions));
        lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
    }
}
