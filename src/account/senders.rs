//! Bulk senders, and the owner's choices about them.

use std::collections::HashMap;

use anyhow::{Context, ensure};

use super::{Account, Event};
use crate::actions::{Act, Cause, Record, State};
use crate::learn::filing::RuleEdit;
use crate::lesson::FolderId;
use crate::message::Identity;
use crate::people::Ruling;
use crate::policy::{self, Choice, Mailing, Sender};
use crate::role::Role;
use crate::store::Result;
use crate::time::Timestamp;

impl Account {
    pub fn senders(&self, now: Timestamp) -> Result<Vec<Sender>> {
        let mut mailings = self.diary.mailings(&self.store)?;
        // A store of format 1 has only its examples to tell of earlier mail.
        let logged_since = mailings.iter().map(|it| it.arrived).min().unwrap_or(Timestamp::MAX);
        for example in self.meta.has_sized_identities.then(|| self.examples()).into_iter().flatten()
        {
            let (message, lesson) = example?;
            let counts = message.arrived < logged_since && !lesson.is_spam();
            mailings.extend(Mailing::of(&message).filter(|_| counts).map(Mailing::without_exit));
        }
        Ok(Sender::gather(mailings, now))
    }

    pub fn choice_about(&self, sender: &Sender) -> Choice {
        let is_blocked =
            self.models().people().blocked_sorts(&sender.name).meets(sender.all_sorts());
        match self.clauses_about(sender).first() {
            Some(&(FolderId::INBOX, _)) => Choice::Keep,
            _ if is_blocked => Choice::Block,
            Some(&(folder, _)) => Choice::File(self.folders().name(folder).to_owned()),
            None => Choice::Forget,
        }
    }

    /// The owner's own, INBOX's first.
    fn clauses_about(&self, sender: &Sender) -> Vec<(FolderId, String)> {
        let (edits, folders) = (self.models().people().edits(), self.folders());
        let ruled = folders.iter().filter(|&(id, _)| policy::is_taught(folders, id));
        let clauses = ruled.flat_map(|(id, _)| edits.of(id).iter().map(move |edit| (id, edit)));
        clauses
            .filter(|(_, it)| it.ruling != Ruling::Disabled && it.ruling != Ruling::Correction)
            .filter(|(_, it)| it.clause().is_some_and(|clause| sender.is_meant_by(clause)))
            .map(|(id, it)| (id, it.text.clone()))
            .collect()
    }

    /// Puts the choice in place of any earlier one, and journals it. Changes nothing when it is refused.
    pub fn choose(
        &mut self,
        sender: &Sender,
        choice: Choice,
        now: Timestamp,
    ) -> anyhow::Result<Record> {
        let record = self.apply_choice(sender, choice, now)?;
        Ok(self.actions.note(&self.store, record)?)
    }

    fn apply_choice(
        &mut self,
        sender: &Sender,
        choice: Choice,
        now: Timestamp,
    ) -> anyhow::Result<Record> {
        let (folder, edits) = self.edits_for(sender, &choice)?;
        let before = self.choice_about(sender);
        for (folder, clause) in self.clauses_about(sender) {
            self.learning.learn(Event::RuleEdited(folder, RuleEdit::Forget(clause)), now);
        }
        for edit in edits {
            self.learning.learn(Event::RuleEdited(folder, edit), now);
        }
        let (address, on) = (sender.name.clone(), choice == Choice::Block);
        let sorts = if on { sender.sorts() } else { sender.all_sorts() };
        self.learning.learn(Event::Blocked { address, sorts, on }, now);
        let cause = Cause::Chose { sender: sender.name.clone(), choice, before };
        Ok(record_about(sender, Act::Chosen, cause, now))
    }

    fn edits_for(
        &self,
        sender: &Sender,
        choice: &Choice,
    ) -> anyhow::Result<(FolderId, Vec<RuleEdit>)> {
        let (folder, edits) = match choice {
            Choice::Forget => (FolderId::INBOX, Vec::new()),
            Choice::Keep => (FolderId::INBOX, sender.keeping()),
            Choice::File(name) => {
                let folder = self.folders().named(name);
                let folder = folder.filter(|&id| policy::accepts_filing(self.folders(), id));
                (
                    folder.with_context(|| format!("mailroost files no mail in {name:?}"))?,
                    sender.filing(),
                )
            }
            Choice::Block => {
                ensure!(
                    !sender.sorts().is_empty(),
                    "the mail of {} may be written to you, so no block applies; file it or unsubscribe",
                    sender.name
                );
                ensure!(
                    policy::destination(self.folders(), Role::Junk).is_some(),
                    "blocked mail goes to Junk, but there is no Junk folder or `spam.move_to_junk` is off"
                );
                (FolderId::INBOX, Vec::new())
            }
        };
        edits.iter().try_for_each(|edit| self.models().filer().check_edit(folder, edit))?;
        Ok((folder, edits))
    }

    /// Goes back to the choice before the one that this record made, and returns the record of that.
    pub fn undo_choice(
        &mut self,
        undone: u32,
        sender: &Sender,
        before: Choice,
        now: Timestamp,
    ) -> anyhow::Result<Record> {
        let record = self.apply_choice(sender, before, now)?;
        self.actions.overrule(&self.store, undone, State::Undone)?;
        Ok(self.actions.note(&self.store, Record { echo: true, ..record })?)
    }

    /// The owner has been handed the sender's unsubscribe address.
    pub fn note_unsubscribed(&mut self, sender: &Sender, now: Timestamp) -> Result<Record> {
        self.diary.add_unsubscription(&sender.name, now);
        let record = record_about(sender, Act::Unsubscribed, Cause::HandedAddress, now);
        self.actions.note(&self.store, record)
    }

    /// When that last was, by sender.
    pub fn unsubscriptions(&self) -> Result<HashMap<String, Timestamp>> {
        let mut latest: HashMap<_, _> =
            self.diary.unsubscriptions(&self.store)?.into_iter().rev().collect();
        latest.retain(|_, at| *at > 0);
        Ok(latest)
    }

    pub fn undo_unsubscribed(&mut self, record: &Record, now: Timestamp) -> Result<Record> {
        self.diary.add_unsubscription(&record.from, 0);
        self.note_undone(record, now)
    }
}

fn record_about(sender: &Sender, kind: Act, cause: Cause, now: Timestamp) -> Record {
    let record = Record::new(kind, cause, Identity::default(), now).about(&sender.name, "", "");
    Record { state: State::Done, ..record }
}
