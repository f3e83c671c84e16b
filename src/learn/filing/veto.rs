//! Moves that no confidence justifies.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::estimate::Case;
use super::examples::{Example, Standing};
use super::features::{Features, Kinship, source_key};
use super::folders::{FolderIndex, INBOX};
use super::rules::Match;
use super::{Basis, ClauseState, Filer};
use crate::message::Sort;
use crate::time::DAY;

/// Sources that a folder needs before mail from yet another may be filed there.
const OPEN_FOLDER_SOURCES: usize = 5;
/// With fewer lessons about what stays, nothing says where a folder's scope ends.
const ENOUGH_INBOX_LESSONS: u32 = 20;
/// The cosine at which bodies are taken to be about one matter.
const SAME_MATTER: f32 = 0.4;
/// This many examples outweigh one correction, and no number outweighs two in a row.
const ESTABLISHED: usize = 20;
/// The cosine at which two bodies are of one sort, whatever the model of kinds says.
const SAME_SORT: f32 = 0.6;
/// A folder's character is read from this many of its newest examples, and needs a third as many.
const CHARACTER: usize = 45;
/// A store's newest mail is this much older than the account's.
const STORE_AGE: i64 = 60 * DAY;

/// Notes store these by position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Veto {
    /// It matches a clause that the owner disabled.
    Disabled,
    /// The owner has just taken mail from its source out of the folder.
    Corrected,
    /// Its source is new to a folder that is not known to take new ones.
    Stranger,
    /// The folder holds only other sorts of mail from its source.
    OtherSort,
    /// The folder holds mail of every sort, as INBOX does.
    CatchAll,
    /// The folder holds assorted mail, and none of it is recent.
    OldStore,
}

impl Filer {
    /// `resemblance` is the best cosine with the folder's bodies.
    pub(super) fn veto(
        &self,
        case: &Case,
        place: FolderIndex,
        basis: Basis,
        resemblance: f32,
    ) -> Option<Veto> {
        let Case { features, habit, sort, .. } = *case;
        let found = case.matches.iter().find(|found| found.place == place);
        let precedents = |kinship| {
            let kin = features
                .kin(kinship)
                .into_iter()
                .flat_map(|key| self.examples.having(key, Standing::Kept));
            kin.filter(|&slot| self.examples[slot].place == place).take(ESTABLISHED).count()
        };
        let known = precedents(Kinship::Source);
        let corrected = habit.is_some_and(|habit| {
            habit.corrects() == Some(self.folders[place].id)
                && known < ESTABLISHED * usize::from(habit.drags())
        });
        // A rare source's examples can age out of a busy folder while its clause lives on.
        let named = || {
            found.is_some_and(|Match { entry, .. }| {
                let mut sources = entry.clause().required().map(source_key);
                entry.state() == ClauseState::Proven
                    && sources.any(|key| Some(key) == features.kin(Kinship::Source))
            })
        };
        let welcome = || {
            let scope_known = self.folders[INBOX].lessons >= ENOUGH_INBOX_LESSONS;
            let related = resemblance >= SAME_MATTER
                || precedents(Kinship::Thread) + precedents(Kinship::Topic) > 0;
            !features.message.signals.sender_forged
                && (scope_known || related)
                && self.examples.sources(place, usize::MAX) >= OPEN_FOLDER_SOURCES
        };
        if self.rules.get(place).is_some_and(|rule| rule.forbids(features)) {
            Some(Veto::Disabled)
        } else if corrected {
            Some(Veto::Corrected)
        } else if basis == Basis::Accepted {
            None
        } else if let Some(veto) = self.no_destination(place) {
            Some(veto)
        } else if basis == Basis::Kind {
            features.message.signals.sender_forged.then_some(Veto::Stranger)
        } else if known == 0 && !named() && !welcome() {
            Some(Veto::Stranger)
        } else {
            (known > 0 && resemblance < SAME_SORT && self.is_other_sort(features, sort, place))
                .then_some(Veto::OtherSort)
        }
    }

    /// Three adverts say nothing of the same shop's receipts. An alert may follow its source once it is read.
    fn is_other_sort(&self, features: &Features, sort: Sort, place: FolderIndex) -> bool {
        let filed: Vec<_> = self
            .of_source(features)
            .filter(|(_, it)| it.place == place)
            .map(|(_, it)| it)
            .collect();
        sort != Sort::Alert
            && (features.message.is_automatic() || filed.iter().any(|it| it.automatic))
            && !filed.is_empty()
            && filed.iter().all(|it| it.sort != sort && it.sort != Sort::Human)
    }

    pub(super) fn no_destination(&self, place: FolderIndex) -> Option<Veto> {
        let folder = &self.folders[place];
        let newest: Vec<_> = self.examples.in_folder(place).rev().take(CHARACTER).collect();
        let assorted = newest.len() >= CHARACTER / 3
            && self.examples.sources(place, CHARACTER) > OPEN_FOLDER_SOURCES;
        if !assorted || self.settings.opted_in.contains(&folder.name) {
            return None;
        }
        // People's mail can read like any kind.
        let sort_of = |it: &Example| if it.automatic { it.sort } else { Sort::Human };
        let share = |sort| {
            newest.iter().filter(|&&slot| sort_of(&self.examples[slot]) == sort).count() as f32
                / newest.len() as f32
        };
        let sorts = Sort::ALL.into_iter().filter(|&sort| share(sort) >= 0.08).count();
        let latest = self.folders.iter().map(|(_, it)| it.last_used).max().unwrap_or_default();
        let by_people = newest
            .iter()
            .map(|&slot| &self.examples[slot])
            .filter(|it| it.sort == Sort::Human && !it.automatic);
        let people: BTreeSet<_> = by_people.map(|it| it.source).collect();
        if sorts >= 4 && people.len() >= 3 && share(Sort::Human) < 0.6 {
            Some(Veto::CatchAll)
        } else {
            (latest.saturating_sub(folder.last_used) > STORE_AGE).then_some(Veto::OldStore)
        }
    }
}
