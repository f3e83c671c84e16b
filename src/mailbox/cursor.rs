//! How far a folder has been read, and so what to ask the server next.

use serde::{Deserialize, Serialize};

use crate::imap::{FolderStatus, Since};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Phase {
    /// It was there before mailroost, and what it holds is no news.
    #[default]
    Unopened,
    /// Messages up to `top_uid` are still being indexed, newest first.
    Backfilling,
    Complete,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    phase: Phase,
    validity: u32,
    /// The highest UID ever seen under `validity`.
    top_uid: u32,
    /// Every change up to here has been seen.
    modseq: u64,
    /// Messages that the server counts but does not show.
    hidden: u32,
    /// As it was before the latest look.
    status: Option<FolderStatus>,
}

/// Why a folder is to be looked at, and so how closely.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    /// Even if it is open: the open view may lag behind what prompted the look.
    pub reopen: bool,
    /// Without CONDSTORE, flag changes are found only by listing every message.
    pub all_flags: bool,
    /// List every message in any case.
    pub recount: bool,
    /// What the listing showed, to be remembered once the folder has been read.
    pub status: Option<FolderStatus>,
}

impl Look {
    /// One that does for both.
    pub fn and(self, later: Self) -> Self {
        Self {
            reopen: self.reopen || later.reopen,
            all_flags: self.all_flags || later.all_flags,
            recount: self.recount || later.recount,
            status: later.status.or(self.status),
        }
    }
}

/// What a folder showed when it was opened.
#[derive(Clone, Copy, Debug)]
pub struct Opened {
    pub validity: u32,
    pub exists: u32,
    pub modseq: u64,
    /// For this look, so that `modseq` is current.
    pub just_now: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scan {
    /// It may have been renamed and another made in its place, which only a listing can tell.
    ListFolders,
    /// Draw the line between backlog and news.
    Baseline {
        renumbered: bool,
    },
    CompareAll,
    ChangesSince(u64),
    FromUid(u32),
    Unchanged,
}

impl Scan {
    /// The part of the folder that it lists.
    pub fn listing(self) -> Option<Since> {
        match self {
            Self::CompareAll => Some(Since::Uid(1)),
            Self::ChangesSince(modseq) => Some(Since::Modseq(modseq)),
            Self::FromUid(uid) => Some(Since::Uid(uid)),
            Self::ListFolders | Self::Baseline { .. } | Self::Unchanged => None,
        }
    }
}

impl Cursor {
    /// For a folder made since the first start: all that is in it is news.
    pub fn of_new_folder() -> Self {
        Self { phase: Phase::Complete, ..Self::default() }
    }

    pub fn is_unopened(&self) -> bool {
        self.phase == Phase::Unopened
    }

    pub fn is_backfilling(&self) -> bool {
        self.phase == Phase::Backfilling
    }

    pub fn validity(&self) -> u32 {
        self.validity
    }

    pub fn top_uid(&self) -> u32 {
        self.top_uid
    }

    pub fn hidden(&self) -> u32 {
        self.hidden
    }

    pub fn hides_mail(&self) -> bool {
        self.hidden > 0
    }

    /// As of the latest listing.
    pub fn messages(&self) -> u32 {
        self.status.map_or(0, |status| status.messages)
    }

    pub fn status(&self) -> Option<FolderStatus> {
        self.status
    }

    /// For choosing a scan before the folder is open. It is taken to have mail.
    pub fn as_last_opened(&self) -> Opened {
        Opened { validity: self.validity, exists: 1, modseq: self.modseq, just_now: false }
    }

    /// The look that a listing calls for, if any. A `thorough` one trusts no summary that could hide a change.
    pub fn look_after(
        &self,
        listed: Option<FolderStatus>,
        thorough: bool,
        recount: bool,
    ) -> Option<Look> {
        // Without CONDSTORE or UIDNEXT, a folder can change behind an unchanged summary.
        let vague = |status: FolderStatus| status.modseq == 0 || status.next_uid == 0;
        let recount = self.hides_mail() && (thorough || recount);
        (listed.is_none_or(|it| thorough && vague(it)) || listed != self.status || recount)
            .then_some(Look { reopen: true, all_flags: true, recount, status: listed })
    }

    pub fn scan(&self, open: Opened, look: Look, may_be_renamed: bool) -> Scan {
        let renumbered = self.validity != 0 && self.validity != open.validity;
        let listed =
            self.status.is_none() || look.status.is_some_and(|it| it.validity == open.validity);
        if renumbered && may_be_renamed && !listed {
            return Scan::ListFolders;
        }
        if renumbered || self.is_unopened() {
            return Scan::Baseline { renumbered };
        }
        let incremental = self.modseq > 0 && open.modseq >= self.modseq;
        let restored = open.modseq < self.modseq;
        if look.recount || restored || open.exists == 0 || (!incremental && look.all_flags) {
            Scan::CompareAll
        } else if !incremental {
            Scan::FromUid(self.top_uid.saturating_add(1))
        } else if open.just_now && open.modseq == self.modseq {
            Scan::Unchanged
        } else {
            Scan::ChangesSince(self.modseq)
        }
    }

    /// How many more messages the folder has than are accounted for.
    pub(super) fn unindexed(&self, exists: u32, indexed: u32) -> i64 {
        i64::from(exists) - i64::from(indexed) - i64::from(self.hidden)
    }

    pub fn has_unseen_arrivals(&self, status: Option<FolderStatus>) -> bool {
        status.is_none_or(|status| status.next_uid == 0 || status.next_uid - 1 > self.top_uid)
    }

    /// The next listing shows the folder as changed.
    pub fn await_listing(&mut self) {
        self.status = None;
    }

    pub fn draw_baseline(&mut self, validity: u32, top_uid: u32, all_indexed: bool) {
        let phase = if all_indexed { Phase::Complete } else { Phase::Backfilling };
        (self.phase, self.validity, self.top_uid) = (phase, validity, top_uid);
    }

    pub fn finish_backfill(&mut self) {
        self.phase = Phase::Complete;
    }

    /// The UIDs that are about to be indexed hold under this.
    pub fn begin_scan(&mut self, open: Opened) {
        self.validity = open.validity;
    }

    pub fn finish_scan(&mut self, open: Opened, look: Look) {
        (self.modseq, self.status) = (open.modseq, look.status.or(self.status));
    }

    pub fn saw_uid(&mut self, uid: u32) {
        self.top_uid = self.top_uid.max(uid);
    }

    /// The server counts this many more messages than it shows, or if negative fewer than it did.
    pub fn note_hidden(&mut self, more: i64) {
        self.hidden = (i64::from(self.hidden) + more).max(0) as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATUS: FolderStatus =
        FolderStatus { validity: 7, messages: 3, next_uid: 10, unseen: 0, modseq: 50 };
    const OPEN: Opened = Opened { validity: 7, exists: 3, modseq: 50, just_now: true };

    fn read(open: Opened, status: FolderStatus) -> Cursor {
        let mut cursor = Cursor::default();
        assert_eq!(cursor.scan(open, Look::default(), true), Scan::Baseline { renumbered: false });
        cursor.draw_baseline(open.validity, 9, true);
        cursor.finish_scan(open, Look { status: Some(status), ..Look::default() });
        cursor
    }

    #[test]
    fn it_asks_for_no_more_than_it_must() {
        let scan = |open| read(OPEN, STATUS).scan(open, Look::default(), true);
        assert_eq!(scan(OPEN), Scan::Unchanged);
        assert_eq!(scan(Opened { just_now: false, ..OPEN }), Scan::ChangesSince(50));
        assert_eq!(scan(Opened { modseq: 51, ..OPEN }), Scan::ChangesSince(50));
        assert_eq!(scan(Opened { modseq: 49, ..OPEN }), Scan::CompareAll, "it was restored");
        assert_eq!(scan(Opened { exists: 0, ..OPEN }), Scan::CompareAll);
    }

    #[test]
    fn without_condstore_only_a_full_listing_shows_flags() {
        let (open, status) = (Opened { modseq: 0, ..OPEN }, FolderStatus { modseq: 0, ..STATUS });
        let cursor = read(open, status);
        assert_eq!(cursor.scan(open, Look::default(), true), Scan::FromUid(10));
        assert_eq!(cursor.look_after(Some(status), false, false), None);
        let look = cursor.look_after(Some(status), true, false).unwrap();
        assert_eq!(cursor.scan(open, look, true), Scan::CompareAll);
        assert_eq!(read(OPEN, STATUS).look_after(Some(STATUS), true, true), None);
    }

    #[test]
    fn a_renumbered_folder_waits_for_a_listing_if_it_may_be_another() {
        let (mut cursor, open) = (read(OPEN, STATUS), Opened { validity: 8, ..OPEN });
        assert_eq!(cursor.scan(open, Look::default(), false), Scan::Baseline { renumbered: true });
        assert_eq!(cursor.scan(open, Look::default(), true), Scan::ListFolders);
        cursor.await_listing();
        assert_eq!(cursor.scan(open, Look::default(), true), Scan::Baseline { renumbered: true });
    }

    #[test]
    fn hidden_mail_is_accounted_for_and_recounted_now_and_then() {
        let mut cursor = read(OPEN, STATUS);
        cursor.note_hidden(cursor.unindexed(3, 2));
        assert_eq!(cursor.unindexed(3, 2), 0);
        assert_eq!(cursor.look_after(Some(STATUS), false, false), None);
        assert!(cursor.look_after(Some(STATUS), false, true).unwrap().recount);
    }
}
