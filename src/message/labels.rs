//! A message's header as rules see it: each field's name, with its value if that is short.

use serde::{Deserialize, Serialize};

use super::fields::Field;

const MAX_FIELDS: usize = 80;
/// Rules have better tests for these, or they differ in every message.
const PASSED_OVER: [&str; 8] =
    ["received", "from", "to", "cc", "subject", "date", "message-id", "delivered-to"];
/// How the names of the fields end in which a service says why it wrote.
const TELLING: [&str; 5] = ["reason", "-event", "-category", "notification-type", "-action"];

/// Lower-cased lines of `name` or `name: value`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels(String);

impl Labels {
    pub const MAX_VALUE_BYTES: usize = 64;

    pub(super) fn of(fields: &[Field]) -> Self {
        let mut lines = String::with_capacity(512);
        for field in fields.iter().filter(|it| Self::keeps(&it.name)).take(MAX_FIELDS) {
            lines += &field.name;
            let value = str::from_utf8(field.value).ok();
            if let Some(value) = value
                .filter(|it| (1..=Self::MAX_VALUE_BYTES).contains(&it.len()) && !it.contains('\n'))
            {
                lines.extend([": ", value]);
            }
            lines.push('\n');
        }
        lines.make_ascii_lowercase();
        Self(lines)
    }

    /// Verdicts can be forged, and what clients add later was not there to be tested.
    pub fn keeps(name: &str) -> bool {
        !PASSED_OVER.contains(&name) && super::header_style::is_evidence(name)
    }

    /// `label` is a name, or a name and a whole value.
    pub fn has(&self, label: &str) -> bool {
        self.0.lines().any(|line| {
            line.strip_prefix(label).is_some_and(|rest| rest.is_empty() || rest.starts_with(": "))
        })
    }

    /// Those by which a rule may be learned.
    pub fn telling(&self) -> impl Iterator<Item = &str> {
        let names = self.0.lines().map(|line| line.split(':').next().unwrap_or(line));
        self.0.lines().chain(names).filter(|label| Self::is_telling(label))
    }

    pub fn is_telling(label: &str) -> bool {
        match label.split_once(": ") {
            Some((name, _)) => {
                name.starts_with("x-") && TELLING.iter().any(|end| name.ends_with(end))
            }
            None => matches!(label, "list-unsubscribe" | "auto-submitted"),
        }
    }
}
