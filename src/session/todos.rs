//! Fetches the messages that have a `Todo`, and hands them to the account in the right order.

use std::collections::{BTreeMap, HashMap};

use tokio::sync::Semaphore;

use super::{Mode, Progress, Result, Session};
use crate::account::{Account, Permissions};
use crate::lesson::FolderId;
use crate::mailbox::{Place, Todo};
use crate::message::{Identity, Message};
use crate::time::{self, Timestamp};

/// The kinds of `Todo`, in the order in which they are run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    FirstStart,
    /// Of a move of many messages.
    Sample,
    /// Before judging, so that a drag counts for the very next message.
    Lessons,
    NewMail,
    Background,
}

/// A first start needs several times the memory of an account at rest, so a new site's take turns.
static FIRST_STARTS: Semaphore = Semaphore::const_new(2);
/// Few enough that new mail's flags are still fresh when it is moved.
const BATCH: usize = 200;
/// A first start's batch opens nearly every folder, so with many folders it is larger.
const FIRST_START_BATCH_PER_FOLDER: usize = 5;
const LARGEST_BATCH: usize = 1000;

struct Due {
    place: Place,
    id: Identity,
    arrived: Timestamp,
    /// Where the owner moved it from.
    origin: Option<FolderId>,
}

impl Session<'_> {
    /// Runs one batch of each stage. Returns whether there was any.
    pub(super) async fn run_todos(&mut self) -> Result<bool> {
        let mut worked = false;
        for stage in
            [Stage::FirstStart, Stage::Sample, Stage::Lessons, Stage::NewMail, Stage::Background]
        {
            let mut due: Vec<Due> = self
                .due(&*self.account()?)
                .filter(|(of, _)| *of == stage)
                .map(|(_, due)| due)
                .collect();
            // Each round walks all todos, so a flood of them goes in fewer rounds.
            let mut size = if stage == Stage::NewMail {
                BATCH
            } else {
                (due.len() / 20).clamp(BATCH, LARGEST_BATCH)
            };
            if stage == Stage::FirstStart {
                if due.is_empty() {
                    if self.stale.is_empty() {
                        self.account()?.finish_first_start(time::now());
                    }
                    continue;
                }
                self.report_progress(Progress::Learning { left: due.len() });
                if self.first_start_turn.is_none() {
                    tokio::select! {
                        turn = FIRST_STARTS.acquire() => self.first_start_turn = turn.ok(),
                        () = self.handle.stopped() => return Ok(true),
                    }
                }
                // The learners expect time to run forwards.
                due.sort_by_key(|due| due.arrived);
                size = (self.account()?.folders().iter().count() * FIRST_START_BATCH_PER_FOLDER)
                    .clamp(BATCH, LARGEST_BATCH);
            }
            if stage == Stage::Sample
                && let Some(&Due { place, origin, .. }) = due.first()
            {
                due.retain(|it| (it.place.folder, it.origin) == (place.folder, origin));
            }
            due.truncate(size);
            worked |= !due.is_empty();
            self.run_batch(stage, &due).await?;
            // New mail is acted on before anything else is fetched.
            if matches!(stage, Stage::FirstStart | Stage::NewMail) && !due.is_empty() {
                break;
            }
        }
        Ok(worked)
    }

    pub(super) fn permissions(&self) -> Permissions {
        Permissions {
            files_held: self.handle.config.file_after_reading.0.is_some(),
            can_move: self.connection.can_move(),
            mark: self.mark.clone(),
            dry_run: self.handle.mode == Mode::DryRun,
        }
    }

    pub(super) fn has_todos(&self, account: &Account) -> bool {
        self.due(account).next().is_some()
    }

    fn due<'l>(&'l self, account: &'l Account) -> impl Iterator<Item = (Stage, Due)> + 'l {
        account.mailbox().index().todos().filter_map(|(place, entry)| {
            let stage = match entry.todo()? {
                _ if self.postponed.contains(&place)
                    || self.standing.shunned.contains(&entry.id) =>
                {
                    return None;
                }
                Todo::FirstLook(_) | Todo::Sent if !account.is_primed() => Stage::FirstStart,
                Todo::FirstLook(_) | Todo::Snooze => Stage::Background,
                Todo::Sample(_) => Stage::Sample,
                Todo::Teach(_) | Todo::PutBack(_) | Todo::Sent => Stage::Lessons,
                Todo::Judge if self.handle.mode != Mode::Command => Stage::NewMail,
                Todo::Release if matches!(self.handle.mode, Mode::Daemon | Mode::Sync) => {
                    Stage::Background
                }
                Todo::Judge | Todo::Release | Todo::AwaitMove { .. } | Todo::Dragged(_) => {
                    return None;
                }
            };
            let origin = entry.drag.as_ref().map(|drag| drag.from);
            Some((stage, Due { place, id: entry.id, arrived: entry.arrived.into(), origin }))
        })
    }

    async fn run_batch(&mut self, stage: Stage, batch: &[Due]) -> Result<()> {
        let mut by_folder: BTreeMap<FolderId, BTreeMap<u32, &Due>> = BTreeMap::new();
        for due in batch {
            by_folder.entry(due.place.folder).or_default().insert(due.place.uid, due);
        }
        let mut messages = HashMap::new();
        for (folder, wanted) in by_folder {
            if self.handle.is_stopping() {
                return Ok(());
            }
            if self.enter(folder, false).await?.is_none() {
                continue;
            }
            let uids: Vec<u32> = wanted.keys().copied().collect();
            let mut flags = Vec::new();
            let standing = &mut *self.standing;
            let read = self.connection.read_texts(&uids, &mut standing.unfetchable, |content| {
                let Some(due) = wanted.get(&content.uid) else { return };
                standing.in_hand = Some(due.id);
                messages.insert(due.place, Message::parse(content.raw, due.id, due.arrived));
                flags.extend(content.flags.map(|flags| (content.uid, flags)));
            });
            read.await?;
            self.account()?.observe(time::now(), |mailbox| mailbox.flags_are(folder, flags));
        }
        if stage == Stage::Background {
            self.notice_bypass(&messages).await?;
        }
        if stage == Stage::Sample {
            let sample: Vec<_> =
                messages.iter().map(|(&place, message)| (place, message)).collect();
            let effect = self.account()?.weigh_sample(&sample, time::now())?;
            self.take_effects(effect);
        }
        let permissions = self.permissions();
        for due in batch {
            let Some(message) = messages.remove(&due.place) else {
                self.postponed.insert(due.place);
                continue;
            };
            self.standing.in_hand = Some(due.id);
            // Locked for one message at a time, so that commands are answered in between.
            let effects =
                self.account()?.carry_out(due.place, message, &permissions, time::now())?;
            self.take_effects(effects);
        }
        self.standing.in_hand = None;
        Ok(())
    }
}
