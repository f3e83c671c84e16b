//! Identifies messages as the account's store knows them.

use super::{Result, Session};
use crate::imap::Sighting;
use crate::lesson::FolderId;

impl Session<'_> {
    /// Of the open folder. Those that cannot be fetched are left out.
    pub(super) async fn identify(&mut self, uids: &[u32]) -> Result<Vec<Sighting>> {
        let naming = self.account()?.naming();
        let identified =
            self.connection.identify_for(naming, uids, &mut self.standing.unfetchable).await?;
        let mut sightings = Vec::with_capacity(identified.len());
        for (sighting, sized) in identified {
            let account = self.account()?;
            let sized = sized.into_iter().flat_map(|sized| sized.candidates());
            let mut ids = std::iter::once(sighting.id).chain(sized);
            let known = ids.find(|&id| account.mailbox().index().knows(id));
            sightings.push(Sighting { id: known.unwrap_or(sighting.id), ..sighting });
        }
        Ok(sightings)
    }

    /// The same, for the index of this folder. If older mail that was passed over can now be read, the folder's
    /// first lessons are picked again.
    pub(super) async fn identify_in(
        &mut self,
        id: FolderId,
        uids: &[u32],
    ) -> Result<Vec<Sighting>> {
        let Some(folder) = self.watched(id)? else { return Ok(Vec::new()) };
        let misses = self.standing.unfetchable.in_folder(&folder.wire).map(|(uid, _)| uid);
        let missed: Vec<u32> = misses.filter(|&uid| uid <= folder.cursor().top_uid()).collect();
        let sightings = self.identify(uids).await?;
        if id != FolderId::INBOX && sightings.iter().any(|it| missed.binary_search(&it.uid).is_ok())
        {
            self.account()?.mailbox_mut().set_sampled(id, false);
        }
        Ok(sightings)
    }
}
