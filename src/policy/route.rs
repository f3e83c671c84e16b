//! Where a message goes and when, on every occasion on which mail can move.

use serde::{Deserialize, Serialize};

use super::holds::{Hold, Terms, hold};
use super::promises::Occasion;
use super::roles::{Receives, meaning};
use crate::learn::Assessment;
use crate::learn::filing::{Basis, Doubt, Guess, Veto};
use crate::learn::routine::Concern;
use crate::learn::topics::AllowedMove;
use crate::lesson::FolderId;
use crate::message::Kind;
use crate::people::Admission;
use crate::people::{Ordered, Orders, Ruling};
use crate::role::Role;

/// Where this account's mail may be sent.
pub struct Destinations<'a> {
    pub junk: Option<FolderId>,
    pub later: Option<FolderId>,
    pub screen: Option<FolderId>,
    pub mute: Option<FolderId>,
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
    Screened,
    Muted,
    /// Its thread is muted, but it singles out the owner.
    DespiteMute,
    FoundInJunk,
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
        .or_else(|| case.muted())
        .or_else(|| case.kept_in_inbox(Ruling::Correction))
        .or_else(|| case.pinned())
        .or_else(|| case.screened())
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
        let is_blocked = (self.orders.blocked
            && self.hold().is_none_or(|it| it == Hold::NewSource))
            || (self.orders.admission == Admission::Refused && self.may_be_screened());
        let reason = if self.orders.junked.is_some() {
            Reason::Rule
        } else if is_blocked {
            Reason::Blocked
        } else if spam.confident {
            Reason::Spam
        } else {
            return spam
                .suspect
                .then(|| self.screened().unwrap_or(Route::stay(Reason::SuspectedSpam)));
        };
        Some(match self.destinations.junk.filter(|_| self.occasion.is_arrival()) {
            Some(folder) => {
                let pin = self.orders.junked.clone().map(|clause| Ordered {
                    folder,
                    ruling: Ruling::Pinned,
                    clause,
                });
                Route { candidate: pin.as_ref().map(Candidate::from), ..Route::now(folder, reason) }
            }
            None => Route::stay(Reason::SpamLeft),
        })
    }

    fn muted(&self) -> Option<Route> {
        let folder =
            self.destinations.mute.filter(|_| self.orders.muted && self.orders.marked.is_none())?;
        Some(if self.facts.needs.singles_out {
            Route::stay(Reason::DespiteMute)
        } else {
            Route::now(folder, Reason::Muted)
        })
    }

    fn screened(&self) -> Option<Route> {
        let waits = self.orders.admission == Admission::Unknown
            && self.occasion.is_arrival()
            && self.may_be_screened();
        self.destinations
            .screen
            .filter(|_| waits)
            .map(|folder| Route::now(folder, Reason::Screened))
    }

    /// A stranger's letter is what the screen is for. A machine's mail passes it if it needs the owner.
    fn may_be_screened(&self) -> bool {
        let is_by_person = matches!(self.facts.needs.kind, Kind::Personal | Kind::Discussion);
        self.hold().is_none_or(|it| match it {
            Hold::NewSource | Hold::NotRoutine(Concern::MayBePersonal) => true,

            Hold::Addressed(_) | Hold::Important => is_by_person,
            Hold::Kind(_)
            | Hold::Unusual
            | Hold::LeftByFilter
            | Hold::NotRoutine(_)
            | Hold::Encrypted
            | Hold::Marked => false,
        })
    }

    fn hold(&self) -> Option<Hold> {
        self.orders.marked.as_ref().map(|_| Hold::Marked).or_else(|| hold(self.facts))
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
        // What may be a letter does not belong in a folder for its supposed kind.
        let may_be_a_letter = self.facts.needs.routine.concern == Some(Concern::MayBePersonal);
        let yielding = guessed.chain(ordered(Ruling::Accepted).filter(move |_| !may_be_a_letter));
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
        self.hold()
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
