//! What becomes of a new message, and why.

use serde::{Deserialize, Serialize};

use super::holds::{Hold, hold};
use super::promises::is_dealt_with;
use crate::flags::Flags;
use crate::learn::Assessment;
use crate::learn::filing::{Basis, FilingEstimate};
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
    InboxRule,
    Held(Hold),
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// Where it goes, sooner or later.
    pub destination: Option<FolderId>,
    pub reason: Reason,
    pub mark_important: bool,
}

impl Decision {
    /// Why it goes only after reading.
    pub fn hold(&self) -> Option<Hold> {
        if let Reason::Held(hold) = self.reason { Some(hold) } else { None }
    }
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
    let Assessment { filing, spam, priority, needs } = assessment;
    let leave = |reason| Decision { destination: None, reason, mark_important: false };
    if is_dealt_with(flags, spam.confident) {
        return leave(Reason::OwnerGotThereFirst);
    }
    // Spam comes first, so that spam sent to a list is not filed with the list.
    if spam.confident && filing.basis != Basis::PinnedToInbox {
        let reason = match destinations.junk {
            Some(_) if spam.blocked => Reason::Blocked,
            Some(_) => Reason::Spam,
            None => Reason::SpamLeft,
        };
        return Decision { destination: destinations.junk, ..leave(reason) };
    }
    if spam.suspect && filing.basis != Basis::PinnedToInbox {
        return leave(Reason::SuspectedSpam);
    }
    let hold = hold(needs, priority.important);
    let (destination, reason) = match (folder_for(filing, destinations.accepts_filing), hold) {
        (Ok(folder), Some(hold)) if filing.basis != Basis::Pinned => {
            (Some(folder), Reason::Held(hold))
        }
        (Ok(folder), _) if filing.clause.is_some() => (Some(folder), Reason::Rule),
        (Ok(folder), _) => (Some(folder), Reason::Resemblance),
        (Err(reason), None)
            if reason != Reason::InboxRule
                && priority.unimportant
                && destinations.later.is_some() =>
        {
            (destinations.later, Reason::Unimportant)
        }
        (Err(reason), _) => (None, reason),
    };
    // A kind is only the sender's claim, and spam imitates alerts.
    let is_true_alert = needs.kind.is_alert() && needs.credible && spam.log_odds <= 0.0;
    let mark_important = !spam.suspect
        && (priority.important || (is_true_alert && hold.is_some() && !priority.dismissed));
    Decision { destination, reason, mark_important }
}

/// Where a message that is no spam belongs, or why it stays.
pub fn folder_for(
    filing: &FilingEstimate,
    accepts_filing: &dyn Fn(FolderId) -> bool,
) -> Result<FolderId, Reason> {
    if matches!(filing.basis, Basis::PinnedToInbox | Basis::TakenBack) {
        Err(Reason::InboxRule)
    } else if filing.guess == FolderId::INBOX {
        Err(Reason::BelongsInInbox)
    } else if !filing.confident {
        Err(Reason::Unsure)
    } else if !accepts_filing(filing.guess) {
        Err(Reason::FolderOnlyObserved)
    } else {
        Ok(filing.guess)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::Kind;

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
        for flags in [Flags::SEEN, Flags::FLAGGED, Flags::ANSWERED, Flags::named("$NotJunk", "")] {
            let decided = decision(flags, |it, _| it.spam.confident = true);
            assert_eq!(decided, (None, Reason::OwnerGotThereFirst));
        }
    }

    #[test]
    fn the_first_row_that_applies_says_when_mail_may_go() {
        let when = |change: fn(&mut Assessment)| decision(Flags::empty(), |it, _| change(it));
        let held = |hold| (Some(WORK), Reason::Held(hold));
        assert_eq!(when(|it| it.needs.kind = Kind::Code), held(Hold::Kind(Kind::Code)));
        assert_eq!(when(|it| it.priority.important = true), held(Hold::Important));
        assert_eq!(when(|it| it.needs.familiarity.unusual = true), held(Hold::Unusual));
        assert_eq!(when(|it| it.needs.familiarity.left_by_filter = true), held(Hold::LeftByFilter));
        let now = (Some(WORK), Reason::Resemblance);
        assert_eq!(when(|it| (it.needs.kind, it.filing.basis) = (Kind::Code, Basis::Pinned)), now);
        assert_eq!(when(|it| (it.needs.kind, it.needs.waived) = (Kind::Code, true)), now);
        assert_eq!(
            when(|it| (it.needs.kind, it.filing.basis) = (Kind::Code, Basis::Accepted)),
            held(Hold::Kind(Kind::Code))
        );
        let never = (None, Reason::InboxRule);
        assert_eq!(
            when(|it| (it.filing.basis, it.priority.unimportant) = (Basis::TakenBack, true)),
            never
        );
        assert_eq!(
            when(|it| (it.filing.basis, it.spam.confident) = (Basis::PinnedToInbox, true)),
            never
        );
    }

    #[test]
    fn what_needs_the_owner_never_goes_to_later() {
        let decided = decision(Flags::empty(), |it, _| {
            (it.filing.confident, it.priority.unimportant, it.needs.kind) =
                (false, true, Kind::Failure)
        });
        assert_eq!(decided, (None, Reason::Unsure));
    }
}
