//! `preview`: `replay` over the live account. It opens folders read-only, and no store at all.

use anyhow::{Result, ensure};

use crate::flags::Flags;
use crate::imap::{self, Sighting};
use crate::policy::{self, Holds};
use crate::replay::{self, Letter, Options, Report, StoredFolder};
use crate::session::{Handle, with_survey};
use crate::store;

/// Replays the account's newest `limit` messages.
pub fn preview(handle: &Handle, limit: usize) -> Result<Report> {
    let (folders, mut packed, skipped) = with_survey(handle, async |survey| {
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
    ensure!(!packed.is_empty(), "the account holds no mail to learn from");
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
        ..replay::run_letters(&folders, letters, &Options { settings, ..Options::default() })?
    })
}
