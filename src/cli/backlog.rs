//! The commands that look first and act on the owner's word: `suggest --accept` and `sweep`.

use std::io::IsTerminal;

use anyhow::{Context, Result, bail};

use super::client::Client;
use crate::api::backlog::Suggestions;
use crate::api::{Answer, Request};
use crate::words::Worded;

const UNEXPECTED: &str = "the daemon answered another question; restart it";

pub fn accept(
    client: &mut Client,
    account: &str,
    name: &str,
    rename: Option<String>,
) -> Result<Worded> {
    let Answer::Suggestions(Suggestions(all)) = client.ask(account, Request::Suggest)? else {
        bail!(UNEXPECTED)
    };
    let chosen = all.into_iter().find(|it| it.name.to_lowercase() == name.to_lowercase());
    let chosen = chosen.with_context(|| {
        format!("no suggestion is named {name:?}; `mailroost suggest` lists them")
    })?;
    client.ask_in_words(
        account,
        Request::Accept { folder: rename.unwrap_or(chosen.name), clauses: chosen.clauses },
    )
}

pub fn sweep(
    client: &mut Client,
    account: &str,
    folder: Option<String>,
    yes: bool,
    json: bool,
) -> Result<Worded> {
    let Answer::SweepPlan(plan) = client.ask(account, Request::PlanSweep { folder })? else {
        bail!(UNEXPECTED)
    };
    let (number, messages, mut plan) = (plan.plan, plan.messages, Worded::of(plan));
    if messages == 0 {
        return Ok(plan);
    }
    if !yes && (json || !std::io::stdin().is_terminal()) {
        plan.text += "Nothing was moved. To move them: mailroost sweep --yes\n";
        return Ok(plan);
    }
    eprint!("{}", plan.text);
    if !yes && !crate::prompt::confirm("Move them?")? {
        return Ok(Worded::done("Nothing was moved."));
    }
    client.ask_in_words(account, Request::Sweep { plan: number })
}
