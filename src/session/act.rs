//! The one place that changes mail on the server. It sends only what the flushed journal holds.

use std::collections::BTreeMap;

use tokio::time::Instant;

use super::rival::Race;
use super::{Mode, Progress, Result, Session};
use crate::actions::{Intent, MarkChange, Plan, State};
use crate::imap::{self, Copies};
use crate::lesson::FolderId;
use crate::mailbox::{Look, Place};
use crate::policy::Obstacle;
use crate::time;

const BATCH: usize = 500;

/// Intents that can go in the same commands.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Route {
    pub from: FolderId,
    pub to: Option<FolderId>,
    marks: Vec<MarkChange>,
    fresh: bool,
}

pub(super) struct Refusal {
    pub obstacle: Obstacle,
    /// The server said "later".
    pub passing: bool,
}

impl From<Obstacle> for Refusal {
    fn from(obstacle: Obstacle) -> Self {
        Self { obstacle, passing: false }
    }
}

/// What came of one batch, before any look has confirmed it.
#[derive(Default)]
pub(super) struct Attempt {
    pub refusal: Option<Refusal>,
    /// Ascending UIDs.
    pub sent: Vec<u32>,
    pub copies: Copies,
    /// Each with its intent's number.
    pub races: Vec<(u32, Race)>,
}

impl Session<'_> {
    pub(super) async fn act(&mut self) -> Result<()> {
        let fresh = std::mem::take(&mut self.fresh);
        if self.handle.mode == Mode::DryRun {
            return Ok(());
        }
        let mut routes: BTreeMap<Route, Vec<(u32, Intent)>> = BTreeMap::new();
        {
            let mut account = self.account()?;
            self.put_off.retain(|_, (until, _)| *until > Instant::now());
            // The owner's `sync` is carried out even while standing by.
            if let Some(grace) = self.standing.rival.grace().filter(|_| !self.standing.has_jobs()) {
                for &id in &fresh {
                    account.set_refused(id, true);
                    self.put_off.insert(id, (Instant::now() + grace, None));
                }
            }
            for (id, intent) in
                account.actions().intents().filter(|(id, _)| !self.put_off.contains_key(id))
            {
                if self.handle.mode != Mode::Command || !intent.kind.is_automatic() {
                    let route = Route {
                        from: intent.place.folder,
                        to: intent.to,
                        marks: intent.marks(),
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
                let mut attempt = Attempt::default();
                attempt.refusal = self.carry_out(&route, batch, &mut attempt).await?;
                sent.push((route.clone(), batch.to_vec(), attempt));
                left -= batch.len();
            }
        }
        for (route, batch, attempt) in sent {
            self.confirm(&route, &batch, attempt).await?;
        }
        Ok(())
    }

    async fn carry_out(
        &mut self,
        route: &Route,
        batch: &[(u32, Intent)],
        attempt: &mut Attempt,
    ) -> Result<Option<Refusal>> {
        let look = Look { reopen: true, ..Look::default() };
        // An earlier attempt may have got anywhere, so both ends are looked at first.
        if !route.fresh {
            for folder in route.to.into_iter().chain([route.from]) {
                if !self.scan(folder, look).await? && self.watched(folder)?.is_some() {
                    return Ok(Some(Obstacle::FolderClosed.into()));
                }
            }
            self.probe(route.from, batch).await?;
        } else if let Some(to) = route.to
            && self.has_unseen_arrivals(to).await?
        {
            // The owner's own filter may have delivered a copy there.
            self.scan(to, look).await?;
            self.probe(route.from, batch).await?;
        } else if self.handle.login.pace.has_paused_since(self.round_began) {
            // The owner has had time to get to the mail.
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
                Plan::Conclude(State::Done)
                    if intent.is_automatic_move() && (route.fresh || intent.refused) =>
                {
                    self.settle_race(*id, Race::Lost).await?;
                    attempt.races.push((*id, Race::Lost));
                }
                Plan::Conclude(state) => self.conclude(*id, state)?,
            }
        }
        if uids.is_empty() {
            return Ok(refusal);
        }
        if self.enter(route.from, true).await?.is_none() {
            return Ok(Some(Obstacle::FolderClosed.into()));
        }
        if batch.iter().any(|(_, intent)| intent.refused) {
            let mut account = self.account()?;
            batch.iter().for_each(|(id, _)| account.set_refused(*id, false));
            account.commit(time::now())?;
        }
        for mark in &route.marks {
            refusal = refusal_in(self.connection.set_flag(&uids, &mark.flag, mark.on).await)?;
            if refusal.as_ref().is_some_and(|refusal| refusal.passing) {
                return Ok(refusal);
            }
            for (id, intent) in
                batch.iter().filter(|(_, intent)| uids.binary_search(&intent.place.uid).is_ok())
            {
                if refusal.is_none() {
                    self.account()?.marked(intent.place, mark, &self.handle.config.priority.mark);
                }
                // A server that refuses keywords is no error, and is not asked again.
                if route.to.is_none() {
                    let dropped = refusal.as_ref().map(|it| State::Dropped(it.obstacle.clone()));
                    self.conclude(*id, dropped.unwrap_or(State::Done))?;
                }
            }
        }
        let Some(to) = route.to.map(|to| self.watched(to)).transpose()?.flatten() else {
            return Ok(None);
        };
        attempt.sent = uids;
        refusal_in(self.connection.move_to(&attempt.sent, &to.wire, &mut attempt.copies).await)
    }

    async fn has_unseen_arrivals(&mut self, id: FolderId) -> Result<bool> {
        let Some(folder) = self.watched(id)? else { return Ok(false) };
        let status = self.connection.status(&folder.wire).await?;
        Ok(folder.cursor().has_unseen_arrivals(status))
    }

    /// Mends a move that was cut short or made twice. This is the only removal that the server has not vouched for, so
    /// both messages are read and compared first.
    pub(super) async fn remove_double(
        &mut self,
        keep: Place,
        remove: Place,
    ) -> Result<Option<Refusal>> {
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
            _ => Ok(Some(Obstacle::CopyUnverified.into())),
        }
    }
}

fn refusal_in(outcome: imap::Result<()>) -> Result<Option<Refusal>> {
    let Err(error) = outcome else { return Ok(None) };
    let passing = matches!(error, imap::Error::Later { .. });
    if !passing && !error.is_setback() {
        return Err(error.into());
    }
    Ok(Some(Refusal { obstacle: Obstacle::Quoted(error.to_string()), passing }))
}
