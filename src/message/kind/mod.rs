//! What kind of mail a message is, known without any lesson: from its headers and structure where
//! they settle it, and otherwise from a small shipped model of its wording.

mod form;
mod model;

pub(super) use form::Form;
pub use form::is_robot;
pub use model::{BUCKETS, KindModel, MODELLED, Scores, grams};
use serde::{Deserialize, Serialize};

use super::Message;

const PLAIN_MARGIN: f32 = 0.6;

/// A kind is the sender's claim: spam imitates codes and alerts. Stored by position.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Personal,
    /// A post on a mailing list.
    Discussion,
    /// Adverts too.
    Newsletter,
    /// Orders, shipping and bookings.
    Receipt,
    Notification,
    Invitation,
    /// Sign-in codes and links, address confirmations and password resets.
    Code,
    Security,
    /// Bounces too.
    Failure,
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Personal,
        Self::Discussion,
        Self::Newsletter,
        Self::Receipt,
        Self::Notification,
        Self::Invitation,
        Self::Code,
        Self::Security,
        Self::Failure,
    ];

    /// As rules and traces spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Personal => "personal",
            Self::Discussion => "discussion",
            Self::Newsletter => "newsletter",
            Self::Receipt => "receipt",
            Self::Notification => "notification",
            Self::Invitation => "invitation",
            Self::Code => "code",
            Self::Security => "security",
            Self::Failure => "failure",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    pub fn is_alert(self) -> bool {
        matches!(self, Self::Code | Self::Security | Self::Failure)
    }

    /// Made by a machine, and asking nothing of its reader.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::Newsletter | Self::Receipt | Self::Notification)
    }
}

/// Kinds that an owner files alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sort {
    /// From a person, directly or through a list.
    Human,
    Newsletter,
    Receipt,
    Notification,
    Alert,
}

impl Sort {
    pub const ALL: [Self; 5] =
        [Self::Human, Self::Newsletter, Self::Receipt, Self::Notification, Self::Alert];

    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Personal | Kind::Discussion | Kind::Invitation => Self::Human,
            Kind::Newsletter => Self::Newsletter,
            Kind::Receipt => Self::Receipt,
            Kind::Notification => Self::Notification,
            Kind::Code | Kind::Security | Kind::Failure => Self::Alert,
        }
    }
}

impl KindModel<'_> {
    /// Also returns whether it is plainly routine.
    pub(super) fn classify(&self, message: &Message, form: &Form) -> (Kind, bool) {
        if let Some(kind) = form.settles(message) {
            return (kind, false);
        }
        let wording = self.scores(&message.subject, &message.excerpts.text);
        let score = |at: usize| wording[at] + form.leaning(message, MODELLED[at]);
        let best = (0..MODELLED.len()).max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0);
        // Only the form can show that a person wrote it.
        let rival =
            |at: usize| if MODELLED[at] == Kind::Personal { score(at) } else { wording[at] };
        let mut rivals = (0..MODELLED.len()).filter(|&at| !MODELLED[at].is_routine());
        let is_plain = rivals.all(|at| wording[best] - rival(at) >= PLAIN_MARGIN);
        (MODELLED[best], MODELLED[best].is_routine() && is_plain)
    }
}

/// For a message whose header is no longer there, and perhaps not its running text either.
pub fn guess_kind(message: &Message) -> Kind {
    let mut message = message.clone();
    if message.excerpts.text.is_empty() {
        message.excerpts.text =
            message.body_words.iter().map(|word| word.text.to_owned() + " ").collect();
    }
    KindModel::shipped().classify(&message, &Form::default()).0
}
