//! One connection with the account that it serves. Every part of a session works through it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::MappedMutexGuard;
use tokio::time::Instant;

use super::{Bulletin, Handle, Mode, Progress, Result, Standing};
use crate::account::{Account, Effect, Note};
use crate::config::AccountConfig;
use crate::imap::{self, Connection, Namespaces};
use crate::lesson::FolderId;
use crate::mailbox::{Cursor, Folder};
use crate::{store, time};

const PROGRESS_LINE: Duration = Duration::from_secs(3);

pub(super) struct Line<'a> {
    pub handle: &'a Handle,
    pub connection: Connection,
    pub standing: &'a mut Standing,
    pub namespaces: Namespaces,
    /// As of this round.
    pub config: Arc<AccountConfig>,
    pub round_began: Instant,
    /// Intents made from a look taken moments ago, which need no second one.
    pub fresh: BTreeSet<u32>,
    /// Important mail that is announced after the next commit, each with its folder.
    important: Vec<(Note, String)>,
    generation: u64,
    last_progress: Option<Instant>,
}

impl<'a> Line<'a> {
    pub async fn new(
        handle: &'a Handle,
        mut connection: Connection,
        standing: &'a mut Standing,
    ) -> Result<Self> {
        Ok(Self {
            handle,
            namespaces: connection.namespaces().await?,
            connection,
            standing,
            config: handle.config(),
            round_began: Instant::now(),
            fresh: BTreeSet::new(),
            important: Vec::new(),
            generation: handle.generation(),
            last_progress: None,
        })
    }

    /// Returns whether the config has changed.
    pub fn begin_round(&mut self) -> bool {
        self.round_began = Instant::now();
        self.standing.rival.expire(time::now());
        let earlier = std::mem::replace(&mut self.config, self.handle.config());
        !Arc::ptr_eq(&earlier, &self.config)
    }

    pub fn account(&self) -> Result<MappedMutexGuard<'a, Account>> {
        let account = self.handle.account()?;
        if self.handle.generation() != self.generation {
            return Err(store::Error::Io(std::io::Error::other(
                "a write failed, or it has been replaced",
            ))
            .into());
        }
        Ok(account)
    }

    pub fn watched(&self, id: FolderId) -> Result<Option<Folder>> {
        Ok(self.account()?.folders().watched(id).cloned())
    }

    pub fn advance(&self, id: FolderId, step: impl FnOnce(&mut Cursor)) -> Result<()> {
        self.account().map(|mut account| account.mailbox_mut().advance(id, step))
    }

    /// INBOX is kept ready for moves. A dry run cannot change a folder even by mistake.
    pub fn opens_writable(&self, id: FolderId) -> bool {
        id == FolderId::INBOX && self.handle.mode != Mode::DryRun
    }

    pub fn take_effects(&mut self, effects: impl IntoIterator<Item = Effect>) {
        for effect in effects {
            match effect {
                Effect::Intended(id) => drop(self.fresh.insert(id)),
                Effect::Journalled(record) => self.handle.tell(Bulletin::Journalled(&record)),
                Effect::Woken(woken) => self.handle.tell(Bulletin::Woken(&woken)),
                Effect::Important { note, folder } => self.important.push((note, folder)),
            }
        }
    }

    pub fn announce_important(&mut self) {
        for (note, folder) in self.important.drain(..) {
            self.handle.tell(Bulletin::Important { note: &note, folder: &folder });
        }
    }

    pub fn report_progress(&mut self, progress: Progress) {
        if self.last_progress.is_none_or(|last| last.elapsed() > PROGRESS_LINE) {
            self.last_progress = Some(Instant::now());
            self.handle.tell(Bulletin::Progress(&progress));
        }
        self.handle.condition_mut().progress = Some(progress);
    }

    /// By name, with `/` between levels. Also returns why the server would not.
    pub async fn create_folder(&mut self, name: &str) -> Result<std::result::Result<(), String>> {
        let delimiter = self
            .account()?
            .folders()
            .iter()
            .find_map(|(_, folder)| folder.delimiter)
            .unwrap_or('/');
        let wire = self.namespaces.wire_name(&name.replace('/', &delimiter.to_string()));
        Ok(if delimiter != '/' && name.contains(delimiter) {
            Err(format!("on this server a folder's name cannot have {delimiter:?} in it"))
        } else {
            let refusal = verdict(self.connection.create(&wire).await)?;
            refusal.map_err(|why| {
                format!("the server would not create the folder {name:?}; try another name ({why})")
            })
        })
    }
}

/// A "later" too is the answer to the command, which is told why.
pub(super) fn verdict(outcome: imap::Result<()>) -> imap::Result<std::result::Result<(), String>> {
    match outcome {
        Err(later @ imap::Error::Later { .. }) => Ok(Err(later.to_string())),
        outcome => imap::Error::refusal(outcome),
    }
}
