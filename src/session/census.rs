//! Counts everyone in the mailbox as known, before screening begins. An interrupted count starts again.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

use super::{Line, Result};
use crate::imap::Stop;
use crate::mailbox::{Place, Todo};
use crate::message::{Identity, Message};
use crate::people::Screen;
use crate::policy::{self, Holds, Says};
use crate::role::Role;
use crate::time;

/// Headers that are read in one round, which new mail waits for.
const BATCH: usize = 3000;

#[derive(Default)]
pub(super) struct Census {
    /// How far it has got.
    counted: Option<Place>,
}

impl Census {
    /// Returns whether there was anything to do.
    pub async fn advance(&mut self, line: &mut Line<'_>) -> Result<bool> {
        let account = line.account()?;
        if !account.needs_census() || account.folders().is_backfilling() {
            self.counted = None;
            return Ok(false);
        }
        let (folders, index) = (account.folders(), account.mailbox().index());
        let counts = |role| {
            role != Role::Screen
                && role != Role::Quarantine
                && !matches!(policy::meaning(role).says, Says::Spam | Says::Discard)
        };
        let rest = index.within((self.counted.map_or(Unbounded, Excluded), Unbounded));
        let rest = rest.filter(|(place, it)| {
            folders.watched(place.folder).is_some_and(|it| counts(it.role))
                && it.todo() != Some(Todo::Judge)
                && !it.teaches_spam()
        });
        let batch: Vec<Place> = rest.map(|(place, _)| place).take(BATCH).collect();
        let (mut stops, mut spots, mut are_sent) = (Vec::new(), Vec::new(), Vec::new());
        for run in batch.chunk_by(|a, b| a.folder == b.folder) {
            let Some(folder) = folders.get(run[0].folder) else { continue };
            spots.extend(run.iter().map(|place| (stops.len(), place.uid)));
            stops.push(Stop::new(
                &folder.wire,
                folder.cursor().validity(),
                line.opens_writable(run[0].folder),
            ));
            are_sent.push(policy::meaning(folder.role).holds == Holds::Sent);
        }
        drop(account);
        let mut keys = BTreeSet::new();
        let take = |stop: usize, header: &[u8]| {
            keys.extend(Screen::keys_in(
                &Message::parse(header, Identity::default(), 0),
                are_sent[stop],
            ))
        };
        line.connection
            .read_addresses(&mut stops, &spots, &mut line.standing.unfetchable, take)
            .await?;
        line.account()?.count_in(keys, batch.len() < BATCH, time::now());
        self.counted = batch.last().copied();
        Ok(true)
    }
}
