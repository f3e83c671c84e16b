//! Fetches the messages that have a `Todo`, and hands them to the account in the right order.

mod first_start;

use std::collections::{BTreeMap, HashMap};

use super::observer::Observer;
use super::{Mode, Result};
use crate::account::Account;
use crate::imap::{Shut, Stop};
use crate::lesson::FolderId;
use crate::mailbox::{Place, Todo};
use crate::message::{Identity, Message};
use crate::store::Spool;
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
struct Due {
    pub place: Place,
    pub id: Identity,
    pub arrived: Timestamp,
    /// Where the owner moved it from.
    origin: Option<FolderId>,
}

pub(super) struct Worker<'s, 'a> {
    pub observer: &'s mut Observer<'a>,
    /// The first start's lessons, while they are being fetched.
    pub spool: &'s mut Option<Spool>,
}

impl Worker<'_, '_> {
    /// Runs one batch of each stage. Returns whether there was any.
    pub(super) async fn run_todos(&mut self) -> Result<bool> {
        let mut worked = false;
        for stage in
            [Stage::FirstStart, Stage::Sample, Stage::Lessons, Stage::NewMail, Stage::Background]
        {
            let mut due: Vec<Due> = self
                .due(&*self.observer.line.account()?)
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

    pub(super) fn has_todos(&self) -> Result<bool> {
        Ok(self.due(&*self.observer.line.account()?).next().is_some())
    }

    fn due<'l>(&'l self, account: &'l Account) -> impl Iterator<Item = (Stage, Due)> + 'l {
        account.mailbox().index().todos().filter_map(|(place, entry)| {
            let stage = match entry.todo()? {
                _ if self.observer.is_postponed(place)
                    || self.observer.line.standing.shunned.contains(&entry.id) =>
                {
                    return None;
                }
                Todo::FirstLook(_) | Todo::Sent if !account.is_primed() => Stage::FirstStart,
                Todo::FirstLook(_) | Todo::Snooze => Stage::Background,
                Todo::Sample(_) => Stage::Sample,
                Todo::Teach(_) | Todo::PutBack(_) | Todo::Sent => Stage::Lessons,
                Todo::Judge if self.observer.line.handle.mode != Mode::Command => Stage::NewMail,
                // Before new mail, which may be of the thread.
                Todo::Enrol => Stage::Lessons,
                Todo::Release | Todo::Follow | Todo::Age if self.observer.line.handle.acts() => {
                    Stage::Background
                }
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
    async fn fetch_messages(
        &mut self,
        batch: &[Due],
        mut take: impl FnMut(&Due, Message),
    ) -> Result<()> {
        let (mut folders, mut stops, mut wanted) = (Vec::new(), Vec::new(), BTreeMap::new());
        for run in batch.chunk_by(|a, b| a.place.folder == b.place.folder) {
            let id = run[0].place.folder;
            let Some(folder) = self.observer.line.watched(id)? else { continue };
            wanted.extend(run.iter().map(|due| ((stops.len(), due.place.uid), due)));
            stops.push(Stop::new(
                &folder.wire,
                folder.cursor().validity(),
                self.observer.line.opens_writable(id),
            ));
            folders.push((id, folder));
        }
        let (spots, mut flags) =
            (Vec::from_iter(wanted.keys().copied()), vec![Vec::new(); stops.len()]);
        let standing = &mut *self.observer.line.standing;
        let read = self.observer.line.connection.read_texts_in(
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
            self.observer
                .line
                .account()?
                .observe(time::now(), |mailbox| mailbox.flags_are(id, flags, |_| None));
            match stop.shut {
                Some(Shut::Refused(refusal)) => {
                    self.observer.tolerate(id, &folder, Err(refusal.into()))?;
                }
                Some(Shut::Renumbered) => _ = self.observer.look_again(id),
                None => {}
            }
        }
        Ok(())
    }

    async fn run_batch(&mut self, stage: Stage, batch: &[Due]) -> Result<()> {
        if self.observer.line.handle.is_stopping() {
            return Ok(());
        }
        let mut messages = HashMap::new();
        self.fetch_messages(batch, |due, message| drop(messages.insert(due.place, message)))
            .await?;
        if stage == Stage::Background {
            self.observer.notice_bypass(&messages).await?;
        }
        if stage == Stage::Sample {
            let sample: Vec<_> =
                messages.iter().map(|(&place, message)| (place, message)).collect();
            let effect = self.observer.line.account()?.weigh_sample(&sample, time::now())?;
            self.observer.line.take_effects(effect);
        }
        batch.iter().try_for_each(|due| self.hand_over(due, messages.remove(&due.place)))
    }

    /// The account is locked for one message at a time, so that commands are answered in between.
    fn hand_over(&mut self, due: &Due, message: Option<Message>) -> Result<()> {
        let Some(message) = message else {
            self.observer.postpone([due.place]);
            return Ok(());
        };
        let permissions = self.observer.permissions();
        self.observer.line.standing.in_hand = Some(due.id);
        let effects = self.observer.line.account()?.carry_out(
            due.place,
            message,
            &self.observer.line.config,
            &permissions,
            time::now(),
        )?;
        self.observer.line.take_effects(effects);
        self.observer.line.standing.in_hand = None;
        Ok(())
    }
}
