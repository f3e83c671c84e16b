//! A quicker instance files mail before this one has seen it in INBOX, so there is no race to lose. Such mail looks
//! like that of the owner's Sieve script, except that it has used up a UID in INBOX.

use std::collections::HashMap;

use super::Observer;
use crate::flags::Flags;
use crate::lesson::FolderId;
use crate::mailbox::{Marks, Place};
use crate::message::Message;
use crate::policy::Occasion;
use crate::session::Result;
use crate::session::rival::Race;
use crate::time;

/// UIDs in INBOX whose mail was never seen there.
#[derive(Default)]
pub(super) struct SkippedUids {
    highest: u32,
    highest_counted: u32,
}

impl SkippedUids {
    /// `new` are the ascending UIDs that have appeared since the highest was `top`.
    pub fn note(&mut self, mut top: u32, new: &[u32]) {
        for &uid in new {
            if uid - 1 > top {
                self.highest = self.highest.max(uid - 1);
            }
            top = top.max(uid);
        }
    }

    fn take_new(&mut self) -> bool {
        std::mem::replace(&mut self.highest_counted, self.highest) < self.highest
    }
}

impl Observer<'_> {
    /// For messages that are about to have their first look.
    pub async fn notice_bypass(&mut self, messages: &HashMap<Place, Message>) -> Result<()> {
        if !self.may_be_a_rivals_work(messages)? {
            return Ok(());
        }
        let inbox = self.line.connection.statuses(&["INBOX"]).await?[0].unwrap_or_default();
        let account = self.line.account()?;
        if inbox.next_uid > 0 && account.mailbox().unindexed(FolderId::INBOX, inbox.messages) <= 0 {
            let top = account.folders().cursor(FolderId::INBOX).top_uid();
            self.skipped_uids.note(top, &[inbox.next_uid]);
        }
        if self.skipped_uids.take_new() {
            let latest_intent = account.actions().next_id() - 1;
            self.line.standing.rival.heed(
                &[(latest_intent, Race::Lost)],
                self.line.round_began,
                time::now(),
            );
        }
        Ok(())
    }

    fn may_be_a_rivals_work(&self, messages: &HashMap<Place, Message>) -> Result<bool> {
        let account = self.line.account()?;
        let index = account.mailbox().index();
        let filtered = messages.iter().filter(|(place, _)| {
            index.get(**place).is_some_and(|entry| entry.history.marks.contains(Marks::FILTERED))
        });
        // Where all folders draw on one run of UIDs, a gap in INBOX means nothing.
        let follows_on = |&Place { folder, uid }: &Place| {
            uid == 1 || index.get(Place { folder, uid: uid - 1 }).is_some()
        };
        // A filter that does what mailroost would not do is no rival.
        let would_file = |(place, message): (&Place, &Message)| {
            let route = account.router(&self.line.config).route_again(
                message,
                Occasion::Arrival(Flags::empty()),
                time::now(),
            );
            route.destination() == Some(place.folder)
        };
        Ok(filtered.clone().all(|(place, _)| follows_on(place))
            && filtered.into_iter().any(would_file))
    }
}
