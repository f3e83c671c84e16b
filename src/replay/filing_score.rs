//! How well a replay filed the mail that is not spam.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::policy::Hold;
use crate::role::Role;

/// What became of one folder's mail, and what else was moved there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FolderScore {
    pub messages: usize,
    /// Its own messages that were moved there.
    pub filed: usize,
    /// Its own messages that were moved to another folder.
    pub misfiled: usize,
    /// Other folders' messages, INBOX's included, that were moved there.
    pub wrongly_filed: usize,
    /// Of all that were moved there, those that would first wait in INBOX to be read.
    pub after_reading: usize,
    /// Mail that lies in INBOX, and that the owner's own clauses would have sent there.
    pub from_inbox: usize,
}

#[derive(Default)]
pub struct FilingTally {
    folders: BTreeMap<String, FolderScore>,
    wrong_guesses: usize,
    spam_filed: usize,
    holds: Vec<(Hold, usize)>,
}
/// Rates run from 0 to 1, and are absent where there is nothing to count.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FilingScore {
    pub messages: usize,
    pub right_moves: usize,
    pub wrong_moves: usize,
    /// Spam that was moved to a folder. It is in none of the other figures.
    pub spam_filed: usize,
    /// Why mail would wait to be read, the commonest reason first.
    pub holds: Vec<(Hold, usize)>,
    /// The share of filed mail that was moved to its folder.
    pub coverage: Option<f64>,
    /// The share of moves that were right.
    pub precision: Option<f64>,
    /// The share of messages whose likeliest folder, INBOX included, was not theirs.
    pub top_guess_error: Option<f64>,
    /// The three rates of the EmFore paper: taken for each folder but INBOX, then averaged.
    pub correct: Option<f64>,
    pub wrong: Option<f64>,
    pub neutral: Option<f64>,
    pub folders: BTreeMap<String, FolderScore>,
}

impl FilingTally {
    pub fn add(&mut self, outcome: &Outcome) {
        // The only other destination is Junk, which is the spam score's business.
        let moved_to = outcome.moved_to.filter(|_| !outcome.assessment.spam.confident);
        if let Some((folder, hold)) =
            moved_to.zip(outcome.hold).filter(|_| outcome.folder.role != Role::Junk)
        {
            self.folders.entry(folder.to_owned()).or_default().after_reading += 1;
            match self.holds.iter_mut().find(|(known, _)| *known == hold) {
                Some((_, count)) => *count += 1,
                None => self.holds.push((hold, 1)),
            }
        }
        match outcome.folder.role {
            Role::Junk => self.spam_filed += usize::from(moved_to.is_some()),
            Role::Inbox if outcome.is_ordered => {
                moved_to.into_iter().for_each(|folder| {
                    self.folders.entry(folder.to_owned()).or_default().from_inbox += 1
                });
                self.count("INBOX", outcome.guess, None);
            }
            Role::Inbox => self.count("INBOX", outcome.guess, moved_to),
            _ => self.count(&outcome.folder.name, outcome.guess, moved_to),
        }
    }

    /// Counts one message that is not spam.
    pub fn count(&mut self, truth: &str, guess: &str, moved_to: Option<&str>) {
        let wrong_folder = moved_to.filter(|&folder| folder != truth);
        self.wrong_guesses += usize::from(guess != truth);
        let own = self.folders.entry(truth.to_owned()).or_default();
        own.messages += 1;
        own.filed += usize::from(moved_to == Some(truth));
        if let Some(folder) = wrong_folder {
            own.misfiled += 1;
            self.folders.entry(folder.to_owned()).or_default().wrongly_filed += 1;
        }
    }

    pub fn score(mut self) -> FilingScore {
        self.holds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let share = |part: f64, whole: usize| (whole > 0).then(|| part / whole as f64);
        let total =
            |count: fn(&FolderScore) -> usize| self.folders.values().map(count).sum::<usize>();
        let filed =
            self.folders.iter().filter(|(name, score)| *name != "INBOX" && score.messages > 0);
        let filed: Vec<_> = filed.map(|(_, score)| score).collect();
        let mean = |count: fn(&FolderScore) -> usize| {
            share(
                filed.iter().map(|one| count(one) as f64 / one.messages as f64).sum(),
                filed.len(),
            )
        };
        let (messages, right_moves) = (total(|one| one.messages), total(|one| one.filed));
        let wrong_moves = total(|one| one.misfiled);
        FilingScore {
            messages,
            right_moves,
            wrong_moves,
            spam_filed: self.spam_filed,
            holds: self.holds,
            coverage: share(right_moves as f64, filed.iter().map(|one| one.messages).sum()),
            precision: share(right_moves as f64, right_moves + wrong_moves),
            top_guess_error: share(self.wrong_guesses as f64, messages),
            correct: mean(|one| one.filed),
            wrong: mean(|one| one.misfiled),
            neutral: mean(|one| one.messages - one.filed - one.misfiled),
            folders: self.folders,
        }
    }
}
