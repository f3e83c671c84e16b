//! The filter under wrong lessons, measured against the true labels.

use mailroost::learn::spam::SpamFilter;
use mailroost::lesson::Strength;
use mailroost::message::Message;
use mailroost::people::People;
use mailroost::replay::StoredMail;
use mailroost::role::Role;

use super::teach;

const WARM_UP: usize = 1500;
const SEEDS: u64 = 5;
/// A first start comes after each of these many messages, and is judged on the next few hundred.
const STARTS: [usize; 5] = [2000, 2600, 3200, 3800, 4400];
const AFTER_START: usize = 600;
const SAMPLE: usize = 500;

/// Messages, and of them those junked, for good mail and for spam.
#[derive(Default)]
struct Tally([(usize, usize); 2]);

impl Tally {
    fn add(&mut self, spam: bool, junked: bool) {
        let (all, moved) = &mut self.0[usize::from(spam)];
        (*all, *moved) = (*all + 1, *moved + usize::from(junked));
    }

    fn note(&self, case: &str) -> String {
        let [good, spam] = self.0.map(|(all, moved)| 100.0 * moved as f64 / all as f64);
        format!("{case}: {spam:.1}% caught, {good:.3}% of good mail junked")
    }
}

pub fn notes(mailbox: &StoredMail) -> impl Iterator<Item = String> {
    let letters = mailbox.letters.iter().map(|it| (&it.message, mailbox.folders[it.folder].role));
    let received = letters.filter(|&(_, role)| role != Role::Sent);
    let mail: Vec<_> = received.map(|(message, role)| (message, role == Role::Junk)).collect();
    [
        stream(&mail, [0.0, 0.0]).note("clean"),
        stream(&mail, [0.0, 0.05]).note("5% of spam left"),
        stream(&mail, [0.0, 0.15]).note("15% of spam left"),
        stream(&mail, [0.03, 0.03]).note("3% of lessons wrong"),
        first_starts(&mail, 0.0).note("first start, clean"),
        first_starts(&mail, 0.1).note("first start, 10% of spam left"),
    ]
    .into_iter()
}

/// `wrong` are the shares of good mail and of spam that are taught as the other.
fn stream(mail: &[(&Message, bool)], wrong: [f64; 2]) -> Tally {
    let mut tally = Tally::default();
    for seed in 0..SEEDS {
        let (mut filter, mut people) = (SpamFilter::default(), People::default());
        let mut random = fastrand::Rng::with_seed(seed + 100);
        for (at, &(message, spam)) in mail.iter().enumerate() {
            let junked = filter.assess(&people, message).confident;
            if at >= WARM_UP {
                tally.add(spam, junked);
            }
            let taught = spam != (random.f64() < wrong[usize::from(spam)]);
            teach(&mut filter, &mut people, message, taught, Strength::Ordinary);
        }
    }
    tally
}

/// Learns the newest mail of INBOX and of Junk, and then judges new mail with no further lesson.
fn first_starts(mail: &[(&Message, bool)], left: f64) -> Tally {
    let mut tally = Tally::default();
    for start in STARTS.into_iter().filter(|start| start + AFTER_START <= mail.len()) {
        let (mut filter, mut people) = (SpamFilter::default(), People::default());
        let (mut random, mut taken) = (fastrand::Rng::with_seed(start as u64), [0; 2]);
        let found =
            mail[..start].iter().rev().map(|&(it, spam)| (it, spam && random.f64() >= left));
        let sample = found.filter(|&(_, in_junk)| {
            taken[usize::from(in_junk)] += 1;
            taken[usize::from(in_junk)] <= SAMPLE
        });
        for (message, in_junk) in sample.collect::<Vec<_>>().into_iter().rev() {
            teach(&mut filter, &mut people, message, in_junk, Strength::Weak);
        }
        filter.review();
        for &(message, spam) in &mail[start..start + AFTER_START] {
            tally.add(spam, filter.estimate(&people, message).confident);
        }
    }
    tally
}
