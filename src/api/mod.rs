//! What the owner can ask of an account. The command line and the dashboard both come through here.

pub mod activity;
pub mod backlog;
pub mod digest;
pub mod explain;
pub mod export;
pub mod map;
mod preview;
pub mod questions;
pub mod rules;
pub mod senders;
mod settings;
pub mod status;

pub mod sweep;
pub mod top;
pub mod trends;
pub mod trial;
pub mod undo;
pub mod waiting;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::export::Format;
use crate::learn::filing::RuleEdit;
use crate::lesson::FolderId;
use crate::policy::Choice;
use crate::session::{Handle, Preferences, Task};
use crate::{backup, replay};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The daemon answers this one for every account.
    Health,
    Status,
    /// Leaves the account's part of a backup in the state directory, and gives its number.
    Snapshot,
    /// Checks every stored value, and gives their count.
    Verify,
    Sync,
    Prefer(Preferences),
    Reinstate {
        entry: String,
    },
    Log(activity::Filter),
    Explain {
        query: String,
    },
    Top {
        limit: usize,
    },
    /// Says whether the message that `Top` gave this key is important.
    Rate {
        key: String,
        important: bool,
    },
    Waiting {
        limit: usize,
    },
    Questions {
        limit: usize,
    },

    Senders {
        limit: usize,
    },
    Choose {
        sender: String,
        choice: Choice,
    },
    /// Gives the address at which the owner can, and notes that.
    Unsubscribe {
        sender: String,
    },
    /// Its two halves, for a page that knows whether the link is opened.
    Exit {
        sender: String,
    },
    Exited {
        sender: String,
    },
    /// Says whether the question that `Questions` gave this key needs no answer.
    Dismiss {
        key: String,
        on: bool,
    },
    Trends,
    Map,
    Undo(undo::Selection),
    /// Moves the message of a journal record to another folder, as a drag would.
    Correct {
        record: u32,
        folder: String,
    },
    Rules {
        all: bool,
    },
    EditRule {
        folder: String,
        edit: RuleEdit,
    },
    TryClause {
        clause: String,
    },
    Preview {
        limit: usize,
    },
    Export {
        format: Format,
        upload: bool,
    },
    Suggest,
    Accept {
        folder: String,
        clauses: Vec<String>,
    },
    PlanSweep {
        folder: Option<String>,
        #[serde(default)]
        except: sweep::Exceptions,
    },
    /// Carries out the plan that `PlanSweep` gave this number.
    Sweep {
        plan: u32,
        #[serde(default)]
        except: sweep::Exceptions,
    },
    LastSweep,
    CountAged {
        folder: String,
        days: u16,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Health(status::Health),
    Status(status::Status),
    /// Nothing if the account has learned nothing.
    Snapshot(Option<u32>),
    /// The number of stored values, all of which are sound.
    Verified(usize),
    Log(activity::Log),
    Explanation(Box<explain::Explanation>),
    Top(top::Top),
    Waiting(waiting::Waiting),
    Questions(questions::Questions),
    Senders(senders::Senders),
    Chosen(senders::Chosen),
    Exit(senders::Exit),
    Trends(trends::Trends),
    Map(map::Map),
    Moves(undo::Outcome),
    Rules(rules::Rules),
    Matches(trial::Matches),
    Replay(Box<replay::Report>),
    Export(export::Exported),
    Suggestions(backlog::Suggestions),
    SweepPlan(sweep::SweepPlan),
    LastSweep(Option<sweep::PastSweep>),
    Count(usize),
}

/// Blocks until the answer is ready, so it must not be called on an async runtime's own thread.
pub fn answer(handle: &Handle, request: Request) -> Result<Answer> {
    Ok(match request {
        Request::Health => Answer::Health(status::own_health(handle)),
        Request::Prefer(preferences) => {
            settings::prefer(handle, preferences)?;
            Answer::Status(status::status(handle)?)
        }
        Request::Reinstate { entry } => {
            settings::reinstate(handle, &entry)?;
            Answer::Status(status::status(handle)?)
        }
        Request::Status => Answer::Status(status::status(handle)?),
        Request::Snapshot => Answer::Snapshot(backup::snapshot(handle)?),
        Request::Verify => Answer::Verified(backup::verify(handle)?),
        Request::Sync => {
            handle.perform(Task::CatchUp)?;
            Answer::Status(status::status(handle)?)
        }
        Request::Log(filter) => Answer::Log(activity::log(handle, &filter)?),
        Request::Explain { query } => Answer::Explanation(explain::explain(handle, &query)?.into()),
        Request::Top { limit } => Answer::Top(top::top(handle, limit)?),
        Request::Rate { key, important } => Answer::Moves(top::rate(handle, &key, important)?),
        Request::Waiting { limit } => {
            Answer::Waiting(waiting::waiting(&*handle.account()?, &handle.config(), limit)?)
        }
        Request::Questions { limit } => {
            Answer::Questions(questions::questions(&*handle.account()?, limit)?)
        }

        Request::Senders { limit } => Answer::Senders(senders::senders(
            &*handle.account()?,
            &handle.config().time_zone,
            limit,
        )?),
        Request::Choose { sender, choice } => {
            Answer::Chosen(senders::choose(handle, &sender, choice)?)
        }
        Request::Unsubscribe { sender } => {
            let exit = senders::exit(handle, &sender)?;
            senders::note_unsubscribed(handle, &sender)?;
            Answer::Exit(exit)
        }
        Request::Exit { sender } => Answer::Exit(senders::exit(handle, &sender)?),
        Request::Exited { sender } => Answer::Chosen(senders::note_unsubscribed(handle, &sender)?),
        Request::Dismiss { key, on } => Answer::Count(questions::dismiss(handle, &key, on)?),
        Request::Trends => Answer::Trends(trends::trends(handle)?),
        Request::Map => Answer::Map(map::map(handle)?),
        Request::Undo(selection) => Answer::Moves(undo::undo(handle, &selection)?),
        Request::Correct { record, folder } => {
            Answer::Moves(undo::correct(handle, record, &folder)?)
        }
        Request::Rules { all } => Answer::Rules(rules::rules(handle, all)?),
        Request::EditRule { folder, edit } => Answer::Rules(rules::edit(handle, &folder, edit)?),
        Request::TryClause { clause } => Answer::Matches(trial::try_clause(handle, &clause)?),
        Request::Preview { limit } => Answer::Replay(preview::preview(handle, limit)?.into()),
        Request::Export { format, upload } => {
            Answer::Export(export::export(handle, format, upload)?)
        }
        Request::Suggest => Answer::Suggestions(backlog::suggest(handle)?),
        Request::Accept { folder, clauses } => {
            Answer::Rules(backlog::accept(handle, &folder, clauses)?)
        }
        Request::PlanSweep { folder, except } => {
            Answer::SweepPlan(sweep::plan(handle, folder.as_deref(), &except)?)
        }
        Request::Sweep { plan, except } => Answer::Moves(sweep::sweep(handle, plan, &except)?),
        Request::CountAged { folder, days } => {
            Answer::Count(settings::count_aged(handle, &folder, days)?)
        }
        Request::LastSweep => Answer::LastSweep(sweep::last_sweep(handle)?),
    })
}

fn find_folder(account: &Account, name: &str) -> Result<FolderId> {
    let folders = &account.folders();
    folders.named(name).with_context(|| {
        let likeness = |known: &&str| strsim::jaro_winkler(known, name);
        match folders.iter().map(|(_, folder)| folder.name.as_str()).max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) => format!("no folder {name:?} is known; did you mean {nearest:?}? If it is new, run `mailroost sync` first"),
            None => "no folders are known yet; run `mailroost sync` first".to_owned(),
        }
    })
}
