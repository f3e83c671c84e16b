//! What kind of mail a message is, known without any lesson.

use serde::{Deserialize, Serialize};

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

    /// A machine's mail that is no alert. Whether it is routine is another question.
    pub fn is_mailing(self) -> bool {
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
