//! Lessons from mail that merely sits there: the first start's sample, and mail read and left.

use super::{Errand, Flags, Marks, Observer, Phase, Place};
use crate::folder_role::Role;
use crate::learn::{FolderId, Lesson, Strength};
use crate::time::{DAY, Timestamp};

/// The most messages of one folder that the first start learns from.
const SAMPLE_LIMIT: u32 = 500;
/// Shared by the owner's folders, within `FILED_SAMPLE`.
const FILED_BUDGET: u32 = 3000;
const FILED_SAMPLE: (u32, u32) = (20, 300);
/// Read mail that stays put this long is where it belongs.
const SETTLED_AFTER: i64 = 3 * DAY;

impl Observer {
    /// How many of the folder's newest messages the first start learns from.
    pub fn sample_size(&self, folder: FolderId) -> u32 {
        match self.folders.role(folder) {
            Role::Inbox | Role::Junk | Role::Sent => SAMPLE_LIMIT,
            Role::Filed => {
                let filed =
                    self.folders.iter().filter(|(_, folder)| folder.role == Role::Filed).count()
                        as u32;
                (FILED_BUDGET / filed.max(1)).clamp(FILED_SAMPLE.0, FILED_SAMPLE.1)
            }
            _ => 0,
        }
    }

    /// Picks the newest mail of a folder that has yet to teach anything.
    pub fn sample(&mut self, folder: FolderId, now: Timestamp) {
        let Some(state) = self
            .folders
            .get(folder)
            .filter(|state| !state.sampled && state.phase != Phase::Unopened)
        else {
            return;
        };
        let (role, size) = (state.role, self.sample_size(folder));
        let newest: Vec<Place> =
            self.index.folder(folder).rev().take(size as usize).map(|(place, _)| place).collect();
        for place in newest {
            self.index.update(place, |entry| {
                let ours = entry.history.action != 0 || entry.flags.contains(Flags::SIEVE);
                let taught = entry.history.taught;
                if ours || entry.errand.is_some() || taught.filing.is_some() || entry.teaches_spam()
                {
                    return;
                }
                if taught.verdict.is_some() {
                    // Its folder has come back, or has been opted in.
                    if role == Role::Filed {
                        entry.set_errand(Errand::Teach(Lesson {
                            verdict: taught.verdict,
                            ..Lesson::filed(folder, Strength::Ordinary)
                        }));
                    }
                    return;
                }
                let read = entry.flags.contains(Flags::SEEN);
                entry.left_since = if read { entry.arrived } else { 0 };
                entry.set_errand(match role {
                    Role::Sent => Errand::Sent,
                    Role::Junk => Errand::FirstLook(Lesson::spam(Strength::Ordinary)),
                    _ if entry.flags.contains(Flags::JUNK) => {
                        Errand::FirstLook(Lesson::spam(Strength::Ordinary))
                    }
                    Role::Filed => Errand::FirstLook(Lesson::filed(folder, Strength::Ordinary)),
                    _ if read && now - i64::from(entry.arrived) >= SETTLED_AFTER => {
                        Errand::FirstLook(Lesson::filed(folder, Strength::Weak))
                    }
                    // Unread mail proves nothing, but it has a priority.
                    _ => Errand::FirstLook(Lesson::default()),
                });
            });
        }
        self.folders.update(folder, |state| state.sampled = size > 0);
    }

    /// Finds mail that was read and then left in INBOX, or where mailroost put it.
    pub fn age(&mut self, now: Timestamp) {
        let mut settled = Vec::new();
        for (id, folder) in self.folders.iter() {
            let lesson = match folder.role {
                Role::Inbox | Role::Filed => Lesson::filed(id, Strength::Weak),
                Role::Junk => Lesson::spam(Strength::Weak),
                _ => continue,
            };
            let entries = self.index.folder(id).filter(|(_, entry)| {
                entry.left_since != 0
                    && now - i64::from(entry.left_since) >= SETTLED_AFTER
                    && (id == FolderId::INBOX || entry.history.marks.contains(Marks::AUTO_PLACED))
                    && !entry.flags.contains(Flags::DELETED)
                    && entry.errand.is_none()
                    && entry.history.taught.filing.is_none()
                    && !entry.teaches_spam()
            });
            let keep_verdict =
                |taught: Lesson| Lesson { verdict: taught.verdict.or(lesson.verdict), ..lesson };
            settled
                .extend(entries.map(|(place, entry)| (place, keep_verdict(entry.history.taught))));
        }
        for (place, lesson) in settled {
            self.index.update(place, |entry| {
                entry.left_since = 0;
                entry.set_errand(Errand::Teach(lesson));
            });
        }
    }
}
