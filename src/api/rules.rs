//! `rules`: reading and editing them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::find_folder;
use crate::account::Account;
use crate::clause::Clause;
use crate::learn::filing::ClauseReport;
use crate::learn::filing::{ClauseState, FolderRule, RuleEdit};
use crate::lesson::FolderId;
use crate::people::{Order, Ruling};
use crate::policy;
use crate::role::Role;
use crate::session::Handle;
use crate::time;
use anyhow::ensure;

#[derive(Default, Serialize, Deserialize)]
pub struct Rules {
    pub rules: Vec<FolderRule>,
    /// Clauses that were left out because they are still on trial.
    pub on_trial: usize,
    /// The number by which the edit that led to this can be undone.
    pub action: Option<u32>,
    /// Clauses of INBOX that keep there some of the mail which that edit has pinned.
    pub overruled_by: Vec<String>,
}

pub fn rules(handle: &Handle, all: bool) -> Result<Rules> {
    let account = handle.account()?;
    let mut rules = account.models().filer().rules(time::now());
    rules.extend(FolderId::UNLEARNED.map(|id| unlearned(&account, id)));
    let trial = rules.iter_mut().map(|rule| {
        rule.clauses.extract_if(.., |clause| !all && clause.state == ClauseState::Trial).count()
    });
    let on_trial = trial.sum();
    rules.retain(|rule| !rule.clauses.is_empty());
    Ok(Rules { rules, on_trial, ..Rules::default() })
}

/// Answers with the folder's rule as it then stands.
pub fn edit(handle: &Handle, folder: &str, edit: RuleEdit) -> Result<Rules> {
    let pinned = edit.clone();
    let record = handle.amend(|account| {
        let unlearned = FolderId::UNLEARNED
            .into_iter()
            .find(|&id| account.folders().name(id).eq_ignore_ascii_case(folder));
        let id = match find_folder(account, folder) {
            Ok(id) if account.folders().role(id) == Role::Junk => FolderId::JUNKED,
            found => found.or_else(|unknown| unlearned.ok_or(unknown))?,
        };
        ensure!(
            id != FolderId::JUNKED
                || matches!(edit, RuleEdit::Forget(_))
                || policy::destination(account.folders(), Role::Junk).is_some(),
            "there is no Junk folder, or `spam.move_to_junk` is off"
        );
        account.edit_rule(id, edit, time::now())
    })?;
    let mut rules = rules(handle, true)?;
    rules.rules.retain(|rule| Some(&rule.folder) == record.folder.as_ref());
    let overruled_by = match (pinned, record.folder_id) {
        (RuleEdit::Pin(new) | RuleEdit::Replace { new, .. }, Some(id))
            if id != FolderId::INBOX && id != FolderId::MARKED =>
        {
            overruling(&*handle.account()?, &Clause::typed(&new)?)?
        }
        _ => Vec::new(),
    };
    Ok(Rules { action: Some(record.id), overruled_by, ..rules })
}

/// INBOX's clauses that cover the pinned one, or match retained mail that it matches.
fn overruling(account: &Account, pinned: &Clause) -> Result<Vec<String>> {
    let orders = account
        .models()
        .people()
        .edits()
        .of(FolderId::INBOX)
        .iter()
        .filter(|it| it.ruling != Ruling::Disabled);
    let keeping = Vec::from_iter(orders.filter_map(Order::clause));
    let examples =
        account.examples().filter(|it| it.as_ref().map_or(true, |it| pinned.matches(&it.0)));
    let matched = examples.take_while(|_| !keeping.is_empty()).collect::<Result<Vec<_>, _>>()?;
    let overlaps = |it: &&&Clause| {
        it.literals.iter().all(|it| pinned.literals.contains(it))
            || matched.iter().any(|(message, _)| it.matches(message))
    };
    Ok(keeping.iter().filter(overlaps).map(ToString::to_string).collect())
}

/// The clauses by which mail is junked, or marked. No record is kept of how they do.
pub(super) fn unlearned(account: &Account, id: FolderId) -> FolderRule {
    let report = |order: &Order| ClauseReport {
        text: order.text.clone(),
        state: if order.ruling == Ruling::Pinned {
            ClauseState::Pinned
        } else {
            ClauseState::Disabled
        },
        right: 0,
        wrong: 0,
    };
    let clauses = account.models().people().edits().of(id).iter().map(report).collect();
    FolderRule { folder: account.folders().name(id).to_owned(), clauses }
}
