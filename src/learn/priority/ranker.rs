//! Scores mail at delivery and turns what the owner then does into lessons.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Aspect;
use super::deliveries::{Deliveries, Delivery, Fate};
use super::evidence::Evidence;
use super::factors::MEASURES;
use super::histogram::ScoreHistogram;
use super::history::History;
use super::personal::{Features, PersonalModel};
use super::thresholds::Thresholds;
use super::{
    Bounds, Factor, GlobalModel, Measure, PriorityEstimate, PriorityEvidence, PriorityStanding,
    SecondLook,
};
use crate::config::PrioritySettings;
use crate::learn::math::sigmoid;
use crate::lesson::{Attention, FolderId};
use crate::message::{Identity, Message};
use crate::people::{Name, People, Reception};
use crate::time::Timestamp;

/// PA-II's C for a settled account. A new one starts at twice this.
const IMPLICIT_AGGRESSIVENESS: f32 = 0.1;
const NEW_ACCOUNT_LESSONS: f32 = 200.0;
const CORRECTION_AGGRESSIVENESS: f32 = 1.0;
/// A correction aims this far past the threshold, in log-odds.
const CORRECTION_MARGIN: f32 = 1.0;
/// Smaller contributions to the log-odds are not worth a mention.
const NOTABLE: f32 = 0.1;
/// What the personal model says once the owner has taken the mark off such mail.
const DISMISSED: f32 = -1.5;
/// In log-odds above the account's rate of answers. Set on the `members` accounts, so that three answered posts in four wait.
const INVITING: f32 = 0.0;

#[derive(Serialize, Deserialize)]
pub struct Ranker {
    #[serde(skip, default = "GlobalModel::shipped")]
    global: Arc<GlobalModel>,
    pub(super) personal: PersonalModel,
    pub(super) thresholds: Thresholds,
    pub(super) history: History,
    pub(super) deliveries: Deliveries,
    pub(super) record: ScoreHistogram,
    /// Counts the owner's actions. If it stands still for a message's whole window, they were away.
    pub(super) signs_of_life: u64,
}

impl Default for Ranker {
    fn default() -> Self {
        Self::with_global(GlobalModel::shipped())
    }
}

impl Ranker {
    pub const VERSION: u32 = 1;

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
        self.thresholds.uses_later = settings.later_folder.is_some();
    }

    /// Scores a message headed for `folder`, and freezes its features for the lesson to come.
    pub fn assess(
        &mut self,
        people: &mut People,
        message: &Message,
        folder: FolderId,
        now: Timestamp,
    ) -> PriorityEstimate {
        self.close_windows(people, now);
        if let Some(estimate) = self.reassess(message.id) {
            return estimate;
        }
        let entry = self.entry(people, message, folder, now);
        let estimate = self.judge(&entry);
        let (before, after) = (Reception::default(), entry.fate.reception());
        self.history.recount(&entry.groups, before, after);
        people.recount(Name::of_sender(message), before, after);
        self.deliveries.push(entry);
        estimate
    }

    /// Scores with today's weights, and remembers nothing.
    pub fn estimate(
        &self,
        people: &People,
        message: &Message,
        folder: FolderId,
        now: Timestamp,
    ) -> PriorityEstimate {
        self.reassess(message.id)
            .unwrap_or_else(|| self.judge(&self.entry(people, message, folder, now)))
    }

    /// The owner did something with a message. Unknown ids still show that the owner is around.
    pub fn attend(
        &mut self,
        people: &mut People,
        id: Identity,
        attention: Attention,
        now: Timestamp,
    ) {
        self.close_windows(people, now);
        self.signs_of_life += u64::from(attention != Attention::BulkRead);
        let Some(position) = self.deliveries.position(id) else { return };
        let fate = match attention {
            Attention::Read => Fate::Opened,
            Attention::Answered => Fate::Answered,
            Attention::Flagged | Attention::Forwarded => Fate::FlaggedOrForwarded,
            Attention::DeletedUnread => Fate::DeletedUnread,
            Attention::BulkRead => Fate::NoLesson,
            Attention::MarkedImportant => {
                return self.correct(people, position, Fate::CalledImportant);
            }
            Attention::MarkedUnimportant => {
                return self.correct(people, position, Fate::CalledUnimportant);
            }
        };
        self.observe(people, position, fate);
    }

    /// The message is spam and teaches nothing about priority.
    pub fn disregard(&mut self, people: &mut People, id: Identity) {
        if let Some(position) = self.deliveries.position(id) {
            self.set_fate(people, position, Fate::Spam);
        }
    }

    /// For mail that the owner really wrote.
    pub fn learn_sent(&mut self, people: &mut People, message: &Message) {
        self.close_windows(people, message.arrived);
        self.signs_of_life += 1;

        let by_id = message.ancestors.first().and_then(|&parent| self.deliveries.named(parent));
        // A reply to the owner's own message follows it up, and answers nobody.
        let is_unlinked = message.is_reply()
            && !message.ancestors.first().is_some_and(|&parent| people.wrote(parent));
        let by_topic = || {
            message
                .topics(true)
                .into_iter()
                .filter(|_| is_unlinked)
                .filter_map(|key| self.deliveries.named(key))
                .max()
        };
        if let Some(position) = by_id.or_else(by_topic) {
            self.observe(people, position, Fate::Answered);
        }
    }

    /// What made `estimate` high or low, the strongest first, and then what spoke against.
    pub fn explain(
        &self,
        people: &People,
        message: &Message,
        estimate: &PriorityEstimate,
    ) -> Vec<PriorityEvidence> {
        let unremembered;
        let (entry, counted) = if let Some(position) = self.deliveries.position(message.id) {
            let entry = &self.deliveries.entries[position];
            (entry, entry.fate == Fate::Untouched)
        } else {
            unremembered = self.entry(people, message, FolderId::INBOX, message.arrived);
            (&unremembered, false)
        };
        let mut sender = people.reception(message);
        // A message that is still waiting is no part of its sender's record.
        sender.received = (sender.received - f32::from(u8::from(counted))).max(sender.opened);
        let evidence = |(weight, rule): (f32, &Measure)| match rule.factor {
            Factor::SenderActedOn | Factor::SenderOpened => {
                (weight, PriorityEvidence::Sender(sender))
            }
            factor => (weight, PriorityEvidence::Factor { factor, raises: weight > 0.0 }),
        };
        let personal = self.personal.log_odds(&entry.features);
        let shipped = self.global.contributions(&entry.features.levels).zip(MEASURES).map(evidence);
        let learned = match self.personal.evidence(&entry.features) {
            PriorityEvidence::Learned { about: Aspect::Sender, .. } => {
                PriorityEvidence::Sender(sender)
            }
            learned => learned,
        };
        let all = shipped.chain([(personal, learned)]);
        let mut notable: Vec<_> = all.filter(|(weight, _)| weight.abs() >= NOTABLE).collect();
        if self.record.auc().is_none() {
            notable.retain(|(_, evidence)| !evidence.alleges_neglect());
        }
        let upwards = estimate.important || estimate.log_odds > f64::from(self.global.ordinary());
        let rank = |weight: f32| if upwards { -weight } else { weight };
        notable.sort_by(|a, b| rank(a.0).total_cmp(&rank(b.0)));
        notable.into_iter().map(|(_, evidence)| evidence).collect()
    }

    /// `log_odds` and `reasons` are those of its delivery, which stand if it is no longer remembered.
    /// With `has_claim` it stands out whatever its rank, unless the owner dismisses such mail.
    pub fn second_look(
        &self,
        id: Identity,
        mut log_odds: f64,
        mut reasons: Vec<PriorityEvidence>,
        mut has_claim: bool,
        may_stand_out: bool,
    ) -> SecondLook {
        let mut called_important = None;
        if let Some(position) = self.deliveries.position(id) {
            let entry @ Delivery { features, fate, .. } = &self.deliveries.entries[position];
            log_odds = self.log_odds(entry).into();
            called_important = fate.is_correction().then_some(*fate == Fate::CalledImportant);
            let personal = self.personal.log_odds(features);
            has_claim &= personal >= DISMISSED;
            reasons.retain(|it| {
                !matches!(it, PriorityEvidence::Personal { .. } | PriorityEvidence::Learned { .. })
            });
            reasons.extend((personal.abs() >= NOTABLE).then(|| self.personal.evidence(features)));
            reasons.splice(
                ..0,
                called_important.map(|important| PriorityEvidence::Called { important }),
            );
        }
        let ordinary = self.bounds().average.max(self.global.ordinary());
        let stands_out =
            called_important.unwrap_or(may_stand_out && (has_claim || log_odds > ordinary.into()));
        reasons.sort_by_key(|it| it.raises() == Some(!stands_out));
        SecondLook { log_odds, called_important, stands_out, reasons }
    }

    pub fn remembers(&self, id: Identity) -> bool {
        self.deliveries.position(id).is_some()
    }

    pub fn standing(&self) -> PriorityStanding {
        let record = &self.record;
        PriorityStanding {
            lessons: record.lessons,
            auc: record.auc(),
            marks: record.beats_chance(),
        }
    }

    pub fn bounds(&self) -> Bounds {
        self.thresholds.bounds(self.record.base_rate())
    }

    /// The value of each measure, from which the global model is fitted.
    pub fn readings(
        &self,
        people: &People,
        message: &Message,
        folder: FolderId,
        now: Timestamp,
    ) -> Vec<f32> {
        read_factors(&Evidence::gather(
            message,
            folder,
            (&self.history, &self.deliveries),
            people,
            now,
        ))
    }

    fn entry(
        &self,
        people: &People,
        message: &Message,
        folder: FolderId,
        now: Timestamp,
    ) -> Delivery {
        let evidence =
            Evidence::gather(message, folder, (&self.history, &self.deliveries), people, now);
        let features = Features::freeze(&evidence, self.global.levels(&read_factors(&evidence)));
        let takes_part = evidence.owner_takes_part();
        Delivery {
            id: message.id,
            thread_key: message.thread_key(),
            topic: message.topics(false).pop(),
            delivered: now,
            signs_of_life: self.signs_of_life,
            groups: evidence.groups,
            log_odds: self.global.log_odds(&features.levels).unwrap_or_default()
                + self.personal.log_odds(&features),
            takes_part,
            features,
            fate: Fate::Untouched,
        }
    }

    fn reassess(&self, id: Identity) -> Option<PriorityEstimate> {
        let entry = &self.deliveries.entries[self.deliveries.position(id)?];
        Some(self.judge(entry))
    }

    /// What was delivered under another global model starts from the score that it got then.
    fn log_odds(&self, entry: &Delivery) -> f32 {
        self.global.log_odds(&entry.features.levels).unwrap_or(entry.log_odds)
            + self.personal.log_odds(&entry.features)
    }

    fn judge(&self, entry: &Delivery) -> PriorityEstimate {
        let log_odds = self.log_odds(entry);
        let (bounds, trusted) = (self.bounds(), self.record.beats_chance());
        PriorityEstimate {
            log_odds: log_odds.into(),
            important: trusted && log_odds >= bounds.important,
            invites_answer: entry.takes_part
                && log_odds >= self.history.answer_log_odds() + INVITING,
            dismissed: self.personal.log_odds(&entry.features) < DISMISSED,
            unimportant: trusted && log_odds < bounds.unimportant,
        }
    }

    /// Acting on a message after its first lesson is a second one.
    fn observe(&mut self, people: &mut People, position: usize, fate: Fate) {
        let before = self.deliveries.entries[position].fate;
        if !self.deliveries.is_open(position) || fate <= before {
            return;
        }
        self.set_fate(people, position, fate);
        if fate.reception().acted > before.reception().acted && self.deliveries.is_taught(position)
        {
            self.train(position, 1.0);
        }
    }

    fn correct(&mut self, people: &mut People, position: usize, fate: Fate) {
        let entry = &self.deliveries.entries[position];
        if entry.fate == fate {
            return;
        }
        let upwards = fate == Fate::CalledImportant;
        let score = self.log_odds(entry);
        // The owner is answering the score given at delivery, unless they are undoing a correction.
        let shown = if entry.fate.is_correction() { score } else { entry.log_odds };
        let bound = self.thresholds.correct(self.bounds(), shown, upwards);
        let error = if upwards {
            (bound + CORRECTION_MARGIN - score).max(0.0)
        } else {
            (bound - CORRECTION_MARGIN - score).min(0.0)
        };
        self.personal.update(&entry.features, error, CORRECTION_AGGRESSIVENESS);
        self.set_fate(people, position, fate);
    }

    fn close_windows(&mut self, people: &mut People, now: Timestamp) {
        while let Some(position) = self.deliveries.teach_next(now, self.signs_of_life) {
            match self.deliveries.entries[position].fate {
                Fate::Opened => self.train(position, self.worth_of_opening()),
                Fate::Untouched | Fate::DeletedUnread => self.train(position, 0.0),
                Fate::FlaggedOrForwarded | Fate::Answered => self.train(position, 1.0),
                _ => {}
            }
        }
        while let Some(position) = self.deliveries.close_next(now) {
            let Delivery { fate, log_odds, signs_of_life, .. } = self.deliveries.entries[position];
            let interest = match fate {
                Fate::NoLesson | Fate::Spam => continue,
                Fate::Untouched if signs_of_life == self.signs_of_life => {
                    self.set_fate(people, position, Fate::NoLesson);
                    continue;
                }
                Fate::Opened => self.worth_of_opening(),
                _ => fate.reception().acted,
            };
            self.record.add(log_odds, interest);
        }
    }

    /// Opening says much of someone who opens little, and nothing of someone who opens everything.
    fn worth_of_opening(&self) -> f32 {
        let all = self.history.all;
        1.0 - (all.opened + 1.0) / (all.received + 1.0)
    }

    fn train(&mut self, position: usize, interest: f32) {
        let entry @ Delivery { features, .. } = &self.deliveries.entries[position];
        let error = interest - sigmoid(self.log_odds(entry));
        let newness = NEW_ACCOUNT_LESSONS / (NEW_ACCOUNT_LESSONS + self.record.lessons as f32);
        self.personal.update(features, error, IMPLICIT_AGGRESSIVENESS * (1.0 + newness));
    }

    fn set_fate(&mut self, people: &mut People, position: usize, fate: Fate) {
        let entry = &mut self.deliveries.entries[position];
        self.history.recount(&entry.groups, entry.fate.reception(), fate.reception());
        people.recount(Name::hashed(entry.groups.sender), entry.fate.reception(), fate.reception());
        entry.fate = fate;
    }
}

fn read_factors(evidence: &Evidence) -> Vec<f32> {
    MEASURES.iter().map(|measure| (measure.read)(evidence)).collect()
}
