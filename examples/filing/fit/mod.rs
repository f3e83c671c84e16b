//! Fits the shipped weights on labelled accounts.

mod descent;
mod observe;

use std::sync::Arc;

use descent::{Case, fit_logistic, fit_network};
use mailroost::learn::filing::probe::{Personal, RANKING_INPUTS, RANKING_MEASURES, with_opinion};
use mailroost::learn::filing::{Network, Tuning, Weights};
use mailroost::message::Identity;
pub use observe::Account;
use observe::{Observations, Turn};

/// A first guess at ranking, so that a fit owes nothing to earlier weights.
fn unfitted() -> Weights {
    let mut ranking = vec![1.0, 0.0, 1.0, -1.0, 0.0];
    ranking.extend((0..RANKING_INPUTS - RANKING_MEASURES).map(|template| -0.1 * template as f32));
    Weights { ranking, ..Weights::default() }
}

/// Fits all weights. The same accounts always give the same result.
pub fn fit(accounts: &[&Account]) -> Weights {
    let ranked = fit_ranking(accounts);
    let observed: Vec<_> = accounts.iter().map(|account| account.observe(&ranked)).collect();
    fit_opinion(&ranked, &observed)
}

/// Fits how predicates are ranked: by the chance that the next message with one shares its folder.
fn fit_ranking(accounts: &[&Account]) -> Tuning {
    let tuning = |weights| Tuning { weights: Arc::new(weights), ..Tuning::default() };
    let start = tuning(unfitted());
    let samples: Vec<_> = accounts.iter().flat_map(|one| one.predicate_samples(&start)).collect();
    tuning(Weights { ranking: fit_logistic(&samples), ..Weights::default() })
}

/// Fits the network and the gates on what the filer saw under `ranked`.
fn fit_opinion(ranked: &Tuning, observed: &[Observations]) -> Weights {
    let runs = || observed.iter().flat_map(|one| &one.runs);
    let network = fit_network(&runs().flatten().collect::<Vec<_>>());
    let gate =
        fit_logistic(&runs().flat_map(|run| gate_samples(&network, run)).collect::<Vec<_>>());
    let rule_samples: Vec<_> = observed.iter().flat_map(|one| one.rule_samples.clone()).collect();
    let ranking = ranked.weights.ranking.clone();
    Weights { ranking, network, gate, rules_gate: fit_logistic(&rule_samples) }
}

/// Each top guess other than INBOX, with the network adapting to the account as it does in use.
fn gate_samples(network: &Network, run: &[Turn]) -> Vec<Case> {
    let (mut personal, mut taught) = (Personal::default(), 0);
    let sample = |(number, turn): (u64, &Turn)| {
        let choice = &turn.choice;
        while taught < turn.taught {
            personal.learn(Identity(taught as u64), Some(run[taught].choice.truth));
            taught += 1;
        }
        let opinions = personal.probabilities(network, &choice.candidates);
        personal.await_lesson(Identity(number), network, &choice.candidates);
        let (best, &opinion) = opinions.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        let guess = Some(choice.candidates[best].place).filter(|&place| place != 0)?;
        let inputs = with_opinion(choice.gate_inputs[best], opinion).to_vec();
        Some(Case { inputs, right: guess == choice.truth, weight: turn.weight })
    };
    (0..).zip(run).filter_map(sample).collect()
}
