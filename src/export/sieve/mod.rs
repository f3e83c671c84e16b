//! A Sieve script (RFC 5228).

mod authorship;
mod condition;

pub use authorship::is_unchanged;
use condition::Condition;

use super::{Inexpressible, SPAM_MARKS, TrustedClause, Writer};
use crate::clause::Literal;
use crate::flags::SIEVE_KEYWORD;
use crate::text::printable;

/// How servers record that DMARC failed. Stalwart says "none", and names the policy.
const FORGERY_MARKS: [(&str, &str); 2] = [
    (
        "Authentication-Results",
        r#""*dmarc=fail*", "*dmarc=none*policy.dmarc=reject*", "*dmarc=none*policy.dmarc=quarantine*""#,
    ),
    (
        "X-Spamd-Result",
        r#""*DMARC_POLICY_REJECT*", "*DMARC_POLICY_QUARANTINE*", "*DMARC_POLICY_SOFTFAIL*""#,
    ),
];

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
        let (folder, clause) = (&entry.folder.name, &entry.clause);
        let conditions =
            clause.literals.iter().map(Condition::of).collect::<Result<Vec<_>, _>>()?;
        self.uses_regex |= conditions.iter().any(|condition| condition.uses_regex);
        let mut may_match: Vec<_> =
            conditions.iter().map(|condition| condition.test.clone()).collect();
        if clause.rests_on_sender() {
            may_match.extend(FORGERY_MARKS.map(|(header, patterns)| {
                format!("not header :matches \"{header}\" [{patterns}]")
            }));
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

    fn finish(&self) -> String {
        let body = if self.branches.contains("body :content ") { ", \"body\"" } else { "" };
        let regex = if self.uses_regex { ", \"regex\"" } else { "" };
        let marked =
            SPAM_MARKS.map(|(header, start)| format!("header :matches \"{header}\" \"{start}*\""));
        authorship::sealed(&format!(
            "# Written by mailroost.\n\
             require [\"fileinto\", \"imap4flags\", \"mailbox\"{regex}{body}];\n\n\
             if {} {{\n  # Spam is not filed.\n}}\n{}",
            join("anyof", &marked),
            self.branches
        ))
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
