//! Only a look proves a move. What has not happened is tried again later.

use super::{Convoy, Errand, Mover, Refusal};
use crate::actions::{Plan, State};
use crate::imap::{self, Changes, Copies};
use crate::lesson::FolderId;
use crate::mailbox::Look;
use crate::policy::{Obstacle, Shortcoming};
use crate::session::Result;
use crate::session::rival::Race;
use crate::time::{self, DAY};

/// After a refusal, such as a full or read-only destination.
const RETRY: i64 = 60;
/// After a "later". Each further try waits as long again as the intent has so far, up to `RETRY`.
const SOONEST_RETRY: i64 = 2;
const GIVE_UP_AFTER: i64 = DAY;

impl Mover<'_, '_> {
    pub(super) async fn confirm(&mut self, convoy: Convoy) -> Result<()> {
        let destinations = convoy.destinations();
        if !destinations.is_empty() {
            self.probe(&convoy).await?;
        }
        let names = self.wire_names(&destinations)?;
        // A destination that refuses mail may have a new name.
        if convoy.errands.iter().any(|it| it.refusal.as_ref().is_some_and(|it| !it.passing)) {
            self.observer.list_folders(false).await?;
        }
        let is_renamed = names != self.wire_names(&destinations)?;
        let unread = self.observer.scan_all(destinations).await?;
        for mut errand in convoy.errands {
            errand.refusal.iter_mut().for_each(|it| it.is_mended = is_renamed);
            let confirmed = errand.to.is_none_or(|to| !unread.contains(&to));
            self.settle_errand(convoy.route.from, errand, &convoy.copies, confirmed)?;
        }
        Ok(())
    }

    fn wire_names(&self, folders: &[FolderId]) -> Result<Vec<Option<String>>> {
        folders
            .iter()
            .map(|&id| Ok(self.observer.line.watched(id)?.map(|it| it.wire.clone())))
            .collect()
    }

    fn settle_errand(
        &mut self,
        from: FolderId,
        mut errand: Errand,
        copies: &Copies,
        confirmed: bool,
    ) -> Result<()> {
        let refused = errand.refusal.is_some();
        let Refusal { obstacle, passing, is_mended } =
            errand.refusal.take().unwrap_or(Obstacle::Ignored.into());
        for (id, intent) in &errand.intents {
            let Some(plan) = self.observer.line.account()?.plan(*id, false) else { continue };
            self.observer
                .line
                .account()?
                .set_refused(*id, plan == Plan::Send && refused && confirmed);
            let age = time::now() - intent.since;
            match plan {
                Plan::Conclude(State::Done)
                    if intent.is_automatic_move()
                        && errand.sent.binary_search(&intent.place.uid).is_ok() =>
                {
                    let race = Race::of(self.observer.line.account()?.mailbox(), intent, copies);
                    self.settle_race(*id, race)?;
                    errand.races.push((*id, race));
                }
                Plan::Conclude(state) => self.conclude(*id, state)?,
                Plan::Send if is_mended => self.has_retries = true,
                // The owner is waiting for the answer to a command, and does not expect it to act later.
                Plan::Send if !intent.kind.is_automatic() || age > GIVE_UP_AFTER => {
                    self.conclude(*id, State::Dropped(obstacle.clone()))?;
                }
                Plan::Send | Plan::RemoveOriginal { .. } => {
                    let folder = self
                        .observer
                        .line
                        .account()?
                        .folders()
                        .name(errand.to.unwrap_or(from))
                        .to_owned();
                    let warning = Shortcoming::Obstructed { folder, obstacle: obstacle.clone() };
                    let pause = if passing { age.clamp(SOONEST_RETRY, RETRY) } else { RETRY };
                    self.observer.line.account()?.put_off(*id, time::now() + pause, Some(warning));
                }
            }
        }
        self.observer.line.standing.rival.heed(
            &errand.races,
            self.observer.line.round_began,
            time::now(),
        );
        Ok(())
    }

    pub(super) fn settle_race(&mut self, id: u32, race: Race) -> Result<()> {
        self.conclude(
            id,
            if race == Race::Lost { State::Dropped(Obstacle::MessageGone) } else { State::Done },
        )?;
        if matches!(race, Race::Won | Race::Doubled) {
            let effect = self.observer.line.account()?.note_double(id, time::now())?;
            self.observer.line.take_effects(effect);
        }
        Ok(())
    }

    /// Asks the source folder for exactly these messages.
    pub(super) async fn probe(&mut self, convoy: &Convoy) -> Result<()> {
        let folder = convoy.route.from;
        if self.observer.enter(folder, false).await?.is_none() {
            return Ok(());
        }
        let uids = Vec::from_iter(convoy.uids());
        // Some servers refuse a FETCH of messages that are gone; then the folder's own count tells.
        let Ok(flags) = imap::Error::setback(self.observer.line.connection.flags_of(&uids).await)?
        else {
            return self
                .observer
                .scan(folder, Look { recount: true, ..Look::default() })
                .await
                .map(drop);
        };
        let vanished =
            uids.into_iter().filter(|uid| !flags.contains_key(uid)).map(|uid| uid..=uid).collect();
        self.observer
            .record_changes(folder, Changes { flags, vanished, ..Changes::default() }, false)
            .await
    }

    pub(super) fn conclude(&mut self, id: u32, state: State) -> Result<()> {
        let effect = self.observer.line.account()?.conclude(id, state, time::now())?;
        self.observer.line.take_effects(effect);
        Ok(())
    }
}
