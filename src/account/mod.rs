//! Everything known about one account, kept in step with its store.
//!
//! Changes gather in memory and `commit` writes them as one batch, so the index, the lessons and
//! the journal on disk always agree: after a crash nothing is lost or counted twice.

mod checkpoint;
mod digest_seal;
mod event;
mod folders;
mod format_1;
mod format_2;
mod holding;
mod learning;
mod notes;
mod recent;
mod retention;
mod senders;
mod snoozing;
mod steering;
mod stored;
mod teaching;
mod todos;

use std::path::{Path, PathBuf};

pub use event::Event;
pub use folders::Listing;
use learning::Learning;
pub use notes::Note;
use recent::Recent;
use serde::{Deserialize, Serialize};
use snoozing::Snoozes;
pub use snoozing::{Timer, Woken};
pub use todos::{Effect, Permissions};

use crate::actions::{self, Act, Actions, Cause, MarkChange, Plan, Record, State};
use crate::allocator;
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::imap::Naming;
use crate::learn::{Models, Settings};
use crate::lesson::{FolderId, Lesson};
use crate::mailbox::{Change, Entry, Folders, Index, Mailbox, Marks, Place};
use crate::message::{Message, hash_text};
use crate::policy::{self, Attended, Letter, Mailing, Obstacle, Shortcoming};
use crate::store::{self, Batch, Key, Result, Row, Space, Store};
use crate::time::Timestamp;

const META: Key = (0, 0);
const KEPT_NOTES: u64 = 3000;
const KEPT_LETTERS: u64 = 3000;
const KEPT_MAILINGS: u64 = 10_000;
const KEPT_UNSUBSCRIPTIONS: u64 = 1000;

/// What is remembered of the server for when there is no connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerTraits {
    /// It offers `UTF8=ACCEPT`, which changes how Thunderbird names its folders.
    pub utf8_names: bool,
    /// It has MOVE, which is never left half done.
    pub moves_in_one_step: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Meta {
    /// Keys the digests that identify messages.
    salt: u64,
    first_start: Timestamp,
    /// The first start's lessons have been learned.
    primed: bool,
    server: ServerTraits,
    /// A hash of the keyword that `Flags::MARK` stands for in the index.
    mark: u32,
    /// The store began as format 1.
    has_sized_identities: bool,
    /// Format 2 kept this preference in the store. It waits here until it is moved to the others.
    #[serde(default)]
    snooze_choice: Option<bool>,
}

pub struct Account {
    meta: Meta,
    stored_meta: Option<Meta>,
    mailbox: Mailbox,
    learning: Learning,
    actions: Actions,
    notes: Recent<Note>,
    letters: Recent<Letter>,
    mailings: Recent<Mailing>,
    /// Each sender, and when.
    unsubscribed: Recent<(String, Timestamp)>,
    snoozes: Snoozes,
    /// The owner's attention, gathered so that it makes few events.
    attended: Attended,
    store: Store,
}

/// Where an account's store is.
pub fn directory(state_dir: &Path, account: &str) -> PathBuf {
    state_dir.join("accounts").join(account)
}

impl Account {
    pub fn open(directory: &Path, config: &AccountConfig, now: Timestamp) -> Result<Self> {
        let mut store = Store::open(directory)?;
        store.upgrade(if store.format() == 1 { format_1::convert } else { format_2::convert })?;
        let stored_meta = store.get(Space::Meta, META)?;
        let meta = match stored_meta {
            Some(meta) => meta,
            None => {
                let salt = getrandom::u64().map_err(std::io::Error::other)?;
                Meta { salt, first_start: now, ..Meta::default() }
            }
        };
        let folders = store.load(Space::Folder);
        let folders = folders.map(|item| item.map(|((id, _), it)| (FolderId(id as u32), it)));
        let folders = Folders::restore(folders.collect::<Result<_>>()?);
        // These two take nearly all of a restart's time.
        let (learning, index) = std::thread::scope(|scope| -> Result<_> {
            let index = std::thread::Builder::new().spawn_scoped(scope, || load_index(&store))?;
            let learning = Learning::load(&store, &folders, &settings(config, &folders));
            let index = index.join().unwrap_or(Err(store::Error::Fault));
            Ok((learning?, index?))
        })?;
        Ok(Self {
            meta,
            stored_meta,
            mailbox: Mailbox::restore(index, folders, meta.first_start),
            learning,
            actions: Actions::load(&store)?,
            notes: Recent::load(&store, Space::Note, KEPT_NOTES)?,
            letters: Recent::load(&store, Space::Letter, KEPT_LETTERS)?,
            mailings: Recent::load(&store, Space::Mailing, KEPT_MAILINGS)?,
            unsubscribed: Recent::load(&store, Space::Unsubscribed, KEPT_UNSUBSCRIPTIONS)?,
            snoozes: Snoozes::load(&store)?,
            attended: Vec::new(),
            store,
        })
    }

    /// Writes whatever has changed to the disk. After an error the account must be opened again.
    pub fn commit(&mut self, now: Timestamp) -> Result<()> {
        self.learning.refresh(&self.store, self.mailbox.folders())?;
        self.learn_attention(now);
        let mut batch = Batch::default();
        self.meta.first_start = self.mailbox.first_start();
        if self.stored_meta.replace(self.meta) != Some(self.meta) {
            batch.put(Space::Meta, META, &self.meta)?;
        }
        for (id, folder) in self.mailbox.take_changed_folders() {
            batch.put(Space::Folder, (id.0.into(), 0), folder)?;
        }
        for ((folder, page), entries) in self.mailbox.take_changed_pages() {
            let key = (folder.0.into(), page.into());
            if entries.is_empty() {
                batch.remove(Space::IndexPage, key);
            } else {
                batch.put(Space::IndexPage, key, &entries)?;
            }
        }
        self.learning.save(&self.store, &mut batch)?;
        self.actions.save(&mut batch)?;
        self.notes.save(&mut batch)?;
        self.letters.save(&mut batch)?;
        self.mailings.save(&mut batch)?;
        self.unsubscribed.save(&mut batch)?;
        self.snoozes.save(&mut batch)?;
        if batch.is_empty() { Ok(()) } else { self.store.commit(batch) }
    }

    /// Has the next commit write a checkpoint if the log has grown, or with `always` if it holds anything.
    pub fn request_checkpoint(&mut self, always: bool, now: Timestamp) {
        self.learning.request_checkpoint(always, now);
    }

    /// For when there is nothing else to do. With `sparing`, the store is left closed, which saves
    /// memory and costs the next message some milliseconds.
    pub fn tidy(&mut self, sparing: bool) -> Result<()> {
        if self.learning.maintain() || (sparing && self.store.is_open()) {
            self.store.close(!sparing)?;
            allocator::return_free_memory();
        }
        Ok(())
    }

    pub fn mailbox(&self) -> &Mailbox {
        &self.mailbox
    }

    pub fn folders(&self) -> &Folders {
        self.mailbox.folders()
    }

    pub fn models(&self) -> &Models {
        self.learning.models()
    }

    pub fn events_learned(&self) -> u64 {
        self.learning.sequence()
    }

    pub fn actions(&self) -> &Actions {
        &self.actions
    }

    pub fn naming(&self) -> Naming {
        Naming { salt: self.meta.salt, has_sized_identities: self.meta.has_sized_identities }
    }

    pub fn server(&self) -> ServerTraits {
        self.meta.server
    }

    pub fn take_snooze_choice(&mut self) -> Option<bool> {
        self.meta.snooze_choice.take()
    }

    pub fn is_primed(&self) -> bool {
        self.meta.primed
    }

    pub fn finish_first_start(&mut self, now: Timestamp) {
        if !std::mem::replace(&mut self.meta.primed, true) {
            self.learning.learn(Event::FirstStartOver, now);
            // The review reads text that only memory holds, so the log could not repeat it.
            self.learning.request_checkpoint(self.models().spam().standing().lessons[1] > 0, now);
        }
    }

    pub fn is_current_mark(&self, mark: &str) -> bool {
        self.meta.mark == hash_text(mark)
    }

    /// The Message-ID for a digest that is to arrive at this time.
    pub fn digest_id(&self, arrived: Timestamp) -> String {
        digest_seal::message_id(self.meta.salt, arrived)
    }

    pub fn is_digest(&self, message: &Message) -> bool {
        digest_seal::is_digest(message, self.meta.salt)
    }

    pub fn record(&self, id: u32) -> Result<Option<Record>> {
        self.actions.record(&self.store, id)
    }

    /// Committed records numbered below `before`, newest first. Those without `text` may be left out.
    pub fn records(
        &self,
        before: Option<u32>,
        text: &str,
    ) -> impl Iterator<Item = Result<Record>> + use<> {
        actions::records(&self.store, before, text)
    }

    /// Newest first.
    pub fn notes(&self) -> impl Iterator<Item = Result<Note>> + use<> {
        self.notes.newest_first(&self.store).map(|row| Ok(row?.1))
    }

    /// Recent replies and questions, the last found first.
    pub fn letters(&self) -> impl Iterator<Item = Result<Letter>> + use<> {
        self.letters.newest_first(&self.store).map(|row| Ok(row?.1))
    }

    /// The retained messages with what each taught, oldest first.
    pub fn examples(&self) -> impl Iterator<Item = Result<(Message, Lesson)>> + use<> {
        learning::examples(&self.store)
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row>> + use<> {
        self.store.rows()
    }

    /// Tells the mailbox what the server has shown, and lets `policy` react to what it reports.
    pub fn observe<C: IntoIterator<Item = Change>>(
        &mut self,
        now: Timestamp,
        show: impl FnOnce(&mut Mailbox) -> C,
    ) {
        let changes = show(&mut self.mailbox);
        self.attended.extend(policy::react(&mut self.mailbox, changes, now));
    }

    /// For steps that report no change, such as moving a cursor on.
    pub fn mailbox_mut(&mut self) -> &mut Mailbox {
        &mut self.mailbox
    }

    /// Brings the folders into line with a listing, and returns each listed one's number.
    pub fn reconcile(
        &mut self,
        listing: &Listing,
        config: &AccountConfig,
        now: Timestamp,
    ) -> Vec<FolderId> {
        let (ids, events) = folders::reconcile(&mut self.mailbox, listing, config);
        events.into_iter().for_each(|event| drop(self.learning.learn(event, now)));
        self.learning.configure(&settings(config, self.mailbox.folders()));
        self.meta.server = listing.server;
        folders::heed_clock(&mut self.mailbox, now);
        if !self.is_current_mark(&config.priority.mark) {
            self.meta.mark = hash_text(&config.priority.mark);
            folders::heed_mark(&mut self.mailbox, &config.priority.mark);
        }
        ids
    }

    pub fn shortcomings(&self, config: &AccountConfig) -> Vec<Shortcoming> {
        let folders: Vec<_> = self.folders().iter().map(|(_, folder)| &**folder).collect();
        if folders.is_empty() {
            return Vec::new();
        }
        [policy::shortcomings(&folders, config), self.snooze_shortcomings(config)].concat()
    }

    /// Journals the move and mark that `record` describes, and returns it with its number.
    pub fn intend(&mut self, place: Place, record: Record) -> Result<Record> {
        self.actions.intend(&self.store, &mut self.mailbox, place, record)
    }

    /// Nothing if the intent is concluded. `fresh` means that it has certainly not been attempted.
    pub fn plan(&self, id: u32, fresh: bool) -> Option<Plan> {
        let may_be_half_done = !fresh && !self.meta.server.moves_in_one_step;
        Some(actions::plan(&self.mailbox, self.actions.intent(id)?, may_be_half_done))
    }

    pub fn set_refused(&mut self, id: u32, refused: bool) {
        self.actions.set_refused(id, refused);
    }

    /// The server has stored the mark, which is therefore not the owner's.
    pub fn marked(&mut self, place: Place, change: &MarkChange, account_mark: &str) {
        self.mailbox.annotate(place, |entry| {
            entry.flags.set(Flags::named(&change.flag, account_mark), change.on);
            entry.history.marks.remove(Marks::MARKING);
        });
    }

    /// Ends an intent or a wait.
    pub fn conclude(&mut self, id: u32, state: State, now: Timestamp) -> Result<Option<Effect>> {
        let record = match self.actions.waits().get(id) {
            Some(_) => self.actions.end_wait(&self.store, id, state)?,
            None => self.actions.conclude(&self.store, &mut self.mailbox, id, state)?,
        };
        if let Some(&Record {
            kind: Act::Filed,
            state: State::Done,
            message,
            folder_id: Some(folder),
            ..
        }) = record.as_ref()
        {
            self.learning.learn(Event::Moved(message, folder), now);
        }
        Ok(record.map(|record| match record.kind.ends_snooze() {
            true => self.conclude_waking(record),
            false => Effect::Journalled(record),
        }))
    }

    /// Reports that the move of this number has left a second copy in its destination.
    pub fn note_double(&mut self, id: u32, now: Timestamp) -> Result<Option<Effect>> {
        let Some(moved) = self.record(id)? else { return Ok(None) };
        let record = Record::new(Act::Doubled, Cause::MetMove(id), moved.message, now)
            .about_the_same(&moved);
        let record = self
            .note(moved.folder_id.unwrap_or_default(), Record { state: State::Done, ..record })?;
        Ok(Some(Effect::Journalled(record)))
    }

    /// For an account from a backup. Nothing tells who has moved what since, so all that is on the
    /// server is indexed anew as backlog, which is neither a drag nor judged.
    pub fn forget_the_server(&mut self, now: Timestamp) -> Result<()> {
        let waits = self.actions.waits().iter().map(|(id, _)| id);
        for id in self.actions.intents().map(|(id, _)| id).chain(waits).collect::<Vec<_>>() {
            self.conclude(id, State::Dropped(Obstacle::Restored), now)?;
        }
        folders::forget_the_server(&mut self.mailbox, now);
        self.commit(now)
    }

    fn learn_attention(&mut self, now: Timestamp) {
        if !self.attended.is_empty() {
            self.learning.learn(Event::Attended(std::mem::take(&mut self.attended)), now);
        }
    }
}

fn settings(config: &AccountConfig, folders: &Folders) -> Settings {
    Settings::of(config, folders.iter().map(|(_, folder)| folder.name.as_str()))
}

fn load_index(store: &Store) -> Result<Index> {
    let mut entries = Vec::new();
    for page in store.load::<Vec<(u32, Entry)>>(Space::IndexPage) {
        let ((folder, _), page) = page?;
        let folder = FolderId(folder as u32);
        entries.extend(page.into_iter().map(|(uid, entry)| (Place { folder, uid }, entry)));
    }
    Ok(Index::restore(entries))
}
