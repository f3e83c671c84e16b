//! `doctor`: checks everything that an account depends on. Each finding names its remedy.

mod files;
mod reading;
mod server;
mod site;

use std::fmt;

pub use files::check_files;
pub use reading::check_condition;
use serde::Serialize;
pub use server::check_server;
pub use site::{check_connections, check_site};

use crate::policy::Shortcoming;
use crate::text::printable;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    /// mailroost works, but not as well or as safely as it could.
    Warning,
    Failure,
}

#[derive(Serialize)]
struct Finding {
    account: Option<String>,
    check: &'static str,
    level: Level,
    detail: String,
}

#[derive(Default, Serialize)]
pub struct Report {
    findings: Vec<Finding>,
    /// The account that the next findings are about.
    #[serde(skip)]
    pub account: Option<String>,
}

impl Report {
    pub fn passed(&self) -> bool {
        self.count(Level::Failure) == 0
    }

    pub fn add(&mut self, check: &'static str, level: Level, detail: impl fmt::Display) {
        let (account, detail) = (self.account.clone(), format!("{detail:#}"));
        self.findings.push(Finding { account, check, level, detail });
    }

    /// Those that only the store shows. What has been said already is left out.
    pub fn add_shortcomings(&mut self, shortcomings: &[Shortcoming]) {
        for detail in shortcomings.iter().map(ToString::to_string) {
            if !self.findings.iter().any(|it| it.account == self.account && it.detail == detail) {
                self.add("folders", Level::Warning, detail);
            }
        }
    }

    /// Records an error as a failure.
    pub fn require<T>(
        &mut self,
        check: &'static str,
        outcome: Result<T, impl fmt::Display>,
    ) -> Option<T> {
        outcome.map_err(|error| self.add(check, Level::Failure, error)).ok()
    }

    /// Records each problem as a warning, or `all_well` if there is none.
    fn warn_of(&mut self, check: &'static str, problems: Vec<String>, all_well: impl fmt::Display) {
        if problems.is_empty() {
            self.add(check, Level::Ok, all_well);
        }
        problems.iter().for_each(|problem| self.add(check, Level::Warning, problem));
    }

    fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for findings in self.findings.chunk_by(|a, b| a.account == b.account) {
            findings[0].account.iter().try_for_each(|name| writeln!(out, "\n{name}:"))?;
            for Finding { check, level, detail, .. } in findings {
                let level = match level {
                    Level::Ok => "ok",
                    Level::Warning => "warning",
                    Level::Failure => "FAILED",
                };
                writeln!(out, "{level:<8} {check:<12} {}", printable(detail))?;
            }
        }
        let (failures, warnings) = (self.count(Level::Failure), self.count(Level::Warning));
        writeln!(out, "\nFailures: {failures}. Warnings: {warnings}.")
    }
}
