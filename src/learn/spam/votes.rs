//! The opinions that are fused. A member may cast one vote on the header and one on the content.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::Member;

/// How much of the panel was asked. Each stage includes the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Stage {
    /// Works on what a retained message keeps.
    #[default]
    Tokens,
    RunningText,
    Costly,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Tokens, Self::RunningText, Self::Costly];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Voter {
    BayesHeader,
    BayesContent,
    BayesPairs,
    Rules,
    SvmWords,
    SvmPairs,
    SvmHeaderGrams,
    SvmTextGrams,
    PpmHeader,
    PpmText,
    PlsSvm,
}

pub(super) struct Seat {
    pub voter: Voter,
    pub member: Member,
    pub stage: Stage,
    /// Its part in the fusion before the account has taught anything.
    pub say: f32,
}

pub(super) const VOTERS: usize = 11;

const SEATS: [Seat; VOTERS] = [
    seat(Voter::BayesHeader, Member::Bayes, Stage::Tokens, 0.6),
    seat(Voter::BayesContent, Member::Bayes, Stage::Tokens, 1.4),
    seat(Voter::BayesPairs, Member::Bayes, Stage::RunningText, 0.7),
    seat(Voter::Rules, Member::Rules, Stage::Tokens, 0.8),
    seat(Voter::SvmWords, Member::SvmWords, Stage::Tokens, 0.9),
    seat(Voter::SvmPairs, Member::SvmPairs, Stage::RunningText, 0.4),
    seat(Voter::SvmHeaderGrams, Member::SvmGrams, Stage::RunningText, 1.1),
    seat(Voter::SvmTextGrams, Member::SvmGrams, Stage::RunningText, 1.0),
    seat(Voter::PpmHeader, Member::Ppm, Stage::Costly, 0.9),
    seat(Voter::PpmText, Member::Ppm, Stage::Costly, 1.7),
    seat(Voter::PlsSvm, Member::PlsSvm, Stage::Costly, 1.0),
];

const fn seat(voter: Voter, member: Member, stage: Stage, say: f32) -> Seat {
    Seat { voter, member, stage, say }
}

/// The seats that `members` fill at `stage`.
pub(super) fn filled(members: &[Member], stage: Stage) -> impl Iterator<Item = &'static Seat> {
    SEATS.iter().filter(move |seat| seat.stage <= stage && members.contains(&seat.member))
}

/// One number for each voter. As a vote, about 1 is clear spam and about -1 clearly good.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Votes(pub [f32; VOTERS]);

impl Index<Voter> for Votes {
    type Output = f32;

    fn index(&self, voter: Voter) -> &f32 {
        &self.0[voter as usize]
    }
}

impl IndexMut<Voter> for Votes {
    fn index_mut(&mut self, voter: Voter) -> &mut f32 {
        &mut self.0[voter as usize]
    }
}
