//! Identifies messages as the account's store knows them.

use super::{Line, Result};
use crate::imap::{Sighting, Spot, Stop, spots};
use crate::lesson::FolderId;

impl Line<'_> {
    /// Returns each stop's. Those that cannot be fetched are left out.
    pub(super) async fn identify(
        &mut self,
        stops: &mut [Stop],
        spots: &[Spot],
    ) -> Result<Vec<Vec<Sighting>>> {
        let naming = self.account()?.naming();
        let identified = self
            .connection
            .identify_for(naming, stops, spots, &mut self.standing.unfetchable)
            .await?;
        let mut sightings = vec![Vec::new(); stops.len()];
        for (stop, sighting, sized) in identified {
            let account = self.account()?;
            let sized = sized.into_iter().flat_map(|sized| sized.candidates());
            let mut ids = std::iter::once(sighting.id).chain(sized);
            let known = ids.find(|&id| account.mailbox().index().knows(id));
            sightings[stop].push(Sighting { id: known.unwrap_or(sighting.id), ..sighting });
        }
        Ok(sightings)
    }

    /// The same, for the index of the stops' folders. If older mail that was passed over can now be read, its
    /// folder's first lessons are picked again.
    pub(super) async fn identify_for_index(
        &mut self,
        ids: &[FolderId],
        stops: &mut [Stop],
        spots: &[Spot],
    ) -> Result<Vec<Vec<Sighting>>> {
        let missed = ids.iter().map(|&id| self.missed_in(id)).collect::<Result<Vec<_>>>()?;
        let sightings = self.identify(stops, spots).await?;
        for ((&id, missed), sightings) in ids.iter().zip(missed).zip(&sightings) {
            if id != FolderId::INBOX
                && sightings.iter().any(|it| missed.binary_search(&it.uid).is_ok())
            {
                self.account()?.mailbox_mut().set_sampled(id, false);
            }
        }
        Ok(sightings)
    }

    /// The same for the open folder.
    pub(super) async fn identify_in(
        &mut self,
        id: FolderId,
        uids: &[u32],
    ) -> Result<Vec<Sighting>> {
        if self.watched(id)?.is_none() {
            return Ok(Vec::new());
        }
        Ok(self
            .identify_for_index(&[id], &mut self.connection.here(), &spots(uids))
            .await?
            .remove(0))
    }

    fn missed_in(&self, id: FolderId) -> Result<Vec<u32>> {
        let Some(folder) = self.watched(id)? else { return Ok(Vec::new()) };
        let misses = self.standing.unfetchable.in_folder(&folder.wire).map(|(uid, _)| uid);
        Ok(misses.filter(|&uid| uid <= folder.cursor().top_uid()).collect())
    }
}
