//! Fetches the messages that have an errand, and hands them to the ledger in the right order.

use std::collections::{BTreeMap, HashMap};

use tokio::sync::Semaphore;

use super::{Result, Session};
use crate::account::{Ledger, Permissions};
use crate::daemon::Mode;
use crate::learn::FolderId;
use crate::message::{Identity, Message};
use crate::observe::{Errand, Place};
use crate::time::{self, Timestamp};

/// The kinds of errand, in the order in which they are run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    FirstStart,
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
}

impl Session<'_> {
    /// Runs one batch of each stage. Returns whether there was any.
    pub(super) async fn run_errands(&mut self) -> Result<bool> {
        let mut worked = false;
        for stage in [Stage::FirstStart, Stage::Lessons, Stage::NewMail, Stage::Background] {
            let mut due: Vec<Due> = self
                .due(&*self.ledger()?)
                .filter(|(of, _)| *of == stage)
                .map(|(_, due)| due)
                .collect();
            // Each round walks all errands, so a flood of them goes in fewer rounds.
            let mut size = if stage == Stage::NewMail {
                BATCH
            } else {
                (due.len() / 20).clamp(BATCH, LARGEST_BATCH)
            };
            if stage == Stage::FirstStart {
                if due.is_empty() {
                    self.ledger()?.meta.primed |= self.stale.is_empty();
                    continue;
                }
                self.report_progress(format!(
                    "learning from the newest mail: {} messages to go",
                    due.len()
                ));
                if self.first_start_turn.is_none() {
                    tokio::select! {
                        turn = FIRST_STARTS.acquire() => self.first_start_turn = turn.ok(),
                        () = self.account.stopped() => return Ok(true),
                    }
                }
                // The learners expect time to run forwards.
                due.sort_by_key(|due| due.arrived);
                size = (self.ledger()?.observer.folders.iter().count()
                    * FIRST_START_BATCH_PER_FOLDER)
                    .clamp(BATCH, LARGEST_BATCH);
            }
            due.truncate(size);
            worked |= !due.is_empty();
            self.run_batch(&due).await?;
            // New mail is acted on before anything else is fetched.
            if matches!(stage, Stage::FirstStart | Stage::NewMail) && !due.is_empty() {
                break;
            }
        }
        Ok(worked)
    }

    pub(super) fn has_errands(&self, ledger: &Ledger) -> bool {
        self.due(ledger).next().is_some()
    }

    fn due<'l>(&'l self, ledger: &'l Ledger) -> impl Iterator<Item = (Stage, Due)> + 'l {
        ledger.observer.index.errands().filter_map(|(place, entry)| {
            let stage = match entry.errand()? {
                _ if self.postponed.contains(&place)
                    || self.standing.shunned.contains(&entry.id) =>
                {
                    return None;
                }
                Errand::FirstLook(_) | Errand::Sent if !ledger.meta.primed => Stage::FirstStart,
                Errand::FirstLook(_) => Stage::Background,
                Errand::Teach(_) | Errand::Sent => Stage::Lessons,
                Errand::Judge if self.account.mode != Mode::Command => Stage::NewMail,
                Errand::Judge | Errand::AwaitMove { .. } => return None,
            };
            Some((stage, Due { place, id: entry.id, arrived: entry.arrived.into() }))
        })
    }

    async fn run_batch(&mut self, batch: &[Due]) -> Result<()> {
        let mut by_folder: BTreeMap<FolderId, BTreeMap<u32, &Due>> = BTreeMap::new();
        for due in batch {
            by_folder.entry(due.place.folder).or_default().insert(due.place.uid, due);
        }
        let mut messages = HashMap::new();
        for (folder, wanted) in by_folder {
            if self.account.is_stopping() {
                return Ok(());
            }
            if self.enter(folder, false).await?.is_none() {
                continue;
            }
            let uids: Vec<u32> = wanted.keys().copied().collect();
            let mut flags = Vec::new();
            let standing = &mut *self.standing;
            let read = self.connection.read_contents(&uids, &mut standing.unfetchable, |content| {
                let Some(due) = wanted.get(&content.uid) else { return };
                standing.in_hand = Some(due.id);
                messages.insert(due.place, Message::parse(content.raw, due.id, due.arrived));
                flags.extend(content.flags.map(|flags| (content.uid, flags)));
            });
            read.await?;
            self.ledger()?.observer.flags_changed(folder, flags, time::now());
        }
        let permissions = Permissions {
            can_move: self.connection.can_move(),
            mark: self.mark.clone(),
            dry_run: self.account.mode == Mode::DryRun,
        };
        for due in batch {
            let Some(message) = messages.remove(&due.place) else {
                self.postponed.insert(due.place);
                continue;
            };
            self.standing.in_hand = Some(due.id);
            // Locked for one message at a time, so that commands are answered in between.
            let mut ledger = self.ledger()?;
            let first_record = ledger.journal.next_id();
            ledger.run_errand(due.place, message, &permissions, time::now())?;
            self.fresh.extend(first_record..ledger.journal.next_id());
        }
        self.standing.in_hand = None;
        Ok(())
    }
}
