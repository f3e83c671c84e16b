//! Asks the members in stages, fuses their votes and shares out lessons.

use serde::{Deserialize, Serialize};

use super::experience::Experience;
use super::features::Features;
use super::fusion::{Fusion, Shift};
use super::label::{Label, Trust};
use super::rules::Findings;
use super::samples::{HARD_MARGIN, Sample, Samples};
use super::voters::Voters;
use super::votes::{self, Stage, Votes};
use super::{Member, sign};
use crate::lesson::Verdict;
use crate::message::Identity;

/// The costly members are asked and taught only between these log-odds. The range reaches far
/// up, because that is where they save good mail from being junked.
const SURELY_GOOD: f32 = -3.5;
const SURELY_SPAM: f32 = 6.5;
/// How many samples the SVM on words goes over again after each hard lesson.
const REHEARSALS: usize = 8;

/// The votes behind an estimate, kept for `explain`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Opinion {
    pub(super) votes: Votes,
    pub(super) stage: Stage,
    pub(super) log_odds: f32,
}

/// What it takes to undo a lesson.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    findings: Findings,
    steps: Votes,
    /// One for each stage, or none where the lesson was too easy to move the fusion.
    shifts: Vec<Shift>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Panel {
    pub members: Vec<Member>,
    pub voters: Voters,
    /// One for each stage.
    pub fusions: [Fusion; 3],
    pub samples: Samples,
    pub experience: Experience,
}

impl Panel {
    /// Returns whether the members changed, which voids what the fusion had learned.
    pub fn seat(&mut self, members: &[Member]) -> bool {
        let members: Vec<_> =
            Member::ALL.into_iter().filter(|member| members.contains(member)).collect();
        let changed = members != self.members;
        if changed {
            self.fusions = Stage::ALL.map(|stage| Fusion::new(&members, stage));
            self.members = members;
        }
        changed
    }

    pub fn opinion(&self, features: &Features, findings: Findings) -> Opinion {
        let mut opinion = Opinion::default();
        let mut from_tokens = 0.0;
        for stage in Stage::ALL {
            let goes_on = match stage {
                Stage::Tokens => true,
                Stage::RunningText => features.has_running_text(),
                Stage::Costly => {
                    (SURELY_GOOD..SURELY_SPAM).contains(&opinion.log_odds)
                        || !self.has_cheap_member()
                }
            };
            if !goes_on {
                break;
            }
            for seat in votes::filled(&self.members, stage).filter(|seat| seat.stage == stage) {
                opinion.votes[seat.voter] = self.voters.vote(seat.voter, features, findings);
            }
            opinion.stage = stage;
            let fused =
                self.experience.tempered(self.fusions[stage as usize].log_odds(&opinion.votes));
            if stage == Stage::Tokens {
                from_tokens = fused;
            }
            opinion.log_odds =
                from_tokens + self.experience.text_coverage() * (fused - from_tokens);
        }
        opinion
    }

    /// `opinion` is the panel's view of the message just before this lesson.
    pub fn learn(
        &mut self,
        id: Identity,
        features: &Features,
        findings: Findings,
        opinion: &Opinion,
        label: Label,
    ) -> Receipt {
        let margin = sign(label.verdict.spam) * opinion.log_odds;
        let dose = self.experience.dose(label, margin);
        let mut steps = Votes::default();
        for seat in votes::filled(&self.members, opinion.stage) {
            let vote = opinion.votes[seat.voter];
            steps[seat.voter] = self.voters.learn(seat.voter, features, findings, vote, dose);
        }
        let trust = dose.trust * self.experience.maturity().powi(2);
        let asked = self.fusions[..=opinion.stage as usize].iter_mut();
        let shifts = asked.map(|fusion| fusion.learn(&opinion.votes, dose.spam, trust)).collect();
        self.experience.note(label, margin, features.has_running_text());
        if self.members.contains(&Member::Samples) && margin < HARD_MARGIN {
            self.rehearse();
        }
        let keeps_samples =
            self.members.contains(&Member::Samples) || self.members.contains(&Member::PlsSvm);
        if keeps_samples && dose.force > 0 && self.samples.wants(margin) {
            let fits =
                |sample: &Sample| sign(sample.spam) * self.voters.words.vote(&sample.tokens) >= 0.0;
            self.samples.add(Sample { id, spam: dose.spam, tokens: features.tokens.clone() }, fits);
        }
        Receipt { findings, steps, shifts: if margin < HARD_MARGIN { shifts } else { Vec::new() } }
    }

    /// Without a receipt, as for a lesson of long ago, only the counts of naive Bayes go back.
    pub fn unlearn(
        &mut self,
        id: Identity,
        features: &Features,
        verdict: Verdict,
        receipt: Option<Receipt>,
    ) {
        for seat in votes::filled(&self.members, Stage::Costly) {
            let (findings, step) = match &receipt {
                Some(receipt) => (receipt.findings, receipt.steps[seat.voter]),
                None if seat.member == Member::Bayes => {
                    let label = Label { verdict, trust: Trust::Full };
                    (Findings::default(), self.experience.dose(label, f32::INFINITY).force.into())
                }
                None => continue,
            };
            self.voters.unlearn(seat.voter, features, findings, verdict.spam, step);
        }
        let shifts = receipt.iter().flat_map(|receipt| &receipt.shifts);
        self.fusions.iter_mut().zip(shifts).for_each(|(fusion, shift)| fusion.unlearn(shift));
        self.experience.retract(verdict.spam);
        if self.samples.remove(id) {
            self.voters.pls.discard();
        }
    }

    pub fn maintain(&mut self) {
        if self.members.contains(&Member::PlsSvm) {
            self.voters.pls.refit_if_due(&self.samples);
        }
    }

    fn has_cheap_member(&self) -> bool {
        votes::filled(&self.members, Stage::RunningText).any(|seat| seat.member != Member::Rules)
    }

    fn rehearse(&mut self) {
        for _ in 0..REHEARSALS {
            if let Some(sample) = self.samples.next_to_rehearse() {
                let vote = self.voters.words.vote(&sample.tokens);
                self.voters.words.learn(&sample.tokens, vote, sample.spam, 1.0);
            }
        }
    }
}
