//! The owner's changes to a rule.

use anyhow::{Context, Result};

use super::rule_clause::Origin;
use super::{Rule, RuleClause};
use crate::learn::filing::{Clause, RuleEdit};

impl Rule {
    /// Changes nothing when it fails.
    pub fn edit(&mut self, edit: &RuleEdit) -> Result<()> {
        match edit {
            RuleEdit::Pin(text) => self.set(text.parse()?, Origin::Pinned),
            RuleEdit::Disable(text) => self.set(text.parse()?, Origin::Disabled),
            RuleEdit::Forget(text) => self.forget(&text.parse()?)?,
            RuleEdit::Replace { old, new } => {
                let new = new.parse()?;
                self.forget(&old.parse()?)?;
                self.set(new, Origin::Pinned);
            }
        }
        Ok(())
    }

    fn position(&self, clause: &Clause) -> Option<usize> {
        self.entries.iter().position(|entry| entry.clause().same_as(clause))
    }

    fn set(&mut self, clause: Clause, origin: Origin) {
        match self.position(&clause) {
            Some(at) => self.entries[at].origin = origin,
            None => self.entries.push(RuleClause::new(clause, origin, 0)),
        }
    }

    fn forget(&mut self, clause: &Clause) -> Result<()> {
        let at = self.position(clause).with_context(|| {
            format!("the folder has no clause {clause}; `mailroost rules --all` lists them")
        })?;
        self.entries.remove(at);
        Ok(())
    }
}
