//! Which clauses go out, and in what order.

use super::{Folder, LeftOut};
use crate::clause::{Clause, Literal, Predicate, Template};
use crate::learn::filing::{ClauseReport, ClauseState};
use crate::message::{VIA, Words};

pub(super) struct TrustedClause<'a> {
    pub folder: &'a Folder,
    pub report: &'a ClauseReport,
    pub clause: Clause,
}

impl TrustedClause<'_> {
    /// As in the daemon: INBOX's rule, then pinned clauses with the narrowest ahead, then the best record.
    fn precedence(&self) -> (u8, f64) {
        let ClauseReport { state, right, wrong, .. } = *self.report;
        match state {
            _ if self.folder.is_inbox() => (2, 0.0),
            ClauseState::Pinned => (1, self.clause.literals.len() as f64),
            _ => (0, (f64::from(right) + 0.5) / (f64::from(wrong) + 0.5)),
        }
    }
}

pub(super) fn trusted(folders: &[Folder]) -> (Vec<TrustedClause<'_>>, Vec<LeftOut>) {
    let (mut entries, mut left_out) = (Vec::new(), Vec::new());
    for folder in folders {
        for report in &folder.clauses {
            if matches!(report.state, ClauseState::Trial | ClauseState::Disabled) {
                continue;
            }
            match vet(folder, report) {
                Ok(clause) => entries.push(TrustedClause { folder, report, clause }),
                Err(why) => left_out.push(LeftOut {
                    folder: folder.name.clone(),
                    clause: report.text.clone(),
                    why,
                }),
            }
        }
    }
    entries.sort_by(|a, b| {
        let (a, b) = (a.precedence(), b.precedence());
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    (entries, left_out)
}

fn vet(folder: &Folder, report: &ClauseReport) -> Result<Clause, String> {
    let (right, seen) =
        (f64::from(report.right), f64::from(report.right) + f64::from(report.wrong));
    if report.state == ClauseState::Proven && (seen == 0.0 || right / seen < folder.precision) {
        return Err(format!(
            "right {right} of {seen} times, short of precision {}",
            folder.precision
        ));
    }
    let mut clause = report.text.parse::<Clause>().map_err(|error| error.problem)?;
    clause.literals = clause.literals.into_iter().flat_map(without_forwarder).collect();
    // None of the formats can carry these, and in each a line break could end a string early.
    let unwritable = |text: &str| {
        text.contains(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'))
    };
    if [&folder.name, &folder.server_name, &folder.wire_name].iter().any(|name| unwritable(name)) {
        return Err("the folder's name has a line break or control character".into());
    }
    if clause.literals.iter().any(|literal| unwritable(&literal.predicate.text)) {
        return Err("its text has a line break or control character".into());
    }
    Ok(clause)
}

/// Other programs know a sender behind a forwarder only as its address and the words of the name.
fn without_forwarder(literal: Literal) -> Vec<Literal> {
    let Literal { negated, predicate: Predicate { template, ref text } } = literal;
    let Some((name, address)) = text.rsplit_once(VIA).filter(|_| template == Template::FromIs)
    else {
        return vec![literal];
    };
    let test = |template, text: &str| Literal {
        negated,
        predicate: Predicate { template, text: text.into() },
    };
    let words = Words::of(name);
    let named = words.iter().filter(|_| !negated).map(|word| test(Template::FromHas, word.text));
    [test(template, address)].into_iter().chain(named).collect()
}
