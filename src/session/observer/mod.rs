//! Keeps the index in step with the server. It alone knows which folders need a look.

mod backfill;
mod bypass;
mod flood;
mod listing;
mod rename;
mod rota;
mod scan;
mod together;

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use bypass::SkippedUids;
use flood::Flood;
use rota::Rota;
use tokio::time::Instant;

use super::{Line, Mode, Result};
use crate::account::Permissions;
use crate::lesson::FolderId;
use crate::mailbox::{Look, Place};
use crate::policy::Shortcoming;
use crate::time::{self, Timestamp};

const HOUSEKEEPING: Duration = Duration::from_secs(3600);

pub(super) struct Observer<'a> {
    pub line: Line<'a>,
    /// Folders to look at.
    stale: BTreeMap<FolderId, Look>,
    /// Folders whose look waits until their many arrivals are indexed.
    floods: BTreeMap<FolderId, Flood>,
    /// Folders that the server would not open, and why.
    closed: BTreeMap<FolderId, Shortcoming>,
    /// Todos whose message could not be fetched.
    postponed: HashSet<Place>,
    /// The visit during which INBOX was last looked at.
    inbox_visit: u64,
    /// The importance mark, if INBOX keeps it.
    mark: Option<String>,
    skipped_uids: SkippedUids,
    rota: Rota,
    next_listing: Instant,
    next_housekeeping: Instant,
    /// When a copy that may be half of a move has waited long enough, by the wall clock.
    next_settling: Option<Timestamp>,
    /// The next listing trusts no summary that could hide a change.
    thorough: bool,
    /// Of the latest listing.
    fingerprint: u64,
}

impl<'a> Observer<'a> {
    pub fn new(line: Line<'a>) -> Self {
        Self {
            line,
            stale: BTreeMap::new(),
            floods: BTreeMap::new(),
            closed: BTreeMap::new(),
            postponed: HashSet::new(),
            inbox_visit: 0,
            mark: None,
            skipped_uids: SkippedUids::default(),
            rota: Rota::default(),
            next_listing: Instant::now(),
            next_housekeeping: Instant::now(),
            next_settling: None,
            thorough: true,
            fingerprint: 0,
        }
    }

    pub fn look_again(&mut self, id: FolderId) -> &mut Look {
        self.stale.entry(id).or_default()
    }

    pub fn list_now(&mut self) {
        self.next_listing = Instant::now();
    }

    pub fn list_thoroughly(&mut self) {
        self.thorough = true;
        self.list_now();
    }

    pub fn try_everything_again(&mut self) -> Result<()> {
        self.list_thoroughly();
        self.postponed.clear();
        self.retry_unfetchable(true)
    }

    pub fn postpone(&mut self, places: impl IntoIterator<Item = Place>) {
        self.postponed.extend(places);
    }

    pub fn is_postponed(&self, place: Place) -> bool {
        self.postponed.contains(&place)
    }

    pub fn is_up_to_date(&self) -> bool {
        self.stale.is_empty()
    }

    pub fn has_floods(&self) -> bool {
        !self.floods.is_empty()
    }

    /// Leaving INBOX hides what happens in it, so coming back means looking again.
    pub fn has_left_inbox(&self) -> bool {
        self.line.connection.selected().is_none_or(|open| open.visit != self.inbox_visit)
    }

    pub fn closed(&self) -> &BTreeMap<FolderId, Shortcoming> {
        &self.closed
    }

    pub fn next_listing(&self) -> Instant {
        self.next_listing
    }

    pub fn next_settling(&self) -> Option<Timestamp> {
        self.next_settling
    }

    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub fn permissions(&self) -> Permissions {
        let Line { handle, connection, .. } = &self.line;
        Permissions {
            can_move: connection.can_move(),
            mark: self.mark.clone(),
            acts: handle.acts(),
            wakes: matches!(handle.mode, Mode::Daemon | Mode::Sync) && connection.can_move(),
        }
    }

    pub fn settle_moves(&mut self) -> Result<()> {
        if self.is_amid_flood() {
            return Ok(());
        }
        let (effects, due) =
            self.line.account()?.settle_moves(time::now(), self.line.standing.has_jobs())?;
        self.next_settling = due;
        self.line.take_effects(effects);
        Ok(())
    }
}
