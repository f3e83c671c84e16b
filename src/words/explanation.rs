//! Why a message went where it did, and why it ranks where it does.

use std::fmt;

use serde_json::{Value, json};

use super::evidence::{filing_reasons, priority_reasons, spam_reasons};
use super::{journal, overlay, question_lines};
use crate::account::Note;
use crate::actions::Act;
use crate::api::explain::Explanation;
use crate::api::top::{Top, Unread};
use crate::text::printable;
use crate::time;

pub fn json(explanation: &Explanation) -> Value {
    let worded = |note: &Note| {
        let words = json!({
            "reason": note.reason.to_string(),
            "filing_evidence": filing_reasons(note),
            "spam_evidence": spam_reasons(&note.spam_evidence),
            "priority_evidence": priority_reasons(&note.priority_evidence),
        });
        overlay(note, words)
    };
    let judgement = explanation.judgement.as_ref().map(worded);
    overlay(
        explanation,
        json!({ "judgement": judgement, "actions": journal::json(&explanation.actions), "waits_until": explanation.waits_until.map(|it| it.to_string()) }),
    )
}

pub fn top_json(top: &Top) -> Value {
    top.unread
        .iter()
        .map(|it| overlay(it, json!({ "reasons": priority_reasons(&it.reasons) })))
        .collect()
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        if let Some(note) = &self.judgement {
            let indented = |evidence: &[String]| {
                evidence.iter().map(|line| format!("  {line}")).collect::<Vec<_>>()
            };
            let moved = self.actions.iter().find(|record| {
                (record.kind.is_judged() || record.kind == Act::Held) && record.folder.is_some()
            });
            let outcome = moved.map_or("left in INBOX".into(), |record| {
                journal::deed(record) + &journal::remark(&record.state)
            });
            lines.push(format!(
                "\"{}\" from {}, {}",
                note.subject,
                note.from,
                time::local(note.arrived)
            ));
            lines.push(format!("It was {outcome} because {}.", note.reason));
            lines.extend(self.waits_until.map(|until| format!("It goes there {until}.")));
            lines.push(String::new());
            lines.extend(note.kind.map(|kind| format!("Kind: {}", kind.name())));
            lines.push(format!(
                "Folder: {}, confidence {:.3}, threshold {:.3}",
                note.guess, note.confidence, note.threshold
            ));
            lines.extend(note.runner_up.iter().map(|(folder, confidence)| {
                format!("  runner-up: {folder}, confidence {confidence:.3}")
            }));
            lines.extend(indented(&filing_reasons(note)));
            lines.push(format!("Spam: log-odds {:.2}", note.spam));
            lines.extend(indented(&spam_reasons(&note.spam_evidence)));
            lines.push(format!("Priority: log-odds {:.2}", note.priority));
            lines.extend(indented(&priority_reasons(&note.priority_evidence)));
            lines.push(String::new());
        }
        lines.extend(self.actions.iter().map(journal::line));
        lines.push(if self.now_in.is_empty() {
            "It is no longer on the server.".into()
        } else {
            format!("It is now in {}.", self.now_in.join(" and "))
        });
        lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
    }
}

impl fmt::Display for Top {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.unread.is_empty() {
            writeln!(out, "No recent mail is unread.")?;
        }
        for Unread { priority, arrived, folder, from, subject, reasons, .. } in &self.unread {
            writeln!(
                out,
                "{priority:>6.2}  {}",
                printable(&format!(
                    "\"{subject}\" from {from}, in {folder}, {}",
                    time::local(*arrived)
                ))
            )?;
            writeln!(out, "        {}", printable(&priority_reasons(reasons).join("; ")))?;
        }
        let questions = question_lines(&self.questions);
        questions.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
    }
}
