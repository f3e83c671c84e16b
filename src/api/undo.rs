//! `undo` and corrections: moves that the owner asks for, through the same journal as any other.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::find_folder;
use super::senders::find_sender;
use crate::account::Account;
use crate::actions::{Act, Cause, Plan, Record, State};
use crate::api::activity::Scope;
use crate::clause::Clause;
use crate::flags::Flags;
use crate::policy::{self, Obstacle, Receives};
use crate::session::{Handle, Mode, Task};
use crate::time;

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub struct Selection {
    /// Numbers from `mailroost log`
    #[arg(value_name = "ACTION", value_parser = |text: &str| text.trim_start_matches('#').parse::<u32>())]
    pub actions: Vec<u32>,
    /// A whole sweep, by the number that it printed
    #[arg(long, value_name = "NUMBER")]
    pub batch: Option<u32>,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    pub done: usize,
    pub failed: usize,
    pub actions: Vec<Record>,
    /// Those that were not attempted, each with the reason.
    pub skipped: Vec<(u32, Skipped)>,
    /// What mailroost has learned from them.
    pub lessons: Vec<Record>,
    /// Undoes them all, if they are a sweep.
    pub batch: Option<u32>,
}

/// Why an action cannot be undone.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Skipped {
    /// It is a lesson or an undo.
    NoAction,
    /// It had not happened yet, and now will not.
    Cancelled,
    /// It is undone already, or was never done.
    NotInForce,
    /// The owner has since moved, deleted or unmarked the message.
    Overtaken,
    /// The clause has been changed since.
    Superseded,
}

pub fn undo(handle: &Handle, selection: &Selection) -> Result<Outcome> {
    let named = !selection.actions.is_empty();
    ensure!(
        named || selection.batch.is_some() || selection.scope != Scope::default(),
        "say what to undo: an action's number from `mailroost log`, --folder, --since or --batch"
    );
    let in_scope = selection.scope.test(handle)?;
    let is_selected = |record: &Record| {
        in_scope(record) && selection.batch.is_none_or(|batch| record.batch == Some(batch))
    };
    let mut skipped = Vec::new();
    let intend = |account: &mut Account| {
        let records: Vec<Record> = if named {
            let get = |id: u32| {
                let record = account
                    .record(id)?
                    .with_context(|| format!("there is no action #{id}; see `mailroost log`"))?;
                ensure!(
                    is_selected(&record),
                    "action #{id} does not fit the other options; leave them out"
                );
                Ok(record)
            };
            let mut seen = BTreeSet::new();
            let ids = selection.actions.iter().copied().filter(|&id| seen.insert(id));
            ids.map(get).collect::<Result<_>>()?
        } else {
            let undoable = |record: &Record| {
                // Taking back a day's moves must not hide mail that has come back from a snooze.
                is_undoable(record)
                    && !record.kind.ends_snooze()
                    && !matches!(record.kind, Act::Ordered | Act::Followed)
                    && matches!(record.state, State::Done | State::Pending | State::Waiting)
            };
            let records =
                account.records(None, "").filter(|it| it.as_ref().map_or(true, is_selected));
            let records = records.collect::<Result<Vec<_>, _>>()?;
            if let Some(batch) = selection.batch {
                ensure!(
                    !records.is_empty() || selection.scope != Scope::default(),
                    "there is no sweep #{batch}; give the number that `mailroost sweep` printed"
                );
            }
            records.into_iter().filter(undoable).collect()
        };
        let mut undoing = Vec::new();
        for record in &records {
            match reverse(account, record)? {
                Ok(id) => undoing.push(id),
                Err(why) => skipped.push((record.id, why)),
            }
        }
        Ok(undoing)
    };
    let outcome = if named && moves_no_mail(&*handle.account()?, &selection.actions) {
        let ids = handle.amend(intend)?;
        outcome(&*handle.account()?, &ids)?
    } else {
        move_for_owner(handle, intend)?
    };
    Ok(Outcome {
        failed: outcome.failed
            + skipped.iter().filter(|(_, why)| named && !matches!(why, Skipped::Cancelled)).count(),
        skipped,
        ..outcome
    })
}

/// Such actions can be undone without the server, and in a dry run.
fn moves_no_mail(account: &Account, ids: &[u32]) -> bool {
    let kind = |id| Some(account.record(id).ok()??.kind);
    ids.iter().all(|&id| matches!(kind(id), Some(Act::Edited | Act::Chosen | Act::Unsubscribed)))
}

fn is_undoable(record: &Record) -> bool {
    record.kind.is_automatic()
        || matches!(record.kind, Act::Swept | Act::Correction)
        || record.state == State::Waiting
}

/// Journals the opposite of `record`, or says why there is none.
fn reverse(account: &mut Account, record: &Record) -> Result<Result<u32, Skipped>> {
    if let Cause::Chose { sender, choice, before } = &record.reason {
        let sender = find_sender(account, sender)?;
        if record.state != State::Done || account.choice_about(&sender) != *choice {
            return Ok(Err(Skipped::NotInForce));
        }
        return Ok(Ok(account.undo_choice(record.id, &sender, before.clone(), time::now())?.id));
    }
    if let Cause::Edited { edit, former } = &record.reason {
        let ruling = |clause: &Clause| {
            account.models().people().edits().ruling(record.folder_id.unwrap_or_default(), clause)
        };
        let (old, new) = edit.parse()?;
        let stands = old.is_none_or(|it| ruling(&it).is_none())
            && new.is_none_or(|(it, made)| ruling(&it) == Some(made));
        return Ok(match record.state {
            State::Done if stands => Ok(account.undo_edit(record, former.clone(), time::now())?.id),
            State::Done => Err(Skipped::Superseded),
            _ => Err(Skipped::NotInForce),
        });
    }
    if (record.kind, &record.state) == (Act::Unsubscribed, &State::Done) {
        return Ok(Ok(account.undo_unsubscribed(record, time::now())?.id));
    }
    if (record.kind, &record.state) == (Act::Chosen, &State::Done) {
        return Ok(account.hold_again(record, time::now())?.ok_or(Skipped::Overtaken));
    }
    if let (Act::Ordered, &Cause::Admission(key, admission)) = (record.kind, &record.reason) {
        return Ok(
            match record.state == State::Done
                && account.models().people().screen.of(key) == admission
            {
                true => Ok(account.undo_admission(record, key, time::now())?.id),
                false => Err(Skipped::NotInForce),
            },
        );
    }
    if !is_undoable(record) {
        return Ok(Err(Skipped::NoAction));
    }
    if record.kind == Act::Held && record.state == State::Waiting {
        account.keep_in_inbox(record.message)?;
        let kept = Record::new(Act::Chosen, Cause::Kept(record.id), record.message, time::now())
            .about_the_same(record);
        return Ok(Ok(account.note_done(kept)?.id));
    }
    if account.plan(record.id, false) == Some(Plan::Send) {
        if record.kind == Act::Filed {
            account.keep_in_inbox(record.message)?;
        }
        account.conclude(record.id, State::Dropped(Obstacle::Cancelled), time::now())?;
        return Ok(Err(Skipped::Cancelled));
    }
    if !matches!(record.state, State::Done | State::Corrected | State::Waiting) {
        return Ok(Err(Skipped::NotInForce));
    }
    let copies = || account.mailbox().present_copies(record.message);
    let in_place = copies().find(|(place, _)| {
        record.state != State::Corrected && Some(place.folder) == record.folder_id
    });
    let marked = copies().find(|(_, entry)| {
        record
            .mark
            .as_ref()
            .is_some_and(|mark| entry.flags.contains(Flags::MARK) || !account.is_current_mark(mark))
    });
    let Some((place, _)) = in_place.or(marked) else {
        return Ok(Err(Skipped::Overtaken));
    };
    let undo = Record {
        folder_id: in_place.map(|_| record.origin),
        mark: record.mark.clone(),

        ..Record::new(Act::Undo, Cause::Undid(record.id), record.message, time::now())
            .about_the_same(record)
    };
    Ok(Ok(account.intend(place, undo)?.id))
}

pub fn correct(handle: &Handle, id: u32, folder: &str) -> Result<Outcome> {
    move_for_owner(handle, |account| {
        let record = account.record(id)?.with_context(|| format!("there is no action #{id}"))?;
        let to = find_folder(account, folder)?;

        ensure!(
            policy::may_move_to(account.folders(), to, Receives::Corrections),
            "mailroost moves no mail to {folder:?}"
        );
        let copies = account.mailbox().present_copies(record.message).map(|(place, _)| place);
        let place = copies
            .max_by_key(|place| (place.folder == to, Some(place.folder) == record.folder_id))
            .context("the message is no longer on the server")?;
        ensure!(place.folder != to, "the message is in {folder:?} already");
        let correction = Record {
            folder_id: Some(to),

            ..Record::new(Act::Correction, Cause::Corrected(id), record.message, time::now())
                .about_the_same(&record)
        };
        Ok(vec![account.intend(place, correction)?.id])
    })
}

pub(super) fn ensure_no_dry_run(handle: &Handle) -> Result<()> {
    ensure!(
        handle.mode != Mode::DryRun,
        "the daemon is in a dry run, which changes nothing on the server"
    );
    Ok(())
}

/// Catches up, lets `intend` journal its moves against the fresh index, and waits for them.
pub(super) fn move_for_owner(
    handle: &Handle,
    intend: impl FnOnce(&mut Account) -> Result<Vec<u32>>,
) -> Result<Outcome> {
    ensure_no_dry_run(handle)?;
    handle.perform(Task::CatchUp)?;
    let ids = handle.amend(intend)?;
    handle
        .perform(Task::CatchUp)
        .context("the moves are noted, and will be made once the server is back")?;
    outcome(&*handle.account()?, &ids)
}

/// What has come of the records of these numbers, which ascend.
pub(super) fn outcome(account: &Account, ids: &[u32]) -> Result<Outcome> {
    let Some(&first) = ids.first() else { return Ok(Outcome::default()) };
    let mut actions = Vec::new();
    for &id in ids {
        actions.extend(account.record(id)?);
    }
    let messages: BTreeSet<_> = actions.iter().map(|record| record.message).collect();
    let since = account.records(None, "").flatten().take_while(|record| record.id > first);
    let mut lessons: Vec<_> =
        since.filter(|it| it.kind == Act::Lesson && messages.contains(&it.message)).collect();
    lessons.reverse();
    let done = actions.iter().filter(|record| record.state == State::Done).count();
    let batch = actions.first().and_then(|record| record.batch);
    Ok(Outcome { done, failed: actions.len() - done, actions, skipped: Vec::new(), lessons, batch })
}
