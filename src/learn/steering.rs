//! The owner's orders. `people` keeps them, and the filer keeps a record of how each does.

use super::Models;
use super::filing::{RuleChange, RuleEdit};
use crate::clause::Clause;
use crate::lesson::FolderId;
use crate::message::Message;
use crate::people::{Former, Name, Orders, Ruling};

impl Models {
    pub fn orders(&self, message: &Message) -> Orders {
        let mut orders = self.people.orders(message);
        for it in &mut orders.clauses {
            it.folder = self.filer.year_for(it.folder, message.arrived);
        }
        orders
    }

    pub fn name_folder(&mut self, folder: FolderId, name: &str) {
        if folder != FolderId::INBOX {
            self.people.edits_mut().name_folder(folder, name);
        }
        self.filer.name_folder(folder, name, self.people.edits().of(folder));
    }

    pub fn retire_folder(&mut self, folder: FolderId) {
        self.people.edits_mut().retire_folder(folder);
        self.people.habits_mut().forget_folder(folder);
        self.filer.retire_folder(folder);
    }

    /// Never refuses, so that a replayed edit holds whatever has been learned or retired since.
    pub fn edit(&mut self, folder: FolderId, edit: &RuleEdit) {
        let Ok((old, new)) = edit.parse() else { return };
        for key in edit.ended_habits() {
            self.people.habits_mut().forget(Name::hashed(key), folder);
        }
        for (clause, ruling) in
            old.map(|it| (it, None)).into_iter().chain(new.map(|(it, ruling)| (it, Some(ruling))))
        {
            self.people.edits_mut().set(folder, &clause, ruling);
            self.filer.set_ruling(folder, clause, ruling);
        }
    }

    /// Takes an edit back.
    pub fn restore_rule(&mut self, folder: FolderId, former: &Former) {
        for &(key, habit) in &former.habits {
            self.people.habits_mut().restore(Name::hashed(key), habit);
        }
        for (text, standing) in &former.clauses {
            let Ok(clause) = text.parse() else { continue };
            self.people.edits_mut().set(folder, &clause, standing.and_then(|it| it.ruling));
            self.filer.restore(folder, clause, *standing);
        }
    }

    /// What a lesson did to INBOX's rule is the owner's word too.
    pub(super) fn keep_corrections(&mut self, changes: &[RuleChange]) {
        for change in changes.iter().filter(|it| it.folder == "INBOX") {
            for (text, ruling) in [(&change.old, None), (&change.new, Some(Ruling::Correction))] {
                if let Some(clause) = text.as_ref().and_then(|it| it.parse::<Clause>().ok()) {
                    self.people.edits_mut().set(FolderId::INBOX, &clause, ruling);
                }
            }
        }
    }
}
