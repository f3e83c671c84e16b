//! Rules, and their exports.

use std::fmt;

use crate::api::export::Exported;
use crate::api::rules::Rules;
use crate::api::trial::Matches;
use crate::export::LeftOut;
use crate::learn::filing::ClauseState;
use crate::managesieve::{Installed, SCRIPT};
use crate::text::{count, printable};
use std::collections::BTreeMap;

impl fmt::Display for ClauseState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Pinned => "pinned",
            Self::Correction => "correction",
            Self::Chosen => "chosen",
            Self::Accepted => "accepted",
            Self::Proven => "proven",
            Self::Trial => "trial",
            Self::Disabled => "disabled",
        })
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rules.is_empty() {
            writeln!(
                out,
                "No rules to show. Drag a few messages to a folder, or start with \"mailroost suggest\"."
            )?;
        }
        for rule in &self.rules {
            writeln!(out, "{}", printable(&rule.folder))?;
            for clause in &rule.clauses {
                writeln!(
                    out,
                    "  {}    ({}: {} right, {} wrong)",
                    clause.text, clause.state, clause.right, clause.wrong
                )?;
            }
        }
        if self.on_trial > 0 {
            writeln!(out, "On trial: {} more; --all shows them.", self.on_trial)?;
        }
        for clause in &self.overruled_by {
            writeln!(out, "Such mail stays in INBOX if it also matches: {clause}")?;
            writeln!(out, "  To end that: mailroost rules forget INBOX CLAUSE")?;
        }
        self.action.iter().try_for_each(|id| writeln!(out, "To take it back: mailroost undo {id}"))
    }
}

impl fmt::Display for Matches {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (at_least, rest) =
            if self.partial { ("at least ", "; older mail was not looked at") } else { ("", "") };
        writeln!(
            out,
            "{} matches {at_least}{} in INBOX and your folders{rest}.",
            self.clause,
            count(self.folders.values().sum(), "message")
        )?;
        self.folders
            .iter()
            .try_for_each(|(folder, count)| writeln!(out, "{count:>6}  {}", printable(folder)))?;
        self.samples.iter().try_for_each(|sample| writeln!(out, "  {sample}"))
    }
}

impl fmt::Display for Exported {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.installed {
            Some(installed) => writeln!(
                out,
                "{} clauses. {}",
                self.export.exported.len(),
                printable(&installed.to_string())
            ),
            None => out.write_str(&self.export.text),
        }
    }
}

impl fmt::Display for Installed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Active => write!(out, "The script \"{SCRIPT}\" is uploaded and active."),
            Self::Inactive => {
                write!(out, "The script \"{SCRIPT}\" is uploaded, and stays switched off.")
            }
            Self::Beside(own) => write!(
                out,
                "The script \"{SCRIPT}\" is uploaded. Your script {own:?} stays the active one; to run both, it needs \
                 the line 'require \"include\";' at its start and 'include :personal \"{SCRIPT}\";' at its end."
            ),
        }
    }
}

/// One line for each reason, with a clause as an example.
pub fn left_out(exported: &Exported) -> Vec<String> {
    let mut by_reason = BTreeMap::<_, Vec<&LeftOut>>::new();
    for it in &exported.export.left_out {
        by_reason.entry(it.why.split(char::is_numeric).next()).or_default().push(it);
    }
    let line = |all: Vec<&LeftOut>| {
        let more =
            if all.len() > 1 { format!(", and {} more", all.len() - 1) } else { String::new() };
        printable(&format!(
            "Left out of {}: {} ({}){more}",
            all[0].folder,
            all[0].clause,
            super::plain(&all[0].why)
        ))
    };
    let mut lines = Vec::from_iter(by_reason.into_values().map(line));
    lines.extend((!lines.is_empty()).then(|| "--json lists them all. To export one whatever it catches: mailroost rules pin FOLDER CLAUSE".into()));
    lines
}
