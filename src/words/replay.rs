//! What a replay or a preview found.

use std::fmt;

use serde_json::{Value, json};

use super::{overlay, plain};
use crate::learn::filing::ClauseState;
use crate::replay::Report;
use crate::replay::filing_score::{FilingScore, FolderScore};
use crate::replay::priority_score::PrioritySummary;
use crate::replay::spam_score::SpamSummary;
use crate::text::count;
use crate::text::printable;

/// Such as `95.1%`, or a dash.
pub fn percent(rate: Option<f64>) -> String {
    rate.map_or("-".into(), |rate| format!("{:.1}%", 100.0 * rate))
}

pub fn json(report: &Report) -> Value {
    overlay(report, json!({ "summary": summary(report) }))
}

fn summary(Report { messages, filing, spam, priority, supposed, .. }: &Report) -> Vec<String> {
    if *messages == 0 {
        return vec!["The mailbox is empty, so there is nothing to preview.".into()];
    }
    let FilingScore { right_moves, wrong_moves, spam_filed, holds, coverage, folders, .. } = filing;
    let mut lines = Vec::from_iter(coverage.map(|coverage| format!(
        "Of these {messages} messages, mailroost would have filed {right_moves} where you keep them, \
         and {wrong_moves} somewhere else. That is {} of your filing done for you.",
        percent(Some(coverage))
    )));
    let from_inbox: usize = folders.values().map(|it| it.from_inbox).sum();
    let by = match &supposed[..] {
        [] => "By the rules that you have set".to_owned(),
        starters => format!("With the starter folders ({})", starters.join(", ")),
    };
    if from_inbox > 0 || lines.is_empty() {
        lines.push(format!(
            "{by}, it would have filed {} from INBOX.",
            count(from_inbox, "message")
        ));
    }
    lines.extend(holds.iter().map(|(hold, count)| {
        format!("{count} would have waited in INBOX until read, each because {hold}.")
    }));
    lines.extend(spam.as_ref().map(|SpamSummary { good, spam, good_junked, spam_caught, .. }| {
        format!("It would have moved {spam_caught} of {spam} spam messages to Junk, and {good_junked} of {good} good ones.")
    }));
    lines.extend(
        (*spam_filed > 0)
            .then(|| format!("It would have filed {spam_filed} spam messages with good mail.")),
    );
    lines.extend(priority.as_ref().map(|PrioritySummary { answered, top_fifth, .. }| {
        let share = percent(Some(*top_fifth));
        format!("Of the {answered} messages that you answered, it would have ranked {share} in the top fifth of your mail.")
    }));
    lines
}

pub fn details(report: &Report) -> Vec<String> {
    let it = &report.filing;
    let [coverage, precision, error, correct, wrong, neutral] =
        [it.coverage, it.precision, it.top_guess_error, it.correct, it.wrong, it.neutral]
            .map(percent);
    let mut lines = vec![
        format!("Filing: coverage {coverage}, precision {precision}, top-guess error {error}"),
        format!("  mean over folders: correct {correct}, wrong {wrong}, neutral {neutral}"),
    ];
    let spam = report.spam.as_ref().map(ToString::to_string).unwrap_or_default();
    lines.extend(spam.lines().map(str::to_owned));
    lines.extend(report.priority.as_ref().map(ToString::to_string));
    lines
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rule in &self.rules {
            let (trial, proven): (Vec<_>, Vec<_>) =
                rule.clauses.iter().partition(|clause| clause.state == ClauseState::Trial);
            if !proven.is_empty() {
                match trial.len() {
                    0 => writeln!(out, "{}", printable(&rule.folder))?,
                    more => writeln!(out, "{} ({more} more on trial)", printable(&rule.folder))?,
                }
                for clause in proven {
                    writeln!(
                        out,
                        "  {}  ({} right, {} wrong)",
                        clause.text, clause.right, clause.wrong
                    )?;
                }
                writeln!(out)?;
            }
        }
        if self.messages > 0 {
            writeln!(out, "{}", self.filing)?;
        }
        summary(self).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        if !self.good_junked.is_empty() {
            writeln!(out, "It would have junked these, which you have not:")?;
            self.good_junked.iter().try_for_each(|it| writeln!(out, "  {it}"))?;
        }
        if !self.supposed.is_empty() {
            writeln!(
                out,
                "To have the starter folders: mailroost suggest --accept {}",
                self.supposed.join(" ")
            )?;
        }
        self.skipped.iter().try_for_each(|skipped| writeln!(out, "Skipped {}", plain(skipped)))
    }
}

impl fmt::Display for FilingScore {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Messages   Filed  Wrongly filed  From INBOX  After reading  Folder")?;
        for (name, FolderScore { messages, filed, wrongly_filed, after_reading, from_inbox, .. }) in
            &self.folders
        {
            writeln!(
                out,
                "{messages:8}  {filed:6}  {wrongly_filed:13}  {from_inbox:10}  {after_reading:13}  {}",
                printable(name)
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for SpamSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |rate: Option<f64>, digits| {
            rate.map_or("n/a".to_owned(), |rate| format!("{rate:.digits$}%"))
        };
        writeln!(
            f,
            "Good mail junked (hm%)  {:.3}% ({} of {})",
            self.ham_misfiled, self.good_junked, self.good
        )?;
        writeln!(
            f,
            "Spam missed (sm%)       {:.2}% ({} of {})",
            self.spam_missed,
            self.spam - self.spam_caught,
            self.spam
        )?;
        writeln!(f, "1-ROCA                  {}", shown(self.one_minus_roca, 4))?;
        write!(
            f,
            "Precision {}, recall {:.2}%, F1 {:.2}%, break-even {:.2}%",
            shown(self.precision, 2),
            self.recall,
            self.f1,
            self.break_even
        )
    }
}

impl fmt::Display for PrioritySummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { received, answered, auc, top_fifth } = self;
        let percent = 100.0 * top_fifth;
        write!(f, "Priority: {answered} of {received} answered; AUC {auc:.3}; ")?;
        write!(f, "the top fifth holds {percent:.1}% of them")
    }
}
