//! Fetches the messages that have a `Todo`, and hands them to the account in the right order.

use std::collections::{BTreeMap, HashMap};

use super::{Mode, Result, Session};
use crate::account::{Account, Permissions};
use crate::imap::{Shut, Stop};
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

/// Few enough that new mail's flags are still fresh when it is moved.
const BATCH: usize = 200;
const LARGEST_BATCH: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Due {
    pub place: Place,
    pub id: Identity,
    pub arrived: Timestamp,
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
            let size = if stage == Stage::NewMail {
                BATCH
            } else {
                (due.len() / 20).clamp(BATCH, LARGEST_BATCH)
            };
            if stage == Stage::FirstStart {
                if due.is_empty() {
                    self.finish_first_start()?;
                    continue;
                }
                return self.advance_first_start(due).await.map(|()| true);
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
            if stage == Stage::NewMail && !due.is_empty() {
                break;
            }
        }
        Ok(worked)
    }

    pub(super) fn permissions(&self) -> Permissions {
        Permissions {
            can_move: self.connection.can_move(),
            mark: self.mark.clone(),
            acts: self.handle.acts(),
            wakes: matches!(self.handle.mode, Mode::Daemon | Mode::Sync)
                && self.connection.can_move(),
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
                // Before new mail, which may be of the thread.
                Todo::Enrol => Stage::Lessons,
                Todo::Release | Todo::Follow | Todo::Age if self.handle.acts() => Stage::Background,
                Todo::Judge
                | Todo::Release
                | Todo::Follow
                | Todo::Age
                | Todo::AwaitMove { .. }
                | Todo::Dragged(_) => {
                    return None;
                }
            };
            let origin = entry.drag.as_ref().map(|drag| drag.from);
            Some((stage, Due { place, id: entry.id, arrived: entry.arrived.into(), origin }))
        })
    }

    /// Hands over those that can be fetched.
    pub(super) async fn fetch_messages(
        &mut self,
        batch: &[Due],
        mut take: impl FnMut(&Due, Message),
    ) -> Result<()> {
        let (mut folders, mut stops, mut wanted) = (Vec::new(), Vec::new(), BTreeMap::new());
        for run in batch.chunk_by(|a, b| a.place.folder == b.place.folder) {
            let id = run[0].place.folder;
            let Some(folder) = self.watched(id)? else { continue };
            wanted.extend(run.iter().map(|due| ((stops.len(), due.place.uid), due)));
            stops.push(Stop::new(
                &folder.wire,
                folder.cursor().validity(),
                self.opens_writable(id),
            ));
            folders.push((id, folder));
        }
        let (spots, mut flags) =
            (Vec::from_iter(wanted.keys().copied()), vec![Vec::new(); stops.len()]);
        let standing = &mut *self.standing;
        let read = self.connection.read_texts_in(
            &mut stops,
            &spots,
            &mut standing.unfetchable,
            |content| {
                let Some(due) = wanted.get(&(content.stop, content.uid)) else { return };
                standing.in_hand = Some(due.id);
                take(due, Message::parse(content.raw, due.id, due.arrived));
                standing.in_hand = None;
                flags[content.stop].extend(content.flags.map(|flags| (content.uid, flags)));
            },
        );
        read.await?;
        for (((id, folder), stop), flags) in folders.into_iter().zip(stops).zip(flags) {
            self.account()?.observe(time::now(), |mailbox| mailbox.flags_are(id, flags, |_| None));
            match stop.shut {
                Some(Shut::Refused(refusal)) => {
                    self.tolerate(id, &folder, Err(refusal.into()))?;
                }
                Some(Shut::Renumbered) => drop(self.stale.entry(id).or_default()),
                None => {}
            }
        }
        Ok(())
    }

    async fn run_batch(&mut self, stage: Stage, batch: &[Due]) -> Result<()> {
        if self.handle.is_stopping() {
            return Ok(());
        }
        let mut messages = HashMap::new();
        self.fetch_messages(batch, |due, message| drop(messages.insert(due.place, message)))
            .await?;
        if stage == Stage::Background {
            self.notice_bypass(&messages).await?;
        }
        if stage == Stage::Sample {
            let sample: Vec<_> =
                messages.iter().map(|(&place, message)| (place, message)).collect();
            let effect = self.account()?.weigh_sample(&sample, time::now())?;
            self.take_effects(effect);
        }
        batch.iter().try_for_each(|due| self.hand_over(due, messages.remove(&due.place)))
    }

    /// The account is locked for one message at a time, so that commands are answered in between.
    pub(super) fn hand_over(&mut self, due: &Due, message: Option<Message>) -> Result<()> {
        let Some(message) = message else {
            self.postponed.insert(due.place);
            return Ok(());
        };
        let permissions = self.permissions();
        self.standing.in_hand = Some(due.id);
        let effects = self.account()?.carry_out(
            due.place,
            message,
            &self.config,
            &permissions,
            time::now(),
        )?;
        self.take_effects(effects);
        self.standing.in_hand = None;
        Ok(())
    }
}
