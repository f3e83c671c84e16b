//! `preview`: `replay` over the live account. It opens folders read-only, and changes no store.

use anyhow::Result;

use crate::flags::Flags;
use crate::imap::{self, Sighting};
use crate::learn::filing::RuleEdit;
use crate::learn::topics::{STARTERS, Suggestion};
use crate::people::{Order, Ruling};
use crate::policy::{self, Holds};
use crate::replay::{self, Letter, Options, Report, StoredFolder};
use crate::role::Role;
use crate::session::{Handle, with_survey};
use crate::store;

/// Replays the account's newest `limit` messages.
pub fn preview(handle: &Handle, limit: usize) -> Result<Report> {
    let (mut folders, mut packed, skipped) = with_survey(handle, async |survey| {
        let namespaces = survey.connection.namespaces().await?;
        let listing = survey.connection.list(&namespaces).await?;
        let (mut folders, mut wires, mut newest, mut skipped) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for listed in policy::describe(&listing, &handle.config()) {
            if policy::meaning(listed.role).holds == Holds::Anything {
                continue;
            }
            if let Err(refusal) =
                imap::Error::refusal(survey.connection.select(&listed.wire, false).await)?
            {
                skipped.push(crate::text::printable(&format!("{}: {refusal}", listed.name)));
                continue;
            }
            let uids = survey.connection.newest_uids(limit.try_into().unwrap_or(u32::MAX)).await?;
            let sightings = survey.connection.identify(&uids, 0, &mut survey.unfetchable).await?;
            newest.extend(
                sightings
                    .into_iter()
                    .filter(|seen| !seen.flags.contains(Flags::DELETED))
                    .map(|seen| (folders.len(), seen)),
            );
            newest.sort_by_key(|(_, seen)| std::cmp::Reverse(seen.arrived));
            newest.truncate(limit);
            folders.push(StoredFolder { name: listed.name.clone(), role: listed.role });
            wires.push(listed.wire.clone());
        }
        newest.sort_by_key(|(folder, seen)| (*folder, seen.uid));
        // Folders are read one by one but replayed together, so the messages wait compressed.
        let mut packed = Vec::new();
        for run in newest.chunk_by(|a, b| a.0 == b.0) {
            let (folder, wanted): (usize, Vec<_>) =
                (run[0].0, run.iter().map(|(_, seen)| *seen).collect());
            survey.connection.select(&wires[folder], false).await?;
            let first = packed.len();
            let take = |seen: &Sighting, message| {
                packed.push((seen.arrived, packed.len() - first, folder, store::compress(&message)))
            };
            survey.read(&folders[folder].name, &wanted, take).await?;
        }
        Ok((folders, packed, skipped))
    })?;
    let mut orders = own_orders(handle)?;
    let mut supposed = Vec::new();
    if orders.is_empty()
        && !packed.iter().any(|&(_, _, folder, _)| folders[folder].role == Role::Filed)
    {
        for starter in STARTERS.iter().filter_map(|it| Suggestion::starter(it.0)) {
            if !folders.iter().any(|it| it.name == starter.name) {
                folders.push(StoredFolder { name: starter.name.clone(), role: Role::Filed });
            }
            orders.extend(
                starter.clauses.into_iter().map(|it| (starter.name.clone(), RuleEdit::Accept(it))),
            );
            supposed.push(starter.name);
        }
    }
    packed.sort_by_key(|&(arrived, index, ..)| (arrived, index));
    let letters = packed.into_iter().filter_map(|(_, index, folder, bytes)| {
        Some(Letter { folder, index, message: store::decompress(&bytes.ok()?).ok()? })
    });
    let settings = crate::learn::Settings::of(
        &handle.config(),
        folders.iter().map(|folder| folder.name.as_str()),
    );
    Ok(Report {
        skipped,
        supposed,
        ..replay::run_letters(
            &folders,
            letters,
            &Options { settings, orders, ..Options::default() },
        )?
    })
}

/// As edits that would make them again. An account that has no store yet is not given one.
fn own_orders(handle: &Handle) -> Result<Vec<(String, RuleEdit)>> {
    if !handle.directory().exists() {
        return Ok(Vec::new());
    }
    let account = handle.account()?;
    let edit = |(folder, order): (_, &Order)| {
        let edit = match order.ruling {
            Ruling::Pinned | Ruling::Correction => RuleEdit::Pin,
            Ruling::Accepted => RuleEdit::Accept,
            Ruling::Chosen => RuleEdit::Choose,
            Ruling::Disabled => RuleEdit::Disable,
        };
        (account.folders().name(folder).to_owned(), edit(order.text.clone()))
    };
    Ok(account.models().people().edits().iter().map(edit).collect())
}
