//! `rules`: reading and editing them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::find_folder;
use crate::learn::filing::{ClauseState, FolderRule, RuleEdit};
use crate::session::Handle;
use crate::time;

#[derive(Default, Serialize, Deserialize)]
pub struct Rules {
    pub rules: Vec<FolderRule>,
    /// Clauses that were left out because they are still on trial.
    pub on_trial: usize,
    /// The number by which the edit that led to this can be undone.
    pub action: Option<u32>,
}

pub fn rules(handle: &Handle, all: bool) -> Result<Rules> {
    let mut rules = handle.account()?.models().filer().rules(crate::time::now());
    let trial = rules.iter_mut().map(|rule| {
        rule.clauses.extract_if(.., |clause| !all && clause.state == ClauseState::Trial).count()
    });
    let on_trial = trial.sum();
    rules.retain(|rule| !rule.clauses.is_empty());
    Ok(Rules { rules, on_trial, action: None })
}

/// Answers with the folder's rule as it then stands.
pub fn edit(handle: &Handle, folder: &str, edit: RuleEdit) -> Result<Rules> {
    let record = handle.amend(|account| {
        let id = find_folder(account, folder)?;
        account.edit_rule(id, edit, time::now())
    })?;
    let mut rules = rules(handle, true)?;
    rules.rules.retain(|rule| Some(&rule.folder) == record.folder.as_ref());
    Ok(Rules { action: Some(record.id), ..rules })
}
