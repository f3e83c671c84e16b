//! Answers, reasons and news as sentences, for every face: the command line, the dashboard, the log,
//! the hook and the digest. Nothing below this module stores or returns a sentence, errors aside.

mod backlog;
mod backup;
pub mod digest;
mod evidence;
mod explanation;
mod journal;
mod plain;
mod replay;
mod rules;
mod senders;
mod status;
mod top;
mod waiting;

use std::fmt::Display;

pub use backlog::FIRST_STEP;
pub use evidence::{priority_reasons, spam_reasons};
pub use journal::{log_line, remark};
pub use plain::plain;
pub use replay::percent;
use serde::Serialize;
use serde_json::{Value, json};
pub use waiting::question_lines;

use crate::api::Answer;
use crate::replay::Report;
use crate::text::printable;

/// One answer in both its forms.
pub struct Worded {
    pub json: Value,
    /// Safe for a terminal.
    pub text: String,
    /// The figures behind `text`, for those who ask. The lines are not yet printable.
    pub details: Vec<String>,
    /// All that was asked for was done, or is well.
    pub succeeded: bool,
    /// For standard error, since the text may be going to a file.
    pub remarks: Vec<String>,
}

impl Worded {
    pub fn of(report: impl Serialize + Display) -> Self {
        Self::with_json(json!(report), report)
    }

    /// For a request that has only to say that it is done.
    pub fn done(text: &str) -> Self {
        Self::with_json(json!({ "done": text }), printable(&plain(text)) + "\n")
    }

    fn with_json(json: Value, text: impl Display) -> Self {
        let text = text.to_string();
        Self { json, text, details: Vec::new(), succeeded: true, remarks: Vec::new() }
    }

    /// With `verbose`, the details follow the text.
    pub fn in_full(&self, verbose: bool) -> String {
        let details = self.details.iter().map(|line| printable(line) + "\n");
        match verbose && !self.details.is_empty() {
            true => format!("{}\n{}", self.text, details.collect::<String>()),
            false => self.text.clone(),
        }
    }
}

impl From<Answer> for Worded {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Health(it) => {
                Self { succeeded: it.healthy, ..Self::with_json(status::health_json(&it), &it) }
            }
            Answer::Status(it) => {
                Self { details: status::details(&it), ..Self::with_json(status::json(&it), it) }
            }
            Answer::Snapshot(number) => Self::with_json(json!(number), ""),
            Answer::Verified(values) => {
                Self::with_json(json!(values), format!("all {values} values are sound"))
            }
            Answer::Log(it) => Self::with_json(journal::log_json(&it), it),
            Answer::Explanation(it) => Self {
                details: explanation::details(&it),
                ..Self::with_json(explanation::json(&it), it)
            },
            Answer::Top(it) => {
                Self { details: top::details(&it), ..Self::with_json(top::json(&it), it) }
            }
            Answer::Waiting(it) => Self::with_json(waiting::json(&it), it),
            Answer::Questions(it) => Self::of(it),
            Answer::Senders(it) => Self::with_json(senders::json(&it), it),
            Answer::Chosen(it) => Self::with_json(journal::record_json(&it.0), it),
            Answer::Exit(it) => Self::of(it),
            Answer::Trends(it) => Self::of(it),
            Answer::Map(it) => Self::of(it),
            Answer::Moves(it) => Self {
                succeeded: it.failed == 0,
                ..Self::with_json(journal::outcome_json(&it), &it)
            },
            Answer::Rules(it) => Self::of(it),
            Answer::Matches(it) => Self::of(it),
            Answer::Replay(it) => Self::from(*it),
            Answer::Export(it) => Self { remarks: rules::left_out(&it), ..Self::of(it) },
            Answer::Suggestions(it) => Self::of(it),
            Answer::SweepPlan(it) => Self::of(it),
            Answer::Count(it) => Self::of(it),
            Answer::LastSweep(it) => Self::with_json(json!(it), ""),
        }
    }
}

impl From<Report> for Worded {
    fn from(it: Report) -> Self {
        Self { details: replay::details(&it), ..Self::with_json(replay::json(&it), it) }
    }
}

/// `value` as JSON, with the fields of `worded` in place of its own.
fn overlay(value: impl Serialize, worded: Value) -> Value {
    let (Value::Object(mut fields), Value::Object(worded)) = (json!(value), worded) else {
        return Value::Null;
    };
    fields.extend(worded);
    fields.into()
}
