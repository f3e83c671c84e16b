//! The evidence behind a guess, in words.

use super::examples::Standing;
use super::features::Features;
use super::folders::FolderIndex;
use super::opinion::{Neighbours, Vector};
use super::predictions::Ground;
use super::veto::Veto;
use super::{Clause, Filer, FilingEstimate};
use crate::message::Message;
use crate::text::printable;

const TELLING_WORDS: usize = 5;
const SIMILAR_MESSAGES: usize = 3;

impl Filer {
    /// The evidence behind `estimate`, as short sentences. They quote subjects and body words.
    pub fn explain(&self, message: &Message, estimate: &FilingEstimate) -> Vec<String> {
        let Some(place) = self.folders.find(estimate.guess) else { return Vec::new() };
        let features = self.features(message);
        let vector = Vector::of(&features, &self.examples);
        let mut lines = Vec::new();
        if message.signals.sender_forged {
            lines.push("It failed DMARC, so its sender counts for nothing.".to_owned());
        }
        lines.extend(self.special_ground(&features, place));
        if let Some(entry) = self.rules.get(place).and_then(|rule| rule.best_match(&features)) {
            let (clause, state, right, wrong) =
                (entry.clause(), entry.state(), entry.right, entry.wrong);
            lines.push(format!(
                "It matches the {state} clause {clause} ({right} right, {wrong} wrong)."
            ));
        }
        let words = self.telling_words(&features, &vector, place);
        if !words.is_empty() {
            lines.push(format!("Telling words: {}.", printable(&words.join(", "))));
        }
        let neighbours = Neighbours::of(&vector, &self.examples, message.arrived);
        let similar = (neighbours.nearest.iter().map(|&(slot, _)| &self.examples[slot]))
            .filter(|example| example.place == place && example.id != message.id);
        lines.extend(similar.take(SIMILAR_MESSAGES).map(|example| {
            printable(&format!(
                "It resembles \"{}\" in {}.",
                example.subject, self.folders[place].name
            ))
        }));
        lines
    }

    /// What overruled the gate, if anything did.
    fn special_ground(&self, features: &Features, place: FolderIndex) -> Option<String> {
        let judgement = Some(self.judge(features, features.message.arrived))
            .filter(|one| one.place == place)?;
        let name = printable(&self.folders[place].name);
        Some(match judgement.veto {
            Some(Veto::Disabled) => format!("It matches a clause that you disabled for {name}."),
            Some(Veto::Corrected) => {
                format!("You lately took this sender's or list's mail out of {name}.")
            }
            Some(Veto::Stranger) => format!(
                "{name} holds nothing from this sender or list, and too little speaks for a new one."
            ),
            None if judgement.ground == Ground::Habit => {
                let source = Clause::from(features.predicate(features.source()?));
                format!(
                    "You dragged {} messages in a row to {name} where {source}.",
                    self.habits.of(features).filter(|habit| habit.settled)?.drags
                )
            }
            None => return None,
        })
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
