//! The owner's changes to a rule.

use anyhow::{Context, bail, ensure};

use super::features::{habit_key, source_key};
use super::folders::FolderIndex;
use super::rules::RuleClause;
use super::{ClauseState, Filer, RuleEdit};
use crate::clause::{Clause, SyntaxError};
use crate::lesson::FolderId;
use crate::message::Sort;
use crate::people::{Former, FormerClause, Name, People, Ruling};

/// The clause that an edit takes away, and the one that it sets.
pub type Parsed = (Option<Clause>, Option<(Clause, Ruling)>);

impl RuleEdit {
    /// A habit would go on doing what a clause did that is taken away or disabled.
    pub fn ended_habits(&self) -> Vec<u64> {
        let (old, new) = self.parse().unwrap_or_default();
        let disabled = new.iter().filter(|(_, ruling)| *ruling == Ruling::Disabled);
        let clauses = old.iter().chain(disabled.map(|(clause, _)| clause));
        let sources = clauses.flat_map(Clause::required).map(source_key);
        sources.flat_map(|source| Sort::ALL.map(|sort| habit_key(source, sort))).collect()
    }

    pub fn parse(&self) -> Result<Parsed, SyntaxError> {
        Ok(match self {
            Self::Pin(new) => (None, Some((new.parse()?, Ruling::Pinned))),
            Self::Accept(new) => (None, Some((new.parse()?, Ruling::Accepted))),
            Self::Choose(new) => (None, Some((new.parse()?, Ruling::Chosen))),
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
        let meant = |text: String| match text.parse::<Clause>() {
            Ok(clause) if rule.is_some_and(|rule| rule.position(&clause).is_some()) => {
                Ok(clause.to_string())
            }
            _ => Clause::typed(&text).map(|clause| clause.to_string()),
        };
        Ok(match edit {
            RuleEdit::Pin(new) => RuleEdit::Pin(meant(new)?),
            RuleEdit::Accept(_) | RuleEdit::Choose(_) => edit,
            RuleEdit::Disable(new) => RuleEdit::Disable(meant(new)?),
            RuleEdit::Forget(old) => RuleEdit::Forget(meant(old)?),
            RuleEdit::Replace { old, new } => {
                let (old, new) = (meant(old)?, meant(new)?);
                // A clause that is left as it was keeps its record.
                match old.parse::<Clause>()?.same_as(&new.parse()?) {
                    true => RuleEdit::Pin(old),
                    false => RuleEdit::Replace { old, new },
                }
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

    /// Refuses to pin what another folder has pinned, since only one of them could get the mail.
    pub fn check_rivals(&self, folder: FolderId, edit: &RuleEdit) -> anyhow::Result<()> {
        let (_, Some((clause, Ruling::Pinned))) = edit.parse()? else { return Ok(()) };
        for (place, other) in self.folders.iter().filter(|it| Some(it.0) != self.ruled(folder)) {
            let entry = self.rules.get(place).and_then(|it| it.entries.get(it.position(&clause)?));
            if entry.is_some_and(|entry| entry.state() == ClauseState::Pinned) {
                bail!("{clause} is pinned to {} already; forget it there first", other.name);
            }
        }
        Ok(())
    }

    /// What the edit would change.
    pub fn former(&self, people: &People, folder: FolderId, edit: &RuleEdit) -> Former {
        let Ok((old, new)) = &edit.parse() else { return Former::default() };
        let rule = self.ruled(folder).and_then(|place| self.rules.get(place));
        let standing = |clause| rule.and_then(|it| Some(it.entries[it.position(clause)?].former()));
        let named = old.iter().chain(new.as_ref().map(|(clause, _)| clause));
        let habit = |key| Some((key, *people.habits().of(Name::hashed(key))?));
        Former {
            clauses: named.map(|clause| (clause.to_string(), standing(clause))).collect(),
            habits: edit.ended_habits().into_iter().filter_map(habit).collect(),
        }
    }

    /// Follows the owner's word on a clause. Without a ruling, it is dropped.
    pub fn set_ruling(&mut self, folder: FolderId, clause: Clause, ruling: Option<Ruling>) {
        match (self.ruled(folder), ruling) {
            (Some(place), Some(ruling)) => self.rules.of(place).set(clause, ruling),
            (Some(place), None) => self.rules.of(place).forget(&clause),
            (None, _) => {}
        }
    }

    /// Puts a clause back as it was before an edit.
    pub fn restore(&mut self, folder: FolderId, clause: Clause, former: Option<FormerClause>) {
        if let Some(place) = self.ruled(folder) {
            let rule = self.rules.of(place);
            rule.forget(&clause);
            rule.entries.extend(former.map(|it| RuleClause::restored(clause, it)));
        }
    }

    fn ruled(&self, folder: FolderId) -> Option<FolderIndex> {
        self.folders.find(folder).filter(|&place| !self.folders[place].retired)
    }
}
