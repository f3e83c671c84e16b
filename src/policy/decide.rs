//! What becomes of a new message, and why.

use serde::{Deserialize, Serialize};

use super::promises::is_dealt_with;
use crate::flags::Flags;
use crate::learn::Assessment;
use crate::lesson::FolderId;

/// Where this account's mail may be sent.
pub struct Destinations<'a> {
    pub junk: Option<FolderId>,
    pub later: Option<FolderId>,
    pub accepts_filing: &'a dyn Fn(FolderId) -> bool,
    /// The server can move mail safely.
    pub can_move: bool,
}

/// Notes store these by position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// Format 1 stored sentences.
    Quoted(String),
    Spam,
    Rule,
    Resemblance,
    Unimportant,
    OwnerGotThereFirst,
    SpamLeft,
    SuspectedSpam,
    BelongsInInbox,
    Unsure,
    FolderOnlyObserved,
    ServerCannotMove,
    BeforeFirstStart,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub destination: Option<FolderId>,
    pub reason: Reason,
    pub mark_important: bool,
}

/// Decides about a new INBOX message that has these flags.
pub fn decide(assessment: &Assessment, flags: Flags, destinations: &Destinations) -> Decision {
    let decision = decide_freely(assessment, flags, destinations);
    match decision.destination {
        Some(_) if !destinations.can_move => {
            Decision { destination: None, reason: Reason::ServerCannotMove, ..decision }
        }
        _ => decision,
    }
}

fn decide_freely(assessment: &Assessment, flags: Flags, destinations: &Destinations) -> Decision {
    let Assessment { filing, spam, priority } = assessment;
    let leave = |reason| Decision { destination: None, reason, mark_important: false };
    if is_dealt_with(flags, spam.confident) {
        return leave(Reason::OwnerGotThereFirst);
    }
    // Spam comes first, so that spam sent to a list is not filed with the list.
    if spam.confident {
        let reason = if destinations.junk.is_some() { Reason::Spam } else { Reason::SpamLeft };
        return Decision { destination: destinations.junk, ..leave(reason) };
    }
    if spam.suspect {
        return leave(Reason::SuspectedSpam);
    }
    let (destination, reason) = if filing.guess == FolderId::INBOX {
        (None, Reason::BelongsInInbox)
    } else if !filing.confident {
        (None, Reason::Unsure)
    } else if !(destinations.accepts_filing)(filing.guess) {
        (None, Reason::FolderOnlyObserved)
    } else if filing.clause.is_some() {
        (Some(filing.guess), Reason::Rule)
    } else {
        (Some(filing.guess), Reason::Resemblance)
    };
    if destination.is_none() && priority.unimportant && destinations.later.is_some() {
        return Decision { destination: destinations.later, ..leave(Reason::Unimportant) };
    }
    Decision { destination, reason, mark_important: priority.important }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORK: FolderId = FolderId(1);
    const JUNK: FolderId = FolderId(2);
    const LATER: FolderId = FolderId(3);

    /// For mail that would be filed in `WORK`, but for `change`.
    fn decision(
        flags: Flags,
        change: impl FnOnce(&mut Assessment, &mut Destinations),
    ) -> (Option<FolderId>, Reason) {
        let mut assessment = Assessment::default();
        (assessment.filing.guess, assessment.filing.confident) = (WORK, true);
        let mut destinations = Destinations {
            junk: Some(JUNK),
            later: Some(LATER),
            accepts_filing: &|_| true,
            can_move: true,
        };
        change(&mut assessment, &mut destinations);
        let Decision { destination, reason, .. } = decide(&assessment, flags, &destinations);
        (destination, reason)
    }

    #[test]
    fn the_owner_comes_first_then_spam_then_the_folder_then_priority() {
        let new = Flags::empty();
        assert_eq!(decision(new, |_, _| ()), (Some(WORK), Reason::Resemblance));
        assert_eq!(decision(new, |it, _| it.spam.confident = true), (Some(JUNK), Reason::Spam));
        assert_eq!(decision(new, |it, _| it.spam.suspect = true), (None, Reason::SuspectedSpam));
        assert_eq!(decision(new, |it, _| it.filing.confident = false), (None, Reason::Unsure));
        assert_eq!(decision(new, |it, _| it.priority.unimportant = true).0, Some(WORK));
        assert_eq!(decision(new, |_, to| to.can_move = false), (None, Reason::ServerCannotMove));
        let observed = decision(new, |it, to| {
            (it.priority.unimportant, to.accepts_filing) = (true, &|_| false)
        });
        assert_eq!(observed, (Some(LATER), Reason::Unimportant));
        for flags in [Flags::SEEN, Flags::FLAGGED, Flags::ANSWERED, Flags::NOT_JUNK] {
            let decided = decision(flags, |it, _| it.spam.confident = true);
            assert_eq!(decided, (None, Reason::OwnerGotThereFirst));
        }
    }
}
