//! Where a message goes and when, on every occasion on which mail can move.

use serde::{Deserialize, Serialize};

use super::holds::{Hold, Terms, hold};
use super::promises::Occasion;
use super::roles::{Receives, meaning};
use crate::learn::Assessment;
use crate::learn::filing::{Basis, Doubt, Guess, Veto};
use crate::learn::topics::AllowedMove;
use crate::lesson::FolderId;
use crate::people::{Ordered, Orders, Ruling};
use crate::role::Role;

/// Where this account's mail may be sent.
pub struct Destinations<'a> {
    pub junk: Option<FolderId>,
    pub later: Option<FolderId>,
    /// See `filing_role`.
    pub filing_role: &'a dyn Fn(FolderId) -> Option<Role>,
    /// The server can move mail safely.
    pub can_move: bool,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Now,
    AfterReading(Terms),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// Nothing if it stays.
    pub to: Option<(FolderId, When)>,
    pub reason: Reason,
    /// The folder that was chosen, or else the one with the best claim.
    pub candidate: Option<Candidate>,
}

/// A folder that the owner's clause or a learner's guess names.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub folder: FolderId,
    /// Nothing for the owner's clause.
    pub basis: Option<Basis>,
    pub clause: Option<String>,
    pub confidence: f64,
    pub threshold: f64,
    pub veto: Option<Veto>,
}

/// `docs/learners.md` has these steps as a table, and the first that applies decides.
pub fn route(
    facts: &Assessment,
    orders: &Orders,
    occasion: &Occasion,
    destinations: &Destinations,
) -> Route {
    let case = Case { facts, orders, occasion, destinations };
    let route = None
        .or_else(|| case.touched_by_the_owner())
        .or_else(|| case.kept_in_inbox(Ruling::Pinned))
        .or_else(|| case.spam_or_blocked())
        .or_else(|| case.kept_in_inbox(Ruling::Correction))
        .or_else(|| case.pinned())
        .or_else(|| case.first_sure_candidate().map(|it| case.unless_held(it)))
        .or_else(|| case.put_off_to_later())
        .unwrap_or_else(|| case.unplaced());
    match route.to {
        Some(_) if !destinations.can_move => {
            Route { to: None, reason: Reason::ServerCannotMove, ..route }
        }
        _ => route,
    }
}

struct Case<'a> {
    facts: &'a Assessment,
    orders: &'a Orders,
    occasion: &'a Occasion,
    destinations: &'a Destinations<'a>,
}

impl Case<'_> {
    fn touched_by_the_owner(&self) -> Option<Route> {
        self.occasion
            .is_the_owners(self.facts.spam.confident)
            .then(|| Route::stay(Reason::OwnerGotThereFirst))
    }

    fn kept_in_inbox(&self, ruling: Ruling) -> Option<Route> {
        let order = self.orders.ruled(ruling).find(|it| it.folder == FolderId::INBOX)?;
        Some(Route { candidate: Some(order.into()), ..Route::stay(Reason::InboxRule) })
    }

    /// It comes before any folder, so that spam sent to a list is not filed with the list. Only new mail is junked.
    fn spam_or_blocked(&self) -> Option<Route> {
        let spam = &self.facts.spam;
        let reason =
            if self.orders.blocked && hold(self.facts).is_none_or(|it| it == Hold::NewSource) {
                Reason::Blocked
            } else if spam.confident {
                Reason::Spam
            } else {
                return spam.suspect.then(|| Route::stay(Reason::SuspectedSpam));
            };
        Some(match self.destinations.junk.filter(|_| self.occasion.is_arrival()) {
            Some(junk) => Route::now(junk, reason),
            None => Route::stay(Reason::SpamLeft),
        })
    }

    fn pinned(&self) -> Option<Route> {
        let pin = Candidate::from(self.orders.ruled(Ruling::Pinned).next()?);
        Some(match (self.destinations.filing_role)(pin.folder) {
            Some(_) => Route::by(pin, When::Now),
            None => Route { candidate: Some(pin), ..Route::stay(Reason::FolderOnlyObserved) },
        })
    }

    /// Choices about senders come first, then what was learned, and then accepted suggestions.
    fn candidates(&self) -> impl Iterator<Item = Candidate> {
        let ordered = |ruling| self.orders.ruled(ruling).map(Candidate::from);
        let guessed = self.facts.filing.guesses.iter().map(Candidate::from);
        let yielding = guessed.chain(ordered(Ruling::Accepted));
        ordered(Ruling::Chosen)
            .chain(yielding.map(|it| Candidate { veto: self.veto(&it).or(it.veto), ..it }))
    }

    fn first_sure_candidate(&self) -> Option<Candidate> {
        self.candidates()
            .find(|it| it.is_sure() && (self.destinations.filing_role)(it.folder).is_some())
    }

    fn veto(&self, candidate: &Candidate) -> Option<Veto> {
        let Candidate { folder, basis, clause, .. } = candidate;
        let is_proven = basis.is_some() && clause.is_some();
        if self.orders.has(Ruling::Disabled, *folder) && !is_proven {
            return Some(Veto::Disabled);
        }
        if self.facts.filing.taken_out_of == Some(*folder) {
            return Some(Veto::Corrected);
        }
        let role = basis.and_then(|_| (self.destinations.filing_role)(*folder))?;
        let veto = if role == Role::CatchAll { Veto::CatchAll } else { Veto::OldStore };
        (meaning(role).receives < Receives::Automatic).then_some(veto)
    }

    fn unless_held(&self, candidate: Candidate) -> Route {
        match self.unmet_hold() {
            Some((hold, terms)) => Route {
                reason: Reason::Held(hold),
                ..Route::by(candidate, When::AfterReading(terms))
            },
            None => Route::by(candidate, When::Now),
        }
    }

    fn unmet_hold(&self) -> Option<(Hold, Terms)> {
        hold(self.facts)
            .map(|it| (it, Terms::of(&self.facts.needs)))
            .filter(|(_, terms)| !self.occasion.meets(*terms))
    }

    fn put_off_to_later(&self) -> Option<Route> {
        let is_for_later = self.occasion.is_arrival()
            && self.facts.priority.unimportant
            && self.unmet_hold().is_none();
        self.destinations
            .later
            .filter(|_| is_for_later)
            .map(|later| Route::now(later, Reason::Unimportant))
    }

    fn unplaced(&self) -> Route {
        let candidate = self.candidates().find(Candidate::is_sure).or_else(|| {
            self.candidates()
                .find(|it| it.basis.is_none() || it.folder == self.facts.filing.likeliest)
        });
        let reason = match &candidate {
            None => Reason::BelongsInInbox,
            Some(it) if it.is_sure() => Reason::FolderOnlyObserved,
            Some(_) => Reason::Unsure,
        };
        Route { candidate, ..Route::stay(reason) }
    }
}

impl Route {
    pub fn stay(reason: Reason) -> Self {
        Self { to: None, reason, candidate: None }
    }

    fn now(folder: FolderId, reason: Reason) -> Self {
        Self { to: Some((folder, When::Now)), reason, candidate: None }
    }

    fn by(candidate: Candidate, when: When) -> Self {
        let reason = if candidate.clause.is_some() { Reason::Rule } else { Reason::Resemblance };
        Self { to: Some((candidate.folder, when)), reason, candidate: Some(candidate) }
    }

    /// Where it goes, sooner or later.
    pub fn destination(&self) -> Option<FolderId> {
        self.to.map(|(folder, _)| folder)
    }

    pub fn goes_now(&self) -> Option<FolderId> {
        self.to.filter(|(_, when)| *when == When::Now).map(|(folder, _)| folder)
    }

    pub fn allowed_move(&self) -> Option<AllowedMove> {
        let Candidate { folder, confidence, basis, .. } = *self.to.and(self.candidate.as_ref())?;
        Some(AllowedMove { folder, confidence: confidence as f32, pinned: basis.is_none() })
    }

    pub fn hold(&self) -> Option<Hold> {
        if let Reason::Held(hold) = self.reason { Some(hold) } else { None }
    }
}

impl Candidate {
    fn is_sure(&self) -> bool {
        self.veto.is_none() && self.confidence >= self.threshold
    }
}

impl From<&Ordered> for Candidate {
    fn from(order: &Ordered) -> Self {
        let clause = Some(order.clause.clone());
        Self {
            folder: order.folder,
            basis: None,
            clause,
            confidence: 1.0,
            threshold: 0.0,
            veto: None,
        }
    }
}

impl From<&Guess> for Candidate {
    fn from(guess: &Guess) -> Self {
        let Guess { folder, basis, confidence, threshold, .. } = *guess;
        let veto = guess.doubt.map(|doubt| match doubt {
            Doubt::Stranger => Veto::Stranger,
            Doubt::OtherSort => Veto::OtherSort,
        });
        Self {
            folder,
            basis: Some(basis),
            clause: guess.clause.clone(),
            confidence,
            threshold,
            veto,
        }
    }
}
