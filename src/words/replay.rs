//! What a replay or a preview found.

use std::fmt;

use crate::learn::filing::ClauseState;
use crate::replay::Report;
use crate::replay::filing_score::{FilingScore, FolderScore};
use crate::replay::priority_score::PrioritySummary;
use crate::replay::spam_score::SpamSummary;
use crate::text::printable;

/// Such as `95.1%`, or a dash.
pub fn percent(rate: Option<f64>) -> String {
    rate.map_or("-".into(), |rate| format!("{:.1}%", 100.0 * rate))
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rule in &self.rules {
            let (trial, proven): (Vec<_>, Vec<_>) =
                rule.clauses.iter().partition(|clause| clause.state == ClauseState::Trial);
            if !proven.is_empty() {
                writeln!(out, "{} ({} more on trial)", printable(&rule.folder), trial.len())?;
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
        write!(out, "{}", self.filing)?;
        if let Some(spam) = &self.spam {
            writeln!(out, "\n{}", spam.to_string().trim_end())?;
        }
        if let Some(priority) = &self.priority {
            writeln!(out, "\n{priority}")?;
        }
        if self.filing.folders.keys().all(|name| name == "INBOX") {
            writeln!(out, "\nNo mail is filed yet. {}", super::FIRST_STEP)?;
        }
        self.skipped.iter().try_for_each(|skipped| writeln!(out, "Skipped {skipped}"))
    }
}

impl fmt::Display for FilingScore {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Messages   Filed  Wrongly filed  After reading  Folder")?;
        for (name, FolderScore { messages, filed, wrongly_filed, after_reading, .. }) in
            &self.folders
        {
            writeln!(
                out,
                "{messages:8}  {filed:6}  {wrongly_filed:13}  {after_reading:13}  {}",
                printable(name)
            )?;
        }
        let Self { messages, right_moves, wrong_moves, spam_filed, .. } = self;
        writeln!(
            out,
            "\nFiling: {messages} messages, {right_moves} moved rightly and {wrong_moves} wrongly"
        )?;
        let [coverage, precision, error, correct, wrong, neutral] = [
            self.coverage,
            self.precision,
            self.top_guess_error,
            self.correct,
            self.wrong,
            self.neutral,
        ]
        .map(percent);
        writeln!(out, "  coverage {coverage}, precision {precision}, top-guess error {error}")?;
        writeln!(out, "  mean over folders: correct {correct}, wrong {wrong}, neutral {neutral}")?;
        for (hold, count) in &self.holds {
            writeln!(out, "  {count} would wait in INBOX until read: {hold}")?;
        }
        if *spam_filed > 0 {
            writeln!(out, "  spam filed with good mail: {spam_filed}")?;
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
