//! The second opinion: statistical evidence for the few folders that a message might belong in.

mod associations;
mod linear;
mod names;
mod neighbours;
pub mod network;
mod personal;
mod precedents;
mod vector;

use associations::associations;
pub use linear::Linear;
use neighbours::Likeness;
pub use neighbours::Neighbours;
pub use personal::Personal;
use precedents::Precedents;
pub use vector::Vector;

use super::features::Features;
use super::folders::{FolderIndex, INBOX};
use super::rules::Match;
use super::{ClauseState, Filer};
use crate::clause::Template;
use crate::learn::math::logit;
use crate::time::{DAY, HOUR, Timestamp};

/// Folders taken on the members' word; INBOX and those with a precedent or a rule come on top.
const SHORTLIST: usize = 6;
const MAX_RULE_CANDIDATES: usize = 3;
/// The newest examples of a folder, in which its variety of sources is measured.
const VARIETY_SAMPLE: usize = 20;

/// A folder that the message might belong in.
pub struct Candidate {
    pub place: FolderIndex,
    /// What the network scores, each scaled to about 1. Changing them calls for a new fit.
    pub inputs: Vec<f32>,
    /// The highest cosine of the body with one in the folder.
    pub resemblance: f32,
}

impl Filer {
    pub(super) fn candidates(
        &self,
        features: &Features,
        matches: &[Match],
        now: Timestamp,
    ) -> Vec<Candidate> {
        let Self { examples, folders, .. } = self;
        let vector = Vector::of(features, examples);
        let probabilities = self.linear.probabilities(&vector, folders);
        // Without a folder, there is nothing to choose between.
        let has_choice = folders.iter().any(|(place, it)| place != INBOX && it.lessons > 0);
        let compared = if has_choice { &vector.components[..] } else { &[] };
        let neighbours = Neighbours::of(compared, examples, now);
        let votes = neighbours.votes(examples, folders.count());
        let precedents = features.kin.map(|key| Precedents::of(key, examples));

        let mut places = self.shortlist(features, |at| probabilities[at] + votes[at]);
        places.extend(matches.iter().take(MAX_RULE_CANDIDATES).map(|found| found.place));
        places.extend(precedents.iter().filter_map(Precedents::latest).chain([INBOX]));
        places.sort_unstable();
        places.dedup();

        let likenesses: Vec<_> =
            places.iter().map(|&place| neighbours.likeness(examples, place, now)).collect();
        let associations = associations(&vector, examples, &places, folders.count());
        let context = self.context_inputs(features);
        let likeliest = probabilities.iter().copied().fold(1e-9, f32::max);
        let describe = |(at, &place): (usize, &FolderIndex)| {
            let (probability, association) = (probabilities[usize::from(place)], &associations[at]);
            let mut inputs = Vec::with_capacity(96);
            inputs.extend(context);
            inputs.extend(self.folder_inputs(place, now));
            inputs.extend([
                probability,
                logit(probability) / 3.0,
                (probability / likeliest).max(1e-3).ln() / 3.0,
            ]);
            inputs.push(votes[usize::from(place)]);
            push_likeness(&mut inputs, &likenesses, at);
            inputs.extend(association.strongest);
            inputs
                .extend(association.mean.iter().chain(&association.decisive).map(|one| one.sqrt()));
            inputs.extend(precedents.iter().flat_map(|kin| kin.inputs(place, now)));
            inputs.extend(names::inputs(&folders[place], place, features, examples).as_flattened());
            inputs.extend(rule_inputs(matches, place));
            Candidate { place, inputs, resemblance: likenesses[at].best[vector::BODY] }
        };
        places.iter().enumerate().map(describe).collect()
    }

    fn shortlist(&self, features: &Features, support: impl Fn(usize) -> f32) -> Vec<FolderIndex> {
        let mut promise: Vec<_> = (self.folders.iter())
            .filter(|(_, folder)| folder.lessons > 0)
            .map(|(place, folder)| {
                let hints = folder.shares[0] + names::prominence(folder, features);
                (place, support(place.into()) + 0.3 * hints)
            })
            .collect();
        if promise.len() > SHORTLIST {
            promise
                .select_nth_unstable_by(SHORTLIST, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        }
        promise.iter().take(SHORTLIST).map(|&(place, _)| place).collect()
    }

    /// What is the same for every candidate.
    fn context_inputs(&self, features: &Features) -> [f32; 6] {
        let message = features.message;
        [
            1.0,
            (self.examples.count().min(3000) as f32).ln_1p() / 4.0 - 1.0,
            self.folders.novelty.sqrt(),
            f32::from(features.message.is_reply()),
            (message.body_words.len() as f32).ln_1p() / 3.0 - 1.0,
            ((message.to.len() + message.cc.len()) as f32).ln_1p() / 2.0,
        ]
    }

    /// What the folder is like, whatever the message.
    fn folder_inputs(&self, place: FolderIndex, now: Timestamp) -> [f32; 7] {
        let folder = &self.folders[place];
        let oldest =
            self.examples.in_folder(place).next().map_or(now, |slot| self.examples[slot].arrived);
        let since = |time: Timestamp, unit: i64, most: f32| {
            (now.abs_diff(time) as f32 / unit as f32).min(most).ln_1p() / 4.0
        };
        let sampled = self.examples.in_folder(place).take(VARIETY_SAMPLE).count();
        [
            f32::from(place == INBOX),
            (folder.lessons.min(600) as f32).ln_1p() / 3.0,
            since(folder.last_used, HOUR, 1e4),
            since(oldest, DAY, 1e3),
            folder.shares[0].sqrt(),
            folder.shares[1].sqrt(),
            self.examples.sources(place, VARIETY_SAMPLE) as f32 / (sampled + 1) as f32,
        ]
    }
}

/// The likeness of the candidate `at`, and that of its best rival.
fn push_likeness(inputs: &mut Vec<f32>, all: &[Likeness], at: usize) {
    let rival = |measure: fn(&Likeness) -> f32| {
        let others = all.iter().enumerate().filter(|&(other, _)| other != at);
        others.map(|(_, likeness)| measure(likeness)).fold(0.0, f32::max)
    };
    let rivals = [rival(|one| one.top[0]), rival(|one| one.fresh[1])];
    inputs.extend(all[at].best);
    inputs.extend(all[at].mean.map(f32::sqrt));
    inputs.extend(
        all[at].top.iter().chain(&all[at].fresh).chain(&rivals).map(|one| 2.0 * one.sqrt()),
    );
}

fn rule_inputs(matches: &[Match], place: FolderIndex) -> [f32; 5] {
    let proven = |found: &Match| found.entry.state() != ClauseState::Trial;
    let contested = matches.iter().any(|found| found.place != place && proven(found));
    let own = matches.iter().find(|found| found.place == place);
    let by_list =
        |found: &Match| found.entry.clause().required().any(|one| one.template == Template::ListIs);
    [
        f32::from(own.is_some()),
        f32::from(own.is_some_and(proven)),
        own.map_or(0.0, |found| found.entry.accuracy.log_odds() / 2.0),
        f32::from(own.is_some_and(by_list)),
        f32::from(contested),
    ]
}
