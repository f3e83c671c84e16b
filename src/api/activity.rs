//! `log`: the journal, searched.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::actions::{Act, Record, State};
use crate::message::folded;
use crate::session::Handle;
use crate::time::{self, Timestamp};
use std::cell::LazyCell;

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub struct Filter {
    /// Show at most this many, the newest
    #[arg(short = 'n', long, default_value_t = 50)]
    pub limit: usize,
    /// Only those numbered below this
    #[arg(long, value_name = "NUMBER")]
    pub before: Option<u32>,
    /// Only those with all these words in the sender, subject, folder or rule
    #[arg(long, value_name = "TEXT")]
    pub search: Option<String>,
    /// Leaves out finished undos and what follows from them, which the undone record shows.
    #[arg(skip)]
    #[serde(default)]
    pub brief: bool,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Scope {
    /// Only mail that went to this folder
    #[arg(long)]
    pub folder: Option<String>,
    /// From this time on: 2h, 2027-01-31 or "2027-01-31 18:00"
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    pub since: Option<Timestamp>,
    /// Up to this time
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    pub until: Option<Timestamp>,
}

impl Scope {
    /// A test for records. A folder is meant by its present name or by the one it had then.
    pub(super) fn test(&self, handle: &Handle) -> Result<impl Fn(&Record) -> bool> {
        ensure!(
            self.since.zip(self.until).is_none_or(|(since, until)| since <= until),
            "--since is later than --until; swap them"
        );
        let account = handle.account()?;
        let was_its_name = |name: &str| {
            account.records(None, name).flatten().any(|it| it.folder.as_deref() == Some(name))
        };
        let id = match self.folder.as_deref().map(|name| (name, super::find_folder(&account, name)))
        {
            Some((name, Err(unknown))) if !was_its_name(name) => return Err(unknown),
            found => found.and_then(|(_, id)| id.ok()),
        };
        Ok(move |record: &Record| {
            (self.folder.is_none()
                || self.folder == record.folder
                || (id.is_some() && id == record.folder_id))
                && (self.since.unwrap_or(Timestamp::MIN)..=self.until.unwrap_or(Timestamp::MAX))
                    .contains(&record.at)
        })
    }
}

/// Oldest first, each with the folder that its message is now in.
#[derive(Serialize, Deserialize)]
pub struct Log(pub Vec<(Record, Option<String>)>);

pub fn log(handle: &Handle, filter: &Filter) -> Result<Log> {
    let text = folded(filter.search.as_deref().unwrap_or_default());
    let words = Vec::from_iter(
        text.split_whitespace().map(|word| word.trim_matches(|c| "\"'“”„‘’«»".contains(c))),
    );
    let in_scope = filter.scope.test(handle)?;
    let journal = handle.account()?.records(filter.before, "");
    let is_wanted = |record: &Record| {
        let is_aftermath = record.echo || (record.kind, &record.state) == (Act::Undo, &State::Done);
        in_scope(record) && !(filter.brief && is_aftermath) && mentions(record, &words)
    };
    let wanted = journal.filter(|record| record.as_ref().map_or(true, is_wanted));
    let records = wanted.take(filter.limit).collect::<Result<Vec<_>, _>>()?;
    let account = handle.account()?;
    let located = |record: Record| {
        let folders = account.mailbox().present_copies(record.message).map(|(it, _)| it.folder);
        let now_in = folders.max_by_key(|&folder| Some(folder) == record.folder_id);
        (record, now_in.map(|folder| account.folders().name(folder).to_owned()))
    };
    Ok(Log(records.into_iter().rev().map(located).collect()))
}

fn mentions(record: &Record, words: &[&str]) -> bool {
    let fields = [&record.from, &record.name, &record.subject]
        .into_iter()
        .chain(&record.folder)
        .chain(record.reason.texts());
    let text = LazyCell::new(|| folded(&String::from_iter(fields.flat_map(|field| [field, "\n"]))));
    words.iter().all(|word| text.contains(word))
}
