//! Everything known about one account, kept in step with its store.
//!
//! Changes gather in memory and `commit` writes them as one batch, so the index, the lessons and
//! the journal on disk always agree: after a crash nothing is lost or counted twice.

mod aside;
mod checkpoint;
mod diary;
mod digest_seal;
mod event;
mod folders;
mod format_1;
mod format_2;
mod learning;
mod notes;
mod recent;
mod retention;
mod review;
mod routing;
mod senders;
mod snooze_folders;
mod steering;
mod stored;
mod teaching;
mod todos;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use diary::Diary;
pub use event::Event;
pub use folders::Listing;
use learning::Learning;
pub use notes::Note;
use review::{Grounds, Review};
use serde::{Deserialize, Serialize};
pub use snooze_folders::SnoozeFolders;
pub use todos::{Effect, Permissions, Woken};

use crate::actions::{
    self, Act, Actions, Appointment, Cause, MarkChange, Plan, Record, Schedule, Slot, State,
};
use crate::allocator;
use crate::config::AccountConfig;
use crate::flags::Flags;
use crate::imap::Naming;
use crate::learn::{Models, Settings};
use crate::lesson::{FolderId, Lesson};
use crate::mailbox::{Amendment, Change, Entry, Folders, Index, Mailbox, Marks, Place};
use crate::message::{Identity, Message, hash_text};
use crate::policy::{self, Attended, Letter, Obstacle, Reaction, Shortcoming};
use crate::role::Role;
use crate::store::{self, Batch, Key, Result, Row, Space, Store};
use crate::time::Timestamp;

const META: Key = (0, 0);
const SNOOZE_FOLDERS: Key = (2, 0);

/// What is remembered of the server for when there is no connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerTraits {
    /// It offers `UTF8=ACCEPT`, which changes how Thunderbird names its folders.
    pub utf8_names: bool,
    /// It has MOVE, which is never left half done.
    pub moves_in_one_step: bool,
    /// It has answered commands out of order.
    #[serde(default)]
    pub is_unordered: bool,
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
    diary: Diary,
    snooze_folders: SnoozeFolders,
    stored_snooze_folders: SnoozeFolders,
    /// Those of the latest review, and its time.
    reviewed: Option<(Grounds, Timestamp)>,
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
        let snooze_folders: SnoozeFolders =
            store.get(Space::Meta, SNOOZE_FOLDERS)?.unwrap_or_default();
        Ok(Self {
            meta,
            stored_meta,
            mailbox: Mailbox::restore(index, folders, meta.first_start),
            learning,
            actions: Actions::load(&store)?,
            diary: Diary::load(&store)?,
            stored_snooze_folders: snooze_folders.clone(),
            snooze_folders,
            reviewed: None,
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
        self.diary.save(&mut batch)?;
        if self.stored_snooze_folders != self.snooze_folders {
            self.stored_snooze_folders = self.snooze_folders.clone();
            batch.put(Space::Meta, SNOOZE_FOLDERS, &self.snooze_folders)?;
        }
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
        self.diary.notes(&self.store)
    }

    /// Recent replies and questions, the last found first.
    pub fn letters(&self) -> impl Iterator<Item = Result<Letter>> + use<> {
        self.diary.letters(&self.store).map(|row| Ok(row?.1))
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
        let mut changes = VecDeque::from_iter(show(&mut self.mailbox));
        while let Some(change) = changes.pop_front() {
            let Reaction { amendments, attended } = policy::react(&self.mailbox, change, now);
            self.attended.extend(attended);
            changes.extend(self.mailbox.amend(amendments));
        }
    }

    /// Makes the amendments that `policy` asks for.
    pub fn amend(&mut self, ask: impl FnOnce(&Mailbox) -> Vec<Amendment>) {
        self.mailbox.amend(ask(&self.mailbox));
    }

    /// Follows up held and snoozed mail, and moves that were put off.
    pub fn review(
        &mut self,
        config: &AccountConfig,
        permissions: &Permissions,
        now: Timestamp,
    ) -> Result<Vec<Effect>> {
        self.snooze_folders.follow(config.snooze.enabled, self.mailbox.folders());
        let grounds =
            Grounds::of(config, permissions, self.mailbox.folders(), self.snooze_folders.served());
        // A clock that has gone back was wrong, and so may be the timers that were started by it.
        let is_whole = self.reviewed.take().is_none_or(|(then, at)| then != grounds || at > now);
        let review = Review::new(
            &self.store,
            &mut self.mailbox,
            &mut self.actions,
            &self.diary,
            &mut self.learning,
            &grounds,
            now,
        );
        let effects = review.run(is_whole)?;
        self.reviewed = Some((grounds, now));
        Ok(effects)
    }

    pub fn schedule(&self) -> &Schedule {
        self.actions.schedule()
    }

    /// Leaves the intent alone until then. The `warning` is why the server refused it.
    pub fn put_off(&mut self, id: u32, until: Timestamp, warning: Option<Shortcoming>) {
        if let Some(message) = self.actions.intent(id).map(|it| it.message) {
            self.actions.schedule_mut().set(
                (message, Slot::Retry(id)),
                Appointment::Retry(warning),
                Some(until),
            );
        }
    }

    pub fn retry_all(&mut self) {
        self.actions.schedule_mut().retry_all();
    }

    pub fn snooze_folders(&mut self) -> &mut SnoozeFolders {
        &mut self.snooze_folders
    }

    /// Ends a hold on the owner's word. The message then stays in INBOX for good.
    pub fn keep_in_inbox(&mut self, message: Identity) -> Result<()> {
        self.mailbox.annotate_copies(message, |it| it.history.marks.insert(Marks::KEPT));
        self.actions.end_wait(&self.store, message, State::Dropped(Obstacle::Cancelled)).map(drop)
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
        // Whoever writes while screening is off is counted when it is switched on again.
        if self.models().people().screen.is_ready
            && policy::destination(self.folders(), Role::Screen).is_none()
        {
            self.learning.learn(Event::ScreenReady(false), now);
        }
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
        [
            policy::shortcomings(&folders, config),
            self.snooze_folders.shortcomings(&self.mailbox, self.schedule(), config),
            Vec::from_iter(
                self.models().people().lacks_verdicts().then_some(Shortcoming::NoVerdicts),
            ),
        ]
        .concat()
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
            let flags = Flags::named(&change.flag, account_mark);
            if flags.contains(Flags::FLAGGED) {
                entry.history.marks.set(Marks::OWN_FLAG, change.on);
            }
            entry.flags.set(flags, change.on);
            entry.history.marks.remove(Marks::MARKING);
        });
    }

    pub fn conclude(&mut self, id: u32, state: State, now: Timestamp) -> Result<Option<Effect>> {
        let record = self.actions.conclude(&self.store, &mut self.mailbox, id, state)?;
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
        Ok(record.map(|record| match (record.kind, &record.state) {
            (Act::Woken, State::Done) => Effect::Woken(self.woken(record)),
            _ => Effect::Journalled(record),
        }))
    }

    fn woken(&self, record: Record) -> Woken {
        let mut timers = self.schedule().timers_of(record.message);
        let message_id = timers.find_map(|(_, it)| it.details.as_ref()?.message_id.clone());
        let entry = self.mailbox.index().copies(record.message).next();
        Woken { arrived: entry.map_or(record.at, |(_, it)| it.arrived.into()), message_id, record }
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
        for id in Vec::from_iter(self.actions.intents().map(|(id, _)| id)) {
            self.conclude(id, State::Dropped(Obstacle::Restored), now)?;
        }
        for (message, _) in Vec::from_iter(self.schedule().waits()) {
            self.actions.end_wait(&self.store, message, State::Dropped(Obstacle::Restored))?;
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
