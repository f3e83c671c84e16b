//! Scores mail at delivery and turns what the owner then does into lessons.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cues::CUES;
use super::deliveries::{Deliveries, Delivery, Fate};
use super::evidence::Evidence;
use super::histogram::ScoreHistogram;
use super::history::{History, Tally};
use super::personal::{Features, PersonalModel};
use super::thresholds::Thresholds;
use super::{Bounds, GlobalModel, PriorityEstimate, reasons};
use crate::config::PrioritySettings;
use crate::learn::math::sigmoid;
use crate::learn::{Attention, FolderId};
use crate::message::{Identity, Message};
use crate::time::Timestamp;

/// PA-II's C for a settled account. A new one starts at twice this.
const IMPLICIT_AGGRESSIVENESS: f32 = 0.1;
const NEW_ACCOUNT_LESSONS: f32 = 200.0;
const CORRECTION_AGGRESSIVENESS: f32 = 1.0;
/// A correction aims this far past the threshold, in log-odds.
const CORRECTION_MARGIN: f32 = 1.0;

#[derive(Serialize, Deserialize)]
pub struct Ranker {
    #[serde(skip, default = "GlobalModel::shipped")]
    global: Arc<GlobalModel>,
    personal: PersonalModel,
    thresholds: Thresholds,
    history: History,
    deliveries: Deliveries,
    record: ScoreHistogram,
    /// Counts the owner's actions. If it stands still for a message's whole window, they were away.
    signs_of_life: u64,
}

impl Default for Ranker {
    fn default() -> Self {
        Self::with_global(GlobalModel::shipped())
    }
}

impl Ranker {
    /// For trying out other weights than the shipped ones. A checkpoint does not keep them.
    pub fn with_global(global: Arc<GlobalModel>) -> Self {
        Self {
            global,
            personal: PersonalModel::default(),
            thresholds: Thresholds::default(),
            history: History::default(),
            deliveries: Deliveries::default(),
            record: ScoreHistogram::default(),
            signs_of_life: 0,
        }
    }

    pub fn configure(&mut self, settings: &PrioritySettings) {
        self.history.owner.configure(&settings.own_addresses);
        self.thresholds.uses_later = settings.later_folder.is_some();
    }

    /// Scores a message headed for `folder`, and freezes its features for the lesson to come.
    pub fn assess(
        &mut self,
        message: &Message,
        folder: FolderId,
        now: Timestamp,
    ) -> PriorityEstimate {
        self.close_windows(now);
        if let Some(estimate) = self.reassess(message.id) {
            return estimate;
        }
        let entry = self.entry(message, folder, now);
        let estimate = self.judge(entry.log_odds);
        self.history.recount(&entry.groups, Tally::default(), entry.fate.tally());
        self.deliveries.push(entry);
        estimate
    }

    /// Scores with today's weights, and remembers nothing.
    pub fn estimate(
        &self,
        message: &Message,
        folder: FolderId,
        now: Timestamp,
    ) -> PriorityEstimate {
        self.reassess(message.id)
            .unwrap_or_else(|| self.judge(self.entry(message, folder, now).log_odds))
    }

    /// The owner did something with a message. Unknown ids still show that the owner is around.
    pub fn attend(&mut self, id: Identity, attention: Attention, now: Timestamp) {
        self.close_windows(now);
        self.signs_of_life += u64::from(attention != Attention::BulkRead);
        let Some(position) = self.deliveries.position(id) else { return };
        let fate = match attention {
            Attention::Read => Fate::Opened,
            Attention::Answered => Fate::Answered,
            Attention::Flagged | Attention::Forwarded => Fate::FlaggedOrForwarded,
            Attention::DeletedUnread => Fate::DeletedUnread,
            Attention::BulkRead => Fate::NoLesson,
            Attention::MarkedImportant => return self.correct(position, Fate::CalledImportant),
            Attention::MarkedUnimportant => return self.correct(position, Fate::CalledUnimportant),
        };
        self.observe(position, fate);
    }

    /// The message is spam and teaches nothing about priority.
    pub fn disregard(&mut self, id: Identity) {
        if let Some(position) = self.deliveries.position(id) {
            self.set_fate(position, Fate::Spam);
        }
    }

    pub fn learn_sent(&mut self, message: &Message) {
        // An out-of-office reply shows neither interest nor presence.
        if message.signals.bulk {
            return;
        }
        self.close_windows(message.arrived);
        self.signs_of_life += 1;
        self.history.note_sent(message);
        let Some(&parent) = message.ancestors.first() else { return };
        let answered = |entry: &Delivery| entry.thread_key == Some(parent);
        if let Some(position) = self.deliveries.entries.iter().rposition(answered) {
            self.observe(position, Fate::Answered);
        }
    }

    /// The reasons behind `estimate` in words, the strongest first.
    pub fn explain(&self, message: &Message, estimate: &PriorityEstimate) -> Vec<String> {
        let unremembered;
        let (entry, counted) = if let Some(position) = self.deliveries.position(message.id) {
            let entry = &self.deliveries.entries[position];
            (entry, entry.fate == Fate::Untouched)
        } else {
            unremembered = self.entry(message, FolderId::INBOX, message.arrived);
            (&unremembered, false)
        };
        let mut sender = self.history.senders.get(entry.groups.sender).copied().unwrap_or_default();
        // A message that is still waiting is no part of its sender's record.
        sender.received = (sender.received - f32::from(u8::from(counted))).max(sender.opened);
        reasons::in_words(
            self.global.contributions(&entry.features.levels),
            self.personal.log_odds(&entry.features),
            sender,
            estimate.important || estimate.log_odds > f64::from(self.global.bias),
        )
    }

    /// One line for `status`: what it has learned, and whether it acts yet.
    pub fn standing(&self) -> String {
        let verdict = match self.record.auc() {
            None => "too few to judge by, so nothing is marked yet".into(),
            Some(auc) if self.record.beats_chance() => {
                format!("AUC {auc:.2}, marking important mail")
            }
            Some(auc) => {
                format!("AUC {auc:.2}, not clearly better than chance, so nothing is marked")
            }
        };
        format!("learned from {} messages; {verdict}", self.record.lessons)
    }

    pub fn bounds(&self) -> Bounds {
        self.thresholds.bounds(self.record.base_rate())
    }

    /// The value of each cue, from which the global model is fitted.
    pub fn readings(&self, message: &Message, folder: FolderId, now: Timestamp) -> Vec<f32> {
        read_cues(&Evidence::gather(message, folder, &self.history, now))
    }

    fn entry(&self, message: &Message, folder: FolderId, now: Timestamp) -> Delivery {
        let evidence = Evidence::gather(message, folder, &self.history, now);
        let features = Features::freeze(&evidence, self.global.levels(&read_cues(&evidence)));
        Delivery {
            id: message.id,
            thread_key: message.thread_key(),
            delivered: now,
            signs_of_life: self.signs_of_life,
            groups: evidence.groups,
            log_odds: self.log_odds(&features),
            features,
            fate: Fate::Untouched,
        }
    }

    fn reassess(&self, id: Identity) -> Option<PriorityEstimate> {
        let entry = &self.deliveries.entries[self.deliveries.position(id)?];
        Some(self.judge(self.log_odds(&entry.features)))
    }

    fn log_odds(&self, features: &Features) -> f32 {
        self.global.log_odds(&features.levels) + self.personal.log_odds(features)
    }

    fn judge(&self, log_odds: f32) -> PriorityEstimate {
        let (bounds, trusted) = (self.bounds(), self.record.beats_chance());
        PriorityEstimate {
            log_odds: log_odds.into(),
            important: trusted && log_odds >= bounds.important,
            unimportant: trusted && log_odds < bounds.unimportant,
        }
    }

    /// Acting on a message is a lesson at once. Less than that waits for the window to close.
    fn observe(&mut self, position: usize, fate: Fate) {
        let before = self.deliveries.entries[position].fate;
        if !self.deliveries.is_open(position) || fate <= before {
            return;
        }
        self.set_fate(position, fate);
        if fate.tally().acted > before.tally().acted {
            self.train(position, 1.0);
        }
    }

    fn correct(&mut self, position: usize, fate: Fate) {
        let entry = &self.deliveries.entries[position];
        if entry.fate == fate {
            return;
        }
        let upwards = fate == Fate::CalledImportant;
        let score = self.log_odds(&entry.features);
        // The owner is answering the score given at delivery, unless they are undoing a correction.
        let shown = if entry.fate.is_correction() { score } else { entry.log_odds };
        let bound = self.thresholds.correct(self.bounds(), shown, upwards);
        let error = if upwards {
            (bound + CORRECTION_MARGIN - score).max(0.0)
        } else {
            (bound - CORRECTION_MARGIN - score).min(0.0)
        };
        self.personal.update(&entry.features, error, CORRECTION_AGGRESSIVENESS);
        self.set_fate(position, fate);
    }

    fn close_windows(&mut self, now: Timestamp) {
        while let Some(position) = self.deliveries.close_next(now) {
            let Delivery { fate, log_odds, signs_of_life, .. } = self.deliveries.entries[position];
            let interest = match fate {
                Fate::NoLesson | Fate::Spam => continue,
                Fate::Untouched if signs_of_life == self.signs_of_life => {
                    self.set_fate(position, Fate::NoLesson);
                    continue;
                }
                Fate::Opened => self.worth_of_opening(),
                _ => fate.tally().acted,
            };
            self.record.add(log_odds, interest);
            if fate <= Fate::Opened {
                self.train(position, interest);
            }
        }
    }

    /// Opening says much of someone who opens little, and nothing of someone who opens everything.
    fn worth_of_opening(&self) -> f32 {
        let all = self.history.all;
        1.0 - (all.opened + 1.0) / (all.received + 1.0)
    }

    fn train(&mut self, position: usize, interest: f32) {
        let features = &self.deliveries.entries[position].features;
        let error = interest - sigmoid(self.log_odds(features));
        let newness = NEW_ACCOUNT_LESSONS / (NEW_ACCOUNT_LESSONS + self.record.lessons as f32);
        self.personal.update(features, error, IMPLICIT_AGGRESSIVENESS * (1.0 + newness));
    }

    fn set_fate(&mut self, position: usize, fate: Fate) {
        let entry = &mut self.deliveries.entries[position];
        self.history.recount(&entry.groups, entry.fate.tally(), fate.tally());
        entry.fate = fate;
    }
}

fn read_cues(evidence: &Evidence) -> Vec<f32> {
    CUES.iter().map(|cue| (cue.read)(evidence)).collect()
}
