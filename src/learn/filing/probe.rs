//! What the filer sees when it has to choose. `examples/filing` fits the shipped weights on this.

use super::folders::INBOX;
pub use super::gate::{Inputs, with_opinion};
pub use super::opinion::{Candidate, Personal};
use super::rules::ranking::Ranking;
pub use super::rules::ranking::{INPUTS as RANKING_INPUTS, MEASURES as RANKING_MEASURES};
use super::{Filer, gate};
use crate::lesson::FolderId;
use crate::message::Message;
use crate::people::Owner;

pub struct Choice {
    pub candidates: Vec<Candidate>,
    /// One for each candidate, without the second opinion.
    pub gate_inputs: Vec<Inputs>,
    /// The `Candidate::place` of the message's true folder, or a number that none has.
    pub truth: u16,
    /// The gate's inputs for the first rule that matches, and whether that rule is right.
    pub rule: Option<(Inputs, bool)>,
}

impl Filer {
    pub fn probe_choice(&self, message: &Message, folder: FolderId) -> Choice {
        let features = self.features(message);
        let truth = self.folders.find(folder).unwrap_or(u16::MAX);
        let matches = self.rules.matches(&features);
        let inputs = |place| {
            gate::inputs(&self.folders[place], matches.iter().find(|one| one.place == place))
        };
        let candidates = self.candidates(&features, &matches, message.arrived);
        Choice {
            gate_inputs: candidates.iter().map(|one| inputs(one.place)).collect(),
            rule: matches.first().map(|found| (inputs(found.place), found.place == truth)),
            candidates,
            truth,
        }
    }

    /// The keys of all the message's predicates. Then, best first, the keys and the ranking's inputs of
    /// those that only `folder`'s mail satisfies.
    pub fn probe_predicates(
        &self,
        message: &Message,
        folder: FolderId,
    ) -> (Vec<u32>, Vec<(u32, Vec<f32>)>) {
        let features = self.features(message);
        let place = self.folders.find(folder).filter(|&place| place != INBOX);
        let ranked = place.and_then(|place| {
            let (examples, weights) = (&self.examples, &self.tuning.weights.ranking);
            let ranking = Ranking {
                examples,
                folder: &self.folders[place],
                place,
                weights,
                owner: &Owner::default(),
            };
            Some(ranking.rank(&features, self.rules.get(place)?))
        });
        let exclusive = ranked.iter().flatten().filter(|one| one.exclusive);
        (
            features.terms.iter().map(|term| term.key).collect(),
            exclusive.map(|one| (one.term.key, one.inputs.to_vec())).collect(),
        )
    }
}
