//! Only a look proves a move. What has not happened is tried again later.

use std::time::Duration;

use tokio::time::Instant;

use super::act::{Convoy, Errand, Refusal};
use super::rival::{Race, Spare};
use super::{Result, Session};
use crate::actions::{Plan, State};
use crate::imap::{self, Changes, Copies};
use crate::lesson::FolderId;
use crate::mailbox::Look;
use crate::policy::{Obstacle, Shortcoming};
use crate::time::{self, DAY};

/// After a refusal, such as a full or read-only destination.
const RETRY: Duration = Duration::from_secs(60);
/// After a "later". Each further try waits as long again as the intent has so far, up to `RETRY`.
const SOONEST_RETRY: Duration = Duration::from_secs(2);
const GIVE_UP_AFTER: i64 = DAY;

impl Session<'_> {
    pub(super) async fn confirm(&mut self, convoy: Convoy) -> Result<()> {
        let destinations = convoy.destinations();
        if !destinations.is_empty() {
            self.probe(&convoy).await?;
        }
        let unread = self.scan_all(destinations).await?;
        for errand in convoy.errands {
            let confirmed = errand.to.is_none_or(|to| !unread.contains(&to));
            self.settle_errand(convoy.route.from, errand, &convoy.copies, confirmed).await?;
        }
        Ok(())
    }

    async fn settle_errand(
        &mut self,
        from: FolderId,
        mut errand: Errand,
        copies: &Copies,
        confirmed: bool,
    ) -> Result<()> {
        let refused = errand.refusal.is_some();
        let Refusal { obstacle, passing } =
            errand.refusal.take().unwrap_or(Obstacle::Ignored.into());
        for (id, intent) in &errand.intents {
            let Some(plan) = self.account()?.plan(*id, false) else { continue };
            self.account()?.set_refused(*id, plan == Plan::Send && refused && confirmed);
            let age = time::now() - intent.since;
            match plan {
                Plan::Conclude(State::Done)
                    if intent.is_automatic_move()
                        && errand.sent.binary_search(&intent.place.uid).is_ok() =>
                {
                    let race = Race::of(self.account()?.mailbox(), intent, copies);
                    self.settle_race(*id, race).await?;
                    errand.races.push((*id, race));
                }
                Plan::Conclude(state) => self.conclude(*id, state)?,
                // The owner is waiting for the answer to a command, and does not expect it to act later.
                Plan::Send if !intent.kind.is_automatic() || age > GIVE_UP_AFTER => {
                    self.conclude(*id, State::Dropped(obstacle.clone()))?;
                }
                Plan::Send | Plan::RemoveDouble { .. } => {
                    let folder =
                        self.account()?.folders().name(errand.to.unwrap_or(from)).to_owned();
                    let warning = Shortcoming::Obstructed { folder, obstacle: obstacle.clone() };
                    let soon = Duration::from_secs(age.max(0) as u64).clamp(SOONEST_RETRY, RETRY);
                    let retry = Instant::now() + if passing { soon } else { RETRY };
                    self.put_off.insert(*id, (retry, Some(warning)));
                }
            }
        }
        self.standing.rival.heed(&errand.races, self.round_began);
        Ok(())
    }

    pub(super) async fn settle_race(&mut self, id: u32, race: Race) -> Result<()> {
        if let Race::Doubled { spare: Some(Spare { keep, remove }) } = race {
            match self.remove_double(keep, remove).await? {
                Some(_) => tracing::warn!("action #{id} has left a second copy of its message"),
                None => self.stale.entry(remove.folder).or_default().reopen = true,
            }
        }
        let state = match race {
            Race::Lost => State::Dropped(Obstacle::MessageGone),
            _ => State::Done,
        };
        self.conclude(id, state)
    }

    /// Asks the source folder for exactly these messages.
    pub(super) async fn probe(&mut self, convoy: &Convoy) -> Result<()> {
        let folder = convoy.route.from;
        if self.enter(folder, false).await?.is_none() {
            return Ok(());
        }
        let uids = Vec::from_iter(convoy.uids());
        // Some servers refuse a FETCH of messages that are gone; then the folder's own count tells.
        let Ok(flags) = imap::Error::setback(self.connection.flags_of(&uids).await)? else {
            return self.scan(folder, Look { recount: true, ..Look::default() }).await.map(drop);
        };
        let vanished =
            uids.into_iter().filter(|uid| !flags.contains_key(uid)).map(|uid| uid..=uid).collect();
        self.record_changes(folder, Changes { flags, vanished }, false).await
    }

    pub(super) fn conclude(&mut self, id: u32, state: State) -> Result<()> {
        let effect = self.account()?.conclude(id, state, time::now())?;
        self.take_effects(effect);
        Ok(())
    }
}
