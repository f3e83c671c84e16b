//! The commands that look first and act on the owner's word: `suggest --accept` and `sweep`.

use std::io::IsTerminal;

use anyhow::{Context, Result, bail, ensure};

use super::client::Client;
use crate::api::backlog::Suggestions;
use crate::api::rules::Rules;
use crate::api::{Answer, Request};
use crate::learn::topics::Suggestion;
use crate::words::Worded;

const UNEXPECTED: &str = "the daemon answered another question; restart it";

/// Creates nothing unless every name is known.
pub fn accept(
    client: &mut Client,
    account: &str,
    names: &[String],
    rename: Option<&str>,
) -> Result<Worded> {
    ensure!(
        rename.is_none() || names.len() == 1,
        "--as renames one folder; accept that one by itself"
    );
    let mut offered: Vec<_> = names.iter().filter_map(|name| Suggestion::starter(name)).collect();
    // The starter folders need no look at the backlog.
    if offered.len() < names.len() {
        let Answer::Suggestions(Suggestions(all)) = client.ask(account, Request::Suggest)? else {
            bail!(UNEXPECTED)
        };
        offered.extend(all);
    }
    let find = |name: &String| {
        let found = offered.iter().find(|it| it.name.to_lowercase() == name.to_lowercase());
        found.with_context(|| {
            format!("no suggestion is named {name:?}; `mailroost suggest` lists them")
        })
    };
    let mut rules = Rules::default();
    for Suggestion { name, clauses, .. } in names.iter().map(find).collect::<Result<Vec<_>>>()? {
        let request =
            Request::Accept { folder: rename.unwrap_or(name).to_owned(), clauses: clauses.clone() };
        let Answer::Rules(accepted) = client.ask(account, request)? else { bail!(UNEXPECTED) };
        rules.rules.extend(accepted.rules);
    }
    let mut answer = Worded::of(rules);
    answer.text += "New mail goes there from now on. To move the old mail too: mailroost sweep\n";
    Ok(answer)
}

pub fn sweep(
    client: &mut Client,
    account: &str,
    request: Request,
    all: bool,
    yes: bool,
    json: bool,
) -> Result<Worded> {
    let Answer::SweepPlan(plan) = client.ask(account, request)? else { bail!(UNEXPECTED) };
    let (number, messages, listing) = (plan.plan, plan.messages, format!("{plan:#}"));
    let mut plan = Worded::of(plan);
    if all {
        plan.text = listing;
    }
    if messages == 0 {
        return Ok(plan);
    }
    if !yes && (json || !std::io::stdin().is_terminal()) {
        plan.text += "Nothing was moved. To move them, add --yes; to leave some out, --except FOLDER or --leave NUMBER.\n";
        return Ok(plan);
    }
    eprint!("{}", plan.text);
    if !yes && !crate::prompt::confirm("Move them?")? {
        return Ok(Worded::done("Nothing was moved."));
    }
    client.ask_in_words(account, Request::Sweep { plan: number, except: Default::default() })
}
