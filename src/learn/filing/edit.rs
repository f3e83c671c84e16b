//! The owner's changes to a rule.

use anyhow::{Context, bail, ensure};

use super::features::{habit_key, source_key};
use super::folders::FolderIndex;
use super::rules::RuleClause;
use super::{Clause, ClauseState, Filer, RuleEdit, SyntaxError};
use crate::learn::Models;
use crate::lesson::FolderId;
use crate::message::Sort;
use crate::people::{Former, Name, People, Ruling};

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
        let meant = |text: String| match text.parse::<Clause>() {
            Ok(clause) if rule.is_some_and(|rule| rule.position(&clause).is_some()) => {
                Ok(clause.to_string())
            }
            _ => Clause::typed(&text).map(|clause| clause.to_string()),
        };
        Ok(match edit {
            RuleEdit::Pin(new) => RuleEdit::Pin(meant(new)?),
            RuleEdit::Accept(new) => RuleEdit::Accept(new),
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
        let Ok(parsed @ (old, new)) = &edit.parse() else { return Former::default() };
        let rule = self.ruled(folder).and_then(|place| self.rules.get(place));
        let standing = |clause| rule.and_then(|it| Some(it.entries[it.position(clause)?].former()));
        let named = old.iter().chain(new.as_ref().map(|(clause, _)| clause));
        let habit = |key| Some((key, *people.habits().of(Name::hashed(key))?));
        Former {
            clauses: named.map(|clause| (clause.to_string(), standing(clause))).collect(),
            habits: ended_habits(parsed).filter_map(habit).collect(),
        }
    }

    /// Never refuses, so that a replayed edit holds whatever has been learned or retired since.
    pub fn edit(&mut self, people: &mut People, folder: FolderId, edit: &RuleEdit) {
        let Ok(parsed) = edit.parse() else { return };
        ended_habits(&parsed).for_each(|key| people.habits_mut().forget(Name::hashed(key), folder));
        let (old, new) = parsed;
        for clause in old.iter().chain(new.as_ref().map(|(clause, _)| clause)) {
            drop_ruling(people, folder, clause);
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

impl Models {
    /// Takes an edit back.
    pub fn restore_rule(&mut self, folder: FolderId, former: &Former) {
        let Self { people, filer, .. } = self;
        for &(key, habit) in &former.habits {
            people.habits_mut().restore(Name::hashed(key), habit);
        }
        for (text, standing) in &former.clauses {
            let Ok(clause) = text.parse() else { continue };
            drop_ruling(people, folder, &clause);
            if let Some(ruling) = standing.and_then(|it| it.ruling) {
                people.edits_mut().add(folder, text.clone(), ruling);
            }
            if let Some(place) = filer.ruled(folder) {
                let rule = filer.rules.of(place);
                rule.forget(&clause);
                rule.entries.extend(standing.map(|it| RuleClause::restored(clause, it)));
            }
        }
    }
}

fn drop_ruling(people: &mut People, folder: FolderId, clause: &Clause) {
    people.edits_mut().remove(folder, |text| text.parse().is_ok_and(|it| clause.same_as(&it)));
}

/// A habit would go on doing what a clause did that is taken away or disabled.
fn ended_habits((old, new): &Parsed) -> impl Iterator<Item = u64> {
    let disabled = new.iter().filter(|(_, ruling)| *ruling == Ruling::Disabled);
    let clauses = old.iter().chain(disabled.map(|(clause, _)| clause));
    let sources = clauses.flat_map(Clause::required).map(source_key);
    sources.flat_map(|source| Sort::ALL.map(|sort| habit_key(source, sort)))
}
