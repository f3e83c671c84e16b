//! The one place that changes mail on the server. It sends only what the flushed journal holds.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::{Mode, Progress, Result, Session};
use crate::actions::{Intent, MarkChange, Plan, State};
use crate::imap::{self, Changes};
use crate::lesson::FolderId;
use crate::mailbox::{Look, Place};
use crate::policy::{Obstacle, Shortcoming};
use crate::time::{self, DAY};

const BATCH: usize = 500;
/// After a refusal, such as a full or read-only destination.
const RETRY: Duration = Duration::from_secs(60);
const GIVE_UP_AFTER: i64 = DAY;

/// Intents that can go in the same commands.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    from: FolderId,
    to: Option<FolderId>,
    mark: Option<MarkChange>,
    fresh: bool,
}

type Refusal = Option<Obstacle>;

impl Session<'_> {
    pub(super) async fn act(&mut self) -> Result<()> {
        let fresh = std::mem::take(&mut self.fresh);
        if self.handle.mode == Mode::DryRun {
            return Ok(());
        }
        let mut routes: BTreeMap<Route, Vec<(u32, Intent)>> = BTreeMap::new();
        {
            let mut account = self.account()?;
            self.obstructed.retain(|_, (until, _)| *until > Instant::now());
            for (id, intent) in
                account.actions().intents().filter(|(id, _)| !self.obstructed.contains_key(id))
            {
                if self.handle.mode != Mode::Command || !intent.kind.is_automatic() {
                    let route = Route {
                        from: intent.place.folder,
                        to: intent.to,
                        mark: intent.mark.clone(),
                        fresh: fresh.contains(&id),
                    };
                    routes.entry(route).or_default().push((id, intent.clone()));
                }
            }
            if routes.is_empty() {
                return Ok(());
            }
            account.commit(time::now())?;
        }
        let mut left: usize = routes.values().map(Vec::len).sum();
        let mut sent = Vec::new();
        for (route, mut intents) in routes {
            intents.sort_by_key(|(_, intent)| intent.place);
            for batch in intents.chunks(BATCH).take_while(|_| !self.handle.is_stopping()) {
                if left > BATCH {
                    self.report_progress(Progress::Moving { left });
                }
                let refusal = self.carry_out(&route, batch).await?;
                sent.push((route.clone(), batch.to_vec(), refusal));
                left -= batch.len();
            }
        }
        for (route, batch, refusal) in sent {
            self.confirm(&route, &batch, refusal).await?;
        }
        Ok(())
    }

    async fn carry_out(&mut self, route: &Route, batch: &[(u32, Intent)]) -> Result<Refusal> {
        let look = Look { reopen: true, ..Look::default() };
        // An earlier attempt may have got anywhere, so both ends are looked at first.
        if !route.fresh {
            for folder in route.to.into_iter().chain([route.from]) {
                if !self.scan(folder, look).await? && self.watched(folder)?.is_some() {
                    return Ok(Some(Obstacle::FolderClosed));
                }
            }
            self.probe(route.from, batch).await?;
        } else if let Some(to) = route.to
            && self.has_unseen_arrivals(to).await?
        {
            // The owner's own filter may have delivered a copy there.
            self.scan(to, look).await?;
            self.probe(route.from, batch).await?;
        }
        let mut uids = Vec::new();
        let mut refusal = None;
        for (id, intent) in batch {
            let Some(plan) = self.account()?.plan(*id, route.fresh) else { continue };
            match plan {
                Plan::Send => uids.push(intent.place.uid),
                Plan::RemoveDouble { keep, remove } => {
                    refusal = self.remove_double(keep, remove).await?.or(refusal)
                }
                Plan::Conclude(state) => self.conclude(*id, state)?,
            }
        }
        if uids.is_empty() {
            return Ok(refusal);
        }
        if self.enter(route.from, true).await?.is_none() {
            return Ok(Some(Obstacle::FolderClosed));
        }
        if batch.iter().any(|(_, intent)| intent.refused) {
            let mut account = self.account()?;
            batch.iter().for_each(|(id, _)| account.set_refused(*id, false));
            account.commit(time::now())?;
        }
        if let Some(mark) = &route.mark {
            refusal = refusal_in(self.connection.set_flag(&uids, &mark.flag, mark.on).await)?;
            for (id, intent) in
                batch.iter().filter(|(_, intent)| uids.binary_search(&intent.place.uid).is_ok())
            {
                if refusal.is_none() {
                    self.account()?.marked(intent.place, mark, &self.handle.config.priority.mark);
                }
                // A server that refuses keywords is no error, and is not asked again.
                if route.to.is_none() {
                    self.conclude(*id, refusal.clone().map_or(State::Done, State::Dropped))?;
                }
            }
        }
        match route.to.map(|to| self.watched(to)).transpose()?.flatten() {
            Some(to) => refusal_in(self.connection.move_to(&uids, &to.wire).await),
            None => Ok(None),
        }
    }

    async fn has_unseen_arrivals(&mut self, id: FolderId) -> Result<bool> {
        let Some(folder) = self.watched(id)? else { return Ok(false) };
        let status = self.connection.status(&folder.wire).await?;
        Ok(folder.cursor().has_unseen_arrivals(status))
    }

    /// Mends a move that was cut short. This is the only removal that the server has not vouched for, so
    /// both messages are read and compared first.
    async fn remove_double(&mut self, keep: Place, remove: Place) -> Result<Refusal> {
        let mut contents = Vec::new();
        for (place, to_change) in [(keep, false), (remove, true)] {
            if self.enter(place.folder, to_change).await?.is_some() {
                let uids = [place.uid];
                let read = self.connection.read_contents(
                    &uids,
                    &mut self.standing.unfetchable,
                    |content| contents.push(content.raw.to_vec()),
                );
                read.await?;
            }
        }
        match &contents[..] {
            [kept, double] if kept == double => {
                refusal_in(self.connection.remove_copied(&[remove.uid]).await)
            }
            _ => Ok(Some(Obstacle::CopyUnverified)),
        }
    }

    /// Asks the source folder for exactly these messages.
    async fn probe(&mut self, folder: FolderId, batch: &[(u32, Intent)]) -> Result<()> {
        if self.enter(folder, false).await?.is_none() {
            return Ok(());
        }
        let uids: Vec<u32> = batch.iter().map(|(_, intent)| intent.place.uid).collect();
        // Some servers refuse a FETCH of messages that are gone; then the folder's own count tells.
        let Ok(flags) = imap::Error::refusal(self.connection.flags_of(&uids).await)? else {
            return self.scan(folder, Look { recount: true, ..Look::default() }).await.map(drop);
        };
        let vanished =
            uids.into_iter().filter(|uid| !flags.contains_key(uid)).map(|uid| uid..=uid).collect();
        self.record_changes(folder, Changes { flags, vanished }, false).await
    }

    /// Only a look proves a move. What has not happened is tried again later.
    async fn confirm(
        &mut self,
        route: &Route,
        batch: &[(u32, Intent)],
        refusal: Refusal,
    ) -> Result<()> {
        let mut confirmed = true;
        if let Some(to) = route.to {
            self.probe(route.from, batch).await?;
            confirmed = self.scan(to, Look { reopen: true, ..Look::default() }).await?;
        }
        let obstacle = refusal.clone().unwrap_or(Obstacle::Ignored);
        for (id, intent) in batch {
            let Some(plan) = self.account()?.plan(*id, false) else { continue };
            self.account()?.set_refused(*id, plan == Plan::Send && refusal.is_some() && confirmed);
            match plan {
                Plan::Conclude(state) => self.conclude(*id, state)?,
                // The owner is waiting for the answer to a command, and does not expect it to act later.
                Plan::Send
                    if !intent.kind.is_automatic()
                        || time::now() - intent.since > GIVE_UP_AFTER =>
                {
                    self.conclude(*id, State::Dropped(obstacle.clone()))?;
                }
                Plan::Send | Plan::RemoveDouble { .. } => {
                    let folder =
                        self.account()?.folders().name(route.to.unwrap_or(route.from)).to_owned();
                    let warning = Shortcoming::Obstructed { folder, obstacle: obstacle.clone() };
                    self.obstructed.insert(*id, (Instant::now() + RETRY, warning));
                }
            }
        }
        Ok(())
    }

    fn conclude(&mut self, id: u32, state: State) -> Result<()> {
        let effect = self.account()?.conclude(id, state, time::now())?;
        self.take_effects(effect);
        Ok(())
    }
}

fn refusal_in(outcome: imap::Result<()>) -> Result<Refusal> {
    Ok(imap::Error::refusal(outcome)?.err().map(Obstacle::Quoted))
}
