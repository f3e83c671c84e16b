//! Runs accounts through the filer, to collect what it knew when it had to choose.

use foldhash::HashMap;
use mailroost::learn::filing::probe::Choice;
use mailroost::learn::filing::{Filer, Tuning};
use mailroost::lesson::{Filing, FolderId, Strength};
use mailroost::message::Message;
use mailroost::people::People;
use mailroost::time::DAY;

use super::descent::Case;

/// The best-ranked predicates of a message are the ones whose order matters.
const PREDICATES_SAMPLED: usize = 12;

/// One owner's good mail.
pub struct Account<'a> {
    /// By folder number; the first is INBOX.
    pub names: Vec<String>,
    /// In arrival order.
    pub mail: Vec<(FolderId, &'a Message)>,
}

/// The choice for one message.
pub(super) struct Turn {
    pub choice: Choice,
    /// How many of the run's messages had been taught by then.
    pub taught: usize,
    pub weight: f32,
}

#[derive(Default)]
pub(super) struct Observations {
    /// The choices of each pass over the account.
    pub runs: Vec<Vec<Turn>>,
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
            self.walk(tuning, delay, |filer, message, folder, taught| {
                let choice = filer.probe_choice(message, folder);
                let case = |(inputs, right): ([f32; _], bool)| Case {
                    inputs: inputs.to_vec(),
                    right,
                    weight,
                };
                seen.rule_samples.extend(choice.rule.map(case));
                choices.push(Turn { choice, taught, weight });
            });
            seen.runs.push(choices);
        }
        seen
    }

    /// Exclusive predicates, labelled by whether the next message with one went to its folder.
    pub(super) fn predicate_samples(&self, tuning: &Tuning) -> Vec<Case> {
        let mut samples: Vec<Case> = Vec::new();
        let mut waiting: HashMap<_, (usize, FolderId)> = HashMap::default();
        self.walk(tuning, 0, |filer, message, folder, _| {
            let (keys, exclusive) = filer.probe_predicates(message, folder);
            for (at, expected) in keys.iter().filter_map(|key| waiting.remove(key)) {
                samples[at].right = expected == folder;
            }
            for (key, inputs) in exclusive.into_iter().take(PREDICATES_SAMPLED) {
                waiting.insert(key, (samples.len(), folder));
                samples.push(Case { inputs, right: false, weight: 1.0 });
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
        mut look: impl FnMut(&Filer, &Message, FolderId, usize),
    ) {
        let (mut filer, people) = (Filer::default(), People::default());
        filer.tune(tuning);
        let mut taught = 0;
        for (at, &(folder, message)) in self.mail.iter().enumerate() {
            while taught < at && self.mail[taught].1.arrived + delay <= message.arrived {
                let (folder, due) = self.mail[taught];
                filer.name_folder(folder, &self.names[folder.0 as usize], &[]);
                let lesson = Filing { folder, strength: Strength::Ordinary };
                filer.teach(&people, due, None, Some(lesson), false, due.arrived + delay);
                taught += 1;
            }
            look(&filer, message, folder, taught);
        }
    }
}
