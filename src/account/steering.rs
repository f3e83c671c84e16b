//! What the owner tells the learners outright: edits of rules, and whether mail is important.

use anyhow::Context;

use super::{Account, Event, Note};
use crate::actions::{Act, Cause, Record, State};
use crate::actions::{Appointment, Slot, Wait};
use crate::flags::Flags;
use crate::learn::filing::RuleEdit;
use crate::lesson::{Attention, FolderId};
use crate::mailbox::Marks;
use crate::message::Identity;
use crate::people::Former;
use crate::people::{Edits, FormerClause};
use crate::policy::Terms;
use crate::store::Result;
use crate::time::Timestamp;

impl Account {
    /// Changes nothing when it is refused.
    pub fn edit_rule(
        &mut self,
        folder: FolderId,
        edit: RuleEdit,
        now: Timestamp,
    ) -> anyhow::Result<Record> {
        let filer = self.models().filer();
        let edit = filer.interpret(folder, edit)?;
        let former = if FolderId::UNLEARNED.contains(&folder) {
            unlearned_former(self.models().people().edits(), folder, &edit)?
        } else {
            filer.check_edit(folder, &edit)?;
            filer.check_rivals(folder, &edit)?;
            filer.former(self.models().people(), folder, &edit)
        };
        self.learning.learn(Event::RuleEdited(folder, edit.clone()), now);
        Ok(self.note(folder, edit_record(Cause::Edited { edit, former }, now))?)
    }

    /// Takes back the edit that `record` is about, and returns the record of that.
    pub fn undo_edit(&mut self, record: &Record, former: Former, now: Timestamp) -> Result<Record> {
        let folder = record.folder_id.unwrap_or_default();
        self.learning.learn(Event::RuleRestored(folder, former), now);
        self.note_undone(record, now)
    }

    /// Takes back the owner's keeping of held mail, and returns the number of that record. Nothing if it has left INBOX.
    pub fn hold_again(&mut self, kept: &Record, now: Timestamp) -> Result<Option<u32>> {
        let is_kept = self
            .mailbox
            .present_copies(kept.message)
            .any(|(_, it)| it.history.marks.contains(Marks::HELD | Marks::KEPT));
        let Cause::Kept(held) = kept.reason else { return Ok(None) };
        let Some(held) = self.record(held)?.filter(|_| is_kept) else { return Ok(None) };
        self.mailbox.annotate_copies(kept.message, |it| it.history.marks.remove(Marks::KEPT));
        let record =
            self.actions.note(&self.store, Record { state: State::Waiting, at: now, ..held })?.id;
        // Its terms are found again when it is routed for its release.
        let wait = Wait {
            record,
            terms: Terms::default(),
            thread_key: None,
            topic: None,
            read_at: None,
            is_answered: false,
        };
        self.actions.schedule_mut().set(
            (kept.message, Slot::Held),
            Appointment::Release(wait),
            Some(now),
        );
        Ok(Some(self.note_undone(kept, now)?.id))
    }

    pub fn note_done(&mut self, record: Record) -> Result<Record> {
        self.actions.note(&self.store, Record { state: State::Done, ..record })
    }

    /// For a record that moved no mail.
    pub(super) fn note_undone(&mut self, record: &Record, now: Timestamp) -> Result<Record> {
        self.actions.overrule(&self.store, record.id, State::Undone)?;
        let undo = Record {
            echo: true,
            folder_id: record.folder_id,
            folder: record.folder.clone(),
            ..edit_record(Cause::Undid(record.id), now)
        };
        self.actions.note(&self.store, undo)
    }

    /// Corrects the ranker as a change of `mark` in a mail client would, and intends that change.
    pub fn rate(
        &mut self,
        note: &Note,
        important: bool,
        mark: Option<String>,
        now: Timestamp,
    ) -> anyhow::Result<Record> {
        let copy = self.mailbox.present_copies(note.message).next();
        let (place, entry) = copy.context("the message is no longer on the server")?;
        let mark = mark.filter(|_| entry.flags.contains(Flags::MARK) != important);
        let word =
            if important { Attention::MarkedImportant } else { Attention::MarkedUnimportant };
        self.attended.push((note.message, word));
        self.learn_attention(now);
        let record = Record::new(Act::Rated, Cause::Rated { important }, note.message, now);
        let record = Record { mark, ..record.about(&note.from, &note.name, &note.subject) };
        Ok(match record.mark {
            Some(_) => self.intend(place, record)?,
            None => self.note_done(record)?,
        })
    }
}

fn edit_record(cause: Cause, now: Timestamp) -> Record {
    Record { state: State::Done, ..Record::new(Act::Edited, cause, Identity::default(), now) }
}

/// What the edit would change where the owner's clauses are all that there is.
fn unlearned_former(edits: &Edits, folder: FolderId, edit: &RuleEdit) -> anyhow::Result<Former> {
    let (old, new) = edit.parse()?;
    if let Some(old) = old.as_ref().filter(|it| edits.ruling(folder, it).is_none()) {
        anyhow::bail!("there is no such clause as {old}; `mailroost rules` lists them");
    }
    let former = |ruling| FormerClause {
        ruling: Some(ruling),
        proven: false,
        right: 0,
        wrong: 0,
        last_right: 0,
    };
    let named = old.into_iter().chain(new.map(|it| it.0));
    Ok(Former {
        clauses: named.map(|it| (it.to_string(), edits.ruling(folder, &it).map(former))).collect(),
        habits: Vec::new(),
    })
}
