//! The order of `route`, step by step.

use super::*;
use crate::flags::Flags;
use crate::learn::Assessment;
use crate::learn::filing::{Basis, Doubt, Guess, Veto};
use crate::lesson::FolderId;
use crate::message::Kind;
use crate::people::Admission;
use crate::people::{Ordered, Orders, Ruling};
use crate::role::Role;
use crate::time::DAY;

const INBOX: FolderId = FolderId::INBOX;
const WORK: FolderId = FolderId(1);
const OTHER: FolderId = FolderId(2);
const JUNK: FolderId = FolderId(3);
const LATER: FolderId = FolderId(4);
const SCREEN: FolderId = FolderId(5);
const MUTE: FolderId = FolderId(6);
const UNREAD: Handling =
    Handling { is_claimed: false, read_at: None, is_answered: false, now: 100 * DAY };
const READ: Handling = Handling { read_at: Some(99 * DAY), ..UNREAD };

/// Routine new mail that goes to `WORK`, until something is changed.
#[derive(Clone)]
struct Case {
    facts: Assessment,
    orders: Orders,
    occasion: Occasion,
    role: Option<Role>,
    can_move: bool,
}

impl Case {
    fn with(change: impl FnOnce(&mut Self)) -> Self {
        let mut case = Self {
            facts: Assessment::default(),
            orders: Orders::default(),
            occasion: Occasion::Arrival(Flags::empty()),
            role: Some(Role::Filed),
            can_move: true,
        };
        case.facts.filing.likeliest = WORK;
        case.facts.filing.guesses.push(Guess {
            folder: WORK,
            confidence: 0.99,
            threshold: 0.95,
            ..Guess::default()
        });
        change(&mut case);
        case
    }

    fn order(&mut self, folder: FolderId, ruling: Ruling) {
        self.orders.clauses.push(Ordered { folder, ruling, clause: String::new() });
    }

    fn be_unsure(&mut self) {
        self.facts.filing.guesses[0].confidence = 0.5;
    }

    fn be_a_code(&mut self) {
        self.facts.needs.kind = Kind::Code;
    }

    fn route(&self) -> Route {
        let destinations = Destinations {
            junk: Some(JUNK),
            later: Some(LATER),
            screen: Some(SCREEN),
            mute: Some(MUTE),
            filing_role: &|_| self.role,
            can_move: self.can_move,
        };
        route(&self.facts, &self.orders, &self.occasion, &destinations)
    }
}

#[test]
fn each_step_outranks_all_that_follow() {
    type Step = (fn(&mut Case), Option<FolderId>, Reason);
    let steps: [Step; 13] = [
        (|it| it.facts.priority.unimportant = true, Some(WORK), Reason::Resemblance),
        (|it| it.orders.admission = Admission::Unknown, Some(SCREEN), Reason::Screened),
        (Case::be_a_code, None, Reason::Held(Hold::Kind(Kind::Code))),
        (|it| it.order(OTHER, Ruling::Pinned), Some(OTHER), Reason::Rule),
        (|it| it.order(INBOX, Ruling::Correction), None, Reason::InboxRule),
        (|it| it.orders.muted = true, Some(MUTE), Reason::Muted),
        (|it| it.facts.needs.singles_out = true, None, Reason::DespiteMute),
        (|it| it.facts.spam.suspect = true, None, Reason::SuspectedSpam),
        (|it| it.facts.spam.confident = true, Some(JUNK), Reason::Spam),
        (|it| it.orders.junked = Some(String::new()), Some(JUNK), Reason::Rule),
        (|it| it.can_move = false, None, Reason::ServerCannotMove),
        (|it| it.order(INBOX, Ruling::Pinned), None, Reason::InboxRule),
        (|it| it.occasion = Occasion::Arrival(Flags::SEEN), None, Reason::OwnerGotThereFirst),
    ];
    let mut case = Case::with(|_| ());
    for (change, folder, reason) in steps {
        change(&mut case);
        assert_eq!((case.route().goes_now(), case.route().reason), (folder, reason));
    }
}

#[test]
fn a_choice_about_a_sender_outranks_a_guess_and_obeys_holds() {
    let mut case = Case::with(|it| it.order(OTHER, Ruling::Chosen));
    assert_eq!(case.route().goes_now(), Some(OTHER));
    case.be_a_code();
    assert_eq!((case.route().destination(), case.route().goes_now()), (Some(OTHER), None));
}

#[test]
fn a_veto_stops_a_guess_on_every_occasion() {
    type Change = fn(&mut Case);
    let vetoes: [(Change, Veto); 4] = [
        (|it| it.order(WORK, Ruling::Disabled), Veto::Disabled),
        (|it| it.facts.filing.taken_out_of = Some(WORK), Veto::Corrected),
        (|it| it.facts.filing.guesses[0].doubt = Some(Doubt::Stranger), Veto::Stranger),
        (|it| it.role = Some(Role::CatchAll), Veto::CatchAll),
    ];
    for (change, veto) in vetoes {
        for occasion in [Occasion::Arrival(Flags::empty()), Occasion::Later(READ)] {
            let route = Case { occasion, ..Case::with(change) }.route();
            assert_eq!((route.to, route.candidate.unwrap().veto), (None, Some(veto)));
        }
    }
}

#[test]
fn a_read_question_stays_until_it_is_answered_and_kept_mail_for_good() {
    let mut question = Case::with(Case::be_a_code);
    question.facts.needs.question = true;
    let goes = |handling| {
        Case { occasion: Occasion::Later(handling), ..question.clone() }.route().goes_now()
    };
    assert_eq!(goes(READ), None);
    assert_eq!(goes(Handling { is_answered: true, ..READ }), Some(WORK));
    assert_eq!(goes(Handling { is_answered: true, is_claimed: true, ..READ }), None);
}

#[test]
fn what_needs_the_owner_never_goes_to_later() {
    let mut case = Case::with(Case::be_unsure);
    case.facts.priority.unimportant = true;
    assert_eq!(case.route().goes_now(), Some(LATER));
    case.be_a_code();
    assert_eq!(case.route().to, None);
}

#[test]
fn no_occasion_moves_unread_what_arrival_would_hold() {
    let changes: [fn(&mut Case); 17] = [
        Case::be_unsure,
        Case::be_a_code,
        |it| it.facts.needs.question = true,
        |it| it.facts.priority.important = true,
        |it| it.facts.priority.unimportant = true,
        |it| it.facts.spam.suspect = true,
        |it| it.facts.spam.confident = true,
        |it| it.facts.filing.guesses[0].basis = Basis::Habit,
        |it| it.facts.filing.taken_out_of = Some(WORK),
        |it| it.orders.blocked = true,
        |it| it.order(INBOX, Ruling::Pinned),
        |it| it.order(INBOX, Ruling::Correction),
        |it| it.order(OTHER, Ruling::Pinned),
        |it| it.order(OTHER, Ruling::Chosen),
        |it| it.order(OTHER, Ruling::Accepted),
        |it| it.order(WORK, Ruling::Disabled),
        |it| it.role = None,
    ];
    let (mut random, mut held) = (fastrand::Rng::with_seed(25), 0);
    for _ in 0..10_000 {
        let new = Case::with(|case| {
            changes.iter().filter(|_| random.u8(..5) == 0).for_each(|change| change(case))
        });
        let handling =
            Handling { is_answered: random.bool(), is_claimed: random.u8(..4) == 0, ..UNREAD };
        let later = Case { occasion: Occasion::Later(handling), ..new.clone() }.route();
        held += u32::from(new.route().hold().is_some());
        assert!(
            later.goes_now().is_none_or(|it| new.route().goes_now() == Some(it)),
            "{:?} {:?}",
            new.facts,
            new.orders
        );
    }
    assert!(held > 200, "{held}");
}
