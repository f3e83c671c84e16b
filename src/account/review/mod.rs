//! Brings the schedule into line with the mailbox, and sets going what is due.
//!
//! It goes by what lies in the folders and not by the changes that were seen, so no message is ever without its
//! appointment. A message is looked at when its entries change or its time comes, and all are when the grounds change.

mod ageing;
mod asides;
mod holds;
mod snoozes;

pub(super) use ageing::Candidates;

use std::collections::{BTreeMap, BTreeSet};

use super::diary::Diary;
use super::learning::Learning;
use super::{Effect, Permissions};
use crate::actions::AGEING;
use crate::actions::Actions;
use crate::config::AccountConfig;
use crate::lesson::FolderId;
use crate::mailbox::{Folders, Mailbox};
use crate::message::Identity;
use crate::policy;
use crate::policy::{Letter, Timetable};
use crate::role::Role;
use crate::store::{Result, Store};
use crate::time::Timestamp;

/// Messages that are set going in one review. The store holds a batch in memory at many times its size.
const MOST_AT_ONCE: usize = 500;

/// What every appointment depends on.
#[derive(PartialEq)]
pub(super) struct Grounds {
    config: AccountConfig,
    permissions: Permissions,
    /// INBOX and the snooze folders, each with its name and whether it is indexed in full.
    folders: BTreeMap<FolderId, (String, bool)>,
    /// The folders that get screened, muted and aged mail.
    screen: Option<FolderId>,
    mute: Option<FolderId>,
    archive: Option<FolderId>,
    /// Each `archive_after`.
    ages: BTreeMap<FolderId, i64>,
    is_indexed: bool,
}

impl Grounds {
    pub fn of(
        config: &AccountConfig,
        permissions: &Permissions,
        folders: &Folders,
        served: &BTreeSet<FolderId>,
    ) -> Self {
        let describe = |&id| {
            let cursor = folders.cursor(id);
            (id, (folders.name(id).to_owned(), !cursor.is_unopened() && !cursor.is_backfilling()))
        };
        let [screen, mute, archive] = [Role::Screen, Role::Mute, Role::Archive]
            .map(|role| policy::destination(folders, role));
        let ageing =
            folders.iter().filter(|(_, it)| !config.folders.is_empty() && policy::may_age(it.role));
        let ages =
            ageing.filter_map(|(id, it)| Some((id, config.archive_after(&it.name)?))).collect();
        let is_indexed = !folders.is_backfilling();
        let folders = served.iter().chain([&FolderId::INBOX]).map(describe).collect();
        Self {
            config: config.clone(),
            permissions: permissions.clone(),
            folders,
            screen,
            mute,
            archive,
            ages,
            is_indexed,
        }
    }

    fn snooze_folders(&self) -> impl Iterator<Item = (FolderId, &str)> {
        self.folders
            .iter()
            .filter(|(id, _)| **id != FolderId::INBOX)
            .map(|(&id, (name, _))| (id, &**name))
    }
}

pub(super) struct Review<'a> {
    store: &'a Store,
    mailbox: &'a mut Mailbox,
    actions: &'a mut Actions,
    diary: &'a Diary,
    learning: &'a mut Learning,
    grounds: &'a Grounds,
    now: Timestamp,
    timetables: BTreeMap<FolderId, Timetable<'a>>,
    /// With their numbers. They are read only if a new timer needs them.
    letters: Option<Vec<(u64, Letter)>>,
    effects: Vec<Effect>,
}

impl<'a> Review<'a> {
    pub fn new(
        store: &'a Store,
        mailbox: &'a mut Mailbox,
        actions: &'a mut Actions,
        diary: &'a Diary,
        learning: &'a mut Learning,
        grounds: &'a Grounds,
        now: Timestamp,
    ) -> Self {
        let timetables = grounds
            .snooze_folders()
            .map(|(id, name)| (id, Timetable::of(name, &grounds.config)))
            .collect();
        Self {
            store,
            mailbox,
            actions,
            diary,
            learning,
            grounds,
            now,
            timetables,
            letters: None,
            effects: Vec::new(),
        }
    }

    /// With `is_whole`, every message that has an appointment or may need one.
    pub fn run(mut self, is_whole: bool) -> Result<Vec<Effect>> {
        let mut messages = self.mailbox.take_touched();
        if is_whole {
            self.actions.schedule_mut().retry_all();
            messages.extend(self.actions.schedule().messages());
            let served =
                self.timetables.keys().chain(&self.grounds.screen).chain(&self.grounds.mute);
            messages.extend(
                served.flat_map(|&id| self.mailbox.index().folder(id)).map(|(_, entry)| entry.id),
            );
        }
        let due = self.actions.schedule_mut().take_due(self.now, MOST_AT_ONCE);
        let is_time_to_age = is_whole || due.contains(&AGEING.0);
        messages.extend(due);
        let mut has_new_mute = false;
        for id in messages {
            self.review_hold(id)?;
            self.review_snoozes(id)?;
            has_new_mute |= self.review_aside(id)?;
            self.review_age(id);
        }
        if has_new_mute {
            self.gather_muted()?;
        }
        if is_time_to_age {
            self.age()?;
        }
        Ok(self.effects)
    }

    /// See `Mailbox::time_for`.
    fn time_for(&self, id: Identity) -> Timestamp {
        let arrived = self.mailbox.index().copies(id).next().map_or(0, |(_, it)| it.arrived.into());
        self.mailbox.time_for(arrived, self.now)
    }
}
