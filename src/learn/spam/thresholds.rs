//! The filter's own record on this account, and the thresholds that it supports.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::counts::ByClass;
use super::experience::Experience;
use super::label::Trust;
use crate::message::Identity;

/// Nothing is junked before this many good and spam messages were scored and then taught.
pub(super) const NEEDED: ByClass<u64> = [30, 10];
/// The lowest threshold there can be, in log-odds.
const FLOOR: f32 = 2.5;
/// A short record proves little, so the floor starts higher by this over the root of its length.
const CAUTION: f32 = 12.0;
/// Until it has been tried on this many good arrivals, the filter junks only what scores like typical spam:
/// old mail says little about the senders that are still to come.
const TRIAL: f32 = 1000.0;
/// All but this share of spam is typical, and so is any score above the second figure.
const ATYPICAL: f32 = 0.2;
const ALWAYS_TYPICAL: f32 = 9.0;
/// Meanwhile it keeps this far above that, over the root of the record's length.
const TRIAL_CAUTION: f32 = 35.0;
/// A long run of junk marks tilts the members towards spam, before the record can show it. From the
/// first of these lengths to the second, the floor rises by up to `TILT`. A good lesson offsets several.
const RUN: [u32; 2] = [30, 210];
const TILT: f32 = 5.0;
const OFFSET: u32 = 5;
/// The record reaches back over this many good messages.
const WINDOW: u64 = 2000;
/// The share of them that may stand above the threshold.
const TOLERATED: f32 = 0.001;
/// How far the threshold stays above the rest.
const CLEARANCE: f32 = 0.25;

/// The log-odds in favour of an alarm's being spam that was left, or chance alone would move the threshold.
const BENEFIT: f32 = 1.0;
/// A filter was young until it had this share of the good lessons that it has now: with tidy lessons, and
/// with untidy ones, whose spam it first learned as good mail.
const GROWN: [f32; 2] = [0.25, 0.67];
const SUSPECT: f32 = 1.0;
/// Holding mail back does little harm, so it needs only this many lessons of each class.
const NEEDED_TO_SUSPECT: u64 = 3;

/// Mail that was scored as spam and taught as good.
#[derive(Serialize, Deserialize)]
pub(super) struct FalseAlarm {
    pub id: Identity,
    pub log_odds: f32,
    pub trust: Trust,
    /// How many good messages came before it.
    pub after: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Thresholds {
    pub judged: ByClass<u64>,
    /// Good messages judged once spam was known. Earlier ones could hardly have been misjudged.
    pub tested: u64,
    /// Junk marks that good lessons have yet to offset.
    pub run: u32,
    /// The oldest first.
    pub false_alarms: VecDeque<FalseAlarm>,
    /// Good lessons about mail that the filter did not see arrive.
    #[serde(default)]
    pub untried: u64,
    /// Where typical spam began at the first start, each message being scored without its own lesson.
    #[serde(default)]
    pub typical_spam: f32,
}

impl Thresholds {
    /// `log_odds` is what the filter said before it was taught the message: nothing, if it could not
    /// have been junked.
    pub fn note(&mut self, id: Identity, spam: bool, log_odds: Option<f32>, trust: Trust) {
        let good = self.judged[0];
        // Scores given before the filter knew good mail say nothing about the filter that acts.
        if let Some(log_odds) = log_odds
            && !spam
            && log_odds > FLOOR - CLEARANCE
            && good >= NEEDED[0] / 2
        {
            self.false_alarms.push_back(FalseAlarm { id, log_odds, trust, after: good });
        }
        while self.false_alarms.pop_front_if(|alarm| alarm.after + WINDOW < good).is_some() {}
        self.run = match (spam, trust) {
            (true, Trust::Full) => RUN[1].min(self.run + 1),
            (true, _) => self.run,
            (false, _) => self.run.saturating_sub(OFFSET),
        };
        self.judged[usize::from(spam)] += 1;
        self.tested += u64::from(!spam && self.judged[1] >= NEEDED[1]);
    }

    pub fn set_typical_spam(&mut self, mut scores: Vec<f32>) {
        scores.sort_by(f32::total_cmp);
        let typical = scores.get((ATYPICAL * scores.len() as f32) as usize);
        self.typical_spam = typical.map_or(0.0, |typical| typical.min(ALWAYS_TYPICAL));
    }

    pub fn retract(&mut self, id: Identity, spam: bool) {
        self.judged[usize::from(spam)] = self.judged[usize::from(spam)].saturating_sub(1);
        self.false_alarms.retain(|alarm| alarm.id != id);
    }

    /// The log-odds above which mail may be junked, once there is a record.
    pub fn junk_threshold(&self, experience: &Experience) -> Option<f32> {
        if self.judged[0] < NEEDED[0] || self.judged[1] < NEEDED[1] {
            return None;
        }
        let (good, floor) = (self.length(), self.floor());
        let mut alarms: Vec<_> = self.false_alarms.iter().collect();
        alarms.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
        let mut allowance = good * TOLERATED;
        let too_many = alarms.into_iter().find(|alarm| {
            allowance -= self.weight(alarm, experience);
            allowance < 0.0
        });
        Some(too_many.map_or(floor, |alarm| floor.max(alarm.log_odds + CLEARANCE)))
    }

    /// The threshold of a record without false alarms.
    pub fn floor(&self) -> f32 {
        let tilt = TILT * self.run.saturating_sub(RUN[0]) as f32 / (RUN[1] - RUN[0]) as f32;
        let proven = FLOOR + CAUTION / self.length().sqrt();
        let on_trial = FLOOR.max(self.typical_spam) + TRIAL_CAUTION / self.length().sqrt();
        let tried = self.judged[0].saturating_sub(self.untried) as f32 / TRIAL;
        tilt + proven + (on_trial - proven) * (1.0 - tried).max(0.0)
    }

    /// An alarm counts as far as neither spam that was left lying nor the filter's youth explains it.
    fn weight(&self, alarm: &FalseAlarm, experience: &Experience) -> f32 {
        if alarm.trust == Trust::Full {
            return 1.0;
        }
        let untidy = experience.is_untidy();
        let margin = -alarm.log_odds - if untidy { BENEFIT } else { 0.0 };
        let age = alarm.after as f32 / (GROWN[usize::from(untidy)] * self.judged[0] as f32);
        experience.plausibility(false, alarm.trust, margin) * age.min(1.0).powi(2)
    }

    fn length(&self) -> f32 {
        self.tested.min(self.judged[0]).clamp(NEEDED[0], WINDOW) as f32
    }

    /// The log-odds above which mail is not filed, once both classes have been seen.
    pub fn suspect_threshold(&self) -> Option<f32> {
        self.judged.iter().all(|&judged| judged >= NEEDED_TO_SUSPECT).then_some(SUSPECT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note_many(record: &mut Thresholds, count: u64, spam: bool) {
        (0..count).for_each(|_| record.note(Identity(0), spam, Some(-5.0), Trust::Full));
    }

    #[test]
    fn one_false_alarm_in_a_thousand_is_tolerated_and_old_ones_expire() {
        let mut record = Thresholds::default();
        note_many(&mut record, 10, true);
        note_many(&mut record, 1500, false);
        record.note(Identity(1), false, Some(9.0), Trust::Full);
        record.note(Identity(2), false, None, Trust::Full);
        assert!(record.junk_threshold(&Experience::default()) < Some(3.0));
        record.note(Identity(3), false, Some(7.0), Trust::Full);
        assert_eq!(record.junk_threshold(&Experience::default()), Some(7.0 + CLEARANCE));
        note_many(&mut record, WINDOW, false);
        assert!(record.junk_threshold(&Experience::default()) < Some(3.0));
    }

    #[test]
    fn after_a_first_start_only_typical_spam_is_junked_until_arrivals_prove_more() {
        let mut record = Thresholds::default();
        note_many(&mut record, 100, true);
        note_many(&mut record, 500, false);
        record.untried = 500;
        record.set_typical_spam((0..100).map(|it| 4.0 + it as f32 / 10.0).collect());
        let threshold =
            |record: &Thresholds| record.junk_threshold(&Experience::default()).unwrap();
        assert!((7.0..8.0).contains(&threshold(&record)));
        note_many(&mut record, 500, false);
        assert!((4.5..5.5).contains(&threshold(&record)));
        note_many(&mut record, 500, false);
        assert!(threshold(&record) < 3.0);
    }

    #[test]
    fn good_mail_from_before_any_spam_does_not_lower_the_threshold() {
        let mut record = Thresholds::default();
        note_many(&mut record, 2000, false);
        note_many(&mut record, 10, true);
        assert!(record.junk_threshold(&Experience::default()) > Some(4.5));
    }
}
