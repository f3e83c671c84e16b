//! A Sieve script (RFC 5228).

mod authorship;
mod condition;

pub use authorship::is_unchanged;
use condition::Condition;

use super::{DMARC_FAILURE, Inexpressible, SPAM_MARKS, TrustedClause, Writer};
use crate::clause::{Clause, Literal};
use crate::flags::SIEVE_KEYWORD;
use crate::text::printable;

#[derive(Default)]
pub(super) struct Script {
    /// One `elsif` for each clause.
    branches: String,
    uses_regex: bool,
}

impl Writer for Script {
    fn can_test(&self, literal: &Literal) -> bool {
        Condition::of(literal).is_ok()
    }

    fn add(&mut self, entry: &TrustedClause) -> Result<(), Inexpressible> {
        let mailbox = Some(&*entry.folder.server_name).filter(|_| !entry.folder.is_inbox());
        self.add_branch(&entry.folder.name, mailbox, &entry.clause)
    }

    fn finish(&self) -> String {
        authorship::sealed(&self.text())
    }
}

impl Script {
    /// Without a `mailbox`, the branch keeps its mail in INBOX.
    fn add_branch(
        &mut self,
        folder: &str,
        mailbox: Option<&str>,
        clause: &Clause,
    ) -> Result<(), Inexpressible> {
        let conditions =
            clause.literals.iter().map(Condition::of).collect::<Result<Vec<_>, _>>()?;
        self.uses_regex |= conditions.iter().any(|condition| condition.uses_regex);
        let mut may_match: Vec<_> =
            conditions.iter().map(|condition| condition.test.clone()).collect();
        if clause.rests_on_sender() {
            let (header, failure) = DMARC_FAILURE;
            may_match.push(format!("not header :contains {} {}", quote(header), quote(failure)));
        }
        let comment = printable(&format!("{folder}: {clause}"));
        self.branches += &format!("# {comment}\nelsif {} {{\n", join("allof", &may_match));
        // Mail that this clause may match is not offered to later ones, even if it is not filed.
        if let Some(mailbox) = mailbox.map(quote) {
            let mut can_file = vec![format!("mailboxexists {mailbox}")];
            can_file.extend(conditions.into_iter().filter_map(|condition| condition.proof));
            let (can_file, keyword) = (join("allof", &can_file), quote(SIEVE_KEYWORD));
            self.branches += &format!(
                "  if {can_file} {{\n    fileinto :flags {keyword} {mailbox};\n    stop;\n  }}\n"
            );
        }
        self.branches += "}\n";
        Ok(())
    }

    fn text(&self) -> String {
        let regex = if self.uses_regex { ", \"regex\"" } else { "" };
        let marked =
            SPAM_MARKS.map(|(header, start)| format!("header :matches \"{header}\" \"{start}*\""));
        format!(
            "# Written by mailroost.\n\
             require [\"fileinto\", \"imap4flags\", \"mailbox\"{regex}];\n\n\
             if {} {{\n  # Spam is not filed.\n}}\n{}",
            join("anyof", &marked),
            self.branches
        )
    }
}

fn join(operator: &str, tests: &[String]) -> String {
    match tests {
        [only] => only.clone(),
        _ => format!("{operator} ({})", tests.join(",\n    ")),
    }
}

fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text, "\\\""))
}

fn escape(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
