//! Runs accounts through the filer, to collect what it knew when it had to choose.

use foldhash::HashMap;

use super::descent::Case;
use crate::learn::filing::features::Features;
use crate::learn::filing::folders::{FolderIndex, INBOX};
use crate::learn::filing::opinion::Candidate;
use crate::learn::filing::rules::ranking::Ranking;
use crate::learn::filing::{Filer, Tuning, gate};
use crate::learn::{Filing, FolderId, Strength};
use crate::message::Message;
use crate::time::DAY;

/// The best-ranked predicates of a message are the ones whose order matters.
const PREDICATES_SAMPLED: usize = 12;

/// One owner's good mail.
pub struct Account<'a> {
    /// By folder number; the first is INBOX.
    pub names: Vec<String>,
    /// In arrival order.
    pub mail: Vec<(FolderId, &'a Message)>,
}

/// The candidates for one message.
pub(super) struct Choice {
    pub candidates: Vec<Candidate>,
    /// One for each candidate.
    pub gate_inputs: Vec<gate::Inputs>,
    pub truth: FolderIndex,
    /// How many of the run's messages had been taught by then.
    pub taught: usize,
    pub weight: f32,
}

#[derive(Default)]
pub(super) struct Observations {
    /// The choices of each pass over the account.
    pub runs: Vec<Vec<Choice>>,
    pub rule_samples: Vec<Case>,
}

impl Account<'_> {
    /// Observes the account with prompt labels and with late ones.
    pub(super) fn observe(&self, tuning: &Tuning) -> Observations {
        let mut seen = Observations::default();
        // Large accounts count for more, but not in proportion.
        let weight = (2000.0 / self.mail.len() as f32).sqrt();
        for delay in [0, DAY] {
            let mut choices = Vec::new();
            self.walk(tuning, delay, |filer, features, folder, taught| {
                let truth = filer.folders.find(folder).unwrap_or(FolderIndex::MAX);
                let matches = filer.rules.matches(features);
                let gate_inputs = |place| {
                    gate::inputs(
                        &filer.folders[place],
                        matches.iter().find(|one| one.place == place),
                    )
                };
                seen.rule_samples.extend(matches.first().map(|found| Case {
                    inputs: gate_inputs(found.place).to_vec(),
                    right: found.place == truth,
                    weight,
                }));
                let candidates = filer.candidates(features, &matches, features.message.arrived);
                let gate_inputs = candidates.iter().map(|one| gate_inputs(one.place)).collect();
                choices.push(Choice { candidates, gate_inputs, truth, taught, weight });
            });
            seen.runs.push(choices);
        }
        seen
    }

    /// Exclusive predicates, labelled by whether the next message with one went to its folder.
    pub(super) fn predicate_samples(&self, tuning: &Tuning) -> Vec<Case> {
        let mut samples: Vec<Case> = Vec::new();
        let mut waiting: HashMap<_, (usize, FolderId)> = HashMap::default();
        self.walk(tuning, 0, |filer, features, folder, _| {
            for (at, expected) in features.terms.iter().filter_map(|term| waiting.remove(&term.key))
            {
                samples[at].right = expected == folder;
            }
            let Some(place) = filer.folders.find(folder).filter(|&place| place != INBOX) else {
                return;
            };
            let Some(rule) = filer.rules.get(place) else { return };
            let (examples, weights) = (&filer.examples, &tuning.weights.ranking);
            let ranking = Ranking { examples, folder: &filer.folders[place], place, weights };
            let ranked = ranking.rank(features, rule);
            for one in ranked.iter().filter(|one| one.exclusive).take(PREDICATES_SAMPLED) {
                waiting.insert(one.term.key, (samples.len(), folder));
                samples.push(Case { inputs: one.inputs.to_vec(), right: false, weight: 1.0 });
            }
        });
        samples
    }

    /// Teaches each message `delay` seconds after its arrival. Before that, shows it to `look`
    /// with its folder and the number of lessons so far.
    fn walk(
        &self,
        tuning: &Tuning,
        delay: i64,
        mut look: impl FnMut(&Filer, &Features, FolderId, usize),
    ) {
        let mut filer = Filer::default();
        filer.tune(tuning);
        let mut taught = 0;
        for (at, &(folder, message)) in self.mail.iter().enumerate() {
            while taught < at && self.mail[taught].1.arrived + delay <= message.arrived {
                let (folder, due) = self.mail[taught];
                filer.name_folder(folder, &self.names[folder.0 as usize]);
                let lesson = Filing { folder, strength: Strength::Ordinary };
                filer.teach(due, None, Some(lesson), due.arrived + delay);
                taught += 1;
            }
            look(&filer, &filer.features(message), folder, taught);
        }
    }
}
