//! What waits: held mail, snoozed mail and open questions.

use std::fmt;

use serde_json::{Value, json};

use super::journal::{self, cause};
use super::overlay;
use crate::actions::{Cause, Record};
use crate::api::questions::{Open, Questions};
use crate::api::waiting::{Held, Until, Waiting};
use crate::policy::Waking;
use crate::text::printable;
use crate::time;

pub fn json(waiting: &Waiting) -> Value {
    let worded = |held @ Held { record, until }: &Held| {
        let words = json!({ "until": until.to_string(), "outlook": outlook(held) });
        overlay(journal::record_json(record), words)
    };
    waiting.0.iter().map(worded).collect()
}

fn outlook(Held { record, until }: &Held) -> String {
    let folder = record.folder.as_deref().unwrap_or_default();
    match record.reason {
        Cause::Snoozed { is_reminder: true, .. } => {
            format!("In {folder}. It comes to INBOX {until}, unless somebody answers.")
        }
        Cause::Snoozed { .. } => format!("In {folder}. It comes back to INBOX {until}."),
        _ => format!("Held because {}. It goes to {folder} {until}.", cause(record, str::to_owned)),
    }
}

impl fmt::Display for Until {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read => out.write_str("after you have read it"),
            Self::Answered => out.write_str("after you have read and answered it"),
            Self::Time(due) => write!(out, "on {due}"),
            Self::Waking(Some(due)) => write!(out, "on {due}"),
            Self::Waking(None) => out.write_str("as soon as it can be moved"),
        }
    }
}

impl fmt::Display for Waiting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "No mail is held or snoozed.");
        }
        self.0.iter().try_for_each(|held| {
            let Record { id, from, subject, .. } = &held.record;
            writeln!(out, "{}", printable(&format!("#{id} \"{subject}\" from {from}")))?;
            writeln!(out, "  {}", printable(&outlook(held)))
        })
    }
}

impl fmt::Display for Waking {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Due => "its snooze was over",
            Self::Reply => "a reply came in its thread",
            Self::Unanswered => "nobody has answered it",
            Self::Answered => "it has been answered, so you need no reminder",
            Self::NoTime => "its snooze folder's name is no time",
            Self::SwitchedOff => "snooze is switched off",
        })
    }
}

/// Each side that has any, after an empty line. The lines are not yet printable.
pub fn question_lines(questions: &Questions) -> Vec<String> {
    let sides = [
        ("Waiting for your answer", "from", &questions.to_you),
        ("You asked, and have had no reply", "to", &questions.from_you),
    ];
    let mut lines = Vec::new();
    for (title, way, open) in sides.into_iter().filter(|(.., open)| !open.is_empty()) {
        lines.extend([String::new(), format!("{title}:")]);
        lines.extend(open.iter().map(
            |Open { correspondent, subject, arrived, folder, .. }| {
                format!(
                    "  \"{subject}\" {way} {correspondent}, in {folder}, {}",
                    time::local(*arrived)
                )
            },
        ));
    }
    lines
}

impl fmt::Display for Questions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match question_lines(self).split_first() {
            Some((_, lines)) => lines.iter().try_for_each(|it| writeln!(out, "{}", printable(it))),
            None => writeln!(out, "No question is waiting for an answer."),
        }
    }
}
