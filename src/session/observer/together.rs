//! Looks at many folders in a few round trips. A folder that needs more than the plain steps is left to `scan`.

use super::Observer;
use super::scan::{BATCH, opened};
use crate::imap::{Since, Spot, Stop};
use crate::lesson::FolderId;
use crate::mailbox::{Folder, Look, Opened, Scan};
use crate::role::Role;
use crate::session::Result;

struct Visit {
    id: FolderId,
    look: Look,
    folder: Folder,
}

impl Visit {
    fn scan(&self, open: Opened) -> Scan {
        self.folder.cursor().scan(open, self.look, self.folder.role == Role::Filed)
    }
}

impl Observer<'_> {
    /// Returns the looks that are still to be taken.
    pub(super) async fn scan_together(
        &mut self,
        mut looks: Vec<(FolderId, Look)>,
    ) -> Result<Vec<(FolderId, Look)>> {
        let (mut unopened, mut known) = (Vec::new(), Vec::new());
        // With QRESYNC the plain steps nearly always do, so they save even one folder a round trip.
        let alone = looks.len() == 1 && self.line.connection.reports_vanished();
        for &(id, look) in &looks {
            let Some(folder) = self.line.watched(id)?.filter(|_| alone || id != FolderId::INBOX)
            else {
                continue;
            };
            let is_open =
                self.line.connection.selected().is_some_and(|open| open.wire == folder.wire);
            if (is_open && !look.reopen) || self.closed.contains_key(&id) {
                continue;
            }
            let cursor = *folder.cursor();
            let messages = look.status.map_or(cursor.messages(), |status| status.messages);
            let is_small = self.line.connection.lists_at_once(messages);
            let visit = Visit { id, look, folder };
            match visit.scan(cursor.as_last_opened()) {
                Scan::Baseline { .. } if is_small && look.status.is_some() => unopened.push(visit),
                Scan::CompareAll if !is_small => {}
                _ if self.is_flooded(id, messages)? => {}
                scan => known.extend(scan.listing().map(|since| (visit, since))),
            }
        }
        if unopened.len() + known.len() > 1 || (alone && !known.is_empty()) {
            let mut done = self.take_baselines(&unopened).await?;
            done.extend(self.find_all_changes(known).await?);
            looks.retain(|(id, _)| !done.contains(id));
        }
        Ok(looks)
    }

    /// Returns the folders that are done.
    async fn take_baselines(&mut self, visits: &[Visit]) -> Result<Vec<FolderId>> {
        let mut stops: Vec<_> =
            visits.iter().map(|it| Stop::new(&it.folder.wire, 0, false)).collect();
        let (mut baselines, mut spots) = (Vec::new(), Vec::<Spot>::new());
        for (at, uids) in self.line.connection.all_uids(&mut stops).await?.into_iter().enumerate() {
            let Some((uids, open)) = uids.zip(stops[at].seen.as_ref()) else { continue };
            let open = opened(open, true);
            if uids.len() == open.exists as usize
                && visits[at].scan(open) == (Scan::Baseline { renumbered: false })
            {
                let older =
                    uids.len().saturating_sub(self.baseline_size(visits[at].id, open)? as usize);
                baselines.push((at, open, uids.last().copied()));
                spots.extend(uids.into_iter().skip(older).map(|uid| (at, uid)));
            }
        }
        let ids: Vec<_> = visits.iter().map(|it| it.id).collect();
        let sightings = self.line.identify_for_index(&ids, &mut stops, &spots).await?;
        let mut done = Vec::new();
        for (at, open, top) in baselines.into_iter().filter(|it| stops[it.0].shut.is_none()) {
            self.draw_baseline(ids[at], open, top, &sightings[at])?;
            self.finish_scan(ids[at], open, visits[at].look)?;
            done.push(ids[at]);
        }
        Ok(done)
    }

    /// Returns the folders that are done.
    async fn find_all_changes(&mut self, visits: Vec<(Visit, Since)>) -> Result<Vec<FolderId>> {
        let (visits, since): (Vec<Visit>, Vec<Since>) = visits.into_iter().unzip();
        let stop = |it: &Visit| {
            Stop::new(
                &it.folder.wire,
                it.folder.cursor().validity(),
                self.line.opens_writable(it.id),
            )
        };
        let mut stops: Vec<_> = visits.iter().map(stop).collect();
        let (mut listed, mut spots) = (Vec::new(), Vec::<Spot>::new());
        let answers = self.line.connection.changes_in(&mut stops, &since).await?;
        for (at, (changes, visit)) in answers.into_iter().zip(&visits).enumerate() {
            let Some((mut changes, open)) = changes.zip(stops[at].seen.as_ref()) else { continue };
            self.note_visit(visit.id, open);
            let (id, open) = (visit.id, opened(open, false));
            let scan = visit.scan(open);
            let is_whole = scan == Scan::CompareAll && changes.flags.len() == open.exists as usize;
            if scan.listing() != Some(since[at])
                || (scan == Scan::CompareAll && !is_whole)
                || self.is_flooded(id, open.exists)?
            {
                continue;
            }
            if is_whole {
                let gone = self.unlisted(id, &changes)?;
                changes.vanished.extend(gone.into_iter().map(|uid| uid..=uid));
            }
            self.line.advance(id, |cursor| cursor.begin_scan(open))?;
            let unknown = self.note_changes(id, changes, false)?;
            if unknown.len() <= BATCH {
                spots.extend(unknown.into_iter().map(|uid| (at, uid)));
                listed.push((at, open));
            }
        }
        let ids: Vec<_> = visits.iter().map(|it| it.id).collect();
        let sightings = self.line.identify_for_index(&ids, &mut stops, &spots).await?;
        let mut done = Vec::new();
        for (at, open) in listed.into_iter().filter(|it| stops[it.0].shut.is_none()) {
            self.note_appearances(ids[at], &sightings[at])?;
            let cursor = visits[at].folder.cursor();
            if cursor.is_backfilling()
                || self.line.account()?.mailbox().unindexed(ids[at], open.exists) == 0
            {
                self.finish_scan(ids[at], open, visits[at].look)?;
                done.push(ids[at]);
            }
        }
        Ok(done)
    }
}
