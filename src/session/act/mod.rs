//! The one place that changes mail on the server. It sends only what the flushed journal holds.

mod confirm;

use std::collections::{BTreeMap, BTreeSet};

use super::observer::Observer;
use super::rival::Race;
use super::{Mode, Progress, Result};
use crate::actions::{Intent, MarkChange, Plan, State};
use crate::flags::Flags;
use crate::imap::{self, Copies};
use crate::lesson::FolderId;
use crate::mailbox::Place;
use crate::policy::Obstacle;
use crate::time;

const BATCH: usize = 500;

/// Intents that can go in the same pipeline.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    pub from: FolderId,
    marks: Vec<MarkChange>,
    fresh: bool,
}

#[derive(Clone)]
struct Refusal {
    pub obstacle: Obstacle,
    /// The server said "later".
    pub passing: bool,
    /// Its cause has gone since.
    pub is_mended: bool,
}

impl From<Obstacle> for Refusal {
    fn from(obstacle: Obstacle) -> Self {
        Self { obstacle, passing: false, is_mended: false }
    }
}

/// Intents that can go in the same commands, and what came of them before any look has confirmed it.
#[derive(Default)]
struct Errand {
    pub to: Option<FolderId>,
    pub intents: Vec<(u32, Intent)>,
    pub refusal: Option<Refusal>,
    /// Ascending UIDs.
    pub sent: Vec<u32>,
    /// Each with its intent's number.
    pub races: Vec<(u32, Race)>,
}

/// Errands that are sent together, each to another folder.
struct Convoy {
    pub route: Route,
    pub errands: Vec<Errand>,
    pub copies: Copies,
}

impl Convoy {
    /// `intents` are sorted by destination.
    fn new(route: &Route, intents: &[(u32, Intent)]) -> Self {
        let errand = |run: &[(u32, Intent)]| Errand {
            to: run[0].1.to,
            intents: run.to_vec(),
            ..Errand::default()
        };
        let errands = intents.chunk_by(|a, b| a.1.to == b.1.to).map(errand).collect();
        Self { route: route.clone(), errands, copies: Copies::default() }
    }

    pub fn destinations(&self) -> Vec<FolderId> {
        self.errands.iter().filter_map(|errand| errand.to).collect()
    }

    pub fn uids(&self) -> BTreeSet<u32> {
        self.errands.iter().flat_map(|it| &it.intents).map(|(_, intent)| intent.place.uid).collect()
    }
}

/// Sends the intents that are due. Returns whether one can be sent again at once.
pub(super) async fn act(observer: &mut Observer<'_>) -> Result<bool> {
    let mut mover = Mover { observer, has_retries: false };
    mover.send_all().await?;
    Ok(mover.has_retries)
}

struct Mover<'s, 'a> {
    observer: &'s mut Observer<'a>,
    has_retries: bool,
}

impl Mover<'_, '_> {
    async fn send_all(&mut self) -> Result<()> {
        let fresh = std::mem::take(&mut self.observer.line.fresh);
        if self.observer.line.handle.mode == Mode::DryRun {
            return Ok(());
        }
        let mut routes: BTreeMap<Route, Vec<(u32, Intent)>> = BTreeMap::new();
        {
            let mut account = self.observer.line.account()?;

            // The owner's `sync` is carried out even while standing by.
            if let Some(grace) = self
                .observer
                .line
                .standing
                .rival
                .grace()
                .filter(|_| !self.observer.line.standing.has_jobs())
            {
                for &id in &fresh {
                    account.set_refused(id, true);
                    account.put_off(id, time::now() + grace.as_secs() as i64, None);
                }
            }
            for (id, intent) in account
                .actions()
                .intents()
                .filter(|(id, it)| !account.schedule().is_put_off(it.message, *id))
            {
                // Snoozed mail comes back even after the owner has switched off.
                let wakes =
                    intent.kind.ends_snooze() && self.observer.line.handle.mode != Mode::Command;
                if self.observer.line.handle.acts() || wakes || !intent.kind.is_automatic() {
                    let route = Route {
                        from: intent.place.folder,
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
            intents.sort_by_key(|(_, intent)| (intent.to, intent.place));
            // A move by copy takes several round trips, in which the look for the next would go stale.
            let together = self.observer.line.connection.moves_in_one_step();
            let runs = intents.chunk_by(|a, b| together || a.1.to == b.1.to);
            for batch in runs
                .flat_map(|run| run.chunks(BATCH))
                .take_while(|_| !self.observer.line.handle.is_stopping())
            {
                if left > BATCH {
                    self.observer.line.report_progress(Progress::Moving { left });
                }
                let mut convoy = Convoy::new(&route, batch);
                self.carry_out(&mut convoy).await?;
                sent.push(convoy);
                left -= batch.len();
            }
        }
        for convoy in sent {
            self.confirm(convoy).await?;
        }
        Ok(())
    }

    async fn carry_out(&mut self, convoy: &mut Convoy) -> Result<()> {
        let unread = self.look_before(convoy).await?;
        let Convoy { route, errands, copies } = convoy;
        let mut ready = Vec::new();
        for errand in errands {
            if errand.to.into_iter().chain([route.from]).any(|folder| unread.contains(&folder)) {
                errand.refusal = Some(Obstacle::FolderClosed.into());
                continue;
            }
            let uids = self.follow_plans(errand, route.fresh).await?;
            ready.extend((!uids.is_empty()).then_some((errand, uids)));
        }
        if ready.is_empty() {
            return Ok(());
        }
        if self.observer.enter(route.from, true).await?.is_none() {
            ready.iter_mut().for_each(|(it, _)| it.refusal = Some(Obstacle::FolderClosed.into()));
            return Ok(());
        }
        let intents = || ready.iter().flat_map(|(errand, _)| &errand.intents);
        if intents().any(|(_, intent)| intent.refused) {
            let mut account = self.observer.line.account()?;
            intents().for_each(|(id, _)| account.set_refused(*id, false));
            account.commit(time::now())?;
        }
        let due = ready.iter().flat_map(|(errand, uids)| {
            errand.intents.iter().filter(|(_, it)| uids.binary_search(&it.place.uid).is_ok())
        });
        let put_off = self.set_marks(route, due.collect()).await?;
        let mut moving = Vec::new();
        for (errand, uids) in ready {
            errand.refusal = put_off.clone();
            let to = errand.to.map(|to| self.observer.line.watched(to)).transpose()?.flatten();
            if let Some(to) = to.filter(|_| put_off.is_none()) {
                errand.sent = uids;
                moving.push((errand, to));
            }
        }
        let consignments: Vec<_> = moving.iter().map(|(it, to)| (&*it.sent, &*to.wire)).collect();
        let outcomes = self.observer.line.connection.move_all(&consignments, copies).await?;
        for ((errand, _), outcome) in moving.into_iter().zip(outcomes) {
            errand.refusal = refusal_in(outcome)?;
        }
        Ok(())
    }

    /// Brings the index up to date for `plan`. Returns the folders that had to be read and could not be.
    async fn look_before(&mut self, convoy: &Convoy) -> Result<Vec<FolderId>> {
        let Route { from, fresh, .. } = convoy.route;
        if !fresh {
            // An earlier attempt may have got anywhere, so both ends are looked at first.
            let mut unread = self.scan_destinations(convoy.destinations()).await?;
            unread.extend(self.observer.scan_all([from]).await?);
            if !unread.contains(&from) {
                self.probe(convoy).await?;
            }
            let account = self.observer.line.account()?;
            unread.retain(|&id| account.folders().watched(id).is_some());
            return Ok(unread);
        }
        // The owner's own filter may have delivered a copy there.
        let changed = self.with_unseen_arrivals(convoy.destinations()).await?;
        // Or the owner has had time to get to the mail.
        if !changed.is_empty()
            || self.observer.line.handle.login.pace.has_paused_since(self.observer.line.round_began)
        {
            self.scan_destinations(changed).await?;
            self.probe(convoy).await?;
        }
        Ok(Vec::new())
    }

    /// Returns those that could not be read. One that has just stopped opening may have a new name.
    async fn scan_destinations(&mut self, ids: Vec<FolderId>) -> Result<Vec<FolderId>> {
        let closed: Vec<_> = self.observer.closed().keys().copied().collect();
        let unread = self.observer.scan_all(ids).await?;
        if unread.iter().all(|id| closed.contains(id) || !self.observer.closed().contains_key(id)) {
            return Ok(unread);
        }
        self.observer.list_folders(false).await?;
        self.observer.scan_all(unread).await
    }

    async fn with_unseen_arrivals(&mut self, ids: Vec<FolderId>) -> Result<Vec<FolderId>> {
        let mut folders = Vec::new();
        for id in ids {
            folders.extend(self.observer.line.watched(id)?.map(|folder| (id, folder)));
        }
        let wires: Vec<_> = folders.iter().map(|(_, folder)| &*folder.wire).collect();
        let statuses = folders.iter().zip(self.observer.line.connection.statuses(&wires).await?);
        let changed = statuses.filter(|((_, it), status)| it.cursor().has_unseen_arrivals(*status));
        Ok(changed.map(|((id, _), _)| *id).collect())
    }

    /// Returns the UIDs whose plan is to be sent.
    async fn follow_plans(&mut self, errand: &mut Errand, fresh: bool) -> Result<Vec<u32>> {
        let mut uids = Vec::new();
        for (id, intent) in &errand.intents {
            let Some(plan) = self.observer.line.account()?.plan(*id, fresh) else { continue };
            match plan {
                Plan::Send => uids.push(intent.place.uid),
                Plan::RemoveOriginal { copy } => {
                    errand.refusal =
                        self.finish_move(intent.place, copy).await?.or(errand.refusal.take())
                }
                Plan::Conclude(State::Done)
                    if intent.is_automatic_move() && (fresh || intent.refused) =>
                {
                    self.settle_race(*id, Race::Lost)?;
                    errand.races.push((*id, Race::Lost));
                }
                Plan::Conclude(state) => self.conclude(*id, state)?,
            }
        }
        Ok(uids)
    }

    /// Returns the refusal if the server has put the marks off, and so the moves too.
    async fn set_marks(
        &mut self,
        route: &Route,
        intents: Vec<&(u32, Intent)>,
    ) -> Result<Option<Refusal>> {
        let uids: BTreeSet<u32> = intents.iter().map(|(_, intent)| intent.place.uid).collect();
        let uids = Vec::from_iter(uids);
        for mark in &route.marks {
            let refusal = refusal_in(
                self.observer.line.connection.set_flag(&uids, &mark.flag, mark.on).await,
            )?;
            if refusal.as_ref().is_some_and(|refusal| refusal.passing) {
                return Ok(refusal);
            }
            for (id, intent) in &intents {
                if refusal.is_none() {
                    self.observer.line.account()?.marked(
                        intent.place,
                        mark,
                        &self.observer.line.config.priority.mark,
                    );
                }
                // A server that refuses keywords is no error, and is not asked again.
                if intent.to.is_none() && route.marks.last() == Some(mark) {
                    let dropped = refusal.as_ref().map(|it| State::Dropped(it.obstacle.clone()));
                    self.conclude(*id, dropped.unwrap_or(State::Done))?;
                }
            }
        }
        Ok(None)
    }

    /// Ends a move by copy that was cut short. The owner has had time to see both messages and to delete one, so the
    /// two are compared first, and the copy is looked for again once the original shows as deleted.
    async fn finish_move(&mut self, original: Place, copy: Place) -> Result<Option<Refusal>> {
        let (kept, doubled) =
            (self.content(copy, false).await?, self.content(original, true).await?);
        if kept.is_none() || kept != doubled {
            return Ok(Some(Obstacle::CopyUnverified.into()));
        }
        if let Some(refusal) =
            refusal_in(self.observer.line.connection.mark_copied(&[original.uid]).await)?
        {
            return Ok(Some(refusal));
        }
        let is_kept = self.observer.enter(copy.folder, false).await?.is_some()
            && (self.observer.line.connection.flags_of(&[copy.uid]).await?.get(&copy.uid))
                .is_some_and(|flags| !flags.contains(Flags::DELETED));
        self.observer.look_again(original.folder).all_flags = true;
        match self.observer.enter(original.folder, true).await? {
            None => Ok(Some(Obstacle::FolderClosed.into())),
            Some(_) if is_kept => {
                refusal_in(self.observer.line.connection.expunge_copied(&[original.uid]).await)
            }
            Some(_) => {
                refusal_in(
                    self.observer
                        .line
                        .connection
                        .set_flag(&[original.uid], "\\Deleted", false)
                        .await,
                )?;
                Ok(Some(Obstacle::CopyUnverified.into()))
            }
        }
    }

    async fn content(&mut self, place: Place, to_change: bool) -> Result<Option<Vec<u8>>> {
        let mut found = None;
        if self.observer.enter(place.folder, to_change).await?.is_some() {
            let (uids, unfetchable) = ([place.uid], &mut self.observer.line.standing.unfetchable);
            self.observer
                .line
                .connection
                .read_contents(&uids, unfetchable, |it| found = Some(it.raw.to_vec()))
                .await?;
        }
        Ok(found)
    }
}

fn refusal_in(outcome: imap::Result<()>) -> Result<Option<Refusal>> {
    let Err(error) = outcome else { return Ok(None) };
    let passing = matches!(error, imap::Error::Later { .. });
    if !passing && !error.is_setback() {
        return Err(error.into());
    }
    Ok(Some(Refusal { obstacle: Obstacle::Quoted(error.to_string()), passing, is_mended: false }))
}
