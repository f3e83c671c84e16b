//! The members' models behind one door: any of them can vote, learn and take a lesson back.

use serde::{Deserialize, Serialize};

use super::bayes::Bayes;
use super::features::Features;
use super::pls::PlsSvm;
use super::ppm::Ppm;
use super::rules::{Findings, Rules};
use super::svm::Svm;
use super::votes::Voter;

/// Each pair is for the header and for the content.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Voters {
    pub bayes: [Bayes; 2],
    bayes_pairs: Bayes,
    pub rules: Rules,
    pub words: Svm,
    pairs: Svm,
    grams: [Svm; 2],
    ppm: [Ppm; 2],
    pub pls: PlsSvm,
}

/// How a voter is to take a lesson.
#[derive(Clone, Copy)]
pub(super) struct Dose {
    pub spam: bool,
    /// From 0 to 1.
    pub trust: f32,
    /// What it adds to the counts of naive Bayes.
    pub force: i16,
}

impl Voters {
    pub fn vote(&self, voter: Voter, features: &Features, findings: Findings) -> f32 {
        match voter {
            Voter::BayesHeader => self.bayes[0].vote(features.header()),
            Voter::BayesContent => self.bayes[1].vote(features.content()),
            Voter::BayesPairs => self.bayes_pairs.vote(&features.running.word_pairs),
            Voter::Rules => self.rules.vote(findings),
            Voter::SvmWords => self.words.vote(&features.tokens),
            Voter::SvmPairs => self.pairs.vote(&features.running.word_pairs),
            Voter::SvmHeaderGrams => self.grams[0].vote(&features.running.header_grams),
            Voter::SvmTextGrams => self.grams[1].vote(&features.running.text_grams),
            Voter::PpmHeader => self.ppm[0].vote(&features.running.header),
            Voter::PpmText => self.ppm[1].vote(&features.running.text),
            Voter::PlsSvm => self.pls.vote(&features.tokens),
        }
    }

    /// Returns the step taken, which `unlearn` needs.
    pub fn learn(
        &mut self,
        voter: Voter,
        features: &Features,
        findings: Findings,
        vote: f32,
        dose: Dose,
    ) -> f32 {
        if let Some((svm, input)) = self.svm(voter, features) {
            return svm.learn(input, vote, dose.spam, dose.trust);
        }
        let amount = match voter {
            Voter::BayesPairs | Voter::BayesHeader | Voter::BayesContent => dose.force,
            _ => dose.force.min(1),
        };
        self.count(voter, features, findings, dose.spam, amount);
        amount.into()
    }

    pub fn unlearn(
        &mut self,
        voter: Voter,
        features: &Features,
        findings: Findings,
        spam: bool,
        step: f32,
    ) {
        match self.svm(voter, features) {
            Some((svm, input)) => svm.unlearn(input, step),
            None => self.count(voter, features, findings, spam, -step as i16),
        }
    }

    fn svm<'a>(&mut self, voter: Voter, features: &'a Features) -> Option<(&mut Svm, &'a [u32])> {
        match voter {
            Voter::SvmWords => Some((&mut self.words, &features.tokens)),
            Voter::SvmPairs => Some((&mut self.pairs, &features.running.word_pairs)),
            Voter::SvmHeaderGrams => Some((&mut self.grams[0], &features.running.header_grams)),
            Voter::SvmTextGrams => Some((&mut self.grams[1], &features.running.text_grams)),
            _ => None,
        }
    }

    fn count(
        &mut self,
        voter: Voter,
        features: &Features,
        findings: Findings,
        spam: bool,
        amount: i16,
    ) {
        match voter {
            _ if amount == 0 => {}
            Voter::BayesHeader => self.bayes[0].learn(features.header(), spam, amount),
            Voter::BayesContent => self.bayes[1].learn(features.content(), spam, amount),
            Voter::BayesPairs => self.bayes_pairs.learn(&features.running.word_pairs, spam, amount),
            Voter::Rules => self.rules.learn(findings, spam, amount.into()),
            Voter::PpmHeader => self.ppm[0].learn(&features.running.header, spam, amount),
            Voter::PpmText => self.ppm[1].learn(&features.running.text, spam, amount),
            _ => {}
        }
    }
}
