//! What the owner's behaviour teaches, in the terms that all learners share.

use serde::{Deserialize, Serialize};

/// A folder's number within its account. It survives renames and is never reused.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct FolderId(pub u32);

impl FolderId {
    pub const INBOX: Self = Self(0);
    /// No folders, but they have the owner's clauses for mail that goes to whichever folder is Junk, or is marked important.
    pub const JUNKED: Self = Self(u32::MAX - 1);
    pub const MARKED: Self = Self(u32::MAX - 2);
    pub const MARKED_NAME: &str = "Marked important";
    pub const UNLEARNED: [Self; 2] = [Self::JUNKED, Self::MARKED];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    /// Inferred from inaction, or from another filter's opinion.
    Weak,
    /// The message was found where it is.
    Ordinary,
    /// The owner did this on purpose, just now.
    Strong,
}

/// The message belongs in `folder`; `FolderId::INBOX` means that it stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filing {
    pub folder: FolderId,
    pub strength: Strength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub spam: bool,
    pub strength: Strength,
}

/// All that one message teaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    pub filing: Option<Filing>,
    pub verdict: Option<Verdict>,
}

impl Lesson {
    /// Good mail that belongs in `folder`.
    pub fn filed(folder: FolderId, strength: Strength) -> Self {
        Self {
            filing: Some(Filing { folder, strength }),
            // Filing a message says little about spam: only a rescue from Junk is a strong "not spam".
            verdict: Some(Verdict { spam: false, strength: strength.min(Strength::Ordinary) }),
        }
    }

    /// The owner said some of it on purpose.
    pub fn is_deliberate(self) -> bool {
        self.filing.map(|it| it.strength).max(self.verdict.map(|it| it.strength))
            == Some(Strength::Strong)
    }

    /// The owner or their filter put it in a folder.
    pub fn is_filed(self) -> bool {
        self.filing.is_some_and(|it| it.folder != FolderId::INBOX && it.strength > Strength::Weak)
    }

    pub fn is_spam(self) -> bool {
        self.verdict.is_some_and(|verdict| verdict.spam)
    }

    /// Spam is no evidence for or against a folder.
    pub fn spam(strength: Strength) -> Self {
        Self { filing: None, verdict: Some(Verdict { spam: true, strength }) }
    }
}

/// What the owner did with a received message, as far as priority is concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attention {
    Read,
    Answered,
    Flagged,
    Forwarded,
    DeletedUnread,
    /// It turned read with many others at once, which says nothing about it.
    BulkRead,
    /// The owner added the importance mark, or dragged it out of Later.
    MarkedImportant,
    /// The owner removed the importance mark, or dragged it to Later.
    MarkedUnimportant,
}
