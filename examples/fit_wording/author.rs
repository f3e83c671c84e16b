//! Fits the judgement of who wrote a message.

use fastrand::Rng;
use mailroost::fitted::Fitted;
use mailroost::message::{AUTHOR_CUES, AuthorCues};

use super::logistic::{self, Sample};

/// What happens to mail on its way, and how often: the cues that it sets, and those that it clears.
type Change = (f32, &'static [&'static str], &'static [&'static str]);

const LIST_CUES: &[&str] =
    &["other list", "unsubscribe", "bulk mailer", "robot address", "generated"];
/// The real letters are replies by programmers, so they are made more like anyone's. Then forwarders stamp them.
const TO_LETTERS: [Change; 13] = [
    (0.6, &[], &["reply"]),
    (0.5, &[], &["mail client"]),
    (0.2, &[], &["own name"]),
    (0.15, &["html only"], &[]),
    (0.1, &["several recipients"], &[]),
    (0.03, &["own network"], &[]),
    (0.02, &["html only", "laid out"], &[]),
    (0.2, &["unsubscribe"], &[]),
    (0.2, &["bulk mailer"], &[]),
    (0.003, &["other list"], &[]),
    (0.06, &["robot address"], &["own name"]),
    (0.04, &["site name"], &["own name"]),
    (0.25, &["open list"], LIST_CUES),
];
const TO_MACHINE_MAIL: [Change; 6] = [
    (0.15, &[], LIST_CUES),
    (0.05, &["own name"], &["site name", "robot address"]),
    (0.03, &["reply"], &[]),
    (0.02, &["mail client"], &[]),
    (0.02, &["several recipients"], &[]),
    (0.01, &["open list"], LIST_CUES),
];

/// `headed` are the cues of messages that have headers, and `bare` the wording's scores for those that have none and borrow
/// some. Each is by a fit that left its source out; the machines' come first and then the people's.
pub fn fit(headed: &[Vec<AuthorCues>; 2], bare: &[Vec<f32>; 2]) -> Fitted {
    let at = |name: &str| AUTHOR_CUES.iter().position(|it| *it == name).unwrap();
    let (mut samples, mut random) = (Vec::new(), Rng::with_seed(1));
    for (side, changes) in [&TO_MACHINE_MAIL[..], &TO_LETTERS].into_iter().enumerate() {
        let own = headed[side].iter().map(|it| (it[at("wording")], Some(*it), headed[side].len()));
        for (wording, cues, count) in
            own.chain(bare[side].iter().map(|&it| (it, None, bare[side].len())))
        {
            let mut cues = cues.unwrap_or_else(|| *random.choice(&headed[side]).unwrap());
            cues[at("wording")] = wording;
            for (_, set, cleared) in changes.iter().filter(|(chance, ..)| random.f32() < *chance) {
                set.iter().for_each(|name| cues[at(name)] = 1.0);
                cleared.iter().for_each(|name| cues[at(name)] = 0.0);
            }
            // Machines write three times as much as people do.
            samples.push(Sample {
                inputs: cues.into(),
                label: side == 1,
                weight: [6000.0, 2000.0][side] / count as f32,
            });
        }
    }
    logistic::fit(&AUTHOR_CUES, &samples, 1.0, &[])
}
