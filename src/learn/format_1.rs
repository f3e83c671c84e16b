//! The models as format 1 stored them: one value, with people spread over the three learners.

use serde::Deserialize;

use super::Models;
use super::filing::format_1::OldFiler;
use super::priority::format_1::OldRanker;
use super::spam::format_1::OldFilter;
use crate::learn::filing::RuleEdit;
use crate::learn::usual::Usual;
use crate::lesson::{FolderId, Lesson};
use crate::message::Message;
use crate::people::format_1::{Contacts, unite};

#[derive(Deserialize)]
pub struct OldModels {
    filer: OldFiler,
    spam: OldFilter,
    contacts: Contacts,
    ranker: OldRanker,
}

impl OldModels {
    /// `retained` are the examples, oldest first.
    pub fn upgrade(self, retained: &[(Message, Lesson)]) -> Models {
        let failing = retained.iter().filter(|(message, _)| message.failed_authentication());
        let failing: Vec<_> = failing.map(|(message, _)| message.from.email.clone()).collect();
        let kinds = retained.iter().map(|(message, _)| (message.id, message.kind)).collect();
        let mut usual = Usual::default();
        for (message, lesson) in retained {
            usual.teach(message, *lesson, None);
        }
        let (ranker, dealings) = self.ranker.split();
        let mut people = unite(&self.contacts, dealings, &failing);
        retained
            .iter()
            .for_each(|(message, lesson)| people.count_lesson(message, Lesson::default(), *lesson));
        let filer = self.filer.split(&mut people, &kinds);
        Models {
            people,
            filer,
            spam: self.spam.upgrade(retained),
            ranker,
            usual,
            ..Models::default()
        }
    }
}

impl Models {
    /// Gives `people` the owner's clauses, from all the edits that they ever made. Each folder counts as
    /// away until it is named again.
    pub fn restore_edits<'a>(
        &mut self,
        edits: &[(FolderId, RuleEdit)],
        folders: impl Iterator<Item = (FolderId, &'a str)>,
    ) {
        let mut scratch = Self::default();
        edits.iter().for_each(|(folder, edit)| scratch.edit(*folder, edit));
        let restored = self.people.edits_mut();
        *restored = std::mem::take(scratch.people.edits_mut());
        for (folder, name) in folders {
            restored.name_folder(folder, name);
            restored.retire_folder(folder);
        }
    }
}
