//! Learned rules in other programs' formats.
//!
//! None of those has a gate or can hold mail, so only clauses that can be trusted without either go out.

mod gmail;
mod lists;
mod narrowing;
mod selection;
mod sieve;
mod thunderbird;

pub use lists::name_lists;
pub use narrowing::narrow;
use selection::TrustedClause;
use serde::{Deserialize, Serialize};
pub use sieve::is_unchanged as is_unchanged_sieve;

use crate::clause::Literal;
use crate::learn::filing::ClauseReport;

/// Headers by which a server calls a message spam, and how their values then begin.
const SPAM_MARKS: [(&str, &str); 7] = [
    ("X-Spam", "yes"),
    ("X-Spam-Flag", "yes"),
    ("X-Spam-Status", "yes"),
    ("X-Spamd-Result", "default: true"),
    ("X-Rspamd-Action", "add header"),
    ("X-Rspamd-Action", "rewrite subject"),
    ("X-Bogosity", "spam"),
];

const DELIVERY_HEADERS: [&str; 2] = ["Delivered-To", "X-Original-To"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// A script for the mail server.
    Sieve,
    /// Thunderbird's msgFilterRules.dat.
    Thunderbird,
    /// Filters to import in Gmail's settings.
    Gmail,
}

/// Only Thunderbird needs this: it names a folder by a URI.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub username: String,
    pub host: String,
    /// The server offers `UTF8=ACCEPT`.
    pub utf8_names: bool,
}

#[derive(Clone, Debug)]
pub struct Folder {
    /// As the owner sees it, with `/` between levels.
    pub name: String,
    /// The server's name for it, in UTF-8 and with the server's own delimiter.
    pub server_name: String,
    /// The same in modified UTF-7, as `LIST` gives it.
    pub wire_name: String,
    pub delimiter: Option<char>,
    /// What a clause's own record must meet, unless it is pinned.
    pub precision: f64,
    pub clauses: Vec<ClauseReport>,
}

impl Folder {
    /// A clause for INBOX files nothing, but keeps later clauses from its mail.
    fn is_inbox(&self) -> bool {
        self.server_name.eq_ignore_ascii_case("INBOX")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub text: String,
    /// The clauses in `text`, in the order in which they apply.
    pub exported: Vec<Exported>,
    /// Pinned and proven clauses that are not in it. Trial and disabled ones are not listed.
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exported {
    pub folder: String,
    pub clause: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub folder: String,
    pub clause: String,
    pub why: String,
}

/// Why a format cannot express a clause.
type Inexpressible = &'static str;

trait Writer {
    fn can_test(&self, literal: &Literal) -> bool;
    /// Appends a clause that applies after those before it. Writes nothing when it fails.
    fn add(&mut self, entry: &TrustedClause) -> Result<(), Inexpressible>;
    fn finish(&self) -> String;
}

pub fn export(format: Format, account: &Account, folders: &[Folder]) -> Export {
    let mut writer: Box<dyn Writer> = match format {
        Format::Sieve => Box::new(sieve::Script::default()),
        Format::Thunderbird => Box::new(thunderbird::Filters::new(account)),
        Format::Gmail => Box::new(gmail::Feed::default()),
    };
    let (entries, mut left_out) = selection::trusted(folders);
    let (mut exported, mut inbox_is_safe) = (Vec::new(), true);
    for mut entry in entries {
        let (folder, clause) = (entry.folder.name.clone(), entry.report.text.clone());
        if entry.folder.is_inbox() {
            // To keep more in INBOX than the clause does is safe.
            entry.clause.literals.retain(|literal| writer.can_test(literal));
        }
        let outcome = match entry.clause.required().next() {
            _ if !inbox_is_safe => Err("it could catch mail that the rule of INBOX keeps"),
            None => Err("this format cannot express it"),
            Some(_) => writer.add(&entry),
        };
        inbox_is_safe &= outcome.is_ok() || !entry.folder.is_inbox();
        match outcome {
            Ok(()) => exported.push(Exported { folder, clause }),
            Err(why) => left_out.push(LeftOut { folder, clause, why: why.into() }),
        }
    }
    Export { text: writer.finish(), exported, left_out }
}
