//! Why each recent message was moved or left, written down when it was judged.

use serde::{Deserialize, Serialize};

use crate::learn::filing::FilingEvidence;
use crate::learn::priority::PriorityEvidence;
use crate::learn::spam::SpamEvidence;
use crate::learn::{Assessment, Models};
use crate::mailbox::Folders;
use crate::message::{Identity, Kind, Message};
use crate::people::Acquaintance;
use crate::policy::{self, Hold, Reason, Route};
use crate::time::Timestamp;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub message: Identity,
    pub message_id: Option<String>,
    pub arrived: Timestamp,
    pub from: String,
    pub name: String,
    pub subject: String,
    pub reason: Reason,
    /// Format 1 knew of none.
    pub kind: Option<Kind>,
    pub guess: String,
    pub confidence: f64,
    pub threshold: f64,
    pub runner_up: Option<(String, f64)>,
    pub clause: Option<String>,
    pub filing_evidence: Vec<FilingEvidence>,
    /// Log-odds.
    pub spam: f64,
    pub spam_evidence: Vec<SpamEvidence>,
    /// Log-odds.
    pub priority: f64,
    pub priority_evidence: Vec<PriorityEvidence>,
    /// Why it is to be read first, whatever its `priority`.
    pub claim: Option<Hold>,
    /// The chance that it needs its owner.
    #[serde(default)]
    pub need: f32,
    /// It is the first from its sender.
    #[serde(default)]
    pub is_first: bool,
    /// Its sender is a correspondent or a regular, or it is in the owner's thread.
    #[serde(default)]
    pub is_from_known: bool,
}

impl Note {
    pub(super) fn new(
        message: &Message,
        assessment: &Assessment,
        route: &Route,
        models: &Models,
        folders: &Folders,
    ) -> Self {
        let (Assessment { filing, spam, priority, needs }, people) = (assessment, models.people());
        let candidate = route.candidate.as_ref();
        let (folder, veto) = candidate.map_or((filing.likeliest, None), |it| (it.folder, it.veto));
        let mut filing_evidence = models.filer().explain(
            people,
            message,
            folder,
            candidate.and_then(|it| it.basis).unwrap_or_default(),
        );
        filing_evidence.splice(..0, veto.map(FilingEvidence::Veto));
        let name = |folder| folders.name(folder).to_owned();
        Self {
            message: message.id,
            message_id: message.message_id.clone(),
            arrived: message.arrived,
            from: message.from.email.clone(),
            name: message.from.name.clone(),
            subject: message.subject.clone(),
            reason: route.reason.clone(),
            kind: Some(needs.kind),
            guess: name(folder),
            confidence: candidate.map_or(filing.confidence, |it| it.confidence),
            threshold: candidate.filter(|_| veto.is_none()).map_or(1.0, |it| it.threshold),
            runner_up: filing.runner_up.map(|(folder, confidence)| (name(folder), confidence)),
            clause: candidate.and_then(|it| it.clause.clone()),
            filing_evidence,
            spam: spam.log_odds,
            spam_evidence: models.spam().explain(people, message, spam),
            priority: priority.log_odds,
            priority_evidence: models.ranker().explain(people, message, priority),
            claim: policy::claim_on_reader(assessment),
            need: needs.routine.need,
            is_first: message.signals.new_sender,
            is_from_known: people.acquaintance(message) != Acquaintance::Stranger,
        }
    }
}

impl Note {
    /// It is likely to need its owner. An alert is only what it claims to be, and has a `claim` if it is credible.
    pub fn is_needed(&self) -> bool {
        self.need > 0.5 && self.spam <= 0.0 && !self.kind.is_some_and(Kind::is_alert)
    }
}
