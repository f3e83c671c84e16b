//! The evidence behind a guess.

use serde::{Deserialize, Serialize};

use super::examples::Standing;
use super::features::Features;
use super::folders::FolderIndex;
use super::opinion::{Neighbours, Vector};
use super::source::SourceMail;
use super::{Basis, ClauseReport, Filer};
use crate::clause::Clause;
use crate::lesson::FolderId;
use crate::message::{Kind, Message};
use crate::people::People;

const TELLING_WORDS: usize = 5;
const SIMILAR_MESSAGES: usize = 3;

/// All of it is about the guessed folder. Notes store these by position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FilingEvidence {
    /// Format 1 stored sentences.
    Quoted(String),
    ForgedSender,
    Veto(Veto),
    /// So many drags in a row, of mail that matches the clause.
    Dragged {
        drags: u8,
        clause: String,
    },
    Clause(ClauseReport),
    Words(Vec<String>),
    /// The subject of a message there.
    Resembles(String),
    /// Lately all mail of this kind has gone there.
    Kind(Kind),
}

/// Why a folder was ruled out, however sure the guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Veto {
    /// It matches a clause that the owner disabled.
    Disabled,
    /// The owner has just taken mail from its source out of the folder.
    Corrected,
    Stranger,
    OtherSort,
    CatchAll,
    OldStore,
}

impl Filer {
    /// What speaks for `folder`.
    pub fn explain(
        &self,
        people: &People,
        message: &Message,
        folder: FolderId,
        basis: Basis,
    ) -> Vec<FilingEvidence> {
        let Some(place) = self.folders.find(folder) else { return Vec::new() };
        let features = self.features(message);
        let vector = Vector::of(&features, &self.examples);
        let dragged = || {
            let habit = SourceMail::of(&features, &self.examples).habit(people.habits())?;
            let clause = Clause::from(features.named_source()?).to_string();
            (basis == Basis::Habit)
                .then(|| FilingEvidence::Dragged { drags: habit.drags(), clause })
        };
        let mut all =
            Vec::from_iter(message.signals.sender_forged.then_some(FilingEvidence::ForgedSender));
        all.extend(dragged());
        let is_by_kind = basis == Basis::Kind && self.arrivals.folder(message) == Some(place);
        all.extend(is_by_kind.then_some(FilingEvidence::Kind(message.kind)));
        let found = self.rules.get(place).and_then(|rule| rule.best_match(&features));
        all.extend(found.map(|clause| FilingEvidence::Clause(clause.report())));
        let words = self.telling_words(&features, &vector, place);
        if !words.is_empty() {
            all.push(FilingEvidence::Words(words.into_iter().map(str::to_owned).collect()));
        }
        let neighbours = Neighbours::of(&vector.components, &self.examples, message.arrived);
        let similar = (neighbours.nearest.iter().map(|&(slot, _)| &self.examples[slot]))
            .filter(|example| example.place == place && example.id != message.id);
        let subjects = similar.take(SIMILAR_MESSAGES).map(|example| example.subject.to_string());
        all.extend(subjects.map(FilingEvidence::Resembles));
        all
    }

    /// The message's weightiest words among those found mostly in the folder's mail.
    fn telling_words<'a>(
        &self,
        features: &'a Features,
        vector: &Vector,
        place: FolderIndex,
    ) -> Vec<&'a str> {
        let mut telling: Vec<_> = (features.terms.iter().zip(&vector.weights))
            .filter_map(|(term, &weight)| {
                let others =
                    self.examples.having(term.key, Standing::Kept).map(|slot| &self.examples[slot]);
                let (own, all) = (others.filter(|example| example.id != features.message.id))
                    .fold((0.0, 1.0), |(own, all), one| {
                        (own + f32::from(one.place == place), all + 1.0)
                    });
                (weight > 0.0 && own / all >= 0.5)
                    .then(|| (features.text(term), weight * own / all))
            })
            .collect();
        telling.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        let mut words = Vec::new();
        for (word, _) in telling {
            if words.len() < TELLING_WORDS && !words.contains(&word) {
                words.push(word);
            }
        }
        words
    }
}
