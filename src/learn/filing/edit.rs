//! The owner's changes to a rule.

use anyhow::{Context, ensure};

use super::features::{habit_key, source_key};
use super::folders::FolderIndex;
use super::{Clause, Filer, RuleEdit, SyntaxError};
use crate::lesson::FolderId;
use crate::message::Sort;
use crate::people::{Name, People, Ruling};

/// The clause that an edit takes away, and the one that it sets.
type Parsed = (Option<Clause>, Option<(Clause, Ruling)>);

impl RuleEdit {
    fn parse(&self) -> Result<Parsed, SyntaxError> {
        Ok(match self {
            Self::Pin(new) => (None, Some((new.parse()?, Ruling::Pinned))),
            Self::Accept(new) => (None, Some((new.parse()?, Ruling::Accepted))),
            Self::Disable(new) => (None, Some((new.parse()?, Ruling::Disabled))),
            Self::Forget(old) => (Some(old.parse()?), None),
            Self::Replace { old, new } => {
                (Some(old.parse()?), Some((new.parse()?, Ruling::Pinned)))
            }
        })
    }
}

impl Filer {
    /// The edit with each clause as it was meant. One that the rule has already is named as it stands.
    pub fn interpret(&self, folder: FolderId, edit: RuleEdit) -> Result<RuleEdit, SyntaxError> {
        let rule = self.ruled(folder).and_then(|place| self.rules.get(place));
        let meant = |text: String| match text.parse() {
            Ok(clause) if rule.is_some_and(|rule| rule.position(&clause).is_some()) => Ok(text),
            _ => Clause::typed(&text).map(|clause| clause.to_string()),
        };
        Ok(match edit {
            RuleEdit::Pin(new) => RuleEdit::Pin(meant(new)?),
            RuleEdit::Accept(new) => RuleEdit::Accept(new),
            RuleEdit::Disable(new) => RuleEdit::Disable(meant(new)?),
            RuleEdit::Forget(old) => RuleEdit::Forget(meant(old)?),
            RuleEdit::Replace { old, new } => {
                RuleEdit::Replace { old: meant(old)?, new: meant(new)? }
            }
        })
    }

    /// Says why the owner cannot make this edit now, if so.
    pub fn check_edit(&self, folder: FolderId, edit: &RuleEdit) -> anyhow::Result<()> {
        let place =
            self.ruled(folder).context("only a folder that mail can be filed in has a rule")?;
        if let (Some(old), _) = edit.parse()? {
            ensure!(
                self.rules.get(place).is_some_and(|rule| rule.position(&old).is_some()),
                "the folder has no clause {old}; `mailroost rules --all` lists them"
            );
        }
        Ok(())
    }

    /// Never refuses, so that a replayed edit holds whatever has been learned or retired since.
    pub fn edit(&mut self, people: &mut People, folder: FolderId, edit: &RuleEdit) {
        let Ok((old, new)) = edit.parse() else { return };
        for clause in old.iter().chain(new.as_ref().map(|(clause, _)| clause)) {
            people
                .edits_mut()
                .remove(folder, |text| text.parse().is_ok_and(|it| clause.same_as(&it)));
        }
        // A habit would go on doing what the clause did.
        let disabled = new.iter().filter(|(_, ruling)| *ruling == Ruling::Disabled);
        for clause in old.iter().chain(disabled.map(|(clause, _)| clause)) {
            for source in clause.required().map(source_key) {
                for sort in Sort::ALL {
                    people.habits_mut().forget(Name::hashed(habit_key(source, sort)), folder);
                }
            }
        }
        if let Some((clause, ruling)) = &new {
            people.edits_mut().add(folder, clause.to_string(), *ruling);
        }
        if let Some(place) = self.ruled(folder) {
            let rule = self.rules.of(place);
            old.iter().for_each(|old| rule.forget(old));
            new.into_iter().for_each(|(clause, ruling)| rule.set(clause, ruling));
        }
    }

    fn ruled(&self, folder: FolderId) -> Option<FolderIndex> {
        self.folders.find(folder).filter(|&place| !self.folders[place].retired)
    }
}
